"""A search for the n, step size and start that come nearest to breaking the bounds on T2′ and T2.

An optimiser maximises the left side of each bound over its right side, and
`claims/fully_observed.py` checks the worst case that it finds.

Each `Box` is the range of one input, and `calls` is the optimiser's budget of evaluations. The
start has the norm β₀ = 1 / n^start_power, and its component along u is
β₀ (log n)^alignment_power / √n. `eta_lam` is ηλ. The `simulate` stage runs the search.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- x̃, the fully observed sequence, is descent with every entry observed and no noise.
- T2 is the iteration by which the iterate has come near ±x*, and ends the proof's Phase II.
- T2′ (`T2_prime`) is the last iteration at which ‖x̃‖² is still below λ/(64 log n).
"""

import math

from lowrank_audit.completion import lengths
from lowrank_audit.paper import Box, Rows, search


@search(
    over={
        "log10_n": Box(3, 30),
        "eta_lam": Box(0.02, 0.1),
        "start_power": Box(0.25, 2),
        "alignment_power": Box(-0.5, 0.5),
    },
    maximise="left / right",
    calls=900,
)
def worst_start(
    log10_n: float, eta_lam: float, start_power: float, alignment_power: float, inequality: str
) -> Rows:
    """The two sides of the bound that `inequality` names, at λ = 1.

    "lemma" is Lemma 4.1's bound on the number of iterations from T2′ to T2. "t2-prime" and "t2" are
    Appendix C's bounds on T2′ and on T2.
    """
    n = 10 ** float(log10_n)
    eta = float(eta_lam)
    beta0 = n ** -float(start_power)
    start = lengths.aligned_start(n, beta0, float(alignment_power))
    ends = lengths.fully_observed_phases(n, beta0, eta, lam=1, start=start).lengths
    t2_prime = math.nan if ends["T2_prime"] is None else ends["T2_prime"]
    t2 = math.nan if ends["T2"] is None else ends["T2"]

    lemma_steps = 6 * math.log(math.log(n)) / math.log1p(eta)
    sides = {
        "lemma": {"left": t2 + 1 - t2_prime, "right": lemma_steps},
        "t2-prime": {"left": t2_prime, "right": 64 * math.log(n) / eta},
        "t2": {"left": t2, "right": lengths.growth_time(n, beta0, eta, lam=1) + lemma_steps},
    }
    return sides[inequality]
