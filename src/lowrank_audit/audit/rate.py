"""The check of a bound with a hidden constant: does measured / bound stay bounded?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, Value, evaluate
from lowrank_audit.audit.fits import Fit, least_squares
from lowrank_audit.audit.intervals import median_interval
from lowrank_audit.audit.settings import Rules

# Which way a variable goes in the claim's limit, and so which exponents are worse than claimed.
GROWS, SHRINKS, EITHER = 1, -1, 0


@dataclass(frozen=True)
class Rate:
    """measured ≲ growth · bound, with an exponent fitted for each of the columns `axes`.

    The claimed exponents are those of `bound` on the same settings, so they include the drift of
    its logarithms. A trial with several rows at one point of the axes counts by its worst. With
    `falls_with`, `measured` is a relative error, whose median must also be small at the largest
    value of that axis and fall along it.
    """

    measured: Value
    bound: Value
    axes: Mapping[str, int]
    growth: Value = 1.0
    falls_with: str | None = None
    kind: str = "rate"

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        rows, axes = self._worst_rows(table), list(self.axes)
        trials, constant = rows.unit.nunique(), float(rows.ratio.max())
        if diverged := rows.unit[~np.isfinite(rows.ratio)].nunique():
            summary = f"The quantity is not finite in {diverged} of {trials} trials."
            return Finding(
                False,
                summary,
                measures="hidden constant",
                estimate=constant,
                trials=trials,
                constant=constant,
            )
        rows = rows[rows.ratio > 0]  # zero meets any bound, and has no logarithm
        design = np.log(rows[axes].astype(float))
        excess, claimed, measured = (
            least_squares(design, np.log(rows[name]), rows.unit)
            for name in ("ratio", "bound", "measured")
        )
        if excess is None or claimed is None or measured is None:
            summary = f"Exponents need settings in which {', '.join(axes)} vary apart."
            return Finding(None, summary, trials=trials, constant=constant)
        exponents = [self._exponent(i, excess, claimed, rules, alpha) for i in range(len(axes))]
        worst = max(
            exponents, key=lambda e: ({True: 0, None: 1, False: 2}[e["held"]], e["worse_by"])
        )
        held, tight = (
            worst["held"],
            all(abs(e["fitted"] - e["claimed"]) <= rules.exponent_slack for e in exponents),
        )
        listed = "; ".join(
            f"{e['variable']} {e['fitted']:+.2f} ({e['claimed']:+.2f})" for e in exponents
        )
        summary = f"Fitted (claimed) exponents: {listed}. Hidden constant {constant:.3g}."
        if self.falls_with:
            converges, sentence = self._converges(self.falls_with, rows, measured, rules, alpha)
            held = False if False in (held, converges) else held and converges
            summary += sentence
        if held is None:
            unsure = worst["variable"] if worst["held"] is None else self.falls_with
            summary += f" More trials or a wider range of {unsure} would settle it."
        return Finding(
            held=held,
            summary=summary,
            measures=f"exponent of {worst['variable']} (claimed {worst['claimed']:+.2f})",
            estimate=worst["fitted"],
            interval=(worst["low"], worst["high"]),
            trials=trials,
            constant=constant,
            tight=tight,
            exponents=exponents,
            quantity="measured / bound",
            evidence=self._evidence(rows, excess),
        )

    def _worst_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        measured = evaluate(self.measured, table) / evaluate(self.growth, table)
        rows = table[list(self.axes)].assign(measured=measured, bound=evaluate(self.bound, table))
        rows["ratio"] = (rows.measured / rows.bound).fillna(np.inf)
        rows["unit"] = (
            table.groupby(["cell", "trial"]).ngroup() if "cell" in table else np.arange(len(table))
        )
        return rows.loc[rows.groupby(["unit", *self.axes]).ratio.idxmax()]

    def _exponent(
        self, index: int, excess: Fit, claimed: Fit, rules: Rules, alpha: float
    ) -> dict[str, Any]:
        variable, direction = list(self.axes.items())[index]
        # How far the exponent may go below and above the claimed one.
        least = -np.inf if direction == GROWS else -rules.exponent_slack
        most = np.inf if direction == SHRINKS else rules.exponent_slack
        low, high = excess.interval(index + 1, alpha / len(self.axes))
        held: bool | None = False
        if low <= most and high >= least:
            low, high = excess.interval(index + 1, 1 - rules.confidence)
            held = True if least <= low and high <= most else None
        base, extra = float(claimed.coefficients[index + 1]), float(excess.coefficients[index + 1])
        return {
            "variable": variable,
            "claimed": round(base, 9) + 0.0,
            "fitted": base + extra,
            "low": base + low,
            "high": base + high,
            "worse_by": extra * direction if direction else abs(extra),
            "held": held,
        }

    def _converges(
        self, axis: str, rows: pd.DataFrame, fit: Fit, rules: Rules, alpha: float
    ) -> tuple[bool | None, str]:
        errors, index = (
            rows.measured[rows[axis] == rows[axis].max()],
            list(self.axes).index(axis) + 1,
        )
        median, _, high = median_interval(errors, 1 - rules.confidence)
        sentence = f" The median relative error is {median:.2g} at {axis} = {rows[axis].max():.4g}"
        if median_interval(errors, alpha)[1] > rules.median_error:
            return False, f"{sentence}, above {rules.median_error:g}."
        if fit.interval(index, alpha)[0] >= 0:
            return False, f"{sentence}, and does not fall with {axis}."
        if high < rules.median_error and fit.interval(index, 1 - rules.confidence)[1] < 0:
            return True, f"{sentence}, and falls with {axis}."
        return None, f"{sentence}; it is not shown to be under {rules.median_error:g} and falling."

    def _evidence(self, rows: pd.DataFrame, excess: Fit) -> pd.DataFrame:
        """Per axis, measured / bound with the other axes' fitted effects taken out."""
        centred = np.log(rows[list(self.axes)].astype(float))
        effects = (centred - centred.mean()) * excess.coefficients[1:]
        level, panels = float(np.exp(np.log(rows.ratio).mean())), []
        for axis in self.axes:
            adjusted = rows.ratio * np.exp(effects[axis] - effects.sum(axis=1))
            groups = adjusted.groupby(rows[axis].rename("x"))
            points = {
                "y": groups.median(),
                "low": groups.quantile(0.1),
                "high": groups.quantile(0.9),
                "count": groups.size(),
            }
            panels.append(pd.DataFrame(points).reset_index().assign(panel=axis, claimed=level))
        return pd.concat(panels, ignore_index=True)
