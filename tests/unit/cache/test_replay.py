"""Running one trial again: after a batch, and before cached trials are used."""

from pathlib import Path

import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline import store

# No key sees the variable that another program reads.
UNSEEN = """
level = int(subprocess.check_output(['printenv', 'UNSEEN_LEVEL']))
return {'level': level, 'x': trial.rng(n=n).random()}
"""


def stored(key):
    return [store.metadata(path)[key] for path in Path("results/raw/mine/f").glob("*.parquet")]


def test_a_trial_that_changes_a_module_level_array_stops_the_run(project):
    body = "BASE[:] += trial.rng().normal(size=5)\nreturn {'power': np.mean(BASE**2), 'n': n}"
    project.experiment(body, "BASE = np.zeros(5)")
    with pytest.raises(InputError, match="trial 2 at n = 2 gave other values of power when"):
        project.trials(replay=True)
    assert project.reason_to_simulate() == "power did not repeat"


def test_declaring_a_running_time_keeps_the_trials_that_were_refused_for_it(project):
    project.experiment("return {'x': trial.rng().random(), 'at': time.time_ns()}", "import time")
    with pytest.raises(InputError, match=r"unrepeatable=\['at'\]"):
        project.trials(replay=True)
    project.edit("mine/paper.py", "@experiment()", "@experiment(unrepeatable=['at'])")
    assert project.reason_to_simulate(replay=True) == ""


def test_rows_of_every_type_match_their_replay(project):
    body = """
    rows = trial.rng().integers(1, 4)
    return {
        'x': np.repeat(trial.rng().random(len(n)), rows), 'flag': trial.number > 0 or None,
        'text': 'a' if trial.number == 0 else None, 'nan': np.nan, 'single': np.float32(0.1),
    }
    """
    project.experiment(body, settings="'n': [1, 2]", options="side_by_side='n'")
    project.trials(replay=True)
    assert stored("replay") == ["matched"]
    assert project.reason_to_simulate(replay=True) == ""


def test_an_unseen_change_rejects_also_the_trials_that_this_config_does_not_need(
    project, monkeypatch
):
    project.experiment(UNSEEN, settings="'n': [1]")
    monkeypatch.setenv("UNSEEN_LEVEL", "1")
    project.trials(replay=True)
    monkeypatch.setenv("UNSEEN_LEVEL", "2")
    assert project.reason_to_simulate() == ""
    assert "when it was replayed" in project.reason_to_simulate(replay=True)
    project.trials(replay=True, n=[2])
    assert set(project.trials(n=[1, 2]).level) == {2}


@pytest.mark.slow
def test_a_cached_trial_that_cannot_be_replayed_stops_the_run_and_is_kept(project, monkeypatch):
    project.experiment(UNSEEN)
    monkeypatch.setenv("UNSEEN_LEVEL", "1")
    project.trials(replay=True)
    monkeypatch.delenv("UNSEEN_LEVEL")
    with pytest.raises(InputError, match=r"(?s)could not be replayed.*replay_seconds to 0"):
        project.trials(replay=True)
    assert set(project.trials(replay=False).level) == {1}


def test_a_trial_over_the_time_limit_is_not_replayed(project):
    body = "print(n, file=open('calls', 'a'))\ntime.sleep(0.05)\nreturn {'x': trial.rng().random()}"
    project.experiment(body, "import time")
    for _ in range(2):
        project.table("f_trials", cached=True, limits={"replay_seconds": 0.01})
    assert stored("replay") == ["too slow"]
    assert Path("calls").read_text().split() == ["2"] * 3
