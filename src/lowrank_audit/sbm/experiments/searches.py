"""Numerical searches for counterexamples to the paper's deterministic inequalities.

Each function returns the two sides of an inequality left ≤ right. The simulate stage maximises
left / right over the inputs in the given boxes, and claims/searched.py judges the worst inputs.

`calls` limits how often a search evaluates its function. In `worst_blocks`, n vertices form k
clusters, of which the largest has s₁. The edge probability is p inside a cluster and q across, and
λ₁ is the largest eigenvalue of the mean adjacency matrix.
"""

import numpy as np
from numpy.linalg import eigvalsh, norm

from lowrank_audit.paper import Box, Rows, search


def _lower_triangle(numbers: np.ndarray) -> np.ndarray:
    """Make a 3 × 3 lower triangle of the first six numbers. `eigvalsh` reads it as symmetric."""
    matrix = np.zeros((3, 3))
    matrix[np.tril_indices(3)] = numbers.ravel()[:6]
    return matrix


@search(
    over={"first": Box(-1, 1, (2, 4)), "second": Box(-1, 1, (2, 4))},
    maximise="left / right",
    calls=4500,
)
def worst_matrices(first: np.ndarray, second: np.ndarray, inequality: str) -> Rows:
    """Evaluate Proposition 2.1 ("product"), 2.2 ("weyl") or C.1 ("shares")."""
    if inequality == "product":
        # ‖AB‖₂→∞ ≤ ‖A‖₂→∞ ‖B‖, where the 2→∞ norm is the length of the longest row.
        return {
            "left": norm(first @ second.T, axis=1).max(),
            "right": norm(first, axis=1).max() * norm(second, 2),
        }
    a = _lower_triangle(first)
    if inequality == "weyl":
        # Adding E moves no eigenvalue by more than ‖E‖.
        e = _lower_triangle(second)
        return {
            "left": np.abs(eigvalsh(a + e) - eigvalsh(a)).max(),
            "right": np.abs(eigvalsh(e)).max(),
        }
    # Adding zzᵀ shifts each eigenvalue by between 0 and ‖z‖², so |2 · shift − ‖z‖²| ≤ ‖z‖².
    z = second[0, :3]
    shifts = eigvalsh(a + np.outer(z, z)) - eigvalsh(a)
    return {"left": np.abs(2 * shifts - z @ z).max(), "right": z @ z}


@search(
    over={
        "k": Box(2, 6, whole=True),
        "sizes": Box(1, 100, "k", whole=True),
        "p": Box(0.01, 1),
        "q_over_p": Box(0, 1),
    },
    maximise="left / right",
    calls=4500,
)
def worst_blocks(k: int, sizes: np.ndarray, p: float, q_over_p: float, inequality: str) -> Rows:
    """Evaluate one part of Theorem 3.1, on the eigenvalues of the mean adjacency matrix.

    An eigenvalue's shift is its excess over (p − q) times the size of the matching cluster: the
    i-th largest eigenvalue goes with the i-th largest cluster. Where a side of the inequality could
    be zero or negative, λ₁ is added to both sides, so that their ratio is meaningful.
    """
    q = p * q_over_p
    n = sizes.sum()
    sizes = np.sort(sizes)[::-1]
    # This k × k matrix has the same non-zero eigenvalues as the n × n mean.
    reduced = np.diag((p - q) * sizes) + q * np.sqrt(np.outer(sizes, sizes))
    values = eigvalsh(reduced)[::-1]
    lambda1 = values[0]
    shifts = values - (p - q) * sizes
    if inequality == "shifts":  # No shift is negative.
        return {"left": lambda1 - shifts.min(), "right": lambda1}
    if inequality == "largest":  # λ₁ is at least the mean degree with equal clusters.
        return {"left": n * q + (p - q) * n / k, "right": lambda1}
    # The shifts of all the eigenvalues but λ₁ add up to at most (p − q)(s₁ − n/k).
    return {"left": lambda1 + shifts[1:].sum(), "right": lambda1 + (p - q) * (sizes[0] - n / k)}


@search(
    over={"r": Box(1, 1000, whole=True), "reach": Box(-1, 1)}, maximise="left / right", calls=1500
)
def worst_power(r: int, reach: float) -> Rows:
    """Evaluate Proposition 2.5, |aʳ − 1| ≤ 2r|a − 1|, at a = 1 + reach/(2r).

    The proposition allows a to be within 1/(2r) of 1, so `reach` runs from −1 to 1. The left side
    is computed through logarithms, which keeps it accurate when `a` is near 1.
    """
    return {"left": abs(np.expm1(r * np.log1p(reach / (2 * r)))), "right": abs(reach)}
