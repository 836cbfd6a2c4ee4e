"""Benchmarks raykiln's path tracer against Mitsuba 3, OSPRay 3 and Cycles, if they are installed.

Each renderer draws each scene with a fixed number of samples and no denoiser. Its cost is its render time, without
loading and building, multiplied by its relative mean squared error against a converged reference. Each peer gets its
best start of Russian roulette. The ratio is the cheapest peer's cost divided by raykiln's.

raykiln renders each reference once, and it is cached. An image that is brighter or darker than the reference has no
cost, so a peer's cost also shows that it converges to the same image. Exits with 1 if raykiln's image of a scene, or
every peer's, differs in this way.

The script requires the Python package `openexr`. Mitsuba is the package `mitsuba`, and Cycles is `bpy`. Mitsuba also
requires LLVM, which DRJIT_LIBLLVM_PATH selects; versions before 19 fail on Zen 5.
"""

import argparse
import hashlib
import math
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

import numpy as np
from measure import render
from path_peers import Cycles, Mitsuba, Ospray, Peer, read_exr
from path_scenes import SCENES, Scene
from scenes import Array

CACHE = Path(__file__).resolve().parents[1] / "target/path-references"
PEERS = {"mitsuba": "Mitsuba", "ospray": "OSPRay", "cycles": "Cycles"}
ROULETTE_STARTS = (1, 3, 5)

# The timed image has a seed of its own, so that its noise is independent of the reference's.
TIMED_SEED, REFERENCE_SEEDS = 0, (1, 2)

# An image's brightness may be off by MAX_BIAS as a whole, and by MAX_BLOCK_BIAS in a square of BLOCK pixels a side.
MAX_BIAS, MAX_BLOCK_BIAS, BLOCK = 0.025, 0.08, 40

T = TypeVar("T")


@dataclass
class Reference:
    """A converged image, and the error that remains in it."""

    image: Array
    noise: float


@dataclass
class Result:
    """One renderer's result on one scene."""

    samples: int
    seconds: float
    error: float
    bias: str | None
    roulette: int | None = None

    @property
    def cost(self) -> float:
        return math.inf if self.bias else self.seconds * self.error


def relative_error(image: Array, reference: Array) -> float:
    """Returns the relative mean squared error, without the worst thousandth of the pixels."""
    errors = np.sort(((image - reference) ** 2 / (reference**2 + 0.01)).mean(2).ravel())
    return float(errors[: -len(errors) // 1000].mean())


def bias(image: Array, reference: Array) -> str | None:
    """Describes what is wrong with an image's brightness, if anything is."""
    whole = image.mean() / reference.mean() - 1
    if not abs(whole) < MAX_BIAS:
        return f"{whole:+.1%} as a whole"
    got, due = (it.reshape(len(it) // BLOCK, BLOCK, -1, BLOCK, 3).mean((1, 3)) for it in (image, reference))
    worst = (np.abs(got - due) / (due + 0.05)).max()
    return f"{worst:.0%} in a block" if worst > MAX_BLOCK_BIAS else None


def score(draw: Callable[[int], tuple[Array, float]], reference: Reference, budget: float) -> Result:
    """Warms a renderer up, and scores it with the power of two of samples that takes about `budget` seconds."""
    draw(4)
    samples = 2 ** max(4, round(math.log2(8 * budget / draw(8)[1])))
    image, seconds = draw(samples)
    # An error far below the reference's own cannot be measured, so there is a lower limit.
    error = max(relative_error(image, reference.image) - reference.noise, reference.noise / 4)
    return Result(samples, seconds, error, bias(image, reference.image))


def draw_ours(program: str, scene: Path, samples: int) -> tuple[Array, float]:
    image = scene.with_suffix(".exr")
    run = render(program, scene.parent, scene, "--integrator=path", f"--samples={samples}", "-o", image)
    return read_exr(image), run.phases["render"]


def converged(program: str, name: str, scene: Scene, samples: int) -> Reference:
    """Returns the mean of two images with different seeds, from the cache if the scene is unchanged."""
    images = []
    for seed in REFERENCE_SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            path = scene.write(Path(folder), seed)
            digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(path.parent.iterdir())))
            cached = CACHE / f"{name}-{samples}-{seed}-{digest.hexdigest()[:12]}.npy"
            if not cached.exists():
                print(f"Rendering the reference of {name} with seed {seed}", file=sys.stderr)
                CACHE.mkdir(parents=True, exist_ok=True)
                unfinished = cached.with_suffix(".part.npy")
                np.save(unfinished, draw_ours(program, path, samples)[0])
                unfinished.replace(cached)
        images.append(np.load(cached))
    mean = (images[0] + images[1]) / 2
    # Either image is as far from the mean as the mean is expected to be from the true image.
    return Reference(mean, relative_error(images[0], mean))


def silence() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def apart(work: Callable[[], T]) -> T:
    """Calls a function in a new process, and keeps its output out of the table."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), silence) as pool:
        return pool.submit(work).result()


def why_missing(start: Callable[[], Peer]) -> str | None:
    try:
        start()
    except (ImportError, OSError) as error:
        return " ".join(str(error).split())
    return None


def score_peer(start: Callable[[], Peer], scene: Scene, reference: Reference, budget: float) -> Result | str:
    """Returns a peer's best result, or the reason that it cannot render the scene."""
    peer, results = start(), []
    if reason := peer.load(scene):
        return reason
    for roulette in ROULETTE_STARTS:
        results.append(score(partial(peer.draw, roulette=roulette), reference, budget))
        results[-1].roulette = roulette
    return min(results, key=lambda it: (it.cost, it.seconds * it.error))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_result(name: str, renderer: str, result: Result, ours: Result, reference: Reference) -> None:
    notes = [f"Biased: {result.bias}"] if result.bias else []
    if result.error < reference.noise:
        notes.append("The reference needs more samples")
    cost = "" if result.bias else f"{result.cost:.3g}"
    ratio = "" if result.bias or ours.bias else f"{result.cost / ours.cost:.2f}"
    figures = result.samples, result.roulette or "", f"{result.seconds:.2f}", f"{result.error:.3g}"
    print_row(name, renderer, *figures, cost, ratio, ". ".join(notes))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--scenes", nargs="+", choices=SCENES, default=list(SCENES), help="by default, all of them")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="with no names, raykiln runs alone")
    add("--reference-samples", type=int, default=1024, help="the samples for each of a reference's two seeds")
    add("--seconds", type=float, default=1.5, help="the approximate time of each timed render")
    add("--program", default="raykiln", help="the executable; by default, found on the PATH")
    add("--seed", type=int, default=0, help="the random seed of the generated scenes")
    add("--ospray", type=Path, default=os.environ.get("CONDA_PREFIX", "/usr"), help="OSPRay's prefix")
    args = parser.parse_args()
    if args.reference_samples < 1 or not 0 < args.seconds < math.inf:
        parser.error("--reference-samples and --seconds must be positive")
    return args


def installed_peers(names: list[str], ospray: Path) -> dict[str, Callable[[], Peer]]:
    starts: dict[str, Callable[[], Peer]] = {
        "mitsuba": Mitsuba,
        "ospray": partial(Ospray, ospray),
        "cycles": Cycles,
    }
    peers = {}
    for name in names:
        if reason := apart(partial(why_missing, starts[name])):
            print(f"Skipping {PEERS[name]}, which cannot be loaded: {reason}\n")
        else:
            peers[PEERS[name]] = starts[name]
    return peers


def main() -> int:
    args = parse_arguments()
    program = os.path.abspath(shutil.which(args.program) or sys.exit(f"cannot find {args.program}"))
    peers = installed_peers(args.peers, args.ospray)
    if args.peers and not peers:
        print("Skipping the path-tracing benchmark: it has no peer. See `python bench/path.py --help`")
        return 0
    if not find_spec("OpenEXR"):
        sys.exit("cannot find the Python package `openexr`")
    scenes = {name: SCENES[name](np.random.default_rng(args.seed)) for name in args.scenes}
    references = {name: converged(program, name, it, args.reference_samples) for name, it in scenes.items()}

    print_row("Scene", "Renderer", "Samples", "Roulette", "Seconds", "Error", "Cost", "Ratio", "Notes")
    print_row("---", "---", *["---:"] * 6, "---")
    ratios, failed = {}, False
    for name, scene in scenes.items():
        reference = references[name]
        with tempfile.TemporaryDirectory() as folder:
            path = scene.write(Path(folder), TIMED_SEED)
            ours = score(partial(draw_ours, program, path), reference, args.seconds)
        print_result(name, "raykiln", ours, ours, reference)
        costs = []
        for peer, start in peers.items():
            result = apart(partial(score_peer, start, scene, reference, args.seconds))
            if isinstance(result, str):
                print_row(name, peer, *[""] * 6, f"Skipped: {result}")
            else:
                print_result(name, peer, result, ours, reference)
                costs.append(result.cost)
        if ours.bias or min(costs, default=0) == math.inf:
            failed = True
        elif costs:
            ratios[name] = min(costs) / ours.cost
    if ratios:
        print()
        print_row("Scene", "The cheapest peer's cost, relative to raykiln's")
        print_row("---", "---:")
        mean = f"Geometric mean of {len(ratios)} of {len(scenes)} scenes", geometric_mean(ratios.values())
        for name, ratio in *ratios.items(), mean:
            print_row(name, f"{ratio:.2f}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
