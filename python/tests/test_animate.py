import json
import os
import shutil
import signal
import subprocess
import sys
import time
import weakref
from pathlib import Path

import numpy as np
import pytest
import raykiln
from PIL import Image, ImageSequence

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a shell")

CUBE = Path(__file__).parents[2] / "examples/cube.toml"
PROGRAM = [sys.executable, "-m", "raykiln", "render", CUBE, "--size", "32x24", "--turntable"]
COLORS = [(255, 0, 0), (0, 160, 0), (20, 40, 220), (255, 255, 255), (0, 0, 0)]
SMALL = {"size": (80, 60), "samples": 1, "transparent": True}


def flat(color, width=32, height=24):
    return np.full((height, width, len(color)), color, np.uint8)


def read(path, mode="RGBA"):
    return np.array([np.array(frame.convert(mode)) for frame in ImageSequence.Iterator(Image.open(path))])


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", f"file:{path}"]
    return json.loads(subprocess.check_output(command))["streams"][0]


def decode(path, pixel_format, *options):
    command = ["ffmpeg", "-v", "error", *options, "-i", path, "-f", "rawvideo", "-pix_fmt", pixel_format, "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).astype(int)


@needs_ffmpeg
@pytest.mark.parametrize("extension, codec", [("mp4", "h264"), ("webm", "vp9")])
def test_video_is_converted_to_bt709_and_says_so(tmp_path, extension, codec):
    path = tmp_path / f"a.{extension}"
    raykiln.animate(map(flat, COLORS), path, fps=30)
    expected = {"codec_name": codec, "pix_fmt": "yuv420p", "color_space": "bt709", "color_range": "tv"}
    expected |= {"color_primaries": "bt709", "r_frame_rate": "30/1", "nb_read_frames": "5"}
    assert expected.items() <= probe(path).items()
    luma = decode(path, "yuv420p").reshape(5, -1)[:, 0]
    assert luma == pytest.approx(16 + 219 / 255 * np.dot(COLORS, (0.2126, 0.7152, 0.0722)), abs=1.5)


@needs_ffmpeg
def test_an_mp4_has_even_sides_a_white_background_and_its_index_first(tmp_path):
    path = tmp_path / "a.mp4"
    raykiln.animate([flat((0, 0, 0, 64), 33, 21)], path)
    assert (probe(path)["width"], probe(path)["height"]) == (34, 22)
    assert abs(decode(path, "rgb24") - 191).max() <= 2
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@needs_ffmpeg
def test_webm_keeps_alpha_and_an_odd_size(tmp_path):
    raykiln.animate([flat((200, 0, 0, alpha), 33, 21) for alpha in (255, 100, 0)], tmp_path / "a.webm")
    alphas = decode(tmp_path / "a.webm", "rgba", "-c:v", "libvpx-vp9").reshape(3, 21, 33, 4)[..., 3]
    assert alphas.mean(axis=(1, 2)) == pytest.approx([255, 100, 0], abs=2)


@needs_ffmpeg
@needs_posix
@pytest.mark.parametrize("name", ["-y.mp4", "pipe:1.mp4", "a%03d b.webm"])
def test_a_name_is_only_a_name(tmp_path, name):
    subprocess.run([*PROGRAM, "--frames", "3", f"--output={name}"], cwd=tmp_path, check=True)
    assert (os.listdir(tmp_path), probe(tmp_path / name)["nb_read_frames"]) == ([name], "3")


def test_a_missing_ffmpeg_is_reported_before_any_frame(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OSError, match="`ffmpeg`, which is not on the PATH"):
        raykiln.animate((pytest.fail() for _ in range(1)), tmp_path / "a.mp4")
    outcome = subprocess.run([*PROGRAM, "-o", "a.webm"], cwd=tmp_path, capture_output=True, check=False)
    assert (outcome.returncode, b"not on the PATH" in outcome.stderr, os.listdir(tmp_path)) == (1, True, [])


@pytest.fixture
def mock_ffmpeg(tmp_path, monkeypatch):
    """Installs a shell script as ffmpeg. Yields the installer, and then checks that nothing has changed."""

    def install(script):
        (tmp_path / "bin/ffmpeg").write_text(f'#!/bin/sh\n[ "$1" = -version ] && exit\n{script}\n')
        (tmp_path / "bin/ffmpeg").chmod(0o755)
        return tmp_path / "out/a.mp4"

    for folder in ("bin", "out", "tmp"):
        (tmp_path / folder).mkdir()
    (tmp_path / "out/a.mp4").write_text("older")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield install
    assert (os.listdir(tmp_path / "out"), os.listdir(tmp_path / "tmp")) == (["a.mp4"], [])
    assert (tmp_path / "out/a.mp4").read_text() == "older"


@needs_posix
@pytest.mark.parametrize("side", [2, 600])
def test_a_failure_of_ffmpeg_is_reported_in_its_own_words(mock_ffmpeg, side):
    path = mock_ffmpeg("echo Unknown encoder >&2; exit 8")
    with pytest.raises(OSError, match="(?s)`ffmpeg` failed.*Unknown encoder"):
        raykiln.animate([flat(COLORS[0], side, side)] * 3, path)


@needs_posix
@pytest.mark.parametrize("caller", ["program", "module"])
def test_an_interrupt_leaves_no_file_and_no_process(mock_ffmpeg, tmp_path, caller):
    marker = tmp_path / "pid"
    path = mock_ffmpeg(f"echo $$ >{marker}.new; mv {marker}.new {marker}; cat >/dev/null; exec sleep 60")
    script = f"import itertools, raykiln; raykiln.animate(itertools.repeat({str(CUBE)!r}), {str(path)!r})"
    program = [*PROGRAM, "--frames", "1000000", "-o", path]
    # A background job ignores the signal, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(program if caller == "program" else [sys.executable, "-c", script]) as process:
        while not marker.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode in (130, -signal.SIGINT)
    with pytest.raises(ProcessLookupError):
        os.kill(int(marker.read_text()), 0)


@needs_posix
def test_an_exception_in_a_generator_is_raised_unchanged(mock_ffmpeg):
    def frames():
        yield flat(COLORS[0])
        raise KeyError("step")

    with pytest.raises(KeyError, match="step"):
        raykiln.animate(frames(), mock_ffmpeg("exec cat >/dev/null"))


def test_a_generator_is_streamed_into_an_apng(tmp_path):
    alive = []

    def frames():
        for color in COLORS:
            assert sum(image() is not None for image in alive) <= 1
            image = flat(color)
            alive.append(weakref.ref(image))
            yield image

    raykiln.animate(frames(), tmp_path / "a.png", fps=10)
    assert np.array_equal(read(tmp_path / "a.png", "RGB"), list(map(flat, COLORS)))
    assert Image.open(tmp_path / "a.png").info["duration"] == 100


def test_a_scenes_frames_can_be_saved(tmp_path):
    scene = raykiln.Scene(CUBE, size=(32, 24))
    raykiln.animate(scene.frames(range(3), turntable=True), tmp_path / "a.apng")
    assert np.array_equal(read(tmp_path / "a.apng", "RGB"), list(scene.frames(range(3), turntable=True)))


def test_a_gif_has_no_bands_and_does_not_flicker(tmp_path):
    y, x = np.mgrid[:96, :96]
    frames = np.array([np.dstack([2 * x, 2 * y, x + y])] * len(COLORS), np.uint8)
    frames[:, :8, :8] = np.array(COLORS)[:, None, None]
    raykiln.animate(frames, tmp_path / "a.gif")
    saved = read(tmp_path / "a.gif", "RGB").astype(int)
    assert (saved[:, 8:] == saved[0, 8:]).all()
    assert abs((saved - frames)[:, :8, :8].mean(axis=(1, 2))).max() < 10
    assert abs((saved - frames).reshape(-1, 24, 4, 24, 4, 3).mean(axis=(2, 4))).mean() < 1


def test_a_transparent_gif_leaves_no_trail(tmp_path):
    frames = np.zeros((3, 4, 3, 4), np.uint8)
    frames[[1, 2], :, [1, 2]] = (10, 200, 30, 255)
    raykiln.animate(frames, tmp_path / "a.gif")
    assert np.array_equal(read(tmp_path / "a.gif")[..., 3], frames[..., 3])


def balls(positions):
    return raykiln.spheres(positions, 0.5, ["red", "blue"])


# The red ball stays at the origin, and the blue one passes it.
TRAJECTORY = np.array([[(0, 0, 0), (x, 1.5, 0)] for x in (0, -4, 1, 6, 2)], float)


@pytest.mark.parametrize("camera", [{}, {"projection": "orthographic"}, {"up": [0, 0, 1], "fov": 70}])
@pytest.mark.parametrize(
    "frames, template",
    [
        (TRAJECTORY, balls(TRAJECTORY[0])),
        (TRAJECTORY.tolist(), {"object": [balls(TRAJECTORY[0])]}),
        (TRAJECTORY, balls),
        ([{"object": [balls(positions)]} for positions in TRAJECTORY], None),
    ],
)
def test_one_camera_frames_the_whole_trajectory(tmp_path, frames, template, camera):
    raykiln.animate(frames, tmp_path / "a.apng", template, camera=camera, shadows=False, **SMALL)
    red, _, blue, alpha = np.moveaxis(read(tmp_path / "a.apng").astype(int), 3, 0)
    is_red = (red > blue + 20) & (alpha > 0)
    assert is_red[0].any() and (is_red != is_red[0]).sum() < is_red[0].sum()
    assert (blue > red + 20).any(axis=(1, 2)).all()
    assert alpha.sum() == alpha[:, 1:-1, 1:-1].sum()
    assert np.ptp(np.flatnonzero(alpha.any(axis=(0, 1)))) > 30


def test_a_generator_keeps_the_first_camera_and_its_lights(tmp_path):
    raykiln.animate(iter(TRAJECTORY[[0, 3, 0]] * (9, 1, 1)), tmp_path / "a.apng", balls, **SMALL)
    first, second, third = read(tmp_path / "a.apng").astype(int)
    assert np.array_equal(first, third) and not np.array_equal(first, second)
    assert np.array_equal(first[40:, :, 3], second[40:, :, 3]) and first[40:, :, 3].any()


def test_a_scene_keeps_its_own_camera(tmp_path):
    scenes = [{"camera": {"from": [0, 0, z]}, "object": [{"sphere": {}}]} for z in (4, 8)]
    raykiln.animate(scenes, tmp_path / "a.apng", **SMALL)
    assert np.array_equal(read(tmp_path / "a.apng"), [raykiln.render(scene, **SMALL) for scene in scenes])


@pytest.mark.parametrize(
    "frames, keys, words",
    [
        ([], {}, "no frames"),
        ([flat(COLORS[0]), flat(COLORS[0], 8, 8)], {}, "frame 2 is 8x8 RGB, but the first frame is 32x24"),
        ([np.zeros((4, 4, 3))], {}, "a uint8 image"),
        ([np.zeros((3, 3))], {"template": balls(TRAJECTORY[0])}, "frames to be 2 x 3 positions"),
        (TRAJECTORY, {"template": {"object": []}}, "the template has no `spheres`"),
        ([flat(COLORS[0])], {"fps": 0}, "frames per second"),
        ([CUBE], {"output": "depth"}, "8-bit colors"),
    ],
)
def test_bad_frames_are_refused(tmp_path, frames, keys, words):
    with pytest.raises(ValueError, match=words):
        raykiln.animate(frames, tmp_path / "a.gif", **keys)
    assert not os.listdir(tmp_path)
