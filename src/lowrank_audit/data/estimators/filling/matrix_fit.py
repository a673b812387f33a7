"""Completing a symmetric matrix at a given rank, with the checks that go with the fit.

The estimator `SmallInitCompletion` runs this, and so does the command `complete` where it uses no
penalty. The model is XXᵀ, where the *factors* X have a row for each row of the matrix and `rank`
columns. The work has these parts:

- Gradient descent fits X to the observed entries, `seen` (fitting.py).
- As descent can stop at a local minimum, a search then looks for an *exact fit*: factors that
  reproduce the observed entries (exact_fit.py). It may solve only some of the rows.
- A `Determinacy`, here also called `structure`, says which other entries follow from the observed
  ones. Its `zero` marks the rows that are known to be all zeros, and `usable` those that are not
  zero and have enough entries for the rank.
- A `Leftover` says whether the residuals call for a higher rank, or show that the matrix is not
  positive semidefinite.
- A second fit, with some entries hidden, measures the error on held-out entries.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lowrank_audit.base.errors import InputError
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.filling.definiteness import Leftover, examine_leftover
from lowrank_audit.data.estimators.filling.determinacy import Determinacy, determinacy
from lowrank_audit.data.estimators.filling.exact_fit import ExactFit, find_exact_fit
from lowrank_audit.data.estimators.fitting import Fit, fit, pairs, predict

HELD_OUT_SHARE = 0.1
FEWEST_HELD_OUT = 5


@dataclass(frozen=True)
class HeldOut:
    """Entries that were hidden from a fit, and guesses at them."""

    truth: np.ndarray = field(default_factory=lambda: np.empty(0))
    guesses: np.ndarray = field(default_factory=lambda: np.empty(0))  # by the fit
    trivial: np.ndarray = field(default_factory=lambda: np.empty(0))  # by the mean of the rest

    @property
    def error(self) -> float:
        """The relative error of the fit's guesses, or NaN if nothing was held out."""
        return relative_error(self.guesses, self.truth) if len(self.truth) else math.nan


@dataclass(frozen=True)
class MatrixFit:
    """A fit of XXᵀ to the observed entries, and the results of its checks."""

    seen: Observations
    fit: Fit
    determinacy: Determinacy
    leftover: Leftover
    held_out: HeldOut  # from a second fit, which did not see those entries
    exact: bool  # whether the fit reproduces the entries of every row that it fills

    def at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """The model's values at these places, with NaN where undetermined."""
        zero = self.determinacy.zero
        values = np.where(zero[rows] | zero[cols], 0, predict(self.fit.factors, rows, cols))
        return np.where(self.determinacy.known(rows, cols), values, np.nan)

    def fill_new_row(self, new_row: np.ndarray) -> np.ndarray:
        """Fill each gap of one more row by least squares, if its other entries determine it."""
        structure, factors = self.determinacy, self.fit.factors
        observed = ~np.isnan(new_row)
        filled = np.where(structure.zero, 0, np.nan)
        # A part is a connected component of the graph whose edges are the observed entries. The
        # scale and signs of one part's factors say nothing of another's, so each is solved alone.
        for part in np.unique(structure.column_part[observed & structure.usable]):
            in_part = structure.usable & (structure.column_part == part)
            anchors = in_part & observed
            inverse = np.linalg.pinv(factors[anchors], rtol=1e-7)
            # The new row's entry in column j is determined only if row j of X lies, up to rounding,
            # in the span of the rows of X for the `anchors`, the columns that it has entries in.
            off_span = np.linalg.norm(factors - factors @ inverse @ factors[anchors], axis=1)
            determined = in_part & (off_span <= 1e-6 * np.linalg.norm(factors, axis=1))
            determined &= structure.known_in_new_row(anchors)
            filled[determined] = factors[determined] @ inverse @ new_row[anchors]
        return np.where(observed, new_row, filled)

    def filled(self) -> np.ndarray:
        """The whole matrix: observed entries as given, and NaN where undetermined."""
        indices = np.arange(self.seen.n)
        values = np.array([self.at(np.full_like(indices, row), indices) for row in indices])
        values[self.seen.rows, self.seen.indices] = self.seen.values
        return values


def fit_matrix(
    seen: Observations, rank: int, names: Sequence[object], rng: np.random.Generator
) -> MatrixFit:
    """Fit a symmetric matrix and run every check. `names` are the rows', for messages."""
    check_rank(rank, seen.n)
    fitted, exact = make_exact(seen, fit(seen, int(rank), rng))
    fitted = replace(fitted, factors=_principal_axes(fitted.factors))
    if exact and not exact.solved.all():  # unsolved rows have meaningless residuals
        return with_checks(seen, fitted, exact, rng)
    leftover = examine_leftover(seen, fitted.factors, names, rng)
    return with_checks(seen, fitted, exact, rng, leftover)


def check_rank(rank: object, n: int) -> None:
    if isinstance(rank, bool) or not isinstance(rank, int | np.integer) or not 1 <= rank <= n:
        raise InputError(f"the rank must be a whole number from 1 to n = {n}, not {rank!r}")


def make_exact(seen: Observations, descent: Fit) -> tuple[Fit, ExactFit | None]:
    """Put an exact fit in the place of the descent's factors, if the search finds one.

    The fit is marked `rescued` if the descent's own factors did not reproduce the entries.
    """
    exact = find_exact_fit(seen, descent.factors)
    if exact is None:
        return descent, None
    factors = exact.factors(descent.rank)
    rescued = not exact.is_matched_by(descent.factors)
    return replace(descent, factors=factors, converged=True, rescued=rescued), exact


def with_checks(
    seen: Observations,
    fitted: Fit,
    exact: ExactFit | None,
    rng: np.random.Generator,
    leftover: Leftover | None = None,
) -> MatrixFit:
    """Add to a fit what the entries determine, and the held-out error of a second fit."""
    structure = determinacy(seen, fitted.rank)
    if exact:
        structure = exact.narrow(structure)
    held_out = _hold_out(seen, fitted.rank, exact is not None, rng)
    leftover = leftover or Leftover(fitted.rank)
    return MatrixFit(seen, fitted, structure, leftover, held_out, exact is not None)


def relative_error(estimate: np.ndarray, truth: np.ndarray) -> float:
    error = float(np.linalg.norm(estimate - truth))
    size = float(np.linalg.norm(truth))
    if size:
        return error / size
    return math.inf if error else 0.0


def _principal_axes(factors: np.ndarray) -> np.ndarray:
    """The same XXᵀ with orthogonal columns, longest first, each with a positive sum."""
    rotated = factors @ np.linalg.svd(factors, full_matrices=False)[2].T
    return rotated * np.where(rotated.sum(axis=0) < 0, -1, 1)


def _hold_out(seen: Observations, rank: int, is_exact: bool, rng: np.random.Generator) -> HeldOut:
    """Hide some entries, fit the rest in the same way, and guess those that the rest determine."""
    rows, cols, values = pairs(seen)
    hidden = rng.permutation(len(values)) < int(HELD_OUT_SHARE * len(values))
    rest = Observations.from_entries(seen.n, rows[~hidden], cols[~hidden], values[~hidden])
    structure = determinacy(rest, rank)
    hidden &= structure.known(rows, cols)
    if hidden.sum() < FEWEST_HELD_OUT:
        return HeldOut()
    second_fit = fit(rest, rank, rng)
    if is_exact:
        second_fit, exact = make_exact(rest, second_fit)
        # The first fit was exact, so the remaining entries have an exact fit too. If the search
        # misses it, the second fit's error says nothing about the first fit, and none is reported.
        if exact is None:
            return HeldOut()
        hidden &= exact.narrow(structure).known(rows, cols)
        if hidden.sum() < FEWEST_HELD_OUT:
            return HeldOut()
    guesses = predict(second_fit.factors, rows[hidden], cols[hidden])
    return HeldOut(values[hidden], guesses, np.full(len(guesses), pairs(rest)[2].mean()))
