"""Simulation for the study of how many samples matrix completion needs at rank r.

Each entry is observed with probability p. A trial bisects on np, the mean number of samples in a
row, for the threshold from which gradient descent recovers the matrix. The cells vary the condition
number κ, the rank, and the number of surplus columns in the fitted factor X. `tables/rank.py` fits
power laws to the thresholds.

The true n × n matrix is M* = X*X*ᵀ, and the code calls X* `truth`. λᵣ is its smallest non-zero
eigenvalue, and κ (`kappa`) is its largest over λᵣ. Descent has the step size `eta`, and there is no
noise.

`search` is the range that is searched, and `halvings` the number of bisections. A trial returns a
bracket: the interval from `low` to `high` that holds its threshold. It reaches 0 or infinity if the
threshold is outside the range searched. The `simulate` stage calls the `@experiment` function once
for each trial.
"""

import math
from itertools import islice
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import descent_cost, run_length
from lowrank_audit.explore.search import bisect
from lowrank_audit.paper import Cost, Rows, Trial, experiment

CHECK_EVERY = 20  # The error is computed only once in so many steps, to save time.


def matrix_error(x: np.ndarray, truth: np.ndarray) -> float:
    """‖XXᵀ − X*X*ᵀ‖ in Frobenius norm, without forming an n × n matrix. The ranks may differ.

    >>> matrix_error(np.array([[2.0, 0.0], [0.0, 0.0]]), np.array([[1.0], [0.0]]))
    3.0
    """
    squared_norm_of_fit = np.sum((x.T @ x) ** 2)
    squared_norm_of_truth = np.sum((truth.T @ truth) ** 2)
    inner_product = np.sum((x.T @ truth) ** 2)
    squared_error = squared_norm_of_fit + squared_norm_of_truth - 2 * inner_product
    return float(np.sqrt(np.abs(squared_error)))  # Rounding can make it slightly negative.


def _steps(n: int, kappa: float, eta: float, extra_steps: int) -> int:
    """The most iterations that a descent may take.

    That is the time for a start of norm 1/n to grow to full size, plus `extra_steps` to converge.
    The smallest eigenvalue is 1/κ, so in its direction both take about κ times as long.
    """
    return run_length(n, 1 / n, eta, 1 / kappa, math.ceil(kappa * extra_steps))


def _cost(
    n: int,
    kappa: float,
    r: int,
    surplus: int,
    search: list[float],
    halvings: int,
    eta: float,
    extra_steps: int,
    **_: Any,
) -> Cost:
    """A rough estimate for planning. Its constants affect no result."""
    low, high = search
    typical_steps = 0.3 * _steps(n, kappa, eta, extra_steps)  # Most runs end early.
    # The gradient handles four columns of X at a time, so its cost grows with each group of four.
    passes = 1 + math.ceil((r + surplus) / 4)
    typical_run = descent_cost(n, math.sqrt(low * high) / n, typical_steps, passes=passes)
    return Cost(halvings * typical_run.seconds, descent_cost(n, high / n, 0).megabytes)


@experiment(cost=_cost)
def rank(
    trial: Trial,
    n: int,
    kappa: float,
    r: int,
    surplus: int,
    search: list[float],
    halvings: int,
    eta: float,
    extra_steps: int,
    tolerance: float,
) -> Rows:
    """Bracket the np from which ‖XXᵀ − M*‖ falls to `tolerance` times λᵣ.

    The eigenvalues fall geometrically from 1 to 1/κ, and X has r + `surplus` columns.
    """
    cell = {"n": n, "kappa": kappa, "r": r, "surplus": surplus}
    rng = trial.rng(**cell)
    truth = model.gaussian_factors(n, np.geomspace(1, 1 / kappa, r).tolist(), rng)
    start = model.unit_start((n, r + surplus), rng) / n  # Each column has a norm near 1/n.
    steps = _steps(n, kappa, eta, extra_steps)
    allowed_error = tolerance / kappa

    def recovers(samples_per_row: float) -> bool:
        sample_rng = trial.rng(**cell, np=samples_per_row)
        problem = model.observe(truth, samples_per_row / n, 0.0, sample_rng)
        for x in islice(algorithm.descent(problem.seen, start, eta), 0, steps + 1, CHECK_EVERY):
            error = matrix_error(x, truth)
            if error <= allowed_error:
                return True
            if not math.isfinite(error):
                break
        return False

    low, high = search
    return bisect(recovers, low, high, halvings)._asdict()
