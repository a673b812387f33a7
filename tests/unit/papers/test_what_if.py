"""What-if runs from a notebook: variants, their figures, the cache and styles."""

import pandas as pd
import pytest

import lowrank_audit
from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper import style
from lowrank_audit.pipeline.execution import batch

SMALL = {"n": 60, "p": 0.3, "beta0": [0.1, 1e-3], "trials": 3}


def test_a_variant_has_the_numbers_of_a_run_of_its_own():
    def table(eta):
        settings = Config.load({"completion": {"fig3c": SMALL | {"eta": eta}}})
        assert Config.load(settings.model_dump(mode="json")) == settings
        return compute_tables(settings, ["completion/fig3c"])["completion/fig3c"]

    both = table([0.1, "5e-2"])
    alone = table(0.05)
    assert list(both.variant.unique()) == ["eta = 0.1", "eta = 0.05"]
    pd.testing.assert_frame_equal(
        both[both.eta == 0.05][alone.columns].reset_index(drop=True), alone
    )


def test_a_figure_has_a_panel_for_each_variant_and_says_what_changed():
    figure = lowrank_audit.plot("completion/fig3c", **SMALL, mu=[1, 8])
    assert [panel.get_suptitle() for panel in figure.subfigs] == ["mu = 1", "mu = 8"]
    assert "n = 60" in figure.get_supxlabel()
    assert "lam" not in figure.get_supxlabel()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert lowrank_audit.plot("completion/fig1").get_supxlabel() == ""


def test_the_notebook_reuses_a_cache_and_otherwise_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = lowrank_audit.simulate("completion/fig3c", **SMALL)
    assert list(tmp_path.iterdir()) == []
    lowrank_audit.simulate("completion/fig3c", cache="run", **SMALL)
    monkeypatch.setattr(batch, "write", None)  # Simulating again would now fail.
    cached = lowrank_audit.simulate("completion/fig3c", cache="run", **SMALL)
    pd.testing.assert_frame_equal(cached, plain)
    with pytest.raises(InputError, match="CPU hours"):
        lowrank_audit.simulate("completion/fig3c", trials=10**9)


def test_a_style_sets_the_font_and_the_width(tmp_path):
    (tmp_path / "journal.mplstyle").write_text("font.family: serif\nfigure.figsize: 3.3, 9")
    try:
        style.use(str(tmp_path / "journal.mplstyle"))
        with style.canvas(4.4, 3.0) as figure:
            assert figure.text(0, 0, "x").get_family() == ["serif"]
            assert figure.get_size_inches() == pytest.approx([3.3, 2.25])
        style.use("no-such-style")
        with pytest.raises(InputError, match="style: "), style.canvas():
            pass
    finally:
        style.use(None)
