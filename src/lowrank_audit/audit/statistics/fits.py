"""Least squares with errors that allow for several rows from one trial.

>>> fit = least_squares([0, 1, 2, 3], [1.1, 2.9, 5.1, 6.9])
>>> [round(end, 1) for end in fit.interval(1, alpha=0.05)]  # of the slope
[1.7, 2.2]
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowrank_audit.audit.statistics.intervals import student_quantile


@dataclass(frozen=True)
class Fit:
    """y ≈ coefficients[0] + Σ coefficients[i] xᵢ."""

    coefficients: np.ndarray
    covariance: np.ndarray
    degrees: int
    residual_variance: float

    def error(self, index: int) -> float:
        return float(np.sqrt(max(self.covariance[index, index], 0.0)))

    def interval(self, index: int, alpha: float) -> tuple[float, float]:
        error = self.error(index)
        half = student_quantile(self.degrees, alpha) * error if self.degrees > 0 else np.inf
        return float(self.coefficients[index] - half), float(self.coefficients[index] + half)

    def predict(self, x: ArrayLike, alpha: float) -> np.ndarray:
        """(y, low, high) for new observations at the rows of x."""
        design = _with_intercept(x)
        y = design @ self.coefficients
        variance = (
            np.einsum("ij,jk,ik->i", design, self.covariance, design) + self.residual_variance
        )
        half = student_quantile(self.degrees, alpha) * np.sqrt(variance)
        return np.array([y, y - half, y + half])


def least_squares(x: ArrayLike, y: ArrayLike, units: ArrayLike | None = None) -> Fit | None:
    """Fit y on the columns of x; None if they do not vary apart. Rows of one unit may be dependent.

    The covariance is the jackknife's, leaving out a unit at a time; with one row a unit it is HC3.

    >>> least_squares([[0], [1], [2], [3]], [1, 3, 5, 7]).coefficients.round(9)
    array([1., 2.])
    """
    design, y = _with_intercept(x), np.asarray(y, dtype=float)
    rows, size = design.shape
    if rows < size or np.linalg.matrix_rank(design) < size:
        return None
    solver = np.linalg.pinv(design)
    coefficients = solver @ y
    residuals = y - design @ coefficients
    # In orthonormal coordinates, leaving out a unit moves the fit by (I − QᵤᵀQᵤ)⁻¹ Qᵤᵀ rᵤ.
    basis, scale = np.linalg.qr(design)
    unit = np.arange(rows) if units is None else pd.factorize(np.asarray(units))[0]
    weights, scores = np.zeros((unit.max() + 1, size, size)), np.zeros((unit.max() + 1, size))
    np.add.at(weights, unit, basis[:, :, None] * basis[:, None, :])
    np.add.at(scores, unit, basis * residuals[:, None])
    moves = np.linalg.solve((1 + 1e-9) * np.eye(size) - weights, scores[:, :, None])[:, :, 0]
    by_unit = np.linalg.solve(scale, moves.T).T
    variance = float(residuals @ residuals) / max(rows - size, 1)
    return Fit(coefficients, by_unit.T @ by_unit, len(by_unit) - size, variance)


def _with_intercept(x: ArrayLike) -> np.ndarray:
    columns = np.asarray(x, dtype=float)
    return np.column_stack([np.ones(len(columns)), columns])
