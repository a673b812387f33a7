"""`Mean`, the check of an expectation against a stated value.

It suits claims such as "the estimator is unbiased", "the interval covers 95%" and "A beats B".
Authors put it in a `Claim`; statistics/location_intervals.py does the test.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import design, missing_trials
from lowrank_audit.audit.statistics.location_intervals import LocationTest
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import (
    Value,
    describe_value,
    evaluate,
    is_boolean,
    typeset,
    typeset_expectation,
)
from lowrank_audit.base.errors import InputError


@dataclass(frozen=True)
class Mean:
    """The expectation of a value equals, or is at most or at least, a stated one at each setting.

    It fails where the interval excludes the stated value. No confidence interval can prove an
    equality, or a bound that the true mean attains. Such a claim passes once the interval contains
    the stated value and is within `mean_tolerance` (a key of the config) standard deviations of it,
    which takes about 400 trials.

    Parameters
    ----------
    value : a column, a formula over columns or a function of the table. A comparison counts as 0
        or 1, and gets an exact interval. If a trial has several rows, the trials' first rows are
        tested together, then their second rows, and so on.
    equals, at_most, at_least : a number, or anything that `value` may be. One that is measured in
        each trial, such as a rival method's error, is compared on paired trials.
    along : the column against which the evidence is shown.
    deterministic : nothing in the table is random.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> table = pd.DataFrame({"z": np.random.default_rng(0).normal(size=2000)})
    >>> rules = Config.load().audit
    >>> [Mean("abs(z) <= 1.96", equals=p)(table, rules, 0.01).held for p in (0.95, 0.99)]
    [True, False]
    """

    value: Value
    _: KW_ONLY
    equals: Value | None = None
    at_most: Value | None = None
    at_least: Value | None = None
    along: str | None = None
    deterministic: bool = False
    kind: str = "mean"

    def __post_init__(self) -> None:
        has_equality = self.equals is not None
        has_bound = self.at_most is not None or self.at_least is not None
        if has_equality == has_bound:
            raise InputError(
                "Mean takes either `equals`, or `at_most` and `at_least` or one of them"
            )

    def latex(self, symbols: Mapping[str, str]) -> str:
        left = typeset_expectation(self.value, symbols)
        relations = []
        for sign, stated in (("=", self.equals), (r"\le", self.at_most), (r"\ge", self.at_least)):
            if stated is None:
                continue
            right = typeset("{}", (stated,), symbols)
            if not left or not right:
                return ""
            relations.append(f"{left} {sign} {right}")
        return r",\quad ".join(relations)

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        table = table.reset_index(drop=True)
        along = self.along or design.size_column(table)
        value = missing_trials.evaluate_or_nan(self.value, table)
        # Each group is tested apart. A group holds one row from each trial of a cell: the first
        # rows, or the second rows, and so on. The rows within a group are thus independent.
        group = design.step_ids(table, [along])
        least, most = self._range(table)
        measures = describe_value(self.value)
        centre = "frequency" if is_boolean(self.value, table) else "mean"

        rival = _measured_rival([least, most], group)
        if rival is not None:
            # An end of the range is itself measured, such as a rival method's error. This is a
            # paired comparison, so take the difference in each trial, and move that end of the
            # range to 0.
            value = value - rival
            least = least if _is_unbounded(least) else pd.Series(0.0, table.index)
            most = most if _is_unbounded(most) else pd.Series(0.0, table.index)
            measures += " less its rival"
            centre = "mean"

        deterministic = self.deterministic or (
            centre == "mean" and design.looks_deterministic(table, value, group)
        )
        rows = pd.DataFrame({"value": value, "least": least, "most": most, "group": group})
        # `closed` means that a mean exactly at `least` or `most` satisfies the claim.
        test = LocationTest(centre, measures, along, closed=True, deterministic=deterministic)
        finding = test.judge(table, rows, rules, alpha)
        return replace(finding, decided_by=f"{finding.decided_by}, at each setting")

    def _range(self, table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """The least and the most that the mean may be, in each row."""
        if self.equals is not None:
            least = most = self.equals
        else:
            least = -np.inf if self.at_least is None else self.at_least
            most = np.inf if self.at_most is None else self.at_most
        return evaluate(least, table).astype(float), evaluate(most, table).astype(float)


def _measured_rival(ends: list[pd.Series], group: pd.Series) -> pd.Series | None:
    """The end of the range that varies between the trials of one group, if there is one.

    Such an end is a measurement, such as the error of a rival method, and not a stated number.
    """
    for end in ends:
        if design.rounded(end).groupby(group).nunique(dropna=False).max() > 1:
            if not all(other.equals(end) or _is_unbounded(other) for other in ends):
                raise InputError("compare a Mean with one measured value at a time")
            return end
    return None


def _is_unbounded(end: pd.Series) -> bool:
    return bool(np.isinf(end).all())
