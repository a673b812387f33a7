"""Which entries of a low-rank matrix the observed ones pin down."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, lsmr

from lowrank_audit.completion.model import Observations

STILL = 1e-6  # an entry that moves less than this, in a motion of size 1, is fixed


@dataclass(frozen=True)
class Determinacy:
    """At rank 1, xᵢxⱼ follows from the data just if a walk of odd length joins i to j.

    Such walks are paths from row i to column j, with rows and columns as the two sides of a graph.
    At a higher rank the entry must also stay still when the factors move and keep the data.
    """

    row_part: np.ndarray
    column_part: np.ndarray
    zero: np.ndarray  # rows known to be zero throughout
    starved: np.ndarray  # rows with too few entries
    point: np.ndarray  # X, U and V from `_motion`, each n × rank; at rank 1 they are n × 0

    def known(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        joined = (self.row_part[rows] == self.column_part[cols]) & ~self.starved[rows]
        each = self.point.transpose(2, 0, 1)
        moved = sum(u[rows] * x[cols] + x[rows] * v[cols] for x, u, v in each)
        return (joined & (np.abs(moved) < STILL)) | self.zero[rows] | self.zero[cols]

    def known_from(self, given: np.ndarray) -> np.ndarray:
        """The columns that stay still in a new row that has entries in the `given` ones."""
        x, _, v = self.point
        moved = v.sum(axis=1) - x @ np.linalg.lstsq(x[given], v.sum(axis=1)[given])[0]
        return (np.abs(moved) < STILL) & (np.abs(moved[given]).max() < STILL)

    @property
    def parts(self) -> int:
        """The number of groups of rows with no entry between them."""
        part = np.minimum(self.row_part, self.column_part)
        return len(np.unique(part[~self.starved & ~self.zero]))

    @property
    def bipartite(self) -> np.ndarray:
        """Rows of a part with entries only between two sides, each of unknown scale."""
        return (self.row_part != self.column_part) & ~self.starved & ~self.zero


def determinacy(seen: Observations, rank: int) -> Determinacy:
    n, rows, cols = seen.n, seen.rows, seen.indices
    lively = np.bincount(rows[seen.values != 0], minlength=n) > 0
    on_diagonal = rows == cols
    zero = ~lively & (np.bincount(rows[lively[cols]], minlength=n) >= rank)
    zero[rows[on_diagonal & ~lively[rows]]] = True

    # A zero passes no scale or sign from row to row at rank 1, and a zero row none at any rank.
    links = seen.values != 0 if rank == 1 else lively[rows] & lively[cols]
    while rank > 1:
        few = np.bincount(rows[links & ~on_diagonal], minlength=n) < rank
        if not (lost := links & (few[rows] | few[cols])).any():
            break
        links &= ~lost
    rows, cols = rows[links], cols[links]
    sides = sparse.csr_array((np.ones(len(rows), bool), (rows, cols + n)), shape=(2 * n, 2 * n))
    part = connected_components(sides, directed=False)[1]
    starved = (np.bincount(rows, minlength=n) == 0) & ~zero
    point = _motion(n, rank, rows, cols) if rank > 1 else np.empty((3, n, 0))
    return Determinacy(part[:n], part[n:], zero, starved, point)


def _motion(n: int, rank: int, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """Random X, U and V such that UXᵀ + XVᵀ is zero at these entries (Singer and Cucuringu, 2010).

    The two factors of XXᵀ move apart, so that a block which could only be reflected moves too.
    The numbers are complex, since those are seldom near zero by chance.
    """
    x, *start = np.random.default_rng(0).standard_normal((3, n, rank, 2)) @ [1, 1j]
    scale = np.maximum(np.bincount(rows, minlength=n), 1)[:, None] ** -0.5
    indptr = np.searchsorted(rows, np.arange(n + 1))

    def change(motion: np.ndarray) -> np.ndarray:
        u, v = scale * motion.reshape(2, n, rank)
        terms = (u[rows, k] * x[cols, k] + x[rows, k] * v[cols, k] for k in range(rank))
        return np.asarray(sum(terms))

    def adjoint(changes: np.ndarray) -> np.ndarray:
        table = sparse.csr_array((changes, cols, indptr), shape=(n, n))
        return np.ravel([scale * (table @ x.conj()), scale * (table.T @ x.conj())])

    jacobian = LinearOperator((len(rows), 2 * n * rank), change, adjoint, dtype=complex)
    motion = np.ravel(start / scale)
    if len(rows):
        motion -= lsmr(jacobian, change(motion), 0, 1e-14, 1e-14, 0, 100 * n * rank)[0]
    return np.array([x, *scale * motion.reshape(2, n, rank)])
