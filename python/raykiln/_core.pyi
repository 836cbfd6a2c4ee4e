from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._source import Source

DEFAULT_RATE: float
TURNTABLE: int
VERSION: str

class AnimatedScene:
    files: list[Path]
    warnings: list[str]
    ends: tuple[int, int] | None
    size: tuple[int, int]
    reads_clock: bool
    floor_level: float | None
    is_auto_framed: bool
    def __init__(self, source: Source, threads: int) -> None: ...
    def camera(self, request: Mapping[str, object]) -> str: ...
    def bounds(self) -> list[list[float]] | None: ...
    def project(
        self, request: Mapping[str, object], points: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]: ...
    def render(
        self, request: Mapping[str, object], report: Callable[[float], None]
    ) -> list[tuple[str, NDArray[Any]]]: ...
    def save(
        self,
        request: Mapping[str, object],
        path: str | PathLike[str],
        dpi: float | None,
        report: Callable[[float], None],
    ) -> None: ...

def encode_png(image: NDArray[Any]) -> bytes: ...
def srgb_to_linear(colors: NDArray[np.float32]) -> NDArray[np.float32]: ...
def named_color(name: str) -> list[float]: ...
def point_radius(points: NDArray[np.float32] | NDArray[np.float64]) -> float: ...
def run(arguments: Sequence[str]) -> int: ...
def save(array: NDArray[Any], path: str | PathLike[str], dpi: float | None) -> None: ...
def save_movie(images: Iterator[NDArray[Any]], path: str | PathLike[str], rate: float) -> None: ...
def shard_mask(size: tuple[int, int], shard: tuple[int, int]) -> NDArray[np.bool_]: ...
