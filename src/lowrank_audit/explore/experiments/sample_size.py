"""How many samples are needed? Bisection on np, from a small random start or the spectral one."""

import math
from itertools import islice
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import descent_cost, run_length
from lowrank_audit.explore.search import bisect
from lowrank_audit.paper import Cost, Rows, Trial, experiment

CHECK_EVERY = 10


def worst_entry(x: np.ndarray, truth: np.ndarray) -> float:
    """The largest error of an entry, relative to that entry, under the better sign.

    >>> worst_entry(np.array([-1.0, -3.0]), np.array([1.0, 4.0]))
    0.25
    """
    ratios = x / truth
    return float(min(np.abs(ratios - 1).max(), np.abs(ratios + 1).max()))


def recovers(
    problem: model.Problem, start: np.ndarray, eta: float, steps: int, tolerance: float
) -> bool:
    for x in islice(algorithm.descent(problem.seen, start, eta), 0, steps + 1, CHECK_EVERY):
        error = worst_entry(x, problem.truth)
        if error <= tolerance or not math.isfinite(error):
            break
    return error <= tolerance


def _cost(
    n: int, search: list[float], halvings: int, eta: float, extra_steps: int, **_: Any
) -> Cost:
    steps = run_length(n, 1 / n, eta, 1.0, extra_steps)
    probe = descent_cost(n, math.sqrt(math.prod(search)) / n, 0.22 * steps)  # most runs end early
    return Cost(halvings * probe.seconds, descent_cost(n, search[1] / n, 0).megabytes)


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
    """The bracket of the np from which descent gets every entry right within `tolerance`.

    Both starts see the same problems, and get the same number of steps.
    """
    rng = trial.rng(n=n, mu=mu)
    truth, small = model.two_level_direction(n, mu, rng), model.unit_start(n, rng) / n
    steps = run_length(n, 1 / n, eta, 1.0, extra_steps)

    def enough(per_row: float) -> bool:
        rng = trial.rng(n=n, mu=mu, np=per_row)
        problem = model.observe(truth, per_row / n, 0.0, rng)
        x0 = small if start == "random" else algorithm.spectral_start(problem.seen, rng)
        return recovers(problem, x0, eta, steps, tolerance)

    return bisect(enough, search[0], search[1], halvings)._asdict()
