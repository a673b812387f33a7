"""Figures as people draw them: with pyplot or pandas, with a style at the top, and with jitter."""

import io

import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import style
from lowrank_audit.stages import plot

TABLE = pd.DataFrame({"n": [1, 2, 3], "z": [0.5, 0.1, 0.2]})
PYPLOT = "import matplotlib.pyplot as plt\n"


@pytest.fixture
def draw(project):
    """Draws a figure with this body, and returns it with its PNG."""

    def draw_figure(body, top="", table=TABLE, note=""):
        declaration = "@figure(reads=['f_trials'], title='T')\ndef picture(canvas, t):"
        project.experiment("...", PYPLOT + top, end=f"{declaration}\n    {body}\n    return t")
        project.plan()
        style.use(None)
        picture, papers_style = plot.load_with_style("lowrank_papers.mine.paper:picture")
        with plot.drawn(picture, [table], note, papers_style) as (figure, _):
            png = io.BytesIO()
            figure.savefig(png, dpi=30)
        return figure, png.getvalue()

    return draw_figure


@pytest.mark.parametrize("note", ["", "Changed from the default."])
@pytest.mark.parametrize(
    "body",
    [
        "plt.plot(t.n, t.z)",
        "plt.subplots()[1].plot(t.n, t.z)",
        "t.plot(x='n', y='z')",
        "t.z.plot()",
        "canvas.subplots(); plt.plot(t.n, t.z)",
    ],
)
def test_the_picture_has_what_was_drawn_with_pyplot_or_pandas(draw, body, note):
    figure, _ = draw(body, note=note)
    (axes,) = figure.axes
    assert list(axes.lines[0].get_ydata()) == list(TABLE.z)
    assert figure.get_supxlabel() == note


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "canvas.subplots().set(title='Errors')",
        "canvas.subplots().plot([], [])",
        "canvas.subplots().scatter([], [])",
        "plt.figure(); plt.plot(t.z); plt.close()",
    ],
)
def test_a_blank_figure_is_refused(draw, body):
    with pytest.raises(InputError, match="picture drew nothing"):
        draw(body)


def test_drawing_on_two_figures_is_refused(draw):
    with pytest.raises(InputError, match="draws on 2 figures"):
        draw("canvas.subplots().plot(t.z); t.plot(x='n', y='z')")


def test_each_variant_must_be_drawn_in_its_own_panel(draw):
    with pytest.raises(InputError, match="picture drew nothing"):
        draw("t.plot(x='n', y='z')", table=TABLE.assign(variant=["a", "a", "b"]))


def test_jitter_and_sampling_give_the_same_picture_in_every_run(draw):
    body = "plt.plot(t.sample(2).n + np.random.random(2), np.random.default_rng().random(2))"
    assert draw(body)[1] == draw(body)[1]


@pytest.mark.parametrize(
    "top", ["plt.rcParams['font.size'] = 10", "plt.style.use({'font.size': 10})"]
)
def test_a_style_at_the_top_applies_to_that_papers_figures_alone(draw, top):
    body = "plt.plot(t.z); plt.xlabel('n')"
    assert draw(body, top)[0].axes[0].xaxis.label.get_size() == 10
    assert draw(body)[0].axes[0].xaxis.label.get_size() == style.RC["font.size"]
