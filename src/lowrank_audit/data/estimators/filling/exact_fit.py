"""The search for factors X such that XXᵀ reproduces every observed entry.

On a thin or uneven sample, gradient descent can stop at a spurious local minimum although an exact
fit exists. `matrix_fit.py` therefore follows the descent with this search. It fits the most densely
observed rows first, and adds the others a group at a time. Noise shows in the first group already,
so on noisy data the search ends early and the descent's fit stands. If the data look exact but the
search gets stuck part of the way, the rows that it did not reach are left blank.

X (`x`) has a row for each row of the symmetric matrix, and `rank` columns. Its elements are the
*unknowns*. Sets of rows, such as `group` and `solved`, are Boolean masks. Two rows are *neighbours*
if the entry between them is observed. A *window* is a set of rows that is fitted afresh while the
others stay fixed, and its *border* is the neighbours outside it. `refine`, `relax` and `leap` are
the local optimisers of gauss_newton.py.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.csgraph import connected_components

from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.filling.determinacy import STILL, Determinacy
from lowrank_audit.data.estimators.filling.gauss_newton import (
    Entries,
    leap,
    on_principal_axes,
    refine,
    relax,
)
from lowrank_audit.data.estimators.filling.row_groups import (
    AMPLE,
    core_and_layers,
    densest_group,
    next_group,
    oversampling,
)
from lowrank_audit.data.estimators.filling.uniqueness import free_motion, has_redundant_entry
from lowrank_audit.data.estimators.fitting import pairs, predict

# A misfit is the root mean square residual, once the entries have been scaled to size 1.
EXACT = 3e-6  # the largest misfit that counts as exact: that of entries rounded to six digits
PRECISE = 1e-10  # a fit this close is not refined
NEAR = 0.02  # from this misfit, refining alone may well reach an exact fit

# An attempt is one try by `_search` to escape from a local minimum.
MOST_ATTEMPTS = 40
MOST_ATTEMPTS_IF_AMPLE = 4  # with AMPLE entries for each unknown, a fit seldom gets stuck
MOST_LOCAL_ATTEMPTS = 8  # when only a window is refitted
ATTEMPT_BUDGET = 4e6  # attempts × unknowns², so that a large problem gets few attempts
REFITS = 12  # random starts from which to look for other exact fits
MOST_REFITTED_UNKNOWNS = 300
MOST_SEARCHED = 300_000  # entries × rank, above which no attempt is made
WIDENINGS = (0, 1, 2, 4)  # how many more rings of neighbours are refitted with a group, in turn
MOST_ANCHORS = 20  # the rows that every other row on a window's border is tied to


@dataclass(frozen=True)
class ExactFit:
    """Factors that reproduce the entries. They are held in the scale that the search works in."""

    entries: Entries  # each is divided by the scales of its row and column
    x: np.ndarray  # it has fewer columns than the rank that was asked for if those are enough
    row_scales: np.ndarray
    solved: np.ndarray  # the rows that the search reached; `entries` holds only theirs
    has_few_levels: bool  # whether many entries share a value, as whole numbers do

    def factors(self, rank: int) -> np.ndarray:
        """X in the scale of the data, with columns of zeros up to this rank."""
        return np.pad(self.row_scales[:, None] * self.x, [(0, 0), (0, rank - self.x.shape[1])])

    def is_matched_by(self, factors: np.ndarray) -> bool:
        """Whether other factors, in the scale of the data, reproduce the entries too."""
        return self.entries.misfit(factors / self.row_scales[:, None]) <= EXACT

    def narrow(self, structure: Determinacy) -> Determinacy:
        """Return `structure` with fewer entries marked as determined, in the light of this fit.

        `structure` says which entries would be determined in a generic matrix that is observed at
        the same positions. These particular factors may leave more of them open. In `structure`, a
        `starved` row has too few entries for the rank, and a `zero` row is known to be all zeros.

        A *motion* is an infinitesimal change of the factors that preserves the observed entries.
        An entry that changes in a motion is not determined. `motion.u` has each row's velocity, and
        a velocity below STILL counts as none.
        """
        if structure.generic_motion is None:  # at rank 1 the pattern settles everything
            return structure
        # A starved row could lie anywhere, so being orthogonal to it does not make a row zero.
        rows, cols = self.entries.rows, self.entries.cols
        says_nothing = structure.zero[rows] & structure.starved[cols]
        says_nothing |= structure.starved[rows] & structure.zero[cols]
        motion = free_motion(self.entries.only(~says_nothing), self.x, self.entries.misfit(self.x))
        # A row whose observed entries are all 0 need only be orthogonal to its neighbours. If it
        # can still move, their factors do not span every direction, and it may not be zero.
        false_zero = structure.zero & (np.abs(motion.u).max(axis=1) >= STILL)
        starved = structure.starved | false_zero | ~self.solved
        zero = structure.zero & ~starved
        exact_fits = (self.x, *self._other_exact_fits())
        return replace(
            structure, zero=zero, starved=starved, fitted_motion=motion, exact_fits=exact_fits
        )

    def _other_exact_fits(self) -> list[np.ndarray]:
        """Exact fits from random starts, if the matrix is small and has many equal entries.

        Such a matrix is far from generic, and can have solutions that no motion of x leads to.
        """
        if not self.has_few_levels or self.x.size > MOST_REFITTED_UNKNOWNS:
            return []
        rng = np.random.default_rng(0)
        fits = []
        for _ in range(REFITS):
            x = _search(self.entries, rng.standard_normal(self.x.shape), rng, attempts=2)
            if x is not None and self.entries.misfit(x) <= PRECISE:
                fits.append(x)
        return fits


def find_exact_fit(seen: Observations, start: np.ndarray) -> ExactFit | None:
    """An exact fit of at most the rank of `start`, the descent's factors, or None if none is found.

    The search has a generator of its own, so that it does not change the caller's later draws.
    """
    if not seen.values.any():
        return None
    rng = np.random.default_rng(0)
    rank = start.shape[1]
    entries, row_scales = _balanced(seen)
    start = start / row_scales[:, None]
    has_few_levels = _has_few_levels(seen)

    every_row = np.ones(seen.n, bool)
    x = start.copy()
    first_group = every_row
    if entries.misfit(start) > EXACT:
        fitted_group = _fit_first_group(entries, x, rng)
        if fitted_group is None:
            return None
        first_group = fitted_group
    refined = _refined_at_lowest_rank(entries, start)
    if refined is not None:
        return ExactFit(entries, refined, row_scales, every_row, has_few_levels)
    solved = _grow(entries, x, first_group, rng)
    if solved.all():
        return ExactFit(entries, refine(entries, x), row_scales, solved, has_few_levels)

    # Either the other rows are noisy, or the search is stuck and they must be left blank. On a
    # scale of few levels, such as ratings, some rows can fit exactly by coincidence.
    if (
        rank == 1
        or has_few_levels
        or not has_redundant_entry(entries.submatrix(first_group), rank)
        or _contradicts(entries, x, solved, rng)
    ):
        return None
    x[~solved] = 0
    return ExactFit(entries.between(solved), x, row_scales, solved, has_few_levels)


def looks_exact(seen: Observations, rank: int) -> bool:
    """Whether the most densely observed rows have an exact fit, with an entry to spare.

    A spare entry is one that the others already determine, so noise would make the fit inexact.
    matrices/fillers.py calls this when it chooses how to fill a matrix.
    """
    if not seen.values.any():
        return False
    rng = np.random.default_rng(0)
    entries = _balanced(seen)[0]
    group = _fit_first_group(entries, rng.standard_normal((seen.n, rank)), rng)
    if group is None:
        return False
    fitted = entries.submatrix(group)
    if _has_few_levels(seen):
        # Ratings can fit a few spare entries by coincidence, so one is not enough. `oversampling`
        # is the number of entries for each unknown. It overcounts the unknowns of a rectangular
        # matrix, so a value above 1 means that such a matrix has several entries to spare.
        return oversampling(fitted, rank) > 1
    return has_redundant_entry(fitted, rank)


def _has_few_levels(seen: Observations) -> bool:
    values = pairs(seen)[2]
    return len(np.unique(values)) < 0.8 * len(values)


def _balanced(seen: Observations) -> tuple[Entries, np.ndarray]:
    """The entries Mᵢⱼ/(sᵢsⱼ), and the scales s that bring each row's to a size of about 1."""
    rows, cols = seen.rows, seen.indices
    counts = np.maximum(np.diff(seen.indptr), 1)
    part = connected_components(seen.sampled(np.ones(len(rows))), directed=False)[1]
    largest = np.zeros(part.max() + 1)
    np.maximum.at(largest, part[rows], np.abs(seen.values))
    part_scales = np.sqrt(np.where(largest > 0, largest, 1))[part]
    scales = part_scales
    # Each pass divides an entry by the fourth roots of its row's and its column's mean squares. If
    # those are equal, that brings the entries to size 1 at once.
    for _ in range(5):
        squares = (seen.values / scales[rows] / scales[cols]) ** 2
        mean_squares = np.bincount(rows, squares, seen.n) / counts
        scales = scales * np.where(mean_squares > 0, mean_squares, 1) ** 0.25
        # A row that holds nothing but rounding error must not be magnified without limit.
        scales = np.maximum(scales, 1e-5 * part_scales)
    rows, cols, values = pairs(seen)
    return Entries(seen.n, rows, cols, values / scales[rows] / scales[cols]), scales


def _refined_at_lowest_rank(entries: Entries, start: np.ndarray) -> np.ndarray | None:
    """An exact fit near `start`, from as few of its principal components as will do."""
    start = on_principal_axes(start)
    for rank in range(1, start.shape[1] + 1):
        x = start[:, :rank]
        if PRECISE < entries.misfit(x) < NEAR:
            x = refine(entries, x)
        if entries.misfit(x) <= EXACT:
            return x
    return None


def _grow(
    entries: Entries, x: np.ndarray, solved: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Extend x, in place, from the `solved` rows to as many as possible, and return those."""
    rank, graph = x.shape[1], entries.graph()
    # The core is what remains when rows with at most `rank` entries are peeled off, layer by layer.
    # It is fitted first, and the layers are then put back in the reverse order.
    core, layers = core_and_layers(graph, rank)
    while not solved.all():
        if (core & ~solved).any():
            group = next_group(graph, core & ~solved, solved, rank)
        else:
            group = layers.pop() & ~solved
        if not _add_group(entries, x, group, solved, rng):
            break
        solved = solved | group
    return solved


def _add_group(
    entries: Entries, x: np.ndarray, group: np.ndarray, solved: np.ndarray, rng: np.random.Generator
) -> bool:
    """Make x, in place, fit the group's rows as well as the solved ones, if that is possible.

    The solved rows may have to move, since their entries so far can allow more than one position.
    """
    rows = solved | group
    fitted = entries.between(rows)
    trial = _with_rows_placed(entries, x, group, solved, rng)
    if fitted.misfit(trial) > PRECISE:
        trial[rows] = refine(entries.submatrix(rows), trial[rows], most_steps=20)
    window = group
    for rings in WIDENINGS:
        if fitted.misfit(trial) <= EXACT:
            break
        for _ in range(rings):
            window = window | (fitted.graph() @ window > 0)
        if (window == rows).all():
            break
        trial = _with_window_refitted(fitted, x, window, rng)
    if fitted.misfit(trial) > EXACT and not _fit_rows(entries, trial, rows, rng):
        return False
    x[:] = trial
    return True


def _with_window_refitted(
    entries: Entries, x: np.ndarray, window: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """X with the window's rows fitted afresh while the other rows stay; unchanged if that fails.

    The rows that border on the window are held in place by made-up entries: their products in X.
    """
    border = (entries.graph() @ window > 0) & ~window
    rows, cols = np.meshgrid(np.flatnonzero(border), np.flatnonzero(border)[:MOST_ANCHORS])
    rows, cols = rows[rows >= cols], cols[rows >= cols]
    real = entries.only(window[entries.rows] | window[entries.cols])
    values = np.r_[real.values, predict(x, rows, cols)]
    local = Entries(entries.n, np.r_[real.rows, rows], np.r_[real.cols, cols], values)
    refitted = x.copy()
    if not _fit_rows(local, refitted, window | border, rng, MOST_LOCAL_ATTEMPTS):
        return x.copy()
    # Products fix the factors only up to a rotation or reflection, so turn the new factors until
    # the border is back where it was.
    if border.any():
        refitted[window] = refitted[window] @ orthogonal_procrustes(refitted[border], x[border])[0]
        refitted[border] = x[border]
    return refitted


def _contradicts(
    entries: Entries, x: np.ndarray, solved: np.ndarray, rng: np.random.Generator
) -> bool:
    """Whether some entry differs from the value that the solved rows force on it."""
    rank = x.shape[1]
    # Each other row is placed from `rank` of its entries, which leaves the rest as a test.
    used = solved[entries.rows] & solved[entries.cols]
    crossing = np.flatnonzero(solved[entries.rows] != solved[entries.cols])
    new_rows = np.where(solved[entries.rows], entries.cols, entries.rows)[crossing]
    order = np.argsort(new_rows, kind="stable")
    place_in_row = np.arange(len(order)) - np.searchsorted(new_rows[order], new_rows[order])
    used[crossing[order[place_in_row < rank]]] = True
    x = _with_rows_placed(entries.only(used), x, ~solved, solved, rng)
    motion = free_motion(entries.only(used), x, entries.between(solved).misfit(x))
    differs = np.abs(entries.residuals(x)) > 100 * EXACT
    return bool(np.any(differs & motion.keeps(entries.rows, entries.cols)))


def _fit_first_group(
    entries: Entries, x: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """Make x, in place, fit some densely observed rows exactly. Return those, or None."""
    rank, graph = x.shape[1], entries.graph()
    core = core_and_layers(graph, rank)[0]
    if not core.any():
        return core
    no_rows = np.zeros(entries.n, bool)
    group = densest_group(graph, core, no_rows, rank)
    if _fit_rows(entries, x, group, rng, MOST_ATTEMPTS // 2):
        return group
    # If only entries near the diagonal are observed, even that group can be a long chain of rows,
    # which is hard to fit. So try a smaller group before giving up.
    group = densest_group(graph, core, no_rows, rank, surplus_share=0.25)
    if _fit_rows(entries, x, group, rng, MOST_ATTEMPTS // 2):
        return group
    return None


def _with_rows_placed(
    entries: Entries, x: np.ndarray, group: np.ndarray, solved: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """X with the group's rows set by least squares on their entries in the solved columns.

    Directions that those entries leave free get random values.
    """
    rank = x.shape[1]
    x = x.copy()
    x[group] = rng.standard_normal((int(group.sum()), rank)) / np.sqrt(rank)
    rows, cols = np.r_[entries.rows, entries.cols], np.r_[entries.cols, entries.rows]
    residuals = np.tile(entries.residuals(x), 2)
    usable = group[rows] & solved[cols]
    shape = entries.n, entries.n
    at = rows[usable], cols[usable]
    pattern = sparse.csr_array((np.ones(len(at[0])), at), shape=shape)[group]
    targets = sparse.csr_array((residuals[usable], at), shape=shape)[group] @ x
    # Solve each row's normal equations for the least correction to its random values.
    outer_products = (x[:, :, None] * x[:, None, :]).reshape(entries.n, -1)
    grams = (pattern @ outer_products).reshape(-1, rank, rank)
    x[group] += np.einsum("ikl,il->ik", np.linalg.pinv(grams, rtol=1e-12, hermitian=True), targets)
    return x


def _fit_rows(
    entries: Entries,
    x: np.ndarray,
    rows: np.ndarray,
    rng: np.random.Generator,
    attempts: int = MOST_ATTEMPTS,
) -> bool:
    """Make x, in place, fit exactly the entries between the rows of this mask, if possible."""
    fitted = _search(entries.submatrix(rows), x[rows], rng, attempts)
    if fitted is None:
        return False
    x[rows] = fitted
    return True


def _search(
    entries: Entries, start: np.ndarray, rng: np.random.Generator, attempts: int
) -> np.ndarray | None:
    """An exact fit, from `start` if possible and otherwise from random starts."""
    rank = start.shape[1]
    if entries.misfit(start) <= PRECISE:
        return start
    if len(entries.values) * rank > MOST_SEARCHED:
        return None
    if oversampling(entries, rank) >= AMPLE:
        attempts = MOST_ATTEMPTS_IF_AMPLE
    x = refine(entries, start)
    for attempt in range(int(np.clip(ATTEMPT_BUDGET / start.size**2, 1, attempts))):
        if entries.misfit(x) <= EXACT:
            break
        # The two methods fail on different samples, so they take turns. Each gets `start` once.
        x = start if attempt < 2 else rng.standard_normal(start.shape) / np.sqrt(rank)
        x = relax(entries, x, rng) if attempt % 2 == 0 else leap(entries, x)
        x = refine(entries, x)
    return x if entries.misfit(x) <= EXACT else None
