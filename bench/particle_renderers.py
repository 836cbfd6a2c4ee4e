"""Draws a ball of particles with one renderer, and prints the seconds from the arrays to the image.

`particles.py` runs this script in the Python of each renderer, so it requires nothing else but NumPy. Every renderer
gets the same spheres and the same camera, and lights them by a uniform sky alone, without a denoiser.
"""

import argparse
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIZE = (1920, 1080)

# The crop is the middle of the image, at the same scale.
CROP = (160, 90)

# The ball has a radius of 1, and its particles have this fraction of its volume.
DENSITY = 0.25

DISTANCE, FOV = 4.0, math.radians(30)

Image = NDArray[np.uint8]


@dataclass
class Job:
    points: NDArray[np.float64]
    colors: NDArray[np.float64]
    radius: float
    size: tuple[int, int]
    samples: int

    @property
    def fov(self) -> float:
        """The vertical field of view in radians."""
        return 2 * math.atan(math.tan(FOV / 2) * self.size[1] / SIZE[1])


def ball(count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Returns random points in the unit ball, and a random color for each."""
    random = np.random.default_rng(0)
    points = random.normal(size=(count, 3))
    points *= (np.cbrt(random.random(count)) / np.sqrt(np.einsum("ij,ij->i", points, points)))[:, None]
    return points, random.uniform(0.4, 1, (count, 3))


def draw_raykiln(raykiln: Any, job: Job) -> Any:
    scene = {
        "camera": {"from": [0, -DISTANCE, 0], "at": [0, 0, 0], "up": [0, 0, 1], "fov": math.degrees(job.fov)},
        "world": {"sky": 1, "ambient": 1, "occlusion": DISTANCE},
        "light": [],
        "object": [raykiln.spheres(job.points, job.radius, job.colors, material={"specular": 0})],
    }
    return raykiln.render(scene, size=job.size, samples=job.samples)


def draw_fresnel(fresnel: Any, job: Job) -> Any:
    """fresnel has no ambient occlusion, so its path tracer stands in."""
    scene = fresnel.Scene(lights=[fresnel.light.Light((0, 0, 1), (1, 1, 1), theta=math.pi)])
    scene.background_color, scene.background_alpha = (1, 1, 1), 1
    spheres = fresnel.geometry.Sphere(scene, position=job.points, radius=job.radius)
    spheres.color[:] = fresnel.color.linear(job.colors)
    spheres.material = fresnel.material.Material(primitive_color_mix=1, specular=0, roughness=1)
    scene.camera = fresnel.camera.Perspective(
        (0, -DISTANCE, 0), (0, 0, 0), (0, 0, 1), focal_length=1, height=2 * math.tan(job.fov / 2)
    )
    return fresnel.pathtrace(scene, *job.size, samples=job.samples, light_samples=1)[:]


def draw_tachyon(ovito: Any, job: Job) -> Any:
    # The anti-aliasing samples are in addition to the first, and each takes 4 occlusion samples.
    renderer = ovito.vis.TachyonRenderer(
        direct_light=False,
        ambient_occlusion_brightness=1,
        ambient_occlusion_samples=4,
        antialiasing_samples=job.samples // 4 - 1,
    )
    return draw_ovito(ovito, job, renderer)


def draw_ospray(ovito: Any, job: Job) -> Any:
    renderer = ovito.vis.OSPRayRenderer(
        direct_light_enabled=False,
        denoising_enabled=False,
        ambient_brightness=1,
        max_scattering_events=1,
        refinement_iterations=job.samples // 16,
        samples_per_pixel=16,
    )
    return draw_ovito(ovito, job, renderer)


def draw_ovito(ovito: Any, job: Job, renderer: Any) -> Any:
    data = ovito.data.DataCollection()
    particles = data.create_particles(count=len(job.points), vis_params={"radius": job.radius})
    particles.create_property("Position", data=job.points)
    particles.create_property("Color", data=job.colors)
    ovito.pipeline.Pipeline(source=ovito.pipeline.StaticSource(data=data)).add_to_scene()
    viewport = ovito.vis.Viewport(
        type=ovito.vis.Viewport.Type.Perspective,
        camera_pos=(0, -DISTANCE, 0),
        camera_dir=(0, 1, 0),
        fov=job.fov,
    )
    image = viewport.render_image(size=job.size, renderer=renderer)
    image = image.convertToFormat(image.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(job.size[1], job.size[0], 4)


# The modules that each renderer imports before the clock starts, and its function.
RENDERERS: dict[str, tuple[list[str], Callable[[Any, Job], Any]]] = {
    "raykiln": (["raykiln", "raykiln._scene", "raykiln._shapes"], draw_raykiln),
    "fresnel": (["fresnel"], draw_fresnel),
    "tachyon": (["ovito", "ovito.data", "ovito.pipeline", "ovito.vis", "ovito.qt_compat"], draw_tachyon),
    "ospray": (["ovito", "ovito.data", "ovito.pipeline", "ovito.vis", "ovito.qt_compat"], draw_ospray),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("renderer", choices=RENDERERS)
    parser.add_argument("count", type=int)
    parser.add_argument("samples", type=int)
    parser.add_argument("output", help="a .npy file for the image")
    parser.add_argument("--crop", action="store_true")
    args = parser.parse_args()

    names, draw = RENDERERS[args.renderer]
    modules = [import_module(name) for name in names]
    radius = (DENSITY / args.count) ** (1 / 3)
    job = Job(*ball(args.count), radius, CROP if args.crop else SIZE, args.samples)
    start = time.perf_counter()
    image = draw(modules[0], job)
    print(time.perf_counter() - start)
    np.save(args.output, image[..., :3])


if __name__ == "__main__":
    main()
