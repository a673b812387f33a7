"""The check of a sentence about the authors' own runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, untestable
from lowrank_audit.audit.statistics import design, missing_trials
from lowrank_audit.audit.statistics.location_intervals import Centres
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import is_truth


@dataclass(frozen=True)
class Observation:
    """A sentence about runs, as a number per trial whose centre must be in a range at each setting.

    Parameters
    ----------
    values : a function from the table to one with the columns `value` and `along`, a row a trial.
        Keep its column `cell` or its settings, or those with one value of `along` are pooled.
    measures : what `value` is, in words.
    along : the column against which the evidence is shown; by default the size.
    centre : "median", "mean", or "frequency" for values that are true or false.
    near : the stated value, to within `observation_tolerance`. A frequency is tested as stated, as
        `Mean` would.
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
        skipped = table.get(missing_trials.SKIPPED, pd.Series(False, table.index))
        rows = self.values(table[~skipped]).reset_index(drop=True)
        if rows.empty:
            reason = "The config has no setting at which this can be measured."
            return untestable(reason, "adding one", "the lack of trials")
        rows.attrs = table.attrs
        centre = "frequency" if self.near and is_truth("value", rows) else self.centre
        as_stated = self.near is not None and centre == "frequency"
        rows = missing_trials.with_skipped(rows, table[skipped].reset_index(drop=True), True)
        least, most, along = self.above, self.below, self.along or design.size_of(rows)
        if self.near is not None:
            room = 0.0 if as_stated else abs(self.near) * rules.observation_tolerance
            least, most = self.near - room, self.near + room
        centres = Centres(centre, self.measures, along, as_stated, self.deterministic)
        numbers = {"value": missing_trials.measured("value", rows), "least": least, "most": most}
        numbers["setting"] = design.setting_of(rows, [along], self.settings)
        found = centres.judged(rows, pd.DataFrame(numbers), rules, alpha)
        decided_by = found.decided_by
        if self.near is not None and not as_stated and not found.remedy:
            decided_by = f"observation_tolerance = {rules.observation_tolerance:g}"
        return replace(
            found,
            quantity=f"{self.measures}; passes {'at ' * as_stated}{centres.stated(least, most)}",
            decided_by=f"{decided_by}, at each setting",
        )
