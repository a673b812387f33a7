"""Simulation for the study "How small must the start be?", about rank-1 completion.

A trial draws one problem and one direction, and runs gradient descent from each size β₀ of start
along that direction. `tables/start_size.py` fits laws to the largest β₀ that succeeds.

The start is descent's first iterate, and β₀ is about its norm. The matrix is n × n, with the
eigenvalue 1 and no noise. x* is the vector sought, `mu` its incoherence, p the sampling rate and
`eta` the step size. A trial returns a bracket: the interval from `low` to `high` that holds the
largest β₀ that succeeds. `low` is 0 if no β₀ that was tried succeeds, and `high` is infinite if all
do. The `simulate` stage calls `start_size` once for each trial.
"""

from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import descent_cost, draw, run_length
from lowrank_audit.explore.search import on_ladder
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _cost(n: int, p: float, beta0: list[float], eta: float, extra_steps: int, **_: Any) -> Cost:
    """A rough estimate for planning. Its constants affect no result."""
    steps = sum(run_length(n, size, eta, 1.0, extra_steps) for size in beta0)
    return descent_cost(n, p, steps / len(beta0), lanes=len(beta0), passes=0)


@experiment(cost=_cost)
def start_size(
    trial: Trial,
    n: int,
    p: float,
    mu: float,
    beta0: list[float],
    eta: float,
    extra_steps: int,
    tolerance: float,
) -> Rows:
    """Bracket the largest β₀ from which descent ends within `tolerance` of ±x*.

    `largest_stable` is the largest β₀ from which descent does not diverge.
    """
    problem, direction = draw(trial.rng(n=n, p=p, mu=mu), n, p, sigma=0.0, lam=1.0, mu=mu)
    steps = [run_length(n, size, eta, 1.0, extra_steps) for size in beta0]
    starts = np.outer(direction, beta0)  # One column for each β₀.
    final_iterates = algorithm.descend_side_by_side(problem.seen, starts, eta, steps)
    errors = np.array([model.distance(x, problem.truth) for x in final_iterates.T])
    # `beta0` must be increasing. If m of the runs succeed, the bracket is from its m-th value to
    # the next, whichever runs those were. That keeps one stray result from deciding the bracket.
    succeeds = on_ladder(beta0, int(np.sum(errors <= tolerance)))
    stays_finite = on_ladder(beta0, int(np.isfinite(errors).sum()))
    return {"low": succeeds.low, "high": succeeds.high, "largest_stable": stays_finite.low}
