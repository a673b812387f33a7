"""The check of a value's law, at each setting or in a limit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import design, power
from lowrank_audit.audit.statistics.convergence import Gaps, Noise, along, completed
from lowrank_audit.audit.statistics.intervals import clopper_pearson
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, spoken
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import in_ledger

TAILS = np.array([0.001, 0.01, 0.05])


@dataclass(frozen=True)
class Distribution:
    """A value has a stated law at each setting, or tends to it as `axis` grows.

    The measure is the largest gap between the two distribution functions, with the exact band of
    Dvoretzky, Kiefer, Wolfowitz and Massart. Its tails are also tested apart. It passes inside
    that band once the band is under `law_tolerance`, which takes about 400 trials.

    Parameters
    ----------
    value : a column, a formula over columns or a function of the table. The rows of one trial,
        such as a matrix's eigenvalues, are pooled and count as one draw.
    law : a frozen `scipy.stats` law, continuous or discrete.
    axis : as for `Limit`, if the law is a limit.

    Examples
    --------
    >>> from scipy import stats
    >>> from lowrank_audit.config.settings import Config
    >>> table = pd.DataFrame({"z": np.random.default_rng(0).normal(size=1000)})
    >>> laws = [Distribution("z**2", stats.chi2(degrees)) for degrees in (1, 2)]
    >>> [law(table, Config.load().audit, 0.01).held for law in laws]
    [True, False]
    """

    value: Value
    law: Any
    axis: str | None = None
    kind: str = "distribution"

    def __post_init__(self) -> None:
        if not hasattr(self.law, "ppf"):
            raise InputError("`law` must be a law of scipy.stats, such as scipy.stats.norm(0, 1)")

    @property
    def axes(self) -> list[str]:
        return [self.axis] if self.axis else []

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        return along(
            self.value,
            self.axis,
            table,
            alpha,
            lambda rows, own: self._judged(rows, rules, own, own / alpha),
        )

    def _judged(self, rows: pd.DataFrame, rules: Rules, alpha: float, share: float) -> Finding:
        """`share` is this stratum's, of all the chances of an error."""
        trial = design.trial_of(rows)
        levels = rows.assign(_trial=trial).groupby("_x")
        points = pd.DataFrame({"y": levels.apply(self._distance), "count": levels._trial.nunique()})
        miss, sizes = 1 - rules.confidence, points["count"].to_numpy()
        # A true law must not fall out of its usual band at one of many settings.
        usual, wide, plain = (
            np.sqrt(np.log(2 / m) / (2 * sizes)) for m in (miss * share, alpha / 2, miss)
        )
        gaps = Gaps(points.index.to_numpy(), points.y.to_numpy(), Noise(usual, wide))
        distance, small = gaps.gap[-1], plain[-1] <= rules.law_tolerance
        tail = "" if self.axis else self._off_in_a_tail(rows.assign(_trial=trial), alpha / 2)
        reach = gaps.reach(-1) + distance if self.axis else wide[0]
        if self.axis:
            held = gaps.held(small)
        elif tail or distance > wide[0]:
            held = False
        else:
            held = bool(small and distance <= usual[0]) or None
        reach += power.LUCK / 2 / np.sqrt(points["count"].iloc[-1])
        at = f" at {spoken(self.axis)} = {in_ledger(gaps.x[-1], 4)}" if self.axis else ""
        found = Finding(
            held,
            f"The distribution functions differ by {in_ledger(distance, 2)}{at}, where chance alone"
            f" allows {in_ledger(usual[-1], 2)}.{tail}",
            measures="largest gap between the distribution functions",
            quantity="largest gap between the distribution functions",
            resolution=f"{power.rejects(False)} a law whose distribution function is off by"
            f" {in_ledger(reach, 2)} anywhere."
            if reach < 1
            else "These trials would reject no law.",
            power=(Strengthening("law", "gap", reach if reach < 1 else np.nan),),
        )
        found = completed(found, points.assign(claimed=0.0), gaps, self.axis, trial.nunique())
        evidence = found.evidence.assign(low=found.evidence.low.clip(lower=0))
        return replace(
            found, evidence=evidence, interval=(max(found.interval[0], 0), found.interval[1])
        )

    def _off_in_a_tail(self, rows: pd.DataFrame, alpha: float) -> str:
        """A sentence, if a tail has not the law's share of trials. The band is blind there."""
        for cut in self.law.ppf([*TAILS, *(1 - TAILS)]):
            shares, stated = (rows._value <= cut).groupby(rows._trial).mean(), self.law.cdf(cut)
            low, high = clopper_pearson(shares.sum(), len(shares), alpha / 2 / len(TAILS))
            if not low <= stated <= high:
                return (
                    f" A share {in_ledger(shares.mean(), 4)} is at most {in_ledger(cut)}, where the"
                    f" law has {in_ledger(stated, 4)}."
                )
        return ""

    def _distance(self, rows: pd.DataFrame) -> float:
        weights = (1 / rows.groupby("_trial")._value.transform("size")).groupby(rows._value).sum()
        values, after = weights.index.to_numpy(), weights.cumsum().to_numpy() / weights.sum()
        # Just before a value, so that an atom of the law is not counted there.
        before = self.law.cdf(values - 1e-9 * np.abs(values).clip(1e-300, 1e300))
        return float(
            max((after - self.law.cdf(values)).max(), (before - np.append(0, after[:-1])).max())
        )
