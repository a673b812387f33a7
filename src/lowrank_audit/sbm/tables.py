"""Aggregates of the block-model experiments."""

import math

import pandas as pd

from lowrank_audit.audit.settings import Rules
from lowrank_audit.audit.summaries import condition_rows, success_rates
from lowrank_audit.conditions import smallest_n
from lowrank_audit.pipeline.products import SETTINGS, table
from lowrank_audit.sbm import theory

MODEL = ["n", "k", "p", "q"]
METHODS = ["mst", "threshold", "kmeans"]


def theorem_margin(n: float, k: int, p: float, q: float) -> float:
    """The largest C with which a setting meets both conditions of Theorem 1.1."""
    return min(c.margin for c in theory.conditions(n, k, p, q) if c.statement == "theorem-1.1")


def _placed(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with their setting's distance from the information limit and from the theorem."""
    settings = rows[MODEL].drop_duplicates()
    values = list(settings.itertuples(index=False))
    places = settings.assign(
        information_ratio=[theory.information_ratio(*each) for each in values],
        theorem_margin=[theorem_margin(*each) for each in values],
    )
    return rows.merge(places, on=MODEL, how="left")


@table(of="recovery")
def recovery(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    by = [*MODEL, "plane"]
    outcomes = trials.melt(by, METHODS, "method", "success")
    rates = success_rates(outcomes, [*by, "method"], "success", rules.confidence)
    return _placed(rates).assign(confidence=rules.confidence)


@table(of="recovery")
def clear_cut(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    rates = success_rates(trials, [*MODEL, "plane"], "clear_cut", rules.confidence)
    return _placed(rates).assign(confidence=rules.confidence)


@table(of="recovery")
def recovery_margins(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """A row per graph. A setting that is on two planes has the same graphs on both."""
    return _placed(trials.drop_duplicates([*MODEL, "trial"]))


@table(of="terms")
def terms(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """The median and the range over trials of each term at its worst vertex."""
    groups = trials.groupby(MODEL, sort=False)
    summary = groups.agg(
        trials=("trial", "size"),
        separation=("separation", "first"),
        deviation_bound=("deviation_bound", "median"),
    )
    for name in ("noise", "deviation", "error"):
        summary[[name, f"{name}_low", f"{name}_high"]] = groups[name].agg(["median", "min", "max"])
    return summary.reset_index()


def _chance_of_imbalance(n: float, k: int) -> float:
    """P(not balanced): exact where it is large, else a bound within a factor of about 2."""
    bound = math.exp(theory.log_unbalanced_bounds(n, k)[1])
    return 1 - theory.balanced_probability(n, k) if bound > 1e-3 else bound


@table(of="limits")
def balance(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """P(not balanced) at each (n, k), and on both sides of the n at which it falls under 1/n."""
    rows = []
    for k in map(int, trials.k.unique()):
        first = smallest_n(lambda n, k=k: n * _chance_of_imbalance(n, k) <= 1, start=k)  # type: ignore[misc]
        rows += [
            {"n": n, "k": k, "unbalanced": _chance_of_imbalance(n, k), "holds_from_n": first}
            for n in sorted({*trials.n, first - 1, first})
        ]
    return pd.DataFrame(rows)


@table(of=SETTINGS)
def conditions(cells: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Every condition at every setting at which graphs are drawn."""
    cells = cells.assign(q=cells.q.fillna(cells.p * cells.q_over_p))
    return condition_rows(cells[cells.p.notna()], MODEL, theory.with_smallest_n)
