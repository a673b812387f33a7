"""Whether the centre of a value is where it is said to be, at each setting."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import design, missing_trials, power, scores
from lowrank_audit.audit.statistics.intervals import (
    clopper_pearson,
    median_interval,
    skewed_mean_interval,
)
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.statistics.strata import RANK
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.numerals import in_ledger

Interval = tuple[float, float, float]  # a centre, and its two ends


def interval(values: np.ndarray, centre: str, alpha: float) -> Interval:
    """Of a "mean", "median" or "frequency", whichever way the trials without a value had gone."""
    missing = np.isnan(values)
    known = values[~missing]
    if centre == "frequency":
        low = clopper_pearson(known.sum(), len(values), alpha)[0]
        high = clopper_pearson(known.sum() + missing.sum(), len(values), alpha)[1]
        return float(known.mean()) if len(known) else np.nan, float(low), float(high)
    if not len(known):
        return np.nan, -np.inf, np.inf
    if centre == "median":
        least, most = (np.where(missing, end, values) for end in (-np.inf, np.inf))
        ends = median_interval(least, alpha)[1], median_interval(most, alpha)[2]
        return float(np.median(known)), *ends
    # A value that is always 0 may only be rare.
    if missing.any() or not known.any() or scores.few_carry_the_mean(known):
        return float(known.mean()), -np.inf, np.inf
    return skewed_mean_interval(known, alpha)


@dataclass(frozen=True)
class Centres:
    """The centre must lie between each row's `least` and `most`, which may be equal.

    With `closed` it may also be at an end, which no sample can prove. It then passes if the trials
    do not contradict it, and leave less doubt than `mean_tolerance` standard deviations.
    """

    centre: str
    measures: str
    along: str
    closed: bool
    fixed: bool  # nothing is random

    def judged(
        self, table: pd.DataFrame, rows: pd.DataFrame, rules: Rules, alpha: float
    ) -> Finding:
        """`rows` has `value`, `least`, `most` and `setting` for each row of the table."""
        count = rows.setting.nunique()
        groups = pd.DataFrame(
            {"setting": number} | self._at(own, rules, alpha / count, count)
            for number, own in rows.groupby("setting")
        )
        x = design.position(table, self.along).groupby(rows.setting).first()
        groups = groups.assign(x=x.to_numpy()).sort_values(["rank", "room"], kind="stable")
        worst = groups.iloc[0]
        held, missing = list(RANK)[int(worst["rank"])], rows.value.isna()
        ends = f" ({in_ledger(worst.low)} to {in_ledger(worst.high)})" * (not self.fixed)
        summary = (
            f"The {self.centre} is {in_ledger(worst.y)}{ends}"
            f"{design.place(table, rows.setting == worst.setting, rows.setting, self.along)}"
            + f", the least favourable of {count} settings" * (count > 1)
            + f"; it should be {self.stated(worst.least, worst.most)}."
            + " A few trials carry the mean, so it has no interval." * bool(worst.erratic)
        )
        # Where the stated value differs between settings, so does a stronger one.
        alike = groups[(groups.least == worst.least) & (groups.most == worst.most)]
        sides = (
            Strengthening("value", "above", alike.rejects_above.min()),
            Strengthening("value", "below", alike.rejects_below.max()),
        )
        edges = (worst.least, worst.most)
        sides_tested = tuple(p for p, edge in zip(sides, edges, strict=True) if np.isfinite(edge))
        found = Finding(
            held=held,
            summary=summary + missing_trials.told(missing, table),
            at_claimed_level=bool(groups.inside.all()),
            measures=f"{self.centre} of {self.measures}",
            estimate=worst.y,
            interval=(np.nan, np.nan) if self.fixed else (worst.low, worst.high),
            trials=design.levels(rows.value) if self.fixed else design.trial_of(table).nunique(),
            quantity=f"{self.centre} of {self.measures}",
            evidence=groups.drop_duplicates("x")
            .sort_values("x")
            .assign(panel=design.axis_name(table, self.along)),
            resolution=self._in_words(sides_tested) + design.limits_of(table, [self.along]),
            power=sides_tested,
            deterministic=self.fixed,
            decided_by=f"mean_tolerance = {rules.mean_tolerance:g}"
            if self.closed and held is not False and not worst.inside
            else "the stated value",
        )
        if held is None and groups.blocked.any():
            return replace(
                found, remedy=missing_trials.REMEDY, decided_by="the trials without a value"
            )
        return found

    def stated(self, least: float, most: float) -> str:
        if np.isfinite([least, most]).all():
            return (
                f"between {in_ledger(least)} and {in_ledger(most)}"
                if least < most
                else in_ledger(most)
            )
        words = ("at least", "at most") if self.closed else ("above", "below")
        return (
            f"{words[0]} {in_ledger(least)}"
            if np.isfinite(least)
            else f"{words[1]} {in_ledger(most)}"
        )

    def _at(self, rows: pd.DataFrame, rules: Rules, alpha: float, count: int) -> dict[str, Any]:
        values, least, most = rows.value.to_numpy(), rows.least.iloc[0], rows.most.iloc[0]
        known, miss = values[~np.isnan(values)], 1 - rules.confidence
        blur = rules.rounding * np.abs(known[np.isfinite(known)]).mean() if self.closed else 0.0

        def ends(chance: float, of: np.ndarray = values) -> Interval:
            if self.fixed and len(of) and not np.isnan(of).any():
                return (float(np.median(of) if self.centre == "median" else of.mean()),) * 3
            return interval(of, self.centre, chance)

        def excludes(found: Interval) -> bool:
            if self.closed:
                return bool(found[1] > most + blur or found[2] < least - blur)
            return bool(found[1] >= most or found[2] <= least)

        y, low, high = ends(miss)
        inside = bool(low > least and high < most)
        spread = known.std() if len(known) else 0.0
        if self.centre == "frequency":
            stated = np.clip(least if np.isfinite(least) else most, 0, 1)
            spread = np.sqrt(max(stated * (1 - stated), rules.failure_rate))
        margin = rules.mean_tolerance * spread + blur
        near = self.closed and low >= least - margin and high <= most + margin
        held: bool | None = inside or (near and not excludes(ends(miss / count))) or None
        if excludes(wide := ends(alpha)):
            held, (y, low, high) = False, wide
        # More trials would leave the same share without a value.
        least_and_most = ends(1 - 1e-9)[1:] if len(known) < len(values) else (y, y)
        blocked = (
            least_and_most[0] < least - margin * self.closed
            or least_and_most[1] > most + margin * self.closed
        )
        reach = (y, y) if self.fixed else power.centre_rejected(known, self.centre, alpha)
        return {
            "y": y,
            "low": low,
            "high": high,
            "count": len(values),
            "least": least,
            "most": most,
            "claimed": np.mean([end for end in (least, most) if np.isfinite(end)]),
            "rank": RANK[held],
            "inside": inside,
            "room": min(low - least, most - high) if held else min(y - least, most - y),
            "blocked": blocked and len(known) < len(values),
            "erratic": self.centre == "mean"
            and len(known) > 1
            and scores.few_carry_the_mean(known),
            "rejects_below": reach[0],
            "rejects_above": reach[1],
        }

    def _in_words(self, sides: tuple[Strengthening, ...]) -> str:
        listed = " or ".join(f"{p.how} {in_ledger(p.by, 4)}" for p in sides if np.isfinite(p.by))
        if not listed:
            return "These trials would reject no stronger claim 9 times in 10."
        return f"{power.rejects(self.fixed)} a claim that the {self.centre} is {listed}."
