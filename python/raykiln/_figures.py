"""Builds the shapes of scientific figures: tubes, arrows, cells, isosurfaces, text and cutaways.

Colors are given as for `spheres`. Any other keyword becomes a key of the object, such as `material` or `translate`.
"""

import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _colors
from ._arrays import Array, Columns, masked_rows, numbers, per_item, rows, table
from ._colors import ColormapLike, ColorsLike
from ._shapes import ObjectKeys, checked
from ._source import as_document

if TYPE_CHECKING:
    from typing_extensions import Unpack

Object = dict[str, Any]

# The linear gray of an object that has no material.
DEFAULT_COLOR = 0.7


def tubes(
    lines: ArrayLike | Sequence[ArrayLike],
    radii: ArrayLike | Sequence[ArrayLike] | None = None,
    colors: ColorsLike | None = None,
    *,
    values: ArrayLike | Sequence[ArrayLike] | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    closed: bool = False,
    smooth: bool = False,
    **keys: "Unpack[ObjectKeys]",
) -> Object:
    """Tubes with round ends along polylines.

    `lines` is one N x 3 array, an M x N x 3 array, or a list of arrays of any lengths. `radii`, `colors`, `values` and
    `opacity` each have one entry for all, one for each line, or one for each point, which is interpolated along the
    tube. Entries for points are either nested like `lines` or joined into one array. A masked point splits its line.

    The default radius is 0.5% of the diagonal of the bounding box. `closed` joins each line's ends, and `smooth` passes
    a spline through the points.
    """
    points, counts = _joined_lines(lines)
    count = len(points)
    radii = _per_point(radii, "radii", counts)
    paint = _colors.resolve(
        count,
        _per_point(_parsed(colors), "colors", counts, entry_dimensions=1),
        _per_point(values, "values", counts),
        cmap,
        clim,
        _per_point(opacity, "opacity", counts),
    )
    shape: Object = {"closed": bool(closed), "smooth": bool(smooth)}
    sizes = None
    if radii is not None and np.size(radii) == 1:
        shape["radius"] = _positive(radii, "radii")
    elif radii is not None:
        sizes = per_item(radii, "radii", count, low=0)
    omitted = masked_rows(points, sizes, paint.srgb, paint.alphas)
    if omitted is not None:
        # Each line and each gap starts a new run of points.
        runs = np.repeat(np.arange(len(counts)), counts) + np.cumsum(omitted)
        counts = np.unique(runs[~omitted], return_counts=True)[1]
    shape |= {"points": table([points], omitted), "counts": counts}
    if sizes is not None:
        shape["radii"] = table([sizes], omitted)
    return _painted("tubes", shape, paint, omitted, keys)


def arrows(
    starts: ArrayLike,
    vectors: ArrayLike,
    colors: ColorsLike | None = None,
    *,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    scale: float = 1.0,
    radius: float | None = None,
    head_radius: float | None = None,
    head_length: float | None = None,
    **keys: Any,
) -> Object:
    """Arrows along N x 3 `vectors` times `scale`, from one start or N. Zero vectors are skipped.

    By default, `radius` is 4% of the mean length, `head_radius` is 2.5 times that, and `head_length` is 2.6 times
    `head_radius`. An arrow shorter than two heads shrinks as a whole.
    """
    directions = _points(vectors, "vectors")
    tails = _points(starts, "starts")
    count = len(tails) if len(directions) == 1 else len(directions)
    tails = tails.repeat(count, axis=0) if len(tails) == 1 else rows(tails, "starts", count=count)
    directions = directions.repeat(count // len(directions), axis=0)
    paint = _colors.resolve(count, colors, values, cmap, clim, opacity)
    omitted = masked_rows(tails, directions, paint.srgb, paint.alphas)
    shape = {
        "starts": table([tails], omitted),
        "vectors": table([directions], omitted),
        "scale": _number(scale, "scale"),
    } | _lengths(radius=radius, head_radius=head_radius, head_length=head_length)
    return _painted("arrows", shape, paint, omitted, keys)


def cell(
    vectors: ArrayLike,
    origin: ArrayLike | None = None,
    colors: ColorsLike | None = None,
    *,
    radius: float | None = None,
    opacity: float | None = None,
    **keys: "Unpack[ObjectKeys]",
) -> Object:
    """The edges of a box or a simulation cell, in dark gray unless it has a color or a `material`.

    `vectors` is three cell vectors, such as ASE's `atoms.cell`, or the three side lengths of a box. Both start at
    `origin`. It can also be two opposite corners of a box. The default radius is 0.25% of the diagonal.
    """
    array = numbers(vectors, "vectors")
    if array.shape == (2, 3):
        if origin is not None:
            raise ValueError("`origin` cannot be combined with two corners")
        origin, array = array[0], array[1].astype(np.float64) - array[0]
    shape = {"vectors": _cell_vectors(array, "vectors")} | _vectors(origin=origin) | _lengths(radius=radius)
    if colors is None and "material" not in keys:
        colors = "#333333"
    return {"cell": shape} | _one_color(colors, opacity) | dict(keys)


def isosurface(
    field: ArrayLike,
    level: float | None = None,
    colors: ColorsLike | None = None,
    *,
    origin: ArrayLike | None = None,
    spacing: ArrayLike | None = None,
    cell: ArrayLike | None = None,
    capped: bool = False,
    inside: Literal["above", "below"] | None = None,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: float | None = None,
    **keys: "Unpack[ObjectKeys]",
) -> Object:
    """The surface on which a 3D array, indexed as `field[x, y, z]`, equals `level`: by default, the middle of its range.

    The first sample is at `origin`, and `spacing` is one distance between samples or three. For periodic data, give the
    three vectors of the `cell` instead. The inside is above the level, or below a negative one, unless `inside` says
    otherwise. Masked samples are missing: the surface stops at them and at the array's boundary, or is closed there
    if it is `capped`.

    `colors` is one color. `values` is a second array of the same shape, which colors the surface. By default, `clim` is its range on the surface.
    """
    samples = numbers(field, "field")
    if samples.ndim != 3 or min(samples.shape) < 2:
        raise ValueError(f"`field` must be at least 2 x 2 x 2, but its shape is {samples.shape}")
    shape: Object = {"field": _volume(samples), "shape": samples.shape, "capped": bool(capped)}
    shape |= _vectors(origin=origin)
    if level is not None:
        shape["level"] = _number(level, "level")
    if inside is not None:
        shape["inside"] = _choice(inside, "inside", "above", "below")
    if cell is not None and spacing is not None:
        raise ValueError("give `spacing` or `cell`, not both")
    if cell is not None:
        shape["cell"] = _cell_vectors(numbers(cell, "cell"), "cell")
        if np.linalg.matrix_rank(shape["cell"]) < 3:
            raise ValueError("`cell` has no volume")
    if spacing is not None:
        shape["spacing"] = per_item(spacing, "spacing", 3).tolist()
        if 0 in shape["spacing"]:
            raise ValueError("`spacing` must not be 0")
    if values is None:
        _colors.resolve(1, cmap=cmap, clim=clim)
    elif colors is not None:
        raise ValueError("give `colors` or `values`, not both")
    else:
        shape |= _ramp(numbers(values, "values"), samples.shape, cmap, clim)
    return {"isosurface": shape} | _one_color(colors, opacity) | dict(keys)


def text(
    strings: str | Sequence[str],
    positions: ArrayLike = (0.0, 0.0, 0.0),
    size: ArrayLike = 1.0,
    colors: ColorsLike | None = None,
    *,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    align: Literal["left", "center", "right"] = "center",
    valign: Literal["top", "middle", "bottom"] = "middle",
    offset: ArrayLike | None = None,
    font: str | os.PathLike[str] | None = None,
    normal: ArrayLike | None = None,
    up: ArrayLike | None = None,
    depth: float | None = None,
    **keys: "Unpack[ObjectKeys]",
) -> Object:
    """Labels at one position or N, with one string or N, and one font `size` or N in the scene's units.

    By default, a label faces the scene's camera, is black under any light, and casts no shadow. `offset` shifts it to
    the right, upward and toward the reader. `normal` and `up` fix its orientation, and `depth` makes it a lit solid.
    `font` is a TrueType or OpenType file, in place of DejaVu Sans.
    """
    anchors = _points(positions, "positions")
    count = len(anchors)
    labels = [strings] * count if isinstance(strings, str) else [str(string) for string in strings]
    if len(labels) != count:
        raise ValueError(f"`strings` has {len(labels)} strings, but `positions` has {count} points")
    sizes = per_item(size, "size", count)
    paint = _colors.resolve(count, colors, values, cmap, clim, opacity)
    style: Object = {
        "align": _choice(align, "align", "left", "center", "right"),
        "valign": _choice(valign, "valign", "top", "middle", "bottom"),
    }
    style |= _vectors(offset=offset, normal=normal, up=up) | _lengths(depth=depth or None)
    style |= {} if font is None else {"font": font}
    linear = None if paint.srgb is None else _colors.linear(paint.srgb)
    omitted = masked_rows(anchors, sizes, paint.srgb, paint.alphas)

    def label(index: int) -> Object:
        own = {"string": labels[index], "position": anchors[index], "size": _positive(sizes[index], "size")}
        color = {} if linear is None else {"color": linear[index]}
        alpha = {} if paint.alphas is None else {"opacity": float(paint.alphas[index])}
        return {"text": own | style, **color, **alpha}

    shown = (index for index in range(count) if omitted is None or not omitted[index])
    return {"group": [label(index) for index in shown]} | paint.keys | dict(keys)


def cut(
    objects: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    normal: ArrayLike | None = None,
    point: ArrayLike | None = None,
    *,
    box: ArrayLike | None = None,
    solid: Mapping[str, Any] | None = None,
    invert: bool = False,
    cap_colors: ColorsLike | None = None,
    **keys: "Unpack[ObjectKeys]",
) -> Object:
    """Cuts away part of one object or several. Solids get caps, and open surfaces are clipped.

    What is removed is the side that `normal` points to from `point` (the origin by default), or the inside of a `box`
    given by two opposite corners, or the inside of any `solid` object. `invert` removes the rest instead. Each cap has
    the color of the part that it cuts, unless `cap_colors` gives one for all.
    """
    if [normal is None, box is None, solid is None].count(False) != 1:
        raise ValueError("give exactly one of `normal`, `box` and `solid`")
    if point is not None and normal is None:
        raise ValueError("`point` has no effect without `normal`")
    cutter: Object
    if solid is not None:
        cutter = dict(solid)
    elif box is not None:
        cutter = {"box": dict(zip(["min", "max"], rows(box, "box", count=2).tolist(), strict=True))}
    else:
        cutter = {"plane": _vectors(normal=normal, point=point)}
    # The inside of a plane is behind its normal.
    side = "inside" if ("plane" in cutter) == invert else "outside"
    if isinstance(objects, str):
        raise TypeError('`objects` must be objects; to cut a model file, pass {"model": path}')
    members = [objects] if isinstance(objects, Mapping) else as_document(objects)["object"]
    return {"group": members, "cut": {"remove": side} | cutter | _one_color(cap_colors, None, "cap_")} | dict(
        keys
    )


def _joined_lines(lines: Any) -> tuple[Array, Array]:
    """Returns the points of all the lines, and the number in each."""
    if _is_nested(lines, 2):
        # An empty line is harmless, such as a streamline that starts outside its domain.
        parts = [rows(line, f"lines[{index}]") for index, line in enumerate(lines) if len(line)]
        if not parts:
            raise ValueError("`lines` is empty")
        return _concatenated(parts), np.array([len(line) for line in lines])
    array = numbers(lines, "lines")
    if array.ndim not in (2, 3) or array.shape[-1] != 3:
        raise ValueError(f"`lines` must be N x 3, or several such arrays, but its shape is {array.shape}")
    return array.reshape(-1, 3), np.full(math.prod(array.shape[:-2]), array.shape[-2])


def _is_nested(value: Any, dimensions: int) -> bool:
    """Returns true for a list that has any item of at least that many dimensions."""
    return isinstance(value, list | tuple) and any(_dimensions(item) >= dimensions for item in value)


def _dimensions(value: Any) -> int:
    """As `np.ndim`, but allows lists whose items differ in length."""
    if isinstance(value, list | tuple):
        return 1 + (_dimensions(value[0]) if value else 0)
    return int(getattr(value, "ndim", 0))


def _per_point(value: Any, name: str, counts: Array, entry_dimensions: int = 0) -> Any:
    """Turns entries for each line, or entries for points that are nested by line, into one array of entries for points."""
    if value is None or isinstance(value, str):
        return value
    if _is_nested(value, entry_dimensions + 1):
        if [len(part) if _dimensions(part) else -1 for part in value] != counts.tolist():
            raise ValueError(f"each array in `{name}` must be as long as its line")
        return _concatenated([numbers(part, name) for part in value if len(part)])
    array = numbers(value, name)
    if array.ndim == entry_dimensions + 2:
        if array.shape[0] != len(counts) or np.any(counts != array.shape[1]):
            raise ValueError(f"the shape of `{name}`, {array.shape}, does not match that of `lines`")
        return array.reshape(-1, *array.shape[2:])
    is_per_line = array.ndim == entry_dimensions + 1 and len(array) == len(counts) > 1
    return array.repeat(counts, axis=0) if is_per_line else array


def _parsed(colors: Any) -> Any:
    """Converts the names in a list of colors to numbers."""
    is_list = np.iterable(colors) and not isinstance(colors, str) and getattr(colors, "ndim", 1) == 1
    return (
        _colors.parse(colors, "colors") if is_list and any(isinstance(it, str) for it in colors) else colors
    )


def _concatenated(parts: list[Array]) -> Array:
    joined: Array = (np.ma.concatenate if any(map(np.ma.is_masked, parts)) else np.concatenate)(parts)
    return joined


def _painted(
    key: str, shape: Object, paint: _colors.Colors, omitted: Array | None, keys: Mapping[str, Any]
) -> Object:
    """Returns an object whose shape has rows of colors, if its items differ in color or opacity."""
    if paint.srgb is None and paint.alphas is None:
        return {key: shape, **paint.keys, **checked(keys)}
    columns = [] if paint.alphas is None else [Columns(paint.alphas)]
    if paint.srgb is not None:
        columns.insert(0, Columns(paint.srgb, _colors.linear))
    elif "material" in keys and "color" not in paint.keys:
        raise ValueError("an `opacity` that varies needs `colors` or `values` beside a `material`")
    else:
        color = paint.keys.get("color", DEFAULT_COLOR)
        linear = _colors.linear(_colors.parse([color], "colors")[:, :3]) if isinstance(color, str) else color
        columns.insert(0, Columns(np.broadcast_to(linear, (len(columns[0].array), 3))))
    return {key: shape | {"colors": table(columns, omitted)}, **paint.keys, **checked(keys)}


def _one_color(colors: ColorsLike | None, opacity: float | None, prefix: str = "") -> Object:
    paint = _colors.resolve(1, colors, opacity=opacity, prefix=prefix)
    return paint.keys | ({} if paint.srgb is None else {"color": _colors.linear(paint.srgb)[0]})


def _volume(samples: Array) -> Array:
    """Returns a 3D array as rows, with NaN for masked samples."""
    filled = np.ma.filled(samples.astype(np.float64), np.nan) if np.ma.is_masked(samples) else samples
    return np.asarray(filled).reshape(-1, samples.shape[-1])


def _ramp(
    values: Array, shape: tuple[int, ...], cmap: ColormapLike | None, clim: tuple[float, float] | None
) -> Object:
    """Returns the keys that color an isosurface."""
    if values.shape != shape:
        raise ValueError(f"`values` must have the shape of `field`, {shape}, but has {values.shape}")
    srgb = _colors.map_values(np.linspace(0, 1, _colors.LEVELS), cmap, None)
    keys: Object = {"values": _volume(values), "colors": _colors.linear(srgb[:, :3]).tolist()}
    return keys if clim is None else keys | {"range": _colors._limits(values, clim)}


def _points(value: ArrayLike, name: str) -> Array:
    """Returns N x 3 numbers, given those or one point."""
    array = numbers(value, name)
    return rows(array[np.newaxis] if array.shape == (3,) else array, name)


def _cell_vectors(array: Array, name: str) -> list[list[float]]:
    """Returns three vectors, given those or the lengths of three sides along the axes."""
    vectors: list[list[float]] = rows(
        np.diag(array) if array.shape == (3,) else array, name, count=3
    ).tolist()
    if not np.any(vectors):
        raise ValueError(f"`{name}` is all zeros")
    return vectors


def _vectors(**arguments: ArrayLike | None) -> Object:
    """Checks the arguments that are given, each of which is one vector."""
    keys = {name: numbers(value, name) for name, value in arguments.items() if value is not None}
    for name, vector in keys.items():
        if vector.shape != (3,):
            raise ValueError(f"`{name}` must be three numbers, but its shape is {vector.shape}")
        if name in ("normal", "up") and not vector.any():
            raise ValueError(f"`{name}` must not be zero")
    return {name: vector.tolist() for name, vector in keys.items()}


def _lengths(**arguments: float | None) -> Object:
    """Checks the arguments that are given, each of which is one length."""
    return {name: _positive(value, name) for name, value in arguments.items() if value is not None}


def _number(value: Any, name: str) -> float:
    return float(per_item(value, name, 1)[0])


def _positive(value: Any, name: str) -> float:
    if (number := _number(value, name)) <= 0:
        raise ValueError(f"`{name}` must be above 0, but it is {number:g}")
    return number


def _choice(value: str, name: str, *choices: str) -> str:
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {choices}, but it is {value!r}")
    return value
