"""The paper's four sequences. Each is an endless iterator that yields its start first."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lowrank_audit.completion.kernels import left_out, rank_one, simd
from lowrank_audit.completion.kernels.simd import MAX_LANES, VECTOR
from lowrank_audit.completion.model import Observations, Problem

Iterates = Iterator[np.ndarray]


def gradient(seen: Observations, x: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """∇f(x) = P_Ω(xxᵀ − M) x / p, for x of shape (n,) or (n, r); `weights` go with seen.values."""
    if len(x) != seen.n or (weights is not None and len(weights) != len(seen.values)):
        raise ValueError("x needs one row per row of the matrix, and weights one value per entry")
    factors = np.ascontiguousarray(x, dtype=float).reshape(seen.n, -1)
    rank = factors.shape[1]
    if rank == 1 and weights is None:
        if seen.n < rank_one.TILED_FROM:
            sums = rank_one.rank_one_sums(*seen.upper, factors.ravel())
        else:
            sums = rank_one.tiled_sums(*seen.tiles, factors.ravel())
        return (sums / seen.p).reshape(x.shape)
    padded, sums = (array[:-1] for array in _lane_arrays(factors))
    if weights is not None:
        weights = np.asarray(weights, dtype=float)[seen.in_upper]
    simd.add_residual_sums(*seen.upper, weights, (0,) * (padded.shape[1] // VECTOR), padded, sums)
    return (sums[:, :rank] / seen.p).reshape(x.shape)


def descent(seen: Observations, x: np.ndarray, eta: float) -> Iterates:
    """Equation (1), at rank 1 or rank r."""
    while True:
        yield x
        x = x - eta * gradient(seen, x)


def fully_observed(truth: np.ndarray, x: np.ndarray, eta: float) -> Iterates:
    """Equation (2): x̃ ← x̃ − η‖x̃‖² x̃ + η M* x̃."""
    while True:
        yield x
        x = x - eta * (x @ x) * x + eta * (truth @ x) * truth


def proxy(problem: Problem, x: np.ndarray, eta: float) -> Iterates:
    """Equation (15): x̂ ← x̂ − η‖x̃‖² x̂ + η M° x̂."""
    observed = problem.seen.sampled()
    for full in fully_observed(problem.truth, x, eta):
        yield x
        x = x - eta * (full @ full) * x + eta * (observed @ x)


def leave_one_out(problem: Problem, x0: np.ndarray, eta: float, rows: np.ndarray) -> Iterates:
    """Equation (3) for up to 16 rows l, a column for each.

    An array that it yields is overwritten two steps later: copy it to keep it.
    """
    seen, lanes = problem.seen, len(rows)
    if lanes > MAX_LANES or not all(0 <= row < seen.n == len(x0) for row in rows):
        raise ValueError(f"give at most {MAX_LANES} rows of the matrix, and a start of its size")
    x, spare = _lane_arrays(np.repeat(x0[:, None], lanes, axis=1))
    while True:
        yield x[:-1, :lanes]
        simd.step_lanes(*seen.slices, eta / seen.p, x, spare, lanes, 1)
        left_out.leave_out(*seen.both, seen.p, eta, problem.truth, rows, x, spare)
        x, spare = spare, x


def lane_groups(count: int) -> list[np.ndarray]:
    """0 … count − 1, in groups that fit side by side."""
    return np.split(np.arange(count), range(MAX_LANES, count, MAX_LANES))


def descend_side_by_side(
    seen: Observations, starts: np.ndarray, eta: float, steps: Sequence[int]
) -> np.ndarray:
    """Where (1) ends from each column of `starts`, after that column's own number of steps.

    The longest runs start first, and a lane that finishes takes the next that is waiting.
    """
    ends, waiting = np.empty_like(starts), np.argsort(steps).tolist()
    # Use the fewest lanes in which the other runs can all be done while the longest one lasts.
    vectors = math.ceil(sum(steps) / max(*steps, 1) / VECTOR)
    lanes = min(max(vectors, 1) * VECTOR, MAX_LANES)
    x, spare = _lane_arrays(np.zeros((seen.n, lanes)))
    running: dict[int, tuple[int, int]] = {}  # lane: the time at which it ends, and its column
    now = 0
    while waiting or running:
        for lane in range(lanes):
            if waiting and lane not in running:
                column = waiting.pop()
                x[:-1, lane], running[lane] = starts[:, column], (now + steps[column], column)
        first = min(running, key=running.__getitem__)
        end, column = running[first]
        simd.step_lanes(*seen.slices, eta / seen.p, x, spare, max(running) + 1, end - now)
        if (end - now) % 2:
            x, spare = spare, x
        ends[:, column], now = x[:-1, first], end
        del running[first]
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
    """A copy of `columns` and an array of zeros, both laid out as the kernels need them.

    They start on a cache line, their width is a multiple of VECTOR, and an extra last row is zero.
    """
    n, lanes = columns.shape
    width = -(-lanes // VECTOR) * VECTOR
    size = 2 * (n + 1) * width
    memory = np.zeros(size + 8)
    offset = -memory.ctypes.data % 64 // 8
    pair = memory[offset : offset + size].reshape(2, n + 1, width)
    pair[0, :n, :lanes] = columns
    return pair[0], pair[1]
