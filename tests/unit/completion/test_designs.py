"""The cells that each experiment's settings expand to."""

import math

import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.sections import leaves
from lowrank_audit.config.settings import DEFAULT, Config, read


def cells(name, **settings):
    return getattr(Config.load({"completion": {name: settings}}).completion, name).cells()


@pytest.mark.parametrize("paper", ["completion", "sbm", "explore"])
def test_no_default_of_the_yaml_is_repeated_in_python(paper):
    config = Config.load()
    for keys, _ in leaves(read(DEFAULT)[paper]):
        section = getattr(config, paper)
        for key in keys:
            assert type(section).model_fields[key].is_required(), keys
            section = getattr(section, key)


def test_a_fixed_np_gives_its_cells_beside_the_growing_ones():
    planned = cells("phase_two", n=[250, 2000], np=[20, 160], beta0=[1e-2, 1e-3], np_over_log2=1)
    for n in (250, 2000):
        samples = {round(cell["p"] * n, 6) for cell in planned if cell["n"] == n}
        assert samples == {20, 160, round(math.log(n) ** 2, 6)}
    assert {(cell["beta0"], cell["mu"]) for cell in planned} == {
        (1e-2, 1),
        (1e-3, 1),
        (1e-2, 2),
        (1e-2, 4),
    }


def test_each_edge_keeps_a_fixed_share_of_the_papers_limit():
    planned = cells("edges", n=[300, 3000], lam=4, eta=0.02, sample_power=0.5)
    shares = {
        "incoherent": lambda cell: cell["mu"] / math.log(cell["n"]),
        "noisy": lambda cell: cell["sigma"] / (4 / cell["n"] * math.sqrt(math.log(cell["n"]))),
        "large start": lambda cell: cell["beta0"] / (2 * cell["n"] ** -(0.5 / 4)),
        "noisy fixed start": lambda cell: cell["sigma"] / (4 / cell["n"] * cell["n"] ** 0.25),
    }
    assert [shares[cell["edge"]](cell) for cell in planned] == pytest.approx(
        [0.5, 0.5, 1, 0.25] * 2
    )


def test_the_fixed_start_has_one_logarithm_less_noise_than_the_appendix_allows():
    (cell,) = cells("fixed_start", n=10**4, lam=4, eta=0.02, sample_power=0.5)
    assert (cell["p"], cell["beta0"]) == pytest.approx((0.01, 0.2))
    assert cell["sigma"] == pytest.approx(4 * 10 / 10**4 / math.log(10**4))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("theorem", {"log_power": 22}, "p would be"),
        ("edges", {"mu_scale": 0.01}, "μ would be"),
        ("phase_one", {"np_over_log2": []}, "at least one value"),
        ("convergence", {"np_over_log2": 50}, "larger than 1"),
        ("fig3c", {"mu": 400}, "at most half"),
    ],
)
def test_an_impossible_design_is_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        cells(name, **settings)
