"""Which entries of an exact fit are the same in every other exact fit.

An *exact fit* is an n × rank matrix X, the *factors*, such that XXᵀ equals a symmetric matrix at
all its observed entries. Entry (i, j) is the inner product of rows i and j of X. A *motion* is a
small change of the factors that leaves the observed entries unchanged to first order. Any other
entry that it changes is not determined by the data.

`determinacy.py` looks only at which entries are observed, and only at motions of *generic* factors,
which are drawn at random. It can wrongly call an entry determined, in two ways:

- If no observed entry is redundant, the equations can have several isolated solutions.
- The actual factors can be special, as when the anchors of some row are parallel.

`exact_fit.py` calls this module to find those entries.

An entry is *redundant* if it follows from the others to first order. The *anchors* of row i are the
rows j of X for which entry (i, j) is observed. The *Jacobian* is the derivative of the observed
entries of XXᵀ with respect to X. A *stress* is a vector in its left null space: a weight for each
entry, such that the weighted sum of the entries' first-order changes is always 0.
"""

import numpy as np

from lowrank_audit.data.estimators.filling.determinacy import Motion
from lowrank_audit.data.estimators.filling.gauss_newton import Entries, jacobian, ridge_solver

# The least-squares problems here have a ridge penalty. In effect, a singular value of the Jacobian
# counts as zero if its square is below the ridge. The ridge is at least LEAST_RIDGE, and its square
# root is at least NOISE_MARGIN times the root mean square of the fit's residuals.
LEAST_RIDGE = 1e-12
NOISE_MARGIN = 30
# In a random stress whose weights are of order 1, a smaller weight than this counts as zero.
LEAST_STRESS = 1e-7
# A row of length about 1 counts as lying in the span of other rows if it is this close to it.
LEAST_INDEPENDENT = 1e-5
# The ridge shrinks a solution, so we solve again for the residual, up to this many solves in all.
SOLVES = 3


def free_motion(fitted: Entries, factors: np.ndarray, misfit: float) -> Motion:
    """Return a random motion of the factors. The entries that it leaves still are determined.

    The motion preserves only those `fitted` entries that `_unambiguous_entries` selects. The two
    factors of XXᵀ move separately, with velocities U and V, so the matrix changes by UXᵀ + XVᵀ.

    `misfit` is the root mean square of the fit's residuals. The larger it is, the larger the ridge,
    so that a direction which the entries constrain only weakly counts as free.
    """
    rng = np.random.default_rng(0)
    x = _whitened(factors)
    entries = _unambiguous_entries(fitted, x, rng)
    ridge = max(LEAST_RIDGE, (NOISE_MARGIN * misfit) ** 2)
    # UXᵀ + XVᵀ vanishes just if its symmetric and antisymmetric parts do, and those are separate
    # problems: one in U + V, and one in U − V.
    symmetric_system = _Linearisation(entries, x, 1, ridge)
    symmetric = symmetric_system.null_vector(rng)
    antisymmetric = _Linearisation(entries, x, -1, ridge).null_vector(rng)
    # A zero on the diagonal makes its row of X zero, which first derivatives do not show.
    zero_rows = fitted.rows[(fitted.rows == fitted.cols) & (fitted.values == 0)]
    for array in (x, symmetric, antisymmetric):
        array[zero_rows] = 0

    # An antisymmetric motion W (U = W and V = −W) shows that some rows could be reflected. It never
    # changes the diagonal to first order, so we look at the second-order term, which is WWᵀ up to
    # sign. `correction` is the move C of X for which CXᵀ + XCᵀ cancels that term at the preserved
    # entries. The diagonal then changes by the diagonal of WWᵀ − CXᵀ − XCᵀ.
    products = np.sum(antisymmetric[entries.rows] * antisymmetric[entries.cols], axis=1)
    correction = symmetric_system.solve(products.real) + 1j * symmetric_system.solve(products.imag)
    diagonal_changes = np.sum(antisymmetric**2 - 2 * x * correction, axis=1)
    return Motion(x, symmetric + antisymmetric, symmetric - antisymmetric, diagonal_changes)


def has_redundant_entry(entries: Entries, rank: int) -> bool:
    """Whether some entry is redundant for generic factors, so noise would rule out an exact fit."""
    if not len(entries.values):
        return False
    rng = np.random.default_rng(0)
    return bool(_redundant(entries, rng.standard_normal((entries.n, rank)), rng).any())


class _Linearisation:
    """The map from U to the entries of UXᵀ + sign · XUᵀ, and least squares with it."""

    def __init__(self, entries: Entries, x: np.ndarray, sign: int, ridge: float) -> None:
        self.shape = x.shape
        self.jacobian = jacobian(entries, x, sign)
        # Rows with more entries get a larger ridge, so that LSMR converges sooner.
        counts = np.maximum(entries.graph().sum(axis=1), 1)
        ridges = ridge * np.repeat(counts, x.shape[1])
        self._solve_once = ridge_solver(self.jacobian, ridges, most_iterations=10 * x.size)

    def apply(self, u: np.ndarray) -> np.ndarray:
        return self.jacobian @ u.ravel()

    def solve(self, changes: np.ndarray) -> np.ndarray:
        """Return the U of least norm that comes closest to making these changes to the entries."""
        u = np.zeros(self.shape)
        for _ in range(SOLVES):
            remaining = changes - self.apply(u)
            if np.abs(remaining).max(initial=0) < 1e-11:
                break
            u += self._solve_once(remaining).reshape(self.shape)
        return u

    def null_vector(self, rng: np.random.Generator) -> np.ndarray:
        """A random U that changes no entry. It is complex, so seldom near zero by chance."""
        draws = rng.standard_normal((2, *self.shape))
        real, imaginary = (draw - self.solve(self.apply(draw)) for draw in draws)
        return real + 1j * imaginary


def _whitened(x: np.ndarray) -> np.ndarray:
    """Rescale X, so that the same tolerances suit all its rows and columns.

    Rows longer than 1 are shortened to 1, and the columns are then made orthogonal and of equal
    norm. Neither change affects which entries a motion can alter.
    """
    x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1)
    left, singular_values, _ = np.linalg.svd(x, full_matrices=False)
    # A direction whose singular value is under 10⁻³ of the largest may be only rounding error, so
    # it is not scaled up to the size of the others.
    sizes = np.minimum(singular_values / (1e-3 * singular_values[0]), 1)
    return np.sqrt(len(x)) * left * sizes


def _unambiguous_entries(entries: Entries, x: np.ndarray, rng: np.random.Generator) -> Entries:
    """Drop the entries whose equations could have several isolated solutions for the factors.

    An entry is kept if it is redundant, since a second solution could then satisfy it only by
    coincidence. A row that has no redundant entry may keep up to `rank` of its entries. Given its
    anchors, those are linear equations for the row, which cannot have two isolated solutions.
    """
    rank = x.shape[1]
    has_nonzero = entries.only(entries.values != 0).graph().sum(axis=1) > 0
    between_nonzero_rows = has_nonzero[entries.rows] & has_nonzero[entries.cols]
    kept = _firmly_redundant(entries, between_nonzero_rows, x, rng)

    # A row is loose if it has no redundant entry. To peel it is to decide which of its entries to
    # keep, and then to leave it out of the later rounds. Each round peels all the loose rows with
    # at most `rank` undecided entries or, if there are none, the one with the fewest.
    undecided = ~kept
    loose = entries.only(kept).graph().sum(axis=1) == 0
    while loose.any():
        counts = entries.only(undecided).graph().sum(axis=1)
        peeled = loose & (counts <= rank)
        if not peeled.any():
            peeled[np.argmin(np.where(loose, counts, np.inf))] = True
        # A row with dependent anchors can move, and may come to lie in the span of the other
        # anchors of a row that was peeled earlier. So it must not serve as an anchor itself.
        anchoring = entries.only(undecided & between_nonzero_rows)
        unsteady = peeled & _has_dependent_anchors(anchoring, x)
        kept &= ~(unsteady[entries.rows] | unsteady[entries.cols])

        at = np.flatnonzero(undecided & (peeled[entries.rows] | peeled[entries.cols]))
        undecided[at] = False
        if counts[peeled].max() > rank:
            # A single row is being peeled, and it has more than `rank` entries. Keep those with
            # linearly independent anchors. Prefer the anchors that are not loose, and then those
            # with the most undecided entries, as they are the likeliest to be determined.
            anchors = np.where(peeled[entries.rows[at]], entries.cols[at], entries.rows[at])
            support = np.where(loose, counts, np.inf)
            support[peeled] = 0
            order = np.argsort(-support[anchors], kind="stable")
            at = at[order[_first_independent(x[anchors[order]])]]
        kept[at] = True
        loose &= ~peeled
    return entries.only(kept)


def _firmly_redundant(
    entries: Entries, candidates: np.ndarray, x: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return a mask of the candidate entries that are redundant for generic factors and for x.

    A row can still move if its anchors through those entries are linearly dependent. The entries of
    such a row are then set aside, and the remaining entries are tested again.
    """
    generic = rng.standard_normal(x.shape)
    redundant = candidates.copy()
    while True:
        tested = entries.only(redundant)
        redundant[redundant] = _redundant(tested, generic, rng) & _redundant(tested, x, rng)
        unsteady = _has_dependent_anchors(entries.only(redundant), x)
        if not unsteady.any():
            return redundant
        redundant &= ~(unsteady[entries.rows] | unsteady[entries.cols])


def _redundant(entries: Entries, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whether each entry follows from the others, to first order at these factors.

    An entry does so if some stress gives it a nonzero weight. One random stress shows all such
    entries. We get it as the residual of a random vector, regressed on the Jacobian's columns.
    """
    system = _Linearisation(entries, x, 1, LEAST_RIDGE)
    draw = rng.standard_normal(len(entries.values))
    stress = draw - system.apply(system.solve(draw))
    return np.abs(stress) > LEAST_STRESS


def _has_dependent_anchors(entries: Entries, x: np.ndarray) -> np.ndarray:
    """Whether each row's anchors span fewer dimensions than as many generic rows would."""
    n, rank = x.shape
    graph = entries.graph()
    outer_products = (x[:, :, None] * x[:, None, :]).reshape(n, -1)
    grams = (graph @ outer_products).reshape(n, rank, rank)
    dimensions = np.sum(np.linalg.eigvalsh(grams) > LEAST_INDEPENDENT**2, axis=1)
    return dimensions < np.minimum(graph.sum(axis=1), rank)


def _first_independent(vectors: np.ndarray) -> list[int]:
    """The positions of the vectors that do not lie in the span of those before them."""
    chosen: list[int] = []
    for position in range(len(vectors)):
        if np.linalg.matrix_rank(vectors[[*chosen, position]], LEAST_INDEPENDENT) > len(chosen):
            chosen.append(position)
        if len(chosen) == vectors.shape[1]:
            break
    return chosen
