"""The targets of the Python package and of films, for two cores. Exits 1 if any is missed."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import raykiln

EXAMPLES = Path(__file__).parents[1] / "examples"


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(runs))


def million_spheres(colors: int, samples: int | None = 1) -> float:
    random, count = np.random.default_rng(0), 1_000_000
    centers, palette = random.normal(size=(count, 3)), random.random((colors, 3))
    each = palette[np.arange(count) % colors]
    options: raykiln.Options = {"samples": samples} if samples else {}
    options["size"] = (1920, 1080)
    return seconds(lambda: raykiln.render({"object": [raykiln.spheres(centers, 0.01, each)]}, **options))


def small_call() -> float:
    """Milliseconds for all of a call on a dict, with next to nothing to trace."""
    return 1e3 * seconds(lambda: raykiln.render({"object": [{"sphere": {}}]}, size=(1, 1), samples=1), 1000)


def turntable(name: str) -> float:
    """The whole command, against its tracing and one load."""
    with tempfile.TemporaryDirectory() as folder:

        def phases(*options: str) -> dict[str, float]:
            command = [sys.executable, "-m", "raykiln", "render", str(EXAMPLES / name), "-q", "--stats", "-"]
            run = subprocess.run([*command, *options], cwd=folder, check=True, capture_output=True)
            return dict(json.loads(run.stdout)["seconds"])

        alone, start = phases(), time.perf_counter()
        phases("--turntable")
        whole = time.perf_counter() - start
    scene = raykiln.Scene(EXAMPLES / name)
    tracing = seconds(lambda: sum(1 for _ in scene.frames(turntable=True)), 1)
    return whole / (tracing + alone["read"] + alone["build"])


def main() -> int:
    cases: list[tuple[str, Callable[[], float], float | None]] = [
        ("a million spheres in 256 colours, one sample, s", lambda: million_spheres(256), 1.5),
        ("the same in a million colours, s", lambda: million_spheres(1_000_000), 1.5),
        ("256 colours at the default samples, s", lambda: million_spheres(256, None), None),
        ("a call on a small scene, ms", small_call, 1),
        ("100 frames of mine.view, against tracing", lambda: turntable("mine.view"), 1.1),
        ("100 frames of letters.data, against tracing", lambda: turntable("letters.data"), 1.1),
    ]
    missed = False
    for name, measure, target in cases:
        figure = measure()
        is_missed = target is not None and figure > target
        print(f"{name:52}{figure:7.3f} ({target or 'no target'}){'  MISSED' * is_missed}", flush=True)
        missed |= is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
