"""From each trial's bracket to a cell's threshold, with the censored trials counted in."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def bracket_quantile(low: ArrayLike, high: ArrayLike, share: float) -> float:
    """A quantile of thresholds, each spread evenly over its bracket on a log scale.

    It is 0 or infinite if it falls among the brackets that are censored at that end.

    >>> round(bracket_quantile([0, 1, 4], [1, 4, math.inf], 0.5), 9)
    2.0
    >>> bracket_quantile([1, 4, 4], [4, math.inf, math.inf], 0.5)
    inf
    """
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    wanted = share * len(low) - np.sum(low == 0)
    closed = (low > 0) & np.isfinite(high)
    if wanted <= 0:
        return 0.0
    if wanted >= closed.sum():
        return math.inf
    left, right = np.log(low[closed]), np.log(high[closed])
    knots = np.unique([left, right])
    passed = np.clip((knots[:, None] - left) / (right - left), 0, 1).sum(axis=1)
    # Between two brackets the count is flat, and the middle of the gap is taken.
    if (level := knots[passed == wanted]).size:
        return math.exp((level[0] + level[-1]) / 2)
    after = int(np.searchsorted(passed, wanted))
    return math.exp(np.interp(wanted, passed[after - 1 : after + 1], knots[after - 1 : after + 1]))


def cell_thresholds(brackets: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A row per cell: the median and quartiles of its trials' `low` and `high`.

    Where the median is outside the range searched, it is 0 or infinite, `censored` says on which
    side, and `bound` is the end of the range. `bracket` is how finely the search resolves it.
    """
    rows = []
    for key, cell in brackets.groupby(by, sort=False):
        median, lower, upper = (bracket_quantile(cell.low, cell.high, s) for s in (0.5, 0.25, 0.75))
        censored, bound = {
            0.0: ("below", cell.high.min()),
            math.inf: ("above", cell.low.max()),
        }.get(median, ("no", math.nan))
        rows.append(
            dict(zip(by, key, strict=True))
            | {"trials": len(cell), "trials_below": int((cell.low == 0).sum())}
            | {"trials_above": int(np.isinf(cell.high).sum()), "threshold": median}
            | {"lower_quartile": lower, "upper_quartile": upper}
            | {"censored": censored, "bound": bound, "bracket": _bracket_at(median, cell)}
        )
    return pd.DataFrame(rows)


def _bracket_at(median: float, cell: pd.DataFrame) -> float:
    """high / low of the trial's bracket that is nearest to the median; NaN if that is censored."""
    if not 0 < median < math.inf:
        return math.nan
    closed = cell[(cell.low > 0) & np.isfinite(cell.high)]
    distance = np.maximum(closed.low / median, median / closed.high)
    return float((closed.high / closed.low).iloc[distance.argmin()])
