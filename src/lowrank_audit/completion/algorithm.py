"""The paper's four sequences. Each is an endless iterator that yields its start first."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lowrank_audit.completion import kernels
from lowrank_audit.completion.kernels import MAX_LANES, VECTOR
from lowrank_audit.completion.model import Observations, Problem

Path = Iterator[np.ndarray]


def gradient(seen: Observations, x: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """∇f(x) = P_Ω(xxᵀ − M) x / p, for x of shape (n,) or (n, r); `weights` go with seen.values."""
    if len(x) != seen.n or (weights is not None and len(weights) != len(seen.values)):
        raise ValueError("x needs one row per row of the matrix, and weights one value per entry")
    factors = np.ascontiguousarray(x, dtype=float).reshape(seen.n, -1)
    rank = factors.shape[1]
    if rank == 1 and weights is None:
        sums = kernels.residual_sums_upper(*seen.upper, factors.ravel())
    else:
        weights = np.empty(0) if weights is None else np.ascontiguousarray(weights, dtype=float)
        sums = kernels.residual_sums(*seen.both, weights, (0,) * rank, factors)
    return (sums / seen.p).reshape(x.shape)


def descent(seen: Observations, x: np.ndarray, eta: float) -> Path:
    """Equation (1), at rank 1 or rank r."""
    while True:
        yield x
        x = x - eta * gradient(seen, x)


def fully_observed(truth: np.ndarray, x: np.ndarray, eta: float) -> Path:
    """Equation (2): x̃ ← x̃ − η‖x̃‖² x̃ + η M* x̃."""
    while True:
        yield x
        x = x - eta * (x @ x) * x + eta * (truth @ x) * truth


def proxy(problem: Problem, x: np.ndarray, eta: float) -> Path:
    """Equation (15): x̂ ← x̂ − η‖x̃‖² x̂ + η M° x̂."""
    observed = problem.seen.sampled()
    for full in fully_observed(problem.truth, x, eta):
        yield x
        x = x - eta * (full @ full) * x + eta * (observed @ x)


def leave_one_out(problem: Problem, x0: np.ndarray, eta: float, rows: np.ndarray) -> Path:
    """Equation (3) for up to 16 rows l, as columns. Each array is reused two steps later."""
    seen, lanes = problem.seen, len(rows)
    x, spare = _lane_arrays(np.repeat(x0[:, None], lanes, axis=1))
    order = np.arange(seen.n)
    while True:
        yield x[:, :lanes]
        kernels.step_lanes(*seen.both, order, eta / seen.p, x, spare, lanes, 1)
        kernels.leave_out(*seen.both, seen.p, eta, problem.truth, rows, x, spare)
        x, spare = spare, x


def lane_groups(count: int) -> list[np.ndarray]:
    """0 … count − 1, in groups that fit side by side."""
    return np.split(np.arange(count), range(MAX_LANES, count, MAX_LANES))


def descend_side_by_side(
    seen: Observations, starts: np.ndarray, eta: float, steps: Sequence[int]
) -> np.ndarray:
    """Where (1) ends from each column of `starts`, after that column's own number of steps."""
    ends = np.empty_like(starts)
    longest_first = np.argsort(steps)[::-1]
    # Rows of one length run together, so the CPU predicts where each row's loop ends.
    order = np.argsort(np.diff(seen.indptr), kind="stable")
    for group in lane_groups(len(steps)):
        columns, done = longest_first[group], 0
        x, spare = _lane_arrays(starts[:, columns])
        for lane in reversed(range(len(columns))):
            more = steps[columns[lane]] - done
            kernels.step_lanes(*seen.both, order, eta / seen.p, x, spare, lane + 1, more)
            if more % 2:
                x, spare = spare, x
            ends[:, columns[lane]] = x[:, lane]
            done += more
    return ends


def spectral_start(seen: Observations, rng: np.random.Generator) -> np.ndarray:
    """The usual start that the paper does without: √λ° times the top eigenvector of M°."""
    from scipy.sparse.linalg import eigsh

    if not seen.values.any():
        return np.zeros(seen.n)
    start = rng.standard_normal(seen.n)
    values, vectors = eigsh(seen.sampled(), k=1, which="LA", v0=start, tol=1e-8)
    return math.sqrt(max(values[0], 0.0)) * vectors[:, 0]


def _lane_arrays(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two copies of `columns`, padded to whole vectors and aligned to cache lines."""
    n, lanes = columns.shape
    if lanes > MAX_LANES:
        raise ValueError(f"at most {MAX_LANES} sequences run side by side, not {lanes}")
    width = -(-lanes // VECTOR) * VECTOR
    memory = np.zeros(2 * n * width + 8)
    offset = -memory.ctypes.data % 64 // 8
    pair = memory[offset : offset + 2 * n * width].reshape(2, n, width)
    pair[:, :, :lanes] = columns
    return pair[0], pair[1]
