"""A run that only rounds differently leaves git's figures as they are."""

import subprocess
from pathlib import Path

import pytest
from PIL import Image

from lowrank_audit.pipeline.committed import keep_if_equal

FILES = [Path("figures/a.png"), Path("figures/a.pdf"), Path("figures/a.csv")]


def draw(shade, number):
    Image.new("RGB", (4, 4), (shade, 0, 0)).save(FILES[0])
    FILES[1].write_text(f"%PDF {shade} {number}")
    FILES[2].write_text(f"x\n{number}\n")


@pytest.mark.parametrize(
    ("shade", "number", "changed"),
    [(101, "0.50000000001", 0), (100, "0.501", 2), (200, "0.50000000001", 3)],
)
def test_only_rounding_is_undone(tmp_path, monkeypatch, shade, number, changed):
    monkeypatch.chdir(tmp_path)
    Path("figures").mkdir()
    draw(100, "0.5")
    subprocess.run("git init -q && git add figures", shell=True, check=True)
    draw(shade, number)
    keep_if_equal(FILES)
    assert len(subprocess.check_output(["git", "diff", "--name-only"]).split()) == changed
