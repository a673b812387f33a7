"""A diagnosis as one figure: the chance of recovery, the margins, and the counts."""

import textwrap
import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter
from scipy.special import expit

from lowrank_audit.audit.conditions import Condition
from lowrank_audit.base.numerals import in_diagnosis
from lowrank_audit.data.diagnosis.common import Counts, Diagnosis, source
from lowrank_audit.data.diagnosis.placement import Placement, PredictedPlacement
from lowrank_audit.paper import style
from lowrank_audit.paper.drawing import legend_below, plain_log_ticks, rate_axis
from lowrank_audit.sbm.predictor import in_words

DECADES = 4  # a margin's bar stops here; its label gives the value
MARGINS = (0.01, 100)  # a graph further from the transition is drawn at the nearer end
PLAIN = FuncFormatter(lambda value, _: f"{value:g}")


def save_plot(diagnosis: Diagnosis, label: str, path: Path) -> None:
    """Where the theorem does not cover the problem, the held-out errors stand in its place."""
    uncovered = bool(diagnosis.outside) and not diagnosis.conditions
    with style.canvas(style.PAGE, 3.4 if uncovered else 5.6) as figure, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in another script
        broken = "; ".join(diagnosis.broken)
        heading = f"Breaks the model: {broken}" if broken else "No assumption broken"
        if uncovered:
            left, right = figure.subplots(1, 2)
            _errors(left, diagnosis.errors)
            _counts(right, diagnosis.counts, "a uniform sample")
            heading = diagnosis.verdict
        else:
            halves = figure.add_gridspec(2, height_ratios=[3, 2])
            top, bottom = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
            left, right = top.subplots(1, 2)
            if isinstance(diagnosis.placement, PredictedPlacement):
                _prediction(left, diagnosis.placement)
            else:
                _diagram(left, diagnosis.placement)
            _counts(right, diagnosis.counts, "a draw from the fitted model")
            _margins(bottom.subplots(), diagnosis.conditions)
        style.typeset_numbers(figure)
        lines = [
            textwrap.shorten("".join(c if c.isprintable() else " " for c in label), 100),
            *textwrap.wrap(heading, 95),
        ]
        figure.suptitle("\n".join(lines).strip(), x=0.01, ha="left", parse_math=False)
        style.save(figure, path)


def _errors(axes: Axes, errors: dict[str, float]) -> None:
    """The fit's error comes first, then those of trivial fills."""
    axes.set_title("(a) Error on held-out entries (RMSE)")
    if not errors:
        _blank(axes, "Too few entries to hold any out.")
        return
    colours = [style.BLUE] + [style.GREY] * (len(errors) - 1)
    names = [textwrap.fill(name, 16) for name in errors]
    bars = axes.barh(names, list(errors.values()), 0.6, color=colours)
    axes.bar_label(bars, list(map(in_diagnosis, errors.values())), padding=3)
    axes.margins(x=0.2)
    axes.invert_yaxis()


def _prediction(axes: Axes, placement: PredictedPlacement) -> None:
    prediction, cells = placement.prediction, placement.cells
    here = float(np.clip(placement.value, *MARGINS))
    margins = np.geomspace(min(here, 0.2) / 1.3, max(here, 5) * 1.3, 200)
    curve = expit(np.log(margins) / prediction.width)
    kind = "predicted" if prediction.tested else "extrapolated"
    axes.plot(margins, curve, color=style.INK, label=f"{kind} for {prediction.method} at this size")
    label = f"these data, {in_words(prediction.chance or 0)}"
    axes.axvline(here, color=style.RED, linestyle="--", label=label)
    if not cells.empty:
        rates, label = cells["successes"] / cells["trials"], cells["method"].iloc[0]
        label = f"{label}, simulated at n = {cells['n'].min():,} to {cells['n'].max():,}"
        axes.plot(cells["coordinate"], rates, "o", color=style.BLUE, alpha=0.4, label=label)
    axes.set_title("(a) Exact recovery under the fitted model")
    axes.set(xscale="log", xlabel=placement.axis, xlim=margins[[0, -1]])
    axes.set_ylabel("chance that every node is placed right")
    _rate_axes(axes)


def _diagram(axes: Axes, placement: Placement | None) -> None:
    axes.set_title("(a) On the measured recovery diagram")
    if placement is None or placement.cells.empty:
        _blank(axes, "No model could be fitted." if placement is None else "No diagram is at hand.")
        return
    cells = placement.cells
    rates = cells["successes"] / cells["trials"]
    axes.plot(
        cells["coordinate"], rates, "o", color=style.BLUE, alpha=0.5, label="simulated settings"
    )
    here = f"these data, {placement.value:.3g}"
    axes.axvline(placement.value, color=style.RED, linestyle="--", label=here)
    axes.set(xscale="log", xlabel=placement.axis)
    axes.set_ylabel(textwrap.fill(f"share of trials in which {placement.event}", 36))
    _rate_axes(axes)


def _rate_axes(axes: Axes) -> None:
    """Rates from 0 to 1 over a log axis, with the legend beneath."""
    rate_axis(axes, textwrap.fill(axes.get_ylabel(), 28))
    plain_log_ticks(axes.xaxis)
    legend_below(axes)


def _counts(axes: Axes, counts: Counts, model: str) -> None:
    axes.set_title(f"(b) {counts.what.capitalize()}, against the model")
    shares = np.linspace(0, 1, min(len(counts.data), 2000))
    for values, colour, line, name in (
        (counts.data, style.RED, "-", "these data"),
        (counts.model, style.BLUE, "--", model),
    ):
        axes.plot(100 * shares, np.quantile(values, shares), line, color=colour, label=name)
    axes.set(xlabel=f"{counts.each}, in increasing order (%)", ylabel=counts.what)
    axes.locator_params(axis="y", integer=True)
    if counts.data.max() > 20 * max(np.median(counts.data), 1):
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(PLAIN)
    axes.set_ylim(bottom=0)
    axes.legend(loc="best")


def _margins(axes: Axes, conditions: list[Condition]) -> None:
    axes.set_title("(c) Each condition's margin, with constants at 1")
    if not conditions:
        _blank(axes, "No model could be fitted.")
        return
    limit = 10.0**DECADES
    for row, condition in enumerate(conditions):
        end = float(np.clip(condition.margin, 1 / limit, limit))
        axes.barh(row, end - 1, 0.6, left=1, color=style.BLUE if condition.met else style.RED)
        axes.annotate(
            f"{'met' if condition.met else 'not met'}: {in_diagnosis(condition.margin)}",
            (1, row),
            (-4 if condition.met else 4, 0),
            textcoords="offset points",
            ha="right" if condition.met else "left",
            va="center",
        )
    axes.axvline(1, color=style.INK, linewidth=0.6)
    axes.set_yticks(range(len(conditions)), [f"{c.text}  [{source(c)}]" for c in conditions])
    axes.set(
        xscale="log", xlim=(1 / limit, limit), xlabel="factor to spare (bars are cut at the edge)"
    )
    axes.invert_yaxis()


def _blank(axes: Axes, reason: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center", color=style.GREY, transform=axes.transAxes)
