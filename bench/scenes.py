"""Generates one seeded scene per feature, with any number of shapes."""

import json
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Every scene fills the cube from -1 to 1 to about the same density, whatever its number of shapes.
CAMERA = {"from": [2, 1.5, 3.5], "at": [0, 0, 0], "fov": 40}
LIGHT = {"position": [-3, 6, 5]}
NFF_START = "v from 2 1.5 3.5 at 0 0 0 up 0 1 0 angle 40 resolution 64 64\nl -3 6 5\nf 1 .5 .2 .8 .2 20 0 1\n"
POV_START = """#version 3.7; global_settings { assumed_gamma 1 }
camera { location <2, 1.5, 3.5> look_at 0 right x * 16 / 9 angle 66 } light_source { <-3, 6, 5> rgb 1 }
#default { pigment { rgb <1, .5, .2> } finish { phong .3 } }
"""


@dataclass
class SceneGenerator:
    """Writes scenes of about `count` shapes."""

    folder: Path
    count: int
    seed: int

    def balls(self) -> Array:
        centers = np.random.default_rng(self.seed).uniform(-1, 1, (self.count, 3))
        return np.column_stack([centers, np.full(self.count, 0.35 * self.count ** (-1 / 3))])

    def rods(self, slenderness: float) -> Array:
        balls = self.balls()
        along = np.random.default_rng(self.seed + 1).normal(size=(self.count, 3)) * balls[:, 3:]
        stretch = slenderness ** (2 / 3)
        return np.column_stack(
            [balls[:, :3], balls[:, :3] + along * stretch, balls[:, 3] * stretch / slenderness / 2]
        )

    def placements(self) -> str:
        angles = np.random.default_rng(self.seed + 1).uniform(0, 360, (self.count, 3))
        return self.rows(np.column_stack([self.balls(), angles]))

    def terrain(self) -> tuple[Array, Array]:
        """Returns the vertices and faces of a mesh with about 10 * `count` triangles."""
        side = int((5 * self.count) ** 0.5) + 1
        x, z = np.mgrid[-1.5 : 1.5 : side * 1j, -1.5 : 1.5 : side * 1j].reshape(2, -1)
        waves = np.random.default_rng(self.seed).normal(0, 5, (12, 3))
        y = sum(np.sin(a * x + b * z + phase) for a, b, phase in waves) / 20
        corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
        faces = (corner + [0, 1, side, side, 1, side + 1]).reshape(-1, 3)
        return np.column_stack([x, y, z]).astype("<f4"), faces.astype("<u4")

    def write(self, name: str, *parts: str | bytes) -> Path:
        (self.folder / name).write_bytes(b"".join(it.encode() if isinstance(it, str) else it for it in parts))
        return self.folder / name

    def rows(self, rows: Array) -> str:
        return self.write("rows.csv", lines(" ".join(["%.6f"] * rows.shape[1]), rows)).name

    def native(self, shape: dict[str, Any], **tables: object) -> Path:
        usual = {"camera": CAMERA, "light": [LIGHT], "render": {"samples": 1}, "world": {"occlusion": 0}}
        return self.write("scene.json", json.dumps(usual | {"object": [shape]} | tables))

    def spheres(self, material: dict[str, Any] | None = None, **tables: object) -> Path:
        return self.native({"spheres": self.rows(self.balls()), "material": material or {}}, **tables)

    def copies(self, shape: dict[str, Any]) -> Path:
        return self.native(shape | {"placements": self.placements()})

    def drilled(self) -> Path:
        holes = {"spheres": self.rows(self.balls() * [1, 1, 1, 1.5])}
        return self.native({"difference": [{"box": {"size": 1.9}}, holes]})

    def toml(self) -> Path:
        table = "[[object]]\nsphere = { center = [%f, %f, %f], radius = %f }"
        return self.write("scene.toml", "render.samples = 1\n", lines(table, self.balls()))

    def nff(self) -> Path:
        return self.write("scene.nff", NFF_START, lines("s %f %f %f %f", self.balls()))

    def pov(self, statement: str, rows: Array) -> Path:
        return self.write("scene.pov", POV_START, lines(statement, rows))

    def obj(self) -> Path:
        vertices, faces = self.terrain()
        return self.write("model.obj", lines("v %f %f %f", vertices), lines("f %d %d %d", faces + 1))

    def stl(self) -> Path:
        vertices, faces = self.terrain()
        records = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
        records["corners"] = vertices[faces][..., [2, 0, 1]]
        return self.write("model.stl", struct.pack("<80xI", len(faces)), records.tobytes())

    def ply(self) -> Path:
        return self.write("model.ply", binary_ply(*self.terrain()))

    def gltf(self) -> Path:
        vertices, faces = self.terrain()
        data = self.write("model.bin", vertices.tobytes(), faces.tobytes())
        box = {"min": vertices.min(0).tolist(), "max": vertices.max(0).tolist()}
        document = {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": data.name, "byteLength": vertices.nbytes + faces.nbytes}],
            "bufferViews": [
                {"buffer": 0, "byteLength": vertices.nbytes},
                {"buffer": 0, "byteOffset": vertices.nbytes, "byteLength": faces.nbytes},
            ],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(vertices)} | box,
                {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": faces.size},
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        }
        return self.write("model.gltf", json.dumps(document))


def lines(form: str, rows: Array) -> str:
    return ((form + "\n") * len(rows)) % tuple(rows.ravel().tolist())


def binary_ply(vertices: Array, faces: Array) -> bytes:
    records = np.zeros(len(faces), [("count", "u1"), ("corners", "<u4", 3)])
    records["count"], records["corners"] = 3, faces
    head = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {len(faces)}\nproperty list uchar uint vertex_indices\nend_header\n"
    return head.encode() + vertices.astype("<f4").tobytes() + records.tobytes()


@dataclass
class Case:
    """A scene, the options that it is rendered with, and the format of its image."""

    make: Callable[[SceneGenerator], Path]
    options: dict[str, Any] = field(default_factory=lambda: {"samples": 1})
    extension: str = "ppm"


CASES = {
    "spheres": Case(SceneGenerator.spheres),
    "cylinders": Case(lambda it: it.native({"cylinders": it.rows(it.rods(1))})),
    "thin cylinders": Case(lambda it: it.native({"cylinders": it.rows(it.rods(30))})),
    "cone instances": Case(lambda it: it.copies({"cone": {}})),
    "box instances": Case(lambda it: it.copies({"box": {}})),
    "ring instances": Case(lambda it: it.copies({"ring": {}})),
    "torus instances": Case(lambda it: it.copies({"torus": {}})),
    "quadric instances": Case(lambda it: it.copies({"quadric": {"squares": [1, 2, 4], "constant": -1}})),
    "CSG": Case(SceneGenerator.drilled),
    "marble and bumps": Case(
        lambda it: it.spheres({key: {"pattern": "marble"} for key in ("texture", "bump")})
    ),
    "mirrors": Case(lambda it: it.spheres({"reflect": 0.6})),
    "glass": Case(lambda it: it.spheres({"transmit": 0.9}), {"samples": 1, "depth": 3}),
    "fuzzy glass": Case(lambda it: it.spheres({"transmit": 0.9, "frost": 0.1}), {"samples": 1, "depth": 3}),
    "soft shadows": Case(lambda it: it.spheres(light=[LIGHT | {"radius": 1}]), {"samples": 4}),
    "occlusion": Case(lambda it: it.spheres(world={"occlusion": 0.5}), {"samples": 4}),
    "adaptive": Case(SceneGenerator.spheres, {"samples": 16, "adaptive": True}),
    "raster": Case(SceneGenerator.stl, {"samples": 1, "shadows": False, "engine": "raster"}),
    "trace": Case(SceneGenerator.stl, {"samples": 1, "shadows": False, "engine": "trace"}),
    "read TOML": Case(SceneGenerator.toml),
    "read NFF": Case(SceneGenerator.nff),
    "read POV spheres": Case(lambda it: it.pov("sphere { <%f, %f, %f>, %f }", it.balls())),
    "read POV cylinders": Case(lambda it: it.pov("cylinder { <%f, %f, %f>, <%f, %f, %f>, %f }", it.rods(4))),
    "read OBJ": Case(SceneGenerator.obj),
    "read STL": Case(SceneGenerator.stl),
    "read PLY": Case(SceneGenerator.ply),
    "read glTF": Case(SceneGenerator.gltf),
} | {
    f"write {it}": Case(SceneGenerator.spheres, extension=it)
    for it in ("png", "jpg", "tif", "tga", "bmp", "exr")
}
