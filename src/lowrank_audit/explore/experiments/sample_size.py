"""Simulation for the study "How many samples are really needed?", about rank-1 completion.

A trial bisects on np, the mean number of samples in a row, for the point from which gradient
descent gets every entry right. Descent starts from a small random vector or from the spectral
estimate. `tables/sample_size.py` fits laws to the results.

The matrix is n × n, with the eigenvalue 1 and no noise. `truth` is the vector sought, `mu` its
incoherence (n times its largest squared entry), and `eta` the step size. The spectral estimate is
the scaled top eigenvector of the observed matrix.

`search` is the range of np that is searched, and `halvings` the number of bisections. A trial
returns a bracket: the interval from `low` to `high` that holds its threshold. The `simulate` stage
calls the `@experiment` function once for each trial."""

import math
from itertools import islice
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import descent_cost, run_length
from lowrank_audit.explore.search import bisect
from lowrank_audit.paper import Cost, Rows, Trial, experiment

CHECK_EVERY = 10  # The error is computed only once in so many steps, to save time.


def worst_entry_error(x: np.ndarray, truth: np.ndarray) -> float:
    """The largest relative error of an entry, for whichever of x and −x makes that smaller.

    >>> worst_entry_error(np.array([-1.0, -3.0]), np.array([1.0, 4.0]))
    0.25
    """
    ratios = x / truth
    return float(min(np.abs(ratios - 1).max(), np.abs(ratios + 1).max()))


def recovers(
    problem: model.Problem, start: np.ndarray, eta: float, steps: int, tolerance: float
) -> bool:
    """Whether every entry comes within the tolerance in so many steps of gradient descent."""
    for x in islice(algorithm.descent(problem.seen, start, eta), 0, steps + 1, CHECK_EVERY):
        error = worst_entry_error(x, problem.truth)
        if error <= tolerance:
            return True
        if not math.isfinite(error):
            break
    return False


def _cost(
    n: int, search: list[float], halvings: int, eta: float, extra_steps: int, **_: Any
) -> Cost:
    """A rough estimate for planning. Its constants affect no result."""
    low, high = search
    typical_steps = 0.22 * run_length(n, 1 / n, eta, 1.0, extra_steps)  # Most runs end early.
    typical_run = descent_cost(n, math.sqrt(low * high) / n, typical_steps)
    return Cost(halvings * typical_run.seconds, descent_cost(n, high / n, 0).megabytes)


@experiment(cost=_cost)
def sample_size(
    trial: Trial,
    n: int,
    mu: float,
    start: str,
    search: list[float],
    halvings: int,
    eta: float,
    extra_steps: int,
    tolerance: float,
) -> Rows:
    """Bracket the np from which descent gets every entry right within `tolerance`.

    The seeds leave out `start`, so the random and the spectral start see the same problems. They
    also get the same number of steps.
    """
    rng = trial.rng(n=n, mu=mu)
    truth = model.two_level_direction(n, mu, rng)
    # The random start has a norm near 1/n. `run_length` counts the steps that such a start needs to
    # grow to the norm of `truth`, and adds `extra_steps` for it to converge.
    random_start = model.unit_start(n, rng) / n
    steps = run_length(n, 1 / n, eta, 1.0, extra_steps)

    def is_enough(samples_per_row: float) -> bool:
        sample_rng = trial.rng(n=n, mu=mu, np=samples_per_row)
        problem = model.observe(truth, samples_per_row / n, 0.0, sample_rng)
        if start == "random":
            return recovers(problem, random_start, eta, steps, tolerance)
        spectral_start = algorithm.spectral_start(problem.seen, sample_rng)
        return recovers(problem, spectral_start, eta, steps, tolerance)

    low, high = search
    return bisect(is_enough, low, high, halvings)._asdict()
