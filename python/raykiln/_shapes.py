"""Objects of the native schema, from arrays.

Colours are as they look on a screen. They are one for all (a name, or three numbers) or one an item: floats
from 0 to 1, or integers from 0 to 255. A fourth column, such as Matplotlib's colour maps give, is ignored.
Any other keyword is a key of the object, such as `material` or `translate`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core


def spheres(
    centers: ArrayLike, radii: ArrayLike, colors: ArrayLike | None = None, **keys: Any
) -> dict[str, Any]:
    """Spheres at N x 3 `centers`, with one radius or N, and one colour or N."""
    return _items("spheres", [_points(centers, "centers")], radii, colors) | keys


def cylinders(
    starts: ArrayLike, ends: ArrayLike, radii: ArrayLike, colors: ArrayLike | None = None, **keys: Any
) -> dict[str, Any]:
    """Cylinders between two arrays of N x 3, with one radius or N, and one colour or N."""
    return _items("cylinders", [_points(starts, "starts"), _points(ends, "ends")], radii, colors) | keys


def mesh(
    vertices: ArrayLike,
    faces: ArrayLike,
    colors: ArrayLike | None = None,
    *,
    face_colors: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    **keys: Any,
) -> dict[str, Any]:
    """Faces that are rows of indices into N x 3 `vertices`.

    `colors`, `normals` and `uvs` have a row for each vertex, and `face_colors` one for each face.
    """
    shape = {"vertices": _points(vertices, "vertices"), "normals": normals, "uvs": uvs}
    each = None
    if colors is not None and np.ndim(colors) == 2:
        each = _colors(colors, len(np.asarray(vertices)))
    elif colors is not None:
        keys = {"color": _color(colors)} | keys
    if face_colors is not None:
        if colors is not None:
            raise ValueError("give `colors` or `face_colors`, not both")
        corners = np.asarray(faces)
        if corners.size and corners.min() < 0:
            raise ValueError("vertices are counted from 0")
        # Each face gets corners of its own.
        shape = {key: np.asarray(rows)[corners.ravel()] for key, rows in shape.items() if rows is not None}
        each = _colors(face_colors, len(corners)).repeat(corners.shape[1], axis=0)
        faces = np.arange(corners.size).reshape(corners.shape)
    if each is not None and "material" not in keys:
        # The colours of vertices multiply the material's.
        keys = {"color": "white"} | keys
    if isinstance(faces, list) and len({np.size(face) for face in faces}) == 1:
        # An array is read far faster, but faces of several sizes cannot be one.
        faces = np.asarray(faces)
    given = shape | {"faces": faces, "colors": each}
    return {"mesh": {key: rows for key, rows in given.items() if rows is not None}} | keys


def _items(
    kind: str, points: list[NDArray[Any]], radii: ArrayLike, colors: ArrayLike | None
) -> dict[str, Any]:
    count = len(points[0])
    if np.size(radii) not in (1, count) or len(points[-1]) != count:
        raise ValueError(f"expected one radius or {count}, and {count} of each kind of point")
    columns = [*points, np.broadcast_to(np.ravel(radii), count)]
    if colors is None:
        return {kind: np.column_stack(columns)}
    if np.ndim(colors) < 2:
        return {kind: np.column_stack(columns), "color": _color(colors)}
    return {kind: np.column_stack([*columns, _colors(colors, count)])}


def _points(points: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(points)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"expected N x 3 {name}, found the shape {array.shape}")
    return array


def _color(color: ArrayLike) -> object:
    if not isinstance(color, str) and np.size(color) not in (3, 4):
        raise ValueError("expected one colour, or a row of red, green and blue for each item")
    return color if isinstance(color, str) else _colors([np.asarray(color)], 1)[0]


def _colors(colors: ArrayLike, count: int) -> NDArray[Any]:
    array = np.asarray(colors)
    if array.shape not in ((count, 3), (count, 4)) or array.dtype.kind not in "iuf":
        raise ValueError(f"expected colours as {count} x 3 numbers, found {array.shape} of {array.dtype}")
    # Plain integers that are all 0 or 1, as in (1, 0, 0), are not meant as bytes.
    are_bytes = array.dtype == np.uint8 or (array.dtype.kind != "f" and array.max(initial=0) > 1)
    return _core.light_of(np.divide(array[:, :3], 255 if are_bytes else 1, dtype=np.float32))
