"""Resolves the arguments that color a shape: `colors`, `values`, `cmap`, `clim` and `opacity`."""

import difflib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, blocks, masked_rows, numbers, per_item
from ._colormaps import COLORMAPS

# One color or one for each item. A color is a name, or three or four numbers.
ColorsLike = ArrayLike | Sequence[str | Sequence[float]]

# A name, a function such as a Matplotlib colormap, or a list of evenly spaced colors.
ColormapLike = Callable[[Array], ArrayLike] | ColorsLike

# The number of colors in a map, as in Matplotlib.
LEVELS = 256


@dataclass(frozen=True)
class Colors:
    """The colors of a shape's items or vertices. The arrays may be masked.

    keys: the object's `color` and `opacity`, where all the items share them.
    srgb: N x 3 colors, as floats up to 1 or integers up to 255. `linear` converts them for a table.
    alphas: N opacities from 0 to 1.
    """

    keys: dict[str, Any]
    srgb: Array | None
    alphas: Array | None

    def repeat(self, counts: ArrayLike) -> "Colors":
        """Repeats each item's color, such as once for each vertex of its face."""
        srgb, alphas = (
            None if array is None else array.repeat(np.asarray(counts), axis=0)
            for array in (self.srgb, self.alphas)
        )
        return Colors(self.keys, srgb, alphas)


def resolve(
    count: int,
    colors: ColorsLike | None = None,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    prefix: str = "",
) -> Colors:
    """Checks the color arguments of `count` items and combines them. Errors put `prefix` before the names."""
    name = f"{prefix}colors"
    keys: dict[str, Any] = {}
    channels = None
    if values is not None:
        if colors is not None:
            raise ValueError(f"give `{name}` or `{prefix}values`, not both")
        channels = map_values(per_item(values, f"{prefix}values", count), cmap, clim)
    elif cmap is not None or clim is not None:
        raise ValueError(f"`{'clim' if cmap is None else 'cmap'}` has no effect without `values`")
    elif isinstance(colors, str):
        # The scene decodes a name itself, because that depends on its encoding.
        _named(colors, name)
        keys["color"] = colors
    elif colors is not None:
        channels = parse(colors, name)
        if channels.ndim == 2 and len(channels) != count:
            raise ValueError(f"`{name}` must be one color or {count}, but it has {len(channels)}")

    srgb = alphas = None
    if channels is not None:
        if channels.ndim == 1:
            keys["color"] = linear(channels[np.newaxis, :3])[0]
        else:
            srgb = channels[:, :3]
        if channels.shape[-1] == 4:
            alphas = _fractions(_compact(np.atleast_1d(channels[..., 3])))
    if opacity is not None:
        factors = _compact(per_item(opacity, "opacity", count, 0, 1))
        alphas = factors if alphas is None else alphas * factors
    if alphas is not None and len(alphas) == 1 and not np.ma.is_masked(alphas):
        keys |= {"opacity": float(alphas[0])} if alphas[0] < 1 else {}
        alphas = None
    return Colors(keys, srgb, alphas)


def parse(colors: ColorsLike, name: str) -> Array:
    """Returns one color or rows of colors, as sRGB with an optional alpha: floats up to 1 or integers up to 255."""
    if isinstance(colors, str):
        return np.array(_named(colors, name))
    if _has_names(colors):
        return np.array([_rgba(color, name) for color in colors])  # type: ignore[union-attr]
    array = numbers(colors, name)
    if array.ndim not in (1, 2) or array.shape[-1] not in (3, 4):
        raise ValueError(
            f"`{name}` must be a color or rows of 3 or 4 channels, but its shape is {array.shape}; "
            "to color by a number, use `values`"
        )
    is_float = array.dtype.kind == "f"
    if (
        not is_float
        and array.dtype != np.uint8
        and 1 in (array[..., :3].max(), array[..., 3:].max(initial=0))
    ):
        raise ValueError(
            f"integers in `{name}` range to 255, so 1 is nearly black or transparent; "
            "for white, use (1.0, 1.0, 1.0)"
        )
    return numbers(array, name, 0, 1 if is_float else 255)


def linear(srgb: Array) -> NDArray[np.float32]:
    """Converts rows of sRGB, as `parse` returns them, to linear RGB."""
    if srgb.dtype.kind == "f":
        return _core.srgb_to_linear(np.asarray(srgb, np.float32))
    return _linear_bytes().take(np.asarray(srgb), mode="clip")


def map_values(values: Array, cmap: ColormapLike | None, clim: tuple[float, float] | None) -> Array:
    """Returns the color of each value, as N x 4 bytes of sRGB and alpha. A mask is kept."""
    colormap = _colormap("viridis" if cmap is None else cmap)
    low, high = _limits(values, clim)
    plain = np.ma.filled(values, 0)
    colors = np.empty((len(values), 4), np.uint8)
    for block in blocks(len(values)):
        # As in Matplotlib, an empty range gives the first color.
        fractions = (plain[block].astype(np.float64) - low) / (high - low or np.inf)
        colors[block] = colormap(fractions.clip(0, 1))
    mask = masked_rows(values)
    return colors if mask is None else np.ma.array(colors, mask=mask.repeat(4))


def _limits(values: Array, clim: tuple[float, float] | None) -> tuple[float, float]:
    if clim is None:
        return float(np.ma.filled(values.min(), 0)), float(np.ma.filled(values.max(), 0))
    limits = numbers(clim, "clim")
    if limits.shape != (2,) or limits[0] > limits[1]:
        raise ValueError(f"`clim` must be (low, high), but it is {clim}")
    return float(limits[0]), float(limits[1])


def _colormap(cmap: ColormapLike) -> Callable[[Array], Array]:
    """Returns a function from fractions to rows of four bytes."""
    if callable(cmap):
        return functools.partial(_call_colormap, cmap)
    stops = _built_in(cmap) if isinstance(cmap, str) else parse(cmap, "cmap")
    if stops.ndim != 2 or len(stops) < 2:
        raise ValueError("`cmap` must be a name, a function, or a list of two or more colors")
    positions = np.linspace(0, len(stops) - 1, LEVELS)
    channels = [np.interp(positions, np.arange(len(stops)), channel) for channel in _fractions(stops).T]
    levels = _bytes(np.column_stack(channels))
    return lambda fractions: levels.take((fractions * LEVELS).astype(np.intp), axis=0, mode="clip")


def _call_colormap(function: Callable[[Array], ArrayLike], fractions: Array) -> Array:
    colors = parse(function(fractions), "cmap")
    if colors.shape[:-1] != fractions.shape:
        raise ValueError(f"`cmap` must return a color for each value, but returned the shape {colors.shape}")
    return _bytes(_fractions(colors))


def _built_in(name: str) -> Array:
    stops = COLORMAPS.get(name.removesuffix("_r"))
    if stops is None:
        known = {known.lower(): known for known in COLORMAPS}
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"did you mean '{known[close[0]]}'?" if close else f"expected one of {', '.join(COLORMAPS)}."
        raise ValueError(f"there is no `cmap` '{name}'; {hint} Any Matplotlib colormap object works too")
    colors = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(-1, 3)
    return colors[::-1] if name.endswith("_r") else colors


def _has_names(colors: Any) -> bool:
    """Returns true for a list or a one-dimensional array that holds any name."""
    if isinstance(colors, list | tuple):
        return any(isinstance(color, str) for color in colors)
    return np.ndim(colors) == 1 and np.asarray(colors).dtype.kind in "OU"


@functools.lru_cache(maxsize=1024)
def _named(color: str, name: str) -> list[float]:
    try:
        return _core.named_color(color)
    except ValueError as error:
        raise ValueError(f"`{name}`: {error}") from None


def _rgba(color: Any, name: str) -> list[float]:
    """Returns one entry of a list of colors as four fractions."""
    if isinstance(color, str):
        return _named(color, name)
    channels = _fractions(parse(color, name))
    if channels.ndim != 1:
        raise ValueError(f"each entry of `{name}` must be one color")
    return [*channels, 1.0][:4]


def _compact(array: Array) -> Array:
    """Shortens an array of equal numbers to one number."""
    return array if np.ma.is_masked(array) or array.min() != array.max() else array[:1]


def _fractions(channels: Array) -> Array:
    return channels if channels.dtype.kind == "f" else channels / np.float32(255)


def _bytes(fractions: Array) -> Array:
    """Converts rows of three or four fractions to rows of four bytes."""
    colors = np.full((len(fractions), 4), 255, np.uint8)
    colors[:, : fractions.shape[1]] = np.rint(fractions * 255)
    return colors


@functools.cache
def _linear_bytes() -> NDArray[np.float32]:
    return _core.srgb_to_linear(np.arange(256, dtype=np.float32)[np.newaxis] / np.float32(255)).ravel()
