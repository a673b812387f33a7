"""Figures that the paper does not have: phase lengths, recovery rates, and its conditions' margins.

The `plot` stage draws each from the table of the same name in `tables.py`.

`setting` writes the named parameters' values as text for a title, and `series` gives the colour and
the marker of the i-th line.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- μ (`mu`) is the incoherence n‖u‖∞², which is 1 if all entries of the true unit vector u have one
  size.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- T1 is the last step of the proof's Phase I. T2 is the last step of Phase II, by which the iterate
  has come near ±x*.
- The paper has three forms of T1. Each is the last t with (1+ηλ)ᵗ under a threshold: 1/√p for
  `T1_log_free`, √n for `T1_fixed_start`, and √(μ⁴ log²¹n / p) for Lemma 5.1's own `T1`.
- T2′ (`T2_prime`) is the last step at which ‖x̃‖² is still below λ/(64 log n).
- T* (`T_star`) is Theorem 3.1's leading-order prediction of T2.
- x̃, the fully observed sequence, is descent with every entry observed and no noise.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lowrank_audit.paper import figure, numerals
from lowrank_audit.paper.drawing import (
    condition_margins,
    decade_ticks,
    legend_below,
    mark_diverged,
    plain_log_ticks,
    rate_axis,
    setting,
    ticks_at,
    with_interval,
)
from lowrank_audit.paper.style import GREY, INK, PAGE, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

LENGTH_LABELS = {
    "T2": "$T_2$",
    "T2_prime": "$T_2'$",
    "T1_fixed_start": "$T_1$, fixed start",
    "T1": "$T_1$, Lemma 5.1",
    "T1_log_free": "$T_1$, no logarithms",
}


def _draw_lengths(ax: Axes, rows: pd.DataFrame, x: pd.Series, label: str, title: str) -> None:
    """Draw each phase length against x: a line for its prediction, and marks for the real runs."""
    x = x.sort_values()
    rows = rows.loc[x.index]
    for index, (name, text) in enumerate(LENGTH_LABELS.items()):
        style = series(index)
        ax.plot(x, rows[name], color=style["color"], linewidth=1, label=text)
        median, low, high = rows[f"{name}_measured"], rows[f"{name}_low"], rows[f"{name}_high"]
        with_interval(ax, x, median, low, high, linestyle="", **style)
    mark_diverged(ax, x, rows.T2, rows.diverged)
    ax.plot(x, rows.T_star, ":", color=INK, linewidth=1, label=r"$T^\star$")
    ax.set(xscale="log", yscale="log", xlabel=label, ylabel="iterations", title=title)
    plain_log_ticks(ax.yaxis)


@figure(
    reads=["phase_lengths"],
    title="Phase lengths, predicted and measured",
    caption=(
        "Lines are the paper's definitions, from a typical start. Marks are medians of real runs,"
        " with bars from the 10th to the 90th percentile. In the shaded range Lemma 5.1's T1 comes"
        " after T2, which leaves Phase II empty."
    ),
    departs=(
        "A measured T1 is the last step before |uᵀx| has grown by the factor in its definition."
        " It has no mark if the signal settles first."
    ),
    size=(PAGE, 5.2),
)
def phase_lengths(fig: FigureBase, table: pd.DataFrame) -> pd.DataFrame:
    (a, b), (c, d) = fig.subplots(2, 2)  # These are the panels (a) to (d).
    # Each panel varies one of n, nβ₀ and η, and keeps the others as they are in the first cell.
    base = table.iloc[0]
    n_beta0 = table.n * table.beta0
    same_n = table.n == base.n
    same_eta = table.eta == base.eta
    same_start = np.isclose(n_beta0, n_beta0.iloc[0], rtol=1e-9, atol=0)
    start = f"β₀ = {n_beta0.iloc[0]:g}/n"

    # A cell with no trials has only predictions. Panel (d) shows those cells too.
    rows = table[same_eta & same_start & (table.trials > 0)]
    _draw_lengths(a, rows, rows.n, "$n$", f"(a) {start}, {setting(table, 'eta', 'p', 'mu')}")
    ticks_at(a.xaxis, rows.n)

    rows = table[same_n & same_eta]
    _draw_lengths(b, rows, rows.beta0, r"$\beta_0$", f"(b) {setting(table, 'n', 'eta')}")

    rows = table[same_n & same_start]
    _draw_lengths(c, rows, rows.eta, r"$\eta$", f"(c) {setting(table, 'n')}, {start}")
    ticks_at(c.xaxis, rows.eta)

    rows = table[same_eta & same_start]
    decades = np.log10(rows.n)
    _draw_lengths(d, rows, decades, "$n$", "(d) as (a), beyond what can be run")
    decade_ticks(d.xaxis)
    if rows.T1_after_T2.any():
        d.axvspan(
            decades.min(),
            decades[rows.T1_after_T2].max(),
            color=GREY,
            alpha=0.12,
            linewidth=0,
            label="$T_1$ after $T_2$",
        )
    fig.legend(*d.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return table


@figure(
    reads=["recovery"],
    title="Recovery rate against the sampling rate and the start",
    caption=(
        "The share of runs that end near ±x*, with confidence intervals. The usual spectral start"
        " is the baseline: dashed on the left, and alone on the right. Rings count the runs that"
        " diverged, which are failures."
    ),
    departs=(
        "Not in the paper. The spectral start has the same step size and no trimming, so this is"
        " not the best that it can do."
    ),
    size=(PAGE, 3.4),
)
def recovery(fig: FigureBase, rates: pd.DataFrame) -> pd.DataFrame:
    # The panels show the rate against p, against β₀, and for the spectral start, which has no β₀.
    by_p, by_start, baseline = fig.subplots(1, 3, sharey=True, width_ratios=[7, 7, 1.6])
    random = rates[rates.start == "random"]
    spectral = rates[rates.start == "spectral"].sort_values("p")

    def draw(ax: Axes, x: object, rows: pd.DataFrame, **style: object) -> None:
        with_interval(ax, x, rows.rate, rows.ci_low, rows.ci_high, **style)

    for index, (beta0, rows) in enumerate(random.sort_values("p").groupby("beta0")):
        label = rf"$\beta_0$ = {numerals.in_report(beta0)}"
        draw(by_p, rows.p, rows, label=label, **series(index))
    draw(by_p, spectral.p, spectral, label="spectral", color=INK, linestyle="--")
    for index, (p, rows) in enumerate(random.sort_values("beta0").groupby("p")):
        draw(by_start, rows.beta0, rows, label=f"$p$ = {p:g}", **series(index))
        draw(baseline, [index], spectral[spectral.p == p], **series(index))
    mark_diverged(by_p, rates.p, rates.rate, rates.diverged)
    mark_diverged(by_start, random.beta0, random.rate, random.diverged)

    success = (
        rf"$\Vert x \pm x^\star\Vert \leq {rates.success_error.iloc[0]:g}\,\Vert x^\star\Vert$"
    )
    by_p.set_xlabel("sampling rate $p$")
    rate_axis(by_p, f"share of runs with {success}")
    rate_axis(by_start, "")
    rate_axis(baseline, "")
    by_p.set_title(f"{setting(rates, 'n')}, {rates.trials.iloc[0]} trials a point")
    by_start.set(xscale="log", xlabel=r"norm of the start, $\beta_0$")
    baseline.set(xticks=[], xlabel="spectral", xlim=(-1, len(spectral)))
    for ax in (by_p, by_start):
        legend_below(ax, ncols=3)
    return rates


@figure(
    reads=["conditions"],
    title="How far the conditions are from the simulated settings",
    caption=(
        "A mark for each condition at each simulated setting. Left, the factor by which it is met"
        " or missed. Right, the n from which it holds, if p and μ stay fixed and β₀ and σ fall as"
        " 1/n."
    ),
    departs=(
        "Hidden constants are set to 1. Where u is Gaussian we put μ = 1, the value kindest to the"
        " theorem."
    ),
    size=(PAGE, 3.0),
)
def conditions(fig: FigureBase, table: pd.DataFrame) -> pd.DataFrame:
    return condition_margins(fig, table)
