"""The experiments behind the figure `large_n`, on the heuristic model of descent in `chain.py`.

`large_n` runs the model at sizes that cannot be simulated. `large_n_check` compares it with real
descent at sizes that can.

The model writes the iterate in two short orthonormal bases, called chains, whose vectors are called
sites. `g` holds the start's coordinates on the first chain, scaled to be standard normal.
`log_power` is the a of np = (log n)ᵃ. It only labels the cell, since p is given too.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- μ (`mu`) is the incoherence n‖u‖∞², and σ (`sigma`) the standard deviation of the noise.
- Ω is the set of observed entries, and P_Ω sets all others to zero. With the noise E, the observed
  matrix is M° = P_Ω(M* + E)/p, and H = M° − M* is its error.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- T2 is the iteration by which the iterate x has come near ±x*. The `up_to_t2` functions stop there.
- The *error* is the distance from x to the nearer of ±x*. The *deviation* is ‖x − x̃‖/‖x̃‖, where x̃
  is descent from the same start with every entry observed and no noise.
"""

import math
from typing import Any

from lowrank_audit.completion import chain
from lowrank_audit.completion.experiments import gaps
from lowrank_audit.completion.experiments.common import draw, run_length
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _chain_cost(n: float, p: float, beta0: float, eta: float, **_: Any) -> Cost:
    """A trial's seconds, for planning a run. The constants are rough, and affect no result."""
    return Cost(1e-4 + 1e-8 * run_length(n, beta0, eta, lam=1) * chain.sites(n, p, beta0, eta))


@experiment(cost=_chain_cost)
def large_n(trial: Trial, n: float, log_power: float, p: float, beta0: float, eta: float) -> Rows:
    """Run the model from a random start, and return its largest deviation and its last error.

    All cells share a trial's draws, so that sampling error does not bend the figure's lines.
    """
    g = trial.rng().standard_normal(chain.sites(n, p, beta0, eta))
    return chain.up_to_t2(n, p, beta0, eta, g)


@experiment(cost=lambda **cell: gaps.cost_up_to_t2(**cell, lam=1, left_out=0))
def large_n_check(
    trial: Trial, n: int, log_power: float, p: float, beta0: float, eta: float
) -> Rows:
    """Run descent, and the model from the same start.

    The first chain is u, Hu, H²u, … made orthonormal. x₀ is independent of H, so its coordinates g
    on that chain are standard normal here too. `left_out=0` asks for no leave-one-out sequences.
    """
    problem, start = draw(trial.rng(n=n, p=p), n, p, sigma=0, lam=1, mu=1)
    real, _ = gaps.up_to_t2(problem, start, beta0, eta, lam=1, left_out=0)
    u = problem.u
    observed = problem.seen.product()
    site_count = chain.sites(n, p, beta0, eta)
    # The function multiplies a vector by H.
    basis = chain.lanczos_basis(lambda v: observed(v) - u * (u @ v), u, site_count)
    g = basis @ start * math.sqrt(n)
    return chain.up_to_t2(n, p, beta0, eta, g) | {
        "descent_deviation": real["relative_deviation"],
        "descent_error": real["error"],
    }
