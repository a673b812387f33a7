"""A user's own paper gets its steps decided by the workflow."""

import subprocess
import sys
from pathlib import Path

import pandas as pd

SNAKEFILE = Path(__file__).parents[3] / "Snakefile"
PAPER = """
from lowrank_audit.audit.conditions import Requirement
from lowrank_audit.paper import Claim, Paper
from lowrank_audit.proofs import Statement, Step

PAPER = Paper(theorem="theorem-1")
CONDITIONS = [Requirement("theorem-1", "size", "n * p >= log(n)**5", hidden_constant=True)]
CLAIMS = [Claim(id="mine.theorem-1", statement="It converges.", source="unreadable")]
STATEMENTS = [Statement("theorem-1")]
STEPS = [
    Step(id="mine.step.a", within="theorem-1", inequality="n * p >= log(n)**3", given=CONDITIONS),
    Step(id="mine.step.b", within="theorem-1", says="=A1"),
]
"""


def test_a_users_paper(tmp_path):
    def steps(paper):
        (tmp_path / "mine" / "paper.py").write_text(paper)
        command = [sys.executable, "-m", "snakemake", "-j1", "-s", SNAKEFILE, "-d", tmp_path]
        command += ["--configfile", tmp_path / "config.yaml", "--", "figures/proof_steps.csv"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(tmp_path / "figures" / "proof_steps.csv", keep_default_na=False)

    (tmp_path / "mine").mkdir()
    (tmp_path / "config.yaml").write_text("papers: [./mine]")
    first = steps(PAPER)
    assert list(first)[:7] == ["id", "paper", "within", "given", "step", "holds", "spare_logs"]
    assert first[["holds", "spare_logs", "says"]].to_numpy().tolist() == [
        ["True", "2", ""],
        ["", "", "'=A1"],
    ]
    assert pd.read_parquet(tmp_path / "results" / "proofs" / "powers.parquet").least[0] == 3
    assert steps(PAPER.replace("**5", "**2")).holds[0] == "False"
