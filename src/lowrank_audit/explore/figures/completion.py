"""The figures of the three studies of matrix completion, for `snakemake explore`.

The `plot` stage gives each its study's two tables: the thresholds as `cells`, and the terms of the
fitted power laws as `law`. `explore/glossary.py` explains their columns. n is the size of the
matrix, np the mean number of samples in a row, μ the incoherence of the true vector, and β₀ the
norm of descent's start. η is the step size, and x* and M* are the true vector and matrix.

A *threshold* is the value of β₀ or np at which descent turns between failure and success. In the
study of rank r, κ is the condition number of M*, and the *surplus* is the number of columns that
the fitted factor has beyond r.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from lowrank_audit.explore.figures.common import KEY_TO_MARKS, csv_table, draw_groups, verdict_text
from lowrank_audit.paper import figure
from lowrank_audit.paper.drawing import legend_below, plain_log_ticks, ticks_at
from lowrank_audit.paper.style import GREY, INK, PAGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@figure(
    reads=["start_size", "start_size_law"],
    title="How small must the start be?",
    caption=(
        "The largest β₀ from which descent recovers x*. The grey band is the theorem's limit,"
        " without its constant, logarithms and μ. Above the dashed line the first step overshoots."
        + KEY_TO_MARKS
    ),
    departs=(
        "Not in the paper. There is no noise, and u has two sizes of entry, so that μ does not"
        " change with n."
    ),
    size=(PAGE, 5.8),
)
def start_size(fig: Figure, cells: pd.DataFrame, law: pd.DataFrame) -> pd.DataFrame:
    """A row of panels for each μ, with one column for scarce samples and one for ample ones.

    Scarce means the lower half of the values of np, and ample means the rest.
    """
    halves = cells.groupby("samples", sort=False)
    axes = fig.subplots(cells.mu.nunique(), len(halves), squeeze=False)
    for column, (samples, half) in zip(axes.T, halves, strict=True):
        for ax, (mu, rows) in zip(column, half.groupby("mu"), strict=True):
            draw_groups(ax, rows, x="n", by="np", name="$np$")
            _draw_start_limits(ax, rows)
            ax.set(xlabel="$n$", ylabel=r"largest $\beta_0$ that succeeds")
            ax.set_title(f"μ = {mu:g}, {samples} samples\n{verdict_text(rows)}")
            plain_log_ticks(ax.yaxis)
        legend_below(column[-1], ncols=3)
    return csv_table(law, point=cells)


def _draw_start_limits(ax: Axes, cells: pd.DataFrame) -> None:
    """Draw two limits on β₀: that of Theorem 3.1, and that beyond which the first step overshoots.

    The theorem's limit depends on np, so it is a band that spans the values of np.
    """
    theorem = cells.groupby("n").theorem
    low, high = theorem.min(), theorem.max()
    label = "$n^{-1/4}(np)^{1/4}$"
    ax.fill_between(low.index, low, high, color=GREY, alpha=0.2, lw=0, label=label)
    step_limit = cells.step_limit.iloc[0]
    ax.axhline(step_limit, color=INK, linestyle="--", linewidth=0.9, label=r"$\sqrt{2/\eta}$")


@figure(
    reads=["sample_size", "sample_size_law"],
    title="How many samples are really needed?",
    caption=(
        "The np from which descent gets every entry right. Below the dashed line some row usually"
        " goes unseen, and no method can recover it." + KEY_TO_MARKS
    ),
    departs=(
        "Not in the paper. There is no noise, the random start has β₀ = 1/n, and the spectral start"
        " is neither trimmed nor projected."
    ),
    size=(PAGE, 3.3),
)
def sample_size(fig: Figure, cells: pd.DataFrame, law: pd.DataFrame) -> pd.DataFrame:
    groups = cells.groupby("start")
    axes = fig.subplots(1, len(groups), squeeze=False, sharey=True)[0]
    for ax, (start, rows) in zip(axes, groups, strict=True):
        draw_groups(ax, rows, x="n", by="mu", name="μ")
        limit = rows.groupby("n").coverage_limit.first()
        ax.plot(limit, "--", color=INK, linewidth=0.9, label="every row seen")
        ax.set(xlabel="$n$", title=f"{start} start\n{verdict_text(rows)}")
    axes[0].set_ylabel("samples per row, $np$, at the threshold")
    plain_log_ticks(axes[-1].yaxis)
    fig.legend(*axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return csv_table(law, point=cells)


@figure(
    reads=["rank", "rank_law"],
    title="Samples needed at rank r",
    caption=(
        "The np from which descent recovers M*, by condition number κ, rank r and surplus"
        " columns. If n^(1+Θ(κ−1)) samples were needed, the first panel's lines would steepen with"
        " κ." + KEY_TO_MARKS
    ),
    departs=(
        "Not in the paper. There is no noise, β₀ = 1/n, the eigenvalues fall geometrically from 1"
        " to 1/κ, and the steps allowed grow with κ."
    ),
    size=(PAGE, 3.4),
)
def rank(fig: Figure, cells: pd.DataFrame, law: pd.DataFrame) -> pd.DataFrame:
    # There is a panel for each setting that the study varies, which the column `swept` names.
    names = {"kappa": "κ", "r": "$r$", "surplus": "surplus"}
    axes = fig.subplots(1, len(names), sharey=True)
    for ax, (swept, name) in zip(axes, names.items(), strict=True):
        rows = cells[cells.swept == swept]
        draw_groups(ax, rows, x="n", by=swept, name=name)
        ticks_at(ax.xaxis, rows.n, most=4)
        fixed = [f"{names[key]} = {rows[key].iloc[0]:g}" for key in names if key != swept]
        ax.set(xlabel="$n$", title=", ".join(fixed) + f"\n{verdict_text(rows, width=32)}")
        legend_below(ax, ncols=2)
    axes[0].set_ylabel("samples per row, $np$, at the threshold")
    plain_log_ticks(axes[-1].yaxis)
    return csv_table(law, point=cells)
