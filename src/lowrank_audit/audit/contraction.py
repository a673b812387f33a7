"""The check of linear convergence: a rate in which the variable is a power of the step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, untestable
from lowrank_audit.audit.rate import GROWS, Rate, Statistic
from lowrank_audit.audit.statistics import design, missing_trials, power
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, evaluate, spoken, typeset
from lowrank_audit.base.numerals import in_ledger

GAIN = "claimed_gain"  # 1 / factor**step
FLOOR = 1e-12  # of a trial's largest error; below it, rounding may be all that is left
MOST_STEPS = 24  # that are fitted


@dataclass(frozen=True)
class Contraction:
    """measured ≲ factor**step: in the long run it shrinks by `factor` a step, or faster.

    The log of the measured factor may fall short of the claimed one by the share `exponent_slack`.
    Steps after the error has fallen to rounding do not count. For a bound on every single step,
    use `Exact`.

    Parameters
    ----------
    measured, factor : each a column, a formula over columns, a number or a function of the table.
    step : the column that counts the steps. A trial returns a row for each, or for some.
    statistic : as for `Rate`.
    deterministic : nothing in the table is random.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> table, rules = pd.DataFrame({"t": range(60)}), Config.load().audit
    >>> table["error"] = 0.8**table.t
    >>> checks = [Contraction("error", factor, "t", deterministic=True) for factor in (0.8, 0.7)]
    >>> [check(table, rules, 0.01).held for check in checks]
    [True, False]
    """

    measured: Value
    factor: Value
    step: str
    statistic: Statistic | None = None
    deterministic: bool = False
    kind: str = "contraction"

    def latex(self, symbols: Mapping[str, str]) -> str:
        return typeset("{} <= {} ** {}", (self.measured, self.factor, self.step), symbols, True)

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        table = table.reset_index(drop=True)
        factor, step = evaluate(self.factor, table), evaluate(self.step, table)
        if not (valid := (factor > 0) & (factor < 1)).any():
            reason = "The factor is not between 0 and 1 wherever we ran it."
            return untestable(reason, "a setting at which it is", "the trivial bound")
        errors, cell = missing_trials.measured(self.measured, table).abs(), design.cell_of(table)
        trial = design.trial_of(table) if "trial" in table else cell
        floor = FLOOR * errors.where(np.isfinite(errors)).groupby(trial).transform("max")
        spent = (errors <= floor).groupby([cell, step]).transform("mean") >= 0.5
        last = step.where(spent).groupby(cell).transform("min").fillna(np.inf)
        kept = valid & (step <= last) & (factor**step > 1e-100)
        place = step[kept].groupby(cell).rank(method="dense") - 1
        stride = np.ceil((place.groupby(cell).transform("max") + 1) / MOST_STEPS)
        kept &= (place % stride == 0).reindex(table.index, fill_value=False) | errors.isna()
        more = {"_error": errors.clip(lower=floor / 100), GAIN: factor ** -step.astype(float)}
        rate = Rate("_error", f"1 / {GAIN}", {GAIN: GROWS}, statistic=self.statistic)
        rate = replace(rate, deterministic=self.deterministic)
        return self._in_its_words(rate.judged(table.assign(**more)[kept], rules, alpha, True))

    def _in_its_words(self, found: Finding) -> Finding:
        """The exponent −a of the claimed gain means that the measured factor is factorᵃ."""
        remedy = "more steps" if found.widen else found.remedy
        if not found.exponents:
            return replace(found, remedy=remedy, widen="")
        (by, *_), said = (part.by for part in found.power), in_ledger(-found.estimate)
        summary = f"A step shrinks it by the claimed factor to the power {said}. {found.summary}"
        resolution = found.resolution
        if found.held is not False and by == by:
            resolution = (
                f"{power.rejects(found.deterministic)} a factor that is the claimed one to the"
                f" power {in_ledger(1 + by)}. The constant is not tested."
            )
        return replace(
            found,
            summary=summary,
            measures=f"log of the factor for each {spoken(self.step)}, over the claimed one",
            estimate=-found.estimate,
            interval=(-found.interval[1], -found.interval[0]),
            resolution=resolution,
            power=(Strengthening("factor", "power", 1 + by),),
            remedy=remedy,
            widen="",
        )
