"""Races raykiln against a tracer built on Embree 4 and against POV-Ray, where those are installed.

Each time is the median of whole commands, run turn about. Exits 1 if any picture differs from the peer's.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from chart import bar_chart
from PIL import Image
from worlds import KINDS

COUNTS = (4_000, 300_000)
RUNS = 3

# Pictures agree if at most this share of their pixels differ by more than this many levels. Each program has its
# own way with the outline of a coarse smooth mesh.
SHARE, LEVELS = 0.02, 8


@dataclass
class Heat:
    """One scene's result."""

    name: str
    ours: float
    theirs: float
    differing: float


def seconds(command: Sequence[object], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def race(name: str, ours: Sequence[object], theirs: Sequence[object], folder: Path) -> Heat:
    """The commands write `ours.ppm` and `theirs.ppm`."""
    mine, peer = zip(*((seconds(ours, folder), seconds(theirs, folder)) for _ in range(RUNS)), strict=True)
    a, b = (np.asarray(Image.open(folder / f"{it}.ppm"), dtype=np.int16) for it in ("ours", "theirs"))
    return Heat(name, median(mine), median(peer), float((np.abs(a - b).max(2) > LEVELS).mean()))


def build_embree_tracer(prefix: str, folder: Path) -> Path | None:
    source, tracer = Path(__file__).parent / "embree/whitted.cpp", folder / "whitted"
    flags = "-std=c++17 -O3 -march=native -mprefer-vector-width=512 -ffast-math -fopenmp-simd -pthread"
    places = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    try:
        seconds(["g++", *flags.split(), source.resolve(), *places, "-lembree4", "-o", tracer], folder)
    except (OSError, subprocess.CalledProcessError):
        return None
    return tracer


def against_embree(program: str, tracer: Path, scene: Path, folder: Path) -> Heat:
    modes = ([tracer, scene, "theirs.ppm", "--size", 2048, "--coherent", mode] for mode in range(3))
    fastest = min(modes, key=lambda command: seconds(command, folder))
    return race(scene.stem, [program, "render", scene, "--size=2048x2048", "-o", "ours.ppm"], fastest, folder)


def against_povray(program: str, scene: Path, idle: float, folder: Path) -> Heat:
    options = [scene.name, "+W800", "+H800", "-D", "+FP", "File_Gamma=sRGB"]
    heat = race(scene.stem, [program, "povray", *options, "+Oours"], ["povray", *options, "+Otheirs"], folder)
    heat.theirs -= idle
    return heat


def generated(suffix: str, seed: int, folder: Path) -> Iterator[Path]:
    for count in COUNTS:
        for kind in KINDS:
            world, path = (
                kind(np.random.default_rng(seed), count),
                folder / f"{kind.__name__}-{count}{suffix}",
            )
            path.write_text(world.nff() if suffix == ".nff" else world.pov())
            yield path


def report(peer: str, heats: Iterator[Heat]) -> list[Heat]:
    print(f"{'seconds':24}{'raykiln':>9}{peer:>9}{'ratio':>8}{'differ':>8}")
    done = []
    for it in heats:
        print(
            f"{it.name:24}{it.ours:9.3f}{it.theirs:9.3f}{it.theirs / it.ours:8.2f}{it.differing:8.2%}",
            flush=True,
        )
        done.append(it)
    print(f"{'geometric mean':42}{geometric_mean(it.theirs / it.ours for it in done):8.2f}\n")
    return done


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", type=Path, help="NFF files for Embree, in place of all the rest")
    parser.add_argument("--program", default="raykiln", help="by default, the one on the PATH")
    parser.add_argument("--seed", type=int, default=0, help="another makes other scenes of the same kinds")
    parser.add_argument("--embree", default=os.environ.get("CONDA_PREFIX", "/usr"), help="its prefix")
    parser.add_argument("--chart", type=Path, help="an SVG file for the ratios to Embree")
    args = parser.parse_args()
    program = os.path.abspath(shutil.which(args.program) or sys.exit(f"there is no {args.program}"))
    heats: list[Heat] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if tracer := build_embree_tracer(args.embree, folder):
            scenes = [it.resolve() for it in args.scenes] or generated(".nff", args.seed, folder)
            heats += report("Embree", (against_embree(program, tracer, it, folder) for it in scenes))
            if args.chart:
                args.chart.write_text(bar_chart({it.name: it.theirs / it.ours for it in heats}))
        else:
            print(f"Embree is left out: it takes g++, and Embree 4 under {args.embree}\n")
        if not shutil.which("povray"):
            print("POV-Ray is left out: there is no povray")
        elif not args.scenes:
            (folder / "idle.pov").write_text("sphere { 3 * z, 1 }")
            idle = min(seconds(["povray", "idle.pov", "+W8", "+H8", "-D"], folder) for _ in range(RUNS))
            print(f"POV-Ray idles {idle:.2f} s a run, which is taken off its times")
            scenes = generated(".pov", args.seed, folder)
            heats += report("POV-Ray", (against_povray(program, it, idle, folder) for it in scenes))
    return int(any(it.differing > SHARE for it in heats))


if __name__ == "__main__":
    sys.exit(main())
