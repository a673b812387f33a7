"""Many starts side by side on one problem: Figure 3c and the recovery rates."""

from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.experiments.common import descent_cost, draw, run_length
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _steps(
    n: int, beta0: list[float | None], eta: float, lam: float, extra_steps: int, **_: Any
) -> list[int]:
    """The spectral start, None, has no growth to wait for; it gets twice the extra steps."""
    return [run_length(n, b, eta, lam, extra_steps) if b else 2 * extra_steps for b in beta0]


def sweep_cost(**cell: Any) -> Cost:
    steps = _steps(**cell)
    seconds, megabytes = descent_cost(cell["n"], cell["p"], max(steps), max(4, 0.8 * len(steps)), 0)
    return Cost(
        seconds + (3e-3 + 1e-7 * cell["n"] ** 2 * cell["p"]) * (None in cell["beta0"]), megabytes
    )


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
    """Where descent ends from each β₀ times one direction, or from the spectral start."""
    problem, direction = draw(rng, n, p, sigma, lam, mu)
    starts = [b * direction if b else algorithm.spectral_start(problem.seen, rng) for b in beta0]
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


@experiment(cost=sweep_cost, side_by_side="beta0", added={"mu": None})
def fig3c(trial: Trial, **cell: Any) -> Rows:
    return sweep(trial.rng(n=cell["n"], p=cell["p"]), **cell)


@experiment(cost=sweep_cost, side_by_side="beta0")
def recovery(trial: Trial, **cell: Any) -> Rows:
    return sweep(trial.rng(n=cell["n"], p=cell["p"]), **cell)
