"""Our reproductions of the paper's Figures 1 to 4, which the `plot` stage draws.

Each function gets the table that it `reads`, and returns the numbers that it drew, for the figure's
CSV file. `departs` says how our figure differs from the paper's. `setting` writes the named
parameters' values as text for a title, and `completion/glossary.py` explains the columns.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- σ (`sigma`) is the standard deviation of the noise in an entry.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- x is the iterate of gradient descent at step t, and ‖x ± x*‖ its distance from the nearer of x*
  and −x*.
- x̃, the fully observed sequence, is descent with every entry observed and no noise.
- x̂, the proxy, is descent with the gradient's cubic term replaced by ‖x̃‖²x̂, which is linear in x̂.
- x⁽ˡ⁾, a leave-one-out sequence, is descent with row and column l of the matrix fully observed and
  free of noise.
- u⁽ˡ⁾ is the top eigenvector of the matrix that x⁽ˡ⁾ descends on.
- μ (`mu`) is the incoherence n‖u‖∞², which is 1 if all entries of u have the same size.
- T1 is the last step of the proof's Phase I, in which the iterate is still small. The paper gives
  several forms of it. `T1_log_free` is the last t with (1+ηλ)ᵗ ≤ 1/√p, and `T1_fixed_start` the
  last with (1+ηλ)ᵗ ≤ √n.
- T2 is the last step of Phase II, by which the iterate has come near ±x*.
- T2′ (`T2_prime`) is the last step at which ‖x̃‖² is still below λ/(64 log n).
- In Figure 4 the rank is above 1, so the iterate is a matrix X, and σᵢ is its i-th singular value.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.figures.runs import draw_line, first_trial_with_bands, run_title
from lowrank_audit.paper import figure
from lowrank_audit.paper.drawing import (
    heading,
    legend_below,
    mark_diverged,
    mark_times,
    setting,
    with_interval,
)
from lowrank_audit.paper.style import (
    BLUE,
    COLOURS,
    COLUMN,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PAGE,
    RED,
    series,
)

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

ROOT_N = r"$T_{\sqrt{n}}$"  # The label of the step at which (1+ηλ)ᵗ reaches √n.


@figure(
    reads=["fig1_trials"],
    title="Figure 1: the fully observed sequence",
    caption=(
        "The part α along u grows by 1+ηλ a step while the rest, γ, stays flat; then α settles at"
        " √λ and γ decays. The first vertical line is where (1+ηλ)ᵗ reaches √n."
    ),
    departs="The paper gives no step size for this figure; ours is in the title.",
    size=(COLUMN, 3.0),
)
def fig1(fig: FigureBase, run: pd.DataFrame) -> pd.DataFrame:
    ax = fig.subplots()
    drawn = run[["t", "alpha", "beta", "gamma"]]
    first = run.iloc[0]
    draw_line(ax, drawn, "alpha", r"$\alpha_t = |u^\top \tilde x|$", BLUE)
    draw_line(ax, drawn, "beta", r"$\beta_t = \Vert\tilde x\Vert_2$", ORANGE, "--")
    draw_line(ax, drawn, "gamma", r"$\gamma_t = \Vert\tilde x_\perp\Vert_2$", GREEN, "-.")
    mark_times(ax, {ROOT_N: first.T1_fixed_start, "$T_2'$": first.T2_prime, "$T_2$": first.T2})
    ax.set(
        ylabel=r"norm of $\tilde x$ and of its two parts",
        title=setting(run, "n", "lam", "beta0", "eta"),
    )
    ax.legend(loc="center right", bbox_to_anchor=(1, 0.68))
    return drawn


@figure(
    reads=["fig2_trials"],
    title="Figure 2: the gaps between the sequences, measured",
    caption=(
        "One run. (a) The proxy x̂ drifts from x̃, while x stays far closer to x̂. (b) The worst"
        " gap to any of the n leave-one-out sequences, and its part along u⁽ˡ⁾. (c) Phase II's"
        " three parts."
    ),
    departs=(
        "The paper's figure is a sketch. Here μ = 1, p is small so that Phase I shows, and T1 has"
        " no logarithms. The lines of (a) would meet only from the theorem's largest β₀."
    ),
    size=(PAGE, 3.3),
)
def fig2(fig: FigureBase, trials: pd.DataFrame) -> pd.DataFrame:
    run = trials[trials.trial == 0]
    names = [
        "norm",
        "deviation",
        "proxy_to_full",
        "descent_to_proxy",
        "left_out_gap",
        "left_out_signal",
    ]
    first = run.iloc[0]
    # From the first step at which the run has diverged, its values become infinite and are not
    # drawn.
    has_diverged = diverged(run.norm, run.beta0, run.lam).cummax()
    drawn = run[names].mask(has_diverged, np.inf, axis=0)
    drawn.insert(0, "t", run.t)
    # Two of the paper's forms of T1 are used, so the two ranges overlap. The early one ends where
    # (1+ηλ)ᵗ reaches √n, and the late one begins where it reaches 1/√p.
    early = drawn[drawn.t <= first.T1_fixed_start]
    late = drawn[drawn.t >= first.T1_log_free]

    a, b, c = fig.subplots(1, 3)  # Named as the panels are.
    for ax, rows in ((a, early), (b, early), (c, late)):
        draw_line(ax, rows, "norm", r"$\Vert x\Vert_2$", INK)
    draw_line(a, early, "proxy_to_full", r"$\Vert\hat x - \tilde x\Vert_2$", BLUE, "--")
    draw_line(a, early, "descent_to_proxy", r"$\Vert x - \hat x\Vert_2$", ORANGE, "-.")
    draw_line(b, early, "left_out_gap", r"$\mathrm{max}_l\,\Vert x - x^{(l)}\Vert_2$", BLUE, "--")
    draw_line(
        b, early, "left_out_signal", r"$\mathrm{max}_l\,|u^{(l)\top}(x - x^{(l)})|$", ORANGE, "-."
    )
    draw_line(c, late, "deviation", r"$\Vert x - \tilde x\Vert_2$", BLUE, "--")

    times = {
        "$T_1$": first.T1_log_free,
        ROOT_N: first.T1_fixed_start,
        "$T_2'$": first.T2_prime,
        "$T_2$": first.T2,
    }
    for ax, name in (
        (a, "(a) Phase I: the proxy"),
        (b, "(b) Phase I: leaving one out"),
        (c, "(c) Phase II"),
    ):
        mark_times(ax, times)
        ax.set_title(name, y=1.1)
        legend_below(ax)
    a.set_ylabel("norm of $x$ and of each gap")
    ending = f"; the run diverged at t = {run.t[has_diverged].min()}" if has_diverged.any() else ""
    heading(fig, setting(run, "n", "p", "beta0", "sigma", "eta") + ending)
    return drawn.assign(diverged=has_diverged.astype(int))


@figure(
    reads=["trajectory_trials"],
    title="Figure 3a: one run of gradient descent",
    caption=(
        "The signal grows by 1+ηλ a step, and then the error falls to a floor set by the noise."
        " Lines are the first trial; bands span the 10th to 90th percentile of all trials."
    ),
    departs=(
        "The paper shows one trial. We show the first of the configured seed, not a chosen one,"
        " with the spread."
    ),
    size=(COLUMN, 3.0),
)
def fig3a(fig: FigureBase, trials: pd.DataFrame) -> pd.DataFrame:
    ax = fig.subplots()
    first = trials.iloc[0]
    drawn = first_trial_with_bands(trials, ["signal", "norm", "error"], first.lam)
    draw_line(ax, drawn, "signal", r"$|u^\top x|$", BLUE)
    draw_line(ax, drawn, "norm", r"$\Vert x\Vert_2$", ORANGE, "--")
    draw_line(ax, drawn, "error", r"$\Vert x \pm x^\star\Vert_2$", GREEN, "-.")
    # This is the error that the noise should leave.
    floor = first.sigma * np.sqrt(first.n / first.p / first.lam)
    if floor > 0:
        ax.axhline(
            floor, color=GREY, linewidth=0.7, linestyle=":", label=r"$\sigma\sqrt{n/(p\lambda)}$"
        )
    mark_times(ax, {"$T_2$": first.T2})
    ax.set(ylabel="signal, norm and error", title=run_title(trials, drawn))
    ax.legend(loc="lower right")
    return drawn.assign(noise_floor=floor)


@figure(
    reads=["trajectory_trials"],
    title="Figure 3b: distance from the fully observed sequence",
    caption=(
        "The norms of x (solid) and of x − x̃ (dotted) in the run of Figure 3a. Bands span the 10th"
        " to 90th percentile of all trials."
    ),
    departs="The paper shows one trial, with a gap throughout. Not every trial need have one.",
    size=(COLUMN, 3.0),
)
def fig3b(fig: FigureBase, trials: pd.DataFrame) -> pd.DataFrame:
    ax = fig.subplots()
    names = ["norm", "deviation", "norm_inf", "deviation_inf"]
    drawn = first_trial_with_bands(trials, names, trials.lam.iloc[0])
    for suffix, order, colour in (("", "2", BLUE), ("_inf", r"\infty", RED)):
        draw_line(ax, drawn, f"norm{suffix}", rf"$\Vert x\Vert_{order}$", colour)
        draw_line(
            ax, drawn, f"deviation{suffix}", rf"$\Vert x - \tilde x\Vert_{order}$", colour, ":"
        )
    mark_times(ax, {"$T_2$": trials.T2.iloc[0]})
    ax.set(ylabel=r"norm of $x$ and of its gap to $\tilde x$", title=run_title(trials, drawn))
    ax.legend(loc="lower right")
    return drawn


@figure(
    reads=["fig3c"],
    title="Figure 3c: a smaller start ends nearer the truth",
    caption=(
        "The mean error a fixed number of steps after t = log(√(λn)/β₀)/log(1+ηλ), with"
        " confidence intervals. A ring, if any, counts the runs that diverged, which the mean"
        " leaves out."
    ),
    departs=(
        "We round that t up. A trial's values of β₀ share one problem and one start direction, so"
        " the points of a line are paired."
    ),
    size=(COLUMN, 3.0),
)
def fig3c(fig: FigureBase, cells: pd.DataFrame) -> pd.DataFrame:
    ax = fig.subplots()
    for index, (p, rows) in enumerate(cells.sort_values("beta0").groupby("p")):
        # The columns that start with `rest_` leave out the trials that diverged.
        mean_and_interval = rows.rest_mean, rows.rest_low, rows.rest_high
        with_interval(ax, rows.beta0, *mean_and_interval, label=f"$p$ = {p:g}", **series(index))
    mark_diverged(ax, cells.beta0, cells.rest_mean, cells.diverged, "diverged, not in the mean")
    title = setting(cells, "n", "mu") if cells.mu.notna().all() else setting(cells, "n")
    title += f", {cells.trials.iloc[0]} trials, {cells.confidence.iloc[0] * 100:g}% intervals"
    ax.set(
        xscale="log",
        xlabel=r"norm of the start, $\beta_0$",
        ylabel=r"mean $\Vert x \pm x^\star\Vert_2$",
        title=title,
    )
    ax.margins(y=0.08)
    ax.set_ylim(bottom=0)
    ax.legend(loc="best")
    return cells


@figure(
    reads=["fig4_trials"],
    title="Figure 4: higher rank",
    caption=(
        "Each singular value of X grows at its own rate 1+ηλᵢ and settles at √λᵢ; then the error"
        " under the best rotation falls to the noise floor. Lines are the first trial; bands span"
        " the 10th to 90th percentile."
    ),
    departs=(
        "The paper does not say how the eigenvectors are drawn; ours are uniformly random and"
        " orthonormal."
    ),
    size=(COLUMN, 3.0),
)
def fig4(fig: FigureBase, trials: pd.DataFrame) -> pd.DataFrame:
    eigenvalues = trials.eigenvalues.iloc[0].split()
    names = [f"sigma_{i}" for i in range(1, len(eigenvalues) + 1)]
    drawn = first_trial_with_bands(trials, [*names, "error"], float(eigenvalues[0]))
    ax = fig.subplots()
    dashes = ["-", "--", "-."]
    for i, value in enumerate(eigenvalues):
        label = rf"$\sigma_{i + 1}(X)$, $\lambda_{i + 1}$ = {float(value):g}"
        draw_line(ax, drawn, names[i], label, COLOURS[i], dashes[i % len(dashes)])
    draw_line(ax, drawn, "error", r"$\Vert X - X^\star\Vert_R$", INK, ":")
    ax.set(ylabel="singular values and error", title=run_title(trials, drawn))
    ax.legend(loc="lower right")
    return drawn
