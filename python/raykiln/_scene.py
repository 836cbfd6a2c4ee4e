"""Loading, rendering and saving scenes."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import SceneWarning
from ._source import Arrays, Borrowed, Source, to_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = str | os.PathLike[str]

Layer = Literal["albedo", "depth", "normal", "id"]

TURNTABLE = (1, _core.TURNTABLE)


class Options(TypedDict, total=False):
    """Keyword options for a render. An omitted option keeps the scene's value.

    size: the image's width and height in pixels.
    integrator: the method of light transport. "path" adds indirect light.
    samples: samples per pixel.
    adaptive: spends the samples only on edges and noise.
    noise: the noise at which the path tracer stops sampling a pixel, where 1 is from black to white.
    denoise: filters out the path tracer's remaining noise.
    exposure: the exposure in stops. Each one doubles the light.
    tone_map: "neutral" compresses highlights instead of clipping them. Floats are never tone mapped.
    depth: the maximum number of bounces after the camera ray.
    shadows: whether surfaces cast shadows.
    transparent: makes the background transparent, and adds an alpha channel.
    engine: finds visible surfaces by ray tracing ("trace") or by rasterization ("raster").
    camera: keys of the native `camera` table. Omitted keys keep the scene's values.
    output: "color" (uint8), "float" (linear RGB), or the pass "albedo", "depth", "normal" or "id".
    bits: 16 makes the output "color" uint16, which can be saved as PNG.
    threads: the number of threads; by default, one per core.
    """

    size: tuple[int, int]
    integrator: Literal["whitted", "path"]
    samples: int
    adaptive: bool
    noise: float
    denoise: bool
    exposure: float
    tone_map: Literal["none", "neutral"]
    depth: int
    shadows: bool
    transparent: bool
    engine: Literal["trace", "raster"]
    camera: Mapping[str, Any]
    output: Literal["color", "float"] | Layer
    bits: Literal[8, 16]
    threads: int


DEFAULTS = dict.fromkeys(Options.__optional_keys__) | {"output": "color", "bits": 8, "threads": 0}


class FrameNumbers(NamedTuple):
    """A frame's number, and the numbers of the first and last frames of its animation."""

    number: int
    first: int
    last: int


class Scene:
    """A scene that is loaded and built once, and can then be rendered many times, from any thread.

    source: the path of a scene or a model in any supported format, or a dict in the native schema. In a dict,
        rows of numbers may be NumPy arrays.
    size: overrides the scene's image size.
    frames: the frames of the animation, over which POV-Ray's clock runs from 0 to 1.
    library: extra folders that the scene may read from, such as folders of POV-Ray include files.
    confine: restricts reading to the `library` folders, the scene's folder and the current folder.

    Pickling a Scene stores only its source, so another process loads and builds the scene again.
    """

    def __init__(
        self,
        source: StrPath | Mapping[str, Any],
        *,
        size: tuple[int, int] | None = None,
        frames: range | None = None,
        library: Iterable[StrPath] = (),
        confine: bool = False,
        threads: int = 0,
    ) -> None:
        arrays: Arrays = []
        if isinstance(source, Mapping):
            path, text = Path("<dict>"), to_json(source, arrays)
        else:
            path, text = Path(source), None
        folders = [Path(folder).absolute() for folder in library]
        self._open(
            Source(path.absolute(), text, arrays, _size(size), folders, confine, _ends(frames)), threads
        )
        for warning in self._native.warnings:
            warnings.warn(warning, SceneWarning, stacklevel=2)

    def _open(self, source: Source, threads: int = 0) -> None:
        self._source = source
        self._native = _core.AnimatedScene(source, _uint(threads, "threads"))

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

    def render(self, *, frame: int | None = None, **options: "Unpack[Options]") -> NDArray[Any]:
        """Renders the scene, or one frame of it, to an array of height x width x channels. See `Options`."""
        return self._render(options, self._frame(frame))

    def render_layers(
        self, layers: Iterable[Layer], *, frame: int | None = None, **options: "Unpack[Options]"
    ) -> dict[str, NDArray[Any]]:
        """Renders the color together with other passes, and returns "color" and each layer by its name.

        The color is linear RGB unless `output` is "color". The albedo and normal layers are anti-aliased like
        the color, as a denoiser needs them.
        """
        options["output"] = options.get("output") or "float"
        return self._render_passes(_request(options, self._frame(frame), layers=layers))

    def frames(
        self, frames: range | None = None, *, turntable: bool = False, **options: "Unpack[Options]"
    ) -> Iterator[NDArray[Any]]:
        """Yields an image for each frame: by default, the `frames` given to Scene, or up to the last keyframe.

        A `turntable` makes one revolution, and POV-Ray's clock runs from 0 to 1, over the `frames` given to
        Scene or, if there were none, over these `frames`.
        """
        return (self._render(options, frame, turntable) for frame in self._frames(frames, turntable))

    def save(
        self,
        path: StrPath,
        *,
        frame: int | None = None,
        layers: Iterable[Layer] = (),
        **options: "Unpack[Options]",
    ) -> None:
        """Renders to a file, in the format given by its extension. See `Options`.

        PNG and PPM rows are written as they are rendered, so the whole image is never in memory. Output is
        atomic: a failed or interrupted render never damages an existing file. An EXR file can hold other
        passes as `layers` beside the color.
        """
        options["output"] = options.get("output") or ("float" if _is_exr(path) else "color")
        request = _request(options, self._frame(frame), layers=layers)
        _check_pixel_type(path, is_encoded=options["output"] == "color")
        self._native.save(request, path)

    def _repr_png_(self) -> bytes:
        return _core.encode_png(self.render())

    def __repr__(self) -> str:
        return f"<raykiln.Scene {self._source.path.name}, {self.size[0]}x{self.size[1]}>"

    def _frame(self, number: int | None) -> FrameNumbers | None:
        if number is None:
            return None
        if self._native.reads_clock and not self._source.ends:
            raise ValueError(
                "this scene uses the clock, which depends on the animation's frame range; "
                "give the range, as in Scene(path, frames=range(1, 101))"
            )
        return FrameNumbers(_uint(number, "frame"), *(self._source.ends or (number, number)))

    def _frames(self, frames: range | None, turntable: bool) -> list[FrameNumbers]:
        ends = self._source.ends or _ends(frames) or self._native.ends or (TURNTABLE if turntable else None)
        if frames is None:
            if not ends:
                raise ValueError("the scene has no keyframes, so give the frames, such as range(1, 101)")
            frames = range(ends[0], ends[1] + 1)
        return [FrameNumbers(_uint(number, "frame"), *ends) for number in frames] if ends else []

    def _render(
        self,
        options: Options,
        frame: FrameNumbers | None = None,
        turntable: bool = False,
        shard: tuple[int, int] | None = None,
    ) -> NDArray[Any]:
        (image,) = self._render_passes(_request(options, frame, turntable, shard)).values()
        return image

    def _render_passes(self, request: Mapping[str, object]) -> dict[str, NDArray[Any]]:
        passes = dict(self._native.render(request))
        if "depth" in passes:
            passes["depth"] = passes["depth"][..., 0].copy()
        if "id" in passes:
            passes["id"] = passes["id"].astype(np.uint32)
        return passes


def as_scene(
    scene: "StrPath | Mapping[str, Any] | Scene",
    options: Options,
    frames: range | None = None,
    confine: bool = False,
) -> Scene:
    """Returns a Scene as it is. Loads a path or a dict, and frames it for the requested size."""
    if isinstance(scene, Scene):
        if confine and not scene._source.confine:
            raise ValueError("this scene is already loaded; pass `confine` to `Scene` instead")
        return scene
    return Scene(
        scene, size=options.get("size"), frames=frames, confine=confine, threads=options.get("threads") or 0
    )


def render(
    scene: StrPath | Mapping[str, Any] | Scene,
    *,
    frame: int | None = None,
    confine: bool = False,
    **options: "Unpack[Options]",
) -> NDArray[Any]:
    """Renders a path, a dict in the native schema or a `Scene`, to height x width x channels of uint8.

    See `Options` for the keywords, and `Scene` for `confine`. Raises `SceneError` if the scene is invalid.
    """
    source = Borrowed(scene) if isinstance(scene, Mapping) else scene
    return as_scene(source, options, confine=confine).render(frame=frame, **options)


def save(picture: NDArray[Any], path: StrPath) -> None:
    """Saves an array as an image, atomically, in the format given by the path's extension.

    A uint8 array can be saved in any format except EXR, and a uint16 array as PNG. Any array but uint8 can be
    saved as EXR.
    """
    channels = np.atleast_3d(picture)
    is_encoded = channels.dtype == np.uint8 or (channels.dtype == np.uint16 and not _is_exr(path))
    _check_pixel_type(path, is_encoded)
    channels = channels.repeat(3, axis=2) if channels.shape[2] == 1 else channels
    _core.save(channels if is_encoded else channels.astype(np.float32, copy=False), path)


def _is_exr(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".exr"


def _check_pixel_type(path: StrPath, is_encoded: bool) -> None:
    if is_encoded == _is_exr(path):
        raise ValueError(f"{path}: floats and passes must be saved as EXR, and uint8 in any other format")


def _request(
    options: Options,
    frame: FrameNumbers | None,
    turntable: bool = False,
    shard: tuple[int, int] | None = None,
    layers: Iterable[Layer] = (),
) -> dict[str, Any]:
    """Validates the options, and returns them in the form that the extension module takes."""
    if unknown := options.keys() - DEFAULTS.keys():
        raise TypeError(f"there is no option '{min(unknown)}'; expected one of {sorted(DEFAULTS)}")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    request: dict[str, Any] = DEFAULTS | given | {"frame": frame, "turntable": turntable, "shard": shard}
    request |= {name: _uint(given[name], name) for name in given.keys() & {"samples", "depth", "threads"}}
    request["layers"] = [layers] if isinstance(layers, str) else list(layers)
    if request["layers"] and request["output"] not in ("color", "float"):
        raise ValueError("layers accompany the color, so the output must be 'color' or 'float'")
    if request["bits"] not in (8, 16):
        raise ValueError(f"expected 8 or 16 bits, found {request['bits']!r}")
    request["size"] = _size(given.get("size"))
    request["camera"] = to_json(given["camera"]) if "camera" in given else None
    return request


def _uint(value: object, name: str) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
        raise ValueError(f"expected a non-negative integer for {name}, found {value!r}")
    return int(value)


def _size(size: Iterable[int] | None) -> tuple[int, int] | None:
    if size is None:
        return None
    width, height = size
    return _uint(width, "the width"), _uint(height, "the height")


def _ends(frames: range | None) -> tuple[int, int] | None:
    return (_uint(min(frames), "frame"), _uint(max(frames), "frame")) if frames else None
