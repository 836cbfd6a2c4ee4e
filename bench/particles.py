"""Benchmarks raykiln against fresnel and OVITO's Tachyon and OSPRay renderers on particles with ambient occlusion.

Each renderer draws a ball of particles at 1920x1080, and is timed from the arrays to the image. Its noise is the RMS
difference from its own converged image in linear light, divided by the mean, on a crop. Each peer is set to 16 occlusion
rays or paths in a pixel. Against each, raykiln takes the fewest samples that give no more noise than that peer has.

The script also measures the peak memory of ten million points, and exits with 1 if a target is missed. A peer is
skipped unless its Python is given. fresnel is on conda-forge, and OVITO is the package `ovito`. The peers' converged
images are cached.
"""

import argparse
import functools
import hashlib
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure import measure
from scenes import Array

SCRIPT = Path(__file__).with_name("particle_renderers.py")
CACHE = Path(__file__).resolve().parents[1] / "target/particle-references"

PEER_SAMPLES, REFERENCE_SAMPLES = 16, 1024
SAMPLE_COUNTS = (1, 2, 4, 6, 8, 12, 16, 17, 18, 20, 24, 28, 32, 48, 64, 96, 128)
TIMEOUT_SECONDS = 300

MIN_SPEEDUP, MAX_MEGABYTES = 4, 1500

TEN_MILLION_POINTS = """import numpy, raykiln
random = numpy.random.default_rng(0)
points, colors = random.random((2, 10_000_000, 3))
raykiln.render({"object": [raykiln.spheres(points, 0.002, colors)]}, size=(1920, 1080), samples=1)"""


@dataclass(frozen=True)
class Renderer:
    """One renderer, set to draw some number of particles."""

    name: str
    python: str
    count: int

    def draw(self, samples: int, *options: str) -> tuple[Array, float]:
        """Returns the image in linear light, and the time in seconds."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "image.npy")
            command = [self.python, SCRIPT, self.name, self.count, samples, path, *options]
            run = subprocess.run(
                list(map(str, command)), stdout=subprocess.PIPE, timeout=TIMEOUT_SECONDS, check=True
            )
            image = np.load(path) / 255
        # OVITO writes linear light, and the others write sRGB.
        if self.name in ("raykiln", "fresnel"):
            image = np.where(image <= 0.04045, image / 12.92, ((image + 0.055) / 1.055) ** 2.4)
        return image, float(run.stdout.split()[-1])


@functools.cache
def reference(renderer: Renderer) -> Array:
    """Returns a converged crop."""
    digest = hashlib.sha256(SCRIPT.read_bytes()).hexdigest()[:12]
    path = CACHE / f"{renderer.name}-{renderer.count}-{REFERENCE_SAMPLES}-{digest}.npy"
    if renderer.name == "raykiln" or not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, renderer.draw(REFERENCE_SAMPLES, "--crop")[0])
    image: Array = np.load(path)
    return image


@functools.cache
def noise(renderer: Renderer, samples: int) -> float:
    converged = reference(renderer)
    return float(np.sqrt(np.mean((renderer.draw(samples, "--crop")[0] - converged) ** 2)) / converged.mean())


@functools.cache
def seconds(renderer: Renderer, samples: int) -> float:
    return renderer.draw(samples)[1]


def compare(peer: Renderer) -> bool:
    """Prints a row of the table, and returns true if raykiln meets the target."""
    ours, limit = Renderer("raykiln", sys.executable, peer.count), noise(peer, PEER_SAMPLES)
    samples = next((count for count in SAMPLE_COUNTS if noise(ours, count) <= limit), SAMPLE_COUNTS[-1])
    speedup = seconds(peer, PEER_SAMPLES) / seconds(ours, samples)
    print(
        f"| {peer.count:,} | {peer.name} | {seconds(peer, PEER_SAMPLES):.1f} s | {limit:.1%} "
        f"| {seconds(ours, samples):.2f} s | {noise(ours, samples):.1%} | {samples} | {speedup:.1f}x |",
        flush=True,
    )
    return speedup >= MIN_SPEEDUP and noise(ours, samples) <= limit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fresnel", metavar="PYTHON", help="a Python that has fresnel")
    parser.add_argument("--ovito", metavar="PYTHON", help="a Python that has OVITO")
    parser.add_argument("--counts", type=int, nargs="+", default=[100_000, 1_000_000])
    args = parser.parse_args()

    pythons = {"fresnel": args.fresnel, "tachyon": args.ovito, "ospray": args.ovito}
    peers = [
        Renderer(name, python, count) for count in args.counts for name, python in pythons.items() if python
    ]
    if peers:
        print("| Particles | Peer | Its time | Its noise | raykiln's time | Noise | Samples | Speedup |")
        print("|---|---|---|---|---|---|---|---|")
    are_met = [compare(peer) for peer in peers]
    megabytes = measure([sys.executable, "-c", TEN_MILLION_POINTS], Path.cwd())[1]
    print(f"\nTen million points with RGB colors, in float64: {megabytes:.0f} MB (target {MAX_MEGABYTES} MB)")
    sys.exit(not (all(are_met) and megabytes < MAX_MEGABYTES))


if __name__ == "__main__":
    main()
