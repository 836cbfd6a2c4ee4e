"""Finds one camera that frames every frame of a trajectory."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The keys of a native camera that has `from`, `at`, and either `fov` or `height`.
Camera = dict[str, Any]


def _axes(camera: Camera) -> NDArray[np.float64]:
    """Returns the unit vectors that point right, up and forward, as rows."""
    forward = np.subtract(camera["at"], camera["from"])
    right = np.cross(forward, camera.get("up", (0, 1, 0)))
    axes = np.array([right, np.cross(right, forward), forward], np.float64)
    lengths: NDArray[np.float64] = np.linalg.norm(axes, axis=1, keepdims=True)
    return axes / lengths


def _slope(camera: Camera) -> float:
    """Returns the tangent of half the vertical field of view, or 0 for an orthographic camera."""
    return float(np.tan(np.radians(camera.get("fov", 0)) / 2))


def outermost(trajectory: Iterable[ArrayLike], camera: Camera, aspect: float) -> set[int]:
    """Returns the indices of the frames whose positions reach farthest past each side of the view, or lowest."""
    right, up, forward = _axes(camera)
    spread = _slope(camera) * forward
    normals = np.array(
        [right - aspect * spread, -right - aspect * spread, up - spread, -up - spread, -forward]
    )
    normals = np.vstack([normals, np.negative(camera["up"])])
    reaches = []
    for positions in trajectory:
        # Masked positions become NaN, which `fmax` skips.
        points = np.ma.filled(np.asanyarray(positions, np.float64), np.nan)
        reaches.append(np.fmax.reduce(normals @ points.T, axis=1, initial=-np.inf))
    return set(np.argmax(reaches, axis=0).tolist())


def enclosing(cameras: Sequence[Camera], aspect: float, margin: float) -> Camera:
    """Returns a camera that sees all that `cameras` see, with its view widened by the factor `margin`.

    The cameras must look in the same direction, and have the same field of view.
    """
    first = cameras[0]
    axes = _axes(first)
    slope = _slope(first)
    positions = np.subtract([camera["from"] for camera in cameras], first["at"]) @ axes.T
    # Each view cuts a rectangle from the plane through the first camera's target.
    half_heights = -slope * positions[:, 2] + [camera.get("height", 0) / 2 for camera in cameras]
    reaches = np.outer(half_heights, (aspect, 1))
    low = (positions[:, :2] - reaches).min(axis=0)
    high = (positions[:, :2] + reaches).max(axis=0)
    half_height = margin * max((high - low) / (aspect, 1)) / 2
    target = first["at"] + (low + high) / 2 @ axes[:2]
    distance = half_height / slope if slope else -positions[:, 2].min() * half_height / half_heights.max()
    camera = first | {"from": target - distance * axes[2], "at": target}
    return camera if slope else camera | {"height": 2 * half_height}
