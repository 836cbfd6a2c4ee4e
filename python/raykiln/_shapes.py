"""Builds objects in the native schema from arrays."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, Columns, masked_rows, numbers, per_item, rows, table
from ._colors import ColormapLike, Colors, ColorsLike, linear, resolve

if TYPE_CHECKING:
    from typing_extensions import Unpack


MISTAKES = {
    "radius": "radii",
    "radii": "radius",
    "alpha": "opacity",
    "vmin": "clim",
    "vmax": "clim",
    "scalars": "values",
}


class ObjectKeys(TypedDict, total=False):
    """The keys of a native object that any shape accepts as keywords.

    material: the name of a built-in or defined material, or a dict of a material's keys.
    color: replaces the material's color. Unlike in `colors`, numbers are linear RGB.
    clip: solids that cut away parts of the surface.
    cut: a solid that cuts away part of the shape and caps the cut.
    matrix, scale, rotate, translate: a transform, applied in this order. Angles are in degrees.
    placements: a row for each instance of the whole shape.
    keys: keyframes of `scale`, `rotate` and `translate`.
    """

    material: str | Mapping[str, Any]
    color: str | ArrayLike
    clip: Sequence[Mapping[str, Any]]
    cut: Mapping[str, Any]
    matrix: ArrayLike
    scale: ArrayLike
    rotate: ArrayLike
    translate: ArrayLike
    placements: ArrayLike
    keys: Sequence[Mapping[str, Any]]


def spheres(
    centers: ArrayLike,
    radii: ArrayLike | None = None,
    colors: ColorsLike | None = None,
    *,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    **keys: "Unpack[ObjectKeys]",
) -> dict[str, Any]:
    """Returns an object of N spheres. A sphere with any masked value is left out.

    centers: N x 3 points.
    radii: one radius or N. By default, the spheres close a surface that the points lie on, or else just touch.
    colors: one color or N, in sRGB: names, floats up to 1 or integers up to 255. A fourth channel is alpha.
    values: N numbers to color by, in place of `colors`.
    cmap: the color map of `values`: a name ("viridis" by default), a Matplotlib colormap or a list of colors.
    clim: the values at the two ends of the color map. By default, the smallest and the largest.
    opacity: one number or N, from 0 to 1. It multiplies the alpha of the colors.
    """
    points = rows(centers, "centers")
    radii = _point_radius(points) if radii is None else radii
    columns = [points, per_item(radii, "radii", len(points), low=0)]
    return _items("spheres", columns, resolve(len(points), colors, values, cmap, clim, opacity), keys)


def cylinders(
    starts: ArrayLike,
    ends: ArrayLike,
    radii: ArrayLike,
    colors: ColorsLike | None = None,
    *,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    open: bool = False,
    **keys: "Unpack[ObjectKeys]",
) -> dict[str, Any]:
    """Returns an object of N cylinders. See `spheres` for the arguments that color them.

    starts, ends: the N x 3 centers of the two ends.
    radii: one radius or N.
    open: leaves out the end caps.
    """
    first = rows(starts, "starts")
    count = len(first)
    columns = [first, rows(ends, "ends", count=count), per_item(radii, "radii", count, low=0)]
    paint = resolve(count, colors, values, cmap, clim, opacity)
    return _items("cylinders", columns, paint, {"open": open, **keys})


def cones(
    starts: ArrayLike,
    ends: ArrayLike,
    radii: ArrayLike,
    colors: ColorsLike | None = None,
    *,
    end_radii: ArrayLike = 0.0,
    values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    open: bool = False,
    **keys: "Unpack[ObjectKeys]",
) -> dict[str, Any]:
    """Returns an object of N cones. See `spheres` for the arguments that color them.

    starts, ends: the N x 3 centers of the bases and of the tips.
    radii: the radius at the start: one or N.
    end_radii: the radius at the end: one or N.
    open: leaves out the end caps.
    """
    first = rows(starts, "starts")
    count = len(first)
    columns = [
        first,
        per_item(radii, "radii", count, low=0),
        rows(ends, "ends", count=count),
        per_item(end_radii, "end_radii", count, low=0),
    ]
    paint = resolve(count, colors, values, cmap, clim, opacity)
    return _items("cones", columns, paint, {"open": open, **keys})


def mesh(
    vertices: ArrayLike,
    faces: ArrayLike | Sequence[Sequence[int]],
    colors: ColorsLike | None = None,
    *,
    face_colors: ColorsLike | None = None,
    values: ArrayLike | None = None,
    face_values: ArrayLike | None = None,
    cmap: ColormapLike | None = None,
    clim: tuple[float, float] | None = None,
    opacity: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    **keys: "Unpack[ObjectKeys]",
) -> dict[str, Any]:
    """Returns a polygon mesh. A face with any masked value is left out. See `spheres` for colors.

    vertices: N x 3 points.
    faces: for each face, three or more indices into `vertices`, counted from 0.
    colors, values: one for each vertex, to be interpolated across the faces.
    face_colors, face_values: one for each face instead.
    opacity: one number, or one for each vertex. With `face_colors` or `face_values`, one for each face.
    normals, uvs: N x 3 shading normals and N x 2 texture coordinates.
    """
    arrays = {"vertices": rows(vertices, "vertices")}
    count = len(arrays["vertices"])
    for name, given, width in ("normals", normals, 3), ("uvs", uvs, 2):
        if given is not None:
            arrays[name] = rows(given, name, width, count)
    corners, sizes = _corners(faces, count)
    if face_colors is None and face_values is None:
        paint = resolve(count, colors, values, cmap, clim, opacity)
    elif colors is None and values is None:
        paint = resolve(len(sizes), face_colors, face_values, cmap, clim, opacity, prefix="face_")
        # Each face gets vertices of its own, which can then hold its color.
        arrays = {name: array[np.ma.filled(corners, 0)] for name, array in arrays.items()}
        corners = np.ma.array(np.arange(len(corners)), mask=np.ma.getmask(corners))
        paint = paint.repeat(sizes)
    else:
        raise ValueError("give `colors` or `values` for the vertices or for the faces, not both")

    implied = dict(paint.keys)
    if paint.srgb is not None:
        arrays["colors"] = paint.srgb
        if "material" not in keys:
            # Vertex colors multiply the material's color.
            implied["color"] = "white"
    if paint.alphas is not None:
        arrays["alphas"] = paint.alphas
        # Vertex alphas blend only in an object that has an opacity.
        implied["opacity"] = 1
    tables = {
        name: table([Columns(np.ma.filled(array, 0), linear if name == "colors" else np.asarray)])
        for name, array in arrays.items()
    }
    kept_faces = _faces(corners, sizes, masked_rows(*arrays.values()))
    return {"mesh": tables | {"faces": kept_faces}, **implied, **keys}


def _point_radius(points: Array) -> float:
    """Returns a radius that suits the spacing of the points. Masked ones become NaN, which is skipped."""
    floats = points if points.dtype == np.float32 else points.astype(np.float64, copy=False)
    return _core.point_radius(np.require(np.ma.filled(floats, np.nan), requirements="A"))


def _items(kind: str, columns: list[Array], paint: Colors, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Returns an object whose key `kind` has a row for each item: its `columns`, and then any color."""
    omitted = masked_rows(*columns, paint.srgb, paint.alphas)
    color_columns = [] if paint.srgb is None else [Columns(paint.srgb, linear)]
    tables = {kind: table([*columns, *color_columns], omitted)}
    if paint.alphas is not None:
        tables["opacities"] = table([paint.alphas], omitted)
    return {**tables, **paint.keys, **checked(keys)}


def _corners(faces: Any, vertex_count: int) -> tuple[Array, Array]:
    """Returns the vertex indices of all the faces in one array, and the number of vertices of each face."""
    if isinstance(faces, list | tuple) and len({np.size(face) for face in faces}) > 1:
        sizes = np.array([np.size(face) for face in faces])
        corners = numbers(np.hstack(faces), "faces")
    else:
        corners = numbers(faces, "faces")
        if corners.ndim != 2:
            raise ValueError(f"`faces` must have a row for each face, but its shape is {corners.shape}")
        sizes = np.broadcast_to(corners.shape[1], len(corners))
    if sizes.min() < 3:
        raise ValueError("each row of `faces` must have three or more vertex indices")
    if corners.dtype.kind == "f" and np.ma.filled(corners % 1, 0).any():
        raise ValueError("`faces` must hold whole numbers")
    return numbers(corners, "faces", 0, vertex_count - 1).astype(np.intp, copy=False).reshape(-1), sizes


def _faces(corners: Array, sizes: Array, masked_vertices: NDArray[np.bool_] | None) -> object:
    """Returns the rows of the faces that have no masked index or vertex."""
    indices = np.ma.filled(corners, 0)
    is_masked = np.ma.getmaskarray(corners)
    if masked_vertices is not None:
        is_masked = is_masked | masked_vertices[indices]
    if sizes.min() == sizes.max():
        faces = np.ma.array(indices, mask=is_masked).reshape(len(sizes), -1)
        return table([faces], masked_rows(faces))
    ends = np.cumsum(sizes)[:-1]
    pairs = zip(np.split(indices, ends), np.split(is_masked, ends), strict=True)
    return [face.tolist() for face, mask in pairs if not mask.any()]


def checked(keys: Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns the extra keywords of a shape function, unless one is another library's name for an argument."""
    if mistakes := keys.keys() & MISTAKES.keys():
        name = min(mistakes)
        raise TypeError(f"there is no argument `{name}`; use `{MISTAKES[name]}`")
    return keys
