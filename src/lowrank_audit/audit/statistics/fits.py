"""Linear least squares with cluster-robust standard errors.

These stay valid when one trial gives several rows, which are then not independent. `alpha` is one
minus an interval's confidence level.

The check `Rate` fits its exponents here, and a paper can import this as `lowrank_audit.paper.fits`.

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
    covariance: np.ndarray  # of the coefficients
    degrees: int  # of freedom
    residual_variance: float

    def error(self, index: int) -> float:
        """The standard error of one coefficient."""
        return float(np.sqrt(max(self.covariance[index, index], 0.0)))

    def interval(self, index: int, alpha: float) -> tuple[float, float]:
        """The confidence interval of one coefficient."""
        if self.degrees > 0:
            half_width = student_quantile(self.degrees, alpha) * self.error(index)
        else:
            half_width = np.inf
        estimate = self.coefficients[index]
        return float(estimate - half_width), float(estimate + half_width)

    def predict(self, x: ArrayLike, alpha: float) -> np.ndarray:
        """The fitted value and the two ends of its prediction interval, at each row of x."""
        design = _with_intercept(x)
        y = design @ self.coefficients
        fit_variance = np.einsum("ij,jk,ik->i", design, self.covariance, design)
        variance = fit_variance + self.residual_variance
        half_width = student_quantile(self.degrees, alpha) * np.sqrt(variance)
        return np.array([y, y - half_width, y + half_width])


def least_squares(x: ArrayLike, y: ArrayLike, units: ArrayLike | None = None) -> Fit | None:
    """Fit y on the columns of x, with an intercept. Return None if the columns are collinear.

    Rows with the same label in `units` form a unit (a cluster), and may be dependent. The
    covariance is the jackknife's, leaving out one unit at a time. With one row in each unit, that
    is the heteroskedasticity-consistent estimator known as HC3.

    >>> least_squares([[0], [1], [2], [3]], [1, 3, 5, 7]).coefficients.round(9)
    array([1., 2.])
    """
    design = _with_intercept(x)
    y = np.asarray(y, dtype=float)
    row_count, column_count = design.shape
    if row_count < column_count or np.linalg.matrix_rank(design) < column_count:
        return None
    coefficients = np.linalg.pinv(design) @ y
    residuals = y - design @ coefficients
    unit = np.arange(row_count) if units is None else pd.factorize(np.asarray(units))[0]
    shifts = _jackknife_shifts(design, residuals, unit)
    return Fit(
        coefficients,
        covariance=shifts.T @ shifts,
        degrees=len(shifts) - column_count,
        residual_variance=float(residuals @ residuals) / max(row_count - column_count, 1),
    )


def _jackknife_shifts(design: np.ndarray, residuals: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """A row for each unit, with the change in the coefficients when that unit is left out.

    With design = QR, leaving out the unit u changes them by R⁻¹ (I − QᵤᵀQᵤ)⁻¹ Qᵤᵀ rᵤ, up to sign.
    Here Qᵤ is that unit's rows of Q, and rᵤ its residuals.
    """
    Q, R = np.linalg.qr(design)
    unit_count = unit.max() + 1
    size = design.shape[1]
    leverages = np.zeros((unit_count, size, size))
    np.add.at(leverages, unit, Q[:, :, None] * Q[:, None, :])
    gradients = np.zeros((unit_count, size))
    np.add.at(gradients, unit, Q * residuals[:, None])
    # The small ridge keeps the system solvable when one unit alone determines a coefficient.
    identity = (1 + 1e-9) * np.eye(size)
    shifts = np.linalg.solve(identity - leverages, gradients[:, :, None])[:, :, 0]
    return np.linalg.solve(R, shifts.T).T


def _with_intercept(x: ArrayLike) -> np.ndarray:
    columns = np.asarray(x, dtype=float)
    return np.column_stack([np.ones(len(columns)), columns])
