"""Numbers in figures are typeset, and a plot of evidence does not mislead."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from lowrank_audit.paper import figure, style
from lowrank_audit.report import plots
from lowrank_audit.stages.plot import drawn


def test_pythons_floats_are_typeset_in_a_strangers_figure_and_names_are_not():
    @figure(reads=["rows"], title="Any")
    def theirs(canvas, rows):
        ax = canvas.subplots()
        ax.plot(rows.x, rows.x, label=rf"$\beta={1e-9:g}$")
        ax.set(title=f"σ = {2e-5:g}, n={1e6:g}", xlabel="sample A1e-05, gene 2e5")
        ax.legend()
        return rows

    with drawn(theirs, [pd.DataFrame({"x": [1e-8, 3e-8]})], "") as (page, _):
        page.savefig(io.BytesIO(), format="svg")
        texts = {text.get_text() for text in page.findobj(Text)}
    assert {"σ = 2 × 10⁻⁵, n=10⁶", r"$\beta=10⁻⁹$", "sample A1e-05, gene 2e5"} <= texts
    assert "10^{" in page.axes[0].xaxis.get_offset_text().get_text()


def evidence(kind, y, claimed):
    points = pd.DataFrame({"panel": "n", "x": [10, 20], "y": y, "low": y, "high": y})
    with style.canvas(*plots.size(points)) as page:
        plots.draw(page, points.assign(claimed=claimed), "a quantity", kind)
    return page, page.axes[0]


@pytest.mark.parametrize(("y", "claimed"), [([0, 0], 0), ([0.2, 1], 0.1), ([0, 0.3], [4, 0.5])])
def test_a_failure_rates_axis_stays_between_0_and_1(y, claimed):
    _, ax = evidence("probability", y, claimed)
    places = np.array([*ax.get_yticks(), *ax.spines["left"].get_bounds()])
    assert ((places >= 0) & (places <= 1)).all()


def test_rounding_does_not_look_like_a_violation_and_a_violation_does():
    page, ax = evidence("exact", [4e-16, 1e-15], 0.0)
    assert ax.lines[0].get_ydata().tolist() == [0, 0]
    assert page.legends[0].get_texts()[0].get_text() == "measured, within 10⁻¹⁵"
    _, ax = evidence("exact", [1, 1.0003], 1.0)
    assert ax.lines[0].get_ydata()[1] > 1
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert len(set(labels)) == len(labels) > 1
