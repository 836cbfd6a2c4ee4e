"""The input to the scene loader: a file, or a dict converted to JSON and arrays."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Columns, Table

Arrays = list[tuple[str, Table]]

# No vector or matrix of the format has more rows than this, so any longer array is a table.
FEW_ROWS = 4

# The keys whose rows are independent items, so that a masked row can be omitted.
ITEM_KEYS = {"spheres", "cylinders", "cones", "triangles", "placements", "faces", "opacities"}


# The keys that a scene may have and an object may not. "objects" is a common mistake, which the loader explains.
SCENE_KEYS = {
    "$schema",
    "version",
    "include",
    "camera",
    "render",
    "world",
    "light",
    "define",
    "object",
    "objects",
}


class _MaskedError(ValueError):
    pass


class Borrowed(dict[str, Any]):
    """A scene that will not be pickled, so that its arrays need not be copied."""


@dataclass(frozen=True)
class Source:
    """Everything needed to load a scene again, in this process or another."""

    path: Path
    text: str | None
    arrays: Arrays
    size: tuple[int, int] | None
    library: list[Path]
    confine: bool
    ends: tuple[int, int] | None
    stage: str | None
    folder: Path  # The stage's file names are relative to this.


def as_document(source: Mapping[str, Any] | Iterable[Mapping[str, Any]]) -> Mapping[str, Any]:
    """Returns a scene as it is, and wraps an object or a list of objects in one."""
    if isinstance(source, Mapping):
        is_object = SCENE_KEYS.isdisjoint(source) and source.keys() - {"material"}
        return {"object": [source]} if is_object else source
    if not isinstance(source, list | tuple):
        raise TypeError(f"expected a path, a dict or a list of objects, found {type(source).__name__}")
    return {"object": _flattened(source)}


def _flattened(objects: Iterable[Any]) -> list[Any]:
    return [
        each for item in objects for each in (_flattened(item) if isinstance(item, list | tuple) else [item])
    ]


def to_json(value: object, arrays: Arrays | None = None) -> str:
    """Serializes a value to JSON. Long arrays are appended to `arrays` and replaced by a placeholder name."""

    def placeholder(table: Table, arrays: Arrays) -> str:
        # The copy keeps later edits by the caller from changing the scene's pickle.
        arrays.append((f"<array {len(arrays) + 1}>", table if isinstance(value, Borrowed) else table.copy()))
        return arrays[-1][0]

    def serialize(item: Any) -> object:
        if isinstance(item, Table) and arrays is not None:
            return placeholder(item, arrays)
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if isinstance(item, Mapping):
            return dict(item)
        if not hasattr(item, "__array__"):
            raise TypeError(f"a scene cannot hold a {type(item).__name__}")
        if np.ma.is_masked(item):
            raise _MaskedError(f"only the rows of {sorted(ITEM_KEYS)} may be masked")
        array = np.asarray(item)
        # JSON cannot represent NaN, so pass such an array as a table: the loader then reports the row.
        is_table = array.ndim == 2 and array.size and (len(array) > FEW_ROWS or not np.isfinite(array).all())
        if arrays is None or not is_table:
            return array.tolist()
        return placeholder(Table((Columns(array),)), arrays)

    try:
        return json.dumps(value, default=serialize, ensure_ascii=False)
    except _MaskedError:
        # Masks are rare, so the scene is searched for them only after one has been encountered.
        if arrays is not None:
            arrays.clear()
        return json.dumps(_without_masked_rows(value), default=serialize, ensure_ascii=False)


def _without_masked_rows(value: Any, key: str = "") -> object:
    if isinstance(value, Mapping):
        return {key: _without_masked_rows(inner, key) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_without_masked_rows(inner) for inner in value]
    if key in ITEM_KEYS and np.ma.is_masked(value) and value.ndim == 2:
        return value.data[~value.mask.any(axis=1)]
    return value
