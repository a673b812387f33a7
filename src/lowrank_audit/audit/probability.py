"""The check of an event that may fail, but only rarely."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding, trivial_everywhere, untestable
from lowrank_audit.audit.statistics import design, missing_trials, power
from lowrank_audit.audit.statistics.intervals import clopper_pearson
from lowrank_audit.audit.statistics.power import Strengthening
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import Value, evaluate, names_in, spoken, typeset
from lowrank_audit.base.numerals import in_ledger

ORDER = 10  # a chance that is only an order of size fails when it is so many times too small


@dataclass(frozen=True)
class Probability:
    """The event lhs ≤ rhs fails with probability at most `allowed`.

    It must pass at every setting. Sampling cannot resolve a tiny `allowed`, so a failure rate
    that is shown to be under `failure_rate` passes too; with no failure that takes 72 trials. If a
    trial has several rows, each step is a setting.

    Parameters
    ----------
    lhs, rhs, allowed : each a column, a formula over columns, a number or a function of the table.
    hidden_constant : `allowed` is only an order of size, so it fails only at ten times that.
    along : the column against which the evidence is shown; by default the size.
    for_large_n : it stands or falls on the larger half of the values of `along`, and is reported
        from the value at which it starts to pass.
    trivial : a bound on lhs that holds for free. Settings whose rhs is no smaller do not count,
        nor do those at which `allowed` is 1 or more.
    settings : the columns that, with `along`, tell settings apart; by default `cell`.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> table = pd.DataFrame({"n": 100, "error": np.linspace(0, 0.09, 80)})
    >>> Probability("error", "1 / sqrt(n)", allowed="1 / n")(table, Config.load().audit, 0.01).held
    True
    """

    lhs: Value
    rhs: Value
    allowed: Value
    hidden_constant: bool = False
    along: str | None = None
    for_large_n: bool = False
    kind: str = "probability"
    trivial: Value | None = None
    settings: Sequence[str] | None = None

    def latex(self, symbols: Mapping[str, str]) -> str:
        event = typeset("{} > {}", (self.lhs, self.rhs), symbols)
        allowed = typeset("{}", (self.allowed,), symbols)
        relation = r"\lesssim" if self.hidden_constant else r"\le"
        return event and allowed and rf"\Pr\left[{event}\right] {relation} {allowed}"

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        along, lhs = self.along or design.size_of(table), missing_trials.measured(self.lhs, table)
        rhs = evaluate(self.rhs, table).astype(float)
        rows = pd.DataFrame({"lhs": lhs, "rhs": rhs, "x": design.position(table, along)})
        rows["allowed"] = evaluate(self.allowed, table).astype(float)
        rows["failed"], rows["missing"] = lhs > rhs, lhs.isna() | rhs.isna()
        rows["setting"] = design.step_of(table, [along], self.settings)
        counts = design.informative(rows.allowed, pd.Series(1.0, rows.index), rows.setting)
        if not counts.any():
            reason = "The chance of failure that it allows is 1 or more wherever we ran it."
            return untestable(reason, "a setting at which it is below 1", "the trivial bound")
        if self.trivial is not None:
            trivial = evaluate(self.trivial, table)
            failing = rows.groupby("setting").failed.transform("any")
            counts &= design.informative(rows.rhs, trivial, rows.setting) | failing
            if not counts.any():
                return trivial_everywhere(rows.rhs / trivial)
        dropped = design.left_out(counts, rows.setting)
        table, rows = table[counts], rows[counts]

        each = alpha / rows.setting.nunique()
        groups = self._by_setting(rows, rules, each)
        passing = groups.groupby("x").passed.all()
        start = design.first_good_size(passing) if self.for_large_n else None
        decisive = groups[design.larger_half(groups.x)] if self.for_large_n else groups
        judged = decisive if start is None else groups[groups.x >= start]
        held = False if judged.excluded.any() else True if judged.passed.all() else None
        harm = judged.low[judged.excluded] if held is False else judged.high / judged.enough
        worst = judged.loc[harm.idxmax()]
        summary = (
            f"{worst.failures} failures in {worst['count']}"
            f"{design.place(table, rows.setting == worst.name, rows.setting, along)}"
            + f", the least favourable of {len(judged)} settings"
            * (len(judged) > 1)
            + f": {worst.low:.2%} to {worst.high:.2%}, against a claimed"
            f" {in_ledger(worst.claimed, 2)}."
        )
        if held is None and not groups.excluded.any():
            judged = groups  # nothing yet sets the smaller sizes apart
        if len(smaller := groups.drop(judged.index)):
            summary += (
                f" It is judged from {spoken(along)} = {design.shown(judged.x.min())}; below"
                f" that, up to {smaller.y.max():.0%} of the trials at one setting failed."
            )
        summary += missing_trials.told(rows.missing, table)
        # A rate that is shown to be too high to pass would stay so with more trials.
        remedy = widen = ""
        if held is None and ((judged.low > judged.enough) & (judged.y < judged.refutes)).any():
            remedy, widen = f"larger values of {spoken(along)}", design.widening(along, 1)
        if (
            held is None
            and (
                (judged.at_most > judged.enough)
                & (judged.y <= judged.refutes)
                & (judged.missing > 0)
            ).any()
        ):
            remedy, widen = missing_trials.REMEDY, ""
        ratios = (rows.lhs / rows.rhs).fillna(0) if (rows.rhs > 0).all() else None
        by_setting = None if ratios is None else ratios.groupby(rows.setting)
        found, resolution = self._resolution(decisive, by_setting, rules, each)
        level = worst.refutes if held is False else worst.enough
        limit = f"{ORDER} times " * bool(level != worst.claimed) + "the claimed probability"
        limit = "failure_rate" if level == rules.failure_rate != worst.claimed else limit
        return Finding(
            held=held,
            summary=summary + dropped,
            at_claimed_level=not self.hidden_constant
            and bool((judged.high <= judged.claimed).all()),
            measures="failure rate",
            estimate=worst.y,
            interval=(worst.low, worst.high),
            trials=int(judged["count"].sum()),
            holds_from_n=np.nan if start is None else start,
            constant=np.nan if ratios is None else ratios[rows.setting.isin(judged.index)].max(),
            tight=None if ratios is None else _tight(ratios, rows.setting, decisive),
            quantity="failure rate at the worst setting",
            evidence=groups.sort_values(["x", "excluded", "y", "high"])
            .drop_duplicates("x", keep="last")
            .assign(panel=design.axis_name(table, along)),
            resolution=resolution
            + design.limits_of(table, [along, *names_in(self.rhs, self.allowed)]),
            power=found,
            remedy=remedy,
            widen=widen,
            decided_by=f"{limit} = {in_ledger(level, 2)}, at each setting",
        )

    def _by_setting(self, rows: pd.DataFrame, rules: Rules, alpha: float) -> pd.DataFrame:
        groups = rows.groupby("setting").agg(
            x=("x", "first"),
            failures=("failed", "sum"),
            missing=("missing", "sum"),
            count=("failed", "size"),
            claimed=("allowed", "mean"),
        )
        groups["y"] = groups.failures / groups["count"]
        groups["enough"] = np.maximum(groups.claimed, rules.failure_rate)
        groups["at_most"] = (groups.failures + groups.missing) / groups["count"]
        generous = np.maximum(np.minimum(ORDER * groups.claimed, 1), rules.failure_rate)
        groups["refutes"] = generous if self.hidden_constant else groups.claimed
        usual, wide = (
            [
                clopper_pearson(groups.failures, groups["count"], miss)[0],
                clopper_pearson(groups.failures + groups.missing, groups["count"], miss)[1],
            ]
            for miss in (1 - rules.confidence, alpha)
        )
        groups["excluded"] = wide[0] > groups.refutes
        groups["low"], groups["high"] = np.where(groups.excluded.to_numpy(), wide, usual)
        # A claim with no room passes as it would for `Mean`.
        room = rules.mean_tolerance * np.sqrt((groups.claimed * (1 - groups.claimed)).clip(lower=0))
        groups["tolerated"] = groups.enough + room * (groups.claimed >= rules.failure_rate)
        near = (groups.low <= groups.claimed) & (groups.high <= groups.tolerated)
        return groups.assign(passed=((groups.high <= groups.enough) | near) & ~groups.excluded)

    def _resolution(
        self,
        groups: pd.DataFrame,
        ratios: "pd.api.typing.SeriesGroupBy | None",
        rules: Rules,
        alpha: float,
    ) -> tuple[tuple[Strengthening, ...], str]:
        """Each figure is that of the one setting which resolves most: all together do better."""
        counts = groups[["failures", "count", "refutes"]]
        rates = pd.Series(
            [power.rate_to_reject(n, level, alpha) for _, n, level in counts.itertuples(False)],
            groups.index,
        )
        level = max(power.level_rejected(k, n, alpha) for k, n, _ in counts.itertuples(False))
        if level <= (rules.failure_rate if self.hidden_constant else 0.0):
            level = np.nan
        level /= ORDER if self.hidden_constant else 1
        factor = np.nan
        if ratios is not None:
            reached = [power.exceeded_by(ratios.get_group(i), rate) for i, rate in rates.items()]
            factor = min(max((value for value in reached if value > 0), default=np.nan), 1.0)
        parts = [
            f"a constant below {in_ledger(factor, 2)} times the one tested" * (factor > 0),
            f"a claimed failure probability below {in_ledger(level, 2)}" * (level > 0),
            f"a true failure rate of {rates.max():.0%} at any one setting"
            * bool(rates.notna().all()),
        ]
        listed = "; ".join(filter(None, parts))
        sentence = f"Rejects, 9 times in 10: {listed}." if listed else "Too few trials to reject."
        if not level > 0:
            sentence += " Failures are too few to reject any smaller claimed probability."
        return (
            Strengthening("constant", "factor", factor),
            Strengthening("probability", "level", level),
        ), sentence


def _tight(ratios: pd.Series, setting: pd.Series, decisive: pd.DataFrame) -> bool:
    """Whether half the right side is exceeded, at some setting, more often than a pass allows."""
    beyond_half = (ratios > 0.5).groupby(setting).mean()
    return bool((beyond_half[decisive.index] > decisive.tolerated).any())
