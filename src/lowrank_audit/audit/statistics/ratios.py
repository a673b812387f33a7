"""A rate's finding at one stratum, from the ratio of measured to bound in each trial."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, untestable
from lowrank_audit.audit.statistics import design, scores
from lowrank_audit.audit.statistics.exponents import (
    BENDS,
    SHRINKS,
    Exponent,
    fit_exponents,
    fit_logs,
    resolution,
    size_of,
)
from lowrank_audit.audit.statistics.intervals import median_interval, student_quantile
from lowrank_audit.audit.statistics.levelling import DECIDING_RANGE
from lowrank_audit.audit.statistics.strata import RANK
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import spoken
from lowrank_audit.base.numerals import in_ledger, signed

WORDS = {"typical": "typical value", "mean": "mean", "median": "median", "tail": "1 − δ quantile"}


@dataclass(frozen=True)
class Ratios:
    axes: Mapping[str, int]
    rules: Rules
    statistic: str | None  # a key of WORDS; None if the claim names none
    fixed: bool  # nothing is random
    lower: bool
    geometric: bool
    falls_with: str | None

    def judged(self, rows: pd.DataFrame, alpha: float) -> Finding:
        """`rows` are those of `Rate._rows`."""
        trials, statistic = rows._trial.nunique(), self.statistic or "typical"
        rows = rows[(rows[list(self.axes)] > 0).all(axis=1) & (rows._ratio > -np.inf)]
        if self.lower and statistic == "typical" and (rows._ratio <= 0).any() and not self.fixed:
            statistic = "median"  # one zero would make the mean of the logarithms −∞
        if statistic in ("typical", "mean") and (infinite := np.isinf(rows._ratio)).any():
            if not self.lower:
                return self._unbounded(f"infinite in {rows._trial[infinite].nunique()}", trials)
            rows = rows[~infinite]
        scored = self._scored(rows, statistic)
        if scored._score.isna().any():
            reason = f"The trials are too few to estimate the {WORDS[statistic]}."
            return Finding(None, reason, trials=trials, decided_by="the lack of trials")
        if self.lower and (zero := scored._score == -np.inf).any():
            if self.fixed:
                return self._unbounded(f"not positive in {zero.sum()}", trials)
            reason = f"The {WORDS[statistic]} is not positive at some setting."
            return Finding(None, reason, trials=trials, decided_by="the lack of trials")
        # `falls_with` adds two more ways to fail, which share the chance of a false failure.
        alpha /= 3 if self.falls_with else 1
        scored, exponents = self._fitted(scored, alpha)
        if not exponents:
            return replace(self._unfitted(scored), trials=trials)
        found = replace(self._described(scored, exponents, statistic), trials=trials)
        if found.held and statistic == "mean" and _is_erratic(rows):
            reason = " A few trials carry the mean, which may be far larger, or infinite."
            found = replace(found, held=None, summary=found.summary + reason)
        if self.statistic is None and found.held is not None:
            found = self._beside_the_mean(found, rows, alpha)
        if self.falls_with in [e.variable for e in exponents] and found.held is not False:
            found = self._converges(found, scored, exponents, alpha)
        return found

    def _scored(self, rows: pd.DataFrame, statistic: str) -> pd.DataFrame:
        level = statistic if statistic != "tail" else rows.delta if self.lower else 1 - rows.delta
        point = rows.groupby(list(self.axes)).ngroup()
        return rows.assign(_score=scores.of(rows._ratio.clip(upper=1e300), point, level))

    def _fitted(self, rows: pd.DataFrame, alpha: float) -> tuple[pd.DataFrame, list[Exponent]]:
        rows = rows[rows._score > -np.inf]  # zero meets any upper bound, and has no logarithm
        if self.fixed:
            rows = rows[~rows[[*self.axes, "_ratio"]].apply(design.rounded).duplicated()]
        if not (axes := {name: way for name, way in self.axes.items() if rows[name].nunique() > 1}):
            return rows, []
        options = (self.fixed, self.lower, self.geometric)
        return rows, fit_exponents(rows, axes, self.rules, alpha, *options)

    def _unbounded(self, how: str, trials: int) -> Finding:
        return Finding(
            False,
            f"The quantity is {how} of {trials} trials.",
            measures="hidden constant",
            estimate=0.0 if self.lower else np.inf,
            trials=trials,
            resolution="It is rejected as it stands.",
            decided_by="a measurement that no constant allows",
        )

    def _unfitted(self, rows: pd.DataFrame) -> Finding:
        if rows.empty:
            reason = "The quantity or a variable is never positive, so no exponent can be fitted."
            return untestable(reason, "settings at which they are", "the design")
        names = ", ".join(map(spoken, self.axes))
        remedy = f"settings in which {names} vary{' apart' * (len(self.axes) > 1)}"
        return untestable("No exponent can be fitted to these settings.", remedy, "the design")

    def _described(self, rows: pd.DataFrame, exponents: list[Exponent], statistic: str) -> Finding:
        worst = min(exponents, key=lambda e: (RANK[e.held], not e.bends, -e.worse_by))
        name, bends = spoken(worst.variable), worst.bends if worst.held is None else ""
        values = rows._ratio
        if statistic != "typical":
            values = np.exp(rows.groupby(list(self.axes))._score.mean())
        constant = float(values.min() if self.lower else values.max())
        of = f" of the {WORDS[statistic]}" * (statistic != "typical")
        summary = f"Fitted (claimed) exponents{of}: {_listed(exponents)}."
        summary += f" Hidden constant {in_ledger(constant)}.{BENDS[worst.bends].format(name)}"
        failed = [rows[e.variable] for e in exponents if e.held is False]
        narrow = bool(failed) and all(x.max() < DECIDING_RANGE * x.min() for x in failed)
        summary += narrow * (
            f" The variable that fails spans less than a factor of {DECIDING_RANGE}, so this may be"
            " an effect of finite size: widen its range."
        )
        size = "" if self.geometric else size_of(rows, {e.variable: e.direction for e in exponents})
        power, words = resolution(exponents, size, self.fixed)
        shown = "median, 10th to 90th percentile" if statistic == "typical" else WORDS[statistic]
        return Finding(
            held=worst.held,
            summary=summary,
            measures=f"exponent of {name} (claimed {signed(worst.claimed)})",
            estimate=worst.claimed + worst.excess,
            interval=(worst.claimed + worst.low, worst.claimed + worst.high),
            constant=constant,
            tight=all(e.tight for e in exponents),
            exponents=[e.record() for e in exponents],
            quantity=f"measured / bound: {shown}",
            evidence=self._evidence(rows, exponents, statistic),
            resolution=words,
            power=power,
            decided_by=f"exponent_slack = {in_ledger(worst.slack, 2)}, in the exponent of {name}",
            remedy=bends
            and f"{'smaller' if worst.direction == SHRINKS else 'larger'} values of {name}",
            widen=bends and design.widening(worst.variable, worst.direction),
            can_refute=not narrow,
            room=min(e.slack - e.worse_by for e in exponents),
        )

    def _beside_the_mean(self, found: Finding, rows: pd.DataFrame, alpha: float) -> Finding:
        """The finding on the typical value, unless the mean is shown to give another."""
        mean = self._fitted(self._scored(rows, "mean"), alpha)[1]
        if found.held:
            differs = any(e.doubted for e in mean)
        else:
            differs = bool(mean) and all(e.held for e in mean) and not _is_erratic(rows)
        if not differs:
            return found
        outcome = "passes, but the mean does not" if found.held else "fails, but the mean passes"
        return replace(
            found,
            held=None,
            summary=f"{found.summary} So the typical value {outcome}: {_listed(mean)}.",
            remedy='saying which is meant, with statistic="mean" (an expectation) or "typical"',
            decided_by="a claim that names no statistic",
        )

    def _converges(
        self, found: Finding, rows: pd.DataFrame, exponents: list[Exponent], alpha: float
    ) -> Finding:
        """The finding, with the further demands of `falls_with`."""
        axis, most = str(self.falls_with), self.rules.median_error
        axes = {e.variable: e.direction for e in exponents}
        name, index = spoken(axis), list(axes).index(axis) + 1
        errors = rows._measured[rows[axis] == rows[axis].max()]
        fit = fit_logs(rows[rows._measured > 0], axes, "_measured")
        assert fit is not None  # the same design has given the exponents

        def ends(miss: float) -> tuple[tuple[float, ...], tuple[float, ...]]:
            if self.fixed:
                return (errors.median(),) * 2, (fit.coefficients[index],) * 2
            return median_interval(errors, miss)[1:], fit.interval(index, miss)

        (median_low, _), (slope_low, _) = ends(alpha)
        (_, median_high), (_, slope_high) = ends(1 - self.rules.confidence)
        held, decided_by = found.held, found.decided_by
        if median_low > most:
            held, words, decided_by = False, f", above {most:g}", f"median_error = {most:g}"
        elif slope_low >= 0:
            held, words, decided_by = False, f", and does not fall with {name}", "falls_with"
        elif median_high < most and slope_high < 0:
            words = f", and falls with {name}"
        else:
            held, words = None, f"; it is not shown to be under {most:g} and falling"
            decided_by = decided_by if found.held is None else f"median_error = {most:g}"
        sentence = (
            f" The median relative error is {in_ledger(errors.median(), 2)} at {name} ="
            f" {in_ledger(rows[axis].max(), 4)}{words}."
        )
        return replace(found, held=held, summary=found.summary + sentence, decided_by=decided_by)

    def _evidence(
        self, rows: pd.DataFrame, exponents: list[Exponent], statistic: str
    ) -> pd.DataFrame:
        """Per axis, measured / bound with the other axes' fitted effects taken out."""
        centred = np.log(rows[[e.variable for e in exponents]])
        effects, panels = (centred - centred.mean()) * [e.excess for e in exponents], []
        for axis in effects:
            adjusted = rows._score + effects[axis] - effects.sum(axis=1)
            groups = adjusted.groupby(rows[axis].rename("x"))
            if statistic == "typical":
                logs = groups.quantile([0.5, 0.1, 0.9]).unstack()[[0.5, 0.1, 0.9]]
            else:
                half = groups.sem() * student_quantile(len(rows), 1 - self.rules.confidence)
                logs = pd.concat([groups.mean() + side * half for side in (0, -1, 1)], axis=1)
            points = np.exp(logs).set_axis(["y", "low", "high"], axis=1).assign(count=groups.size())
            panels.append(points.reset_index().assign(panel=axis))
        return pd.concat(panels, ignore_index=True).assign(claimed=np.exp(rows._score.mean()))


def _listed(exponents: list[Exponent]) -> str:
    return "; ".join(
        f"{spoken(e.variable)} {signed(e.claimed + e.excess)} ({signed(e.claimed)})"
        for e in exponents
    )


def _is_erratic(rows: pd.DataFrame) -> bool:
    return any(
        scores.few_carry_the_mean(own.to_numpy()) for _, own in rows.groupby("_setting")._ratio
    )
