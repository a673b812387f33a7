"""What the study of uneven graphs says about one graph, in a sentence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lowrank_audit.explore.unevenness import STATISTICS


def how_methods_fared(
    table: pd.DataFrame, statistics: Mapping[str, float], n: int, signal: float
) -> str:
    """The methods' accuracy on the simulated graphs nearest to one with these `statistics`.

    `table` is figures/explore/uneven.csv, `statistics` comes from `unevenness.measure`, and
    `signal` is in multiples of the information limit. The kinds of unevenness were simulated one
    at a time, so the sentence is about the kind at which the methods did worst.
    """
    rates = table[table["row"] == "rate"]
    rates = _nearest(_nearest(rates, "signal", signal), "n", n)
    ladders = {kind: rates[rates.kind == kind] for kind in statistics}
    near = {kind: _nearest(ladders[kind], "statistic", statistics[kind]) for kind in statistics}
    kind = min(near, key=lambda kind: near[kind].accuracy.mean())
    cell = near[kind].iloc[0]
    beyond = statistics[kind] > ladders[kind].statistic.max()
    scores = near[kind].groupby("method", sort=False).accuracy.mean()
    return (
        f"The {STATISTICS[kind]} is {statistics[kind]:.3g}"
        f"{', beyond what was simulated' if beyond else ''}; at {cell.statistic:.3g}, on graphs"
        f" uneven in that way alone (n = {cell.n:,.0f}, k = {cell.k:.0f}, signal {cell.signal:g}"
        " times the information limit), the share of a cluster placed right averaged "
        + ", ".join(f"{score:.0%} for {method}" for method, score in scores.items())
        + "."
    )


def _nearest(rows: pd.DataFrame, column: str, value: float) -> pd.DataFrame:
    """Nearest on the scale log(1 + x), which is logarithmic but has room for 0."""
    distance = np.abs(np.log1p(rows[column]) - np.log1p(value))
    return rows[rows[column] == rows[column].iloc[distance.argmin()]]
