"""The paper's descent, tuning itself to data of any scale and any pattern of gaps.

The loss, its gradient and the small start are those of equation (1). Three things differ, since
real samples are far from uniform: each row's step is divided by that row's number of entries, the
steps follow the curvature once the iterate has left the origin, and the run ends by itself.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.sparse.linalg import ArpackNoConvergence, cg, eigsh

from lowrank_audit.completion.algorithm import gradient
from lowrank_audit.completion.model import Observations

Start = Literal["random", "positive", "spectral", "tree"]

START_SIZE = 1e-6  # of an entry of x₀, where the matrix has entries of size 1
FIRST_STEP = 0.08  # ηλ while the iterate grows; Theorem 3.1 asks for less than 0.1
GROWN = 0.3  # the size of entry at which it has grown
LONGEST_MOVE = 0.2  # as a share of x: a longer one can jump into a spurious minimum
MOST_STEPS = 5000
TOLERANCE = 1e-11  # on a row's mean gradient, at that same scale
EXACT = 1e-17  # a loss below this share of that at 0 cannot be bettered
STALL, STALL_STEPS = 1e-8, 50  # the run also ends if so many steps gain only this share of the loss


@dataclass(frozen=True)
class Fit:
    factors: np.ndarray  # n × rank
    start: Start
    beta0: float  # the length of the start
    eta: float  # the first steps, as equation (1)'s η for a row with the mean number of entries
    steps: int
    converged: bool


def fit(
    seen: Observations,
    rank: int,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
    starts: Sequence[Start] = ("random", "spectral", "tree"),
    most_steps: int = MOST_STEPS,
    start_size: float = START_SIZE,
) -> Fit:
    """Descend from each of `starts`, and keep the first unless a later one ends clearly lower.

    `random` is the paper's start. `spectral` is as small, but points along the leading
    eigenvectors, as a far smaller random start would by the time it had grown to this size. `tree`
    is not small: at rank 1 it solves for the signs and sizes outright, since on a band or a very
    sparse sample the other two can leave whole stretches with the wrong sign.

    >>> seen = Observations.from_entries(3, [0, 0, 1], [1, 2, 2], [0.48, 0.40, 0.30])
    >>> fit(seen, 1, np.random.default_rng(0), starts=["positive"]).factors.ravel().round(6)
    array([0.8, 0.6, 0.5])
    """
    n, rows = seen.n, seen.rows
    given = np.ones(len(rows)) if weights is None else weights
    totals = np.bincount(rows, given, n)
    largest = float(np.abs(seen.values).max(initial=0))
    if largest == 0:
        return Fit(np.zeros((n, rank)), starts[0], 0.0, 0.0, 0, True)

    # Separate parts are separate problems, so each is brought to entries of size 1.
    _, part = connected_components(seen.sampled(given), directed=False)
    energy = np.bincount(part, np.bincount(rows, given * (seen.values / largest) ** 2, n))
    size = largest * np.sqrt(energy / np.maximum(np.bincount(part, totals), 1e-300))[part]
    divisor = np.where(size > 0, size, 1)
    indptr, indices, values = seen.upper
    unit = Observations((indptr, indices, values / np.repeat(divisor, np.diff(indptr))), 1.0)
    totals = np.where(totals > 0, totals, 1)
    # No eigenvalue of the row-averaged matrix exceeds its largest absolute row sum.
    step = FIRST_STEP / float((np.bincount(rows, given * np.abs(unit.values), n) / totals).max())

    def losses(x: np.ndarray) -> np.ndarray:
        return np.bincount(part[rows], given * residuals(unit, x) ** 2, len(energy))

    eta = step / n / float(size[size > 0].mean())
    at_zero = losses(np.zeros((n, 1)))
    best, lowest = None, at_zero
    for start in starts:
        if start == "tree" and rank > 1:
            continue
        if start == "tree":
            x0 = (_tree_signs(unit) * _log_sizes(unit))[:, None]
        else:
            x0 = start_size * _direction(start, unit, given, totals, rank, rng)
        x0[np.bincount(rows, unit.values != 0, n) == 0] = 0
        x, steps, converged = _descend(unit, weights, totals, x0, step, most_steps)
        loss = losses(x)
        beta0 = math.sqrt(size @ np.sum(x0**2, axis=1))
        # A run that does not settle is usually buying a little loss with ever larger entries.
        margin = 0.999 * 1.5 ** (converged - best.converged) if best else 0
        if best is None:
            best, lowest = Fit(x, start, beta0, eta, steps, converged), loss
        elif (better := loss < margin * lowest - EXACT * at_zero).any():
            factors = np.where(better[part, None], x, best.factors)
            best = Fit(factors, start, beta0, eta, steps, converged)
            lowest = np.minimum(loss, lowest)
        if lowest.sum() < EXACT * at_zero.sum():
            break
    assert best is not None
    return replace(best, factors=best.factors * np.sqrt(size)[:, None])


def predict(factors: np.ndarray, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """The entries (rows, cols) of XXᵀ."""
    total = np.zeros(len(rows))
    for column in factors.T:
        total += column[rows] * column[cols]
    return total


def residuals(seen: Observations, factors: np.ndarray) -> np.ndarray:
    """M − XXᵀ, aligned with `seen.values`."""
    return seen.values - predict(factors, seen.rows, seen.indices)


def pairs(seen: Observations) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of the entries with i ≤ j."""
    indptr, cols, values = seen.upper
    return np.repeat(np.arange(seen.n, dtype=np.int32), np.diff(indptr)), cols, values


def _direction(
    start: Start,
    seen: Observations,
    weights: np.ndarray,
    totals: np.ndarray,
    rank: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """A start with entries of size about 1."""
    draw = rng.standard_normal((seen.n, rank))
    if start != "spectral":
        return np.abs(draw) if start == "positive" else draw
    balance = sparse.diags_array(totals**-0.5)
    matrix = balance @ seen.sampled(weights * seen.values) @ balance
    if seen.n <= 10 * rank + 100:
        vectors = np.linalg.eigh(matrix.toarray())[1][:, -rank:]
    else:
        try:
            vectors = eigsh(matrix, rank, which="LA", v0=draw[:, 0], tol=1e-8, maxiter=300)[1]
        except ArpackNoConvergence:
            return draw
    vectors = balance @ vectors
    # A trace of the random start lets the parts that these vectors miss grow too.
    return math.sqrt(seen.n) * vectors / np.linalg.norm(vectors, axis=0) + 1e-6 * draw


def _tree_signs(seen: Observations) -> np.ndarray:
    """Signs that agree with every entry on a spanning forest of the largest entries."""
    n = seen.n
    indptr, indices, values = seen.upper
    entries = sparse.csr_array((values, indices, indptr.astype(np.int32)), shape=(n, n))
    forest = (minimum_spanning_tree(-abs(entries)) != 0).multiply(entries)
    alike, opposite = forest > 0, forest < 0
    # Row i is node i if positive and node n + i if negative; each component is one choice of signs.
    choices = sparse.block_array([[alike, opposite], [opposite, alike]], format="csr")
    choice = connected_components(choices, directed=False)[1]
    return np.where(choice[:n] < choice[n:], 1.0, -1.0)


def _log_sizes(seen: Observations) -> np.ndarray:
    """|x| from least squares on log|xᵢ| + log|xⱼ| = log|Mᵢⱼ|, by its normal equations."""
    nonzero = seen.values != 0
    pattern = seen.sampled(nonzero.astype(float))
    counts = pattern.sum(axis=1)
    logs = np.bincount(seen.rows[nonzero], np.log(np.abs(seen.values[nonzero])), seen.n)
    solution = cg(pattern + sparse.diags_array(counts + 1e-12), logs, rtol=1e-12)[0]
    return np.exp(np.clip(solution, -30, 15))


def _descend(
    seen: Observations,
    weights: np.ndarray | None,
    totals: np.ndarray,
    x: np.ndarray,
    first_step: float,
    most_steps: int,
) -> tuple[np.ndarray, int, bool]:
    """The end point, the number of steps, and whether the descent settled."""
    pattern = seen.sampled(np.ones(len(seen.values)) if weights is None else weights)
    damping = totals = totals[:, None]
    slope = gradient(seen, x, weights)
    loss = float(pattern.data @ residuals(seen, x) ** 2) / 4
    history = deque([loss], maxlen=STALL_STEPS)
    step, growing = first_step, bool(np.abs(x).max() < GROWN)
    for t in range(1, most_steps + 1):
        allowed = max(list(history)[-10:]) - loss  # Grippo's rule: the loss may rise for a while
        direction = slope / damping
        if length := float(np.sum(totals * direction**2)):
            step = min(step, LONGEST_MOVE * math.sqrt(np.sum(totals * x**2) / length))
        while True:
            move = -step * direction
            new_slope = gradient(seen, x + move, weights)
            # The loss is a quartic, so Simpson's rule gives its change exactly, and without the
            # cancellation of subtracting two losses.
            middle = slope if growing else gradient(seen, x + move / 2, weights)
            change = float(np.sum((slope + 4 * middle + new_slope) * move)) / 6
            if change <= allowed + 1e-4 * np.sum(slope * move) or step < 1e-12 * first_step:
                break
            step /= 4
        curvature = float(np.sum(move * (new_slope - slope)))
        x, slope, loss = x + move, new_slope, loss + change
        history.append(loss)
        # While x is small the steps are a power method, which finds the signs. They stay fixed.
        growing = growing and np.abs(x).max() < GROWN and t < most_steps // 3
        if not growing:
            if t % 10 == 0:  # a row's own curvature is the squared size of the rows that it meets
                damping = pattern @ np.sum(x * x, axis=1, keepdims=True) + 1e-4 * totals
            # Barzilai and Borwein's step, where the loss curves upwards.
            step = float(np.sum(damping * move**2)) / curvature if curvature > 0 else 2 * step
            step = min(step, 1e8 * first_step)
        reach = min(float(np.abs(x).max()) / START_SIZE, 1.0)
        flat = np.abs(slope / totals).max() <= TOLERANCE * math.sqrt(reach)
        stalled = len(history) == STALL_STEPS and np.ptp(np.array(history)) <= STALL * loss
        if flat or (stalled and not growing):
            return x, t, True
    return x, most_steps, False
