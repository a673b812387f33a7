"""Trials that write files, run in several workers at once."""

import textwrap
from pathlib import Path

import numpy as np
import pytest

from lowrank_audit.paper import Trial
from lowrank_audit.pipeline.execution import batch, workers

DRAW = "x = trial.rng().random()\n"
WAYS = {
    "temporary folder": """
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, 'in').write_text(repr(x))
            subprocess.run('cat in > out', shell=True, check=True, cwd=folder)
            x = float(Path(folder, 'out').read_text())
    """,
    "beside the paper": """
        (HERE / 'in').write_text(repr(x))
        subprocess.run('sleep 0.02; cat in > out', shell=True, check=True, cwd=HERE)
        x = float((HERE / 'out').read_text())
    """,
    "written by the program alone": """
        subprocess.run(f'echo {x!r} > out; sleep 0.02; date +%N > {HERE}/log', shell=True)
        x = float(Path('out').read_text())
    """,
    "removed afterwards": """
        subprocess.run(f'echo {x!r} > out; sleep 0.02', shell=True, cwd=HERE)
        x = float((HERE / 'out').read_text())
        (HERE / 'out').unlink()
    """,
    "never seen by Python": """
        x = float(subprocess.check_output(f'echo {x!r} >a; sleep 0.02; cat a; rm a', shell=True))
    """,
    "a database that is there already": """
        import sqlite3
        with sqlite3.connect(HERE / 'runs.db') as database:
            database.execute('create table if not exists runs (x)')
            database.execute('insert into runs values (?)', [x])
    """,
    "a native writer, in later trials only": """
        if trial.number > 3:
            pd.DataFrame({'x': [x]}).to_parquet(HERE.parent / 'last.parquet')
            x = pd.read_parquet(HERE.parent / 'last.parquet').x[0]
    """,
    "joblib's memory": "x += design(n).sum()",
    "numba's cache folder": "os.environ['NUMBA_CACHE_DIR'] = str(HERE / 'nb')\nx += compiled()",
}
TOP = """
import tempfile, joblib
@joblib.Memory(HERE / 'cache', verbose=0).cache
def design(n):
    return np.zeros(n)
def zero():
    return 0
def compiled():
    import numba
    return numba.njit(cache=True)(zero)()
"""
QUICK = ("temporary folder", "beside the paper")


@pytest.mark.parametrize(
    "way", [way if way in QUICK else pytest.param(way, marks=pytest.mark.slow) for way in WAYS]
)
def test_each_trial_reads_back_its_own_draw_and_the_next_run_simulates_nothing(project, way):
    project.write("mine/log", "left by an earlier run")
    project.write("mine/runs.db", "")
    project.experiment(DRAW + textwrap.dedent(WAYS[way]) + "\nreturn {'x': x}", TOP)
    plan = project.plan(mine={"f": {"trials": 12}})
    (planned,) = plan.missing().values()
    batch.write(planned.path, plan.order_for(planned), workers.Options(processes=3))

    assert project.reason_to_simulate(replay=True) == ""
    expected = [Trial(plan.config.seed, "mine/f", number).rng().random() for number in range(12)]
    assert np.array_equal(project.trials(trials=12).x, expected)


def test_one_experiments_scratch_files_do_not_outdate_another(project):
    other = "@experiment()\ndef g(trial):\n    np.save(HERE / 'last.npy', trial.number)\n"
    project.experiment(DRAW + "return {'x': x}", end=f"{other}    return f.function(trial, 1)")
    project.trials()
    project.table("g_trials", cached=True, limits={"replay_seconds": 0})
    assert Path("mine/last.npy").exists()
    assert project.reason_to_simulate() == ""


def test_a_program_that_writes_nothing_is_not_run_twice(project):
    body = "print(trial.number, file=open('calls.log', 'a'))\n"
    body += "subprocess.run(['echo', 'a'], cwd=HERE)\n"
    project.experiment(body + DRAW + "return {'x': x}")
    project.plan()  # This makes the folder's __pycache__.
    project.write("calls.log", "")
    project.trials()
    assert Path("calls.log").read_text().split() == ["0", "1", "2"]
