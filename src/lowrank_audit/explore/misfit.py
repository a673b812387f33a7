"""A χ² lack-of-fit test: does a law miss its cells by more than their sampling noise explains?

`laws.fit_law` calls `lack_of_fit`. A *threshold* is the value of a parameter, such as the number of
samples, at which an algorithm begins to succeed, and each trial searches for its own. A *law* is a
power law that predicts the threshold from the other settings.

The cells are rows of `thresholds.cell_thresholds`. Each has the median `threshold` of its trials,
and their quartiles. `bracket` says how finely the search resolved that median, as the ratio of the
two ends of an interval. A value is censored if it lies outside the range searched, and is then
stored as 0 or infinity.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri, stdtr

FEWEST_TRIALS = 3  # With fewer, a cell's quartiles say nothing about its noise.
NORMAL_IQR = 1.349  # The interquartile range of the standard normal distribution.
# For normal data, a median's standard error is this times the interquartile range over √trials.
MEDIAN_ERROR = math.sqrt(math.pi / 2) / NORMAL_IQR
# The interquartile range estimates the spread as well as a standard deviation would from this
# share of the trials.
IQR_EFFICIENCY = 0.37


def median_variances(cells: pd.DataFrame) -> np.ndarray:
    """The variance of each log threshold, from its trials' spread and the width of its bracket.

    If one quartile is censored, it is taken to be as far from the median, on a log scale, as the
    other. If both are, the cell gets the widest spread of any cell.
    """
    # A censored quartile gives an infinite ratio, which is made NaN so that the mean skips it.
    quartile_ratios = pd.DataFrame(
        [cells.threshold / cells.lower_quartile, cells.upper_quartile / cells.threshold]
    )
    log_iqr = 2 * np.log(quartile_ratios.replace(math.inf, math.nan)).mean()
    log_iqr = log_iqr.fillna(log_iqr.max())
    from_sampling = (MEDIAN_ERROR * log_iqr) ** 2 / cells.trials
    from_bracket = np.log(cells.bracket) ** 2 / 12  # A uniform error of width w has variance w²/12.
    return np.asarray(from_sampling + from_bracket)


def lack_of_fit(cells: pd.DataFrame, x: np.ndarray) -> float:
    """The p-value for the hypothesis that log threshold is linear in the columns of x.

    A small value means that the law misses. It is NaN if the trials are too few. No cell's median
    may be censored.
    """
    variances = median_variances(cells)
    if cells.trials.min() < FEWEST_TRIALS or np.isnan(variances).any():
        return math.nan
    design = np.column_stack([np.ones(len(x)), x])
    # This matrix turns the log thresholds into their least-squares residuals.
    to_residuals = np.eye(len(x)) - design @ np.linalg.pinv(design)
    # A cell that alone decides a coefficient always has a residual of 0, so it tests nothing.
    informative = np.diag(to_residuals) > 1e-9
    to_residuals = to_residuals[informative]

    residuals = to_residuals @ np.log(cells.threshold.to_numpy())
    covariance = (to_residuals * variances) @ to_residuals.T
    standard_errors = np.sqrt(np.diag(covariance))
    # The standard errors are themselves estimates, so each ratio follows Student's t. Convert it
    # to the normal score that has the same tail probability.
    degrees = IQR_EFFICIENCY * cells.trials.to_numpy()[informative]
    scores = ndtri(stdtr(degrees, -np.abs(residuals / standard_errors)))

    # The residuals are correlated, so the sum of squared scores is compared with Satterthwaite's
    # scaled χ², which has the same mean and variance.
    correlation = covariance / np.outer(standard_errors, standard_errors)
    scale = np.sum(correlation**2) / len(scores)
    # chdtrc(degrees of freedom, value) is the upper tail of the χ² distribution.
    return float(chdtrc(len(scores) / scale, np.sum(scores**2) / scale))
