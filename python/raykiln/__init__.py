"""A fast CPU ray tracer that renders scenes to NumPy arrays and image files.

>>> render({"object": [{"sphere": {}, "color": "gold"}]}, size=(64, 48)).shape
(48, 64, 3)
"""

from typing import TYPE_CHECKING

from ._core import VERSION as __version__
from ._errors import SceneError, SceneWarning

__all__ = [
    "ObjectKeys",
    "Options",
    "Projected",
    "Scene",
    "SceneError",
    "SceneWarning",
    "Stage",
    "__version__",
    "animate",
    "cones",
    "cylinders",
    "mesh",
    "render",
    "save",
    "spheres",
]

if TYPE_CHECKING:
    from ._animate import animate
    from ._options import Options, Stage
    from ._scene import Projected, Scene, render, save
    from ._shapes import ObjectKeys, cones, cylinders, mesh, spheres
else:

    def __getattr__(name: str) -> object:
        # Imported lazily, because importing NumPy takes longer than most command-line renders.
        if name not in __all__:
            raise AttributeError(f"module 'raykiln' has no attribute '{name}'")
        from . import _animate, _scene, _shapes

        return next(getattr(module, name) for module in (_scene, _shapes, _animate) if hasattr(module, name))

    def __dir__() -> list[str]:
        return __all__
