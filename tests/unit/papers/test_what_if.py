"""Lists for any setting, one key for a whole paper, the notebook's functions, and `diff`."""

import json

import pandas as pd
import pytest
from running import SMOKE

import lowrank_audit
from lowrank_audit.base.errors import InputError
from lowrank_audit.cli import differences
from lowrank_audit.config import variants
from lowrank_audit.config.sections import leaves
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper import catalogue, style
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.plan import make_plan
from lowrank_audit.stages import simulate
from lowrank_audit.stages.plot import drawn

SMALL = {"n": 60, "p": 0.3, "beta0": [0.1, 1e-3], "trials": 3}


def nested(keys, value):
    return {keys[0]: nested(keys[1:], value)} if keys else value


def test_every_number_of_every_experiment_takes_a_list():
    base, refused, tried = Config.load(SMOKE).model_dump(), [], 0
    for paper in base["papers"]:
        for keys, value in leaves(base[paper], (paper,)):
            if type(value) in (int, float) and keys[-1] != "trials":
                tried += 1
                own = {"papers": [paper], paper: base[paper]}
                if Config.load(own, nested(keys, [value])) != Config.load(own):
                    refused.append(keys)
    assert tried > 50
    assert refused == []


def test_a_variant_has_the_numbers_of_a_run_of_its_own():
    def table(eta):
        settings = Config.load({"completion": {"fig3c": SMALL | {"eta": eta}}})
        assert Config.load(settings.model_dump(mode="json")) == settings
        return compute_tables(settings, ["completion/fig3c"])["completion/fig3c"]

    both, alone = table([0.1, "5e-2"]), table(0.05)
    assert list(both.variant.unique()) == ["eta = 0.1", "eta = 0.05"]
    pd.testing.assert_frame_equal(
        both[both.eta == 0.05][alone.columns].reset_index(drop=True), alone
    )


@pytest.mark.parametrize(
    ("fig3c", "message"),
    [
        ({"eta": [0.1, -1]}, "completion.fig3c.eta: must be greater than 0"),
        ({"n": list(range(100, 113))}, "13 panels of each figure, over the limit of 12"),
        ({"trials": [1, 2]}, "completion.fig3c.trials"),
    ],
)
def test_a_bad_list_is_refused(fig3c, message):
    with pytest.raises(InputError, match=message):
        Config.load({"completion": {"fig3c": fig3c}})


def test_one_key_sets_a_whole_paper_and_an_experiments_own_key_wins():
    given = {"completion": {"all": {"eta": 0.05}, "fig4": {"eta": 0.02}}}
    wanted = make_plan(Config.load({"papers": ["completion"]}, given)).wanted
    steps = {name: {cell.get("eta", 0.05) for cell in one.cells} for name, one in wanted.items()}
    assert steps.pop("completion/fig4") == {0.02}
    assert set.union(*steps.values()) == {0.05}
    with pytest.raises(InputError, match=r"completion\.all: unknown key 'step'"):
        Config.load({"completion": {"all": {"step": 1}}})


def test_a_figure_has_a_panel_for_each_variant_and_says_what_changed():
    figure = lowrank_audit.plot("completion/fig3c", **SMALL, mu=[1, 8])
    assert [panel.get_suptitle() for panel in figure.subfigs] == ["mu = 1", "mu = 8"]
    assert "n = 60" in figure.get_supxlabel()
    assert "lam" not in figure.get_supxlabel()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert lowrank_audit.plot("completion/fig1").get_supxlabel() == ""


@pytest.mark.parametrize("plot", catalogue.figures(), ids=lambda plot: plot.id)
def test_every_figure_can_be_a_panel(smoke_run, plot):
    plain = [store.read(smoke_run / paths.table(name)) for name in plot.table_ids]
    twice = [variants.stacked(({"x": x}, table) for x in ("a", "b")) for table in plain]
    with drawn(plot, twice, "") as (_, numbers):
        alone = pd.read_csv(smoke_run / paths.figure(plot.id, "csv"))
        assert numbers.variant.value_counts().to_dict() == {
            "x = a": len(alone),
            "x = b": len(alone),
        }


def test_the_notebook_reuses_a_cache_and_otherwise_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = lowrank_audit.simulate("completion/fig3c", **SMALL)
    assert list(tmp_path.iterdir()) == []
    lowrank_audit.simulate("completion/fig3c", cache="run", **SMALL)
    monkeypatch.setattr(simulate, "simulate", None)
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


def test_diff_gives_the_config_then_the_verdicts_then_numbers_beyond_their_intervals(tmp_path):
    for name, seed, verdict, rates in (
        ("a", 1, "supported", [0.2, 0.5]),
        ("b", 2, "refuted", [0.9, 0.55]),
    ):
        rate = pd.Series(rates)
        cells = {
            "p": [0.1, 0.2],
            "trials": seed,
            "rate": rate,
            "ci_low": rate - 0.1,
            "ci_high": rate + 0.1,
        }
        store.write_csv(pd.DataFrame(cells), tmp_path / name / "figures/mine/rates.csv")
        row = {
            "id": ["mine.a"],
            "verdict": verdict,
            "measures": "m",
            "estimate": 1,
            "ci_low": 0,
            "ci_high": 2,
        }
        store.write_csv(pd.DataFrame(row), tmp_path / name / "figures/claims.csv")
        (tmp_path / name / "results/state").mkdir(parents=True)
        last = {"config": {"seed": seed, "label": "same"}, "code": {}}
        (tmp_path / name / "results/state/last-run.json").write_text(json.dumps(last))
    assert [
        line for line in differences.between(tmp_path / "a", tmp_path / "b") if line[:1] == " "
    ] == [
        "  seed: 1 → 2",
        "  mine.a: supported → refuted",
        "  mine/rates: p = 0.1: rate 0.2 (0.1 to 0.3) → 0.9 (0.8 to 1)",
    ]
