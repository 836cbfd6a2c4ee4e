"""Shapes from arrays: opacity, color maps, large tables and the checks of arguments."""

import pickle

import numpy as np
import pytest
import raykiln
from raykiln import _arrays, _colors
from raykiln._colormaps import COLORMAPS

POINTS = np.array([[-1.0, 0, 0], [0, 0, 0], [1, 0, 0]])
TRIANGLE = np.array([[-1.0, -1, 0], [2, -1, 0], [-1, 2, 0]])
MATTE = {"specular": 0, "color": 1}


def middle(shape):
    """The linear color at the origin, under white ambient light and against a blue sky."""
    scene = {
        "camera": {"from": [0, 0, 9], "at": [0, 0, 0], "fov": 1},
        "world": {"sky": [0, 0, 1], "ambient": 1},
        "light": [],
        "object": [shape],
    }
    return raykiln.render(scene, size=(9, 9), samples=1, output="float")[4, 4]


@pytest.mark.parametrize(
    "paint",
    [
        {"colors": "red", "opacity": 0.2},
        {"colors": "#ff000033"},
        {"colors": (1.0, 0, 0, 0.4), "opacity": 0.5},
        {"colors": ["lime", "#ff000033", (0.0, 0.0, 1.0)]},
        {"colors": np.array([[0, 0, 0, 255], [255, 0, 0, 51], [0, 0, 0, 0]], np.uint8)},
        {"colors": "red", "opacity": [1, 0.2, 0]},
        {"values": [0, 1, 0], "cmap": ["white", "red"], "opacity": [1, 0.2, 0]},
        {"values": [0, 1, 0], "cmap": lambda t: np.outer(t, [1, 0, 0, 0.2])},
    ],
)
def test_alpha_and_opacity_blend(paint):
    half = np.array([0, 0.5, 0])
    for shape in (
        raykiln.spheres(POINTS, 0.4, **paint),
        raykiln.cylinders(POINTS - half, POINTS + half, 0.4, **paint),
        raykiln.cones(POINTS - half, POINTS + half, 0.4, **paint),
    ):
        assert middle(shape) == pytest.approx([1 - 0.8**2, 0, 0.8**2], abs=1e-3)


def test_the_alphas_of_a_mesh_blend():
    rgba = np.array([[1.0, 0, 0, 0.1], [1, 0, 0, 0.2], [1, 0, 0, 0.6]])
    vertices = np.vstack([TRIANGLE, TRIANGLE + 9])
    for shape in (
        raykiln.mesh(TRIANGLE, [[0, 1, 2]], rgba),
        raykiln.mesh(TRIANGLE, [[0, 1, 2]], rgba, material=MATTE),
        raykiln.mesh(TRIANGLE, [[0, 1, 2]], "red", opacity=rgba[:, 3]),
        raykiln.mesh(vertices, [[0, 1, 2], [3, 4, 5]], face_colors=[(1.0, 0, 0, 0.3), "blue"]),
        raykiln.mesh(vertices, [[0, 1, 2], [3, 4, 5]], face_values=[1, 2], cmap=["red", "blue"], opacity=0.3),
    ):
        assert middle(shape) == pytest.approx([0.3, 0, 0.7], abs=1e-3)


def test_a_cone_narrows_to_its_end_radius():
    cone = raykiln.cones([[0, -1, 0]], [[0, 1, 0]], 1, end_radii=0.5)
    scene = {"camera": {"from": [0, 0, 9], "at": [0, 0, 0]}, "object": [cone]}
    assert raykiln.render(scene, size=(9, 9), output="depth")[4, 4] == pytest.approx(9 - 0.75, abs=1e-3)


@pytest.mark.parametrize("name", [*COLORMAPS, "viridis_r", "RdBu_r"])
def test_color_maps_agree_with_matplotlib(name):
    matplotlib = pytest.importorskip("matplotlib")
    values = np.random.default_rng(0).uniform(-3, 8, 5000)
    colormap = matplotlib.colormaps[name]
    expected = colormap(matplotlib.colors.Normalize(-2, 7)(values)) * 255
    assert abs(_colors.map_values(values, name, (-2, 7)) - expected).max() < 2.5
    assert abs(_colors.map_values(values, colormap, (-2, 7)) - expected).max() <= 0.5


def test_values_span_the_color_map_by_default():
    rows = raykiln.spheres(POINTS, 1, values=[3, 5, 9], cmap=["red", "blue"])["spheres"]
    assert rows[[0, 2], 4:].tolist() == [[1, 0, 0], [0, 0, 1]]
    rows = raykiln.spheres(POINTS, 1, values=np.ma.masked_invalid([3, 5, np.nan]), cmap="gray")["spheres"]
    assert rows[:, 4:].tolist() == [[0, 0, 0], [1, 1, 1]]


def test_masks_leave_items_out():
    mask = np.ma.masked_equal([0.5, 2, 1], 2)
    for paint in {"opacity": mask}, {"values": mask}, {"colors": np.ma.column_stack([mask] * 4)}:
        shape = raykiln.spheres(POINTS, 0.4, **paint)
        assert shape["spheres"][:, 0].tolist() == [-1, 1]
        assert middle(shape).tolist() == [0, 0, 1]
    assert middle(raykiln.spheres(np.ma.masked_all((3, 3)), 1, values=[1, 2, 3])).tolist() == [0, 0, 1]
    vertices = np.ma.masked_invalid(np.vstack([TRIANGLE, [np.nan] * 3]))
    assert raykiln.mesh(vertices, [[0, 1, 2], [0, 1, 2, 3]])["mesh"]["faces"] == [[0, 1, 2]]


def test_a_large_table_is_read_in_place_and_pickled_as_a_copy(monkeypatch):
    random = np.random.default_rng(0)
    points, colors = random.normal(size=(20_000, 3)).astype(np.float32), random.random((20_000, 4))
    expected = raykiln.render({"object": [raykiln.spheres(points, 0.05, colors)]}, size=(32, 24), samples=1)
    monkeypatch.setattr(_arrays, "MANY_ROWS", 100)
    source = {"object": [raykiln.spheres(points, 0.05, colors)]}
    assert np.array_equal(raykiln.render(source, size=(32, 24), samples=1), expected)
    scene = raykiln.Scene(source, size=(32, 24))
    points[:], colors[:] = 0, 0
    assert np.array_equal(pickle.loads(pickle.dumps(scene)).render(samples=1), expected)


def test_a_shape_ignores_later_edits_to_its_arrays():
    points = POINTS.copy()
    shape = raykiln.spheres(points, 0.4, "red")
    points += 9
    assert middle(shape) == pytest.approx([1, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("centers", np.zeros((0, 3))),
        ("centers", np.zeros((3, 2))),
        ("centers", [[0, 0, 0], [1, 1]]),
        ("centers", POINTS * [1, np.nan, 1]),
        ("centers", POINTS * 1j),
        ("radii", [1, 2]),
        ("radii", -1),
        ("radii", np.inf),
        ("radii", "large"),
        ("colors", ["red", "blue"]),
        ("colors", "rde"),
        ("colors", []),
        ("colors", np.full((3, 3), 2.0)),
        ("colors", np.zeros((3, 5))),
        ("colors", (255, 0, 0, 1)),
        ("values", [1, 2]),
        ("values", [1, 2, np.nan]),
        ("opacity", 1.5),
        ("opacity", [1, 0]),
        ("cmap", "virdis"),
        ("cmap", ["red"]),
        ("cmap", lambda t: t),
        ("clim", (1, 0)),
        ("clim", (0, np.nan)),
    ],
)
def test_an_error_names_its_argument(name, value):
    arguments = {"centers": POINTS, "radii": 1} | ({"values": [1, 2, 3]} if name in ("cmap", "clim") else {})
    with pytest.raises(ValueError, match=f"`{name}`"):
        raykiln.spheres(**arguments | {name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("faces", []),
        ("faces", [0, 1, 2]),
        ("faces", [[0, 1]]),
        ("faces", [[0, 1, 3]]),
        ("faces", [[0, 1, -1]]),
        ("faces", [[0, 1, 1.5]]),
        ("normals", POINTS[:2]),
        ("uvs", POINTS),
        ("face_colors", ["red", "blue"]),
        ("face_values", [1, 2]),
    ],
)
def test_an_error_in_a_mesh_names_its_argument(name, value):
    with pytest.raises(ValueError, match=f"`{name}`"):
        raykiln.mesh(**{"vertices": TRIANGLE, "faces": [[0, 1, 2]], name: value})
