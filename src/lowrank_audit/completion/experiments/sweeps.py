"""The experiments that sweep the start's size β₀: Figure 3c, and the recovery rates.

A trial draws one problem and one random direction. It runs gradient descent from β₀ times that
direction, for all the values of β₀ at once. `side_by_side="beta0"` tells the pipeline to pass them
together, so `beta0` is a list here. In that list None stands for the spectral start, the scaled top
eigenvector of the observed matrix. The `simulate` stage calls `fig3c` and `recovery`, which differ
only in their settings.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- λ (`lam`) is the eigenvalue of the true matrix.
- μ (`mu`) is the incoherence n‖u‖∞², which is 1 if all entries of the true unit vector u have the
  same absolute value.
- σ (`sigma`) is the standard deviation of the noise in an entry.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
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
    """The number of steps of the run from each β₀.

    A small start gets the steps that it needs to grow to the norm of the vector sought, and then
    `extra_steps` in which to converge.
    """
    steps = []
    for size in beta0:
        if size is None:
            steps.append(2 * extra_steps)  # The spectral start has no growth to wait for.
        else:
            steps.append(run_length(n, size, eta, lam, extra_steps))
    return steps


def sweep_cost(**cell: Any) -> Cost:
    """A trial's seconds and megabytes, for planning a run. The constants affect no result."""
    n, p = cell["n"], cell["p"]
    steps = _steps(**cell)
    # The runs' iterates are columns of one array, which is updated in one pass over the matrix. A
    # column is called a lane, and there are at least 4. When a short run ends, another takes over
    # its lane, so there are fewer lanes than runs.
    lanes = max(4, 0.8 * len(steps))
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
    last_iterates = algorithm.descend_side_by_side(problem.seen, np.array(starts).T, eta, steps)
    errors = np.array([model.distance(x, problem.truth) for x in last_iterates.T])
    return {
        "steps": steps,
        "error": errors,
        "diverged": diverged(errors, np.array(beta0, dtype=float), lam),
        "incoherence": problem.mu,
        # The number of rows of the matrix in which no entry is observed.
        "empty_rows": np.count_nonzero(np.diff(problem.seen.indptr) == 0),
    }


@experiment(cost=sweep_cost, side_by_side="beta0")
def fig3c(trial: Trial, **cell: Any) -> Rows:
    return sweep(trial.rng(n=cell["n"], p=cell["p"]), **cell)


@experiment(cost=sweep_cost, side_by_side="beta0")
def recovery(trial: Trial, **cell: Any) -> Rows:
    return sweep(trial.rng(n=cell["n"], p=cell["p"]), **cell)
