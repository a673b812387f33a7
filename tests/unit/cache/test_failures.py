"""A trial that fails is named, and the finished trials are kept."""

from pathlib import Path

import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline.execution import batch


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("1 / 0", r"paper\.py, line \d+: ZeroDivisionError"),
        ("sys.exit(0)", "SystemExit"),
        ("input()", "EOFError"),
        ("os.abort()", r"Its process died \(Aborted\)"),
    ],
)
def test_a_trial_that_raises_exits_waits_for_input_or_crashes(project, failure, cause):
    body = f"if (n, trial.number) == (3, 2): {failure}\nreturn {{'x': 1}}"
    project.experiment(body, settings="'n': [2, 3]")
    with pytest.raises(InputError, match=f"trial 2 at n = 3:\n.*{cause}"):
        project.trials()
    assert len(pd.read_parquet("results/raw/mine/f")) == 5


def test_finished_trials_are_saved_as_they_come_and_their_time_cuts_batches(project, monkeypatch):
    body = "time.sleep(0.6 * (trial.number < 2))\nassert trial.number < 2\nreturn {'x': 1}"
    project.experiment(body, "import time")
    monkeypatch.setattr(batch, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(InputError, match="trial 2"):
        project.trials(trials=10)
    assert len(list(Path("results/raw/mine/f").iterdir())) == 2
    missing = project.plan(mine={"f": {"trials": 402}}).missing().values()
    assert min(item.start for planned in missing for item in planned.work) == 2
    assert len(missing) >= 12  # 400 trials of 0.6 s, in batches of 20 s


@pytest.mark.parametrize(("steps", "count"), [("10**6", 5000), ("1", 10**8)])
def test_a_table_over_the_memory_limit_is_refused_after_one_trial(project, steps, count):
    project.experiment(f"assert trial.number == 0\nreturn {{'t': np.arange({steps}), 'x': 1.0}}")
    with pytest.raises(InputError, match=r"over limits\.job_memory_gb"):
        project.trials(trials=count, cached=False)


@pytest.mark.slow
def test_a_library_that_starts_a_thread_at_import_works_in_a_trial(project):
    """A forked worker would have the queue but not its thread, and hang as with polars."""
    top = """
    import queue, threading
    tasks, answers = queue.Queue(), queue.Queue()
    def serve():
        while True:
            answers.put(2 * tasks.get())
    threading.Thread(target=serve, daemon=True).start()
    """
    project.experiment("tasks.put(trial.number)\nreturn {'x': answers.get(timeout=20)}", top)
    assert list(project.trials(replay=True).x) == [0, 2, 4]
