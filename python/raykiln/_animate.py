"""Renders a trajectory to a video or an animated image."""

import math
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from . import _core, _framing
from ._arrays import numbers
from ._options import CAMERA_KEYS, STAGE_KEYS, Options, css, make_request, without
from ._progress import Bar, progress_bar
from ._scene import Scene, SceneLike, StrPath, as_scene
from ._signature import takes_options
from ._source import as_document

if TYPE_CHECKING:
    from typing_extensions import Unpack

Template = Mapping[str, Any] | Sequence[Mapping[str, Any]] | Callable[[Any], SceneLike | NDArray[np.uint8]]

# The most frames of a list of scenes that are loaded in advance, to place the camera.
SAMPLED_FRAMES = 8

# How much wider the view is if only some frames are known in advance, and if only the first is.
SAMPLED_MARGIN = 1.05
STREAMED_MARGIN = 1.2


@takes_options
def animate(
    frames: Iterable[Any],
    path: StrPath,
    template: Template | None = None,
    *,
    fps: float = _core.DEFAULT_RATE,
    **options: "Unpack[Options]",
) -> None:
    """Renders each frame and saves them all, atomically, as one video or animated image.

    frames: scenes (dicts, paths or `Scene`s), finished uint8 images, or N x 3 arrays of positions. A T x N x 3
        array holds T frames. A generator is consumed one frame at a time.
    path: a file that ends in .mp4, .webm, .gif, .apng or .png. MP4 and WebM need `ffmpeg` on the PATH.
    template: turns each item of `frames` into a scene. It is a function, or an object from `spheres` whose
        centers the positions replace, or a list of objects or a scene dict, in which they replace those of the first such object.
    fps: frames per second.

    See `Options` for the other keywords. A floor and an automatic camera stay fixed. The camera frames all the
    frames of a list or an array, and the first frame of a generator with a margin.
    """
    if isinstance(frames, str | os.PathLike | Mapping | Scene):
        raise TypeError(
            "expected an iterable of frames, found one scene; for its keyframes, use `Scene.frames`"
        )
    request = make_request(without(options, STAGE_KEYS), None)
    if (request["output"], request["bits"]) != ("color", 8):
        raise ValueError("an animation holds 8-bit colors, so `output` and `bits` cannot be changed")
    trajectory = _Trajectory(frames, path, template, options)
    with progress_bar(request["progress"], operator.length_hint(frames)) as bar:
        _core.save_movie(trajectory.images(bar), path, fps)


class _Loaded(NamedTuple):
    """A frame's scene, and the options that remain for rendering it."""

    scene: Scene
    options: Options

    @property
    def floor_level(self) -> float | None:
        return self.scene._native.floor_level

    def camera(self) -> _framing.Camera | None:
        """Returns the camera's keys, if it is placed automatically."""
        keys = self.scene._camera(self.options) if self.scene._is_auto_framed(self.options) else {}
        return keys if "at" in keys else None


class _Trajectory:
    """Turns the items of `frames` into images."""

    def __init__(
        self,
        frames: Iterable[Any],
        path: StrPath,
        template: Template | None,
        options: Options,
    ) -> None:
        self._frames = frames
        self._path = path
        self._template = template
        self._options = options
        self._is_pinned = False
        self._camera: _framing.Camera | None = None
        self._floor_level = math.inf

    def images(self, bar: Bar) -> Iterator[NDArray[Any]]:
        for index, item in enumerate(self._frames):
            if _is_positions(item):
                numbers(item, f"frames[{index}]")
            yield self._image(item)
            bar.finish_frame()

    def _image(self, item: Any) -> NDArray[Any]:
        loaded = self._load(item)
        if isinstance(loaded, np.ndarray):
            return loaded
        if not self._is_pinned:
            self._pin(loaded)
        if loaded.floor_level is not None:
            # A frame that was not known in advance lowers the floor, which would otherwise hide it.
            self._floor_level = min(self._floor_level, loaded.floor_level)
            if loaded.floor_level > self._floor_level:
                loaded = cast("_Loaded", self._load(item, self._floor_level))
        scene, options = loaded
        if self._camera and scene._is_auto_framed(options):
            options = {**without(options, CAMERA_KEYS), "camera": self._camera}
        return scene.render(**options)

    def _load(self, item: Any, floor_level: float | None = None) -> _Loaded | NDArray[Any]:
        """Returns an item's scene, or the item itself if it is an image."""
        if callable(self._template):
            item = self._template(item)
        elif self._template is not None:
            item = _with_centers(as_document(self._template), item)
        if _is_scene(item):
            options = (
                self._options.copy() if isinstance(item, Scene) else self._options_with_floor(floor_level)
            )
            scene = as_scene(item, options)
            if os.path.exists(self._path) and any(file.samefile(self._path) for file in scene.files):
                raise ValueError(f"{self._path}: a scene is read from that file, so it cannot be the output")
            return _Loaded(scene, options)
        image = np.asarray(item)
        if image.ndim != 3 or image.shape[2] not in (3, 4) or image.dtype != np.uint8:
            raise ValueError(
                "expected each of the frames to be a scene, a uint8 image of height x width x 3 or 4, or N x 3 "
                f"positions with a template, found {type(item).__name__} of shape {image.shape}"
            )
        return image

    def _pin(self, first: _Loaded) -> None:
        """Fixes an automatic camera and the level of a floor, so that they suit every frame that is known."""
        self._is_pinned = True
        camera = first.camera()
        width, height = self._options.get("size") or first.scene.size
        aspect = width / height
        indices, margin = self._samples(camera, aspect)
        cameras, levels = [camera], [first.floor_level]
        if camera or first.floor_level is not None:
            for index in sorted(indices - {0}):
                loaded = self._load(cast("Sequence[Any]", self._frames)[index])
                if isinstance(loaded, _Loaded):
                    cameras.append(loaded.camera())
                    levels.append(loaded.floor_level)
        if camera:
            self._camera = _framing.enclosing([each for each in cameras if each], aspect, margin)
        if first.floor_level is not None:
            self._floor_level = min(level for level in levels if level is not None)

    def _samples(self, camera: _framing.Camera | None, aspect: float) -> tuple[set[int], float]:
        """Returns the indices of the frames to load in advance, and the margin that allows for the others."""
        frames = self._frames
        if not isinstance(frames, Sequence | np.ndarray):
            return set(), STREAMED_MARGIN
        if camera and all(map(_is_positions, frames)):
            return _framing.outermost(frames, camera, aspect), 1.0
        indices = set(np.linspace(0, len(frames) - 1, SAMPLED_FRAMES).round().astype(int).tolist())
        return indices, 1.0 if len(frames) <= SAMPLED_FRAMES else SAMPLED_MARGIN

    def _options_with_floor(self, level: float | None) -> Options:
        options = self._options.copy()
        if level is not None:
            floor = options.get("floor")
            keys = floor if isinstance(floor, Mapping) else {}
            if not isinstance(floor, Mapping | bool | None):
                keys = {"color": floor if isinstance(floor, str) else css(floor, "floor")}
            options["floor"] = {**keys, "level": level}
        return options


def _is_scene(item: Any) -> bool:
    is_object_list = isinstance(item, list | tuple) and all(isinstance(each, Mapping) for each in item)
    return is_object_list or isinstance(item, str | os.PathLike | Mapping | Scene)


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
            f"template, found the shape {np.shape(positions)}. A template has no masked spheres"
        )
    moved = {**template, "spheres": np.ma.column_stack([positions, rows[:, 3:]])}
    if "opacities" in template:
        moved["opacities"] = np.ma.array(
            np.ravel(template["opacities"]), mask=np.ma.getmaskarray(positions).any(axis=1)
        )[:, None]
    return moved
