"""The Gauss–Newton method for fitting XXᵀ to observed entries, and its linear algebra.

Gradient descent crawls where a sample is thin or the matrix is ill-conditioned. Gauss–Newton steps
do not, and they reach rounding error if an exact fit is near. `exact_fit.py` uses them to look for
such a fit, and `uniqueness.py` uses the same Jacobian to see which entries that fit determines.

X, the array `x`, has n rows and a column for each unit of rank. A *ridge* is a penalty on the
squares of the unknowns. The *damping* is a ridge on the step, which keeps the step short.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, lsmr

from lowrank_audit.data.estimators.fitting import predict

# A linear system is solved iteratively if it exceeds either of these.
MOST_DIRECT_WORK = 4e9  # unknowns × bandwidth²
MOST_DIRECT_NONZEROS = 500_000

# The constants below assume that the entries have been scaled to a size of about 1.
ROUNDING = 1e-14  # a misfit that double precision cannot improve on
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 0.1, 1e-13, 1e4
STALL = 1e-3  # a run ends when a step gains less than this share of the loss
LSMR_ITERATIONS = 200  # for each step

EXTRA_COLUMNS = 2  # by how much `relax` raises the rank
# At each stage of `relax`: the ridge penalty on the columns that stay, and on the extra ones.
RELAXATION = ((0.1, 0.1), (0.01, 0.03), (0.003, 0.03), (0.003, 0.1), (0.003, 0.3), (0.003, 1.0))


@dataclass(frozen=True)
class Entries:
    """Observed entries of a symmetric n × n matrix, with each pair {i, j} once."""

    n: int
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray

    def only(self, kept: np.ndarray) -> "Entries":
        return Entries(self.n, self.rows[kept], self.cols[kept], self.values[kept])

    def between(self, kept_rows: np.ndarray) -> "Entries":
        """The entries whose row and column are both in this mask."""
        return self.only(kept_rows[self.rows] & kept_rows[self.cols])

    def submatrix(self, kept_rows: np.ndarray) -> "Entries":
        """The entries between the rows of this mask, with those rows numbered from 0."""
        inside = self.between(kept_rows)
        number = np.cumsum(kept_rows) - 1
        size = int(kept_rows.sum())
        return Entries(size, number[inside.rows], number[inside.cols], inside.values)

    def graph(self) -> sparse.csr_array:
        """The adjacency matrix that has an edge for each entry, and a loop for a diagonal one."""
        ones = np.ones(len(self.rows))
        half = sparse.csr_array((ones, (self.rows, self.cols)), shape=(self.n, self.n))
        return half.maximum(half.T)

    def residuals(self, x: np.ndarray) -> np.ndarray:
        return self.values - predict(x, self.rows, self.cols)

    def misfit(self, x: np.ndarray) -> float:
        """The root mean square of the residuals."""
        return float(np.linalg.norm(self.residuals(x)) / np.sqrt(max(len(self.values), 1)))


def jacobian(entries: Entries, x: np.ndarray, sign: int = 1) -> sparse.csr_array:
    """The matrix that takes U, flattened, to the entries of UXᵀ + sign · XUᵀ.

    With a sign of 1 it is the derivative of the entries of XXᵀ with respect to X.
    """
    n, rank = x.shape
    ends = np.column_stack([entries.rows, entries.cols])
    columns = ends[:, :, None] * rank + np.arange(rank)
    slopes = np.hstack([x[entries.cols], sign * x[entries.rows]])
    starts = 2 * rank * np.arange(len(ends) + 1)
    return sparse.csr_array((slopes.ravel(), columns.ravel(), starts), shape=(len(ends), n * rank))


def ridge_solver(
    matrix: sparse.csr_array, ridge: float | np.ndarray, most_iterations: int
) -> Callable[[np.ndarray], np.ndarray]:
    """The function that takes b to the d that minimises ‖matrix · d − b‖² + Σ ridge · d².

    It uses a banded Cholesky factorisation where that is affordable, and otherwise LSMR.
    """
    transpose = matrix.T
    size = matrix.shape[1]

    def solve_iteratively(target: np.ndarray) -> np.ndarray:
        # LSMR takes one damping for all unknowns, so the columns are scaled to make it 1.
        scale = np.broadcast_to(ridge, size) ** -0.5
        scaled = LinearOperator(
            matrix.shape,
            matvec=lambda d: matrix @ (scale * d),
            rmatvec=lambda b: scale * (transpose @ b),
            dtype=float,
        )
        stop = {"atol": 1e-14, "btol": 1e-14, "conlim": 0, "maxiter": most_iterations}
        return scale * lsmr(scaled, target, damp=1, **stop)[0]

    if matrix.nnz > MOST_DIRECT_NONZEROS:
        return solve_iteratively
    normal = (transpose @ matrix).tocsr()
    order = np.arange(size)
    # If a dense factorisation would cost too much, reorder the unknowns to narrow the band.
    if size**3 > MOST_DIRECT_WORK:
        order = reverse_cuthill_mckee(normal, symmetric_mode=True)
    position = np.argsort(order)
    rows = np.repeat(position, np.diff(normal.indptr))
    cols = position[normal.indices]
    lower = rows >= cols
    bandwidth = int(np.max(rows - cols, initial=0))
    if size * bandwidth**2 > MOST_DIRECT_WORK:
        return solve_iteratively

    # This is LAPACK's banded storage, in which row i holds the i-th diagonal below the main one.
    bands = np.zeros((bandwidth + 1, size), order="F")
    bands[(rows - cols)[lower], cols[lower]] = normal.data[lower]
    bands[0] += np.broadcast_to(ridge, size)[order]
    try:
        factor = cholesky_banded(bands, overwrite_ab=True, lower=True, check_finite=False)
    except np.linalg.LinAlgError:  # rounding outweighed the ridge
        return solve_iteratively

    def solve_directly(target: np.ndarray) -> np.ndarray:
        right_side = (transpose @ target)[order]
        return cho_solve_banded((factor, True), right_side, check_finite=False)[position]

    return solve_directly


def refine(
    entries: Entries, x: np.ndarray, penalty: float | np.ndarray = 0.0, most_steps: int = 100
) -> np.ndarray:
    """Go downhill from x by Levenberg–Marquardt steps. `penalty` is a ridge on each column.

    A step that does not lower the loss is discarded, and tried again with more damping. The search
    ends when the fit is exact up to rounding, when even a heavily damped step does not help, or
    when a step gains almost nothing.
    """
    penalties = np.broadcast_to(penalty, x.shape).ravel()

    def loss_at(point: np.ndarray) -> float:
        return float(np.sum(entries.residuals(point) ** 2) + penalties @ point.ravel() ** 2)

    loss = loss_at(x)
    damping = min(FIRST_DAMPING, entries.misfit(x))
    for _ in range(most_steps):
        if loss <= len(entries.values) * ROUNDING**2 or damping > MOST_DAMPING:
            break
        damping = max(damping, LEAST_DAMPING)
        # For a step d, penalty · (x + d)² + damping · d² is, up to a constant, the single ridge
        # (penalty + damping) · (d − centre)².
        centre = -penalties / (penalties + damping) * x.ravel()
        step = _linearised_step(entries, x, penalties + damping, centre)
        new_loss = loss_at(x + step)
        if not new_loss < loss:
            damping *= 6
            continue
        stalled = new_loss > (1 - STALL) * loss
        x = x + step
        loss = new_loss
        damping /= 5
        if stalled:
            break
    return x


def relax(entries: Entries, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fit at a higher rank, which has fewer spurious minima, then penalise the extra rank away."""
    n, rank = x.shape
    wide = np.hstack([x, 0.5 * rng.standard_normal((n, EXTRA_COLUMNS))])
    for kept_penalty, extra_penalty in RELAXATION:
        penalty = np.repeat([kept_penalty, extra_penalty], [rank, EXTRA_COLUMNS])
        wide = refine(entries, on_principal_axes(wide), penalty, most_steps=8)
    return on_principal_axes(wide)[:, :rank]


def leap(entries: Entries, x: np.ndarray, most_steps: int = 60) -> np.ndarray:
    """Linearise XXᵀ at x, move to the X of least norm that fits the linearisation, and repeat.

    A small ridge centred on the step −x penalises the norm of the new X, and not that of the step.
    The loss may rise on the way, so these steps can leave a local minimum.
    """
    for _ in range(most_steps):
        misfit = entries.misfit(x)
        if misfit < 1e-4:  # close enough for `refine`, which the caller runs next
            break
        x = x + _linearised_step(entries, x, 0.01 * misfit**2 + 1e-9, centre=-x.ravel())
    return x


def on_principal_axes(x: np.ndarray) -> np.ndarray:
    """The same XXᵀ from orthogonal columns, longest first."""
    return x @ np.linalg.eigh(x.T @ x)[1][:, ::-1]


def _linearised_step(
    entries: Entries, x: np.ndarray, ridge: float | np.ndarray, centre: np.ndarray
) -> np.ndarray:
    """The step d that minimises ‖J d − residuals‖² + Σ ridge · (d − centre)², J the Jacobian."""
    slopes = jacobian(entries, x)
    solve = ridge_solver(slopes, ridge, LSMR_ITERATIONS)
    return (centre + solve(entries.residuals(x) - slopes @ centre)).reshape(x.shape)
