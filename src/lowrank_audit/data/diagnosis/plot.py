"""Draw a diagnosis as one figure, for --plot and for the workflow's report.

A *diagnosis* fits a paper's model to a user's graph or matrix, and says whether the paper's theorem
applies. Its *placement* puts the user's data on one axis with simulated cells, whose rates of
success make up the *recovery diagram*.

Panel (a) shows the chance of recovery. Panel (b) shows the nodes' degrees, or the numbers of
observed entries in the rows, beside the model's. Panel (c) shows the *margin* of each of the
theorem's conditions: the factor by which it holds (above 1) or fails (below 1).

`Result.write` calls `save_plot`. For a problem that the theorem does not cover, panel (a) shows the
fit's error on held-out entries, and there is no panel (c).
"""

import textwrap
import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from scipy.special import expit

from lowrank_audit.audit.conditions import Condition
from lowrank_audit.base.numerals import in_diagnosis
from lowrank_audit.data.diagnosis.common import Counts, Diagnosis, cite
from lowrank_audit.data.diagnosis.placement import Placement, PredictedPlacement
from lowrank_audit.paper import style
from lowrank_audit.paper.drawing import legend_below, plain_log_ticks, rate_axis
from lowrank_audit.sbm.predictor import in_words

# The figure's height, with one row of panels and with two.
ONE_ROW_INCHES = 3.4
TWO_ROWS_INCHES = 5.6
LONGEST_BAR = 1e4  # A margin's bar stops at this factor, and its label gives the true value.
# The limits of a graph's position in panel (a). A graph beyond them is drawn at the nearer one.
PREDICTION_RANGE = (0.01, 100)
MOST_QUANTILES = 2000  # the most points on each curve of panel (b)
LOG_SCALE_RATIO = 20  # Counts get a log axis if the largest is this many times the median.


def save_plot(diagnosis: Diagnosis, label: str, path: Path) -> None:
    """Save the figure, with `label` (such as the name of the user's file) in its title."""
    is_out_of_scope = bool(diagnosis.outside) and not diagnosis.conditions
    height = ONE_ROW_INCHES if is_out_of_scope else TWO_ROWS_INCHES
    with style.canvas(style.PAGE, height) as figure, warnings.catch_warnings():
        # The label may be in a writing system that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if is_out_of_scope:
            _draw_without_theory(figure, diagnosis)
            heading = diagnosis.verdict
        else:
            _draw_with_theory(figure, diagnosis)
            broken = "; ".join(diagnosis.broken)
            heading = f"Breaks the model: {broken}" if broken else "No assumption broken"
        style.typeset_numbers(figure)
        printable_label = "".join(char if char.isprintable() else " " for char in label)
        lines = [textwrap.shorten(printable_label, 100), *textwrap.wrap(heading, 95)]
        figure.suptitle("\n".join(lines).strip(), x=0.01, ha="left", parse_math=False)
        style.save(figure, path)


def _draw_with_theory(figure: Figure, diagnosis: Diagnosis) -> None:
    grid = figure.add_gridspec(2, height_ratios=[3, 2])
    top = figure.add_subfigure(grid[0])
    bottom = figure.add_subfigure(grid[1])
    left, right = top.subplots(1, 2)
    if isinstance(diagnosis.placement, PredictedPlacement):
        _draw_prediction(left, diagnosis.placement)
    else:
        _draw_recovery_diagram(left, diagnosis.placement)
    _draw_counts(right, diagnosis.counts, "a draw from the fitted model")
    _draw_margins(bottom.subplots(), diagnosis.conditions)


def _draw_without_theory(figure: Figure, diagnosis: Diagnosis) -> None:
    """Where the theorem does not cover the problem, show the held-out errors in its place."""
    left, right = figure.subplots(1, 2)
    _draw_errors(left, diagnosis.errors)
    _draw_counts(right, diagnosis.counts, "a uniform sample")


def _draw_errors(axes: Axes, errors: dict[str, float]) -> None:
    """Draw the fit's error, which comes first, in blue, and those of the baselines in grey."""
    axes.set_title("(a) Error on held-out entries (RMSE)")
    if not errors:
        _leave_blank(axes, "Too few entries to hold any out.")
        return
    colours = [style.BLUE] + [style.GREY] * (len(errors) - 1)
    names = [textwrap.fill(name, 16) for name in errors]
    bars = axes.barh(names, list(errors.values()), height=0.6, color=colours)
    axes.bar_label(bars, [in_diagnosis(error) for error in errors.values()], padding=3)
    axes.margins(x=0.2)
    axes.invert_yaxis()


def _draw_prediction(axes: Axes, placement: PredictedPlacement) -> None:
    """Draw a graph's predicted chance of recovery as a curve, with the simulations as points."""
    prediction, cells = placement.prediction, placement.cells
    position = float(np.clip(placement.value, *PREDICTION_RANGE))
    # The x axis is the predictor's margin: the graph's signal over what the method needs. It covers
    # 0.2 to 5, where the curve rises, and the user's graph, with a factor of 1.3 to spare at each
    # end.
    margins = np.geomspace(min(position, 0.2) / 1.3, max(position, 5) * 1.3, 200)
    # This is the formula of `sbm.predictor`: the log-odds of recovery are log(margin) / width.
    chances = expit(np.log(margins) / prediction.width)
    kind = "predicted" if prediction.tested else "extrapolated"
    label = f"{kind} for {prediction.method} at this size"
    axes.plot(margins, chances, color=style.INK, label=label)
    label = f"these data, {in_words(prediction.chance or 0)}"
    axes.axvline(position, color=style.RED, linestyle="--", label=label)
    if not cells.empty:
        rates = cells["successes"] / cells["trials"]
        method = cells["method"].iloc[0]
        label = f"{method}, simulated at n = {cells['n'].min():,} to {cells['n'].max():,}"
        axes.plot(cells["coordinate"], rates, "o", color=style.BLUE, alpha=0.4, label=label)
    axes.set_title("(a) Exact recovery under the fitted model")
    axes.set(xscale="log", xlabel=placement.axis, xlim=margins[[0, -1]])
    _finish_rate_panel(axes, "chance that every node is placed right")


def _draw_recovery_diagram(axes: Axes, placement: Placement | None) -> None:
    axes.set_title("(a) On the measured recovery diagram")
    if placement is None:
        _leave_blank(axes, "No model could be fitted.")
        return
    cells = placement.cells
    if cells.empty:
        _leave_blank(axes, "No diagram is at hand.")
        return
    rates = cells["successes"] / cells["trials"]
    axes.plot(
        cells["coordinate"], rates, "o", color=style.BLUE, alpha=0.5, label="simulated settings"
    )
    label = f"these data, {placement.value:.3g}"
    axes.axvline(placement.value, color=style.RED, linestyle="--", label=label)
    axes.set(xscale="log", xlabel=placement.axis)
    _finish_rate_panel(axes, f"share of trials in which {placement.event}")


def _finish_rate_panel(axes: Axes, y_label: str) -> None:
    rate_axis(axes, textwrap.fill(y_label, 28))
    plain_log_ticks(axes.xaxis)
    legend_below(axes)


def _draw_counts(axes: Axes, counts: Counts, model_label: str) -> None:
    """Draw the quantiles of the data's counts and of the model's."""
    axes.set_title(f"(b) {counts.quantity.capitalize()}, against the model")
    shares = np.linspace(0, 1, min(len(counts.data), MOST_QUANTILES))
    data_quantiles = np.quantile(counts.data, shares)
    model_quantiles = np.quantile(counts.model, shares)
    axes.plot(100 * shares, data_quantiles, "-", color=style.RED, label="these data")
    axes.plot(100 * shares, model_quantiles, "--", color=style.BLUE, label=model_label)
    axes.set(xlabel=f"{counts.units}, in increasing order (%)", ylabel=counts.quantity)
    axes.locator_params(axis="y", integer=True)
    if counts.data.max() > LOG_SCALE_RATIO * max(np.median(counts.data), 1):
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set_ylim(bottom=0)
    axes.legend(loc="best")


def _draw_margins(axes: Axes, conditions: list[Condition]) -> None:
    """Draw a bar from 1 to each condition's margin, with its label on the other side of 1."""
    axes.set_title("(c) Each condition's margin, with constants at 1")
    if not conditions:
        _leave_blank(axes, "No model could be fitted.")
        return
    limits = (1 / LONGEST_BAR, LONGEST_BAR)
    for row, condition in enumerate(conditions):
        end = float(np.clip(condition.margin, *limits))
        colour = style.BLUE if condition.met else style.RED
        axes.barh(row, end - 1, height=0.6, left=1, color=colour)
        axes.annotate(
            f"{'met' if condition.met else 'not met'}: {in_diagnosis(condition.margin)}",
            xy=(1, row),
            xytext=(-4 if condition.met else 4, 0),
            textcoords="offset points",
            ha="right" if condition.met else "left",
            va="center",
        )
    axes.axvline(1, color=style.INK, linewidth=0.6)
    names = [f"{condition.text}  [{cite(condition)}]" for condition in conditions]
    axes.set_yticks(range(len(conditions)), names)
    axes.set(xscale="log", xlim=limits, xlabel="factor to spare (bars are cut at the edge)")
    axes.invert_yaxis()


def _leave_blank(axes: Axes, reason: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center", color=style.GREY, transform=axes.transAxes)
