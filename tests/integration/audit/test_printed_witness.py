"""A search in a real run, from the paper's code to the lines that reproduce its counterexample."""

import sys

import pandas as pd
import pytest
from running import BIN, run

PAPER = """
import numpy as np
from lowrank_audit.paper import Box, Claim, Exact, Paper, search

PAPER = Paper(settings={"gradients": {"T": [10, 60], "trials": 2}})

@search(over={"g": Box(-1, 1, "T")}, maximise="lhs / rhs")
def gradients(g, T):
    return {"lhs": (abs(g) / np.sqrt(np.arange(1, T + 1))).sum(), "rhs": 2 * np.linalg.norm(g)}

CLAIMS = [
    Claim(id=f"my-paper.at-{T}", statement="", source="stated", table="gradients_trials",
          where=f"T == {T}", check=Exact("lhs", "rhs"))
    for T in (10, 60)
]
"""


def test_a_witness_is_found_rechecked_and_printed_as_lines_that_run(project):
    # The printed lines must import the paper even though its name is no Python identifier.
    project.write("my-paper/paper.py", PAPER)
    project.run(papers=["./my-paper"])

    ledger = pd.read_csv("figures/claims.csv")
    assert list(ledger.verdict) == ["supported", "refuted"]
    # By Cauchy–Schwarz the worst ratio is half the root of the harmonic number.
    assert ledger.estimate[0] == pytest.approx(sum(1 / t for t in range(1, 11)) ** 0.5 / 2, 1e-3)
    assert "with 60 digits" in ledger.note[1]

    output = run([BIN / "lowrank-audit", "claims", "at-60"], cwd=project.folder).stdout
    lines = output.partition("counterexample:")[2].partition("\nFrom ")[0]
    script = lines.replace("print(", "sides = (") + "\nassert sides['lhs'] > sides['rhs']"
    run([sys.executable, "-c", script], cwd=project.folder)
    assert "import_module" in (project.folder / "results/report/index.html").read_text()
