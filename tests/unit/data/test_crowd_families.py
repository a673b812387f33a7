"""`auto` beside the majority and plain Dawid–Skene, on the benchmark's simulated crowds."""

from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from running import ROOT
from scipy import stats
from unit.chance import FALSE_ALARM

from lowrank_audit.data import crowd

SIMULATED = run_path(ROOT / "benchmarks" / "real_data_simulated.py")
CROWDS = SIMULATED["DEVELOPED_ON"] | SIMULATED["FRESH"]


def run_with_truth(folder, votes, true):
    votes.to_csv(folder / "votes.csv", index=False)
    pd.Series(true, name="label").to_csv(folder / "truth.csv", index_label="item")
    return crowd.run(folder / "votes.csv", truth=folder / "truth.csv")


def points_behind(folder, name, seeds):
    """A row for each seed, with the error of `auto` less the majority's and less Dawid–Skene's."""
    rows = []
    for seed in seeds:
        votes, true = CROWDS[name].draw(np.random.default_rng(seed))
        auto, majority, _ = run_with_truth(folder, votes, true).scores.values()
        plain = 100 * np.mean(SIMULATED["plain_dawid_skene"](votes) != true)
        rows.append([auto - majority, auto - plain])
    return np.array(rows)


@pytest.mark.parametrize("name", CROWDS)
@pytest.mark.slow
def test_auto_is_within_a_point_of_the_better(tmp_path, name):
    """A few draws can be over a point behind by chance. A t-test on fresh ones then decides."""
    draws = max(3, 1000 // CROWDS[name].items)
    if points_behind(tmp_path, name, range(draws)).mean(axis=0).max() > 1:
        fresh = points_behind(tmp_path, name, range(draws, draws + 50))
        p_values = stats.ttest_1samp(fresh, 1, alternative="greater").pvalue
        assert p_values.min() > FALSE_ALARM, fresh.mean(axis=0)


@pytest.mark.parametrize("seed", range(3))
def test_copies_are_named_and_experts_are_not(tmp_path, seed):
    copiers_and_experts = SIMULATED["Crowd"](16, 500, 8, 2, rings=(3,), odd=(0.2, 0.97))
    result = run_with_truth(tmp_path, *copiers_and_experts.draw(np.random.default_rng(seed)))
    named = [note for note in result.notes if "share their errors" in note]
    assert named == ["Counted as one worker, since they share their errors: '0', '1', '2'."]
    assert result.workers["accuracy"][:3].tolist() == pytest.approx([0.6] * 3, abs=0.1)
    assert result.workers["votes"].sum() == 4000
