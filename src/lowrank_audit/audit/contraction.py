"""`Contraction`, the check of linear convergence: an error that shrinks by a factor at each step.

Authors put it in a `Claim`, and the audit calls it. A step here is an iteration of the algorithm.

The *claimed gain* g = 1 / factor**step is how many times smaller the error should have become by
that step, so the claim is that the error is O(1/g). The check therefore runs a `Rate` (rate.py),
which fits the error as a power of g, and rewords the result in terms of the factor.
"""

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

GAIN = "claimed_gain"  # the name of the column g
ROUNDING_FLOOR = 1e-12  # below this share of a trial's largest error, only rounding may be left
SMALLEST_BOUND = 1e-100  # steps with a smaller factor**step are left out, so that g stays finite
MAX_FITTED_STEPS = 24  # in each cell; a longer run is thinned to evenly spaced steps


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
        values = (self.measured, self.factor, self.step)
        return typeset("{} <= {} ** {}", values, symbols, hidden=True)

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        table = table.reset_index(drop=True)
        factor = evaluate(self.factor, table)
        step = evaluate(self.step, table)
        contracts = (factor > 0) & (factor < 1)
        if not contracts.any():
            reason = "The factor is not between 0 and 1 wherever we ran it."
            return untestable(reason, "a setting at which it is", "the trivial bound")

        errors = missing_trials.evaluate_or_nan(self.measured, table).abs()
        cell = design.cell_ids(table)
        trial = design.trial_ids(table) if "trial" in table else cell
        # Each trial has a floor, below which its error is only rounding and can shrink no further.
        floor = ROUNDING_FLOOR * errors.where(np.isfinite(errors)).groupby(trial).transform("max")
        last_step = _first_step_at_floor(errors <= floor, step, cell)
        kept = contracts & (step <= last_step) & (factor**step > SMALLEST_BOUND)
        # Thin out the steps. Rows without a value stay in, so that the `Rate` check reports them.
        kept &= _evenly_spaced(step[kept], cell) | errors.isna()

        # An error of exactly 0 has no logarithm, so it is raised to well below the floor.
        table = table.assign(_error=errors.clip(lower=floor / 100))
        table[GAIN] = factor ** -step.astype(float)
        rate = Rate(
            "_error",
            f"1 / {GAIN}",
            {GAIN: GROWS},
            statistic=self.statistic,
            deterministic=self.deterministic,
        )
        return self._reword(rate.judge(table[kept], rules, alpha, geometric=True))

    def _reword(self, finding: Finding) -> Finding:
        """Restate the finding of the `Rate` check in terms of the factor.

        An error that is proportional to g^−a shrinks by factorᵃ at each step. The new estimate is
        that a, so 1 means that the error shrinks just as fast as claimed.
        """
        # `Rate` may ask for a wider range of g in `widen`. But g is not a setting that could be
        # widened: it grows only with the number of steps.
        remedy = "more steps" if finding.widen else finding.remedy
        finding = replace(finding, remedy=remedy, widen="")
        if not finding.exponents:
            return finding
        # `power[0].by` is the least b for which `Rate` would reject the stronger bound g^−(1 + b).
        # That bound shrinks by factor^(1 + b) at each step.
        rejected_power = 1 + finding.power[0].by
        resolution = finding.resolution
        if finding.held is not False and not np.isnan(rejected_power):
            resolution = (
                f"{power.rejects_phrase(finding.deterministic)} a factor that is the claimed one to"
                f" the power {in_ledger(rejected_power)}. The constant is not tested."
            )
        low, high = finding.interval
        return replace(
            finding,
            summary="A step shrinks it by the claimed factor to the power"
            f" {in_ledger(-finding.estimate)}. {finding.summary}",
            measures=f"log of the factor for each {spoken(self.step)}, over the claimed one",
            estimate=-finding.estimate,
            interval=(-high, -low),
            resolution=resolution,
            power=(Strengthening("factor", "power", rejected_power),),
        )


def _first_step_at_floor(at_floor: pd.Series, step: pd.Series, cell: pd.Series) -> pd.Series:
    """For each row, the first step at which half its cell's trials are down to rounding error."""
    converged = at_floor.groupby([cell, step]).transform("mean") >= 0.5
    return step.where(converged).groupby(cell).transform("min").fillna(np.inf)


def _evenly_spaced(step: pd.Series, cell: pd.Series) -> pd.Series:
    """Mark the rows of at most MAX_FITTED_STEPS evenly spaced steps in each cell.

    `step` may lack some rows of `cell`, and those are not marked.
    """
    rank = step.groupby(cell).rank(method="dense") - 1
    stride = np.ceil((rank.groupby(cell).transform("max") + 1) / MAX_FITTED_STEPS)
    return (rank % stride == 0).reindex(cell.index, fill_value=False)
