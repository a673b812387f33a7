"""Whether a law misses the cells that it was fitted on by more than their own noise explains."""

import math

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri, stdtr

FEWEST_TRIALS = 3  # with fewer, a cell's quartiles say nothing of its noise
# For normal data: a median's standard error is this times the interquartile range over √trials,
MEDIAN_ERROR = math.sqrt(math.pi / 2) / 1.349
# and that range measures the spread as well as a standard deviation from this share of the trials.
EFFICIENCY = 0.37


def median_variances(cells: pd.DataFrame) -> np.ndarray:
    """The variance of each log threshold, from its trials' spread and the width of its bracket.

    If one quartile is censored, the other is mirrored. If both are, the widest spread is taken.
    """
    halves = pd.DataFrame(
        [cells.threshold / cells.lower_quartile, cells.upper_quartile / cells.threshold]
    )
    spread = 2 * np.log(halves.replace(math.inf, math.nan)).mean()
    spread = spread.fillna(spread.max())
    return np.asarray((MEDIAN_ERROR * spread) ** 2 / cells.trials + np.log(cells.bracket) ** 2 / 12)


def lack_of_fit(cells: pd.DataFrame, x: np.ndarray) -> float:
    """The p-value of a χ² test of the least-squares fit of log threshold on the columns of x.

    It is NaN if the trials are too few. No cell may be censored.
    """
    variances = median_variances(cells)
    if cells.trials.min() < FEWEST_TRIALS or np.isnan(variances).any():
        return math.nan
    design = np.column_stack([np.ones(len(x)), x])
    to_residuals = np.eye(len(x)) - design @ np.linalg.pinv(design)
    # A cell that alone decides a coefficient is always met, so it tests nothing.
    free = np.diag(to_residuals) > 1e-9
    to_residuals = to_residuals[free]
    covariance = to_residuals * variances @ to_residuals.T
    errors = np.sqrt(np.diag(covariance))
    ratios = to_residuals @ np.log(cells.threshold.to_numpy()) / errors
    # The errors are themselves estimates, so each ratio is Student's t: make it normal.
    scores = ndtri(stdtr(EFFICIENCY * cells.trials.to_numpy()[free], -np.abs(ratios)))
    # Residuals are correlated. Satterthwaite's scaled χ² has the mean and variance of their sum.
    scale = np.sum((covariance / np.outer(errors, errors)) ** 2) / len(errors)
    return float(chdtrc(len(errors) / scale, np.sum(scores**2) / scale))
