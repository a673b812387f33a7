"""Any value may be a setting and reaches the trial as written; no returned column is lost."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.audit.values import evaluate
from lowrank_audit.base.errors import InputError


@pytest.mark.parametrize(
    ("grid", "labels"),
    [
        ("[(64, 32), (128, 64)]", ["(64, 32)", "(128, 64)"]),
        ("[[1, 2], [3]]", ["[1, 2]", "[3]"]),
        ("[np.zeros(2), np.arange(2)]", ["[0.0, 0.0]", "[0, 1]"]),
        ("[{'lr': 0.1, 'rule': 'adam'}, {}]", ["{lr: 0.1, rule: adam}", "{}"]),
        ("[np.tanh, abs, lambda x: x, lambda x: -x]", ["tanh", "abs", "lambda", "lambda #4"]),
        ("[None, 'l1', 0.1, 1, '2']", ["None", "l1", "0.1", "1", "2"]),
        ("[stats.norm(), stats.t(df=3)]", ["norm()", "t(df=3)"]),
        ("[2**127 - 1, 2**127]", [str(2**127 - 1), str(2**127)]),
        ("[str(HERE / 'a/x.csv'), str(HERE.parent / 'x.csv')]", ["a/x.csv", "../x.csv"]),
    ],
)
def test_any_value_arrives_as_written_under_a_label(project, grid, labels):
    body = """
    trial.rng(n=n)
    same = lambda v: v is n or (type(v), repr(v)) == (type(n), repr(n))
    return {'place': [*map(same, GRID)].index(True)}
    """
    project.experiment(body, f"from scipy import stats\nGRID = {grid}", "'n': GRID")
    table = project.trials(cached=False, trials=1)
    assert list(table.n) == labels
    assert list(table.place) == list(range(len(labels)))
    assert list(evaluate(f"n == '{labels[1]}'", table)) == list(table.place == 1)
    if "HERE" not in grid:
        assert list(project.trials(cached=False, trials=1, n=[labels[1]]).place) == [1]


def test_a_config_adds_a_tuple_and_a_trial_cannot_spoil_a_vector(project):
    body = "others['start'] += 1\nreturn {'x': others['start'][0], 'kind': type(n).__name__}"
    project.experiment(body, "", "'n': [(1, 2)], 'start': [np.zeros(2)]", "discrete=True")
    table = project.trials(n=[[1, 2], [3, 4]])
    assert (set(table.x), set(table.kind), len(table)) == ({1}, {"tuple"}, 6)


def test_a_huge_or_infinite_setting_stays_whole(project):
    project.experiment("return {'x': repr(n)}", settings="'n': [10**30, 5, np.inf]")
    table = project.trials(trials=1)
    assert list(table.x) == [str(10**30), "5", "inf"]
    assert list(table.n) == [1e30, 5, np.inf]
    assert project.trials(cached=False, trials=1, n="1e31").x[0] == str(10**31)


def test_no_column_is_lost(project):
    project.experiment("return {'piece': 7, 'n': n, 'note': None if trial.number else 'first'}")
    assert list(project.trials().fillna("").iloc[1]) == [0, 2, 1, 7, ""]
    project.experiment("return {'n': n + 1}")
    with pytest.raises(InputError, match="returns 'n', which is a setting too"):
        project.trials(cached=False)


@pytest.mark.parametrize(("first", "then"), [([1], [1, 0.5]), ([1, 0.5], [1]), ([1, 3], [3, 1])])
def test_a_table_does_not_depend_on_the_caches_history(project, first, then):
    project.experiment("return {'x': 2 * n, 'big': n > 2 or None}", "", "'n': [1]", "discrete=True")
    project.trials(n=first)
    pd.testing.assert_frame_equal(project.trials(n=then), project.trials(cached=False, n=then))
