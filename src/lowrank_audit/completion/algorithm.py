"""Gradient descent for matrix completion, and the three sequences that the proof compares with it.

| sequence | symbol | equation | what it is |
|---|---|---|---|
| `descent` | x | (1) | gradient descent on the observed entries |
| `fully_observed` | x̃ | (2) | descent with every entry observed and no noise |
| `leave_one_out` | x⁽ˡ⁾ | (3) | descent with row and column l fully observed and free of noise |
| `proxy` | x̂ | (15) | descent with the cubic term made linear by using the norm of x̃ |

The equation numbers are the paper's. Each sequence is an endless iterator that yields the start
first. The experiments in `completion/` and `explore/` run them, and the estimator in `data/` uses
`gradient`.

Several runs on one matrix can share each pass over its entries. They are then the columns of one
array, and each is called a lane, as in SIMD. One SIMD instruction works on `VECTOR` lanes.

Notation (`model.py` defines it in full):

- n is the size of the matrix, and p the probability that an entry is observed.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought (`truth`).
- Ω is the set of observed entries, and P_Ω sets all others to zero. With the noise E, the observed
  matrix is M° = P_Ω(M* + E)/p. `seen` holds the observed entries, in the layouts that the
  compiled kernels take: `upper` is the upper triangle and `both` the whole matrix, as compressed
  sparse rows, while `tiles` and `slices` rearrange these for speed.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the first iterate, which the paper draws at random.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lowrank_audit.completion.kernels import left_out, rank_one, simd
from lowrank_audit.completion.kernels.simd import MAX_LANES, VECTOR
from lowrank_audit.completion.model import Observations, Problem

Iterates = Iterator[np.ndarray]

CACHE_LINE_BYTES = 64
DOUBLE_BYTES = 8


def gradient(seen: Observations, x: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """∇f(x) = P_Ω(xxᵀ − M) x / p, for x of shape (n,) or (n, r).

    f is the squared error on the observed entries, M holds their values, and r is the rank.

    `weights`, if given, has a weight for each of `seen.values`, which multiplies its residual.
    """
    if len(x) != seen.n or (weights is not None and len(weights) != len(seen.values)):
        raise ValueError("x needs one row per row of the matrix, and weights one value per entry")
    factors = np.ascontiguousarray(x, dtype=float).reshape(seen.n, -1)
    rank = factors.shape[1]
    if rank == 1 and weights is None:
        # Once x outgrows the CPU's cache, it is faster to take a block of columns at a time.
        if seen.n < rank_one.TILED_FROM:
            sums = rank_one.rank_one_sums(*seen.upper, factors.ravel())
        else:
            sums = rank_one.tiled_sums(*seen.tiles, factors.ravel())
        return (sums / seen.p).reshape(x.shape)

    padded, sums = _lane_arrays(factors)
    padded, sums = padded[:-1], sums[:-1]  # This kernel does not use the extra row.
    if weights is not None:
        weights = np.asarray(weights, dtype=float)[seen.in_upper]
    # Only the tuple's length matters. It is part of the type, so numba knows it when compiling.
    vectors_per_row = (0,) * (padded.shape[1] // VECTOR)
    simd.add_residual_sums(*seen.upper, weights, vectors_per_row, padded, sums)
    return (sums[:, :rank] / seen.p).reshape(x.shape)


def descent(seen: Observations, x: np.ndarray, eta: float) -> Iterates:
    """Equation (1): x ← x − η ∇f(x), at rank 1 or rank r."""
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
    """Equation (3) for up to MAX_LANES rows l. Column k of an iterate is x⁽ˡ⁾ for l = rows[k].

    Each step is one of plain descent, which is then corrected for row and column l.
    An array that it yields is overwritten two steps later: copy it to keep it.
    """
    seen = problem.seen
    lanes = len(rows)
    rows_exist = all(0 <= row < seen.n for row in rows)
    if lanes > MAX_LANES or not rows_exist or len(x0) != seen.n:
        raise ValueError(f"give at most {MAX_LANES} rows of the matrix, and a start of its size")
    # Each step is written into `spare`, and the two arrays then swap roles. `x[:-1]` leaves out the
    # extra row of zeros that the kernels need.
    x, spare = _lane_arrays(np.repeat(x0[:, None], lanes, axis=1))
    while True:
        yield x[:-1, :lanes]
        simd.step_lanes(*seen.slices, eta / seen.p, x, spare, lanes, 1)
        left_out.correct_step(*seen.both, seen.p, eta, problem.truth, rows, x, spare)
        x, spare = spare, x


def lane_groups(count: int) -> list[np.ndarray]:
    """Split 0 … count − 1 into groups of at most MAX_LANES, which can run together."""
    return np.split(np.arange(count), range(MAX_LANES, count, MAX_LANES))


def descend_side_by_side(
    seen: Observations, starts: np.ndarray, eta: float, steps: Sequence[int]
) -> np.ndarray:
    """Run descent from each column k of `starts` for steps[k] steps, and return the last iterates.

    The longest runs start first. When a run finishes, its lane takes the next one that is waiting.
    """
    # The longest run sets the least possible time. Use just enough lanes for all the steps to fit
    # in that time, rounded up to whole SIMD vectors.
    vectors = math.ceil(sum(steps) / max(*steps, 1) / VECTOR)
    lanes = min(max(vectors, 1) * VECTOR, MAX_LANES)
    x, spare = _lane_arrays(np.zeros((seen.n, lanes)))

    last_iterates = np.empty_like(starts)
    waiting = np.argsort(steps).tolist()
    run_in_lane: dict[int, int] = {}
    end_of_lane: dict[int, int] = {}  # The time, in steps, at which each lane's run finishes.
    now = 0
    while waiting or run_in_lane:
        for lane in range(lanes):
            if waiting and lane not in run_in_lane:
                run = waiting.pop()
                x[:-1, lane] = starts[:, run]
                run_in_lane[lane] = run
                end_of_lane[lane] = now + steps[run]

        # Advance all lanes until the next run finishes.
        finishing_lane = min(end_of_lane, key=lambda lane: end_of_lane[lane])
        lanes_in_use = max(run_in_lane) + 1
        step_count = end_of_lane.pop(finishing_lane) - now
        simd.step_lanes(*seen.slices, eta / seen.p, x, spare, lanes_in_use, step_count)
        if step_count % 2 == 1:  # After an odd number of steps the result is in `spare`.
            x, spare = spare, x
        now += step_count
        last_iterates[:, run_in_lane.pop(finishing_lane)] = x[:-1, finishing_lane]
    return last_iterates


def spectral_start(seen: Observations, rng: np.random.Generator) -> np.ndarray:
    """The usual spectral start, with which we compare the paper's random one.

    It is the top eigenvector of M°, times the square root of its eigenvalue.
    """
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
    width = math.ceil(lanes / VECTOR) * VECTOR
    size = 2 * (n + 1) * width
    memory = np.zeros(size + CACHE_LINE_BYTES // DOUBLE_BYTES)
    bytes_to_next_line = -memory.ctypes.data % CACHE_LINE_BYTES
    offset = bytes_to_next_line // DOUBLE_BYTES
    pair = memory[offset : offset + size].reshape(2, n + 1, width)
    pair[0, :n, :lanes] = columns
    return pair[0], pair[1]
