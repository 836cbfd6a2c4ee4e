"""The options for figures, and the examples that show them."""

import pickle
import re
import runpy
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import raykiln
from PIL import Image, ImageSequence

matplotlib.use("agg")

ROOT = Path(__file__).parents[2]

EXAMPLES = sorted((ROOT / "examples/figures").glob("*.py"))

BALLS = raykiln.spheres([[0, 0, 0], [4, 1, -2]], [1, 0.5], ["red", "blue"])


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_short_and_makes_a_colored_figure_on_white(example, monkeypatch):
    assert len(example.read_text().splitlines()) <= 15
    if example.stem == "trajectory" and not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    # Print quality would take minutes in a debug build.
    monkeypatch.setattr(raykiln._scene, "checked_size", lambda size: (64, 48))
    monkeypatch.setattr(raykiln._options, "checked_size", lambda size: (64, 48))
    runpy.run_path(example)
    if example.stem == "trajectory":
        assert b"avc1" in Path("trajectory.mp4").read_bytes()
        return
    image = Image.open(f"{example.stem}.png")
    pixels = np.asarray(image.convert("RGB"), int)
    assert round(image.info["dpi"][0]) == 300
    assert (pixels[0, 0] == 255).all() and (np.ptp(pixels, axis=2) > 30).mean() > 0.05


def test_the_examples_in_the_manual_run():
    shutil.copytree(ROOT / "examples", "examples")
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/figures.md").read_text(encoding="utf-8"), re.DOTALL
    )
    Path("example.py").write_text("".join(blocks), encoding="utf-8")
    assert runpy.run_path("example.py")["visible"].all()


def test_the_bounds_are_exact_and_the_camera_can_be_pinned():
    scene = raykiln.Scene(BALLS, view=(-30, 20), up="z", size=(64, 48))
    assert scene.bounds.tolist() == [[-1, -1, -2.5], [4.5, 1.5, 1]]
    pinned = raykiln.render(BALLS, camera=scene.camera, size=(64, 48), output="id")
    assert np.array_equal(pinned, scene.render(output="id"))
    assert raykiln.Scene([{"plane": {}}]).bounds is None


def test_a_loaded_scene_is_framed_again_for_another_view_or_shape():
    scene = raykiln.Scene(BALLS, size=(64, 48))
    for options in [{"view": "top", "zoom": 0.8}, {"size": (30, 90)}]:
        options = {"size": (64, 48), "output": "id"} | options
        assert np.array_equal(scene.render(**options), raykiln.render(BALLS, **options))


def test_projected_centers_are_the_centroids_of_their_spheres():
    scene = raykiln.Scene(BALLS, projection="orthographic", size=(200, 150))
    pixels, visible = scene.project([[0, 0, 0], [4, 1, -2]], radii=[1, 0.5], view="iso")
    ids = scene.render(output="id", view="iso")[..., 1]
    for item, pixel in enumerate(pixels, start=1):
        assert np.allclose(np.argwhere(ids == item).mean(axis=0)[::-1], pixel, atol=0.2)
    assert visible.all() and not scene.project((0, 0, 0)).visible[0]


def test_a_background_is_srgb_and_survives_pickling():
    scene = raykiln.Scene(BALLS, background=(10, 128, 250), size=(32, 24))
    assert pickle.loads(pickle.dumps(scene)).render()[0, 0].tolist() == [10, 128, 250]
    assert raykiln.render(BALLS, background="transparent", size=(32, 24))[0, 0, 3] == 0


def test_a_label_faces_every_camera():
    scene = raykiln.Scene(
        [raykiln.text("F", [0, 0, 0], 2), {"cell": {"min": [-2] * 3, "max": [2] * 3}}], size=(64, 64)
    )
    front, back = (scene.render(view=view, output="id")[..., 0] == 1 for view in ("front", "back"))
    assert front.sum() > 20 and np.array_equal(front, back)


def test_the_floor_of_a_trajectory_stays_under_the_lowest_frame():
    raykiln.animate(
        np.array([[[0.0, 3, 0]], [[0, 0, 0]]]),
        "a.apng",
        raykiln.spheres([[0, 0, 0]], 1),
        floor="red",
        view=(0, 10),
        size=(40, 40),
    )
    high, low = (
        np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(Image.open("a.apng"))
    )
    assert np.abs(high[-1, :4] - low[-1, :4]).max() < 10 and high[-1, 0, 0] > 4 * high[-1, 0, 1]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"view": "frnt"}, raykiln.SceneError, "did you mean `front`"),
        ({"background": (1, 2)}, ValueError, "`background`"),
        ({"flor": True}, TypeError, "flor"),
    ],
)
def test_a_bad_option_is_named(options, error, words):
    with pytest.raises(error, match=words):
        raykiln.Scene(BALLS, **options)


def test_a_loaded_scene_refuses_an_option_that_it_would_ignore():
    with pytest.raises(ValueError, match="pass `floor` to `Scene`"):
        raykiln.Scene(BALLS).render(floor=True)
