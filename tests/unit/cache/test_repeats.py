"""Trials that repeat one another are refused, and trials that only coincide are not."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline.cache import repeats


def is_refused(values):
    rows = pd.DataFrame({"cell": 0, "trial": range(len(values)), "x": values})
    try:
        repeats.require_independent("mine/f", rows, ["x"], drew_afresh=True)
    except InputError:
        return True
    return False


@pytest.mark.parametrize(
    "body",
    [
        "np.random.seed(42)\nreturn {'x': np.random.normal() > 0}",
        "return {'x': np.random.default_rng(trial.seed).normal(size=3)}",
        "random.seed(n)\nreturn {'x': random.randrange(9)}",
        "trial.rng()\nreturn {'x': np.random.RandomState(1).normal()}",
        "return {'x': float(subprocess.check_output(['awk', 'BEGIN {srand(7); print rand()}']))}",
    ],
)
def test_a_fixed_seed_in_the_trial_or_in_its_program_is_refused(project, body):
    project.experiment(body, settings="'n': [1, 2]")
    with pytest.raises(InputError, match="not independent: all its trials at a setting"):
        project.trials(cached=False)
    assert project.trials(cached=False, trials=1).trial.max() == 0


def test_a_running_time_does_not_hide_a_fixed_seed(project):
    body = "random.seed(1)\nreturn {'x': random.random(), 'at': time.time_ns()}"
    project.experiment(body, "import time", options="unrepeatable=['at']")
    with pytest.raises(InputError, match="not independent"):
        project.trials(cached=False)


def test_a_generator_outside_python_that_starts_alike_in_each_job_is_refused(project):
    project.experiment("return {'x': ctypes.CDLL(None).rand()}", "import ctypes")
    project.trials(trials=30)
    with pytest.raises(InputError, match="a long run of its trials comes twice"):
        project.trials(trials=60)


def test_seeds_from_a_small_range_are_refused_unless_the_outcome_is_declared_discrete(project):
    body = "return {'x': np.random.default_rng(trial.rng().integers(100)).normal()}"
    project.experiment(body)
    with pytest.raises(InputError, match="1500 trials at one setting hold only 100 distinct"):
        project.trials(cached=False, trials=1500)
    project.experiment(body, options="discrete=True")
    assert len(project.trials(cached=False, trials=1500)) == 1500


def test_a_deterministic_experiment_runs_once_and_is_judged_without_an_interval(project):
    claim = "Claim(id='mine.c', statement='.', source='stated', table='f_trials', check=check)"
    end = f"check = Mean('x', at_most=1)\nCLAIMS = [{claim}]"
    project.experiment("return {'x': 1 / n}", "", "'n': [2, 3]", "deterministic=True", end)
    assert list(project.trials(cached=False).trial) == [0, 0]
    assert project.ledger().deterministic["mine.c"]


@pytest.mark.parametrize(
    "body",
    [
        "return {'x': np.random.random() < 2}",
        "return {'x': trial.rng().random() < 2, 'share': 1.0, 'residual': 1e-16}",
        "return {'x': np.random.default_rng().random() < 2}",
        "return {'x': np.random.random() < 0.02, 'die': random.randrange(2)}",
        "design = np.random.default_rng(0).normal()\nreturn {'x': design + np.random.normal()}",
        "np.random.seed(trial.number)\nreturn {'x': np.random.random() < 2}",
    ],
)
def test_outcomes_that_only_coincide_are_not_refused(project, body):
    project.experiment(body)
    assert len(project.trials(cached=False, trials=500)) == 500


DISCRETE_LAWS = {
    "share": lambda rng, n, size: rng.binomial(n, 0.3, size) / n,
    "standardised": lambda rng, n, size: (rng.binomial(n, 0.3, size) - 0.3 * n) / np.sqrt(n),
    "distance": lambda rng, n, size: abs(rng.binomial(n, 1 / np.e, size) / n - 1 / np.e),
    "square": lambda rng, n, size: (rng.poisson(n, size) - n) ** 2 / n,
    "logarithm": lambda rng, n, size: np.log(rng.integers(1, n, size)),
    "reciprocal": lambda rng, n, size: 1 / rng.geometric(1 / n, size),
    "ratio": lambda rng, n, size: rng.poisson(n, size) / (1 + rng.poisson(n, size)),
    "mostly zero": lambda rng, n, size: rng.normal(size=size) * (rng.random(size) < 1 / n),
}


@pytest.mark.parametrize("law", DISCRETE_LAWS)
def test_independent_counts_and_functions_of_them_are_not_refused(law):
    rng = np.random.default_rng(0)
    designs = [(n, size) for n in (5, 20, 100, 1000, 10_000) for size in (20, 100, 400, 4000)]
    assert [(n, size) for n, size in designs if is_refused(DISCRETE_LAWS[law](rng, n, size))] == []


@pytest.mark.parametrize(("seeds", "trials"), [(50, 200), (100, 4000), (1000, 4000)])
def test_a_continuous_outcome_from_few_seeds_is_refused(seeds, trials):
    rng = np.random.default_rng(0)
    for law in (rng.normal, rng.exponential, rng.uniform):
        assert is_refused(law(size=seeds)[rng.integers(seeds, size=trials)])
