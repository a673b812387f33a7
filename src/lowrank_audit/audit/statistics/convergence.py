"""Whether a gap vanishes as a variable grows. `Limit` and `Distribution` both ask this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, untestable
from lowrank_audit.audit.statistics import design, missing_trials, strata
from lowrank_audit.audit.values import Value, evaluate, spoken
from lowrank_audit.base.numerals import in_ledger

# A gap that vanishes may still fall as slowly as 1/√log x. Movement that the noise hides is taken
# to die out at least as this power of x.
LOG_POWER, POWER = 0.5, 0.25


class Noise(NamedTuple):
    """At each level, half the width of the gap's usual interval and of its wide one."""

    usual: np.ndarray
    wide: np.ndarray


@dataclass(frozen=True)
class Gaps:
    x: np.ndarray  # three levels or more, rising
    gap: np.ndarray
    noise: Noise

    @property
    def middle(self) -> int:
        return design.middle_level(np.log(self.x))

    @property
    def slowest(self) -> float:
        """The most of a vanishing gap that is left from the middle level to the last."""
        logs = np.log(self.x * max(1, 3 / self.x[0]))
        return float((logs[self.middle] / logs[-1]) ** LOG_POWER)

    def reach(self, side: int) -> float:
        """How far above (1) or below (−1) its last value the gap may yet end."""
        moved = max(side * (self.gap[-1] - self.gap[self.middle]), 0)
        hidden = np.hypot(*self.noise.wide[[self.middle, -1]])
        fades = (self.x[self.middle] / self.x[-1]) ** POWER
        onward = moved * self.slowest / (1 - self.slowest) + hidden * fades / (1 - fades)
        return float(onward + self.noise.wide[-1])

    def held(self, precise: bool) -> bool | None:
        """Whether it vanishes. A gap that cannot be seen does, if the measure is `precise`."""
        last = self.gap[-1]
        if abs(last) > self.reach(-1 if last > 0 else 1):
            return False
        return bool(self.falls() or (precise and abs(last) <= self.noise.usual[-1])) or None

    def falls(self) -> bool:
        """Whether it is shown to fall fast enough, and does not seem to be nearing a floor."""
        first, middle, last = np.abs(self.gap[[0, self.middle, -1]])
        noise = np.hypot(self.slowest * self.noise.usual[self.middle], self.noise.usual[-1])
        widths = np.diff(np.log(self.x[[0, self.middle, -1]]))
        early, late = np.log([first / middle, middle / max(last, 1e-300)]) / widths
        return bool(last + noise < self.slowest * middle and late > early / 2)


def along(
    value: Value,
    axis: str | None,
    table: pd.DataFrame,
    alpha: float,
    judge: Callable[[pd.DataFrame, float], Finding],
) -> Finding:
    """`judge` at each stratum, on the trials with a `_value`, and with the axis as `_x`."""
    table = table.reset_index(drop=True)
    x = design.rounded(evaluate(axis or 1.0, table))
    rows = table.assign(_value=missing_trials.measured(value, table), _x=x)
    missing = rows._value.isna()

    def judged(part: pd.DataFrame, own: float) -> Finding:
        if axis and part._x.nunique() < 3:
            name = spoken(axis)
            few = untestable(
                f"{name} has too few levels.", f"three or more levels of {name}", "the design"
            )
            return replace(few, widen=design.widening(axis, 1))
        return judge(part, own)

    if missing.all():
        return missing_trials.undecided(Finding(None, "Nothing can be judged."), missing, table)
    found = strata.least_favourable(rows[~missing & (x > 0)], [axis] if axis else [], alpha, judged)
    return missing_trials.undecided(found, missing, table)


def completed(
    found: Finding, points: pd.DataFrame, gaps: Gaps, axis: str | None, trials: int
) -> Finding:
    """With the interval, the evidence, and what would settle it."""
    half = gaps.noise.wide if found.held is False else gaps.noise.usual
    y, name = points.y.to_numpy(), spoken(axis or "")
    # A gap that is plainly there has to be followed further, and not measured better.
    follow = bool(axis and found.held is None and abs(gaps.gap[-1]) > gaps.noise.wide[-1])
    shown = gaps.gap[[0, gaps.middle if axis else 0, -1]]
    trend = f" As {name} grows, the gap goes {', '.join(in_ledger(gap, 2) for gap in shown)}."
    return replace(
        found,
        summary=found.summary + trend * bool(axis),
        estimate=y[-1],
        interval=(np.nan, np.nan) if found.deterministic else (y[-1] - half[-1], y[-1] + half[-1]),
        trials=trials,
        evidence=points.assign(x=gaps.x, low=y - half, high=y + half, panel=axis or "setting"),
        decided_by=f"how the gap falls with {name}"
        if axis
        else "the band of chance, and law_tolerance",
        remedy=f"larger values of {name}" * follow,
        widen=design.widening(str(axis), 1) * follow,
        room=float(half[-1] - abs(gaps.gap[-1])),
    )
