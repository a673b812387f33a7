"""`Limit`, the check that an expectation tends to a stated value as a variable grows.

Authors put it in a `Claim`. It estimates the gap between the mean and the limit at each level of
the variable, and statistics/convergence.py decides whether that gap tends to zero.

A *level* is one of the distinct values of the variable. A *stratum* is the rows that share the
other settings. `alpha` is the allowed probability that a true claim fails. A claim passes on the
*usual* interval, at `rules.confidence`, and fails only on the *wide* one, at confidence 1 −
`alpha`. `rules` holds the thresholds from the config's section `audit`. An *error* is the distance
from a mean to an end of its interval, and the *drift* is the change in the gap from the middle
level to the last.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import convergence, design, power
from lowrank_audit.audit.statistics.convergence import Gaps
from lowrank_audit.audit.statistics.location_intervals import centre_interval, frequency_deviation
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import (
    Value,
    describe_value,
    evaluate,
    is_boolean,
    spoken,
    typeset,
    typeset_expectation,
)
from lowrank_audit.base.numerals import in_ledger

# `_limits_rejected` stands in for a normal distribution with this many of its quantiles.
NOISE_POINTS = 100


@dataclass(frozen=True)
class Limit:
    """The expectation of a value tends to a stated one as `axis` grows.

    It passes if the gap at the last level is too small to see, as for `Mean`, or is shown to keep
    falling. It fails only if the gap falls too slowly to reach 0, even allowing for a decay as slow
    as 1/√(log x), where x is the axis.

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
        value = typeset_expectation(self.value, symbols)
        limit = typeset("{}", (self.tends_to,), symbols)
        return rf"{value} \to {limit}" if value and limit else ""

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        centre = "frequency" if is_boolean(self.value, table) else "mean"

        def judge(rows: pd.DataFrame, stratum_alpha: float) -> Finding:
            return self._judge_stratum(rows, centre, rules, stratum_alpha)

        return convergence.judge_along(self.value, self.axis, table, alpha, judge)

    def _judge_stratum(
        self, rows: pd.DataFrame, centre: str, rules: Rules, alpha: float
    ) -> Finding:
        """Test one stratum, whose rows have the value in `_value` and the axis in `_x`.

        `centre` is "frequency" for a value that is 0 or 1, and otherwise "mean".
        """
        rows = rows.assign(_limit=evaluate(self.tends_to, rows), _trial=design.trial_ids(rows))
        by_trial = rows.groupby(["_x", "_trial"])[["_value", "_limit"]].mean()
        if len(by_trial) < len(rows):
            centre = "mean"  # the average of a trial's rows is no longer 0 or 1
        deterministic = self.deterministic or design.looks_deterministic(rows, rows._value, rows._x)
        by_level = by_trial.groupby("_x")
        points = by_level._value.agg(y="mean", count="size").assign(claimed=by_level._limit.mean())
        last = points.iloc[-1]

        gap = (points.y - points.claimed).to_numpy()
        # This much of a gap may be floating-point error, so it is added to every interval.
        rounding = rules.rounding * points.y.abs().max()
        if deterministic:
            usual_error = wide_error = np.full(len(gap), rounding)
        else:
            samples = [values.to_numpy() for _, values in by_level._value]
            usual_error = rounding + _errors(samples, gap, centre, 1 - rules.confidence)
            wide_error = rounding + _errors(samples, gap, centre, alpha)
        gaps = Gaps(points.index.to_numpy(), gap, usual_error, wide_error)

        if centre == "frequency":
            deviation = frequency_deviation(last.claimed, rules)
        else:
            # A level with a single trial has a standard deviation of NaN, which is taken as 0.
            deviation = by_level._value.std().fillna(0).iloc[-1]
        # The last level is precise if its whole interval is within `mean_tolerance` standard
        # deviations of the limit. Rounding is allowed twice: once in the gap, and once in its
        # error.
        precise = abs(gap[-1]) + usual_error[-1] <= rules.mean_tolerance * deviation + 2 * rounding

        low, high = _limits_rejected(last.y, gaps, deterministic, alpha)
        axis = spoken(self.axis)
        finding = Finding(
            gaps.vanishes(precise),
            f"The mean is {in_ledger(last.y, 4)} at {axis} = {in_ledger(last.name, 4)},"
            f" for a limit of {in_ledger(last.claimed, 4)}.",
            measures=f"mean at the largest {axis}",
            quantity=f"mean of {describe_value(self.value)}",
            resolution=_describe_resolution(low, high, deterministic),
            power=(Strengthening("value", "below", low), Strengthening("value", "above", high)),
            deterministic=deterministic,
        )
        return convergence.add_evidence(finding, points, gaps, self.axis, rows._trial.nunique())


def _errors(samples: list[np.ndarray], gap: np.ndarray, centre: str, alpha: float) -> np.ndarray:
    """At each level, the distance from the mean to the end of its interval that faces the limit."""
    mean, low, high = np.array([centre_interval(sample, centre, alpha) for sample in samples]).T
    return np.where(gap > 0, mean - low, high - mean)


def _limits_rejected(
    last_mean: float, gaps: Gaps, deterministic: bool, alpha: float
) -> tuple[float, float]:
    """The values below and above which a claimed limit would be rejected 9 times in 10."""
    if deterministic or not np.isfinite(gaps.wide_error[[gaps.middle, -1]]).all():
        return last_mean - gaps.remaining_drift(-1), last_mean + gaps.remaining_drift(1)
    # A limit is rejected if it is further from the last mean than the gap may still move, which
    # `still_to_come` extrapolates from the drift. In a fresh sample, noise changes both that mean
    # and the drift. So try equally likely pairs of sampling errors at the middle and last levels.
    normal_quantiles = ndtri((np.arange(NOISE_POINTS) + 0.5) / NOISE_POINTS)
    standard_errors = gaps.wide_error / -ndtri(alpha / 2)
    middle_noise, last_noise = np.meshgrid(
        standard_errors[gaps.middle] * normal_quantiles, standard_errors[-1] * normal_quantiles
    )
    means = last_mean + last_noise
    drifts = gaps.drift + last_noise - middle_noise
    low = np.quantile(means - gaps.still_to_come(-drifts), 1 - power.POWER)
    high = np.quantile(means + gaps.still_to_come(drifts), power.POWER)
    return float(low), float(high)


def _describe_resolution(low: float, high: float, deterministic: bool) -> str:
    if not np.isfinite([low, high]).all():
        return "The mean has no interval, so these trials would reject no limit."
    opening = power.rejects_phrase(deterministic)
    return f"{opening} a limit below {in_ledger(low, 4)} or above {in_ledger(high, 4)}."
