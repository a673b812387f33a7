"""A warm run equals a cold one, and computes only what is new. Shown on one branch of the chain."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from running import BIN, ROOT, contents, raw_files, raw_rows, run, snakemake

from lowrank_audit.pipeline import store

TARGET = "figures/completion/fig3c.csv"


def build(folder, **fig3c):
    snakemake(folder, TARGET, config={"completion": {"fig3c": fig3c}})
    return contents(folder, "figures/**/*", "results/tables/**/*")


def test_a_to_b_to_a_with_two_values_swapped(tmp_path):
    a, b = {"eta": 0.1, "n_sigma": 0.2}, {"eta": 0.2, "n_sigma": 0.1}
    warm = tmp_path / "warm"
    first = build(warm, **a)
    second = build(warm, **b)
    assert second == build(tmp_path / "cold", **b) != first
    cached = raw_files(warm)
    assert build(warm, **a) == first
    shutil.rmtree(warm / ".snakemake")
    assert build(warm, **b) == second
    assert raw_files(warm) == cached


def test_a_larger_grid_and_more_trials_compute_only_the_rest(tmp_path):
    warm, larger = tmp_path / "warm", {"p": [0.3, 0.1], "beta0": [0.1, "1e-2", 1e-3], "trials": 5}
    build(warm, p=[0.1], beta0=[0.1, 1e-3], trials=3)
    before = raw_files(warm)
    assert build(warm, **larger) == build(tmp_path / "cold", **larger)
    after = raw_files(warm)
    assert before.items() <= after.items()
    assert len(raw_rows(after.keys() - before.keys())) == 2 * 3 * 5 - 2 * 3

    build(warm, p=[0.3], beta0=[0.01], trials=2)
    assert raw_files(warm) == after
    assert pd.read_csv(warm / TARGET).trials.tolist() == [2]

    assert "Would remove" in run([BIN / "lowrank-audit", "prune", warm, "--dry-run"]).stdout
    assert raw_files(warm) == after
    run([BIN / "lowrank-audit", "prune", warm, "--yes"])
    assert raw_files(warm).keys() == after.keys() - before.keys()
    again = snakemake(
        warm, TARGET, config={"completion": {"fig3c": {"p": 0.3, "beta0": 0.01, "trials": 2}}}
    )
    assert "Nothing to be done" in again.stdout


def test_committed_edited_or_damaged_files_are_rebuilt(tmp_path):
    (tmp_path / TARGET).parent.mkdir(parents=True)
    for kind in ("csv", "png", "pdf"):  # as in a download of the repository, without git
        name = Path(TARGET).with_suffix(f".{kind}")
        shutil.copy(ROOT / name, tmp_path / name)
    good = build(tmp_path)
    assert good[TARGET] != (ROOT / TARGET).read_bytes()

    (raw,) = raw_files(tmp_path)
    for path in (raw, tmp_path / "results/tables/completion/fig3c.parquet", tmp_path / TARGET):
        path.write_bytes(path.read_bytes()[:200])
    assert build(tmp_path) == good

    # Damage inside a file leaves its footer whole, so only the checksums can tell.
    data = bytearray(raw.read_bytes())
    data[60] ^= 0xFF
    raw.write_bytes(data)
    with pytest.raises(store.DamagedFileError):
        store.read(raw)
    (tmp_path / "results/tables/completion/fig3c.parquet").unlink()
    assert raw.name in snakemake(tmp_path, TARGET, succeeds=False).stdout
    assert build(tmp_path) == good
