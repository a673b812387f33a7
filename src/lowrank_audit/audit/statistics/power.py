"""Power: how false a claim must be before its trials reject it 9 times in 10.

To reject is to fail outright, as `refuted` or `not-observed`, on the interval that holds for the
whole ledger. A claim stops passing sooner, where it becomes `inconclusive`. Each formula takes the
row's own estimates for the truth, and speaks of fresh trials of the same design.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betaincinv, nctdtrinc, ndtri

from lowrank_audit.audit.statistics.intervals import (
    clopper_pearson,
    skewed_mean_interval,
    student_quantile,
)

POWER = 0.9
LUCK = float(ndtri(POWER))  # the standard errors by which one sample in 10 falls short


class Strengthening(NamedTuple):
    """One way to make a claim stronger, and how far it must go to be rejected 9 times in 10."""

    variable: str  # a column, "log n", "constant", "probability" or "value"
    # "exponent": the bound loses this power of the variable. "factor": it is multiplied by this.
    # "gap": it falls by this share. "level": the claimed probability becomes this. "above" and
    # "below": the value is claimed to be on that side of this. "power": it is raised to this.
    how: str
    by: float  # NaN if no such strengthening would be rejected
    stops_passing: float = np.nan  # the same, for any verdict that does not pass


def rejects(fixed: bool) -> str:
    """How a resolution begins. `fixed` says that nothing is random."""
    return "Rejects" if fixed else "Rejects, 9 times in 10,"


def errors_to_exceed(threshold: float, degrees: float) -> float:
    """How many standard errors from 0 a mean must be for its t to pass `threshold` 9 times in 10.

    >>> round(errors_to_exceed(1.96, 1e6), 2)
    3.24
    """
    if degrees < 1 or not np.isfinite(threshold):
        return np.inf
    return float(nctdtrinc(degrees, 1 - POWER, threshold))


def errors_to_reject(degrees: float, alpha: float) -> float:
    return errors_to_exceed(student_quantile(degrees, alpha), degrees)


def rate_to_reach(count: int, trials: int) -> float:
    """The chance of an event at which 9 samples in 10 have `count` of them or more."""
    return float(betaincinv(count, trials - count + 1, POWER)) if 0 < count <= trials else np.nan


def rate_to_reject(trials: int, level: float, alpha: float) -> float:
    """The true rate at which the interval lies above `level` 9 times in 10; NaN if it never can.

    >>> round(rate_to_reject(100, 0.05, 1e-4), 2)
    0.21
    """
    lows = clopper_pearson(np.arange(trials + 1), trials, alpha)[0]
    return rate_to_reach(int(np.searchsorted(lows, level, side="right")), trials)


def level_rejected(events: int, trials: int, alpha: float) -> float:
    """The level that the interval lies above 9 times in 10, if the true rate is the one seen."""
    fewest = np.searchsorted(bdtr(np.arange(trials + 1), trials, events / trials), 1 - POWER)
    return float(clopper_pearson(fewest, trials, alpha)[0])


def exceeded_by(values: ArrayLike, share: float) -> float:
    """The largest of the values that at least this share of them reach."""
    ordered = np.sort(np.asarray(values, dtype=float))[::-1]
    return float(ordered[int(np.ceil(share * len(ordered))) - 1]) if share > 0 else np.nan


def worst_again(worst_by_trial: ArrayLike) -> float:
    """A value that the worst of as many fresh trials reaches at least 9 times in 10.

    It is the fourth largest: all of the top four of both samples are old ones once in 16 at most.
    """
    return float(np.sort(np.asarray(worst_by_trial, dtype=float))[-4:][0])


def centre_rejected(values: ArrayLike, centre: str, alpha: float) -> tuple[float, float]:
    """(a, b): "it is below a" and "it is above b" are each rejected 9 times in 10."""
    x = np.asarray(values, dtype=float)
    if not (size := len(x)):
        return np.nan, np.nan
    if centre == "frequency":
        events = int(x.sum())
        low = level_rejected(events, size, alpha)
        high = 1 - level_rejected(size - events, size, alpha)
        return low if low > 0 else np.nan, high if high < 1 else np.nan
    if centre == "mean":
        if size < 2 or not np.isfinite(x).all():
            return np.nan, np.nan
        _, low, high = skewed_mean_interval(x, alpha)
        luck = errors_to_reject(size - 1, alpha) - student_quantile(size - 1, alpha)
        luck *= x.std(ddof=1) / size**0.5
        return float(low - luck), float(high + luck)
    outside = int(np.sum(bdtr(np.arange(size), size, 0.5) <= alpha / 2))
    share = rate_to_reach(size - outside + 1, size)
    return exceeded_by(x, share), -exceeded_by(-x, share)
