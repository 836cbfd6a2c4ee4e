"""Checks the arrays that describe shapes, and joins them into tables. Each error names the argument."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# A table with more rows than this refers to its columns instead of copying them.
MANY_ROWS = 2_000_000

# Large arrays are converted this many rows at a time, so that temporary arrays stay in the cache.
BLOCK_ROWS = 1 << 14


def numbers(value: ArrayLike, name: str, low: float = -math.inf, high: float = math.inf) -> Array:
    """Returns an array of finite numbers from `low` to `high`, without a copy. A mask is kept."""
    try:
        array = value if isinstance(value, np.ma.MaskedArray) else np.asarray(value)
        if array.dtype.kind in "bO":
            array = array.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"`{name}` must hold only numbers, in rows of equal length") from None
    if array.dtype.kind not in "iuf":
        raise ValueError(f"`{name}` must hold real numbers, but its type is {array.dtype}")
    if array.size == 0:
        raise ValueError(f"`{name}` is empty")
    # The extremes reveal any invalid number, NaN included, without a temporary array.
    extremes = np.ma.compressed(array) if np.ma.is_masked(array) else np.asarray(array)
    if extremes.size and not _are_within(np.array([extremes.min(), extremes.max()]), low, high).all():
        index = tuple(np.argwhere(np.ma.filled(~_are_within(array, low, high), False))[0])
        found = array[index]
        limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        place = f"{name}[{', '.join(map(str, index))}]" if index else "it"
        raise ValueError(
            f"`{name}` must be {limits if np.isfinite(found) else 'finite'}, but {place} is {found}"
        )
    return array


def rows(value: ArrayLike, name: str, width: int = 3, count: int | None = None) -> Array:
    """Returns an array of `count` x `width` finite numbers. Without a `count`, any number of rows will do."""
    array = numbers(value, name)
    if array.ndim != 2 or array.shape[1] != width or count not in (None, len(array)):
        raise ValueError(f"`{name}` must be {count or 'N'} x {width}, but its shape is {array.shape}")
    return array


def per_item(
    value: ArrayLike, name: str, count: int, low: float = -math.inf, high: float = math.inf
) -> Array:
    """Returns `count` numbers, given that many or one for all."""
    array = numbers(value, name, low, high)
    if array.size not in (1, count) or array.size != max(array.shape, default=1):
        raise ValueError(f"`{name}` must be one number or {count}, but its shape is {array.shape}")
    flat = array.reshape(-1)
    return flat.repeat(count // flat.size) if np.ma.is_masked(flat) else np.broadcast_to(flat, count)


def masked_rows(*arrays: Array | None) -> NDArray[np.bool_] | None:
    """Says for each row whether it has a masked value in any of the arrays. Returns None if no row has."""
    masks = [
        np.ma.getmaskarray(array).reshape(len(array), -1).any(axis=1)
        for array in arrays
        if array is not None and np.ma.is_masked(array)
    ]
    return np.any(masks, axis=0) if masks else None


def blocks(count: int) -> Iterator[slice]:
    """Divides `count` rows into blocks."""
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))


@dataclass(frozen=True)
class Columns:
    """One or more columns of a table. `convert` turns a block of `array` into numbers of the same shape."""

    array: Array
    convert: Callable[[Array], Array] = np.asarray


@dataclass(frozen=True)
class Table:
    """Arrays side by side, which the scene loader reads a block at a time, so that they are never joined whole."""

    parts: tuple[Columns, ...]

    def __len__(self) -> int:
        return len(self.parts[0].array)

    @property
    def width(self) -> int:
        return sum(math.prod(part.array.shape[1:]) for part in self.parts)

    def read(self, start: int, stop: int) -> NDArray[np.float64]:
        """Returns some of the rows."""
        converted = [part.convert(part.array[start:stop]) for part in self.parts]
        return np.ascontiguousarray(np.column_stack(converted), np.float64)

    def copy(self) -> "Table":
        """Returns a table that later edits of the arrays do not change."""
        return Table(tuple(Columns(np.array(part.array), part.convert) for part in self.parts))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        joined = np.empty((len(self), self.width), dtype)
        for block in blocks(len(self)):
            joined[block] = self.read(block.start, block.stop)
        return joined


def table(columns: Sequence[Array | Columns], omitted: NDArray[np.bool_] | None = None) -> Array | Table:
    """Joins arrays side by side, without the `omitted` rows, as the value of a key that takes rows."""
    parts = [part if isinstance(part, Columns) else Columns(part) for part in columns]
    kept = slice(None) if omitted is None else ~omitted
    joined = Table(tuple(Columns(np.asarray(part.array)[kept], part.convert) for part in parts))
    return joined if len(joined) > MANY_ROWS else np.asarray(joined)


def _are_within(array: Array, low: float, high: float) -> Array:
    within: Array = np.isfinite(array) & (array >= low) & (array <= high)
    return within
