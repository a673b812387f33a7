"""The search for an inequality's worst input."""

import math

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.config.settings import Config
from lowrank_audit.paper import Box, Exact, InputError, Trial, search


def search_and_judge(function, over, maximise="lhs / rhs", **options):
    """Return the finding of lhs ≤ rhs on three restarts, and their table."""
    experiment = search(over, maximise, calls=1500, **options)(function)
    table = pd.DataFrame(experiment.measure(Trial(0, "mine/f", number)) for number in range(3))
    return Exact("lhs", "rhs")(table, Config.load().audit, 1e-4), table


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
    finding, table = search_and_judge(function, {"x": Box(0, 1)})
    assert finding.held
    assert (table.lhs / table.rhs).max() > 0.99


def test_a_function_that_takes_no_higher_precision_still_refutes_and_says_so():
    def weyl(a, e):
        moved = np.sort(np.linalg.eigvals(a + e).real) - np.sort(np.linalg.eigvals(a).real)
        return {"lhs": np.abs(moved).max(), "rhs": np.linalg.norm(e, 2)}

    finding, _ = search_and_judge(weyl, {"a": Box(-1, 1, (2, 2)), "e": Box(-1, 1, (2, 2))})
    assert finding.held is False
    assert "inputs close by" in finding.summary


@pytest.mark.slow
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
    assert search_and_judge(power, over, "lhs - rhs", subject_to="x >= -1")[0].held
    finding, table = search_and_judge(power, over, "lhs - rhs")
    assert finding.held is False
    assert set(table.n) == {3}
    assert (table.x == table.x.round()).all()


@pytest.mark.parametrize(
    ("over", "message"),
    [(lambda: {"g": Box(1, 0)}, "in order"), (lambda: {"g": Box(0, 1, "T")}, "names T")],
)
def test_a_mistake_in_a_box_is_named(over, message):
    with pytest.raises(InputError, match=message):
        search_and_judge(lambda g: {"lhs": 0, "rhs": 1}, over())
