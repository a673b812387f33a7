"""The check of an expectation with its constant: unbiased, a coverage, A beats B."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import design, missing_trials
from lowrank_audit.audit.statistics.location_intervals import Centres
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, evaluate, is_truth, named, typeset
from lowrank_audit.base.errors import InputError


@dataclass(frozen=True)
class Mean:
    """The expectation of a value equals, or is at most or at least, a stated one at each setting.

    It fails where the interval excludes the stated value. An equality, or a bound with no room,
    passes once the interval holds that value and is within `mean_tolerance` standard deviations of
    it, which takes about 400 trials.

    Parameters
    ----------
    value : a column, a formula over columns or a function of the table. A comparison counts as 0
        or 1, and gets an exact interval. If a trial has several rows, each step is a setting.
    equals, at_most, at_least : the same, or a number. One that is measured in each trial, such as
        a rival's error, is compared on paired trials.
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
        if (self.equals is None) == (self.at_most is None and self.at_least is None):
            raise InputError(
                "Mean takes either `equals`, or `at_most` and `at_least` or one of them"
            )

    def latex(self, symbols: Mapping[str, str]) -> str:
        value = expectation(self.value, symbols)
        stated = {"=": self.equals, r"\le": self.at_most, r"\ge": self.at_least}
        sides = {sign: typeset("{}", (v,), symbols) for sign, v in stated.items() if v is not None}
        if not (value and all(sides.values())):
            return ""
        return r",\quad ".join(f"{value} {sign} {side}" for sign, side in sides.items())

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        table, along = table.reset_index(drop=True), self.along or design.size_of(table)
        value, setting = (
            missing_trials.measured(self.value, table),
            design.step_of(table, [along], None),
        )
        given = [self.at_least, self.at_most] if self.equals is None else [self.equals] * 2
        ends = [
            evaluate(free if one is None else one, table).astype(float)
            for one, free in zip(given, (-np.inf, np.inf), strict=True)
        ]
        measures = named(self.value)
        centre = "frequency" if is_truth(self.value, table) else "mean"
        spreads = (design.rounded(end).groupby(setting).nunique(dropna=False) for end in ends)
        paired = [end for end, values in zip(ends, spreads, strict=True) if values.max() > 1]
        if paired:
            stated = [end for end in ends if not np.isinf(end).all()]
            if not all(end.equals(paired[0]) for end in stated):
                raise InputError("compare a Mean with one measured value at a time")
            value, measures, centre = value - paired[0], f"{measures} less its rival", "mean"
            ends = [end if np.isinf(end).all() else pd.Series(0.0, end.index) for end in ends]
        fixed = self.deterministic or (
            centre == "mean" and design.repeats_itself(table, value, setting)
        )
        rows = pd.DataFrame({"value": value, "least": ends[0], "most": ends[1], "setting": setting})
        found = Centres(centre, measures, along, True, fixed).judged(table, rows, rules, alpha)
        return replace(found, decided_by=f"{found.decided_by}, at each setting")


def expectation(value: Value, symbols: Mapping[str, str]) -> str:
    """The LaTeX of E[value], or of the probability of a comparison; empty if it has none."""
    text = typeset("{}", (value,), symbols)
    sign = r"\Pr" if isinstance(value, str) and {*"<>"} & {*value} else r"\mathbb{E}"
    return text and rf"{sign}\left[{text}\right]"
