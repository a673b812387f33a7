"""Testing whether a mean, a median or a frequency lies in a stated range in every cell.

The checks `Mean` (mean.py) and `Observation` (observation.py) both run `LocationTest`. The check
`Limit` (limit.py) uses only `centre_interval` and `frequency_deviation`. The words used here:

- The *centre* of a sample is its mean, median or frequency, whichever the claim is about.
- A *group* is a set of rows that are tested together: usually the trials of one cell, at one value
  of the column `along`. Messages to users call a group a "setting".
- A *missing* value is the NaN of a trial that was skipped or measured nothing.
- `held` is the outcome: True, False, or None if the trials cannot tell.
- `alpha` is the allowed probability that a true claim fails. `rules` has the config's thresholds.

Each group gets up to three confidence intervals, since they guard against different mistakes:

- The *passing* interval, at `rules.confidence` (95% by default), decides whether the group passes.
- The *failing* interval, at confidence 1 − `alpha` over all groups together, is far wider. The
  claim fails only if even this one misses the range, so that a paper is hardly ever blamed wrongly.
- The *simultaneous* interval, at `rules.confidence` over all groups together, is used when the
  centre may be exactly at an end of the range. It must reach the range for the group to pass.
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
    """A confidence interval for the centre that holds whatever the NaN values would have been.

    Here `alpha` is the probability that this one interval misses the true centre.
    """
    missing = np.isnan(values)
    known = values[~missing]
    if centre == "frequency":
        # Each missing value counts as 0 for the lower end, and as 1 for the upper end.
        low = clopper_pearson(known.sum(), len(values), alpha)[0]
        high = clopper_pearson(known.sum() + missing.sum(), len(values), alpha)[1]
        frequency = float(known.mean()) if len(known) else np.nan
        return Interval(frequency, float(low), float(high))
    if not len(known):
        return Interval(np.nan, -np.inf, np.inf)
    if centre == "median":
        # Each missing value counts as −∞ for the lower end, and as +∞ for the upper end.
        _, low, _ = median_interval(np.where(missing, -np.inf, values), alpha)
        _, _, high = median_interval(np.where(missing, np.inf, values), alpha)
        return Interval(float(np.median(known)), low, high)
    # The mean has no finite interval in three cases: a missing value could have been of any size; a
    # sample of zeros may only have missed a rare large value; and a sample that a few trials
    # dominate has no reliable standard error.
    if missing.any() or not known.any() or scores.few_carry_the_mean(known):
        return Interval(float(known.mean()), -np.inf, np.inf)
    return Interval(*skewed_mean_interval(known, alpha))


def frequency_deviation(frequency: float, rules: Rules) -> float:
    """The standard deviation of a value that is 1 with this frequency, and otherwise 0.

    Tolerances are multiples of it, and would vanish at a frequency of 0 or 1. So the variance is
    taken to be at least `rules.failure_rate`, the config's threshold for a rare event.
    """
    return np.sqrt(max(frequency * (1 - frequency), rules.failure_rate))


@dataclass(frozen=True)
class LocationTest:
    """The test that each group's centre lies between `least` and `most`, the claimed range's ends.

    The two ends may be equal, and one may be infinite. If the range is `closed`, the centre may
    also be at an end, which no sample can prove. An equivalence test then applies: the claim passes
    if the trials do not contradict it, and the interval goes no further than `rules.mean_tolerance`
    standard deviations beyond the range.
    """

    centre: str  # "mean", "median" or "frequency"
    measures: str  # what the values are, in words
    along: str  # the column on the x axis of the claim's plot
    closed: bool  # the ends belong to the range
    deterministic: bool  # nothing is random, so each interval is a single point

    def judge(self, table: pd.DataFrame, rows: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        """Test every group, and return a finding that reports the least favourable one.

        `table` has the trials. For each of its rows, `rows` has the measured `value`, the claimed
        range's ends `least` and `most`, and the number of the row's `group`.
        """
        results = self._test_groups(table, rows, rules, alpha)
        worst = results.iloc[0]
        held = worst.held
        strengthenings = _strengthenings(results, worst)
        # Name what the outcome rests on. That is the tolerance if the equivalence test was needed.
        decided_by = "the stated value"
        if self.closed and held is not False and not worst.inside:
            decided_by = f"mean_tolerance = {rules.mean_tolerance:g}"
        if self.deterministic:
            trials = design.count_levels(rows.value)
        else:
            trials = design.trial_ids(table).nunique()
        # The evidence is the points of the claim's plot: the least favourable group at each x.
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
        # More trials cannot settle a claim that its missing values leave open, so say what can.
        if held is None and results.blocked_by_missing.any():
            return replace(
                finding, remedy=missing_trials.REMEDY, decided_by=missing_trials.DECIDED_BY
            )
        return finding

    def describe_range(self, least: float, most: float) -> str:
        """The claimed range in words, such as "at most 0.05"."""
        if np.isfinite(least) and np.isfinite(most):
            if least < most:
                return f"between {in_ledger(least)} and {in_ledger(most)}"
            return in_ledger(most)
        if np.isfinite(least):
            return f"{'at least' if self.closed else 'above'} {in_ledger(least)}"
        return f"{'at most' if self.closed else 'below'} {in_ledger(most)}"

    def _test_groups(
        self, table: pd.DataFrame, rows: pd.DataFrame, rules: Rules, alpha: float
    ) -> pd.DataFrame:
        """A table with the result of `_test_group` for each group, the least favourable first."""
        group_count = rows.group.nunique()
        records = [
            {"group": group} | self._test_group(sample, rules, alpha, group_count)
            for group, sample in rows.groupby("group")
        ]
        x = design.position(table, self.along).groupby(rows.group).first()
        # As objects, the outcomes stay Python's True, False and None.
        outcomes = pd.Series([record["held"] for record in records], dtype=object)
        results = pd.DataFrame(records).assign(x=x.to_numpy(), held=outcomes)
        return results.sort_values(["rank", "clearance"], kind="stable")

    def _test_group(
        self, sample: pd.DataFrame, rules: Rules, alpha: float, group_count: int
    ) -> dict[str, Any]:
        """Test the rows of one group, which gets an equal share of `alpha`."""
        alpha /= group_count
        values = sample.value.to_numpy()
        known = values[~np.isnan(values)]
        least = sample.least.iloc[0]
        most = sample.most.iloc[0]
        # A closed range has two allowances. The claim fails only if a whole interval lies more than
        # `rounding` outside the range, which allows for floating-point error. It can still pass if
        # the passing interval sticks out of the range by no more than `margin`.
        rounding = margin = 0.0
        if self.closed:
            rounding = rules.rounding * np.abs(known[np.isfinite(known)]).mean()
            margin = rules.mean_tolerance * self._deviation(known, least, most, rules) + rounding

        def excludes_range(interval: Interval) -> bool:
            if self.closed:
                return bool(interval.low > most + rounding or interval.high < least - rounding)
            return bool(interval.low >= most or interval.high <= least)

        passing = self._interval(values, 1 - rules.confidence)
        failing = self._interval(values, alpha)
        inside = bool(passing.low > least and passing.high < most)
        within_margin = (
            self.closed and passing.low >= least - margin and passing.high <= most + margin
        )
        held: bool | None = None
        if excludes_range(failing):
            held = False
        elif inside:
            held = True
        elif within_margin:
            # The interval is precise enough, so the group passes unless its trials contradict the
            # claim. Among many groups, some passing intervals would miss a true value by bad luck.
            # So this interval is widened for the number of groups (Bonferroni's correction).
            simultaneous = self._interval(values, (1 - rules.confidence) / group_count)
            held = None if excludes_range(simultaneous) else True

        blocked_by_missing = False
        if len(known) < len(values):
            # Find out whether the missing values alone keep the claim from passing. More trials
            # would shrink the sampling error, but would have the same share of missing values. An
            # interval at a confidence near 0 has no sampling error, so it shows what would be left.
            narrowest = self._interval(values, 1 - 1e-9)
            blocked_by_missing = narrowest.low < least - margin or narrowest.high > most + margin

        # Report the estimate y with the interval that decided the outcome.
        y, low, high = failing if held is False else passing
        # The distance to the nearer end of the range, negative outside it, ranks the groups that
        # have the same outcome.
        clearance = min(low - least, most - high) if held else min(y - least, most - y)

        # Find two false claims that fresh trials would reject with a power of 90%, which messages
        # call "9 times in 10": that the centre is below `rejected_upper_limit`, and that it is
        # above `rejected_lower_limit`. They give the ledger's resolution.
        if self.deterministic:
            rejected_upper_limit = rejected_lower_limit = y
        else:
            rejected_upper_limit, rejected_lower_limit = power.centre_rejected(
                known, self.centre, alpha
            )
        heavy_tailed = self.centre == "mean" and len(known) > 1 and scores.few_carry_the_mean(known)
        return {
            "y": y,
            "low": low,
            "high": high,
            "count": len(values),
            "least": least,
            "most": most,
            # The plot marks the middle of the range, or its one finite end.
            "claimed": np.mean([end for end in (least, most) if np.isfinite(end)]),
            "held": held,
            "rank": OUTCOME_RANK[held],  # sorts failures first, and passes last
            "inside": inside,  # the passing interval is strictly inside the range
            "clearance": clearance,
            "blocked_by_missing": blocked_by_missing,
            "heavy_tailed": heavy_tailed,
            "rejected_upper_limit": rejected_upper_limit,
            "rejected_lower_limit": rejected_lower_limit,
        }

    def _interval(self, values: np.ndarray, alpha: float) -> Interval:
        if self.deterministic and len(values) and not np.isnan(values).any():
            exact = float(np.median(values) if self.centre == "median" else values.mean())
            return Interval(exact, exact, exact)
        return centre_interval(values, self.centre, alpha)

    def _deviation(self, known: np.ndarray, least: float, most: float, rules: Rules) -> float:
        """The standard deviation of one trial's value, which is the unit of `mean_tolerance`.

        For a frequency it is computed from the claimed frequency, and not from the observed one.
        """
        if self.centre == "frequency":
            stated = least if np.isfinite(least) else most
            return frequency_deviation(np.clip(stated, 0, 1), rules)
        return known.std() if len(known) else 0.0

    def _summarise(self, table: pd.DataFrame, rows: pd.DataFrame, worst: pd.Series) -> str:
        summary = f"The {self.centre} is {in_ledger(worst.y)}"
        if not self.deterministic:
            summary += f" ({in_ledger(worst.low)} to {in_ledger(worst.high)})"
        at_worst = rows.group == worst.group
        summary += wording.describe_location(table, at_worst, rows.group, self.along)
        if rows.group.nunique() > 1:
            summary += f", the least favourable of {rows.group.nunique()} settings"
        summary += f"; it should be {self.describe_range(worst.least, worst.most)}."
        if worst.heavy_tailed:
            summary += " A few trials carry the mean, so it has no interval."
        return summary + missing_trials.describe(rows.value.isna(), table)

    def _describe_resolution(self, strengthenings: tuple[Strengthening, ...]) -> str:
        """Say which stronger claims these trials would reject with a power of 90%."""
        rejected = " or ".join(
            f"{side.how} {in_ledger(side.by, 4)}" for side in strengthenings if np.isfinite(side.by)
        )
        if not rejected:
            return "These trials would reject no stronger claim 9 times in 10."
        opening = power.rejects_phrase(self.deterministic)
        return f"{opening} a claim that the {self.centre} is {rejected}."


def _strengthenings(results: pd.DataFrame, worst: pd.Series) -> tuple[Strengthening, ...]:
    """For each finite end of the range, how far it must be tightened for a group to reject it."""
    # Only groups with the same stated range as the least favourable one are comparable with it.
    comparable = results[(results.least == worst.least) & (results.most == worst.most)]
    sides = []
    if np.isfinite(worst.least):
        sides.append(Strengthening("value", "above", comparable.rejected_lower_limit.min()))
    if np.isfinite(worst.most):
        sides.append(Strengthening("value", "below", comparable.rejected_upper_limit.max()))
    return tuple(sides)
