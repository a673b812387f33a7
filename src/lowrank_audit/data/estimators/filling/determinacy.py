"""Which entries of a low-rank matrix are determined by the pattern of the observed ones.

`complete` and `SmallInitCompletion` leave the other entries blank, and `crowd` uses the same test
to see whose skill can be estimated. They call `determinacy`, and then `known` on its result.

The matrix is symmetric, and is modelled as XXᵀ, where X, the *factors*, has n rows and `rank`
columns. `seen` holds its observed entries, in both triangles. *Generic* factors are drawn at
random, so that what holds for them depends only on which entries are observed. An *exact fit* is an
X that reproduces all the observed entries. A *motion* is a small change of the factors that leaves
those entries unchanged to first order.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, lsmr

from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.fitting import predict

STILL = 1e-6  # an entry that moves less than this, in a motion of size 1, is fixed
SAME = 1e-4  # two exact fits agree on an entry of size 1 if they differ by less than this


@dataclass(frozen=True)
class Motion:
    """Factors X, and random velocities U and V such that UXᵀ + XVᵀ is 0 at the observed entries.

    An entry that changes in such a motion is not determined (Singer and Cucuringu, 2010). The two
    copies of X in XXᵀ have separate velocities. This also exposes a block of rows that could be
    reflected without changing any observed entry, which no small change of a single X would show.
    """

    x: np.ndarray
    u: np.ndarray
    v: np.ndarray
    # The second-order change in each diagonal entry. Only uniqueness.py computes these.
    diagonal_changes: np.ndarray | None = None

    def keeps(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """Whether each of these entries stays still."""
        still = np.abs(_entry_changes(self.x, self.u, self.v, rows, cols)) < STILL
        if self.diagonal_changes is not None:
            still &= (rows != cols) | (np.abs(self.diagonal_changes[rows]) < STILL)
        return still

    def keeps_in_new_row(self, observed: np.ndarray) -> np.ndarray:
        """Whether each entry of a new row stays still, if those marked in `observed` are given."""
        drift = self.v.sum(axis=1)
        # The new row moves too, so as to cancel the drift of its observed entries if it can.
        changes = drift - self.x @ np.linalg.lstsq(self.x[observed], drift[observed])[0]
        still = np.abs(changes) < STILL
        return still & still[observed].all()


@dataclass(frozen=True)
class Determinacy:
    """What is needed to tell whether an entry is determined.

    At rank 1, xᵢxⱼ follows from the data if and only if a chain of an odd number of observed,
    nonzero entries leads from i to j, since we can multiply and divide by them in turn. Such chains
    are paths from row i to column j in the bipartite graph that has the rows on one side, the
    columns on the other, and an edge for each entry. At a higher rank the entry must also stay
    still in a `Motion` of generic factors. If the fit is exact, it must stay still in a motion of
    the fitted factors too.
    """

    row_part: np.ndarray  # the connected component of each row in that graph
    column_part: np.ndarray  # and of each column
    zero: np.ndarray  # rows known to be zero throughout
    starved: np.ndarray  # rows with too few entries for the rank
    generic_motion: Motion | None  # None at rank 1
    fitted_motion: Motion | None = None  # see uniqueness.py
    exact_fits: tuple[np.ndarray, ...] = ()  # factors from separate starts, which must all agree

    def known(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """Whether each of these entries is determined."""
        known = (self.row_part[rows] == self.column_part[cols]) & ~self.starved[rows]
        if self.generic_motion:
            known &= self.generic_motion.keeps(rows, cols)
        known |= self.zero[rows] | self.zero[cols]
        if self.fitted_motion:
            known &= self.fitted_motion.keeps(rows, cols)
        for other in self.exact_fits[1:]:
            difference = predict(other, rows, cols) - predict(self.exact_fits[0], rows, cols)
            known &= np.abs(difference) < SAME
        return known

    def known_in_new_row(self, observed: np.ndarray) -> np.ndarray:
        """Whether each entry of a new row is determined by those that `observed` marks."""
        known = np.ones(len(observed), bool)
        for motion in (self.generic_motion, self.fitted_motion):
            if motion:
                known &= motion.keeps_in_new_row(observed)
        return known

    @property
    def usable(self) -> np.ndarray:
        """Rows that are neither zero nor short of entries."""
        return ~self.starved & ~self.zero

    @property
    def parts(self) -> int:
        """The number of groups of rows with no entry between them."""
        part = np.minimum(self.row_part, self.column_part)
        return len(np.unique(part[self.usable]))

    @property
    def bipartite(self) -> np.ndarray:
        """Rows of a group that splits in two halves, with entries observed only between the halves.

        One half can be scaled up and the other down, so no entry within a half is determined.
        """
        return (self.row_part != self.column_part) & self.usable


def determinacy(seen: Observations, rank: int) -> Determinacy:
    """Work out what the observed entries determine in a generic matrix of this rank."""
    n, rows, cols = seen.n, seen.rows, seen.indices
    has_nonzero = np.bincount(rows[seen.values != 0], minlength=n) > 0
    on_diagonal = rows == cols
    # A row is zero if it is orthogonal to `rank` rows that are not, or if its diagonal entry is 0.
    zero = ~has_nonzero & (np.bincount(rows[has_nonzero[cols]], minlength=n) >= rank)
    zero[rows[on_diagonal & ~has_nonzero[rows]]] = True

    # `links` marks the entries that tell us about one row of X, given the other. At rank 1 an entry
    # of 0 tells nothing of a nonzero row. At any rank, neither does an entry of a zero row.
    if rank == 1:
        links = seen.values != 0
    else:
        links = _without_starved_rows(seen, has_nonzero[rows] & has_nonzero[cols], rank)
    rows, cols = rows[links], cols[links]
    graph = sparse.csr_array((np.ones(len(rows), bool), (rows, cols + n)), shape=(2 * n, 2 * n))
    part = connected_components(graph, directed=False)[1]
    starved = (np.bincount(rows, minlength=n) == 0) & ~zero
    motion = _generic_motion(n, rank, rows, cols) if rank > 1 else None
    return Determinacy(part[:n], part[n:], zero, starved, motion)


def _without_starved_rows(seen: Observations, links: np.ndarray, rank: int) -> np.ndarray:
    """Unmark in `links` all entries of any row that has fewer than `rank` off the diagonal.

    That can leave other rows with too few entries, so repeat until nothing more is dropped.
    """
    rows, cols = seen.rows, seen.indices
    while True:
        starved = np.bincount(rows[links & (rows != cols)], minlength=seen.n) < rank
        dropped = links & (starved[rows] | starved[cols])
        if not dropped.any():
            return links
        links = links & ~dropped


def _generic_motion(n: int, rank: int, rows: np.ndarray, cols: np.ndarray) -> Motion:
    """Draw X, U and V at random, then project U and V so that these entries do not change.

    The draws are complex. A complex change is far less likely than a real one to be near zero by
    chance, which would make a free entry look determined.
    """
    draws = np.random.default_rng(0).standard_normal((3, n, rank, 2)) @ [1, 1j]
    x = draws[0]
    # Scaling each row by its number of entries makes LSMR converge sooner.
    scale = np.maximum(np.bincount(rows, minlength=n), 1)[:, None] ** -0.5
    indptr = np.searchsorted(rows, np.arange(n + 1))

    def change(velocities: np.ndarray) -> np.ndarray:
        u, v = scale * velocities.reshape(2, n, rank)
        return _entry_changes(x, u, v, rows, cols)

    def adjoint(changes: np.ndarray) -> np.ndarray:
        table = sparse.csr_array((changes, cols, indptr), shape=(n, n))
        return np.ravel([scale * (table @ x.conj()), scale * (table.T @ x.conj())])

    jacobian = LinearOperator((len(rows), 2 * n * rank), change, adjoint, dtype=complex)
    velocities = np.ravel(draws[1:] / scale)
    if len(rows):
        stop = {"atol": 1e-14, "btol": 1e-14, "conlim": 0, "maxiter": 100 * n * rank}
        velocities -= lsmr(jacobian, change(velocities), **stop)[0]
    u, v = scale * velocities.reshape(2, n, rank)
    return Motion(x, u, v)


def _entry_changes(
    x: np.ndarray, u: np.ndarray, v: np.ndarray, rows: np.ndarray, cols: np.ndarray
) -> np.ndarray:
    """The entries (rows, cols) of UXᵀ + XVᵀ."""
    changes = np.zeros(len(rows), complex)
    for k in range(x.shape[1]):
        changes += u[rows, k] * x[cols, k] + x[rows, k] * v[cols, k]
    return changes
