"""From the trials' brackets to each cell's median threshold, for the modules in `tables/`.

A trial gives a bracket, the interval from `low` to `high` that holds its threshold. If the
threshold is outside the range searched, the bracket is censored: `low` is 0 or `high` is infinite.
Censored trials still count towards the median, since we know on which side they lie.

A threshold is the value of one parameter, such as the number of samples, at which an algorithm
turns from failing to succeeding, or the reverse.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def bracket_quantile(low: ArrayLike, high: ArrayLike, share: float) -> float:
    """A quantile of thresholds, each taken to be uniform over its bracket on a log scale.

    It is 0 or infinite if it falls among the brackets that are censored at that end.

    >>> round(bracket_quantile([0, 1, 4], [1, 4, math.inf], 0.5), 9)
    2.0
    >>> bracket_quantile([1, 4, 4], [4, math.inf, math.inf], 0.5)
    inf
    """
    low = np.asarray(low, dtype=float)
    high = np.asarray(high, dtype=float)
    uncensored = (low > 0) & np.isfinite(high)
    rank = share * len(low) - np.sum(low == 0)  # The quantile's rank among the uncensored trials.
    if rank <= 0:
        return 0.0
    if rank >= uncensored.sum():
        return math.inf

    # The expected number of thresholds below a point is linear between the brackets' ends.
    log_low = np.log(low[uncensored])
    log_high = np.log(high[uncensored])
    knots = np.unique([log_low, log_high])
    # For each knot and each bracket, the share of the bracket that lies below the knot.
    shares_below = np.clip((knots[:, None] - log_low) / (log_high - log_low), 0, 1)
    counts = shares_below.sum(axis=1)
    at_rank = knots[counts == rank]
    if at_rank.size:  # The count is flat in a gap between two brackets, so take the gap's middle.
        return math.exp((at_rank[0] + at_rank[-1]) / 2)
    after = int(np.searchsorted(counts, rank))
    segment = slice(after - 1, after + 1)
    return math.exp(np.interp(rank, counts[segment], knots[segment]))


def cell_thresholds(brackets: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A row for each cell, which is a combination of the settings `by`, with its median threshold.

    Where the median is outside the range searched, it is 0 or infinite, `censored` says on which
    side, and `bound` is the end of the range. `glossary.py` explains the other columns.
    """
    rows = []
    for settings, trials in brackets.groupby(by, sort=False):
        rows.append(dict(zip(by, settings, strict=True)) | _summarise(trials))
    return pd.DataFrame(rows)


def _summarise(trials: pd.DataFrame) -> dict[str, Any]:
    median = bracket_quantile(trials.low, trials.high, 0.5)
    if median == 0:
        censoring = {"censored": "below", "bound": trials.high.min(), "bracket": math.nan}
    elif median == math.inf:
        censoring = {"censored": "above", "bound": trials.low.max(), "bracket": math.nan}
    else:
        censoring = {"censored": "no", "bound": math.nan, "bracket": _resolution(median, trials)}
    return {
        "trials": len(trials),
        "trials_below": int((trials.low == 0).sum()),
        "trials_above": int(np.isinf(trials.high).sum()),
        "threshold": median,
        "lower_quartile": bracket_quantile(trials.low, trials.high, 0.25),
        "upper_quartile": bracket_quantile(trials.low, trials.high, 0.75),
        **censoring,
    }


def _resolution(median: float, trials: pd.DataFrame) -> float:
    """How finely the search resolves the median: high / low of the bracket nearest to it."""
    uncensored = trials[(trials.low > 0) & np.isfinite(trials.high)]
    # The factor by which the median lies outside each bracket. It is at most 1 inside the bracket.
    distance = np.maximum(uncensored.low / median, median / uncensored.high)
    return float((uncensored.high / uncensored.low).iloc[distance.argmin()])
