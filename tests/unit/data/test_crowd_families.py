"""`auto` beside the majority and plain Dawid–Skene, on the benchmark's simulated crowds."""

from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from running import ROOT

from lowrank_audit.data import crowd

SIMULATED = run_path(ROOT / "benchmarks" / "real_data_simulated.py")
CROWDS = SIMULATED["DEVELOPED_ON"] | SIMULATED["FRESH"]


def run_with_truth(folder, votes, true):
    votes.to_csv(folder / "votes.csv", index=False)
    pd.Series(true, name="label").to_csv(folder / "truth.csv", index_label="item")
    return crowd.run(folder / "votes.csv", truth=folder / "truth.csv")


@pytest.mark.parametrize("name", CROWDS)
@pytest.mark.slow
def test_auto_is_within_a_point_of_the_better(tmp_path, request, name):
    if name == "a third copy six votes in ten":
        request.applymarker(pytest.mark.xfail(reason="so loose a ring is not found", strict=True))
    errors = []
    for seed in range(max(3, 1000 // CROWDS[name].items)):
        votes, true = CROWDS[name].draw(np.random.default_rng(seed))
        auto, majority, _ = run_with_truth(tmp_path, votes, true).scores.values()
        plain = 100 * np.mean(SIMULATED["plain_dawid_skene"](votes) != true)
        errors.append([auto, majority, plain])
    auto, *others = np.mean(errors, axis=0)
    assert auto <= min(others) + 1


@pytest.mark.parametrize("seed", range(3))
def test_copies_are_named_and_experts_are_not(tmp_path, seed):
    copiers_and_experts = SIMULATED["Crowd"](16, 500, 8, 2, rings=(3,), odd=(0.2, 0.97))
    result = run_with_truth(tmp_path, *copiers_and_experts.draw(np.random.default_rng(seed)))
    named = [note for note in result.notes if "share their errors" in note]
    assert named == ["Counted as one worker, since they share their errors: '0', '1', '2'."]
    assert result.workers["accuracy"][:3].tolist() == pytest.approx([0.6] * 3, abs=0.1)
    assert result.workers["votes"].sum() == 4000
