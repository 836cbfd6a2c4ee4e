"""Tubes, arrows, cells, isosurfaces, text and cutaways."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import raykiln
from numpy.typing import NDArray

# An orthographic view down the z axis, 4 units high, in which a surface shows exactly its color.
FLAT = {
    "camera": {"projection": "orthographic", "from": [0, 0, 10], "at": [0, 0, 0], "height": 4},
    "world": {"sky": 0, "ambient": 1},
    "light": [],
}
SHORT = np.array([[-1.0, 1, 0], [1, 1, 0]])
LONG = np.array([[-1.0, -1, 0], [0, -1, 0], [1, -1, 0]])
X, Y, Z = np.meshgrid(*[np.linspace(-2, 2, 41)] * 3, indexing="ij")
GRID: dict[str, Any] = {"origin": (-2, -2, -2), "spacing": 0.1}


def flat(*objects: dict[str, Any]) -> NDArray[Any]:
    return raykiln.render(FLAT | {"object": objects}, size=(65, 65), samples=16, output="float")


def at(image: NDArray[Any], x: float, y: float) -> Any:
    return pytest.approx(image[round(32 - y * 65 / 4), round(32 + x * 65 / 4)].tolist(), abs=0.02)


def area(image: NDArray[Any]) -> Any:
    return pytest.approx(16 * image[..., 0].mean(), rel=0.01)


def test_tubes_take_entries_for_lines_or_for_points() -> None:
    by_line = flat(raykiln.tubes([SHORT, LONG], [0.2, 0.4], ["red", "blue"]))
    assert at(by_line, 0, 1) == [1, 0, 0] and at(by_line, 0, -1) == [0, 0, 1]
    assert area(by_line) == 0.8 + np.pi * 0.04
    for radii, values in [([[0.2] * 2, [0.4] * 3], [[0, 0], [1, 1, 1]]), ([0.2] * 2 + [0.4] * 3, [0, 1])]:
        same = raykiln.tubes([SHORT, LONG], radii, values=values, cmap=["red", "blue"])  # type: ignore[arg-type]
        np.testing.assert_allclose(flat(same), by_line, atol=0.01)
    stacked = raykiln.tubes(np.stack([SHORT, -SHORT]), 0.2, values=[[0, 0], [1, 1]], cmap=["red", "blue"])
    assert at(flat(stacked), 0, -1) == [0, 0, 1]


def test_a_masked_point_splits_its_line() -> None:
    line = np.ma.masked_invalid([[x, 0, 0] for x in (-1.5, -1, np.nan, 1, 1.5)])
    assert area(flat(raykiln.tubes(line, 0.25, "white"))) == 2 * (0.25 + np.pi / 16)


def test_arrows_share_a_start_and_skip_zero_vectors() -> None:
    image = flat(
        raykiln.arrows((0, 0, 0), [[2, 0, 0], [0, 0, 0], [0, 2, 0]], ["red", "white", "blue"], radius=0.15)
    )
    assert at(image, 0.7, 0) == [1, 0, 0] and at(image, 0, 0.7) == [0, 0, 1]


def test_each_item_can_have_an_opacity() -> None:
    image = flat(raykiln.tubes([SHORT, LONG], 0.3, "red", opacity=[1, 0.5]))
    assert at(image, 0, 1) == [1, 0, 0] and at(image, 0, -1) == [0.75, 0, 0]


def test_the_forms_of_a_cell_agree() -> None:
    corners = flat(raykiln.cell([(-1, -1, 0), (1, 0.5, 1)], colors="white", radius=0.1))
    for vectors in [(2, 1.5, 1), np.diag([2, 1.5, 1])]:
        np.testing.assert_array_equal(
            flat(raykiln.cell(vectors, (-1, -1, 0), colors="white", radius=0.1)), corners
        )


def test_an_isosurface_is_indexed_by_x_y_z_and_matches_its_file(tmp_path: Path) -> None:
    field = np.asfortranarray((X - 0.5) ** 2 + 4 * Y**2 + Z**2, np.float32)
    image = flat(raykiln.isosurface(field, 1, "white", **GRID))
    assert area(image) == np.pi / 2 and at(image, 1.3, 0) == [1, 1, 1]
    np.save(tmp_path / "field.npy", field)
    from_file = {"isosurface": {"field": tmp_path / "field.npy", "level": 1} | GRID, "color": "white"}
    np.testing.assert_array_equal(flat(from_file), image)


def test_an_isosurface_takes_values_and_masks() -> None:
    field = np.ma.masked_where(Y > 1.05, Z)
    image = flat(raykiln.isosurface(field, 0.05, values=X, cmap=["red", "blue"], clim=(-1, 1), **GRID))
    assert (
        at(image, -1.5, 0) == [1, 0, 0] and at(image, 1.5, 0) == [0, 0, 1] and at(image, 0, 1.5) == [0, 0, 0]
    )


def test_a_level_without_a_surface_warns() -> None:
    with pytest.warns(raykiln.SceneWarning, match="range from -2 to 2"):
        flat(raykiln.isosurface(X, 3))


def test_labels_have_their_own_colors() -> None:
    image = flat(raykiln.text(["I", "I"], [(-1, 0, 0), (1, 0, 0)], 3, ["red", "blue"]))
    assert at(image, -1, 0) == [1, 0, 0] and at(image, 1, 0) == [0, 0, 1]


def test_a_cut_removes_the_side_that_it_names() -> None:
    atoms = raykiln.spheres([(-1, 0, 0), (1, 0, 0)], 0.8, ["white", "red"])
    sides: list[dict[str, Any]] = [
        {"normal": (1, 0, 0), "point": (1, 0, 0)},
        {"box": [(1, -2, -2), (3, 2, 2)]},
        {"solid": {"box": {"size": 4, "center": (3, 0, 0)}}},
    ]
    for side in sides:
        assert area(flat(raykiln.cut(atoms, **side))) == 1.5 * np.pi * 0.64
        assert area(flat(raykiln.cut([atoms], **side, invert=True))) == 0.5 * np.pi * 0.64


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("lines", lambda: raykiln.tubes([])),
        ("lines", lambda: raykiln.tubes(np.zeros((4, 2)))),
        ("lines[1]", lambda: raykiln.tubes([SHORT, LONG * np.nan])),
        ("radii", lambda: raykiln.tubes(LONG, [1, 2])),
        ("radii", lambda: raykiln.tubes(LONG, -1)),
        ("values", lambda: raykiln.tubes([SHORT, LONG], values=[[1, 2, 3], [1, 2]])),
        ("colors", lambda: raykiln.tubes(LONG, colors=["red", "blue"])),
        ("starts", lambda: raykiln.arrows(SHORT, LONG)),
        ("vectors", lambda: raykiln.arrows(SHORT, SHORT + np.inf)),
        ("radius", lambda: raykiln.arrows(SHORT, SHORT, radius=0)),
        ("vectors", lambda: raykiln.cell(np.zeros((3, 3)))),
        ("origin", lambda: raykiln.cell((1, 1, 1), (0, 0))),
        ("field", lambda: raykiln.isosurface(X[0])),
        ("field", lambda: raykiln.isosurface(X * np.nan)),
        ("values", lambda: raykiln.isosurface(X, values=X[1:])),
        ("spacing", lambda: raykiln.isosurface(X, spacing=(1, 0, 1))),
        ("cell", lambda: raykiln.isosurface(X, cell=np.ones((3, 3)))),
        ("cmap", lambda: raykiln.isosurface(X, cmap="viridis")),
        ("strings", lambda: raykiln.text(["a"], SHORT)),
        ("size", lambda: raykiln.text("a", size=0)),
        ("normal", lambda: raykiln.cut([], (0, 0, 0))),
        ("box", lambda: raykiln.cut([], box=LONG)),
    ],
)
def test_a_bad_argument_is_named(name: str, call: Callable[[], object]) -> None:
    with pytest.raises(ValueError, match=re.escape(f"`{name}`")):
        call()


def test_the_examples_in_the_manual_run() -> None:
    page = (Path(__file__).parents[2] / "docs/shapes.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})  # noqa: S102
