"""Figures of how often Algorithm 1 succeeds, and of how far our cells are from the theory.

The plot stage draws them. The experiment `recovery` runs on three grids, which the column `plane`
names: "pq" and "nk" become heat maps, and "line" becomes curves along p. bounds.py draws the
theoretical conditions over them.

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across.
Algorithm 1 is the paper's vanilla SVD. C (`c`) is the unspecified constant of Theorem 1.1, which we
fit to the trials. Δ = 0.8 (p − q)√(n/k) is the distance by which the proof separates the clusters.
The embedding is the point that Algorithm 1 gives each vertex. It is "clear-cut" if its distances
are at most Δ/4 inside clusters and at least Δ across. The column `miss` is the median factor by
which the embedding falls short of being clear-cut.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.paper import figure, numerals
from lowrank_audit.paper.drawing import (
    condition_margins,
    plain_log_ticks,
    rate_axis,
    setting,
    ticks_at,
    with_interval,
)
from lowrank_audit.paper.style import COLOUR_MAP, GREY, PAGE, series
from lowrank_audit.sbm.figures.bounds import (
    Bound,
    bounds_for,
    draw_bounds_on_curves,
    draw_bounds_on_map,
    fitted_constant,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh
    from matplotlib.figure import FigureBase

METHOD_NAMES = {"mst": "spanning tree", "threshold": "threshold", "kmeans": "k-means"}
_CONTOUR_POINTS = 70  # The bounds are evaluated at this many points along each axis of a map.


class _Plane(NamedTuple):
    """The axes of a heat map, and the parameters that are fixed on it."""

    x: str
    y: str
    fixed: tuple[str, ...]
    log_scale: bool


_PLANES = {
    "pq": _Plane(x="p", y="q", fixed=("n", "k"), log_scale=False),
    "nk": _Plane(x="n", y="k", fixed=("p", "q"), log_scale=True),
}


def _set_title(ax: Axes, title: str, c: float, separator: str = "; ") -> None:
    """Set the title, followed by the fitted constant C if there is one."""
    if np.isfinite(c):
        title += f"{separator}$C$ = {numerals.in_report(c, 2)}"
    ax.set_title(title)


def _cell_edges(centres: np.ndarray, log_scale: bool) -> np.ndarray:
    """Return the edges of a heat map's cells along one axis, half-way between their centres."""
    x = np.log(centres) if log_scale else centres
    if len(x) == 1:
        edges = np.array([x[0] - 0.05, x[0] + 0.05])
    else:
        gaps = np.diff(x)
        edges = np.concatenate([[x[0] - gaps[0] / 2], x[:-1] + gaps / 2, [x[-1] + gaps[-1] / 2]])
    if log_scale:
        return np.exp(edges)
    return edges.clip(0, 1)  # The linear axes are probabilities.


def _draw_heat_map(
    ax: Axes, rows: pd.DataFrame, column: str, bounds: Sequence[Bound] = (), **colour_scale: Any
) -> QuadMesh:
    """Draw one column over the plane that these rows are on, with the bounds on top."""
    plane = _PLANES[rows.plane.iloc[0]]
    grid = rows.pivot(index=plane.y, columns=plane.x, values=column)
    x_edges = _cell_edges(grid.columns.to_numpy(float), plane.log_scale)
    y_edges = _cell_edges(grid.index.to_numpy(float), plane.log_scale)
    mesh = ax.pcolormesh(x_edges, y_edges, grid, **colour_scale)

    if plane.log_scale:
        ax.set(xscale="log", yscale="log")
        ticks_at(ax.xaxis, grid.columns, most=4)
        ticks_at(ax.yaxis, grid.index, most=12)
        x = np.geomspace(x_edges[0], x_edges[-1], _CONTOUR_POINTS)
        y = np.geomspace(y_edges[0], y_edges[-1], _CONTOUR_POINTS)
        # The y axis is k, which must be a whole number.
        y = np.unique(np.append(np.floor(y), np.ceil(y_edges[-1])).clip(1))
    else:
        x = np.linspace(x_edges[0], x_edges[-1], _CONTOUR_POINTS)
        y = np.linspace(y_edges[0], y_edges[-1], _CONTOUR_POINTS)
    # y becomes a column, so that x and y broadcast to the whole grid.
    parameters = rows.iloc[0][list(plane.fixed)].to_dict() | {plane.x: x, plane.y: y[:, None]}
    draw_bounds_on_map(ax, bounds, x, y, parameters)

    ax.set(xlabel=f"${plane.x}$", xlim=(x_edges[0], x_edges[-1]))
    ax.set(ylabel=f"${plane.y}$", ylim=(y_edges[0], y_edges[-1]))
    return mesh


def _draw_recovery_maps(
    fig: FigureBase, axes: Any, rates: pd.DataFrame, method: str, letters: list[str]
) -> None:
    """Draw one method's recovery rate over (p, q) and over (n, k), with a shared colour bar."""
    rates = rates[(rates.method == method) & (rates.plane != "line")]
    for ax, letter, (name, plane) in zip(axes, letters, _PLANES.items(), strict=True):
        rows = rates[rates.plane == name]
        c = fitted_constant(rows)
        mesh = _draw_heat_map(ax, rows, "rate", bounds_for(c), vmin=0, vmax=1)
        _set_title(ax, f"({letter}) {setting(rows, *plane.fixed)}", c)
    graph_counts = " or ".join(str(count) for count in sorted(set(rates.trials)))
    label = f"exact recovery by {METHOD_NAMES[method]}\n({graph_counts} graphs a cell)"
    fig.colorbar(mesh, ax=axes, label=label, pad=0.02)


def _draw_curve(ax: Axes, rows: pd.DataFrame, index: int, label: str) -> None:
    """Draw a rate against p, with its confidence intervals, in the style of series `index`."""
    rows = rows.sort_values("p")
    with_interval(ax, rows.p, rows.rate, rows.ci_low, rows.ci_high, label=label, **series(index))
    ax.set_xlabel("$p$")


def _draw_recovery_curves(fig: FigureBase, rates: pd.DataFrame) -> None:
    """Draw every method's recovery rate against p, in a panel for each k, lettered from (c)."""
    c = fitted_constant(rates[rates.method == "mst"])
    by_k = rates.groupby("k")
    panels = fig.subplots(1, by_k.ngroups, sharey=True, squeeze=False)[0]
    title_separator = "\n" if len(panels) > 2 else "; "  # Narrow panels need two lines.
    for position, (_, rows) in enumerate(by_k):
        ax = panels[position]
        for index, (method, name) in enumerate(METHOD_NAMES.items()):
            _draw_curve(ax, rows[rows.method == method], index, name)
        draw_bounds_on_curves(ax, bounds_for(c), rows)
        ax.set(xscale="log", xlim=(rows.p.min() / 1.1, min(rows.p.max() * 1.1, 1)))
        plain_log_ticks(ax.xaxis)
        letter = chr(ord("c") + position)
        _set_title(ax, f"({letter}) {setting(rows, 'n', 'k', 'q')}", c, title_separator)
        rate_axis(ax, "rate of exact recovery" if position == 0 else "")
    fig.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


@figure(
    reads=["recovery"],
    title="Exact recovery by Algorithm 1",
    caption=(
        "The share of graphs clustered without one mistake. Theorem 1.1 covers the hatched side of"
        " the solid line, for the least constant C that leaves out the spanning tree's failures."
        " Vu's bound and the information limit hold to the right of theirs."
    ),
    departs=(
        "Not in the paper, nor is k-means. In (b) the theorem's region shrinks as n grows, since"
        " log¹²n outgrows n below 160,000. Dense or small graphs can beat the information limit."
    ),
    size=(PAGE, 5.8),
)
def recovery(fig: FigureBase, rates: pd.DataFrame) -> pd.DataFrame:
    layout = fig.add_gridspec(2, 1)
    top = fig.add_subfigure(layout[0])
    bottom = fig.add_subfigure(layout[1])
    _draw_recovery_maps(top, top.subplots(1, 2), rates, "mst", letters=["a", "b"])
    _draw_recovery_curves(bottom, rates[rates.plane == "line"])
    return rates


@figure(
    reads=["recovery"],
    title="Exact recovery with other ways to cluster the embedding",
    caption="The graphs and lines of the recovery figure, for a threshold and for k-means.",
    departs="Not in the paper. Each panel has its own C.",
    size=(PAGE, 5.4),
)
def recovery_methods(fig: FigureBase, rates: pd.DataFrame) -> pd.DataFrame:
    above, below = fig.subplots(2, 2)
    _draw_recovery_maps(fig, above, rates, "threshold", letters=["a", "b"])
    _draw_recovery_maps(fig, below, rates, "kmeans", letters=["c", "d"])
    # Contours have no legend entries, so empty lines stand in for them.
    for bound in bounds_for(fitted_constant(rates)):
        below[0].plot([], [], **bound.style)
    fig.legend(loc="outside lower center", ncols=3)
    return rates[(rates.plane != "line") & (rates.method != "mst")]


def _draw_clear_cut_share(fig: FigureBase, ax: Axes, rows: pd.DataFrame) -> None:
    mesh = _draw_heat_map(ax, rows, "rate", vmin=0, vmax=1)
    fig.colorbar(mesh, ax=ax, label="share clear-cut", pad=0.03)


def _draw_clear_cut_shortfall(fig: FigureBase, ax: Axes, rows: pd.DataFrame) -> None:
    mesh = _draw_heat_map(ax, rows, "miss", norm="log", cmap=f"{COLOUR_MAP}_r")
    bar = fig.colorbar(mesh, ax=ax, label="factor short of clear-cut", pad=0.03)
    plain_log_ticks(bar.ax.yaxis)


def _draw_clear_cut_curves(ax: Axes, rates: pd.DataFrame) -> None:
    for index, (k, rows) in enumerate(rates.sort_values("p").groupby("k")):
        _draw_curve(ax, rows, index, f"$k$ = {k}")
        ax.plot(rows.p, rows.recovery_rate, ":", color=series(index)["color"], linewidth=1)
    # An empty line gives the dotted curves one entry in the legend.
    ax.plot([], [], ":", color=GREY, label="exact recovery")
    ax.set(title=setting(rates, "n", "q"), xlim=(0, 1))
    rate_axis(ax, "share clear-cut")


@figure(
    reads=["clear_cut", "recovery"],
    title="How often the embedding is clear-cut",
    caption=(
        "The proof shows that distances stay below Δ/4 inside clusters and exceed Δ across. Left"
        " and right, the share of graphs in which they do; middle, the median factor by which they"
        " miss. Dotted lines are exact recovery by the spanning tree."
    ),
    departs="Not in the paper. Δ = 0.8 (p − q)√(n/k), as in its proof.",
    size=(PAGE, 2.7),
)
def clear_cut(fig: FigureBase, rates: pd.DataFrame, recovered: pd.DataFrame) -> pd.DataFrame:
    left, middle, right = fig.subplots(1, 3)
    pq_rows = rates[rates.plane == "pq"]
    _draw_clear_cut_share(fig, left, pq_rows)
    left.set_title(setting(pq_rows, "n", "k"))

    nk_rows = rates[rates.plane == "nk"]
    if np.isfinite(nk_rows.miss).any():
        _draw_clear_cut_shortfall(fig, middle, nk_rows)
    else:  # No distance was measured.
        _draw_clear_cut_share(fig, middle, nk_rows)
    middle.set_title(setting(nk_rows, "p", "q"))

    # The two tables list the same cells in the same order.
    rates = rates.assign(recovery_rate=recovered.rate[recovered.method == "mst"].to_numpy())
    _draw_clear_cut_curves(right, rates[rates.plane == "line"])
    fig.legend(loc="outside lower right", ncols=4)
    return rates


@figure(
    reads=["conditions"],
    title="How far the conditions are from the simulated settings",
    caption=(
        "A mark for each condition at each simulated setting. Left, the factor by which it is met"
        " or missed. Right, the n from which it holds, if k, p and q stay fixed."
    ),
    departs="The unknown constants are set to C = 1 and C₀ = 3.",
    size=(PAGE, 3.0),
)
def conditions(fig: FigureBase, table: pd.DataFrame) -> pd.DataFrame:
    return condition_margins(fig, table)
