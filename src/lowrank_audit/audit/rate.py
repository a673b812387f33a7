"""The check of a bound with a hidden constant: does measured / bound stay bounded?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, trivial_everywhere
from lowrank_audit.audit.statistics import design, missing_trials, strata
from lowrank_audit.audit.statistics.exponents import EITHER, GROWS, SHRINKS
from lowrank_audit.audit.statistics.ratios import Ratios
from lowrank_audit.audit.statistics.scores import STATISTICS
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, evaluate, names_in, spoken, typeset
from lowrank_audit.base.errors import InputError

__all__ = ["EITHER", "GROWS", "SHRINKS", "Rate"]

Statistic = Literal["mean", "median", "typical"]


@dataclass(frozen=True)
class Rate:
    """measured ≲ growth · bound, with an exponent fitted for each of the columns `axes`.

    No exponent of measured / bound may be worse than 0 by more than `exponent_slack`, which is
    well under one factor of log n: write the logarithms that the claim is allowed into its bound.
    It is fitted apart for each setting that is not tied to the axes. A trial with several rows at
    one point of the axes counts by its worst.

    Parameters
    ----------
    measured, bound : each a column, a formula over columns, a number or a function of the table.
    axes : each variable to fit, with GROWS, SHRINKS or EITHER for the way that it goes in the
        claim's limit. Give each three levels or more. One may be a formula, such as
        "np / log(n)**2", for a limit in which np grows with n.
    growth : a further factor of the bound, left out of the exponents that are reported.
    falls_with : an axis. `measured` is then a relative error, whose median must also be small at
        the largest value of that axis, and fall along it.
    trivial : a bound on `measured` that holds for free. Settings at which growth · bound, with a
        constant of 1, is no better do not count.
    deterministic : nothing in the table is random, so the exponents have no interval.
    statistic : what the paper bounds: the "mean" (an expectation), the "median", or the "typical"
        value (the mean of the logarithms). Without one, the mean and the typical value must agree.
    lower : the claim is measured ≳ growth · bound.
    tail : for a bound that holds with probability 1 − δ, the values of δ to test. `delta` is then
        a name in the bound and an axis that shrinks. Each δ takes at least 5/δ trials.
    settings : the settings to fit apart; by default all. Leave out only those that cannot matter.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> n = np.repeat([500, 2000, 8000], 20)
    >>> noise = np.random.default_rng(0).lognormal(0, 0.05, 60)
    >>> table, rules = pd.DataFrame({"n": n, "error": noise / np.sqrt(n)}), Config.load().audit
    >>> Rate("error", "1 / sqrt(n)", {"n": GROWS}, statistic="mean")(table, rules, 0.01).held
    True
    >>> Rate("error", "1 / sqrt(n) / log(n)", {"n": GROWS})(table, rules, 0.01).held
    False
    """

    measured: Value
    bound: Value
    axes: Mapping[str, int]
    growth: Value = 1.0
    falls_with: str | None = None
    kind: str = "rate"
    trivial: Value | None = None
    deterministic: bool = False
    statistic: Statistic | None = None
    lower: bool = False
    tail: Sequence[float] = ()
    settings: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.statistic not in (None, *STATISTICS):
            raise InputError(f"`statistic` must be one of {', '.join(STATISTICS)}")
        if len(self.tail) and (self.statistic or not all(0 < delta < 1 for delta in self.tail)):
            raise InputError("`tail` takes probabilities between 0 and 1, and no `statistic`")

    def latex(self, symbols: Mapping[str, str]) -> str:
        values = (self.measured, *([] if self.growth == 1 else [self.growth]), self.bound)
        right = " * ".join(["{}"] * (len(values) - 1))
        text = typeset(f"{{}} {'>=' if self.lower else '<='} {right}", values, symbols, hidden=True)
        said = rf"\quad (\text{{{self.statistic}}})" if self.statistic else ""
        said = r"\quad \text{with probability } 1 - \delta" if len(self.tail) else said
        return text and text + said

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        return self.judged(table.reset_index(drop=True), rules, alpha)

    def judged(
        self, table: pd.DataFrame, rules: Rules, alpha: float, geometric: bool = False
    ) -> Finding:
        axes = dict(self.axes)
        if len(self.tail):
            axes = {**axes, "delta": axes.get("delta", SHRINKS)}
            table = table.loc[table.index.repeat(len(self.tail))].reset_index(drop=True)
            table = table.assign(
                delta=np.resize(self.tail, len(table)),
                **{} if "trial" in table else {"cell": 0, "trial": table.index // len(self.tail)},
            )
        table = table.assign(**{axis: evaluate(axis, table) for axis in axes})
        rows, dropped = self._rows(table, list(axes)), ""
        if (missing := rows._ratio.isna()).all():
            return missing_trials.undecided(
                Finding(None, "No exponent can be fitted."), missing, table
            )
        rows = rows[~missing]
        worst = rows.groupby(["_trial", *axes])._ratio
        rows = rows.loc[worst.idxmin() if self.lower else worst.idxmax()].sort_index()
        if self.trivial is not None:
            sides = (rows._trivial, rows._whole) if self.lower else (rows._whole, rows._trivial)
            if not (counts := design.informative(*sides, rows._setting)).any():
                return trivial_everywhere(sides[0] / sides[1])
            rows, dropped = rows[counts], design.left_out(counts, rows._setting)
        kept = table.loc[rows.index]
        fixed = self.deterministic or design.repeats_itself(kept, rows._ratio, rows._setting)
        statistic = "typical" if fixed else "tail" if len(self.tail) else self.statistic
        ratios = Ratios(axes, rules, statistic, fixed, self.lower, geometric, self.falls_with)
        found = strata.least_favourable(
            kept,
            list(axes),
            alpha,
            lambda part, own: ratios.judged(rows.loc[part.index], own),
            self.settings,
        )
        if fixed:
            distinct = rows[[*axes, "_ratio"]].apply(design.rounded).drop_duplicates()
            found = replace(found, trials=len(distinct))
            dropped += f" Nothing is random: these are {len(distinct)} distinct instances."
        constant = [name for name in axes if rows[name].nunique() == 1]
        if constant and found.held is not False:
            found = replace(
                found,
                held=None,
                summary=f"{found.summary} {spoken(constant[0])} was never varied.",
                remedy=f"three or more levels of {spoken(constant[0])}",
                widen=design.widening(constant[0], axes[constant[0]]),
                decided_by="the design",
            )
        limits = design.limits_of(kept, [*axes, *names_in(self.bound, self.growth)])
        found = replace(
            found,
            summary=found.summary + dropped,
            resolution=found.resolution + limits,
            deterministic=fixed,
        )
        return missing_trials.undecided(found, missing, table)

    def _rows(self, table: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
        """The axes, and what the fit needs in columns whose names no axis can have."""
        growth, bound = evaluate(self.growth, table), evaluate(self.bound, table)
        measured = missing_trials.measured(self.measured, table)
        ratio = (measured / growth / bound).mask((measured == 0) & (growth * bound == 0), 0.0)
        free = 0.0 if self.lower else np.inf
        return (
            table[axes]
            .apply(design.rounded)
            .assign(
                _measured=measured / growth,
                _bound=bound,
                _whole=growth * bound,
                _trivial=evaluate(free if self.trivial is None else self.trivial, table),
                _ratio=ratio.mask(table[axes].isna().any(axis=1)),
                _trial=design.trial_of(table),
                _draw=design.draw_of(table),
                _setting=design.setting_of(table, axes, None),
            )
        )
