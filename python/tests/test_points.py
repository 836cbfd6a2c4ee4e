import numpy as np
import pytest
import raykiln
from ase.build import molecule
from ase.data import covalent_radii
from ase.data.colors import jmol_colors
from ase.io import write

LATTICE = np.mgrid[:6, :6, :6].reshape(3, -1).T * 4
ALBEDO = {"output": "albedo", "size": (48, 48), "samples": 1, "view": "iso", "up": "z"}


@pytest.mark.parametrize("points", [LATTICE, LATTICE.astype(np.float32), LATTICE.tolist(), LATTICE[::-1] / 1])
def test_spheres_without_radii_touch(points):
    assert np.array_equal(raykiln.spheres(points)["spheres"], raykiln.spheres(points, 2)["spheres"])


def test_masked_points_do_not_affect_the_radius():
    points = np.ma.masked_where(np.arange(18).reshape(6, 3) > 5, [[0, 0, 0], [6, 0, 0], *np.eye(4, 3)])
    assert raykiln.spheres(points)["spheres"][:, 3].tolist() == [3, 3]


def test_a_file_from_numpy_looks_like_its_arrays(tmp_path):
    random = np.random.default_rng(0)
    points, colors = random.normal(size=(500, 3)), random.random((500, 3))
    np.savetxt(tmp_path / "a.xyz", np.hstack([points, colors]))
    expected = raykiln.render(raykiln.spheres(points, colors=colors), **ALBEDO)
    assert raykiln.render(tmp_path / "a.xyz", **ALBEDO) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("format", ["xyz", "extxyz"])
def test_a_molecule_from_ase_has_its_colors_and_radii(tmp_path, format):
    atoms = molecule("CH3COCl")
    write(tmp_path / "a.xyz", atoms, format=format)
    spheres = raykiln.spheres(atoms.positions, covalent_radii[atoms.numbers], jmol_colors[atoms.numbers])
    expected = raykiln.render(spheres, **ALBEDO)
    assert raykiln.render(tmp_path / "a.xyz", **ALBEDO) == pytest.approx(expected, abs=0.01)
