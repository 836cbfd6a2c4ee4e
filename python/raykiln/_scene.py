"""Loading, rendering and saving scenes."""

import json
import operator
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import per_item, rows
from ._errors import SceneWarning
from ._options import (
    STAGE_KEYS,
    FrameNumbers,
    Layer,
    Options,
    Stage,
    checked_size,
    make_request,
    stage_json,
    uint,
)
from ._progress import progress_bar
from ._signature import takes_options
from ._source import Arrays, Borrowed, Source, as_document, to_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = str | os.PathLike[str]

Description = StrPath | Mapping[str, Any] | Sequence[Mapping[str, Any]]

TURNTABLE = (1, _core.TURNTABLE)


class Projected(NamedTuple):
    """Where some points appear in an image.

    pixels: N x 2 columns and rows, as Matplotlib's `imshow` counts them: the center of the top left pixel is
        (0, 0). They are NaN for a point behind the camera.
    visible: N booleans, which are true if a point is within the image and no opaque surface hides it.
    """

    pixels: NDArray[np.float64]
    visible: NDArray[np.bool_]


class _Images(Iterator[NDArray[Any]]):
    """Images that are rendered on demand. Their number is known, for the sake of a progress bar."""

    def __init__(self, render: Callable[[FrameNumbers], NDArray[Any]], frames: list[FrameNumbers]) -> None:
        self._render = render
        self._frames = iter(frames)

    def __next__(self) -> NDArray[Any]:
        return self._render(next(self._frames))

    def __length_hint__(self) -> int:
        return operator.length_hint(self._frames)


class Scene:
    """A scene that is loaded and built once, and can then be rendered many times, from any thread.

    source: the path of a scene or a model in any supported format, a dict in the native schema, an object such as
        `spheres` returns, or a list of objects. In a dict, rows of numbers may be NumPy arrays.
    size: overrides the scene's image size.
    frames: the frames of the animation, over which POV-Ray's clock runs from 0 to 1.
    library: extra folders that the scene may read from, such as folders of POV-Ray include files.
    confine: restricts reading to the `library` folders, the scene's folder and the current folder.
    threads: the number of threads that load and build the scene; by default, one per core.

    See `Stage` for the other keywords, such as `view`, `background` and `floor`.

    Pickling a Scene stores only its source, so another process loads and builds the scene again.
    """

    def __init__(
        self,
        source: Description,
        *,
        size: tuple[int, int] | None = None,
        frames: range | None = None,
        library: Iterable[StrPath] = (),
        confine: bool = False,
        threads: int = 0,
        **stage: "Unpack[Stage]",
    ) -> None:
        arrays: Arrays = []
        if isinstance(source, str | os.PathLike):
            path, text = Path(source), None
        else:
            path, text = Path("<dict>"), to_json(as_document(source), arrays)
        folders = [Path(folder).absolute() for folder in library]
        self._open(
            Source(
                path.absolute(),
                text,
                arrays,
                checked_size(size),
                folders,
                confine,
                _ends(frames),
                stage_json(stage),
                Path.cwd(),
            ),
            threads,
        )
        for warning in self._native.warnings:
            warnings.warn(warning, SceneWarning, stacklevel=2)

    def _open(self, source: Source, threads: int = 0) -> None:
        self._source = source
        self._native = _core.AnimatedScene(source, uint(threads, "threads"))

    def __getstate__(self) -> Source:
        return self._source

    def __setstate__(self, source: Source) -> None:
        self._open(source)

    @property
    def size(self) -> tuple[int, int]:
        """The image's width and height in pixels."""
        return self._native.size

    @property
    def files(self) -> list[Path]:
        """Every file that was read to load the scene."""
        return self._native.files[self._source.text is not None :]

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The lowest and the highest corner of the objects, as a 2 x 3 array. Planes do not count, and None means
        that nothing else is there.
        """
        corners = self._native.bounds()
        return None if corners is None else np.array(corners)

    @property
    def camera(self) -> dict[str, Any]:
        """The native keys of the camera. To see another scene in the same way, pass them as `camera`."""
        return self._camera({})

    def project(
        self,
        points: ArrayLike,
        radii: ArrayLike = 0,
        *,
        frame: int | None = None,
        **options: "Unpack[Options]",
    ) -> Projected:
        """Finds where N x 3 `points` appear in the image that `render` gives with the same options.

        Surfaces within `radii` of a point do not hide it. To label atoms by their centers, give their radii.
        """
        centers = rows(np.atleast_2d(points), "points")
        spheres = np.column_stack([centers, per_item(radii, "radii", len(centers), low=0)])
        request = make_request(options, self._frame(frame))
        pixels, visible = self._native.project(request, np.ascontiguousarray(spheres, np.float64))
        return Projected(pixels - 0.5, visible)

    @takes_options
    def render(self, *, frame: int | None = None, **options: "Unpack[Options]") -> NDArray[Any]:
        """Renders the scene, or one frame of it, to an array of height x width x channels. See `Options`."""
        return self._render(options, self._frame(frame))

    @takes_options
    def render_layers(
        self, layers: Iterable[Layer], *, frame: int | None = None, **options: "Unpack[Options]"
    ) -> dict[str, NDArray[Any]]:
        """Renders the color together with other passes, and returns "color" and each layer by its name.

        The color is linear RGB unless `output` is "color". The albedo and normal layers are anti-aliased like
        the color, as a denoiser needs them. See `Options`.
        """
        options["output"] = options.get("output") or "float"
        return self._render_passes(make_request(options, self._frame(frame), layers=layers))

    @takes_options
    def frames(
        self, frames: range | None = None, *, turntable: bool = False, **options: "Unpack[Options]"
    ) -> Iterator[NDArray[Any]]:
        """Yields an image for each frame: by default, the `frames` given to Scene, or up to the last keyframe.

        A `turntable` makes one revolution, and POV-Ray's clock runs from 0 to 1, over the `frames` given to
        Scene or, if there were none, over these `frames`. Pass the result to `animate` to save it. See `Options`.
        """
        return _Images(lambda frame: self._render(options, frame, turntable), self._frames(frames, turntable))

    @takes_options
    def save(
        self,
        path: StrPath,
        *,
        frame: int | None = None,
        layers: Iterable[Layer] = (),
        dpi: float | None = None,
        **options: "Unpack[Options]",
    ) -> None:
        """Renders to a file, in the format given by its extension. See `Options`.

        PNG and PPM rows are written as they are rendered, so the whole image is never in memory. Output is
        atomic: a failed or interrupted render never damages an existing file. An EXR file can hold other
        passes as `layers` beside the color. `dpi` sets the printed size of a PNG, a TIFF or a JPEG.
        """
        options["output"] = options.get("output") or ("float" if _is_exr(path) else "color")
        request = make_request(options, self._frame(frame), layers=layers)
        _check_pixel_type(path, is_encoded=options["output"] == "color")
        with progress_bar(request["progress"]) as bar:
            self._native.save(request, path, dpi, bar.report)

    def _repr_png_(self) -> bytes:
        return _core.encode_png(self.render())

    def __repr__(self) -> str:
        return f"<raykiln.Scene {self._source.path.name}, {self.size[0]}x{self.size[1]}>"

    def _camera(self, options: Options) -> dict[str, Any]:
        """Returns the native keys of the camera that a render with these options uses."""
        keys = dict(json.loads(self._native.camera(make_request(options, None)))["camera"])
        return {"up": [0, 1, 0]} | keys if "at" in keys else keys

    def _is_auto_framed(self, options: Options) -> bool:
        """Returns true if neither the scene nor the options give the camera's position."""
        return self._native.is_auto_framed and not {"from", "frame"} & set(options.get("camera") or ())

    def _frame(self, number: int | None) -> FrameNumbers | None:
        if number is None:
            return None
        if self._native.reads_clock and not self._source.ends:
            raise ValueError(
                "this scene uses the clock, which depends on the animation's frame range; "
                "give the range, as in Scene(path, frames=range(1, 101))"
            )
        return FrameNumbers(uint(number, "frame"), *(self._source.ends or (number, number)))

    def _frames(self, frames: range | None, turntable: bool) -> list[FrameNumbers]:
        ends = self._source.ends or _ends(frames) or self._native.ends or (TURNTABLE if turntable else None)
        if frames is None:
            if not ends:
                raise ValueError("the scene has no keyframes, so give the frames, such as range(1, 101)")
            frames = range(ends[0], ends[1] + 1)
        return [FrameNumbers(uint(number, "frame"), *ends) for number in frames] if ends else []

    def _render(
        self,
        options: Options,
        frame: FrameNumbers | None = None,
        turntable: bool = False,
        shard: tuple[int, int] | None = None,
    ) -> NDArray[Any]:
        (image,) = self._render_passes(make_request(options, frame, turntable, shard)).values()
        return image

    def _render_passes(self, request: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
        with progress_bar(request["progress"]) as bar:
            passes = dict(self._native.render(request, bar.report))
        if "depth" in passes:
            passes["depth"] = passes["depth"][..., 0].copy()
        if "id" in passes:
            passes["id"] = passes["id"].astype(np.uint32)
        return passes


SceneLike = Description | Scene


def as_scene(
    scene: SceneLike,
    options: Options,
    frames: range | None = None,
    confine: bool = False,
) -> Scene:
    """Returns a Scene as it is. Loads anything else for the requested size, and moves the stage's
    options out of `options`.
    """
    if isinstance(scene, Scene):
        if confine and not scene._source.confine:
            raise ValueError("this scene is already loaded; pass `confine` to `Scene` instead")
        return scene
    given = cast("dict[str, Any]", options)
    stage = {name: given.pop(name) for name in given.keys() & STAGE_KEYS}
    if stage.get("floor") is not None and stage.get("up") is None:
        # The floor is placed before `camera` applies.
        stage["up"] = (options.get("camera") or {}).get("up")
    size, threads = options.get("size"), options.get("threads") or 0
    return Scene(scene, size=size, frames=frames, confine=confine, threads=threads, **stage)


@takes_options
def render(
    scene: SceneLike,
    *,
    frame: int | None = None,
    confine: bool = False,
    **options: "Unpack[Options]",
) -> NDArray[Any]:
    """Renders a `Scene`, or anything that one can be made from, to height x width x channels of uint8.

    See `Options` for the keywords, and `Scene` for `confine`. Raises `SceneError` if the scene is invalid.
    """
    if not isinstance(scene, str | os.PathLike | Scene):
        scene = Borrowed(as_document(scene))
    scene = as_scene(scene, options, confine=confine)
    return scene.render(frame=frame, **options)


def save(picture: NDArray[Any], path: StrPath, *, dpi: float | None = None) -> None:
    """Saves an array as an image, atomically, in the format given by the path's extension.

    A uint8 array can be saved in any format except EXR, and a uint16 array as PNG. Any array but uint8 can be
    saved as EXR. `dpi`, the pixels per inch, sets the printed size of a PNG, a TIFF or a JPEG.
    """
    channels = np.atleast_3d(picture)
    is_encoded = channels.dtype == np.uint8 or (channels.dtype == np.uint16 and not _is_exr(path))
    _check_pixel_type(path, is_encoded)
    channels = channels.repeat(3, axis=2) if channels.shape[2] == 1 else channels
    _core.save(channels if is_encoded else channels.astype(np.float32, copy=False), path, dpi)


def _is_exr(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".exr"


def _check_pixel_type(path: StrPath, is_encoded: bool) -> None:
    if is_encoded == _is_exr(path):
        raise ValueError(f"{path}: floats and passes must be saved as EXR, and uint8 in any other format")


def _ends(frames: range | None) -> tuple[int, int] | None:
    return (uint(min(frames), "frame"), uint(max(frames), "frame")) if frames else None
