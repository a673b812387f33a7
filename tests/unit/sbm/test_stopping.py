"""The heat maps' rule: a cell whose first graphs agree gets no more."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lowrank_audit import simulate
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import Trial
from lowrank_audit.sbm import tables
from lowrank_audit.sbm.experiments import recovery

FIRST, ALL = 4, 12
PLANES = {
    "line": {"n": 60, "k": 2, "p": 0.95, "q": 0.01},
    "pq": {"n": 60, "k": 2, "p": [0.12, 0.35, 0.45], "q": 0.1},
    "nk": {"n": 60, "k": 2, "p": 0.99, "q": 0.01},
}


def trials(first_trials=FIRST, count=ALL, **options):
    recovery._run_trial.cache_clear()
    return simulate("sbm/recovery", **PLANES, first_trials=first_trials, trials=count, **options)


def test_only_heat_map_cells_whose_first_trials_agree_stop_early():
    full, stopped = trials(None), trials()
    kept = []
    for (plane, _), cell in full.groupby(["plane", "p"], sort=False):
        agree = len(cell.head(FIRST)[list(recovery.OUTCOMES)].drop_duplicates()) == 1
        kept.append(cell.head(FIRST if agree and plane != "line" else ALL))
    assert {len(cell) for cell in kept[1:]} == {FIRST, ALL}
    expected = pd.concat(kept, ignore_index=True).drop(columns="first_trials")
    pd.testing.assert_frame_equal(stopped.drop(columns="first_trials"), expected)


def test_the_result_does_not_depend_on_what_the_cache_held(tmp_path):
    for count in (FIRST - 1, FIRST + 2):
        trials(count=count, cache=tmp_path)
    pd.testing.assert_frame_equal(trials(cache=tmp_path), trials())


@pytest.mark.parametrize("p", PLANES["pq"]["p"])
def test_a_job_with_only_a_late_trial_decides_as_the_others(p):
    def last_of(numbers):
        recovery._run_trial.cache_clear()
        cell = PLANES["pq"] | {"p": p, "plane": "pq", "first_trials": FIRST}
        return [recovery.recovery.function(Trial(1, "test", i), **cell) for i in numbers][-1]

    assert last_of([ALL]) == last_of(range(ALL + 1))


def test_the_intervals_cover_every_rate_at_least_as_often_as_they_claim():
    """Build a cell for each way that the rule can end, and weight it by its probability."""
    first_stage, second_stage = 10, 54
    total = first_stage + second_stage
    rate = np.linspace(0.001, 0.999, 999)[:, None]

    # An ending is (successes, trials). A cell that goes on has had a success and a failure.
    endings = [(0, first_stage), (first_stage, first_stage)]
    endings += [(successes, total) for successes in range(1, total)]
    cell = {"n": 100, "k": 2, "q": 0.001, "plane": "pq", "first_trials": first_stage}
    cell |= {"inside": np.nan, "across": np.nan}
    rows = pd.DataFrame(
        cell | {"p": (i + 1) / 100, "clear_cut": trial < successes}
        for i, (successes, size) in enumerate(endings)
        for trial in range(size)
    )
    table = tables.clear_cut.function(rows, Config.load().audit)

    after_going_on = sum(
        stats.binom.pmf(early, first_stage, rate)
        * stats.binom.pmf(np.arange(1, total) - early, second_stage, rate)
        for early in range(1, first_stage)
    )
    chance = np.hstack([(1 - rate) ** first_stage, rate**first_stage, after_going_on])
    np.testing.assert_allclose(chance.sum(axis=1), 1)
    covers = (table.ci_low.to_numpy() <= rate) & (rate <= table.ci_high.to_numpy())
    assert (chance * covers).sum(axis=1).min() >= 0.95
