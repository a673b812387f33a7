"""Which entries of an exact fit are the same in every other exact fit.

`determinacy.py` looks only at the pattern of gaps, and only at small motions of generic factors.
That passes two kinds of entry that the data do not determine. `exact_fit.py` calls this module
to find them:

- With no entry to spare, the equations can have several isolated solutions.
- The actual factors can be special, as when the rows that one row meets are parallel.

An entry is redundant if it follows from the others to first order. The anchors of a row are the
rows that its entries join it to.
"""

import numpy as np

from lowrank_audit.data.estimators.filling.determinacy import Motion
from lowrank_audit.data.estimators.filling.gauss_newton import Entries, jacobian, ridge_solver

LEAST_RIDGE = 1e-12  # a singular value of the Jacobian whose square is below this counts as zero
NOISE_MARGIN = 30  # so does one that is below this multiple of the fit's misfit
LEAST_STRESS = 1e-7  # in a random stress of size 1
LEAST_INDEPENDENT = 1e-5  # a row of size 1 that is nearer to the span of others lies in that span
SOLVES = 3  # a ridge makes a solution fall short, so it is applied again to what remains


def free_motion(fitted: Entries, factors: np.ndarray, misfit: float) -> Motion:
    """A random motion of the factors that keeps those fitted entries which can be relied on.

    The larger the `misfit`, the more firmly an entry must be held in order to stay still.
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

    # An antisymmetric motion W stands for a reflection, but changes the diagonal only at second
    # order: by what is left of WWᵀ there, once X has moved to cancel it at the entries.
    products = np.sum(antisymmetric[entries.rows] * antisymmetric[entries.cols], axis=1)
    correction = symmetric_system.solve(products.real) + 1j * symmetric_system.solve(products.imag)
    diagonal_changes = np.sum(antisymmetric**2 - 2 * x * correction, axis=1)
    return Motion(x, symmetric + antisymmetric, symmetric - antisymmetric, diagonal_changes)


def has_redundant_entry(entries: Entries, rank: int) -> bool:
    """Whether these places hold an entry to spare, so that noise would rule out an exact fit."""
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
        """The short U that comes closest to making these changes to the entries."""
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
    """X with columns of equal size and no long rows. The same entries move, but more evenly."""
    x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1)
    left, singular_values, _ = np.linalg.svd(x, full_matrices=False)
    # A column that is all rounding error stays small.
    sizes = np.minimum(singular_values / (1e-3 * singular_values[0]), 1)
    return np.sqrt(len(x)) * left * sizes


def _unambiguous_entries(entries: Entries, x: np.ndarray, rng: np.random.Generator) -> Entries:
    """The entries, less those that could hold the factors still in more than one position.

    An entry is kept if it is redundant, so that a second solution would have to meet it by
    coincidence. A row that has no redundant entry may keep as many others as the rank, since those
    are linear equations for it.
    """
    rank = x.shape[1]
    has_nonzero = entries.only(entries.values != 0).graph().sum(axis=1) > 0
    between_nonzero_rows = has_nonzero[entries.rows] & has_nonzero[entries.cols]
    kept = _firmly_redundant(entries, between_nonzero_rows, x, rng)

    # Peel off the loose rows, those with no redundant entry, starting from the least observed.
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
            # The one row has too many. Its entries in the best observed columns help it most.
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
    """The candidate entries that are redundant both for generic factors and for x.

    A row can move if those entries give it only dependent anchors. Its entries are then set aside,
    and the others are tested again.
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

    Those are the entries at which a stress, a vector in the Jacobian's left null space, is not 0.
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
