"""Completing a matrix with its checks: what the command and the estimator both run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lowrank_audit.completion.fitting import Fit, fit, pairs, predict
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.definiteness import Leftover, leftover
from lowrank_audit.data.determinacy import Determinacy, determinacy
from lowrank_audit.errors import InputError

HELD_OUT_SHARE = 0.1
FEWEST_HELD_OUT = 5


@dataclass(frozen=True)
class MatrixFit:
    seen: Observations
    fit: Fit
    determinacy: Determinacy
    leftover: Leftover
    held_out: int  # entries that a second fit did not see
    held_out_error: float  # its relative error on them; NaN if there are too few

    def filled(self, start: int = 0, stop: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """These rows, with NaN where undetermined, and which of their entries were observed."""
        seen, factors = self.seen, self.fit.factors
        everything = np.arange(seen.n)
        rows = everything[start:stop]
        values = factors[rows] @ factors.T
        values[self.determinacy.zero[rows]] = values[:, self.determinacy.zero] = 0
        values[~self.determinacy.known(rows[:, None], everything)] = np.nan
        bounds = seen.indptr[rows[0] : rows[-1] + 2]
        entries = slice(bounds[0], bounds[-1])
        at = np.repeat(np.arange(len(rows)), np.diff(bounds)), seen.indices[entries]
        observed = np.zeros(values.shape, bool)
        values[at], observed[at] = seen.values[entries], True
        return values, observed


def fit_matrix(
    seen: Observations, rank: int, names: Sequence[object], rng: np.random.Generator
) -> MatrixFit:
    if isinstance(rank, bool) or not isinstance(rank, int | np.integer) or not 1 <= rank <= seen.n:
        raise InputError(f"the rank must be a whole number from 1 to n = {seen.n}, not {rank!r}")
    found = fit(seen, int(rank), rng)
    found = replace(found, factors=_principal_axes(found.factors))
    return MatrixFit(
        seen,
        found,
        determinacy(seen, rank),
        leftover(seen, found.factors, names, rng),
        *_held_out_error(seen, rank, rng),
    )


def relative_error(estimate: np.ndarray, truth: np.ndarray) -> float:
    error, size = float(np.linalg.norm(estimate - truth)), float(np.linalg.norm(truth))
    return error / size if size else math.inf if error else 0.0


def _principal_axes(factors: np.ndarray) -> np.ndarray:
    """The same XXᵀ with orthogonal columns, longest first, each with a positive sum."""
    turned = factors @ np.linalg.svd(factors, full_matrices=False)[2].T
    return turned * np.where(turned.sum(axis=0) < 0, -1, 1)


def _held_out_error(seen: Observations, rank: int, rng: np.random.Generator) -> tuple[int, float]:
    rows, cols, values = pairs(seen)
    hidden = rng.permutation(len(values)) < int(HELD_OUT_SHARE * len(values))
    rest = Observations.from_entries(seen.n, rows[~hidden], cols[~hidden], values[~hidden])
    hidden &= determinacy(rest, rank).known(rows, cols)
    if hidden.sum() < FEWEST_HELD_OUT:
        return 0, math.nan
    estimate = predict(fit(rest, rank, rng).factors, rows[hidden], cols[hidden])
    return int(hidden.sum()), relative_error(estimate, values[hidden])
