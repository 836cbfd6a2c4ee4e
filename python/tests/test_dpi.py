import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import raykiln
from PIL import Image

CUBE = Path(__file__).parents[2] / "examples/cube.toml"
IMAGE = np.zeros((3, 4, 3), np.uint8)


def run(folder, *arguments):
    command = [sys.executable, "-m", "raykiln", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("extension", ["png", "tif", "jpg"])
def test_each_way_of_saving_stores_the_dpi(tmp_path, extension):
    raykiln.save(IMAGE, tmp_path / f"array.{extension}", dpi=300)
    raykiln.Scene(CUBE, size=(8, 8)).save(tmp_path / f"scene.{extension}", dpi=300)
    run(tmp_path, "render", CUBE, "--size=8x8", "--dpi=300", "-o", f"still.{extension}")
    run(tmp_path, "render", CUBE, "--size=8x8", "--dpi=300", "--frames=1", "-o", f"frame-#.{extension}")
    run(tmp_path, "render", CUBE, "--size=8x8", "--shard=1/1", "-o", "part.png")
    run(tmp_path, "merge", "part.png", "--dpi=300", "-o", f"merged.{extension}")
    for name in ("array", "scene", "still", "frame-1", "merged"):
        dpi = Image.open(tmp_path / f"{name}.{extension}").info["dpi"]
        assert list(map(float, dpi)) == pytest.approx([300, 300], abs=0.02)


def test_deep_and_transparent_images_store_a_fractional_dpi(tmp_path):
    for name, image in [("a.png", IMAGE.astype(np.uint16)), ("a.tif", np.zeros((3, 4, 4), np.uint8))]:
        raykiln.save(image, tmp_path / name, dpi=72.5)
        assert float(Image.open(tmp_path / name).info["dpi"][0]) == pytest.approx(72.5, abs=0.02)


def test_a_dpi_that_cannot_be_stored_is_refused(tmp_path):
    with pytest.raises(ValueError, match="only in PNG, TIFF and JPEG"):
        raykiln.save(IMAGE, tmp_path / "a.ppm", dpi=300)
    with pytest.raises(ValueError, match="expected a dpi from 1"):
        raykiln.Scene(CUBE).save(tmp_path / "a.png", dpi=float("nan"))
    assert "only in PNG" in run(tmp_path, "render", CUBE, "--dpi=300", "-o", "a.exr").stderr
    assert "only numbered images" in run(tmp_path, "render", CUBE, "--dpi=300", "-o", "a.gif").stderr
    assert not os.listdir(tmp_path)
