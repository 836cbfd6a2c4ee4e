"""A progress bar for long work, in a terminal or in Jupyter."""

import contextlib
import importlib
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

# The seconds before the bar appears, and between its updates.
DELAY = 1.0
INTERVAL = 0.2

# The bar of the enclosing call, such as `animate`. Each thread has its own value.
_enclosing: ContextVar["Bar | None"] = ContextVar("enclosing", default=None)


class _Terminal:
    """Draws on one line of standard error."""

    def __init__(self) -> None:
        self._length = 0

    def draw(self, fraction: float | None, text: str) -> None:
        try:
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        except (OSError, ValueError):
            columns = 80
        # The text's length varies, so the bar leaves it a fixed amount of room.
        width = min(40, columns - 45)
        if fraction is not None and width > 0:
            text = f"[{'#' * round(fraction * width):-<{width}}] {text}"
        line = text[: columns - 1]
        self._write(f"\r{line:{self._length}}")
        self._length = len(line)

    def erase(self) -> None:
        if self._length:
            self._write(f"\r{'':{self._length}}\r")

    @staticmethod
    def _write(text: str) -> None:
        # A terminal that has gone away must not end the render.
        with contextlib.suppress(OSError, ValueError):
            print(text, end="", file=sys.stderr, flush=True)


class _Notebook:
    """Draws in one output of the current cell."""

    def __init__(self) -> None:
        self._handle: Any = None

    def draw(self, fraction: float | None, text: str) -> None:
        value = "" if fraction is None else f' value="{fraction:.3f}"'
        content = {"text/html": f"<progress{value}></progress> {text}", "text/plain": text}
        if self._handle:
            self._handle.update(content, raw=True)
        else:
            display = importlib.import_module("IPython.display").display
            self._handle = display(content, raw=True, display_id=True)

    def erase(self) -> None:
        if self._handle:
            self._handle.update({"text/html": "", "text/plain": ""}, raw=True)


def _display() -> _Terminal | _Notebook | None:
    # Workers, such as Dask's, share the user's terminal, and would draw over one another.
    if threading.current_thread() is not threading.main_thread() or multiprocessing.parent_process():
        return None
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return _Notebook()
    with contextlib.suppress(AttributeError, ValueError):
        return _Terminal() if sys.stderr.isatty() else None
    return None


class Bar:
    """The progress of one image, or of an animation.

    frames: the number of frames, or 0 if it is unknown, or None for one image.
    """

    def __init__(self, display: _Terminal | _Notebook | None, frames: int | None) -> None:
        self._display = display
        self._frames = frames
        self._finished = 0
        self._start = time.monotonic()
        self._next_draw = self._start + DELAY

    def report(self, fraction: float) -> None:
        """Reports how much of the current image is done."""
        now = time.monotonic()
        if self._display and now >= self._next_draw:
            self._next_draw = now + INTERVAL
            self._display.draw(*self._status(self._finished + fraction, now - self._start))

    def finish_frame(self) -> None:
        self._finished += 1
        self.report(0)

    def _status(self, done: float, elapsed: float) -> tuple[float | None, str]:
        if self._frames == 0:
            return None, f"frame {self._finished + 1}, {_duration(elapsed)} elapsed"
        fraction = min(done / (self._frames or 1), 1)
        parts = [f"{int(100 * fraction)}%"]
        if self._frames:
            parts.append(f"frame {min(self._finished + 1, self._frames)} of {self._frames}")
        if 0 < fraction < 1:
            parts.append(f"{_duration(elapsed * (1 - fraction) / fraction)} left")
        return fraction, ", ".join(parts)


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@contextlib.contextmanager
def progress_bar(is_wanted: bool, frames: int | None = None) -> Iterator[Bar]:
    """Shows a bar until the block ends. An image that is rendered within the block reports to the same bar."""
    enclosing = _enclosing.get()
    if enclosing and frames is None:
        yield enclosing
        return
    display = _display() if is_wanted and not enclosing else None
    bar = Bar(display, frames)
    token = _enclosing.set(bar)
    try:
        yield bar
    finally:
        _enclosing.reset(token)
        if display:
            display.erase()
