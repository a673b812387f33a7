"""The check of an identity or an inequality that must hold in every instance."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, trivial_everywhere
from lowrank_audit.audit.search.space import RECHECKED, WITNESS
from lowrank_audit.audit.statistics import design, missing_trials
from lowrank_audit.audit.statistics.power import Strengthening, rejects, worst_again
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, evaluate, names_in, spoken, typeset
from lowrank_audit.base.numerals import in_ledger


@dataclass(frozen=True)
class Exact:
    """lhs ≤ rhs in every row, to rounding error.

    Random inputs are the easy ones, so an inequality is confirmed only if it is `exhaustive`. Write
    one that is claimed for every input as a `search`.

    Parameters
    ----------
    lhs, rhs : each a column, a formula over columns, a number or a function of the table.
    equal : ask for lhs = rhs.
    scale : rounding is relative to the larger side, or to this if it is larger.
    along : the column against which the evidence is shown; by default the size.
    for_large_n : judge from the value of `along` at which it starts to hold, if that leaves at
        least the larger half of the values.
    kind : "probability" when lhs is a failure probability that was computed, not sampled.
    trivial : a bound on lhs that holds for free. Rows whose rhs is no smaller do not count.
    deterministic : nothing in the table is random, so only distinct instances are counted.
    exhaustive : the table holds every instance that the claim speaks of.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> table = pd.DataFrame({"n": [2, 3, 4], "total": [3, 6, 10]})
    >>> Exact("total", "n * (n + 1) / 2", equal=True)(table, Config.load().audit, 0.01).held
    True
    """

    lhs: Value
    rhs: Value
    equal: bool = False
    scale: Value = 0.0
    along: str | None = None
    for_large_n: bool = False
    kind: str = "exact"
    trivial: Value | None = None
    deterministic: bool = False
    exhaustive: bool = False

    def latex(self, symbols: Mapping[str, str]) -> str:
        return typeset("{} == {}" if self.equal else "{} <= {}", (self.lhs, self.rhs), symbols)

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        table, along = table.reset_index(drop=True), self.along or design.size_of(table)
        rows = self._sides(table, along, rules)
        missing = rows.lhs.isna() | rows.rhs.isna()
        if missing.all():
            return missing_trials.undecided(Finding(None, "Nothing can be judged."), missing, table)
        found = self._judged(table[~missing], rows[~missing], along, rules)
        if found.held is False:  # one counterexample is enough
            return replace(found, summary=found.summary + missing_trials.told(missing, table))
        return missing_trials.undecided(found, missing, table)

    def _judged(self, table: pd.DataFrame, rows: pd.DataFrame, along: str, rules: Rules) -> Finding:
        dropped = ""
        if self.trivial is not None:
            trivial = evaluate(self.trivial, table)
            counts = ~(rows.rhs >= trivial) | ~rows.good
            if not counts.any():
                return trivial_everywhere(rows.rhs / trivial)
            if not counts.all():
                dropped = f" The bound is trivial in {(~counts).sum()} rows, which do not count."
            table, rows = table[counts], rows[counts]
        # A ratio shows how much room a bound has, but only when the bound is positive.
        as_ratio = not self.equal and bool((rows.rhs > 0).all())
        shown = (rows.lhs / rows.rhs).fillna(1.0) if as_ratio else rows.excess
        if not (as_ratio or self.equal):
            # Where the sides meet, what is left between them depends on the processor.
            shown = shown.mask(shown.abs() <= rules.rounding / 10, 0.0)
        rows = rows.assign(shown=shown.mask(rows.good & (shown > 1 + rules.rounding), 1.0))
        quantity = "left side / right side" if as_ratio else "relative excess of the left side"
        start = design.first_good_size(rows.groupby("x").good.all()) if self.for_large_n else None
        judged = rows if start is None else rows[rows.x >= start]
        searched = {WITNESS, RECHECKED} <= {*table}
        repeats = not searched and design.repeats_itself(table, rows.lhs, design.cell_of(table))
        fixed = self.deterministic or repeats
        if fixed:
            judged = judged[~judged[["lhs", "rhs"]].apply(design.rounded).duplicated()]
        worst = judged.loc[judged.shown.idxmax()]
        failures = int((~judged.good).sum())
        things = "searches for the worst input" if searched else "distinct " * fixed + "instances"
        summary = f"{failures} of {len(judged)} {things} violate it."
        if failures:
            setting, worst_row = design.cell_of(table), table.index.to_series() == worst.name
            summary += (
                f" The worst has {in_ledger(worst.lhs, 4)} against {in_ledger(worst.rhs, 4)}"
                f"{design.place(table, worst_row, setting, along)}."
            )
            summary += f" It was checked again {table[RECHECKED][worst.name]}." if searched else ""
        elif start is not None and start > rows.x.min():
            summary += (
                " It fails at some smaller sizes, and is judged from"
                f" {spoken(along)} = {design.shown(start)}."
            )
        # A residual or a count of violations that is always 0 is no identity between two values.
        proved = self.exhaustive or (self.equal and rows[["lhs", "rhs"]].nunique().max() > 1)
        if not failures and not proved:
            how = "The search" if searched else "No search was made for a worse input. These"
            closest = f" {how} came to a {quantity} of {in_ledger(worst.shown, 4)}."
            summary += "" if self.equal else closest
        decisive = rows[design.larger_half(rows.x)] if self.for_large_n else rows
        power, resolution = self._resolution(decisive, as_ratio, fixed, rules)
        if searched:
            resolution += " A search can miss a violation that lies in a small part of its range."
        elif not (isinstance(self.rhs, str) and self.rhs in table):
            resolution += design.limits_of(table, names_in(self.rhs))
        points = rows.groupby("x").shown.agg(y="max", count="size").reset_index()
        return Finding(
            held=not failures,
            summary=summary + dropped,
            at_claimed_level=bool(proved),
            measures=f"worst {quantity}",
            estimate=worst.shown,
            interval=(np.nan, np.nan) if fixed else (worst.shown, worst.shown),
            trials=len(judged),
            holds_from_n=np.nan if start is None else start,
            constant=worst.shown if as_ratio else np.nan,
            tight=bool(decisive.shown.max() > 0.5 + rules.rounding) if as_ratio else None,
            quantity=f"worst {quantity}",
            evidence=points.assign(
                panel=design.axis_name(table, along),
                low=points.y,
                high=points.y,
                claimed=float(as_ratio),
            ),
            resolution="It is rejected as it stands." if failures else resolution,
            power=(power,),
            decided_by="a counterexample"
            if failures
            else f"no violation beyond rounding = {in_ledger(rules.rounding)}",
            witness=table[WITNESS][worst.name] if searched and failures else "",
            deterministic=fixed,
        )

    def _sides(self, table: pd.DataFrame, along: str, rules: Rules) -> pd.DataFrame:
        lhs, rhs = (missing_trials.measured(side, table) for side in (self.lhs, self.rhs))
        size = np.maximum(np.maximum(lhs.abs(), rhs.abs()), evaluate(self.scale, table))
        # Rounding is also relative to where a trial's curve began, and 0 has no size of its own.
        start = lhs.abs().groupby(design.trial_of(table)).transform("first").replace(np.inf, 0)
        unsized = (self.scale == 0) & ((lhs == 0) | (rhs == 0))
        size = np.fmax(size, np.maximum(1e-5 * start, 1e-3 * unsized))
        gap = (lhs - rhs).abs() if self.equal else lhs - rhs
        excess = (gap / size).mask(np.isinf(gap), gap).mask(lhs == rhs, 0.0)
        sides = {"lhs": lhs, "rhs": rhs, "excess": excess, "good": excess <= rules.rounding}
        x, draw = design.position(table, along), design.draw_of(table)
        return pd.DataFrame({"x": x, "draw": draw, **sides})

    def _resolution(
        self, rows: pd.DataFrame, as_ratio: bool, fixed: bool, rules: Rules
    ) -> tuple[Strengthening, str]:
        if self.equal:
            sentence = (
                f"Rejects any relative gap above {in_ledger(rules.rounding)} between the sides."
            )
            return Strengthening("value", "gap", rules.rounding), sentence
        reached = rows.shown.max() if fixed else worst_again(rows.groupby("draw").shown.max())
        begins = rejects(fixed)
        if not as_ratio:
            gap = max(rules.rounding - reached, 0.0)
            sentence = f"{begins} a right side that is lower by a relative {in_ledger(gap, 2)}."
            return Strengthening("value", "gap", gap), sentence
        if reached <= 0:
            sentence = "Rejects any violation; the left side is mostly 0, so no smaller constant."
            return Strengthening("constant", "factor", np.nan), sentence
        if reached >= 1 - rules.rounding:
            return Strengthening("constant", "factor", 1.0), f"{begins} any smaller constant."
        sentence = f"{begins} a constant below {in_ledger(reached)} times the stated one."
        return Strengthening("constant", "factor", reached), sentence
