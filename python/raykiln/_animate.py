"""Renders a trajectory to a video or an animated image."""

import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _framing
from ._progress import Bar, progress_bar
from ._scene import Options, Scene, SceneLike, StrPath, _request, as_scene, takes_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The most frames of a list of scenes that are loaded in advance, to place the camera.
SAMPLED_FRAMES = 8

# How much wider the view is if only some frames are known in advance, and if only the first is.
SAMPLED_MARGIN = 1.05
STREAMED_MARGIN = 1.2


@takes_options
def animate(
    frames: Iterable[Any],
    path: StrPath,
    template: Mapping[str, Any] | Callable[[Any], SceneLike | NDArray[np.uint8]] | None = None,
    *,
    fps: float = _core.DEFAULT_RATE,
    **options: "Unpack[Options]",
) -> None:
    """Renders each frame and saves them all, atomically, as one video or animated image.

    frames: scenes (dicts, paths or `Scene`s), finished uint8 images, or N x 3 arrays of positions. A T x N x 3
        array holds T frames. A generator is consumed one frame at a time.
    path: a file that ends in .mp4, .webm, .gif, .apng or .png. MP4 and WebM need `ffmpeg` on the PATH.
    template: turns each item of `frames` into a scene. It is a function, or an object from `spheres` whose
        centers the positions replace, or a scene dict, in which they replace those of the first such object.
    fps: frames per second.

    See `Options` for the other keywords. A camera that is placed automatically stays fixed. It frames all the
    frames of a list or an array, and the first frame of a generator with a margin.
    """
    if isinstance(frames, str | os.PathLike | Mapping | Scene):
        raise TypeError(
            "expected an iterable of frames, found one scene; for its keyframes, use `Scene.frames`"
        )
    request = _request(options, None)
    if (request["output"], request["bits"]) != ("color", 8):
        raise ValueError("an animation holds 8-bit colors, so `output` and `bits` cannot be changed")
    trajectory = _Trajectory(frames, path, template, options)
    with progress_bar(request["progress"], operator.length_hint(frames)) as bar:
        _core.save_movie(trajectory.images(bar), path, fps)


class _Trajectory:
    """Turns the items of `frames` into images."""

    def __init__(
        self,
        frames: Iterable[Any],
        path: StrPath,
        template: Mapping[str, Any] | Callable[[Any], Any] | None,
        options: Options,
    ) -> None:
        self._frames = frames
        self._path = path
        self._template = template
        self._options = options
        self._camera: _framing.Camera | None = None

    def images(self, bar: Bar) -> Iterator[NDArray[Any]]:
        for item in self._frames:
            yield self._image(item)
            bar.finish_frame()

    def _image(self, item: Any) -> NDArray[Any]:
        scene = self._load(item)
        if not isinstance(scene, Scene):
            return scene
        if not scene._is_auto_framed(self._options):
            return scene.render(**self._options)
        self._camera = self._camera or self._fixed_camera(scene)
        options: Options = {**self._options, "camera": self._camera}
        return scene.render(**options)

    def _load(self, item: Any) -> Scene | NDArray[Any]:
        """Returns an item's scene, or the item itself if it is an image."""
        if callable(self._template):
            item = self._template(item)
        elif self._template is not None:
            item = _with_centers(self._template, item)
        if isinstance(item, Mapping) and "spheres" in item:
            item = {"object": [item]}
        if isinstance(item, str | os.PathLike | Mapping | Scene):
            scene = as_scene(item, self._options)
            if os.path.exists(self._path) and any(file.samefile(self._path) for file in scene.files):
                raise ValueError(f"{self._path}: a scene is read from that file, so it cannot be the output")
            return scene
        image = np.asarray(item)
        if image.ndim != 3 or image.shape[2] not in (3, 4) or image.dtype != np.uint8:
            raise ValueError(
                "expected each of the frames to be a scene, a uint8 image of height x width x 3 or 4, or N x 3 "
                f"positions with a template, found {type(item).__name__} of shape {image.shape}"
            )
        return image

    def _fixed_camera(self, first: Scene) -> _framing.Camera:
        camera = first._camera(self._options)
        if "at" not in camera:
            return camera
        width, height = self._options.get("size") or first.size
        aspect = width / height
        frames = self._frames
        if not isinstance(frames, Sequence | np.ndarray):
            return _framing.enclosing([camera], aspect, STREAMED_MARGIN)
        if all(map(_is_positions, frames)):
            indices, margin = _framing.outermost(frames, camera, aspect), 1.0
        else:
            indices = set(np.linspace(0, len(frames) - 1, SAMPLED_FRAMES).round().astype(int).tolist())
            margin = 1.0 if len(frames) <= SAMPLED_FRAMES else SAMPLED_MARGIN
        cameras = [camera]
        for index in sorted(indices - {0}):
            scene = self._load(frames[index])
            if isinstance(scene, Scene) and scene._is_auto_framed(self._options):
                cameras.append(scene._camera(self._options))
        return _framing.enclosing(cameras, aspect, margin)


def _is_positions(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.shape[1:] == (3,) and item.dtype.kind in "iuf"


def _with_centers(template: Mapping[str, Any], positions: Any) -> dict[str, Any]:
    """Returns a copy of an object or a scene, with new centers for its first `spheres`."""
    if "spheres" not in template:
        objects = list(template.get("object", ()))
        index = next((index for index, item in enumerate(objects) if "spheres" in item), None)
        if index is None:
            raise ValueError("the template has no `spheres` whose centers the positions can replace")
        objects[index] = _with_centers(objects[index], positions)
        return {**template, "object": objects}
    rows = np.asanyarray(template["spheres"])
    if np.shape(positions) != (len(rows), 3):
        raise ValueError(
            f"expected each of the frames to be {len(rows)} x 3 positions, one for each sphere of the "
            f"template, found the shape {np.shape(positions)}"
        )
    return {**template, "spheres": np.ma.column_stack([positions, rows[:, 3:]])}
