"""How small must the start be? A ladder of β₀ along one direction, side by side on one problem."""

from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import descent_cost, draw, run_length
from lowrank_audit.explore.search import on_ladder
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _cost(n: int, p: float, beta0: list[float], eta: float, extra_steps: int, **_: Any) -> Cost:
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
    """The bracket of the largest β₀ from which descent ends within `tolerance` of ±x*."""
    problem, direction = draw(trial.rng(n=n, p=p, mu=mu), n, p, 0.0, 1.0, mu)
    steps = [run_length(n, size, eta, 1.0, extra_steps) for size in beta0]
    ends = algorithm.descend_side_by_side(problem.seen, np.outer(direction, beta0), eta, steps)
    errors = np.array([model.distance(x, problem.truth) for x in ends.T])
    low, high = on_ladder(beta0, int(np.sum(errors <= tolerance)))
    stable = on_ladder(beta0, int(np.isfinite(errors).sum())).low
    return {"low": low, "high": high, "largest_stable": stable}
