"""Shows a function's `**options` to tools that read its signature at run time."""

import inspect
from collections.abc import Callable
from typing import TypeVar

from ._options import DEFAULTS, Options

_Function = TypeVar("_Function", bound=Callable[..., object])


def takes_options(function: _Function) -> _Function:
    """Lists each of the `Options` in a function's signature, which is where Jupyter and `help` look."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[name], annotation=annotation)
        for name, annotation in Options.__annotations__.items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=own + options)
    return function
