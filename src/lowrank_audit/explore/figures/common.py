"""What the studies' figures share: thresholds drawn beside their fitted law, and the CSV.

`figures/completion.py` and `figures/sbm.py` use these. `cells` is always a part of a study's table
of thresholds, and `glossary.py` explains its columns. A threshold is the value of a parameter at
which a method passes between success and failure, and each cell has the median of several. A law is
the power law fitted to those medians. `left_out` marks the cells with the largest n, which are held
out of that fit. A median or quartile is censored if it lies outside the range searched, and is then
stored as 0 (below the range) or infinity (above it).
"""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lowrank_audit.explore.laws import PASSES
from lowrank_audit.explore.validation import MISFITS
from lowrank_audit.paper.drawing import ticks_at
from lowrank_audit.paper.style import series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Every figure's caption ends with this.
KEY_TO_MARKS = (
    " Marks are medians, with quartiles; arrows lie beyond the range searched. Lines are fitted"
    " without the open marks, and dotted if they fail our tests."
)


def draw_series(ax: Axes, cells: pd.DataFrame, x: str, label: str, index: int) -> None:
    """Draw the thresholds and their law against the column `x`, in the index-th series style."""
    cells = cells.sort_values(x)
    style = series(index)
    ax.set(xscale="log", yscale="log")
    line = "-" if (cells.verdict == PASSES).all() else ":"
    ax.plot(cells[x], cells.predicted, line, color=style["color"], linewidth=0.9)
    _draw_medians(ax, cells[cells.censored == "no"], x, style)
    _draw_censored(ax, cells, x, style["color"])
    ax.plot([], [], linewidth=0.9, label=label, **style)  # This is only for the legend.


def _draw_medians(ax: Axes, cells: pd.DataFrame, x: str, style: dict[str, Any]) -> None:
    """A mark for each median, open if it was held out of the fit, and a bar to its quartiles."""
    colour = style["color"]
    lower = _bar_end(cells.lower_quartile, cells.threshold)
    upper = _bar_end(cells.upper_quartile, cells.threshold)
    ax.vlines(cells[x], lower, upper, color=colour, linewidth=0.7)
    marks: dict[str, Any] = {"linestyle": "", "markeredgewidth": 0.8, **style}
    fitted = cells[~cells.left_out]
    held_out = cells[cells.left_out]
    ax.plot(fitted[x], fitted.threshold, markerfacecolor=colour, **marks)
    ax.plot(held_out[x], held_out.threshold, markerfacecolor="white", **marks)


def _bar_end(quartile: pd.Series, median: pd.Series) -> pd.Series:
    """Where each bar ends: at the quartile, or at the median if the quartile is censored."""
    return quartile.where((quartile > 0) & np.isfinite(quartile), median)


def _draw_censored(ax: Axes, cells: pd.DataFrame, x: str, colour: str) -> None:
    """An arrow at the end of the range searched, for each median that lies beyond it."""
    for side, arrow in (("below", r"$\downarrow$"), ("above", r"$\uparrow$")):
        rows = cells[cells.censored == side]
        ax.plot(
            rows[x],
            rows.bound,
            linestyle="",
            marker=arrow,
            color=colour,
            markersize=8,
            markeredgewidth=0.2,
        )


def draw_groups(ax: Axes, cells: pd.DataFrame, x: str, by: str, name: str) -> None:
    """Draw a series for each value of the column `by`, which the legend calls `name`."""
    for index, (value, rows) in enumerate(cells.groupby(by)):
        draw_series(ax, rows, x, f"{name} = {value:,g}", index)
    ticks_at(ax.xaxis, cells[x])


def verdict_text(cells: pd.DataFrame, width: int = 50, name: str = "the fitted law") -> str:
    """Whether the law of these cells passed its tests, wrapped to fit in a title."""
    outcome = cells.verdict.iloc[0].replace(MISFITS, "misses its points")
    return textwrap.fill(f"{name} {outcome}", width)


def csv_table(law: pd.DataFrame, **tables: pd.DataFrame) -> pd.DataFrame:
    """The figure's CSV: the rows of `tables`, and then the law's terms.

    The first column, `row`, holds the keyword of each row's table, or "term".
    """
    tables["term"] = law.drop(columns=["question", "hypothesis", "answer"])
    # Joining fills the columns that a table lacks with NaN, which would turn whole numbers and
    # booleans into floats. As objects they keep their types.
    parts = [rows.astype(object).assign(row=name) for name, rows in tables.items()]
    joined = pd.concat(parts, ignore_index=True)
    return joined[["row", *joined.columns.drop("row")]]
