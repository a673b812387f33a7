"""What the study of uneven graphs says about one graph, in a sentence."""

import numpy as np
import pandas as pd

from lowrank_audit.explore.unevenness import STATISTICS
from lowrank_audit.home import PUBLISHED

SHIPPED_STUDY = PUBLISHED / "explore" / "uneven.csv"


def shipped_rates() -> pd.DataFrame | None:
    """The published accuracy of each method on uneven graphs, if this copy has it."""
    if not SHIPPED_STUDY.is_file():
        return None
    table = pd.read_csv(SHIPPED_STUDY)
    return table[table["row"] == "rate"]


def how_methods_fared(
    rates: pd.DataFrame, kind: str, statistic: float, n: int, signal: float
) -> str:
    """The methods' accuracy on the nearest simulated graphs, with no full stop.

    `kind` and `statistic` come from `unevenness.measure`, and `signal` is in multiples of the
    information limit.
    """
    ladder = _nearest(_nearest(rates[rates.kind == kind], "signal", signal), "n", n)
    near = _nearest(ladder, "statistic", statistic)
    cell, scores = near.iloc[0], near.groupby("method", sort=False).accuracy.mean()
    beyond = ", beyond what was simulated" if statistic > ladder.statistic.max() else ""
    return (
        f"The {STATISTICS[kind]} is {statistic:,.2f}{beyond}. On simulated graphs where it is"
        f" {cell.statistic:.2f} and all else is even (n = {cell.n:,.0f}, k = {cell.k:.0f},"
        f" signal {cell.signal:g} times the information limit), the mean share of a cluster placed"
        " right was " + ", ".join(f"{score:.0%} for {method}" for method, score in scores.items())
    )


def _nearest(rows: pd.DataFrame, column: str, value: float) -> pd.DataFrame:
    """Nearest on the scale log(1 + x), which is logarithmic but has room for 0."""
    distance = np.abs(np.log1p(rows[column]) - np.log1p(value))
    return rows[rows[column] == rows[column].iloc[distance.argmin()]]
