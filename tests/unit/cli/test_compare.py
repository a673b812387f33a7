"""`compare`, which `make check-figures` uses to find the numbers and verdicts that moved."""

import shutil

import pandas as pd
import pytest
from running import SMOKE

from lowrank_audit.cli.maintenance import compare
from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline import store


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("0.25", "0.25000000001", None),
        ("0.25", "0.2501", "row 2 (a), estimate: 0.25 became 0.2501"),
        ("supported", "refuted", "verdict: supported became refuted"),
        ("a,supported,0.25\n", "", "2 rows became 1"),
    ],
)
def test_comparing_figures_reports_what_moved(tmp_path, old, new, reported):
    text = "id,verdict,estimate\na,supported,0.25\n"
    for name, content in (("committed", text), ("rebuilt", text.replace(old, new))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "claims.csv").write_text(content)
    moved, _ = compare.folders(tmp_path / "committed", tmp_path / "rebuilt", explore=False)
    assert [reported in line for line in moved] == [True] if reported else not moved


def test_a_changed_verdict_comes_first_however_much_else_moved(tmp_path):
    for name, (value, last) in {"old": (1, "supported"), "new": (2, "refuted")}.items():
        rows = {"id": range(100), "verdict": ["supported"] * 99 + [last], "estimate": value}
        store.write_csv(pd.DataFrame(rows), tmp_path / name / "claims.csv")
    moved, _ = compare.folders(tmp_path / "old", tmp_path / "new", explore=False)
    assert moved[0].endswith("(99), verdict: supported became refuted")


def test_comparing_figures_notices_a_broken_kernel(tmp_path, monkeypatch):
    from lowrank_audit.completion.kernels import simd
    from lowrank_audit.in_process import compute_tables

    def write(name):
        (table,) = compute_tables(Config.load(SMOKE), ["completion/fig3c"]).values()
        store.write_csv(table, tmp_path / name / "fig3c.csv")
        return compare.folders(tmp_path / "committed", tmp_path / name, explore=False)[0]

    assert write("committed") == write("again") == []
    sound = simd.step_lanes
    monkeypatch.setattr(simd, "step_lanes", lambda *a: sound(*a[:4], a[4] * 1.001, *a[5:]))
    assert any("mean_error" in line for line in write("broken"))
    shutil.rmtree(tmp_path / "again")
    assert (
        "missing from" in compare.folders(tmp_path / "committed", tmp_path / "again", False)[0][0]
    )
