import multiprocessing
import os
import pickle
import re
import runpy
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import raykiln
from PIL import Image

ROOT = Path(__file__).parents[2]
BALL = {
    "camera": {"from": [0, 0, 5], "at": [0, 0, 0]},
    "render": {"size": [65, 49], "samples": 1},
    "world": {"ambient": 0},
    "light": [{"position": [0, 0, 9]}],
    "object": [{"sphere": {}, "material": {"color": "red", "diffuse": 0.5, "specular": 0}}],
}


def test_each_output_has_the_analytic_value():
    def middle(output):
        return raykiln.render(BALL, output=output)[24, 32]

    image = raykiln.render(BALL)
    assert (image.shape, image.dtype, image[24, 32].tolist()) == ((49, 65, 3), np.uint8, [188, 0, 0])
    assert middle("float") == pytest.approx([0.5, 0, 0], abs=1e-5)
    assert middle("depth") == pytest.approx(4)
    assert middle("normal") == pytest.approx([0, 0, 1], abs=1e-5)
    assert middle("id").tolist() == [1, 1, 0]
    assert raykiln.render(BALL, transparent=True, size=(9, 9))[[0, 4], [0, 4], 3].tolist() == [0, 255]


def test_the_camera_can_be_overridden():
    scene = raykiln.Scene(BALL)
    assert scene.render(camera={"from": np.array([7, 0, 0])}, output="depth")[24, 32] == pytest.approx(6)
    assert np.array_equal(scene.render(camera={}), scene.render())


def test_a_left_handed_scene_is_not_mirrored_by_another_camera(tmp_path):
    path = tmp_path / "a.pov"
    path.write_text("camera { location -5 * z look_at 0 } sphere { x, 0.5 } sphere { 0, 0.1 }")
    depth = raykiln.render(path, size=(64, 48), camera={"from": [0, 1, -5]}, output="depth")
    assert np.isfinite(depth[:, 36:]).any() and not np.isfinite(depth[:, :28]).any()


def test_arrays_render_like_individual_objects():
    random = np.random.default_rng(1)
    starts, ends, radii = random.normal(size=(30, 3)), random.normal(size=(30, 3)), random.random(30) / 4
    colors = random.integers(0, 256, (30, 3), np.uint8)
    items = list(zip(starts, ends, radii, ["#" + bytes(color).hex() for color in colors], strict=True))
    for bulk, each in [
        (
            raykiln.spheres(np.asfortranarray(starts), radii, colors),
            [{"sphere": {"center": start, "radius": r}, "color": color} for start, _, r, color in items],
        ),
        (
            raykiln.cylinders(starts, ends, radii, colors / 255),
            [{"cylinder": {"from": a, "to": b, "radius": r}, "color": color} for a, b, r, color in items],
        ),
        (
            raykiln.mesh(np.vstack([starts, ends]), np.arange(30)[:, None] + [0, 1, 30], face_colors=colors),
            [
                {"triangle": np.vstack([starts, ends])[[at, at + 1, at + 30]], "color": item[3]}
                for at, item in enumerate(items)
            ],
        ),
    ]:
        a, b = (raykiln.render(BALL | {"object": objects}).astype(int) for objects in ([bulk], each))
        assert a.std() > 20 and (abs(a - b).max(axis=2) > 1).mean() < 0.01


def test_errors_carry_their_location(tmp_path):
    path = tmp_path / "a.toml"
    path.write_text("[[object]]\nsphere = { radus = 1 }")
    with pytest.raises(raykiln.SceneError, match="did you mean `radius`") as caught:
        raykiln.Scene(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column) == (path, 2, 12)
    with pytest.raises(raykiln.SceneError, match="row 7: expected a finite number"):
        raykiln.render({"object": [{"spheres": np.column_stack([np.zeros((9, 3)), [1] * 7 + [np.nan, 1]])}]})
    with pytest.raises(TypeError, match="no option 'sample'"):
        raykiln.render(BALL, sample=4)
    with pytest.raises(ValueError):
        raykiln.render(BALL, size=(100_000, 1))
    with pytest.warns(raykiln.SceneWarning, match="degenerate"):
        raykiln.Scene(BALL | {"object": [{"sphere": {"radius": 0}}]})
    with pytest.warns(raykiln.SceneWarning, match="no shapes"):
        raykiln.Scene(BALL | {"object": []})


def test_a_scene_is_saved_and_displayed_as_the_same_png(tmp_path):
    scene = raykiln.Scene(BALL)
    scene.save(tmp_path / "a.png")
    scene.save(tmp_path / "a.exr", output="depth")
    assert np.array_equal(Image.open(tmp_path / "a.png"), scene.render())
    assert scene._repr_png_() == (tmp_path / "a.png").read_bytes()
    textured = {"object": [{"box": {}, "material": {"texture": tmp_path / "a.png"}}]}
    with pytest.raises(ValueError, match="read from that file"):
        raykiln.Scene(textured).save(tmp_path / "a.png")


@pytest.mark.parametrize("extension", ["png", "ppm", "tga", "bmp", "tif"])
def test_both_ways_to_save_store_the_rendered_pixels(extension, tmp_path):
    scene = raykiln.Scene(BALL)
    # More than one band of rows, and an alpha channel where Pillow reads one.
    options = {"size": (1501, 1003), "transparent": extension in ("png", "tga", "tif")}
    image = scene.render(**options)
    scene.save(tmp_path / f"a.{extension}", **options)
    assert np.array_equal(Image.open(tmp_path / f"a.{extension}"), image)
    for array in (image, image[::-1, ::2], np.asfortranarray(image)):
        raykiln.save(array, tmp_path / f"b.{extension}")
        assert np.array_equal(Image.open(tmp_path / f"b.{extension}"), array)


def test_a_failed_save_keeps_the_existing_file(tmp_path):
    scene = raykiln.Scene(BALL)
    path = tmp_path / "a.ppm"
    path.write_text("existing")
    with pytest.raises(OSError, match="cannot be transparent"):
        scene.save(path, transparent=True)
    with pytest.raises(OSError, match="cannot be transparent"):
        raykiln.save(scene.render(transparent=True), path)
    with pytest.raises(ValueError, match="must be saved as EXR"):
        scene.save(path, output="depth")
    with pytest.raises(ValueError):
        scene.save(path, samples=0)
    with pytest.raises(OSError, match="unsupported file format.*`png`"):
        scene.save(tmp_path / "a.webp")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "existing"


@pytest.mark.skipif(os.name != "posix", reason="it sends itself a signal")
def test_ctrl_c_during_a_save_keeps_the_existing_file(tmp_path):
    scene = raykiln.Scene(BALL)
    path = tmp_path / "a.png"
    path.write_text("existing")

    def interrupt_once_writing():
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_writing, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        scene.save(path, size=(4000, 4000), samples=65536)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "existing"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("save", ["scene.save('a.ppm', size=(5000, 4000))", "raykiln.save(image, 'a.ppm')"])
def test_saving_does_not_hold_a_copy_of_the_image(save, tmp_path):
    program = f"""if True:
        import pathlib, re, numpy, raykiln
        def peak_bytes():
            return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
        scene = raykiln.Scene({BALL})
        scene.render()
        image = numpy.full((4000, 5000, 3), 7, numpy.uint8)
        before = peak_bytes()
        {save}
        assert peak_bytes() - before < image.size / 2
        assert pathlib.Path("a.ppm").stat().st_size > image.size
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_many_threads_get_the_same_frames():
    keys = [{"frame": 1, "translate": [-1, 0, 0]}, {"frame": 24, "translate": [1, 0, 0]}]
    cloud = raykiln.spheres(np.random.default_rng(2).normal(size=(3000, 3)) / 2, 0.05, keys=keys)
    scene = raykiln.Scene(BALL | {"object": [cloud]})
    with ThreadPoolExecutor(8) as pool:
        images = list(pool.map(lambda frame: scene.render(frame=frame), range(1, 25)))
    assert np.array_equal(images, list(scene.frames()))
    assert not np.array_equal(images[0], images[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_other_processes_render_after_this_one_has(method):
    scene = raykiln.Scene(BALL)
    own = scene.render()
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert np.array_equal(pool.map_async(raykiln.render, [scene, BALL]).get(60), [own, own])


@pytest.mark.skipif(os.name != "posix", reason="it sends itself a signal")
def test_ctrl_c_from_another_thread_stops_a_render_that_would_take_hours():
    scene = raykiln.Scene(BALL)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        scene.render(size=(4000, 4000), samples=65536)
    assert scene.render()[24, 32, 0] == 188


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    Path("example.py").write_text("".join(blocks))
    runpy.run_path("example.py")
    assert np.std(Image.open("cloud.png")) > 20


def test_a_masked_item_is_left_out():
    centers = np.array([[-1.0, 0, 0], [0, 0, 0], [1, 0, 0]])
    hidden = np.ma.masked_equal([1.0, 2.0, 1.0], 2)
    corners = np.array([[-1.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, -1, 0]])
    for masked, plain in [
        (raykiln.spheres(centers, hidden / 4), raykiln.spheres(centers[::2], 0.25)),
        ({"spheres": np.ma.column_stack([centers, hidden / 4])}, raykiln.spheres(centers[::2], 0.25)),
        (
            raykiln.mesh(np.ma.masked_outside(corners + [0, -1, 0], -1.5, 9), [[0, 1, 2], [0, 3, 1]]),
            raykiln.mesh(corners + [0, -1, 0], [[0, 1, 2]]),
        ),
    ]:
        assert np.array_equal(*(raykiln.render(BALL | {"object": [shape]}) for shape in (masked, plain)))


def test_a_pickle_ignores_later_edits_to_an_array():
    rows = np.tile([0.0, 0, 0, 1], (9, 1))
    scene = raykiln.Scene(BALL | {"object": [{"spheres": rows}]})
    rows[:, 3] = 0.1
    assert np.array_equal(pickle.loads(pickle.dumps(scene)).render(), scene.render())


def test_colors_are_names_floats_or_bytes():
    def colors(given):
        return raykiln.spheres(np.zeros((3, 3)), 1, given)["spheres"][:, 4:]

    assert colors(["red", "#00ff00", (0.0, 0.0, 1.0)]) == pytest.approx(np.eye(3))
    assert colors(255 * np.eye(3, dtype=int)) == pytest.approx(np.eye(3))
    with pytest.raises(ValueError, match="nearly black"):
        raykiln.spheres(np.zeros((3, 3)), 1, (1, 1, 1))


@pytest.mark.parametrize("camera", [{"up": [0, 0, 1]}, {"fov": 15}])
def test_a_camera_option_frames_like_the_same_key_in_the_scene(camera):
    scene = {"object": [{"box": {"size": [1, 2, 3]}}], "render": {"size": [64, 48], "samples": 1}}
    assert np.array_equal(
        raykiln.Scene(scene).render(camera=camera), raykiln.render(scene | {"camera": camera})
    )


def test_a_confined_scene_stays_in_its_folders(tmp_path):
    (tmp_path / "rows.csv").write_text("0,0,0,1")
    scene = BALL | {"object": [{"spheres": tmp_path / "rows.csv"}]}
    with pytest.raises(raykiln.SceneError, match="confined"):
        raykiln.render(scene, confine=True)
    assert raykiln.Scene(scene, confine=True, library=[tmp_path]).files == [tmp_path / "rows.csv"]


def test_the_options_of_the_film(tmp_path):
    scene = raykiln.Scene(BALL)
    assert scene.render(output="float", exposure=2, tone_map="neutral")[24, 32, 0] == pytest.approx(
        2, abs=1e-4
    )
    assert scene.render(exposure=3, tone_map="neutral")[24, 32].tolist() == [253, 150, 150]
    assert scene.render(output="albedo")[24, 32] == pytest.approx([1, 0, 0])
    deep = scene.render(bits=16)
    assert (deep.dtype, deep[24, 32, 0]) == (np.uint16, pytest.approx(48192, abs=1))
    raykiln.save(deep, tmp_path / "a.png")
    scene.save(tmp_path / "b.png", bits=16)
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    for options in {"bits": 12}, {"tone_map": "filmic"}, {"integrator": "photon"}, {"exposure": float("nan")}:
        with pytest.raises(ValueError):
            scene.render(**options)


def test_layers_accompany_the_color(tmp_path):
    scene = raykiln.Scene(BALL)
    layers = scene.render_layers(["depth", "albedo"])
    assert list(layers) == ["color", "albedo", "depth"]
    assert np.array_equal(layers["color"], scene.render(output="float"))
    assert np.array_equal(layers["depth"], scene.render(output="depth"))
    scene.save(tmp_path / "a.exr", layers=["normal"])
    assert b"normal.X" in (tmp_path / "a.exr").read_bytes()


def test_the_path_tracer_and_its_denoiser():
    furnace = {**BALL, "light": [], "world": {"sky": 1}}
    for options in {"noise": 0.01}, {"samples": 8, "denoise": True}:
        image = raykiln.render(furnace, integrator="path", output="float", **options)
        assert image[24, 32] == pytest.approx([0.5, 0, 0], abs=0.01)


def test_built_in_materials_and_environments_need_no_definition():
    def ball(**keys):
        balls = raykiln.spheres(np.zeros((1, 3)), 1, **keys)
        scene = {"world": {"environment": "studio"}, "object": [balls]}
        return raykiln.render(scene, size=(32, 32), samples=16, output="float")[12:20, 12:20].mean((0, 1))

    red, green, blue = ball(material="gold")
    assert red > green > blue
    assert ball(material="plastic", colors="blue").argmax() == 2
