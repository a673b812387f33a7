"""The phase lengths and the theorem's conditions, against reference values."""

import math
from dataclasses import asdict, replace

import pytest

from lowrank_audit.completion.conditions import PARAMETERS, SAMPLE_SIZE, THEOREM
from lowrank_audit.completion.lengths import Setting, phases

FIGURE_3 = Setting(n=5000, p=0.1, mu=1, sigma=0.1 / 5000, beta0=1 / 5000, eta=0.1, lam=1)


@pytest.mark.parametrize(
    ("n", "eta", "t2_prime", "t2", "t_star"),
    [
        (500, 0.1, 66, 105, 93.2),
        (1000, 0.1, 76, 116, 103.6),
        (1000, 0.01, 735, 1129, 1036.2),
        (5000, 0.1, 100, 143, 127.8),
        (1e6, 0.1, 181, 228, 207.2),
        (1e100, 0.1, 3573, 3648, 3453.9),
    ],
)
def test_phase_lengths_match_the_reference_values(n, eta, t2_prime, t2, t_star):
    predicted = phases(replace(FIGURE_3.at(n), eta=eta))
    assert (predicted.lengths["T2_prime"], predicted.lengths["T2"]) == (t2_prime, t2)
    assert round(predicted.T_star, 1) == t_star


def test_the_lemmas_t1_comes_after_t2_until_n_is_huge():
    assert phases(replace(FIGURE_3, mu=14)).lengths["T1"] == 303
    assert phases(FIGURE_3.at(1e8)).phase_two_is_empty
    assert not phases(FIGURE_3.at(1e10)).phase_two_is_empty


@pytest.mark.parametrize(
    ("change", "name", "reason"),
    [
        ({"beta0": 1}, "T2_prime", "never"),
        ({"beta0": 100}, "T2", "diverges"),
        ({"eta": 1.5}, "T2", "does not settle"),
        ({"eta": 1e-9}, "T2", "more than"),
    ],
)
def test_a_missing_length_has_a_reason(change, name, reason):
    predicted = phases(replace(FIGURE_3, **change))
    assert predicted.lengths[name] is None
    assert reason in predicted.reasons[name]


def test_t2_is_the_last_crossing_from_a_large_start():
    assert phases(replace(FIGURE_3, beta0=1.2)).lengths["T2"] > 50


def test_conditions_match_the_reference_values():
    by_name = {
        condition.name: condition.examined(asdict(FIGURE_3), PARAMETERS) for condition in THEOREM
    }
    assert by_name["samples"].margin == pytest.approx(1.7e-18, rel=0.02, abs=0)
    assert by_name["step"].smallest_n == math.inf
    assert by_name["noise"].met
    all_observed = asdict(FIGURE_3) | {"p": 1}
    assert SAMPLE_SIZE.holds_from(all_observed, PARAMETERS) == pytest.approx(1.44283e44, rel=1e-5)
