"""The main job from an installed package. It downloads packages: `make test-install`."""

import os
import shutil
import sys

import pandas as pd
import pytest
from running import ROOT, SMOKE, contents, run


@pytest.mark.install
def test_a_wheel_and_a_git_url_both_do_the_main_job(tmp_path):
    run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT])
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    (tmp_path / "smoke.yaml").write_bytes(SMOKE.read_bytes())
    outside = {"cwd": tmp_path, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    figures = []
    for name, source in (("wheel", wheel), ("git", f"git+{ROOT.as_uri()}")):
        programs = tmp_path / f"{name} env" / "bin"
        run([sys.executable, "-m", "venv", programs.parent])
        run(
            [
                programs / "python",
                "-m",
                "pip",
                "install",
                "-q",
                "-c",
                ROOT / "requirements.txt",
                source,
            ],
            **outside,
        )
        tool = programs / "lowrank-audit"
        assert "published ledger" in run([tool, "claims"], **outside).stdout
        run([tool, "run", name, "--configfile", "smoke.yaml"], **outside)
        assert (tmp_path / name / "results/report/index.html").exists()
        assert len(list(programs.parent.glob("lib/*/site-packages/lowrank_audit/py.typed"))) == 1
        figures.append(contents(tmp_path / name, "figures/**/*.csv"))
    assert "figures/claims.csv" in figures[0]
    assert figures[0] == figures[1]

    # A paper's folder, far from any checkout.
    shutil.copytree(ROOT / "examples/wigner", tmp_path / "wigner")
    run([tool, "run", "spiked", "--config", "papers=[./wigner]"], **outside)
    ledger = pd.read_csv(tmp_path / "spiked/figures/claims.csv")
    assert list(ledger.verdict) == ["supported"] * 6
    assert list(pd.read_csv(tmp_path / "spiked/figures/proof_steps.csv").holds) == [True]
    assert "Wigner" in (tmp_path / "spiked/results/report/index.html").read_text()
    run([tool, "new", "fresh"], **outside)
    assert "mean_error" in run([tool, "tables", "fig3c"], **outside).stdout
