"""The correction that turns a step of descent into a leave-one-out step."""

import numpy as np

from lowrank_audit.paper import jit


@jit
def leave_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    p: float,
    eta: float,
    truth: np.ndarray,
    rows: np.ndarray,
    x: np.ndarray,
    stepped: np.ndarray,
) -> None:
    """Turn a step of (1) into one of (3): in lane a, row and column rows[a] become exact."""
    lanes = len(rows)
    own, target, total = np.empty(lanes), np.empty(lanes), np.zeros(lanes)
    for a in range(lanes):
        own[a], target[a] = x[rows[a], a], truth[rows[a]]
        for e in range(indptr[rows[a]], indptr[rows[a] + 1]):
            i = indices[e]
            stepped[i, a] += eta / p * (x[i, a] * own[a] - values[e]) * own[a]
    for i in range(len(truth)):
        for a in range(lanes):
            residual = x[i, a] * own[a] - truth[i] * target[a]
            stepped[i, a] -= eta * residual * own[a]
            total[a] += residual * x[i, a]
    for a in range(lanes):
        stepped[rows[a], a] = own[a] - eta * total[a]
