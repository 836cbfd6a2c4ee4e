"""The keyword options of loading and rendering, and their conversion for the extension module."""

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from ._colors import parse
from ._source import to_json

Layer = Literal["albedo", "depth", "normal", "id"]

Numbers = Sequence[float] | NDArray[Any]


class Stage(TypedDict, total=False):
    """Keyword options that present any scene. They take precedence over the scene's own keys.

    view: the side from which the camera frames the objects: a name, (azimuth, elevation) in degrees, or a vector
        toward the camera.
    up: the up direction: an axis or a vector.
    zoom: magnifies the view by this factor.
    projection: "orthographic" keeps parallel lines parallel.
    color: gives every surface this color.
    material: gives every surface this built-in material, or one with these native keys.
    background: a color, "transparent", or an environment that also lights the scene: "studio", "daylight" or
        the path of an image.
    floor: puts a floor under the objects. It shows only their shadows, unless it is given a color.
    outline: draws lines along silhouettes and creases. A number is their width in pixels.
    depth_cue: fades distant surfaces into the background, by up to this much. True means 0.7.
    """

    view: Literal["front", "back", "left", "right", "top", "bottom", "iso"] | Numbers
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | Numbers
    zoom: float
    projection: Literal["perspective", "orthographic"]
    color: str | Numbers
    material: (
        Literal["gold", "steel", "aluminium", "aluminum", "copper", "glass", "plastic", "rubber", "clay"]
        | Mapping[str, Any]
    )
    background: str | Numbers | os.PathLike[str] | Mapping[str, Any]
    floor: bool | str | Numbers | Mapping[str, Any]
    outline: bool | float | Mapping[str, Any]
    depth_cue: bool | float


STAGE_KEYS = Stage.__optional_keys__

# These can change between the renders of a loaded scene.
CAMERA_KEYS = {"view", "up", "zoom", "projection"}


class Options(Stage, total=False):
    """Keyword options for a render. An omitted option keeps the scene's value.

    They include those of `Stage`, but a loaded `Scene` takes only `view`, `up`, `zoom`, `projection` and `outline`.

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
    progress: False hides the progress bar, which appears after a second in a terminal or in Jupyter.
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
    progress: bool


DEFAULTS = dict.fromkeys(Options.__optional_keys__) | {
    "output": "color",
    "bits": 8,
    "threads": 0,
    "progress": True,
}


class FrameNumbers(NamedTuple):
    """A frame's number, and the numbers of the first and last frames of its animation."""

    number: int
    first: int
    last: int


def without(options: Options, names: Container[str]) -> Options:
    """Returns a copy of the options without some of them."""
    return cast("Options", {name: value for name, value in options.items() if name not in names})


def stage_json(stage: Stage) -> str | None:
    """Returns the options that are not None, as the JSON that the loader takes."""
    if unknown := stage.keys() - STAGE_KEYS:
        raise TypeError(f"there is no option '{min(unknown)}'; expected one of {sorted(STAGE_KEYS)}")
    given = {name: value for name, value in stage.items() if value is not None}
    for name in given.keys() & {"color", "background", "floor"}:
        if not isinstance(given[name], str | bool | np.bool_ | os.PathLike | Mapping):
            given[name] = css(given[name], name)
    return to_json(given) if given else None


def css(color: Any, name: str) -> str:
    """Converts one color from numbers, which are sRGB as in the shape functions."""
    channels = parse(color, name)
    if channels.ndim != 1:
        raise ValueError(f"`{name}` must be one color")
    percents = [f"{100 * channel:f}%" for channel in channels / (1 if channels.dtype.kind == "f" else 255)]
    return f"rgb({', '.join(percents)})"


def make_request(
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
    request |= {name: uint(given[name], name) for name in given.keys() & {"samples", "depth", "threads"}}
    request["layers"] = [layers] if isinstance(layers, str) else list(layers)
    if request["layers"] and request["output"] not in ("color", "float"):
        raise ValueError("layers accompany the color, so the output must be 'color' or 'float'")
    if request["bits"] not in (8, 16):
        raise ValueError(f"expected 8 or 16 bits, found {request['bits']!r}")
    request["size"] = checked_size(given.get("size"))
    switches = {"outline"} if isinstance(given.get("outline"), int | float) else set()
    if fixed := given.keys() & STAGE_KEYS - CAMERA_KEYS - switches:
        raise ValueError(f"this scene is already loaded; pass `{min(fixed)}` to `Scene` instead")
    camera = {**given.get("camera", {}), **{name: given[name] for name in given.keys() & CAMERA_KEYS}}
    request["camera"] = to_json(camera) if camera or "camera" in given else None
    return request


def uint(value: object, name: str) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
        raise ValueError(f"expected a non-negative integer for {name}, found {value!r}")
    return int(value)


def checked_size(size: Iterable[int] | None) -> tuple[int, int] | None:
    if size is None:
        return None
    if not isinstance(size, Iterable):
        raise TypeError(f"`size` must be (width, height), but it is {size!r}")
    width, height = size
    return uint(width, "the width"), uint(height, "the height")
