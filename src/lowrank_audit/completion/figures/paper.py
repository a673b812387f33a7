"""The paper's own figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lowrank_audit.drawing import mark_times, setting, with_interval
from lowrank_audit.pipeline.products import figure
from lowrank_audit.style import BLUE, COLOURS, COLUMN, GREEN, GREY, INK, ORANGE, PAGE, RED, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STEP = "iteration $t$"
ROOT_N = r"$T_{\sqrt{n}}$"


def _first_with_spread(trials: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The first trial, with the 10th and 90th percentile of all trials at each step."""
    drawn = trials.loc[trials.trial == 0, ["t", *names]].set_index("t")
    for suffix, share in (("low", 0.1), ("high", 0.9)):
        spread = trials.groupby("t")[names].quantile(share, interpolation="nearest")
        drawn = drawn.join(spread.add_suffix(f"_{suffix}"))
    return drawn.reset_index()


def _line(
    ax: Axes, drawn: pd.DataFrame, name: str, label: str, colour: str, dashes: str = "-"
) -> None:
    """One column against t on a log scale, with its spread if it has one. Zeros leave a gap."""
    drawn = drawn.where(drawn > 0).assign(t=drawn.t)
    ax.plot(drawn.t, drawn[name], dashes, color=colour, label=label)
    if f"{name}_low" in drawn:
        ax.fill_between(
            drawn.t,
            drawn[f"{name}_low"],
            drawn[f"{name}_high"],
            color=colour,
            alpha=0.15,
            linewidth=0,
        )
    ax.set(yscale="log", xlabel=STEP)
    ax.margins(x=0)


@figure(
    reads=["fig1_trials"],
    title="Figure 1: the fully observed sequence",
    caption=(
        "The part α along u grows by 1+ηλ a step while the rest, γ, stays flat; then α settles at"
        " √λ and γ decays. The marks are where (1+ηλ)ᵗ reaches √n, and the ends T2′ and T2 of Phase"
        " II's last two parts."
    ),
    departs="The paper gives no step size for this figure; ours is in the title.",
    size=(COLUMN, 3.0),
)
def fig1(fig: Figure, run: pd.DataFrame) -> pd.DataFrame:
    ax, drawn, first = fig.subplots(), run[["t", "alpha", "beta", "gamma"]], run.iloc[0]
    _line(ax, drawn, "alpha", r"$\alpha_t = |u^\top \tilde x|$", BLUE)
    _line(ax, drawn, "beta", r"$\beta_t = \Vert\tilde x\Vert_2$", ORANGE, "--")
    _line(ax, drawn, "gamma", r"$\gamma_t = \Vert\tilde x_\perp\Vert_2$", GREEN, "-.")
    mark_times(ax, {ROOT_N: first.T1_fixed_start, "$T_2'$": first.T2_prime, "$T_2$": first.T2})
    ax.set(ylabel="size", title=setting(run, "n", "lam", "beta0", "eta"))
    ax.legend(loc="center right", bbox_to_anchor=(1, 0.68))
    return drawn


@figure(
    reads=["fig2_trials"],
    title="Figure 2: the gaps between the sequences, measured",
    caption=(
        "(a) In Phase I the proxy x̂ leaves x̃ linearly in t, and x leaves x̂ by an amount β₀²"
        " times smaller. (b) The worst gap to a leave-one-out sequence, over all n of them, and its"
        " part along u⁽ˡ⁾. (c) Phase II in its three parts."
    ),
    departs=(
        "The paper's figure is a sketch. We measure one run with μ = 1, at a small p and a large np"
        " so that Phase I is long enough to see. T1 is the one without logarithms. The sketch has"
        " the two lines of (a) meet at T1, which needs the theorem's largest β₀; from that start"
        " there would be no T2′ at this n."
    ),
    size=(PAGE, 3.3),
)
def fig2(fig: Figure, trials: pd.DataFrame) -> pd.DataFrame:
    run = trials[trials.trial == 0]
    names = [
        "norm",
        "deviation",
        "proxy_to_full",
        "descent_to_proxy",
        "left_out_gap",
        "left_out_signal",
    ]
    drawn, first = run[["t", *names]], run.iloc[0]
    early, late = drawn[drawn.t <= first.T1_fixed_start], drawn[drawn.t >= first.T1_log_free]
    a, b, c = fig.subplots(1, 3)
    for ax, rows in ((a, early), (b, early), (c, late)):
        _line(ax, rows, "norm", r"$\Vert x\Vert_2$", INK)
    _line(a, early, "proxy_to_full", r"$\Vert\hat x - \tilde x\Vert_2$", BLUE, "--")
    _line(a, early, "descent_to_proxy", r"$\Vert x - \hat x\Vert_2$", ORANGE, "-.")
    _line(b, early, "left_out_gap", r"$\max_l \Vert x - x^{(l)}\Vert_2$", BLUE, "--")
    _line(b, early, "left_out_signal", r"$\max_l |u^{(l)\top}(x - x^{(l)})|$", ORANGE, "-.")
    _line(c, late, "deviation", r"$\Vert x - \tilde x\Vert_2$", BLUE, "--")
    times = {
        "$T_1$": first.T1_log_free,
        ROOT_N: first.T1_fixed_start,
        "$T_2'$": first.T2_prime,
        "$T_2$": first.T2,
    }
    for ax, title in (
        (a, "(a) Phase I: the proxy"),
        (b, "(b) Phase I: leaving one out"),
        (c, "(c) Phase II"),
    ):
        mark_times(ax, times)
        ax.set_title(title)
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25))
    a.set_ylabel("size")
    fig.suptitle(setting(run, "n", "p", "beta0", "sigma", "eta"), fontsize=8.5, x=0.01, ha="left")
    return drawn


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
def fig3a(fig: Figure, trials: pd.DataFrame) -> pd.DataFrame:
    ax, drawn, first = (
        fig.subplots(),
        _first_with_spread(trials, ["signal", "norm", "error"]),
        trials.iloc[0],
    )
    _line(ax, drawn, "signal", r"$|u^\top x|$", BLUE)
    _line(ax, drawn, "norm", r"$\Vert x\Vert_2$", ORANGE, "--")
    _line(ax, drawn, "error", r"$\Vert x \pm x^\star\Vert_2$", GREEN, "-.")
    if floor := first.sigma * np.sqrt(first.n / first.p / first.lam):
        ax.axhline(
            floor, color=GREY, linewidth=0.7, linestyle=":", label=r"$\sigma\sqrt{n/(p\lambda)}$"
        )
    mark_times(ax, {"$T_2$": first.T2})
    ax.set(ylabel="size", title=setting(trials, "n", "p", "sigma", "beta0", "eta"))
    ax.legend(loc="lower right")
    return drawn.assign(noise_floor=floor)


@figure(
    reads=["trajectory_trials"],
    title="Figure 3b: distance from the fully observed sequence",
    caption=(
        "The norms of x (solid) and of x − x̃ (dotted) in the run of Figure 3a. Bands span the 10th"
        " to 90th percentile of all trials."
    ),
    departs=(
        "The paper shows one trial and reports a gap throughout; the ledger says how often there is"
        " one."
    ),
    size=(COLUMN, 3.0),
)
def fig3b(fig: Figure, trials: pd.DataFrame) -> pd.DataFrame:
    ax, drawn = (
        fig.subplots(),
        _first_with_spread(trials, ["norm", "deviation", "norm_inf", "deviation_inf"]),
    )
    for suffix, order, colour in (("", "2", BLUE), ("_inf", r"\infty", RED)):
        _line(ax, drawn, f"norm{suffix}", rf"$\Vert x\Vert_{order}$", colour)
        _line(ax, drawn, f"deviation{suffix}", rf"$\Vert x - \tilde x\Vert_{order}$", colour, ":")
    mark_times(ax, {"$T_2$": trials.T2.iloc[0]})
    ax.set(ylabel="size", title=setting(trials, "n", "p", "sigma", "beta0", "eta"))
    ax.legend(loc="lower right")
    return drawn


@figure(
    reads=["fig3c"],
    title="Figure 3c: a smaller start ends nearer the truth",
    caption=(
        "The mean of ‖x ± x*‖₂ a fixed number of steps after t = log(√(λn)/β₀)/log(1+ηλ), with"
        " confidence intervals."
    ),
    departs=(
        "We round that t up. A trial's values of β₀ share one problem and one start direction, so"
        " the points of a line are paired."
    ),
    size=(COLUMN, 3.0),
)
def fig3c(fig: Figure, cells: pd.DataFrame) -> pd.DataFrame:
    ax = fig.subplots()
    for index, (p, rows) in enumerate(cells.sort_values("beta0").groupby("p")):
        label = f"$p$ = {p:g}" + (
            f" ({rows.diverged.sum()} diverged)" if rows.diverged.any() else ""
        )
        with_interval(
            ax, rows.beta0, rows.mean_error, rows.ci_low, rows.ci_high, label=label, **series(index)
        )
    title = (
        f"{setting(cells, 'n')}, {cells.trials.iloc[0]} trials, {cells.confidence.iloc[0] * 100:g}%"
        " intervals"
    )
    ax.set(
        xscale="log",
        xlabel=r"size of the start $\beta_0$",
        ylabel=r"mean $\Vert x \pm x^\star\Vert_2$",
        title=title,
    )
    ax.set_ylim(bottom=0)
    ax.legend(loc="upper left")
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
def fig4(fig: Figure, trials: pd.DataFrame) -> pd.DataFrame:
    eigenvalues = trials.eigenvalues.iloc[0].split()
    names = [f"sigma_{i}" for i in range(1, len(eigenvalues) + 1)]
    ax, drawn = fig.subplots(), _first_with_spread(trials, [*names, "error"])
    for i, value in enumerate(eigenvalues):
        label = rf"$\sigma_{i + 1}(X)$, $\lambda_{i + 1}$ = {float(value):g}"
        _line(ax, drawn, names[i], label, COLOURS[i], ("-", "--", "-.")[i % 3])
    _line(ax, drawn, "error", r"$\Vert X - X^\star\Vert_R$", INK, ":")
    ax.set(ylabel="size", title=setting(trials, "n", "p", "sigma", "beta0", "eta"))
    ax.legend(loc="lower right")
    return drawn
