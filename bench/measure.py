"""Times a whole command, and finds its peak memory. This needs a Unix."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


@dataclass
class Run:
    """What one render by the program took."""

    seconds: float
    megabytes: float
    phases: dict[str, float]
    rays: int


def render(program: str, folder: Path, *words: object) -> Run:
    seconds, megabytes = measure([program, "render", *words, "--stats=stats.json"], folder)
    stats = json.loads((folder / "stats.json").read_text())
    rays = sum(count for kind, count in stats["rays"].items() if kind != "eye_hit")
    return Run(seconds, megabytes, stats["seconds"], rays)
