import contextlib
import os
import re
import subprocess
import sys

import pytest

# Without the delays, the bar does not depend on how long the work takes.
SETUP = """
import raykiln, raykiln._progress
raykiln._progress.DELAY = raykiln._progress.INTERVAL = 0
ball = {"object": [{"sphere": {}}], "render": {"size": [16, 12]}}
"""

# This render is stopped as soon as its bar shows any progress.
LONG_RENDER = """
import signal
draw = raykiln._progress._Terminal.draw
def draw_and_interrupt(self, fraction, text):
    draw(self, fraction, text)
    if fraction > 0:
        signal.raise_signal(signal.SIGINT)
raykiln._progress._Terminal.draw = draw_and_interrupt
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    raykiln.Scene(ball, size=(4000, 3000)).{}samples=1024, adaptive=False)
except KeyboardInterrupt:
    pass
"""


def in_terminal(code, folder):
    """Returns what the code writes to standard error if that is a terminal."""
    controller, terminal = pytest.importorskip("pty").openpty()
    with subprocess.Popen([sys.executable, "-c", SETUP + code], stderr=terminal, cwd=folder) as process:
        os.close(terminal)
        text = b""
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(controller, 4096):
                text += chunk
    os.close(controller)
    assert process.returncode == 0, text
    return text.decode()


@pytest.mark.parametrize(
    "code, pattern",
    [
        ("raykiln.animate([ball] * 4, 'a.gif')", r"\[#{18}-{17}\] 50%, frame 3 of 4, 0:\d\d left"),
        ("raykiln.animate(raykiln.Scene(ball).frames(range(4)), 'a.gif')", "50%, frame 3 of 4"),
        ("raykiln.animate((ball for _ in range(4)), 'a.gif')", r"frame 3, 0:\d\d elapsed"),
        (LONG_RENDER.format("render("), r"-\] \d+%, [\d:]+ left"),
        (LONG_RENDER.format("save('a.png', "), r"-\] \d+%, [\d:]+ left"),
    ],
)
def test_a_terminal_shows_a_bar_and_then_erases_it(tmp_path, code, pattern):
    text = in_terminal(code, tmp_path)
    assert re.search(pattern, text) and re.search(r"\r +\r$", text) and "\n" not in text


@pytest.mark.parametrize(
    "code",
    [
        "raykiln.animate([ball] * 4, 'a.gif', progress=False)",
        "raykiln._progress.DELAY = 1e9; raykiln.animate([ball] * 4, 'a.gif')",
        (
            "import distributed\n"
            "with distributed.Client(processes=False, dashboard_address=None, silence_logs=50) as client:\n"
            "    client.submit(raykiln.animate, [ball] * 4, 'a.gif').result()"
        ),
    ],
)
def test_no_bar_is_shown_if_it_is_unwanted_or_early_or_in_a_worker(tmp_path, code):
    assert "frame" not in in_terminal(code, tmp_path)


def test_a_pipe_gets_no_bar(tmp_path):
    command = [sys.executable, "-c", SETUP + "raykiln.animate([ball] * 4, 'a.gif')"]
    assert subprocess.check_output(command, cwd=tmp_path, stderr=subprocess.STDOUT) == b""


def test_jupyter_shows_one_bar_and_then_erases_it(tmp_path):
    manager, client = pytest.importorskip("jupyter_client.manager").start_new_kernel(cwd=tmp_path)
    messages = []
    try:
        client.execute_interactive(
            SETUP + "raykiln.animate([ball] * 4, 'a.gif')", output_hook=messages.append
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    outputs = [message for message in messages if message["msg_type"] not in ("status", "execute_input")]
    first, *later = (message["msg_type"] for message in outputs)
    assert (first, set(later)) == ("display_data", {"update_display_data"})
    pages = [message["content"]["data"]["text/html"] for message in outputs]
    assert pages[-1] == "" and any('<progress value="0.500">' in page for page in pages)
