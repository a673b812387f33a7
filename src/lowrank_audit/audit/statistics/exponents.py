"""The exponents of measured / bound: whether each is worse than claimed, and how finely we know."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lowrank_audit.audit.statistics import levelling, power
from lowrank_audit.audit.statistics.fits import Fit, least_squares
from lowrank_audit.audit.statistics.intervals import student_quantile
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import spoken

GROWS, SHRINKS, EITHER = 1, -1, 0
"""Which way one of a rate's `axes` goes in the claim's limit, and so which exponents are worse.

>>> axes = {"n": GROWS, "beta0": SHRINKS, "eta": EITHER}
"""

# Around a size n, one factor of log n looks like the power 1/log n of n. `exponent_slack` is meant
# for log n up to this; beyond it the slack in n shrinks, and stays the same share of a logarithm.
LOG_OF_THE_SLACK = 8.0
_FURTHER = np.append(0, np.geomspace(1e-3, 30, 400))


@dataclass(frozen=True)
class Exponent:
    variable: str
    direction: int
    claimed: float
    excess: float  # fitted less claimed
    worse_by: float
    low: float  # of the excess; NaN if nothing is random
    high: float
    slack: float
    held: bool | None
    doubted: bool  # it is worse than the slack on the usual interval, and does not pass
    levels: int
    rejects: float  # the power by which a stronger claim fails 9 times in 10
    stops_passing: float
    in_logs: tuple[float, float]  # the same two, for a power of the logarithm of the size
    bends: str = ""  # a key of BENDS, if the curve's shape decided

    @property
    def tight(self) -> bool:
        return abs(self.excess) <= self.slack

    def record(self) -> dict[str, object]:
        return {
            "variable": self.variable,
            "claimed": round(self.claimed, 9) + 0.0,
            "fitted": self.claimed + self.excess,
            "low": self.claimed + self.low,
            "high": self.claimed + self.high,
            "worse_by": self.worse_by,
            "held": self.held,
            "slack": self.slack,
            "tight": self.tight,
            "levels": self.levels,
        }


BENDS = {
    "": "",
    "levels": " The ratio levels off in {}, and passes in the half of the range nearer the limit.",
    "fades": " The excess in {} fades, as that of a bounded ratio would.",
    "rises": " It fails in the half of the range of {} that is nearer the limit.",
    "short": " Two levels of {} cannot show whether the ratio levels off.",
}


def fit_logs(rows: pd.DataFrame, axes: Mapping[str, int], y: str) -> Fit | None:
    """The log of the column y on the logs of the axes."""
    return least_squares(_logs(rows, axes), np.log(rows[y].to_numpy(float)), rows["_draw"])


def _logs(rows: pd.DataFrame, axes: Mapping[str, int]) -> np.ndarray:
    return np.log(np.column_stack([rows[name].to_numpy(float) for name in axes]))


def size_of(rows: pd.DataFrame, axes: Mapping[str, int]) -> str:
    """The axis that logarithms are counted in: the one that grows largest, or one named log_…."""
    sizes = [name for name, way in axes.items() if way != SHRINKS and rows[name].min() > 1]
    sizes = [name for name in sizes if name.isidentifier()]
    return max(sizes, key=lambda name: (name.startswith("log_"), rows[name].max()), default="")


def fit_exponents(
    rows: pd.DataFrame,
    axes: Mapping[str, int],
    rules: Rules,
    alpha: float,
    fixed: bool,
    lower: bool = False,
    geometric: bool = False,
) -> list[Exponent]:
    """From the columns `_score`, `_bound` and `_draw`; none if the axes move together."""
    x, y, draws = _logs(rows, axes), rows["_score"].to_numpy(), rows["_draw"].to_numpy()
    if (fit := least_squares(x, y, draws)) is None:
        return []
    size = "" if geometric else size_of(rows, axes)
    log_log = np.log(rows[size].to_numpy(float)) if size else np.zeros(len(rows))
    log_log = np.log(log_log) if size and not size.startswith("log_") else log_log
    known = np.column_stack([np.log(rows["_bound"].abs().to_numpy(float)), log_log])
    claimed, per_log = np.linalg.lstsq(x - x.mean(axis=0), known)[0].T
    each, flip = alpha / len(axes), -1 if lower else 1
    usual, wide = (student_quantile(fit.degrees, miss) for miss in (1 - rules.confidence, each))
    to_fail = power.errors_to_exceed(wide, fit.degrees)
    to_stop = power.errors_to_exceed(-usual, fit.degrees)
    if fixed:
        usual = wide = to_fail = to_stop = 0.0
    found = []
    for axis, (variable, direction) in enumerate(axes.items()):
        excess, slack = float(fit.coefficients[axis + 1]), rules.exponent_slack
        if variable == size and not size.startswith("log_"):
            slack *= min(1.0, LOG_OF_THE_SLACK * float(per_log[axis]))
        way = direction or 1
        worse = flip if direction else 1 if excess > 0 else -1
        # With no degrees of freedom the quantiles are infinite, and so must the intervals be.
        worse_by, error = way * worse * excess, max(fit.error(axis + 1), 1e-300)
        fails, passes = worse_by - wide * error > slack, worse_by + usual * error <= slack
        halves = levelling.halves(x, y, draws, axis, way, worse, geometric)
        rises = bool(fails and halves and halves.keeps_rising(slack, usual, wide))
        outcome = (fails, rises, passes, worse_by > slack)
        held, bends = _outcome(*outcome, halves, slack, usual, direction)

        # A two-sided exponent may be moved either way; the room is that on its farther side.
        room = slack - worse_by if direction else slack + worse_by
        rejects, stops = (max(room + far * error, 0.0) for far in (to_fail, to_stop))
        logs = float(way * per_log[axis] if direction else abs(per_log[axis]))
        in_logs = (rejects / logs, stops / logs) if logs > 1e-3 else (np.inf, np.inf)
        if halves is None or not np.isfinite(rejects):
            rejects, in_logs = np.inf, (np.inf, in_logs[1])
        else:
            luck = 0.0 if fixed else power.errors_to_exceed(0, fit.degrees)
            rising = (halves, slack, usual, wide, luck)
            rejects = _least_rising(rejects, np.ones(2), *rising)
            in_logs = (
                _least_rising(in_logs[0], worse * halves.solver @ log_log, *rising),
                in_logs[1],
            )
        half = np.nan if fixed else (wide if held is False else usual) * error
        found.append(
            Exponent(
                variable=variable,
                direction=direction,
                claimed=float(claimed[axis]),
                excess=excess,
                worse_by=worse_by,
                low=excess - half,
                high=excess + half,
                slack=slack,
                held=held,
                doubted=not held and worse_by - usual * error > slack,
                levels=len(np.unique(x[:, axis])),
                rejects=rejects,
                stops_passing=stops if np.isfinite(stops) else 0.0,
                in_logs=in_logs,
                bends=bends,
            )
        )
    return found


def _outcome(
    fails: bool,
    rises: bool,
    passes: bool,
    exceeds: bool,
    halves: levelling.Halves | None,
    slack: float,
    shown: float,
    direction: int,
) -> tuple[bool | None, str]:
    """A claim about a limit neither fails on a transient nor passes on its small sizes alone."""
    if halves is None:
        return (True, "") if passes else (None, "short" if exceeds else "")
    if not np.isfinite(shown):
        return None, ""
    late, late_error = halves.combined(0, 1)
    if passes:
        return (None, "rises") if direction and late - shown * late_error > slack else (True, "")
    beyond, error = halves.beyond(levelling.SLOW)
    slows = halves.slopes[0] > 0 and beyond + shown * error < 0
    if slows and direction and late + shown * late_error <= slack:
        spans = halves.geometric or np.exp(halves.widths.sum() + 1e-9) >= levelling.DECIDING_RANGE
        return (True, "levels") if spans else (None, "fades")
    if rises:
        return False, ""
    # More trials would bring the estimates nearer the truth, and the truth would still not decide.
    stuck = beyond < 0 and late > slack
    return None, "fades" if (stuck and (fails or slows)) or (fails and not shown) else ""


def _least_rising(
    least: float, slopes: np.ndarray, halves: levelling.Halves, *rising: float
) -> float:
    """From `least` on, the first power of a factor with these slopes that keeps a ratio rising."""
    if not np.isfinite(least):
        return np.inf
    powers, (slack, usual, wide, luck) = least + _FURTHER, rising
    stronger = halves.slopes[:, None] + slopes[:, None] * powers
    enough = powers[halves.keeps_rising(slack - 1e-12, usual, wide, luck, stronger)]
    return float(enough[0]) if len(enough) else np.inf


def resolution(
    exponents: list[Exponent], size: str, fixed: bool
) -> tuple[tuple[Strengthening, ...], str]:
    """The least powers, of each variable and of a logarithm, by which a stronger bound fails."""
    found = [Strengthening(e.variable, "exponent", e.rejects, e.stops_passing) for e in exponents]
    # A logarithm shows in every exponent that it raises; the first to fail rejects it.
    fails, stops = np.min([e.in_logs for e in exponents], axis=0)
    if size and np.isfinite(stops):
        found = [s for s in found if not s.variable.startswith("log_")]
        found.append(Strengthening(f"log {size.removeprefix('log_')}", "exponent", fails, stops))
    found = [s if np.isfinite(s.by) else s._replace(by=np.nan) for s in found]
    if failed := [spoken(e.variable) for e in exponents if e.held is False]:
        return tuple(found), f"It is rejected as it stands, in {', '.join(failed)}."

    def listed(field: str) -> str:
        powers = np.ceil(100 * np.array([getattr(s, field) for s in found])) / 100
        named = zip(powers, found, strict=True)
        return ", ".join(f"{by:.2f} in {spoken(s.variable)}" for by, s in named if by == by)

    sentence = "Too few trials or levels to reject any stronger bound."
    if listed("by"):
        sentence = f"{power.rejects(fixed)} a bound that is stronger by a power of {listed('by')}."
    if all(e.held and e.bends == "" for e in exponents) and not (fixed and listed("by")):
        sentence += f" It would stop passing at {listed('stops_passing')}."
    return tuple(found), f"{sentence} The constant is not tested."
