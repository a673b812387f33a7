"""Testing whether a mean, a median or a frequency lies in a stated range at every setting.

`Mean` and `Observation` are both this test, and `Limit` uses its confidence intervals. The
*centre* of a sample is whichever of the three the claim is about.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.audit import wording
from lowrank_audit.audit.claim import OUTCOME_RANK, Finding
from lowrank_audit.audit.statistics import design, missing_trials, power, scores
from lowrank_audit.audit.statistics.intervals import (
    clopper_pearson,
    median_interval,
    skewed_mean_interval,
)
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.numerals import in_ledger


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def centre_interval(values: np.ndarray, centre: str, alpha: float) -> Interval:
    """A confidence interval for the centre that holds whatever the NaN values would have been."""
    missing = np.isnan(values)
    known = values[~missing]
    if centre == "frequency":
        low = clopper_pearson(known.sum(), len(values), alpha)[0]
        high = clopper_pearson(known.sum() + missing.sum(), len(values), alpha)[1]
        frequency = float(known.mean()) if len(known) else np.nan
        return Interval(frequency, float(low), float(high))
    if not len(known):
        return Interval(np.nan, -np.inf, np.inf)
    if centre == "median":
        _, low, _ = median_interval(np.where(missing, -np.inf, values), alpha)
        _, _, high = median_interval(np.where(missing, np.inf, values), alpha)
        return Interval(float(np.median(known)), low, high)
    # A sample of zeros says nothing of the mean, since a large value may only be rare.
    if missing.any() or not known.any() or scores.few_carry_the_mean(known):
        return Interval(float(known.mean()), -np.inf, np.inf)
    return Interval(*skewed_mean_interval(known, alpha))


def frequency_deviation(frequency: float, rules: Rules) -> float:
    """The standard deviation of a 0-or-1 value, with a floor for frequencies near 0 or 1."""
    return np.sqrt(max(frequency * (1 - frequency), rules.failure_rate))


@dataclass(frozen=True)
class LocationTest:
    """The test that the centre lies between `least` and `most`, which may be equal.

    If the range is `closed`, the centre may also be at an end, which no sample can prove. An
    equivalence test then applies: the claim passes if the trials do not contradict it, and the
    interval goes no further than `mean_tolerance` standard deviations beyond the range.
    """

    centre: str  # "mean", "median" or "frequency"
    measures: str  # what the values are, in words
    along: str  # the x axis of the evidence
    closed: bool
    deterministic: bool

    def judge(self, table: pd.DataFrame, rows: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        """`rows` has the columns `value`, `least`, `most` and `setting` for each row of `table`."""
        results = self._test_settings(table, rows, rules, alpha)
        worst = results.iloc[0]
        held = worst.held
        strengthenings = _strengthenings(results, worst)
        decided_by = "the stated value"
        if self.closed and held is not False and not worst.inside:
            decided_by = f"mean_tolerance = {rules.mean_tolerance:g}"
        if self.deterministic:
            trials = design.count_levels(rows.value)
        else:
            trials = design.trial_ids(table).nunique()
        evidence = results.drop(columns="held").drop_duplicates("x").sort_values("x")
        finding = Finding(
            held=held,
            summary=self._summarise(table, rows, worst),
            at_claimed_level=bool(results.inside.all()),
            measures=f"{self.centre} of {self.measures}",
            estimate=worst.y,
            interval=(np.nan, np.nan) if self.deterministic else (worst.low, worst.high),
            trials=trials,
            quantity=f"{self.centre} of {self.measures}",
            evidence=evidence.assign(panel=design.axis_label(table, self.along)),
            resolution=self._describe_resolution(strengthenings)
            + wording.describe_untested(table, [self.along]),
            power=strengthenings,
            deterministic=self.deterministic,
            decided_by=decided_by,
        )
        if held is None and results.blocked_by_missing.any():
            return replace(
                finding, remedy=missing_trials.REMEDY, decided_by=missing_trials.DECIDED_BY
            )
        return finding

    def describe_range(self, least: float, most: float) -> str:
        if np.isfinite(least) and np.isfinite(most):
            if least < most:
                return f"between {in_ledger(least)} and {in_ledger(most)}"
            return in_ledger(most)
        if np.isfinite(least):
            return f"{'at least' if self.closed else 'above'} {in_ledger(least)}"
        return f"{'at most' if self.closed else 'below'} {in_ledger(most)}"

    def _test_settings(
        self, table: pd.DataFrame, rows: pd.DataFrame, rules: Rules, alpha: float
    ) -> pd.DataFrame:
        """A row of results for each setting, the least favourable first."""
        setting_count = rows.setting.nunique()
        records = [
            {"setting": setting} | self._test_sample(sample, rules, alpha, setting_count)
            for setting, sample in rows.groupby("setting")
        ]
        x = design.position(table, self.along).groupby(rows.setting).first()
        # As objects, the outcomes stay Python's True, False and None.
        outcomes = pd.Series([record["held"] for record in records], dtype=object)
        results = pd.DataFrame(records).assign(x=x.to_numpy(), held=outcomes)
        return results.sort_values(["rank", "room"], kind="stable")

    def _test_sample(
        self, sample: pd.DataFrame, rules: Rules, alpha: float, setting_count: int
    ) -> dict[str, Any]:
        """Test one setting, at its share of `alpha`."""
        alpha /= setting_count
        values = sample.value.to_numpy()
        known = values[~np.isnan(values)]
        least = sample.least.iloc[0]
        most = sample.most.iloc[0]
        # These say how far beyond the range the interval may be, and may reach.
        rounding = margin = 0.0
        if self.closed:
            rounding = rules.rounding * np.abs(known[np.isfinite(known)]).mean()
            margin = rules.mean_tolerance * self._deviation(known, least, most, rules) + rounding

        def excludes_range(interval: Interval) -> bool:
            if self.closed:
                return bool(interval.low > most + rounding or interval.high < least - rounding)
            return bool(interval.low >= most or interval.high <= least)

        usual = self._interval(values, 1 - rules.confidence)
        wide = self._interval(values, alpha)
        inside = bool(usual.low > least and usual.high < most)
        within_margin = self.closed and usual.low >= least - margin and usual.high <= most + margin
        held: bool | None = None
        if excludes_range(wide):
            held = False
        elif inside:
            held = True
        elif within_margin:
            # Bonferroni's correction keeps a true claim from missing at one of many settings.
            simultaneous = self._interval(values, (1 - rules.confidence) / setting_count)
            held = None if excludes_range(simultaneous) else True

        blocked_by_missing = False
        if len(known) < len(values):
            # More trials would have the same share of missing values. An interval at a confidence
            # near 0 shows the uncertainty that those alone leave.
            narrowest = self._interval(values, 1 - 1e-9)
            blocked_by_missing = narrowest.low < least - margin or narrowest.high > most + margin

        y, low, high = wide if held is False else usual
        if self.deterministic:
            rejects_below = rejects_above = y
        else:
            rejects_below, rejects_above = power.centre_rejected(known, self.centre, alpha)
        heavy_tailed = self.centre == "mean" and len(known) > 1 and scores.few_carry_the_mean(known)
        return {
            "y": y,
            "low": low,
            "high": high,
            "count": len(values),
            "least": least,
            "most": most,
            "claimed": np.mean([end for end in (least, most) if np.isfinite(end)]),
            "held": held,
            "rank": OUTCOME_RANK[held],
            "inside": inside,
            "room": min(low - least, most - high) if held else min(y - least, most - y),
            "blocked_by_missing": blocked_by_missing,
            "heavy_tailed": heavy_tailed,
            "rejects_below": rejects_below,
            "rejects_above": rejects_above,
        }

    def _interval(self, values: np.ndarray, alpha: float) -> Interval:
        if self.deterministic and len(values) and not np.isnan(values).any():
            exact = float(np.median(values) if self.centre == "median" else values.mean())
            return Interval(exact, exact, exact)
        return centre_interval(values, self.centre, alpha)

    def _deviation(self, known: np.ndarray, least: float, most: float, rules: Rules) -> float:
        """The standard deviation of one trial. For a frequency it is that under the claim."""
        if self.centre == "frequency":
            stated = least if np.isfinite(least) else most
            return frequency_deviation(np.clip(stated, 0, 1), rules)
        return known.std() if len(known) else 0.0

    def _summarise(self, table: pd.DataFrame, rows: pd.DataFrame, worst: pd.Series) -> str:
        summary = f"The {self.centre} is {in_ledger(worst.y)}"
        if not self.deterministic:
            summary += f" ({in_ledger(worst.low)} to {in_ledger(worst.high)})"
        at_worst = rows.setting == worst.setting
        summary += wording.describe_location(table, at_worst, rows.setting, self.along)
        if rows.setting.nunique() > 1:
            summary += f", the least favourable of {rows.setting.nunique()} settings"
        summary += f"; it should be {self.describe_range(worst.least, worst.most)}."
        if worst.heavy_tailed:
            summary += " A few trials carry the mean, so it has no interval."
        return summary + missing_trials.describe(rows.value.isna(), table)

    def _describe_resolution(self, strengthenings: tuple[Strengthening, ...]) -> str:
        rejected = " or ".join(
            f"{side.how} {in_ledger(side.by, 4)}" for side in strengthenings if np.isfinite(side.by)
        )
        if not rejected:
            return "These trials would reject no stronger claim 9 times in 10."
        opening = power.rejects_phrase(self.deterministic)
        return f"{opening} a claim that the {self.centre} is {rejected}."


def _strengthenings(results: pd.DataFrame, worst: pd.Series) -> tuple[Strengthening, ...]:
    """For each finite end of the range, how far it must move to be rejected at some setting."""
    # Only settings with the same stated range as the worst one are comparable with it.
    comparable = results[(results.least == worst.least) & (results.most == worst.most)]
    sides = []
    if np.isfinite(worst.least):
        sides.append(Strengthening("value", "above", comparable.rejects_above.min()))
    if np.isfinite(worst.most):
        sides.append(Strengthening("value", "below", comparable.rejects_below.max()))
    return tuple(sides)
