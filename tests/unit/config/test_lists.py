"""What-if lists for any setting, and the key `all` for a whole paper."""

import pickle

import pandas as pd
import pytest
from running import SMOKE

from lowrank_audit.base.errors import InputError
from lowrank_audit.config import variants
from lowrank_audit.config.sections import leaves
from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline.plan import make_plan


def overlay_at(keys, value):
    for key in reversed(keys):
        value = {key: value}
    return value


def test_every_number_of_every_experiment_takes_a_list():
    smoke = Config.load(SMOKE).model_dump()
    tried = 0
    for paper in smoke["papers"]:
        one_paper = {"papers": [paper], paper: smoke[paper]}
        expected = Config.load(one_paper)
        for keys, value in leaves(smoke[paper], (paper,)):
            if type(value) in (int, float) and keys[-1] != "trials":
                assert Config.load(one_paper, overlay_at(keys, [value])) == expected, keys
                tried += 1
    assert tried > 50


def test_two_spellings_of_a_value_are_one_variant_and_a_pickle_keeps_the_lists():
    config = Config.load({"completion": {"fig3c": {"eta": [0.1, 0.05, "5e-2"]}}})
    for copy in (config, pickle.loads(pickle.dumps(config))):
        assert [variant.grid.eta for variant in copy.variants("completion", "fig3c")] == [0.1, 0.05]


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
    overlay = {
        "papers": ["completion"],
        "completion": {"all": {"eta": 0.05}, "fig4": {"eta": 0.02}},
    }
    step_sizes = {
        name: {cell.get("eta", 0.05) for cell in wanted.cells}
        for name, wanted in make_plan(Config.load(overlay)).wanted.items()
    }
    assert step_sizes.pop("completion/fig4") == {0.02}
    assert set.union(*step_sizes.values()) == {0.05}


def test_an_unknown_key_under_all_is_refused():
    with pytest.raises(InputError, match=r"completion\.all: unknown key 'step'"):
        Config.load({"completion": {"all": {"step": 1}}})


def test_tables_with_different_variants_make_a_panel_for_each_combination():
    table = pd.DataFrame({"y": [1.0]})
    by_eta = variants.stacked([({"eta": 0.1}, table), ({"eta": 0.2}, 2 * table)])
    by_mu = variants.stacked([({"mu": 1}, table), ({"mu": 8}, 8 * table)])
    panels = variants.panels([by_eta, by_mu, by_eta, table])
    assert {title: [part.y.item() for part in parts] for title, parts in panels.items()} == {
        "eta = 0.1; mu = 1": [1, 1, 1, 1],
        "eta = 0.1; mu = 8": [1, 8, 1, 1],
        "eta = 0.2; mu = 1": [2, 1, 2, 1],
        "eta = 0.2; mu = 8": [2, 8, 2, 1],
    }
