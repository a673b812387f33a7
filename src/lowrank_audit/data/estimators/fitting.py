"""The completion paper's gradient descent, adapted to data of any scale and any pattern of gaps.

It fits XXᵀ to the observed entries, for `complete`, `SmallInitCompletion` and `crowd`. The loss,
its gradient and the small start are those of equation (1). Three things differ, since real samples
are far from uniform: each row's step is divided by that row's number of entries, the steps follow
the curvature once the iterate has left the origin, and the run ends by itself.

M is the symmetric n × n matrix whose observed entries are in `seen`. The iterate X (`x`) is
n × rank, and starts at x₀. The loss is a quarter of the weighted sum of the squared entries of
M − XXᵀ that are observed. The paper's step size is η, and λ is M's largest eigenvalue. The
*row-averaged matrix* has the observed entries of M, each divided by the number (or total weight) of
those in its row. A *component*, or `part`, is a connected component of the graph that joins i and j
if Mᵢⱼ is observed.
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

# Sizes are for a matrix that has been scaled to entries of size 1.
START_SIZE = 1e-6  # the typical size of an entry of x₀
FIRST_STEP = 0.08  # ηλ while the iterate grows; Theorem 3.1 asks for less than 0.1
GROWN = 0.3  # the growth phase ends when an entry of x reaches this size
# One step moves x by at most this share of its norm. A longer move can land in a spurious minimum.
LONGEST_MOVE = 0.2
MOST_STEPS = 5000
TOLERANCE = 1e-11  # the run ends when no row's gradient, per observed entry, is above this
EXACT = 1e-17  # a fit counts as exact if its loss is below this share of the loss at X = 0
# The run also ends if STALL_STEPS steps change the loss by less than the share STALL.
STALL = 1e-8
STALL_STEPS = 50


@dataclass(frozen=True)
class Fit:
    """The factors X, and how the descent came to them."""

    factors: np.ndarray  # n × rank
    start: Start
    beta0: float  # the length of the start
    # The initial step size, as the η of equation (1), for a row with the mean number of entries.
    eta: float
    steps: int
    converged: bool
    rescued: bool = False  # whether the descent missed an exact fit that a later search found

    @property
    def rank(self) -> int:
        return self.factors.shape[1]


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

    `random` is the paper's start, and `positive` is its absolute value. `spectral` is as small, but
    points along the leading eigenvectors, as a far smaller random start would by the time it had
    grown to this size. `tree` is not small: at rank 1 it solves for the signs and sizes outright.
    It is needed because, if the sample is very sparse or lies in a band about the diagonal, a small
    start can leave whole stretches of rows with the wrong sign.

    >>> seen = Observations.from_entries(3, [0, 0, 1], [1, 2, 2], [0.48, 0.40, 0.30])
    >>> fit(seen, 1, np.random.default_rng(0), starts=["positive"]).factors.ravel().round(6)
    array([0.8, 0.6, 0.5])
    """
    if not seen.values.any():
        return Fit(np.zeros((seen.n, rank)), starts[0], 0.0, 0.0, 0, True)
    problem = _ScaledProblem(seen, weights)
    eta = problem.first_step / seen.n / float(problem.sizes[problem.sizes > 0].mean())
    losses_at_zero = problem.losses(np.zeros((seen.n, 1)))
    best, lowest_losses = None, losses_at_zero
    for start in starts:
        if start == "tree" and rank > 1:
            continue
        x0 = _starting_point(problem, start, rank, start_size, rng)
        x, steps, converged = _descend(problem, x0, most_steps)
        losses = problem.losses(x)
        beta0 = math.sqrt(problem.sizes @ np.sum(x0**2, axis=1))
        if best is None:
            best, lowest_losses = Fit(x, start, beta0, eta, steps, converged), losses
        else:
            # Each connected component keeps the rows of whichever run fitted it best.
            share = _share_to_beat(converged, best.converged)
            is_better = losses < share * lowest_losses - EXACT * losses_at_zero
            if is_better.any():
                factors = np.where(is_better[problem.part, None], x, best.factors)
                best = Fit(factors, start, beta0, eta, steps, converged)
                lowest_losses = np.minimum(losses, lowest_losses)
        if lowest_losses.sum() < EXACT * losses_at_zero.sum():
            break
    assert best is not None
    return replace(best, factors=best.factors * np.sqrt(problem.sizes)[:, None])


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


class _ScaledProblem:
    """The observations, with each connected component scaled to entries of size 1.

    No entry joins two components, so they are separate problems and can differ greatly in size.
    """

    def __init__(self, seen: Observations, weights: np.ndarray | None) -> None:
        n, rows = seen.n, seen.rows
        self.rows = rows
        self.given_weights = weights  # None lets `gradient` use its faster kernels
        self.weights = np.ones(len(rows)) if weights is None else weights
        self.part = connected_components(seen.sampled(self.weights), directed=False)[1]

        # Dividing by the largest entry keeps the squares from overflowing.
        largest = float(np.abs(seen.values).max())
        row_weights = np.bincount(rows, self.weights, n)
        row_squares = np.bincount(rows, self.weights * (seen.values / largest) ** 2, n)
        part_weights = np.maximum(np.bincount(self.part, row_weights), 1e-300)
        mean_squares = np.bincount(self.part, row_squares) / part_weights
        # For each row, the root mean square of the entries in its component.
        self.sizes = largest * np.sqrt(mean_squares)[self.part]

        indptr, indices, values = seen.upper
        divisors = np.repeat(np.where(self.sizes > 0, self.sizes, 1), np.diff(indptr))
        self.seen = Observations((indptr, indices, values / divisors), 1.0)
        self.row_weights = np.where(row_weights > 0, row_weights, 1)
        # No eigenvalue of the row-averaged matrix exceeds its largest absolute row sum. So dividing
        # the step size by that sum keeps ηλ at most FIRST_STEP, without computing λ.
        row_sums = np.bincount(rows, self.weights * np.abs(self.seen.values), n)
        self.first_step = FIRST_STEP / float((row_sums / self.row_weights).max())

    def losses(self, x: np.ndarray) -> np.ndarray:
        """The weighted sum of squared residuals in each component."""
        squares = self.weights * residuals(self.seen, x) ** 2
        return np.bincount(self.part[self.rows], squares, self.part.max() + 1)

    def gradient(self, x: np.ndarray) -> np.ndarray:
        return gradient(self.seen, x, self.given_weights)


def _share_to_beat(converged: bool, best_converged: bool) -> float:
    """A new run replaces the best so far if its loss is below this multiple of the best run's loss.

    A run that does not settle is usually buying a little loss with ever larger entries, so it is
    handicapped by a factor of 1.5.
    """
    return 0.999 * 1.5 ** (int(converged) - int(best_converged))


def _starting_point(
    problem: _ScaledProblem, start: Start, rank: int, size: float, rng: np.random.Generator
) -> np.ndarray:
    seen = problem.seen
    if start == "tree":
        x0 = (_tree_signs(seen) * _magnitudes(seen))[:, None]
    else:
        draw = rng.standard_normal((seen.n, rank))
        if start == "spectral":
            x0 = size * _leading_eigenvectors(problem, draw)
        elif start == "positive":
            x0 = size * np.abs(draw)
        else:
            x0 = size * draw
    # A row with only zeros, or with no entry, starts at 0 and stays there.
    x0[np.bincount(problem.rows, seen.values != 0, seen.n) == 0] = 0
    return x0


def _leading_eigenvectors(problem: _ScaledProblem, draw: np.ndarray) -> np.ndarray:
    """Return the row-averaged matrix's leading eigenvectors, scaled to have entries of size 1.

    If the sparse eigensolver, ARPACK, does not converge, return the random start `draw` instead.
    """
    seen, rank = problem.seen, draw.shape[1]
    balance = sparse.diags_array(problem.row_weights**-0.5)
    matrix = balance @ seen.sampled(problem.weights * seen.values) @ balance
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
    # In this graph, node i means that row i is positive and node n + i that it is negative. Each
    # connected component is then one consistent choice of signs for a tree of the forest.
    choices = sparse.block_array([[alike, opposite], [opposite, alike]], format="csr")
    choice = connected_components(choices, directed=False)[1]
    return np.where(choice[:n] < choice[n:], 1.0, -1.0)


def _magnitudes(seen: Observations) -> np.ndarray:
    """|x| from least squares on log|xᵢ| + log|xⱼ| = log|Mᵢⱼ|, by its normal equations."""
    nonzero = seen.values != 0
    pattern = seen.sampled(nonzero.astype(float))
    counts = pattern.sum(axis=1)
    logs = np.bincount(seen.rows[nonzero], np.log(np.abs(seen.values[nonzero])), seen.n)
    solution = cg(pattern + sparse.diags_array(counts + 1e-12), logs, rtol=1e-12)[0]
    return np.exp(np.clip(solution, -30, 15))


def _descend(
    problem: _ScaledProblem, x: np.ndarray, most_steps: int
) -> tuple[np.ndarray, int, bool]:
    """Descend from x. Return the end point, the number of steps, and whether it settled.

    While x is small, the steps are a power method that finds the signs, and their length is fixed.
    After this growth phase, the length follows the curvature.
    """
    pattern = problem.seen.sampled(problem.weights)
    row_weights = problem.row_weights[:, None]
    preconditioner = row_weights
    slope = problem.gradient(x)
    loss = float(pattern.data @ residuals(problem.seen, x) ** 2) / 4
    recent_losses = deque([loss], maxlen=STALL_STEPS)
    step = problem.first_step
    growing = bool(np.abs(x).max() < GROWN)
    for t in range(1, most_steps + 1):
        direction = slope / preconditioner
        squared_length = float(np.sum(row_weights * direction**2))
        if squared_length:
            step = min(step, LONGEST_MOVE * math.sqrt(np.sum(row_weights * x**2) / squared_length))

        # Grippo's non-monotone line search: the loss may rise to its highest of the last ten steps.
        allowed_rise = max(list(recent_losses)[-10:]) - loss
        while True:
            move = -step * direction
            new_slope = problem.gradient(x + move)
            # The loss is a quartic, so Simpson's rule gives its change exactly, and without the
            # cancellation of subtracting two losses. While x is small the slope hardly changes.
            middle_slope = slope if growing else problem.gradient(x + move / 2)
            change = float(np.sum((slope + 4 * middle_slope + new_slope) * move)) / 6
            # This is Armijo's test of sufficient decrease, with its customary constant.
            is_acceptable = change <= allowed_rise + 1e-4 * np.sum(slope * move)
            if is_acceptable or step < 1e-12 * problem.first_step:
                break
            step /= 4
        curvature = float(np.sum(move * (new_slope - slope)))
        x = x + move
        slope = new_slope
        loss += change
        recent_losses.append(loss)

        growing = growing and np.abs(x).max() < GROWN and t < most_steps // 3
        if not growing:
            if t % 10 == 0:
                # The curvature in a row is the sum of the squared norms of the rows that it meets.
                preconditioner = pattern @ np.sum(x * x, axis=1, keepdims=True) + 1e-4 * row_weights
            # Barzilai and Borwein's step size is the inverse of the curvature along the last move.
            if curvature > 0:
                step = float(np.sum(preconditioner * move**2)) / curvature
            else:
                step *= 2
            step = min(step, 1e8 * problem.first_step)
        if _is_flat(slope / row_weights, x) or (not growing and _has_stalled(recent_losses)):
            return x, t, True
    return x, most_steps, False


def _is_flat(mean_slope: np.ndarray, x: np.ndarray) -> bool:
    """Return True if the gradient is small enough for the descent to stop.

    The gradient is also small near the origin, which is no solution, so the tolerance shrinks with
    x once x is smaller than the usual start.
    """
    size = min(float(np.abs(x).max()) / START_SIZE, 1.0)
    return bool(np.abs(mean_slope).max() <= TOLERANCE * math.sqrt(size))


def _has_stalled(recent_losses: deque[float]) -> bool:
    if len(recent_losses) < STALL_STEPS:
        return False
    return max(recent_losses) - min(recent_losses) <= STALL * recent_losses[-1]
