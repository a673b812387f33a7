"""The experiments that sweep the start's size β₀: Figure 3c, and the recovery rates.

A trial draws one problem and one direction, and runs descent from all its values of β₀ together.
So `beta0` is a list here, in which None stands for the spectral start.
"""

from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.experiments.common import descent_cost, draw, run_length
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _steps(
    n: int, beta0: list[float | None], eta: float, lam: float, extra_steps: int, **_: Any
) -> list[int]:
    """The length of each run."""
    steps = []
    for size in beta0:
        if size is None:
            steps.append(2 * extra_steps)  # The spectral start has no growth to wait for.
        else:
            steps.append(run_length(n, size, eta, lam, extra_steps))
    return steps


def sweep_cost(**cell: Any) -> Cost:
    n, p = cell["n"], cell["p"]
    steps = _steps(**cell)
    lanes = max(4, 0.8 * len(steps))  # Short runs take turns in a lane.
    seconds, megabytes = descent_cost(n, p, max(steps), lanes, passes=0)
    if None in cell["beta0"]:
        seconds += 3e-3 + 1e-7 * n**2 * p  # For the spectral start's eigenvector.
    return Cost(seconds, megabytes)


def sweep(
    rng: np.random.Generator,
    n: int,
    p: float,
    sigma: float,
    beta0: list[float | None],
    eta: float,
    lam: float,
    extra_steps: int,
    mu: float | None = None,
) -> Rows:
    """A row for each β₀, with the error at which descent ends."""
    problem, direction = draw(rng, n, p, sigma, lam, mu)
    starts = []
    for size in beta0:
        if size is None:
            starts.append(algorithm.spectral_start(problem.seen, rng))
        else:
            starts.append(size * direction)
    steps = _steps(n, beta0, eta, lam, extra_steps)
    ends = algorithm.descend_side_by_side(problem.seen, np.array(starts).T, eta, steps)
    errors = np.array([model.distance(x, problem.truth) for x in ends.T])
    return {
        "steps": steps,
        "error": errors,
        "diverged": diverged(errors, np.array(beta0, dtype=float), lam),
        "incoherence": problem.mu,
        "empty_rows": np.count_nonzero(np.diff(problem.seen.indptr) == 0),
    }


@experiment(cost=sweep_cost, side_by_side="beta0")
def fig3c(trial: Trial, **cell: Any) -> Rows:
    return sweep(trial.rng(n=cell["n"], p=cell["p"]), **cell)


@experiment(cost=sweep_cost, side_by_side="beta0")
def recovery(trial: Trial, **cell: Any) -> Rows:
    return sweep(trial.rng(n=cell["n"], p=cell["p"]), **cell)
