"""A statistic of the trials at each setting, as a score for each trial.

At a setting the scores average to the log of the statistic, and scatter as the trials move it (they
are its influence values). So one least-squares fit, with one jackknife, serves every statistic.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

STATISTICS = ("typical", "mean", "median")
LEAST_BEYOND = 5  # trials on each side of a quantile, for it to be estimated
LEAST_UNUSUAL = 10  # trials that differ from the usual value, for a mean to be estimated


def of(values: pd.Series, setting: pd.Series, statistic: str | pd.Series) -> pd.Series:
    """`statistic` is one of STATISTICS, or each row's level of a quantile.

    A score is −∞ where the statistic is not positive, and NaN where trials are too few for it.
    """
    if isinstance(statistic, str) and statistic == "typical":
        return np.log(values.clip(lower=0))
    if isinstance(statistic, str) and statistic == "mean":
        means = values.groupby(setting).transform("mean")
        return (np.log(means) + values / means - 1).where(means > 0, -np.inf)
    levels = pd.Series(0.5, values.index) if isinstance(statistic, str) else statistic
    scores = pd.Series(np.nan, values.index)
    for _, own in values.groupby(setting):
        scores[own.index] = _quantile(own.to_numpy(), levels[own.index[0]])
    return scores


def _quantile(values: np.ndarray, level: float) -> np.ndarray | float:
    size = len(values)
    if np.ptp(values) == 0:
        return np.log(max(values[0], 0)) if level == 0.5 or size > LEAST_BEYOND else np.nan
    if size * min(level, 1 - level) < LEAST_BEYOND:
        return np.nan
    if np.quantile(values, level) <= 0:
        return -np.inf
    # Ties are spread evenly about their value, or the quantile of a count would move in jumps.
    distinct, counts = np.unique(values, return_counts=True)
    shares = (counts.cumsum() - counts / 2) / size
    # The spacing of the order statistics around it stands for the density there.
    reach = -ndtri(0.025) * np.sqrt(level * (1 - level) / size)
    low, centre, high = np.interp([level - reach, level, level + reach], shares, distinct)
    if centre <= 0:
        return -np.inf
    above = values > centre
    return np.log(centre) + (above - above.mean()) * (high - low) / (2 * reach * centre)


def few_carry_the_mean(values: np.ndarray) -> bool:
    """Whether the mean rests on so few trials that it has no interval, and may be infinite."""
    away = np.sort(np.abs(values - np.median(values)))[::-1]
    if len(values) > 2 * LEAST_UNUSUAL and 0 < np.count_nonzero(away) < LEAST_UNUSUAL:
        return bool(away.sum() > 0.1 * abs(values.sum()))
    count = int(np.sqrt(len(values)))
    if count < 10 or away[count] == 0:
        return False
    # Hill's estimate of the tail's power: under 2 there is no variance, and under 1 no mean.
    tail = 1 / max(np.log(away[:count] / away[count]).mean(), 1e-9)
    return bool(tail < 1.5 and away[0] > 0.1 * away.sum())
