"""Drawing a claim's evidence table."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lowrank_audit import style
from lowrank_audit.drawing import SYMBOLS

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

DRAWN_KINDS = ("exact", "probability", "rate", "observation")


def size(points: pd.DataFrame) -> tuple[float, float]:
    return min(style.PAGE, 2.8 + 1.4 * points.panel.nunique()), 2.3


def draw(figure: Figure, points: pd.DataFrame, quantity: str, kind: str) -> None:
    panels = points.groupby("panel", sort=False)
    axes = figure.subplots(1, panels.ngroups, sharey=True, squeeze=False)[0]
    finite = points[["y", "low", "high", "claimed"]].replace([np.inf, -np.inf], np.nan)
    if finite.min().min() > 0 and (kind == "rate" or finite.max().max() > 50 * finite.min().min()):
        axes[0].set_yscale("log")
        axes[0].set_ylim(finite.min().min() / 1.6, finite.max().max() * 1.6)
        _plain_ticks(axes[0].yaxis, *axes[0].get_ylim())
    measured = "median, 10th to 90th percentile" if kind == "rate" else "measured"
    claimed = "claimed scaling" if kind == "rate" else "claimed"
    for ax, (name, rows) in zip(axes, panels, strict=True):
        ax.vlines(rows.x, rows.low, rows.high, color=style.BLUE, linewidth=0.9)
        ax.plot(rows.x, rows.y, "o", color=style.BLUE, label=measured)
        ax.plot(
            rows.x,
            rows.claimed,
            "--" if len(rows) > 1 else "_",
            color=style.RED,
            markersize=30,
            label=claimed,
        )
        ax.set_xlabel(SYMBOLS.get(str(name), str(name)), parse_math=False)
        if rows.x.min() > 0 and rows.x.max() > 3 * rows.x.min():
            ax.set_xscale("log")
            _plain_ticks(ax.xaxis, rows.x.min(), rows.x.max())
        if len(rows) <= 4:
            ax.set_xticks(rows.x, [f"{x:.4g}" for x in rows.x])
    axes[0].set_ylabel(textwrap.fill(quantity, 28), parse_math=False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)


def _plain_ticks(axis: Axis, low: float, high: float) -> None:
    """Few ticks on a log axis, as plain text, which also draws far faster than mathtext."""
    from matplotlib import ticker

    decades = np.log10(high) - np.log10(low)
    steps = (1.0,) if decades > 1.7 else (1.0, 2.0, 5.0)
    axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=5))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:.5g}"))
    axis.set_minor_locator(ticker.NullLocator())
