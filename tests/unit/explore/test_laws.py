"""The search, the medians and the fit, on thresholds whose law is known."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from unit.chance import fewest_by_chance

from lowrank_audit.explore.laws import Term, fit_law
from lowrank_audit.explore.search import bisect
from lowrank_audit.explore.thresholds import bracket_quantile, cell_thresholds


def bracket_of(threshold, search, halvings):
    return bisect(lambda x: x >= threshold, *search, halvings)


@pytest.mark.parametrize("threshold", [0.5, 1.01, 7.0, 63.0, 100.0])
def test_bisection_brackets_the_threshold_or_says_on_which_side_it_lies(threshold):
    low, high = bracket_of(threshold, (1, 64), 6)
    assert low < threshold <= high
    if 1 < threshold < 64:
        assert high / low == pytest.approx(64 ** (1 / 64))
    else:
        assert (low, high) in [(0, 1), (64, math.inf)]


def test_quantiles_of_coarse_brackets_are_those_of_the_thresholds():
    exact = np.random.default_rng(0).lognormal(2, 1, 4000)
    low, high = np.transpose([bracket_of(threshold, (2, 32), 3) for threshold in exact])
    for share in (0.25, 0.5, 0.75):
        assert bracket_quantile(low, high, share) == pytest.approx(np.quantile(exact, share), 0.03)
    assert bracket_quantile(low, high, 0.01) == 0
    assert bracket_quantile(low, high, 0.99) == math.inf


def test_the_median_of_two_distant_brackets_lies_midway():
    assert bracket_quantile([1, 8], [2, 16], 0.5) == pytest.approx(4)


def law_of(threshold, noise=0.1, seed=0, search=(1e-3, 1e6), trials=5, halvings=10):
    """Fit C nᵃ kᵇ to trials scattered about `threshold(n, k)`. `noise` may be a function of k."""
    rng = np.random.default_rng(seed)
    rows = []
    for n, k in itertools.product((100, 200, 400, 800, 3200), (1, 2, 4, 8)):
        sigma = noise(k) if callable(noise) else noise
        for trial_threshold in threshold(n, k) * rng.lognormal(0, sigma, trials):
            low, high = bracket_of(trial_threshold, search, halvings)
            rows.append({"n": n, "k": k, "low": low, "high": high})
    cells = cell_thresholds(pd.DataFrame(rows), ["n", "k"])
    return fit_law("law", cells, [Term("n", np.log(cells.n)), Term("k", np.log(cells.k))], 0.95)


def law_that_predicts(threshold, **design):
    """The first of ten fits that predicts the size left out, as 19 in 20 should."""
    laws = [law_of(threshold, seed=seed, **design) for seed in range(10)]
    predicting = [law for law in laws if law.held_out_ok]
    assert len(predicting) >= fewest_by_chance(10, 0.95)
    return predicting[0]


@pytest.mark.slow
def test_intervals_cover_a_true_law_and_it_passes_about_as_often_as_they_promise():
    laws = [law_of(lambda n, k: 3 * n**0.5 / k, seed=seed) for seed in range(150)]
    fewest = fewest_by_chance(150, 0.95)
    for truth, estimates in (
        (0.5, [law.exponents[0] for law in laws]),
        (-1, [law.exponents[1] for law in laws]),
        (3, [law.constant for law in laws]),
    ):
        assert sum(estimate.low <= truth <= estimate.high for estimate in estimates) >= fewest
        assert np.median([estimate.high - estimate.low for estimate in estimates]) < abs(truth)
    assert sum(law.held_out_ok for law in laws) >= fewest
    assert sum(law.fit_ok for law in laws) >= fewest


@pytest.mark.slow
@pytest.mark.parametrize(
    "design",
    [{"noise": lambda k: 0.03 * k, "trials": 11}, {"noise": 0.02, "halvings": 6, "trials": 11}],
    ids=["unequal noise", "coarse brackets"],
)
def test_a_true_law_is_seldom_said_to_misfit(design):
    def fit_at(seed):
        # The constant moves with the seed, so the thresholds fall anywhere within their brackets.
        return law_of(lambda n, k: (3 + seed) * n**0.3 / k**0.7, seed=seed, **design)

    laws = [fit_at(seed) for seed in range(100)]
    assert sum(law.fit_ok for law in laws) >= fewest_by_chance(100, 0.95)


def test_a_law_that_misfits_its_cells_does_not_pass_though_it_predicts_the_size_left_out():
    law = law_that_predicts(lambda n, k: n**0.5 * (1.3 if k in (2, 4) else 1), trials=11)
    assert law.fit_p < 0.001
    assert not law.passes and law.verdict == "misfits its cells"
    assert "more than their noise explains" in law.fit


def test_a_censored_cell_among_the_sizes_fitted_can_make_it_misfit():
    law = law_that_predicts(lambda n, k: 1e9 if (n, k) == (200, 2) else 100)
    assert not law.passes and "a censored cell is off" in law.fit


def test_two_trials_a_cell_cannot_show_that_a_law_fits():
    law = law_that_predicts(lambda n, k: n**0.5, trials=2)
    assert not law.passes and "too few trials" in law.verdict


def test_the_size_left_out_does_not_move_the_fit_and_can_fail_it():
    true = law_of(lambda n, k: n**0.5)
    bent = law_of(lambda n, k: n**0.5 * (1.4 if n == 3200 else 1))
    assert bent.exponents == true.exponents
    assert not bent.held_out_ok
    assert "n = 3,200" in bent.held_out and "it fails" in bent.held_out


def test_a_law_too_vague_to_fail_does_not_pass():
    bumps = {200: 8, 400: 8, 3200: 8**0.5}
    law = law_of(lambda n, k: 100 * bumps.get(n, 1), noise=0.01)
    assert not law.held_out_ok
    assert "cannot tell whether it holds" in law.held_out


def test_misses_that_cancel_in_the_mean_still_fail_the_law():
    law = law_of(lambda n, k: 100 * ({1: 3, 8: 1 / 3}.get(k, 1) if n == 3200 else 1))
    assert "it fails" in law.held_out and not law.held_out_ok


@pytest.mark.parametrize("censored", [[8], [1, 2, 4, 8]])
@pytest.mark.parametrize("beyond", [1e-9, 1e9])
def test_a_censored_cell_that_contradicts_the_law_fails_it(censored, beyond):
    law = law_of(lambda n, k: beyond if n == 3200 and k in censored else 100)
    assert "off at least" in law.held_out and "it fails" in law.held_out


def test_censored_cells_are_kept_and_counted():
    law = law_that_predicts(lambda n, k: 10.0 * k**2, search=(20, 300))
    assert law.cells.groupby("k").censored.first().tolist() == ["below", "no", "no", "above"]
    assert law.cells.groupby("k").bound.first().dropna().tolist() == [20, 300]
    assert "In 10 of the 20 cells" in law.held_out


def test_with_nothing_to_fit_the_law_cannot_tell():
    law = law_of(lambda n, k: 1e9)
    assert math.isnan(law.exponents[0].value) and not law.held_out_ok
    assert "cannot tell" in law.held_out and "20 of the 20" in law.held_out
