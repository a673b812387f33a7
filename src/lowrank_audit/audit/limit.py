"""The check of the value to which an expectation tends."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.mean import expectation
from lowrank_audit.audit.statistics import design, location_intervals, power
from lowrank_audit.audit.statistics.convergence import Gaps, Noise, along, completed
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, evaluate, is_truth, named, spoken, typeset
from lowrank_audit.base.numerals import in_ledger


@dataclass(frozen=True)
class Limit:
    """The expectation of a value tends to a stated one as `axis` grows.

    It passes if the gap at the last level is too small to see, as for `Mean`, or is shown to keep
    falling. It fails only if a gap that fell as slowly as 1/√log would have fallen further.

    Parameters
    ----------
    value, tends_to : each a column, a formula over columns, a number or a function of the table.
    axis : the column or formula that grows, such as "n" or "1 / h". Give it three levels or more.
    deterministic : nothing in the table is random.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> table = pd.DataFrame({"m": [10, 100, 1000]})
    >>> limits = [Limit("(1 + 1 / m)**m", c, "m", deterministic=True) for c in (np.e, 3)]
    >>> [limit(table, Config.load().audit, 0.01).held for limit in limits]
    [True, False]
    """

    value: Value
    tends_to: Value
    axis: str
    deterministic: bool = False
    kind: str = "limit"

    @property
    def axes(self) -> list[str]:
        return [self.axis]

    def latex(self, symbols: Mapping[str, str]) -> str:
        value, limit = expectation(self.value, symbols), typeset("{}", (self.tends_to,), symbols)
        return value and limit and rf"{value} \to {limit}"

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        centre = "frequency" if is_truth(self.value, table) else "mean"
        return along(
            self.value,
            self.axis,
            table,
            alpha,
            lambda rows, own: self._judged(rows, centre, rules, own),
        )

    def _judged(self, rows: pd.DataFrame, centre: str, rules: Rules, alpha: float) -> Finding:
        rows = rows.assign(_limit=evaluate(self.tends_to, rows), _trial=design.trial_of(rows))
        by_trial = rows.groupby(["_x", "_trial"])[["_value", "_limit"]].mean()
        centre = centre if len(by_trial) == len(rows) else "mean"
        fixed = self.deterministic or design.repeats_itself(rows, rows._value, rows._x)
        levels = by_trial.groupby("_x")
        points = levels._value.agg(y="mean", count="size").assign(claimed=levels._limit.mean())
        gap, blur = (points.y - points.claimed).to_numpy(), rules.rounding * points.y.abs().max()

        def half(miss: float) -> np.ndarray:
            ends = np.array(
                [
                    location_intervals.interval(own.to_numpy(), centre, miss)
                    for _, own in levels._value
                ]
            )
            # the end towards the limit
            return blur + np.where(gap > 0, ends[:, 0] - ends[:, 1], ends[:, 2] - ends[:, 0])

        miss = 1 - rules.confidence
        noise = Noise(*[np.full(len(gap), blur)] * 2) if fixed else Noise(half(miss), half(alpha))
        gaps, last = Gaps(points.index.to_numpy(), gap, noise), points.iloc[-1]
        spread = levels._value.std().fillna(0).iloc[-1]
        if centre == "frequency":
            spread = np.sqrt(max(last.claimed * (1 - last.claimed), rules.failure_rate))
        small = abs(gap[-1]) + noise.usual[-1] <= rules.mean_tolerance * spread + 2 * blur
        # A fresh sample may fall short of this one.
        further = 1 + power.LUCK / -ndtri(alpha / 2) * (not fixed)
        low, high = (last.y + side * further * gaps.reach(side) for side in (-1, 1))
        found = Finding(
            gaps.held(small),
            f"The mean is {in_ledger(last.y, 4)} at {spoken(self.axis)} ="
            f" {in_ledger(last.name, 4)}, for a limit of {in_ledger(last.claimed, 4)}.",
            measures=f"mean at the largest {spoken(self.axis)}",
            quantity=f"mean of {named(self.value)}",
            resolution=f"{power.rejects(fixed)} a limit below {in_ledger(low, 4)} or above"
            f" {in_ledger(high, 4)}."
            if np.isfinite([low, high]).all()
            else "The mean has no interval, so these trials would reject no limit.",
            power=(Strengthening("value", "below", low), Strengthening("value", "above", high)),
            deterministic=fixed,
        )
        return completed(found, points, gaps, self.axis, by_trial.index.levels[1].size)
