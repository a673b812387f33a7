"""`Observation`, the check of what a paper reports about its own experiments.

Such a remark, as in "the norm grows by about 1.1 a step", is no theorem, so it is never confirmed
or refuted. Authors put the check in a `Claim`; statistics/location_intervals.py does the test.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, untestable
from lowrank_audit.audit.statistics import design, missing_trials
from lowrank_audit.audit.statistics.location_intervals import LocationTest
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import is_boolean


@dataclass(frozen=True)
class Observation:
    """Test a remark on experiments: a measured value's centre must be in a range at each setting.

    Parameters
    ----------
    values : a function from the table to one with a row for each trial, which has the column
        `value` and the column that `along` names. It should keep the column `cell` or the settings'
        columns. Otherwise all trials with the same value of `along` are pooled.
    measures : what `value` is, in words.
    along : the column against which the evidence is shown; by default the problem's size.
    centre : "median", "mean", or "frequency" for values that are true or false.
    near : the stated value. The centre may differ from it by the share `observation_tolerance`,
        which the config sets. A frequency gets no such allowance, and is tested as by `Mean`.
    above, below : the range, if `near` is not given.
    settings : the columns that, with `along`, tell settings apart; by default `cell`.
    deterministic : nothing in the table is random, so the centre has no interval.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> table = pd.DataFrame({"n": 100, "growth": np.linspace(0.98, 1.02, 20)})
    >>> check = Observation(lambda t: t.assign(value=t.growth), "growth", near=1)
    >>> check(table, Config.load().audit, 0.01).held
    True
    """

    values: Callable[[pd.DataFrame], pd.DataFrame]
    measures: str
    along: str | None = None
    centre: Literal["median", "mean", "frequency"] = "median"
    near: float | None = None
    above: float = -np.inf
    below: float = np.inf
    kind: str = "observation"
    settings: Sequence[str] | None = None
    deterministic: bool = False

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        # The ledger adds a placeholder row for each skipped trial. The author's function must not
        # see those rows, so they are taken out here, and put back below as trials without a value.
        skipped = table.get(missing_trials.SKIPPED, pd.Series(False, table.index))
        trials = self.values(table[~skipped]).reset_index(drop=True)
        if trials.empty:
            reason = "The config has no setting at which this can be measured."
            return untestable(reason, "adding one", "the lack of trials")
        trials.attrs = table.attrs
        centre = "frequency" if self.near and is_boolean("value", trials) else self.centre
        skipped_rows = table[skipped].reset_index(drop=True)
        trials = missing_trials.add_skipped_rows(trials, skipped_rows, where=True)

        # A stated frequency is tested as an equality, and any other stated value with a tolerance.
        is_equality = self.near is not None and centre == "frequency"
        least, most = self._range(0.0 if is_equality else rules.observation_tolerance)
        along = self.along or design.size_column(trials)
        rows = pd.DataFrame(
            {
                "value": missing_trials.evaluate_or_nan("value", trials),
                "least": least,
                "most": most,
                "group": design.setting_ids(trials, [along], self.settings),
            }
        )
        test = LocationTest(
            centre, self.measures, along, closed=is_equality, deterministic=self.deterministic
        )
        finding = test.judge(trials, rows, rules, alpha)

        # Name the threshold on which the outcome rests. A finding with a `remedy` could not be
        # settled by these trials, and keeps its own account of what stood in the way.
        decided_by = finding.decided_by
        if self.near is not None and not is_equality and not finding.remedy:
            decided_by = f"observation_tolerance = {rules.observation_tolerance:g}"
        passes = "passes at" if is_equality else "passes"
        return replace(
            finding,
            quantity=f"{self.measures}; {passes} {test.describe_range(least, most)}",
            decided_by=f"{decided_by}, at each setting",
        )

    def _range(self, relative_tolerance: float) -> tuple[float, float]:
        """The least and the most that the centre (the median, mean or frequency) may be."""
        if self.near is None:
            return self.above, self.below
        tolerance = abs(self.near) * relative_tolerance
        return self.near - tolerance, self.near + tolerance
