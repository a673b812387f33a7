"""However a trial draws, trials are independent, and the same in every run and however split."""

import random
import sys

import numpy as np
import pandas as pd
import pytest

from lowrank_audit import simulate
from lowrank_audit.paper import Trial, loading

SLOW = pytest.mark.slow
POOL = """
import multiprocessing
def draw(_):
    return random.random() + np.random.random() + np.random.default_rng().random()
def pooled(method):
    with multiprocessing.get_context(method).Pool(4) as pool:
        return sum(pool.map(draw, range(3)))
"""
WAYS = [
    ("np.random.seed(0)", "np.random.normal()"),
    ("random.seed(0)", "random.random()"),
    ("", "np.random.default_rng().normal()"),
    ("rng = np.random.default_rng(0)", "rng.normal()"),
    ("rng = np.random.default_rng()", "rng.normal()"),
    ("rng = np.random.default_rng(0)", "rng.spawn(1)[0].normal()"),
    ("class Box:\n    own = random.Random(1)", "Box.own.random()"),
    ("def draw(state=np.random.RandomState(3)):\n    return state.randn()", "draw()"),
    ("import functools\nget = functools.cache(np.random.default_rng)", "get(0).normal()"),
    ("from scipy import stats\nnp.random.seed(0)", "stats.norm.rvs()"),
    (
        "from scipy.stats import qmc\nrng = np.random.default_rng(0)",
        "qmc.Sobol(1, rng=rng).random(1).item()",
    ),
    ("import numba\n@numba.njit\ndef draw():\n    return np.random.random()", "draw()"),
    (POOL, "pooled('fork')"),
    (POOL, "pooled('spawn')"),
]
QUICK_WAYS = (0, 2, 5)


@pytest.mark.parametrize(
    ("top", "draw"),
    [way if i in QUICK_WAYS else pytest.param(*way, marks=SLOW) for i, way in enumerate(WAYS)],
)
def test_added_trials_are_new_and_equal_those_of_a_cold_run(project, top, draw):
    project.experiment(f"return {{'x': {draw}}}", top, "'n': [1, 2]")
    project.trials(trials=1)
    split = project.trials(trials=3)
    assert split.x.nunique() == 6
    pd.testing.assert_frame_equal(split, simulate("./mine/f"), check_exact=True)


@pytest.mark.parametrize("draw", ["random.random()", "rng.spawn(1)[0].random()"])
def test_a_rare_draw_after_many_trials_is_seeded_too(project, draw):
    body = f"return {{'x': {draw} if trial.number % 299 == 298 else 0.0}}"
    project.experiment(body, "rng = np.random.default_rng(0)", options="discrete=True")
    project.trials(trials=290)
    pd.testing.assert_frame_equal(
        project.trials(trials=600), project.trials(False, False, trials=600)
    )


def test_a_draw_at_the_top_of_a_paper_is_the_same_wherever_it_is_imported(project):
    top = "THETA = np.random.normal() + random.random() + np.random.default_rng().normal()"
    project.experiment("return {'theta': THETA, 'x': trial.rng().random()}", top)
    in_a_worker = project.trials().theta[0]
    loading.unload("lowrank_papers.mine")
    random.random()
    project.plan()
    assert in_a_worker == sys.modules["lowrank_papers.mine.paper"].THETA


def test_the_order_of_a_set_of_strings_is_the_same_in_every_run(project, monkeypatch):
    body = "return {'order': ''.join(set('abcdefghij')), 'hash': hash('a'), 'x': trial.number}"
    project.experiment(body)
    tables = []
    for hash_seed in ("1", "2"):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        tables.append(simulate("./mine/f"))
    pd.testing.assert_frame_equal(*tables)


def test_the_callers_own_generator_goes_on_undisturbed(project):
    project.experiment("return {'x': random.random()}", "random.seed(5)")
    before = random.getstate()
    project.trials(cached=False)
    assert random.getstate() == before


def test_a_second_call_with_the_same_names_goes_on_with_the_stream():
    trial = Trial(1, "mine/f", 2)
    first, second = trial.rng(n=5).random(3), trial.rng(n=5).random(3)
    assert np.array_equal([*first, *second], Trial(1, "mine/f", 2).rng(n=5).random(6))


def test_numpy_values_name_the_same_stream_as_plain_ones_and_the_draws_are_the_releases():
    def first_draw(**problem):
        return Trial(1, "mine/f", 2).rng(**problem).random()

    assert first_draw(n=np.int64(5)) == first_draw(n=5) == 0.4911830824712268
    assert first_draw(x=np.array([1, 2]), b=np.True_) == first_draw(x=(1, 2), b=True)
