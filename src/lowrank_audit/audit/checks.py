"""Checks of exact statements, probabilities and observations. Rates have their own module.

A claim passes on an interval at `rules.confidence`, and only if it passes at every setting. It
fails only on the far wider interval that holds for the whole ledger at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, Value, evaluate
from lowrank_audit.audit.intervals import clopper_pearson, mean_interval, median_interval
from lowrank_audit.audit.settings import Rules


def _first_of_the_last_run(good: pd.Series) -> float | None:
    """The size from which all are good, if that covers at least the larger half of the sizes."""
    bad = np.flatnonzero(~good.to_numpy(dtype=bool))
    first = bad[-1] + 1 if len(bad) else 0
    return float(good.index[first]) if first <= len(good) // 2 and first < len(good) else None


@dataclass(frozen=True)
class Exact:
    """lhs ≤ rhs, or with `equal` lhs = rhs, in every row, to rounding error.

    Rounding is relative to the larger side, or to `scale` if that is larger. With `for_large_n`
    the statement is judged from the size at which it starts to hold. `kind` is "probability" when
    lhs is a failure probability that was computed, not sampled.
    """

    lhs: Value
    rhs: Value
    equal: bool = False
    scale: Value = 0.0
    along: str = "n"
    for_large_n: bool = False
    kind: str = "exact"

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        lhs, rhs = (evaluate(side, table).astype(float) for side in (self.lhs, self.rhs))
        size = np.maximum(np.maximum(lhs.abs(), rhs.abs()), evaluate(self.scale, table))
        excess = (lhs - rhs).abs() if self.equal else lhs - rhs
        excess = (excess / size).mask(excess == 0, 0.0).fillna(np.inf)
        along, good = table[self.along], excess <= rules.rounding
        # A ratio shows how much room a bound has, but only when the bound is positive.
        as_ratio = not self.equal and bool((rhs > 0).all())
        shown = (lhs / rhs).fillna(np.inf) if as_ratio else excess
        quantity = "left side / right side" if as_ratio else "relative excess of the left side"
        start = _first_of_the_last_run(good.groupby(along).all()) if self.for_large_n else None
        judged = along >= (along.min() if start is None else start)
        failures, worst = int((~good[judged]).sum()), float(shown[judged].max())
        summary = f"{failures} of {judged.sum()} instances violate it."
        if failures:
            row = shown[judged].idxmax()
            summary += (
                f" The worst has {lhs[row]:.4g} against {rhs[row]:.4g}, at {self.along} ="
                f" {along[row]:.4g}."
            )
        elif start is not None and start > along.min():
            summary += (
                f" It fails at some smaller sizes, and is judged from {self.along} = {start:.4g}."
            )
        points = shown.groupby(along).agg(y="max", count="size").rename_axis("x").reset_index()
        return Finding(
            held=not failures,
            summary=summary,
            at_claimed_level=True,
            measures=f"worst {quantity}",
            estimate=worst,
            interval=(worst, worst),
            trials=int(judged.sum()),
            holds_from_n=np.nan if start is None else start,
            constant=worst if as_ratio else np.nan,
            quantity=f"worst {quantity}",
            evidence=points.assign(
                panel=self.along, low=points.y, high=points.y, claimed=float(as_ratio)
            ),
        )


@dataclass(frozen=True)
class Probability:
    """The event lhs ≤ rhs, one row a trial, fails with probability at most `allowed`.

    Trials are grouped by `along`. With `hidden_constant`, `allowed` is only an order of size.
    """

    lhs: Value
    rhs: Value
    allowed: Value
    hidden_constant: bool = False
    along: str = "n"
    for_large_n: bool = False
    kind: str = "probability"

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        lhs, rhs = (evaluate(side, table).astype(float) for side in (self.lhs, self.rhs))
        rows = pd.DataFrame({"failed": ~(lhs <= rhs), "allowed": evaluate(self.allowed, table)})
        groups = rows.groupby(table[self.along].rename("x")).agg(
            failures=("failed", "sum"), count=("failed", "size"), claimed=("allowed", "mean")
        )
        groups["y"] = groups.failures / groups["count"]
        groups["low"], groups["high"] = clopper_pearson(
            groups.failures, groups["count"], 1 - rules.confidence
        )
        wide = clopper_pearson(groups.failures, groups["count"], alpha / len(groups))
        enough = np.maximum(groups.claimed, rules.failure_rate)
        excluded = wide[0] > (enough if self.hidden_constant else groups.claimed)
        groups.loc[excluded, ["low", "high"]] = wide.T[excluded]
        passed = (groups.high <= enough) & ~excluded
        start = _first_of_the_last_run(passed) if self.for_large_n else None
        judged = groups if start is None else groups.loc[start:]
        failed = excluded[judged.index]
        held = False if failed.any() else True if passed[judged.index].all() else None
        worst = judged.loc[
            (judged.low[failed] if failed.any() else judged.high / enough[judged.index]).idxmax()
        ]
        summary = (
            f"{worst.failures:.0f} failures in {worst['count']:.0f} at {self.along} ="
            f" {worst.name:.4g}, the least favourable: {worst.low:.2%} to {worst.high:.2%}, against"
            f" a claimed {worst.claimed:.2g}."
        )
        if len(smaller := groups.drop(judged.index)):
            summary += (
                f" It is judged from {self.along} = {start:.4g}; below that, up to"
                f" {smaller.y.max():.0%} of the trials at one size failed."
            )
        if held is None:
            summary += f" More trials would settle whether it is below {enough[worst.name]:.0%}."
        in_judged = table[self.along].isin(judged.index)
        return Finding(
            held=held,
            summary=summary,
            at_claimed_level=not self.hidden_constant
            and bool((judged.high <= judged.claimed).all()),
            measures="failure rate",
            estimate=worst.y,
            interval=(worst.low, worst.high),
            trials=int(judged["count"].sum()),
            holds_from_n=np.nan if start is None else start,
            constant=float((lhs / rhs)[in_judged].max()) if (rhs > 0).all() else np.nan,
            quantity="failure rate",
            evidence=groups.reset_index().assign(panel=self.along),
        )


@dataclass(frozen=True)
class Observation:
    """A sentence about runs, as a number per trial whose centre must be in a range.

    `values` gives the columns `value` and `along`; each group along it must pass. The range is
    `near` a number, within rules.observation_tolerance, or else from `above` to `below`.
    """

    values: Callable[[pd.DataFrame], pd.DataFrame]
    measures: str
    along: str = "n"
    centre: Literal["median", "mean", "frequency"] = "median"
    near: float | None = None
    above: float = -np.inf
    below: float = np.inf
    kind: str = "observation"

    def _interval(self, values: pd.Series, alpha: float) -> tuple[float, float, float]:
        if self.centre == "frequency":
            return values.mean(), *clopper_pearson(values.sum(), len(values), alpha)
        # A value that could not be measured counts against the claim.
        against = np.inf if self.near is not None or np.isfinite(self.below) else -np.inf
        interval = median_interval if self.centre == "median" else mean_interval
        return interval(values.astype(float).fillna(against), alpha)

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        values = self.values(table)
        if values.empty:
            return Finding(None, "The config has no setting at which this can be measured.")
        above, below = self.above, self.below
        if self.near is not None:
            room = abs(self.near) * rules.observation_tolerance
            above, below = self.near - room, self.near + room
        rows, groups = [], values.groupby(self.along).value
        for x, group in groups:
            y, low, high = self._interval(group, alpha / groups.ngroups)
            held: bool | None = False
            if low < below and high > above:
                y, low, high = self._interval(group, 1 - rules.confidence)
                held = True if low > above and high < below else None
            room = min(
                low - above if low > above else y - above,
                below - high if high < below else below - y,
            )
            rank = {False: 0, None: 1, True: 2}[held]
            rows.append(
                {
                    "x": x,
                    "y": y,
                    "low": low,
                    "high": high,
                    "count": len(group),
                    "held": held,
                    "rank": (rank, room),
                }
            )
        worst = min(rows, key=lambda row: row["rank"])
        summary = (
            f"The {self.centre} is {worst['y']:.3g} ({worst['low']:.3g} to {worst['high']:.3g}) at "
            f"{self.along} = {worst['x']:.4g}; it should be {_range(above, below)}."
        )
        claimed = self.near if self.near is not None else above if np.isfinite(above) else below
        return Finding(
            held=worst["held"],
            summary=summary + (" More trials would settle it." if worst["held"] is None else ""),
            measures=f"{self.centre} of {self.measures}",
            estimate=worst["y"],
            interval=(worst["low"], worst["high"]),
            trials=len(values),
            quantity=self.measures,
            evidence=pd.DataFrame(rows).assign(panel=self.along, claimed=claimed),
        )


def _range(above: float, below: float) -> str:
    if np.isfinite([above, below]).all():
        return f"between {above:.3g} and {below:.3g}"
    return f"above {above:.3g}" if np.isfinite(above) else f"below {below:.3g}"
