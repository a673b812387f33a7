"""Testing whether a gap tends to zero as a variable grows, from its values at a few levels.

For `Limit` the gap is between a mean and its claimed limit. For `Distribution` it is the distance
between two distribution functions.

Both checks call `judge_along`, and build `Gaps` for each stratum. A *level* is one of the distinct
values of the variable x. A *stratum* is the rows that share the settings other than x (strata.py).
`alpha` is the allowed probability that a true claim fails. `axis` is the column or formula that
gives x, or None if the claim is not about a growing variable. A finding's `held` is True, False, or
None if the trials cannot tell.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lowrank_audit.audit import wording
from lowrank_audit.audit.claim import Finding, untestable
from lowrank_audit.audit.statistics import design, missing_trials, strata
from lowrank_audit.audit.values import Value, evaluate, spoken
from lowrank_audit.base.numerals import in_ledger

# A gap that tends to zero is allowed to fall as slowly as (log x)^−0.5.
SLOWEST_LOG_POWER = 0.5
# A drift that is too small to see in the noise is assumed to die out at least as fast as x^−0.25.
HIDDEN_DRIFT_POWER = 0.25
MIN_LEVELS = 3


@dataclass(frozen=True)
class Gaps:
    """The gap at each level of a variable x, with the half-widths of its confidence intervals."""

    x: np.ndarray  # increasing; a test of convergence needs three levels or more
    gap: np.ndarray
    usual_error: np.ndarray  # at the confidence level of the figures; a claim passes on this one
    wide_error: np.ndarray  # at confidence 1 − alpha; a claim fails only on this interval

    @property
    def middle(self) -> int:
        """The index of the middle level."""
        return design.middle_level(np.log(self.x))

    @property
    def slowest_decay(self) -> float:
        """The largest ratio of the last gap to the middle one that still counts as converging."""
        # Scale x to start at 3 or more, so that every logarithm is above 1.
        logs = np.log(self.x * max(1, 3 / self.x[0]))
        return float((logs[self.middle] / logs[-1]) ** SLOWEST_LOG_POWER)

    @property
    def drift(self) -> float:
        """The change in the gap from the middle level to the last."""
        return float(self.gap[-1] - self.gap[self.middle])

    def remaining_drift(self, side: int) -> float:
        """How far above (side 1) or below (side −1) its last value the gap may still end up."""
        return float(self.still_to_come(side * self.drift))

    def still_to_come(self, drift: np.ndarray | float) -> np.ndarray:
        """How much further the gap may move in a direction in which it has moved by `drift`.

        The result is the sum of three parts. The drift that was seen from the middle level to the
        last is continued as a geometric series. A drift small enough for the noise to hide is
        continued in the same way, with a faster decay. The third part is the sampling error of the
        last gap.

        If each further move is r times the one before, those after a move d add up to dr/(1 − r).
        """
        seen = np.maximum(drift, 0)
        hidden = np.hypot(self.wide_error[self.middle], self.wide_error[-1])
        seen_decay = self.slowest_decay
        hidden_decay = (self.x[self.middle] / self.x[-1]) ** HIDDEN_DRIFT_POWER
        to_come = seen * seen_decay / (1 - seen_decay) + hidden * hidden_decay / (1 - hidden_decay)
        return to_come + self.wide_error[-1]

    def vanishes(self, precise: bool) -> bool | None:
        """Decide whether the gap tends to zero, or return None if the trials cannot tell.

        The claim fails if the last gap is further from zero than it may still move. It passes if
        the gap keeps falling. It also passes if the last gap is within its sampling error of zero,
        provided that the caller says, by `precise`, that this error is small enough.
        """
        last = self.gap[-1]
        towards_zero = -1 if last > 0 else 1
        if abs(last) > self.remaining_drift(towards_zero):
            return False
        if self._keeps_falling() or (precise and abs(last) <= self.usual_error[-1]):
            return True
        return None

    def _keeps_falling(self) -> bool:
        """Return True if the gap falls significantly, and does not seem to be nearing a floor."""
        first, middle, last = np.abs(self.gap[[0, self.middle, -1]])
        noise = np.hypot(self.slowest_decay * self.usual_error[self.middle], self.usual_error[-1])
        log_widths = np.diff(np.log(self.x[[0, self.middle, -1]]))
        falls = [first / middle, middle / max(last, 1e-300)]  # the last gap may be exactly 0
        early_slope, late_slope = np.log(falls) / log_widths
        # The gap must fall faster than the slowest decay allowed, by more than the noise. On
        # log–log axes it must also fall at least half as steeply in the later half of the range as
        # in the earlier: a gap that flattens more than that may be nearing a limit other than 0.
        return bool(last + noise < self.slowest_decay * middle and late_slope > early_slope / 2)


def judge_along(
    value: Value,
    axis: str | None,
    table: pd.DataFrame,
    alpha: float,
    judge: Callable[[pd.DataFrame, float], Finding],
) -> Finding:
    """Call `judge(rows, alpha)` on each stratum, and return the least favourable finding.

    The rows have the value in the column `_value`, and the axis in `_x`, which is 1 if there is no
    axis. Trials without a value are left out, and make the finding inconclusive.
    """
    table = table.reset_index(drop=True)
    x = design.rounded(evaluate(axis or 1.0, table))
    rows = table.assign(_value=missing_trials.evaluate_or_nan(value, table), _x=x)
    missing = rows._value.isna()

    def judge_stratum(stratum: pd.DataFrame, stratum_alpha: float) -> Finding:
        if axis and stratum._x.nunique() < MIN_LEVELS:
            return _too_few_levels(axis)
        return judge(stratum, stratum_alpha)

    if missing.all():
        finding = Finding(None, "Nothing can be judged.")
    else:
        axes = [axis] if axis else []
        finding = strata.judge_each(rows[~missing & (x > 0)], axes, alpha, judge_stratum)
    return missing_trials.withhold_decision(finding, missing, table)


def _too_few_levels(axis: str) -> Finding:
    name = spoken(axis)
    remedy = f"three or more levels of {name}"
    finding = untestable(f"{name} has too few levels.", remedy, "the design")
    return replace(finding, widen=wording.widen_request(axis, 1))


def add_evidence(
    finding: Finding, points: pd.DataFrame, gaps: Gaps, axis: str | None, trials: int
) -> Finding:
    """Fill in a finding's estimate, interval and evidence, and what would settle it.

    The evidence is the table of points in the claim's plot. `points` has a row for each level, with
    the measured `y`, the `count` of its trials, and the `claimed` limit of y.
    """
    error = gaps.wide_error if finding.held is False else gaps.usual_error
    y = points.y.to_numpy()
    low = y - error
    high = y + error
    finding = replace(
        finding,
        estimate=y[-1],
        interval=(np.nan, np.nan) if finding.deterministic else (low[-1], high[-1]),
        trials=trials,
        evidence=points.assign(x=gaps.x, low=low, high=high, panel=axis or design.NO_AXIS),
        room=float(error[-1] - abs(gaps.gap[-1])),
    )
    if not axis:
        return replace(finding, decided_by="the band of chance, and law_tolerance")

    name = spoken(axis)
    trend = ", ".join(in_ledger(gap, 2) for gap in gaps.gap[[0, gaps.middle, -1]])
    finding = replace(
        finding,
        summary=f"{finding.summary} As {name} grows, the gap goes {trend}.",
        decided_by=f"how the gap falls with {name}",
    )
    # If the last gap is clearly not zero, more trials would only measure it better.
    if finding.held is None and abs(gaps.gap[-1]) > gaps.wide_error[-1]:
        return replace(
            finding, remedy=f"larger values of {name}", widen=wording.widen_request(axis, 1)
        )
    return finding
