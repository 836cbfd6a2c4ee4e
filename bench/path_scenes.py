"""Generates the scenes of the path-tracing benchmark as plain arrays, so that every peer can render them.

Each surface is matte, a perfect mirror, clear glass or an emitter, and the sky has one color. Each scene therefore
has one correct image, which is the solution of the rendering equation. Mitsuba's emitters shine from one side
only, so emissive meshes are closed and face outward.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scenes import Array, binary_ply
from worlds import balls, unit

SIZE = (320, 240)
DEPTH = 32
GLASS_IOR = 1.5

Material = Literal["matte", "mirror", "glass", "emitter"]
Triple = tuple[float, float, float]


@dataclass
class Mesh:
    """Flat-shaded triangles. If there are placements, each is the 3x4 matrix of one instance."""

    material: Material
    color: Triple
    vertices: Array
    faces: Array
    placements: Array | None = None


@dataclass
class Spheres:
    """Spheres of one material. A row is a center and a radius."""

    material: Material
    color: Triple
    rows: Array


Part = Mesh | Spheres


@dataclass
class Scene:
    """Parts under a sky, and a camera whose field of view is vertical and in degrees."""

    eye: Triple
    at: Triple
    fov: float
    sky: Triple
    parts: list[Part]

    def write(self, folder: Path, seed: int) -> Path:
        """Writes the scene in the native format. The seed determines the noise of its image."""
        objects = []
        for number, part in enumerate(self.parts):
            materials: dict[Material, dict[str, object]] = {
                "matte": {"color": part.color},
                "mirror": {"color": 0, "reflect": part.color},
                "glass": {"transmit": 1, "ior": GLASS_IOR},
                "emitter": {"color": 0, "emission": part.color},
            }
            material = materials[part.material] | {"specular": 0}
            objects.append(write_shapes(part, folder, number) | {"material": material})
        document = {
            "version": 1,
            "camera": {"from": self.eye, "at": self.at, "fov": self.fov},
            "render": {"size": SIZE, "depth": DEPTH, "seed": seed},
            "world": {"sky": self.sky, "ambient": 0},
            "light": [],
            "object": objects,
        }
        path = folder / "scene.json"
        path.write_text(json.dumps(document))
        return path


def write_shapes(part: Part, folder: Path, number: int) -> dict[str, str]:
    """Writes a part's files, and returns the keys by which a native object refers to them."""
    table, model = f"{number}.csv", f"{number}.ply"
    if isinstance(part, Spheres):
        np.savetxt(folder / table, part.rows, "%.7g", ",")
        return {"spheres": table}
    (folder / model).write_bytes(binary_ply(part.vertices, part.faces))
    if part.placements is None:
        return {"model": model}
    np.savetxt(folder / table, part.placements.reshape(-1, 12), "%.7g", ",")
    return {"model": model, "placements": table}


def about_y(angle: float) -> Array:
    return np.array([[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]])


def halves(quads: Array) -> Array:
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def boxes(material: Material, color: Triple, rows: ArrayLike, turn: float = 0) -> Mesh:
    """Returns one box for each row of a center and a size. Each box is turned about the y axis."""
    corners = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    table = np.array(rows, float).reshape(-1, 1, 6)
    vertices = (corners * table[..., 3:]) @ about_y(turn).T + table[..., :3]
    faces = halves(quads) + 8 * np.arange(len(table))[:, None, None]
    return Mesh(material, color, vertices.reshape(-1, 3), faces.reshape(-1, 3))


def lamp(color: Triple, center: Triple, radius: float) -> Spheres:
    return Spheres("emitter", color, balls(np.array([center]), radius))


def floor(width: float) -> Mesh:
    return boxes("matte", (0.6, 0.6, 0.6), [0, -0.5, 0, width, 1, width])


def circle(count: int) -> Array:
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def sheet(grid: Array) -> tuple[Array, Array]:
    """Returns the vertices and faces of a grid of points that joins up in both directions."""
    rows, columns = grid.shape[:2]
    i, j = np.indices((rows, columns)).reshape(2, -1, 1)
    quads = (i + [0, 0, 1, 1]) % rows * columns + (j + [0, 1, 1, 0]) % columns
    return grid.reshape(-1, 3), halves(quads)


def tube(spine: Array, radii: Array) -> tuple[Array, Array]:
    """Returns a mesh around a closed curve that is nowhere vertical. Each row of radii is one ring."""
    ahead = unit(np.roll(spine, -1, 0) - np.roll(spine, 1, 0))[:, None]
    side = unit(np.cross(ahead, [0, 1, 0]))
    around = circle(radii.shape[1])[:, None]
    outward = np.cos(around) * side + np.sin(around) * np.cross(ahead, side)
    return sheet(spine[:, None] + radii[..., None] * outward)


def cornell_box(lamp_width: float, power: float, *contents: Part) -> Scene:
    white = [[0, -0.05, 0, 2.2, 0.1, 2], [0, 2.05, 0, 2.2, 0.1, 2], [0, 1, -1.05, 2.2, 2.2, 0.1]]
    walls = [
        boxes("matte", (0.73, 0.73, 0.73), white),
        boxes("matte", (0.63, 0.06, 0.05), [-1.05, 1, 0, 0.1, 2, 2]),
        boxes("matte", (0.14, 0.45, 0.09), [1.05, 1, 0, 0.1, 2, 2]),
        boxes("emitter", (power, 0.85 * power, 0.6 * power), [0, 1.995, 0, lamp_width, 0.02, lamp_width]),
    ]
    return Scene((0, 1, 3.7), (0, 1, 0), 40, (0, 0, 0), [*walls, *contents])


def room(random: Generator) -> Scene:
    """Few triangles and long paths."""
    tall = boxes("matte", (0.73, 0.73, 0.73), [-0.35, 0.59, -0.3, 0.6, 1.2, 0.6], 0.3)
    short = boxes("matte", (0.73, 0.73, 0.73), [0.38, 0.29, 0.35, 0.6, 0.6, 0.6], -0.3)
    return cornell_box(0.5, 15, tall, short)


def glassware(random: Generator) -> Scene:
    """Caustics."""
    glass = Spheres("glass", (1, 1, 1), np.array([[0.42, 0.41, 0.35, 0.4], [-0.55, 0.17, 0.7, 0.16]]))
    mirror = Spheres("mirror", (0.9, 0.9, 0.9), np.array([[-0.42, 0.41, -0.35, 0.4]]))
    return cornell_box(1.1, 4, glass, mirror)


def molecule(random: Generator) -> Scene:
    """Twenty thousand spheres in chains, under a sky and a lamp."""
    parts: list[Part] = [floor(400), lamp((40, 36, 30), (-40, 70, 40), 9)]
    for color in (0.8, 0.8, 0.8), (0.8, 0.15, 0.1), (0.15, 0.3, 0.8), (0.9, 0.7, 0.15):
        chains = np.cumsum(0.45 * unit(random.normal(size=(50, 100, 3))), 1)
        centers = (chains + random.normal(size=(50, 1, 3)) * [4.5, 2.6, 3.5] + [0, 11, 0]).reshape(-1, 3)
        parts.append(Spheres("matte", color, balls(centers, random.uniform(0.25, 0.4, len(centers)))))
    return Scene((14, 22, 44), (0, 10, 0), 36, (0.7, 0.8, 1), parts)


def sculpture(random: Generator) -> Scene:
    """A ribbed knot of a million triangles."""
    turn = circle(4000)
    spread = 2 + 0.8 * np.cos(5 * turn)
    spine = np.c_[spread * np.cos(2 * turn), 1.5 + 0.9 * np.sin(5 * turn), spread * np.sin(2 * turn)]
    radii = 0.45 + 0.05 * np.sin(6 * circle(125) + 60 * turn[:, None] + random.uniform(0, 6))
    knot = Mesh("matte", (0.85, 0.6, 0.4), *tube(spine, radii))
    parts: list[Part] = [floor(60), knot, lamp((30, 28, 25), (-7, 10, 4), 1.8)]
    return Scene((0, 6, 7), (0, 1.1, 0), 38, (0.35, 0.4, 0.5), parts)


def lanterns(random: Generator) -> Scene:
    """A town at night, with four hundred lights."""
    x, z = 3.0 * np.mgrid[-15:15, -15:15].reshape(2, -1)
    height, width = random.uniform(1, 5, len(x)), np.full_like(x, 1.9)
    houses = boxes("matte", (0.7, 0.7, 0.7), np.c_[x, height / 2 - 0.1, z, width, height, width])
    parts: list[Part] = [floor(300), houses]
    corners = random.permutation(len(x))[:400].reshape(2, -1)
    for color, chosen in zip([(30, 18, 7), (8, 16, 30)], corners, strict=True):
        centers = np.c_[x[chosen] + 1.5, random.uniform(0.6, 2, len(chosen)), z[chosen] + 1.5]
        parts.append(Spheres("emitter", color, balls(centers, 0.2)))
    return Scene((20, 24, 38), (0, 0, 6), 35, (0.01, 0.012, 0.02), parts)


def forest(random: Generator) -> Scene:
    """Two thousand instances of a tree of four thousand leaves."""

    def place() -> Array:
        linear = about_y(random.uniform(0, 6.3)) * random.uniform(0.7, 1.3)
        return np.column_stack([linear, [random.uniform(-55, 55), 0, random.uniform(-80, 20)]])

    rise, turn = random.uniform(0, 1, 4000) ** 1.5, random.uniform(0, 2 * np.pi, 4000)
    spread = (1 - rise) * np.sqrt(random.uniform(0, 1, 4000)) * 1.2
    centers = np.c_[spread * np.cos(turn), 0.6 + 3.4 * rise, spread * np.sin(turn)]
    corners = centers[:, None] + random.normal(size=(4000, 3, 3)) * 0.06
    leaves = Mesh("matte", (0.25, 0.55, 0.15), corners.reshape(-1, 3), np.arange(12000).reshape(-1, 3))
    trunk = boxes("matte", (0.3, 0.18, 0.1), [0, 1, 0, 0.15, 2.2, 0.15])
    trunk.placements = leaves.placements = np.array([place() for _ in range(2000)])
    parts: list[Part] = [floor(600), trunk, leaves, lamp((150, 135, 110), (-150, 200, 60), 20)]
    return Scene((0, 13, 28), (0, 0, 0), 40, (0.6, 0.75, 1), parts)


def hall(random: Generator) -> Scene:
    """A hall with columns, which the sky and the sun light through six windows."""
    # The left wall is a sill, a lintel and seven piers. The other boxes close the hall.
    walls = [[-5, 0.5, 0, 0.4, 1.4, 24.2], [-5, 5.5, 0, 0.4, 1.4, 24.2]]
    walls += [[-5, 3, z, 0.36, 3.8, 1.8] for z in range(-12, 13, 4)]
    walls += [[5, 3, 0, 0.4, 6.4, 24.2], [0, 6.2, 0, 10.8, 0.4, 25]]
    walls += [[0, 3, z, 10.6, 6.6, 0.4] for z in (-12, 12)]
    # A column is a fluted, hollow solid of revolution, whose ends are hidden in the floor and the ceiling.
    heights = np.array([-0.1, -0.1, 0.3, 0.45, 5.4, 5.7, 6.1, 6.1])[:, None]
    around = circle(64)
    radii = np.outer([0.1, 0.55, 0.55, 0.4, 0.33, 0.55, 0.55, 0.1], 1 + 0.04 * np.cos(16 * around))
    grid = np.stack(np.broadcast_arrays(radii * np.sin(around), heights, radii * np.cos(around)), axis=-1)
    places = np.array([np.c_[np.eye(3), [x, 0, z]] for x in (-2.4, 2.4) for z in range(-8, 9, 4)])
    columns = Mesh("matte", (0.75, 0.6, 0.45), *sheet(grid), places)
    sun = lamp((2400, 2100, 1700), (-160, 110, 50), 7)
    parts: list[Part] = [floor(200), boxes("matte", (0.75, 0.72, 0.68), walls), columns, sun]
    return Scene((1, 2, 11), (-1.5, 2.3, 0), 55, (1.2, 1.6, 2.4), parts)


def neon(random: Generator) -> Scene:
    """Matte blocks in the light of two knotted tubes, which have 7,680 emissive triangles in all."""
    parts: list[Part] = [floor(60), boxes("matte", (0.7, 0.7, 0.7), [0, 4, -6, 30, 8.2, 0.4])]
    turn = circle(320)
    for color, width, height, lobes in ((14, 1.5, 5), 1.9, 2.5, 5), ((1, 8, 14), 0.8, 3.2, 3):
        spread = width * (1 + 0.3 * np.cos(lobes * turn))
        spine = np.c_[spread * np.cos(2 * turn), height + np.sin(lobes * turn), spread * np.sin(2 * turn)]
        parts.append(Mesh("emitter", color, *tube(spine, np.full((len(turn), 6), 0.04))))
    x, z = 1.3 * np.mgrid[-5:6, -3:4].reshape(2, -1)
    # The blocks under the tubes are low enough not to touch them.
    heights = random.uniform(0.3, 1, len(x)) * np.where((np.hypot(x, z) > 3.5) & (z < 1), 3, 1.2)
    widths = random.uniform(0.5, 0.9, len(x))
    rows = np.c_[x, heights / 2 - 0.1, z, widths, heights, widths]
    parts.append(boxes("matte", (0.75, 0.75, 0.75), rows, 0.4))
    return Scene((3, 5.5, 10), (0, 1.8, 0), 40, (0, 0, 0), parts)


def heap(random: Generator) -> Scene:
    """Three hundred spheres of glass, metal and paint, under a large emissive panel."""
    # The spheres never touch, because renderers disagree about the inside of overlapping glass.
    rows, gap = np.empty((0, 4)), 0.005
    for radius in random.uniform(0.2, 0.36, 300):
        # The sphere is dropped at many spots, and stays at the one that best balances low against central.
        spots = random.uniform(-3.5, 3.5, (400, 2))
        reach = (rows[:, 3] + radius + gap) ** 2 - ((spots[:, None] - rows[:, [0, 2]]) ** 2).sum(2)
        rests = np.where(reach > 0, rows[:, 1] + np.sqrt(np.abs(reach)), 0).max(1, initial=radius + gap)
        best = np.argmin(rests + 0.9 * np.linalg.norm(spots, axis=1))
        rows = np.vstack([rows, [spots[best, 0], rests[best], spots[best, 1], radius]])
    parts: list[Part] = [
        floor(80),
        boxes("emitter", (5, 4.7, 4.2), [-1, 7, 1, 7, 0.1, 7]),
        Spheres("glass", (1, 1, 1), rows[::3]),
        Spheres("mirror", (0.9, 0.8, 0.6), rows[1::3]),
        Spheres("matte", (0.8, 0.2, 0.15), rows[2::6]),
        Spheres("matte", (0.15, 0.35, 0.8), rows[5::6]),
    ]
    return Scene((0, 5, 9), (0, 0.9, 0), 35, (0.03, 0.035, 0.05), parts)


SCENES: dict[str, Callable[[Generator], Scene]] = {
    make.__name__: make for make in (room, glassware, molecule, sculpture, lanterns, forest, hall, neon, heap)
}
