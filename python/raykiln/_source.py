"""A scene as its reader takes it: a file, or a dict that has become JSON and arrays."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = list[tuple[str, NDArray[np.float64]]]

# No vector or matrix of the format has more rows than this, so any longer array is a table.
FEW_ROWS = 4


@dataclass(frozen=True)
class Source:
    """All that it takes to read a scene again, in this process or another."""

    path: Path
    text: str | None
    arrays: Arrays
    size: tuple[int, int] | None
    library: list[Path]
    ends: tuple[int, int] | None


def to_json(value: object, arrays: Arrays | None = None) -> str:
    """Long arrays go to `arrays`, and leave a name in their place."""

    def plain(item: Any) -> object:
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if isinstance(item, Mapping):
            return dict(item)
        if not hasattr(item, "__array__"):
            raise TypeError(f"a scene cannot hold a {type(item).__name__}")
        array = np.asarray(item)
        # JSON has no NaN, and the reader of tables says which row holds one.
        is_table = array.ndim == 2 and array.size and (len(array) > FEW_ROWS or not np.isfinite(array).all())
        if arrays is None or not is_table:
            return array.tolist()
        arrays.append((f"<array {len(arrays) + 1}>", np.ascontiguousarray(array, np.float64)))
        return arrays[-1][0]

    return json.dumps(value, default=plain, ensure_ascii=False)
