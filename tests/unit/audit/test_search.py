"""The search for an inequality's worst input."""

import math
import sys

import numpy as np
import pandas as pd
import pytest
from running import BIN, run

from lowrank_audit.config.settings import Config
from lowrank_audit.paper import Box, Exact, InputError, Trial, search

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


def judged(function, over, maximise="lhs / rhs", **options):
    found = search(over, maximise, calls=1500, **options)(function)
    table = pd.DataFrame(found.measure(Trial(0, "mine/f", number)) for number in range(3))
    return Exact("lhs", "rhs")(table, Config.load().audit, 1e-4), table


def test_a_witness_is_found_rechecked_and_printed_as_lines_that_run(tmp_path):
    (tmp_path / "my-paper").mkdir()
    (tmp_path / "my-paper/paper.py").write_text(PAPER)
    tool = BIN / "lowrank-audit"
    run([tool, "run", ".", "--config", "papers=[./my-paper]"], cwd=tmp_path)
    ledger = pd.read_csv(tmp_path / "figures/claims.csv")
    assert list(ledger.verdict) == ["supported", "refuted"]
    # By Cauchy–Schwarz the worst ratio is half the root of the harmonic number.
    assert ledger.estimate[0] == pytest.approx(sum(1 / t for t in range(1, 11)) ** 0.5 / 2, 1e-3)
    assert "with 60 digits" in ledger.note[1]
    lines = run([tool, "claims", "at-60"], cwd=tmp_path).stdout.partition("counterexample:")[2]
    script = lines.partition("\nFrom ")[0].replace("print(", "sides = (")
    run([sys.executable, "-c", script + "\nassert sides['lhs'] > sides['rhs']"], cwd=tmp_path)
    assert "import_module" in (tmp_path / "results/report/index.html").read_text()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: {"lhs": np.log(1 + x), "rhs": x},
        lambda x: {"lhs": math.log(1 + x), "rhs": x},
        lambda x: {"lhs": 1 - np.cos(x), "rhs": x * x / 2},
        lambda x: {"lhs": np.log(1 + float(x)), "rhs": float(x)},
        lambda x: {"lhs": np.linalg.slogdet(np.diag([1 + x, 1]))[1], "rhs": x},
    ],
)
def test_a_violation_that_rounding_made_refutes_nothing(function):
    found, table = judged(function, {"x": Box(0, 1)})
    assert found.held
    assert (table.lhs / table.rhs).max() > 0.99


def test_a_function_that_takes_no_higher_precision_still_refutes_and_says_so():
    def weyl(a, e):
        moved = np.sort(np.linalg.eigvals(a + e).real) - np.sort(np.linalg.eigvals(a).real)
        return {"lhs": np.abs(moved).max(), "rhs": np.linalg.norm(e, 2)}

    found, _ = judged(weyl, {"a": Box(-1, 1, (2, 2)), "e": Box(-1, 1, (2, 2))})
    assert found.held is False
    assert "inputs close by" in found.summary


def test_a_narrow_violation_is_found_beside_a_case_of_equality():
    @search({"x": Box(0, 1, 20)}, "lhs / rhs")
    def shapiro(x):
        return {"lhs": 10, "rhs": np.sum(x / (np.roll(x, -1) + np.roll(x, -2)))}

    with np.errstate(all="ignore"):
        table = pd.DataFrame(shapiro.measure(Trial(0, "mine/f", number)) for number in range(3))
    assert Exact("lhs", "rhs")(table, Config.load().audit, 1e-4).held is False


def test_the_witness_is_simple_and_meets_the_constraint():
    def power(x, n):
        return {"lhs": 1 + n * x, "rhs": (1 + x) ** n}

    over = {"x": Box(-5, 5), "n": Box(1, 9, whole=True)}
    assert judged(power, over, "lhs - rhs", subject_to="x >= -1")[0].held
    found, table = judged(power, over, "lhs - rhs")
    assert found.held is False
    assert set(table.n) == {3}
    assert (table.x == table.x.round()).all()


@pytest.mark.parametrize(
    ("over", "message"),
    [(lambda: {"g": Box(1, 0)}, "in order"), (lambda: {"g": Box(0, 1, "T")}, "names T")],
)
def test_a_mistake_in_a_box_is_named(over, message):
    with pytest.raises(InputError, match=message):
        judged(lambda g: {"lhs": 0, "rhs": 1}, over())
