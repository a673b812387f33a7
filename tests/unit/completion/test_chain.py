"""The heuristic model in chain.py, against its dense form, real descent and a prototype."""

import math

import numpy as np
import pandas as pd
import pytest
from unit.completion.simulated import table

from lowrank_audit.base.errors import InputError
from lowrank_audit.completion import chain
from lowrank_audit.completion.figures.large_n import least_power


def plain_chain(n, p, beta0, eta, g, size):
    """The model with dense matrices, on two chains of `size` sites each."""
    hop = math.sqrt((1 - p) / (n * p)) * (np.eye(size, k=1) + np.eye(size, k=-1))
    h = np.kron(np.eye(2), hop)
    u = np.eye(2 * size)[0]
    x = full = np.zeros(2 * size)
    x[: len(g)] = beta0 * g / math.sqrt(n)
    x[size] = beta0 * math.sqrt(1 - len(g) / n)
    deviations = []
    while full @ full <= 1 - 1 / math.log(n):
        deviations.append(np.linalg.norm(x - full) / np.linalg.norm(full))
        error = min(np.linalg.norm(x - u), np.linalg.norm(x + u))
        x = x - eta * ((x @ x) * x - u * (u @ x) - (1 - (u @ x) ** 2) * h @ x)
        full = full - eta * ((full @ full) * full - u * (u @ full))
    return {"deviation": max(deviations), "error": error}


SIGNALS = [0.8, -1.5, 1e-3]
REGIMES = [(300, 2, 0.09), (1e10, 3, 0.5), (1e100, 2, 0.09), (1e100, 1, 0.09)]


@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize(("n", "power", "eta"), REGIMES)
def test_the_fast_chain_is_the_plain_one(n, power, eta, signal):
    setting = n, math.log(n) ** power / n, n**-0.5, eta
    sites = chain.sites(*setting)
    g = np.append(signal, np.random.default_rng(0).standard_normal(sites - 1))
    assert chain.up_to_t2(*setting, g) == pytest.approx(plain_chain(*setting, g, sites), rel=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize(("n", "power", "eta"), REGIMES)
def test_a_longer_chain_hardly_changes_the_median_run(n, power, eta, signal):
    """At n = 300, up to one start in 20 changes by more than the 1% that is allowed here."""
    setting = n, math.log(n) ** power / n, n**-0.5, eta
    sites = chain.sites(*setting)
    rng = np.random.default_rng(0)
    changes = []
    for _ in range(7):
        g = np.append(signal, rng.standard_normal(sites - 1))
        fast = chain.up_to_t2(*setting, g)
        longer = plain_chain(*setting, g, 2 * sites)
        changes.append(max(abs(fast[name] / longer[name] - 1) for name in longer))
    assert np.median(changes) < 1e-2


def test_the_lanczos_basis_makes_h_tridiagonal_with_the_chains_weight():
    """A weight on the diagonal has a deviation of about 0.05, so several matrices are averaged."""
    n, p = 1000, 0.2
    rng = np.random.default_rng(0)
    weights = []
    for _ in range(8):
        seen = np.triu(rng.random((n, n)) < p)
        h = ((seen | seen.T) / p - 1) / n
        basis = chain.lanczos_basis(h.dot, np.full(n, n**-0.5), 6)
        np.testing.assert_allclose(basis @ basis.T, np.eye(6), atol=1e-12)
        weights.append(basis @ h @ basis.T / chain.coupling(n, p))
    expected = np.eye(6, k=1) + np.eye(6, k=-1)
    np.testing.assert_allclose(np.mean(weights, axis=0), expected, atol=0.15)


@pytest.mark.slow
def test_the_chain_is_within_a_tenth_of_descent_at_nine_settings():
    cells = table("large_n_check")
    assert len(cells) == 9
    np.testing.assert_allclose(cells.deviation, cells.descent_deviation, rtol=0.1)
    np.testing.assert_allclose(cells.error, cells.descent_error, rtol=0.1)


@pytest.mark.slow
def test_the_chain_agrees_with_an_independent_prototype():
    """The prototype's medians times √log n have an error like ours, and are rounded as shown."""
    reference = {
        2: ["2.58", "4.74", "8.98"],
        2.5: ["1.04", "1.44", "2.01"],
        3: ["0.47", "0.50", "0.512"],
        4: ["0.098", "0.060", "0.0337"],
    }
    cells = table("large_n", n=[1e10, 1e30, 1e100])
    for power, row in reference.items():
        for cell, text in zip(cells[cells.log_power == power].itertuples(), row, strict=True):
            root = math.sqrt(cell.log10_n * math.log(10))
            # A 95% interval is 3.92 standard errors wide.
            error = math.sqrt(2) * root * (cell.deviation_ci_high - cell.deviation_ci_low) / 3.92
            rounding = 0.5 * 10.0 ** -len(text.partition(".")[2])
            assert abs(root * cell.deviation - float(text)) < 3 * error + rounding
    assert least_power(cells) == pytest.approx(3, abs=0.1)


def test_at_the_theorems_own_sample_size_the_deviation_survives_rounding():
    """The bulk drifts by η/√(np) a step until the signal has grown by √n."""
    (cell,) = table("large_n", n=1e100, log_power=22, trials=21).itertuples()
    log_n = math.log(1e100)
    drift = 0.09 / log_n**11 * (log_n / 2 / math.log(1.09))
    assert cell.deviation / drift == pytest.approx(1, abs=0.05)


def least_power_of(sizes, powers):
    """`least_power` of deviations (log n)^(1 − a/2), which times √log n are level at a = 3."""
    rows = [(log_n, a, log_n ** (1 - a / 2)) for log_n in sizes for a in powers]
    return least_power(pd.DataFrame(rows, columns=["log10_n", "log_power", "deviation"]))


def test_the_least_power_is_interpolated_between_those_that_were_run():
    assert least_power_of([10, 20], [2, 4.5]) == pytest.approx(3)


@pytest.mark.parametrize(
    ("sizes", "powers"), [([10], [2, 4]), ([10, 20], [4, 5]), ([10, 20], [3.5])]
)
def test_no_least_power_is_given_unless_the_runs_bracket_it(sizes, powers):
    assert np.isnan(least_power_of(sizes, powers))


def test_a_power_that_needs_more_entries_than_there_are_is_refused():
    with pytest.raises(InputError, match="raise n or lower log_power"):
        table("large_n", log_power=22)
