"""The exponents of measured / bound: whether each is worse than claimed, and how finely we know."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lowrank_audit.audit import design, power
from lowrank_audit.audit.fits import Fit, least_squares
from lowrank_audit.audit.intervals import student_quantile
from lowrank_audit.audit.power import Strengthening
from lowrank_audit.audit.settings import Rules
from lowrank_audit.audit.values import spoken

# Which way a variable goes in the claim's limit, and so which exponents are worse than claimed.
GROWS, SHRINKS, EITHER = 1, -1, 0

# Around a size n, one factor of log n looks like the power 1/log n of n. `exponent_slack` is meant
# for log n up to this; beyond it the slack in n shrinks, and stays the same share of a logarithm.
LOG_N_OF_THE_SLACK = 8.0


@dataclass(frozen=True)
class Exponent:
    variable: str
    direction: int
    claimed: float
    excess: float  # fitted less claimed
    low: float  # of the excess; NaN if nothing is random
    high: float
    slack: float
    held: bool | None
    levels: int
    per_log: float  # what one factor of log n adds to this exponent
    rejects: float  # the power by which a stronger claim fails 9 times in 10
    stops_passing: float
    bends: str = ""  # "fades" or "rises": the half of the range nearer the limit disagrees

    @property
    def worse_by(self) -> float:
        return self.excess * self.direction if self.direction else abs(self.excess)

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


def fit_logs(rows: pd.DataFrame, axes: Mapping[str, int], y: pd.Series) -> Fit | None:
    """log y on the logs of the axes."""
    return least_squares(np.log(rows[list(axes)].astype(float)), np.log(y), rows["_draw"])


def fit_exponents(
    rows: pd.DataFrame, axes: Mapping[str, int], rules: Rules, alpha: float, fixed: bool
) -> list[Exponent]:
    """From the columns `_ratio`, `_bound`, `_log_n` and `_draw`; none if the axes move together."""
    fit, claimed, logs = (fit_logs(rows, axes, rows[y]) for y in ("_ratio", "_bound", "_log_n"))
    if fit is None or claimed is None or logs is None:
        return []
    found, each, miss = [], alpha / len(axes), 1 - rules.confidence
    for index, (variable, direction) in enumerate(axes.items(), start=1):
        excess, per_log = float(fit.coefficients[index]), float(logs.coefficients[index])
        slack = rules.exponent_slack
        if variable == "n":
            alone = fit_logs(rows, {"n": GROWS}, rows["_log_n"]) or logs
            slack *= min(1.0, LOG_N_OF_THE_SLACK * float(alone.coefficients[1]))
        held, low, high = _held(fit, index, direction, slack, each, miss, fixed)
        bends = ""
        if direction and held is not None:
            half = rows[design.larger_half(direction * rows[variable])]
            if half[variable].nunique() == 1 and rows[variable].nunique() > 2:
                half = _with_next_level(rows, half, variable, direction)
            late = fit_logs(half, axes, half["_ratio"])
            bends = _bends(late, index, direction, excess, slack, held, each, miss, fixed)
        room = slack - (excess * direction if direction else -abs(excess))
        to_fail = to_stop = 0.0
        if not fixed:
            degrees, error = fit.degrees, fit.error(index)
            to_fail = power.errors_to_reject(degrees, each) * error
            to_stop = power.errors_to_exceed(-student_quantile(degrees, miss), degrees) * error
        found.append(
            Exponent(
                variable,
                direction,
                float(claimed.coefficients[index]),
                excess,
                *((np.nan, np.nan) if fixed else (low, high)),
                slack=slack,
                held=None if bends else held,
                levels=rows[variable].nunique(),
                per_log=per_log,
                rejects=max(room + to_fail, 0.0),
                stops_passing=max(room + to_stop, 0.0) if np.isfinite(to_stop) else 0.0,
                bends=bends,
            )
        )
    return found


def _with_next_level(
    rows: pd.DataFrame, half: pd.DataFrame, variable: str, direction: int
) -> pd.DataFrame:
    toward = direction * rows[variable]
    return rows[toward >= toward.drop(half.index).max()]


def _interval(fit: Fit, index: int, alpha: float, fixed: bool) -> tuple[float, float]:
    return (float(fit.coefficients[index]),) * 2 if fixed else fit.interval(index, alpha)


def _held(
    fit: Fit, index: int, direction: int, slack: float, alpha: float, miss: float, fixed: bool
) -> tuple[bool | None, float, float]:
    """The outcome, with the interval that gave it."""
    least = -np.inf if direction == GROWS else -slack
    most = np.inf if direction == SHRINKS else slack
    low, high = _interval(fit, index, alpha, fixed)
    if low > most or high < least:
        return False, low, high
    low, high = _interval(fit, index, miss, fixed)
    return True if least <= low and high <= most else None, low, high


def _bends(
    late: Fit | None,
    index: int,
    direction: int,
    excess: float,
    slack: float,
    held: bool,
    alpha: float,
    miss: float,
    fixed: bool,
) -> str:
    """A claim about a limit neither fails on a transient nor passes on its small sizes alone."""
    if late is None:
        return ""
    if held:
        failed = _held(late, index, direction, slack, alpha, miss, fixed)[0] is False
        return "rises" if failed else ""
    at_most = max(direction * end for end in _interval(late, index, miss, fixed))
    within = direction * late.coefficients[index] <= slack
    return "fades" if within and at_most < direction * excess else ""


def resolution(exponents: list[Exponent], fixed: bool) -> tuple[tuple[Strengthening, ...], str]:
    """The least powers, of each variable and of log n, by which a stronger bound is rejected."""
    found = [Strengthening(e.variable, "exponent", e.rejects, e.stops_passing) for e in exponents]
    # A logarithm shows in every exponent that it raises; the first to fail rejects it.
    raised = [e for e in exponents if e.per_log * (e.direction or np.sign(e.per_log)) > 1e-3]
    if raised and any(e.variable in ("n", "log_n") for e in exponents):
        fails = min(e.rejects / abs(e.per_log) for e in raised)
        stops = min(e.stops_passing / abs(e.per_log) for e in raised)
        found = [s for s in found if s.variable != "log_n"]
        found.append(Strengthening("log n", "exponent", fails, stops))
    found = [s if np.isfinite(s.by) else s._replace(by=np.nan) for s in found]
    if all(np.isnan(s.by) for s in found):
        return tuple(found), "Too few trials to reject any stronger bound."
    opening = "It is rejected as it stands. " * any(e.held is False for e in exponents)

    def listed(field: str) -> str:
        return ", ".join(f"{getattr(s, field):.2f} in {spoken(s.variable)}" for s in found)

    sentence = (
        f"{opening}Rejects{'' if fixed else ', 9 times in 10,'} a bound that is stronger by a power"
        f" of {listed('by')}."
    )
    if not fixed and all(e.held for e in exponents):
        sentence += f" It would stop passing at {listed('stops_passing')}."
    return tuple(found), f"{sentence} The constant is not tested."
