"""Times each feature on a small and a large scene: the program by phase and peak memory, and the module.

Where POV-Ray is installed, it renders the POV-Ray scenes too. This needs a Unix.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import raykiln
from scenes import CASES, Case, Maker

WIDTH, HEIGHT = 1280, 720
COUNTS = (1_000, 100_000)
PHASES = ("read", "build", "render", "write")

# A child starts with the peak of the process that spawns it, so a small one stands between.
MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def measure(command: Sequence[object], folder: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    words = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    run = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(run.stderr)
    seconds, peak = map(float, run.stdout.split()[-2:])
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def flags(case: Case) -> list[str]:
    return [
        f"--{name}" if value is True else f"--{name}={'off' if value is False else value}"
        for name, value in case.options.items()
    ]


def row(program: str, case: Case, maker: Maker) -> str:
    scene, folder = case.make(maker), maker.folder
    picture = folder / f"picture.{case.extension}"
    command = [program, "render", scene, f"--size={WIDTH}x{HEIGHT}", *flags(case), "-o", picture]
    whole, megabytes = measure([*command, "--stats=stats.json"], folder)
    stats = json.loads((folder / "stats.json").read_text())
    phases = "".join(f"{stats['seconds'][phase]:8.3f}" for phase in PHASES)
    rays = sum(count for kind, count in stats["rays"].items() if kind != "eye_hit")
    start = time.perf_counter()
    raykiln.Scene(scene, size=(WIDTH, HEIGHT)).save(picture, **case.options)
    text = f"{phases}{whole:8.3f}{megabytes:7.0f}{rays / stats['seconds']['render'] / 1e6:9.0f}"
    text += f"{time.perf_counter() - start:8.3f}"
    if scene.suffix == ".pov" and shutil.which("povray"):
        text += f"{measure(['povray', scene.name, f'+W{WIDTH}', f'+H{HEIGHT}', '-D', '+FP'], folder)[0]:9.3f}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="take only the cases whose names hold one of these")
    parser.add_argument("--program", default="raykiln", help="by default, the one on the PATH")
    parser.add_argument("--seed", type=int, default=0, help="another makes scenes that nothing was tuned on")
    args = parser.parse_args()
    program = os.path.abspath(shutil.which(args.program) or sys.exit(f"there is no {args.program}"))
    heads = "".join(f"{head:>8}" for head in (*PHASES, "whole"))
    print(f"{'seconds':20}{'count':>7}{heads}{'MB':>7}{'Mrays/s':>9}{'module':>8}{'POV-Ray':>9}")
    for name, case in CASES.items():
        for count in COUNTS if not args.names or any(part in name for part in args.names) else ():
            with tempfile.TemporaryDirectory() as folder:
                print(
                    f"{name:20}{count:7}{row(program, case, Maker(Path(folder), count, args.seed))}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
