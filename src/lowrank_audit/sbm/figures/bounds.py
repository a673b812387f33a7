"""Drawing three theoretical conditions for exact recovery on top of the measured rates.

A rate is the share of trials that recover the clusters exactly. rates.py plots the rates, as maps
over two parameters and as curves against p, and calls this module to draw on those plots.

There are three: the information-theoretic limit, Vu's earlier bound, and Theorem 1.1's condition on
n. Each has the form left ≥ right, and its *margin* in a cell is left / right. A line marks where
the margin reaches the condition's constant. The region that Theorem 1.1 covers is also hatched.

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across. C is
the constant that a condition leaves unspecified. In a table of rates, `theorem_margin` is the
largest C with which Theorem 1.1 covers the row's cell.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.paper.style import GREY, INK, RED
from lowrank_audit.sbm.conditions import BY_NAME

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HATCHING: dict[str, Any] = {"hatch": "//", "edgecolor": (0.1, 0.1, 0.1, 0.25), "linewidth": 0}


class Bound(NamedTuple):
    condition: str  # its name in conditions.py
    constant: float  # the margin at which the line is drawn
    style: dict[str, Any]
    hatched: bool = False


def fitted_constant(rates: pd.DataFrame) -> float:
    """Return the least C with which Theorem 1.1 covers no failure; NaN if no trial failed."""
    return rates.theorem_margin[rates.rate < 1].max()


def bounds_for(theorem_constant: float) -> list[Bound]:
    """Return the bounds to draw.

    `theorem_constant` comes from `fitted_constant`. With C = 1, the line of Theorem 1.1 would lie
    outside the plots.
    """
    limit_style = {"color": RED, "linestyle": "-.", "label": "information limit"}
    vu_style = {"color": GREY, "linestyle": "--", "label": "Vu's bound, $C$ = 1"}
    theorem_style = {"color": INK, "linestyle": "-", "label": "Theorem 1.1, fitted $C$"}
    return [
        Bound("information-limit", 1, limit_style),
        Bound("vu", 1, vu_style),
        Bound("size", theorem_constant, theorem_style, hatched=True),
    ]


def margins(condition: str, n: Any, k: Any, p: Any, q: Any) -> np.ndarray:
    """Evaluate a condition's margin over arrays of parameters; NaN where the model is invalid."""
    left, right = BY_NAME[condition].formula.sides
    parameters = {"n": n, "k": k, "p": p, "q": q}
    is_valid = (q >= 0) & (q < p) & (p <= 1) & (k <= n)
    with np.errstate(all="ignore"):
        return np.where(is_valid, left.array(parameters) / right.array(parameters), np.nan)


def draw_bounds_on_map(
    ax: Axes, bounds: Sequence[Bound], x: np.ndarray, y: np.ndarray, parameters: dict[str, Any]
) -> None:
    """Draw each bound as a contour. `parameters` has n, k, p and q over the grid of x and y."""
    from matplotlib.patheffects import withStroke

    for bound in bounds:
        log_margin = np.log(margins(bound.condition, **parameters) / bound.constant)
        # The margin is NaN where the parameters make no block model, as where q ≥ p.
        holds_somewhere = np.nanmax(log_margin, initial=0) > 0
        fails_somewhere = np.nanmin(log_margin, initial=0) < 0
        if holds_somewhere and fails_somewhere:
            colour, line = bound.style["color"], bound.style["linestyle"]
            contour = ax.contour(x, y, log_margin, levels=[0], colors=colour, linestyles=line)
            white_outline = withStroke(linewidth=2.3, foreground="white")
            contour.set(linewidth=1.3, path_effects=[white_outline])
        if bound.hatched and holds_somewhere:
            ax.contourf(x, y, log_margin, levels=[0, np.inf], colors="none").set(**_HATCHING)


def draw_bounds_on_curves(ax: Axes, bounds: Sequence[Bound], rates: pd.DataFrame) -> None:
    """Draw a vertical line at the p from which each bound holds, for rates at one n, k and q."""
    n, k, q = rates.iloc[0][["n", "k", "q"]]
    p_grid = np.geomspace(max(q, rates.p.min() / 2), rates.p.max(), 600)
    for bound in bounds:
        p_where_met = p_grid[margins(bound.condition, n, k, p_grid, q) >= bound.constant]
        # A bound that holds at every p or at none is out of view. It is drawn at NaN, so that it
        # still appears in the legend.
        is_in_view = 0 < len(p_where_met) < len(p_grid)
        ax.axvline(p_where_met[0] if is_in_view else np.nan, linewidth=1, zorder=0, **bound.style)
        if bound.hatched and len(p_where_met) > 0:
            ax.axvspan(p_where_met[0], 1, facecolor="none", zorder=0, **_HATCHING)
