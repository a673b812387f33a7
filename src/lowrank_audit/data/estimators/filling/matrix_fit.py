"""Completing a matrix with its checks: what the command and the estimator both run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lowrank_audit.base.errors import InputError
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.filling.definiteness import Leftover, leftover
from lowrank_audit.data.estimators.filling.determinacy import Determinacy, determinacy
from lowrank_audit.data.estimators.fitting import Fit, fit, pairs, predict

HELD_OUT_SHARE = 0.1
FEWEST_HELD_OUT = 5


@dataclass(frozen=True)
class HeldOut:
    """Entries that were hidden from a fit, and guesses at them."""

    truth: np.ndarray = field(default_factory=lambda: np.empty(0))
    guesses: np.ndarray = field(default_factory=lambda: np.empty(0))  # the fit's
    trivial: np.ndarray = field(default_factory=lambda: np.empty(0))  # the mean of the rest

    @property
    def error(self) -> float:
        return relative_error(self.guesses, self.truth) if len(self.truth) else math.nan


@dataclass(frozen=True)
class MatrixFit:
    seen: Observations
    fit: Fit
    determinacy: Determinacy
    leftover: Leftover
    hidden: HeldOut  # entries that a second fit did not see

    def at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """The model's values at these places, with NaN where undetermined."""
        zero = self.determinacy.zero
        values = np.where(zero[rows] | zero[cols], 0, predict(self.fit.factors, rows, cols))
        return np.where(self.determinacy.known(rows, cols), values, np.nan)

    def new_row(self, given: np.ndarray) -> np.ndarray:
        """One more row, with each gap filled if the row's other entries determine it."""
        structure, factors = self.determinacy, self.fit.factors
        row, seen = np.where(structure.zero, 0, np.nan), ~np.isnan(given)
        usable = ~structure.starved & ~structure.zero
        # The scale and the signs of one part say nothing of another's.
        for part in np.unique(structure.column_part[seen & usable]):
            inside = usable & (structure.column_part == part)
            known = factors[inside & seen]
            inverse = np.linalg.pinv(known, rtol=1e-7)
            free = np.linalg.norm(factors - factors @ inverse @ known, axis=1)
            fixed = inside & (free <= 1e-6 * np.linalg.norm(factors, axis=1))
            fixed &= structure.known_from(inside & seen)
            row[fixed] = factors[fixed] @ inverse @ given[inside & seen]
        return np.where(seen, given, row)

    def filled(self) -> np.ndarray:
        """The whole matrix: observed entries as given, and NaN where undetermined."""
        everything = np.arange(self.seen.n)
        values = np.array([self.at(np.full_like(everything, i), everything) for i in everything])
        values[self.seen.rows, self.seen.indices] = self.seen.values
        return values


def fit_matrix(
    seen: Observations, rank: int, names: Sequence[object], rng: np.random.Generator
) -> MatrixFit:
    check_rank(rank, seen.n)
    found = fit(seen, int(rank), rng)
    found = replace(found, factors=_principal_axes(found.factors))
    return with_checks(seen, found, leftover(seen, found.factors, names, rng), rng)


def check_rank(rank: object, n: int) -> None:
    if isinstance(rank, bool) or not isinstance(rank, int | np.integer) or not 1 <= rank <= n:
        raise InputError(f"the rank must be a whole number from 1 to n = {n}, not {rank!r}")


def with_checks(
    seen: Observations, found: Fit, left: Leftover, rng: np.random.Generator
) -> MatrixFit:
    """A fit, with what the entries determine and with a second fit's held-out error."""
    rank = found.factors.shape[1]
    return MatrixFit(seen, found, determinacy(seen, rank), left, _held_out(seen, rank, rng))


def relative_error(estimate: np.ndarray, truth: np.ndarray) -> float:
    error, size = float(np.linalg.norm(estimate - truth)), float(np.linalg.norm(truth))
    return error / size if size else math.inf if error else 0.0


def _principal_axes(factors: np.ndarray) -> np.ndarray:
    """The same XXᵀ with orthogonal columns, longest first, each with a positive sum."""
    turned = factors @ np.linalg.svd(factors, full_matrices=False)[2].T
    return turned * np.where(turned.sum(axis=0) < 0, -1, 1)


def _held_out(seen: Observations, rank: int, rng: np.random.Generator) -> HeldOut:
    rows, cols, values = pairs(seen)
    hidden = rng.permutation(len(values)) < int(HELD_OUT_SHARE * len(values))
    rest = Observations.from_entries(seen.n, rows[~hidden], cols[~hidden], values[~hidden])
    hidden &= determinacy(rest, rank).known(rows, cols)
    if hidden.sum() < FEWEST_HELD_OUT:
        return HeldOut()
    estimate = predict(fit(rest, rank, rng).factors, rows[hidden], cols[hidden])
    return HeldOut(values[hidden], estimate, np.full(len(estimate), rest.upper[2].mean()))
