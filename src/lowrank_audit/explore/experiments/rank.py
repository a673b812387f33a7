"""Rank r: bisection on np against the condition number, the rank, and a rank set too high."""

import math
from itertools import islice
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import descent_cost, run_length
from lowrank_audit.explore.search import bisect
from lowrank_audit.paper import Cost, Rows, Trial, experiment

CHECK_EVERY = 20


def matrix_error(x: np.ndarray, truth: np.ndarray) -> float:
    """‖XXᵀ − X*X*ᵀ‖ in Frobenius norm, from small products alone. The ranks may differ.

    >>> matrix_error(np.array([[2.0, 0.0], [0.0, 0.0]]), np.array([[1.0], [0.0]]))
    3.0
    """
    own, true, mixed = (np.sum((a.T @ b) ** 2) for a, b in ((x, x), (truth, truth), (x, truth)))
    return float(np.sqrt(np.abs(own + true - 2 * mixed)))


def _steps(n: int, kappa: float, eta: float, extra_steps: int) -> int:
    """Everything about the weakest direction is κ times slower."""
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
    steps, passes = _steps(n, kappa, eta, extra_steps), 1 + math.ceil((r + surplus) / 4)
    probe = descent_cost(n, math.sqrt(math.prod(search)) / n, 0.3 * steps, passes=passes)
    return Cost(halvings * probe.seconds, descent_cost(n, search[1] / n, 0).megabytes)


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
    """The bracket of the np from which ‖XXᵀ − M*‖ falls to `tolerance` times λᵣ.

    The eigenvalues fall geometrically from 1 to 1/κ, and X has r + `surplus` columns.
    """
    cell = {"n": n, "kappa": kappa, "r": r, "surplus": surplus}
    rng = trial.rng(**cell)
    truth = model.gaussian_factors(n, np.geomspace(1, 1 / kappa, r).tolist(), rng)
    start = model.unit_start((n, r + surplus), rng) / n
    steps, allowed = _steps(n, kappa, eta, extra_steps), tolerance / kappa

    def enough(per_row: float) -> bool:
        seen = model.observe(truth, per_row / n, 0.0, trial.rng(**cell, np=per_row)).seen
        for x in islice(algorithm.descent(seen, start, eta), 0, steps + 1, CHECK_EVERY):
            error = matrix_error(x, truth)
            if error <= allowed or not math.isfinite(error):
                break
        return error <= allowed

    return bisect(enough, search[0], search[1], halvings)._asdict()
