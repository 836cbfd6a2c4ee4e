from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION: str

class Film:
    files: list[Path]
    warnings: list[str]
    ends: tuple[int, int] | None
    size: tuple[int, int]
    def __init__(
        self,
        path: Path,
        text: str | None,
        arrays: Sequence[tuple[str, NDArray[np.float64]]],
        size: tuple[int, int] | None,
        library: Sequence[Path],
        threads: int,
    ) -> None: ...
    def render(self, request: Mapping[str, object]) -> NDArray[Any]: ...

def encode_png(picture: NDArray[Any]) -> bytes: ...
def run(words: Sequence[str]) -> int: ...
def save(picture: NDArray[Any], path: str | PathLike[str]) -> None: ...
def shard_mask(size: tuple[int, int], share: tuple[int, int]) -> NDArray[np.bool_]: ...
