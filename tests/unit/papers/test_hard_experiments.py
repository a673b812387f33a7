"""Experiments as researchers write them, run in this process: draws, the cache, grids, columns.

The numbers are those of the hard inputs. tests/integration/workflow/test_scenarios.py has the rest.
"""

import ctypes
import random
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lowrank_audit import simulate
from lowrank_audit.audit.values import evaluate
from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import Trial
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache import trials
from lowrank_audit.pipeline.plan import make_plan

HEAD = """\
import random, sys
from pathlib import Path
import numpy as np
from lowrank_audit.paper import Claim, Exact, Paper, experiment, figure
HERE = Path(__file__).parent
"""


@pytest.fixture
def paper(write, own_imports):
    """Writes a paper whose experiment `f` has this body, after the lines `top`."""

    def paper(body, top="", settings="'n': 2", end=""):
        text = f"{HEAD}{textwrap.dedent(top)}\nPAPER = Paper(settings={{'f': {{{settings}}}}})\n"
        text += "@experiment()\ndef f(trial, n, **others):\n"
        return write("mine/paper.py", f"{text}{textwrap.indent(body, '    ')}\n{end}\n")

    return paper


def run(**settings):
    return simulate("./mine/f", cache=".", **{"trials": 3} | settings)


def why():
    """Why the trials of `run` would be simulated again; nothing if they would not."""
    plan = make_plan(Config.load({"papers": ["./mine"], "mine": {"f": {"trials": 3}}}))
    return trials.why_again(plan.wanted["mine/f"]) if plan.missing() else ""


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("np.random.seed(0)", "np.random.normal()"),
        ("random.seed(0)", "random.random()"),
        ("from scipy import stats\nnp.random.seed(0)", "stats.norm.rvs()"),
        ("rng = np.random.default_rng(0)", "rng.normal()"),
        ("class Box:\n    own = random.Random(1)", "Box.own.random()"),
        ("def draw(state=np.random.RandomState(3)):\n    return state.randn()", "draw()"),
        ("import functools\nget = functools.cache(np.random.default_rng)", "get(0).normal()"),
        ("import numba\n@numba.njit\ndef draw():\n    return np.random.random()", "draw()"),
    ],
)
def test_35_36_trials_are_independent_and_the_same_however_they_are_split(paper, top, draw):
    file = paper(f"return {{'x': {draw}}}", top, "'n': [1, 2]")
    run(trials=2)
    file.touch()  # imported afresh, as in another job
    split = run(trials=5)
    file.touch()
    assert split.x.nunique() == 10
    pd.testing.assert_frame_equal(split, simulate("./mine/f", trials=5))


def test_35_a_rare_draw_after_many_trials_is_seeded_too(paper):
    paper("return {'x': random.random() if trial.number % 299 == 298 else 0.0}")
    run(trials=290)
    pd.testing.assert_frame_equal(run(trials=600), simulate("./mine/f", trials=600))


def test_35_the_callers_own_generator_goes_on_undisturbed(paper):
    paper("return {'x': random.random()}")
    before = random.getstate()
    run()
    assert random.getstate() == before


@pytest.mark.parametrize(
    "body",
    [
        "np.random.seed(42)\nreturn {'x': np.random.normal() > 0}",
        "own = np.random.default_rng(trial.seed)\nreturn {'x': own.normal(size=3)}",
        "random.seed(n)\nreturn {'x': random.random(), 'seconds': __import__('time').time()}",
    ],
)
def test_36_a_seed_inside_the_trial_is_named(paper, body):
    paper(body)
    with pytest.raises(InputError, match=r"not independent.*paper\.py, line 10"):
        run()
    assert run(trials=1).trial.max() == 0


def test_36_a_generator_outside_python_that_starts_alike_in_each_job(paper):
    paper("return {'x': ctypes.CDLL(None).rand()}", "import ctypes")
    ctypes.CDLL(None).srand(1)
    run(trials=30)
    ctypes.CDLL(None).srand(1)
    with pytest.raises(InputError, match="not independent"):
        run(trials=60)


@pytest.mark.parametrize(
    "body",
    [
        "return {'x': np.random.random() < 2}",
        "return {'x': np.random.random() < 0.02, 'die': random.randrange(2)}",
        "design = np.random.default_rng(0).normal()\nreturn {'x': design + np.random.normal()}",
        "np.random.seed(trial.number)\nreturn {'x': np.random.random() < 2}",
    ],
)
def test_36_outcomes_that_only_coincide_are_not_refused(paper, body):
    paper(body)
    assert len(run(trials=500)) == 500


@pytest.mark.parametrize(
    ("top", "read"),
    [
        ("", "np.loadtxt(HERE / 'data.csv', skiprows=1)"),
        ("import pandas as pd\nDATA = pd.read_csv(HERE / 'data.csv')", "DATA.x[0]"),
        ("from pyarrow import csv", "csv.read_csv(str(HERE / 'data.csv'))['x'][0].as_py()"),
        ("import subprocess", "int(subprocess.check_output(['tail', '-1', HERE / 'data.csv']))"),
    ],
)
def test_37_a_data_file_counts_and_prose_does_not(paper, write, top, read):
    paper(f"return {{'x': {read}}}", top, end="TEXT = (HERE / 'main.tex').read_text()")
    write("mine/data.csv", "x\n1\n"), write("mine/main.tex", "a")
    assert list(run().x) == [1] * 3
    for name in ("main.tex", "main.aux", "notes.md"):
        write(f"mine/{name}", "b")
    assert why() == ""
    write("mine/data.csv", "x\n2\n")
    assert why() == "mine/data.csv changed"
    assert list(run().x) == [2] * 3
    write("mine/data.csv", "x\n1\n")
    assert why() == ""
    assert list(run().x) == [1] * 3


def test_37_a_new_file_in_a_listed_folder_counts_and_a_trials_own_output_does_not(paper, write):
    body = "np.save(HERE / 'last.npy', n)\nback = np.load(HERE / 'last.npy')\n"
    paper(body + "return {'x': len(list(HERE.glob('in/*.csv')))}", end="A = open(HERE / 'b').name")
    write("mine/in/a.csv", ""), write("mine/b", "")
    run()
    write("mine/last.npy", ""), write("mine/b", "only a figure's")
    assert why() == ""
    write("mine/in/b.csv", "")
    assert list(run().x) == [2] * 3


BY_PATH = """
from importlib import util
spec = util.spec_from_file_location("any", HERE.parent / "lib/helper.py")
helper = util.module_from_spec(spec)
spec.loader.exec_module(helper)
"""
ON_PATH = "import importlib\nsys.path.insert(0, str(HERE.parent / 'lib'))\n"


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (BY_PATH, "x = helper.value()"),
        (ON_PATH, "x = importlib.import_module('help' + 'er').value()"),
        (ON_PATH + "import helper", "x = getattr(helper, 'val' + 'ue')()"),
        (ON_PATH + "from helper import *", "x = value()"),
        (ON_PATH, "from helper import value as v\nx = v()"),
        ("exec((HERE.parent / 'lib/helper.py').read_text())", "x = value()"),
    ],
)
def test_38_45_a_helper_counts_however_it_is_loaded(paper, write, top, body):
    paper(body + "\nreturn {'x': x}", top)
    write("lib/helper.py", "SCALE = 1\ndef value():\n    return SCALE\n")
    assert list(run().x) == [1] * 3
    edit("lib/helper.py", "= 1", "= 2")
    assert "helper.py changed" in why()
    assert list(run().x) == [2] * 3


def test_38_the_callee_of_a_function_in_numbas_cache(paper, write):
    top = (
        "from numba import njit\nfrom .inner import g\n@njit(cache=True)\ndef h():\n    return g()"
    )
    paper("return {'x': h()}", top)
    write("mine/inner.py", "from numba import njit\n@njit\ndef g():\n    return 1")
    assert run().x[0] == 1
    edit("mine/inner.py", "1", "2")
    assert run().x[0] == 2


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_38_a_compiled_extension(paper, write):
    def build(number):
        write(
            "lib/fast.c",
            '#include <Python.h>\nstatic PyModuleDef d = {PyModuleDef_HEAD_INIT, "fast", 0, -1};\n'
            "PyMODINIT_FUNC PyInit_fast(void) { PyObject *m = PyModule_Create(&d);"
            f' PyModule_AddIntConstant(m, "X", {number}); return m; }}',
        )
        headers = f"-I{sysconfig.get_path('include')}"
        subprocess.run(["cc", "-shared", "-fPIC", headers, "lib/fast.c", "-o", "lib/fast.so"])

    paper("return {'x': fast.X}", ON_PATH + "import fast")
    build(1)
    assert run().x[0] == 1
    build(2)
    assert why() == "lib/fast.so changed"
    with pytest.raises(InputError, match="restart Python"):  # which cannot load it again
        run()
    del sys.modules["fast"]


def test_39_an_edit_during_the_trials_does_not_enter_the_cache(paper, write):
    body = "(HERE / 'model.py').write_text('SCALE = 2')\nreturn {'x': SCALE}"
    paper(body, "from .model import SCALE")
    write("mine/model.py", "SCALE = 1")
    assert list(run().x) == [1] * 3
    assert why() == "`SCALE` in model.py changed"
    assert list(run().x) == [2] * 3


TOP = """
from .shared import SCALE, TOLERANCE
LEVEL = 2 * np.sqrt(SCALE)
def scaled(x):
    "Twice."
    return SCALE * x
def claim(n):
    return Claim(id=f"mine.c{n}", statement="Small.", source="unreadable")
"""
END = """
CLAIMS = [claim(TOLERANCE)]
for n in [1, 2]:
    CLAIMS.append(claim(n))
@figure(reads=["f_trials"], title="Dots")
def dots(figure, table):
    return table * LEVEL
if __name__ == "__main__":
    print(scaled(1))
"""


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("paper", "SCALE * x", "(SCALE*x)  # as in (3)", ""),
        ("paper", '"Twice."', "'''Scaled.'''", ""),
        ("paper", "{'x'", '{\n        "x"', ""),
        ("paper", "LEVEL = 2", "LEVEL = 3", ""),
        ("paper", "[1, 2]:", "[1, 2, 3]:", ""),
        ("paper", "@figure", "last = claim(7)\nCLAIMS.append(last)\n@figure", ""),
        ("paper", "@figure", "import matplotlib as mpl\nmpl.rc('font', size=10)\n@figure", ""),
        ("paper", "scaled(1)", "scaled(2)", ""),
        ("paper", "@experiment()", "@experiment(cost=lambda n: (1, 1))", ""),
        ("shared", "TOLERANCE = 5", "# For the claims.\nTOLERANCE = 6", ""),
        ("shared", "SCALE = 2", "SCALE = 3", "`SCALE` in shared.py changed"),
        ("paper", "SCALE * x", "SCALE + x", "`scaled` in paper.py changed"),
        ("paper", "@figure", "SCALE += 1\n@figure", "`SCALE += 1` in paper.py changed"),
        ("paper", "@figure", "B = SCALE\nB *= 2\n@figure", "`B *= 2` in paper.py changed"),
        ("paper", "@figure", "np.seterr()\n@figure", "`np.seterr()` in paper.py changed"),
        ("paper", "@figure", "from . import setup\n@figure", "in setup.py changed"),
        ("paper", "'n': 2", "'n': [2, 3]", "n = 3 is new"),
    ],
)
def test_40_only_what_a_trial_needs_counts_and_is_named(paper, write, file, old, new, reason):
    paper("return {'x': scaled(n)}", TOP, end=END)
    write("mine/shared.py", "SCALE = 2\nTOLERANCE = 5")
    write("mine/setup.py", "import numpy\nnumpy.seterr()")
    run()
    edit(f"mine/{file}.py", old, new)
    assert reason in why() if reason else why() == ""


@pytest.mark.parametrize(
    ("grid", "labels"),
    [
        ("[(64, 32), (128, 64)]", ["(64, 32)", "(128, 64)"]),
        ("[[1, 2], [3]]", ["[1, 2]", "[3]"]),
        ("[np.zeros(2), np.arange(2)]", ["[0.0, 0.0]", "[0, 1]"]),
        ("[{'lr': 0.1, 'rule': 'adam'}, {}]", ["{lr: 0.1, rule: adam}", "{}"]),
        ("[np.tanh, abs, lambda x: x, lambda x: -x]", ["tanh", "abs", "lambda", "lambda #4"]),
        ("[None, 'l1', 0.1, 1, '2']", ["None", "l1", "0.1", "1", "2"]),
        ("[stats.norm(), stats.t(df=3)]", ["norm()", "t(df=3)"]),
        ("[2**127 - 1, 2**127]", [str(2**127 - 1), str(2**127)]),
    ],
)
def test_41_any_value_arrives_as_written_under_a_label(paper, grid, labels):
    body = "trial.rng(n=n)\nsame = lambda v: v is n or (type(v), repr(v)) == (type(n), repr(n))\n"
    top = f"from scipy import stats\nGRID = {grid}"
    paper(body + "return {'place': [*map(same, GRID)].index(True)}", top, "'n': GRID")
    table = run(trials=1)
    assert (list(table.n), list(table.place)) == (labels, list(range(len(labels))))
    assert list(evaluate(f"n == '{labels[1]}'", table)) == list(table.place == 1)
    assert list(run(trials=1, n=[labels[1]]).place) == [1]


def test_41_a_config_adds_a_tuple_and_a_trial_cannot_spoil_a_vector(paper):
    body = "others['start'] += 1\nreturn {'x': others['start'][0], 'kind': type(n).__name__}"
    paper(body, settings="'n': [(1, 2)], 'start': [np.zeros(2)]")
    table = run(n=[[1, 2], [3, 4]])
    assert (set(table.x), set(table.kind), len(table)) == ({1}, {"tuple"}, 6)


@pytest.mark.parametrize("grid", ["[half]", "[lambda x: x / 2]", "[{'f': half}]"])
def test_41_the_code_of_a_function_in_the_grid_counts(paper, grid):
    body = "return {'x': (n['f'] if isinstance(n, dict) else n)(8)}"
    file = paper(body, "def half(x):\n    return x / 2", f"'n': {grid}")
    assert run().x[0] == 4
    edit(file, "x / 2", "x / 4")
    assert run().x[0] == 2


def test_42_numpy_numbers_draw_as_plain_ones_and_the_draws_are_the_releases():
    trial = Trial(1, "mine/f", 2)
    assert trial.rng(n=np.int64(5)).random() == trial.rng(n=5).random() == 0.4911830824712268
    assert (
        trial.rng(x=np.array([1, 2]), b=np.True_).random() == trial.rng(x=(1, 2), b=True).random()
    )


def test_42_a_huge_or_infinite_setting_stays_whole(paper):
    paper("return {'x': repr(n)}", settings="'n': [10**30, 5, np.inf]")
    table = run(trials=1)
    assert (list(table.x), list(table.n)) == ([str(10**30), "5", "inf"], [1e30, 5, np.inf])
    assert run(trials=1, n="1e31").x[0] == str(10**31)


def test_43_no_column_is_lost(paper):
    paper("return {'piece': 7, 'n': n, 'note': None if trial.number else 'first'}")
    assert list(run().fillna("").iloc[1]) == [0, 2, 1, 7, ""]
    paper("return {'n': n + 1}")
    with pytest.raises(InputError, match="returns 'n', which is a setting too"):
        run()


@pytest.mark.parametrize(("first", "then"), [([1], [1, 0.5]), ([1, 0.5], [1]), ([1, 3], [3, 1])])
def test_44_a_table_does_not_depend_on_the_caches_history(paper, first, then):
    paper("return {'x': 2 * n, 'big': n > 2 or None}", settings="'n': [1]")
    run(n=first)
    pd.testing.assert_frame_equal(run(n=then), simulate("./mine/f", n=then, trials=3))


@pytest.mark.parametrize("failure", ["1 / 0", "sys.exit(0)"])
def test_47_in_a_notebook_too(paper, failure):
    paper(f"if (n, trial.number) == (3, 2): {failure}\nreturn {{'x': 1}}", settings="'n': [2, 3]")
    with pytest.raises(InputError, match=r"trial 2 at n = 3:\n.*line 10"):
        run()
    assert len(pd.read_parquet("results/raw/mine/f")) == 5


def test_48_finished_trials_are_saved_as_they_come_and_their_time_cuts_batches(paper, monkeypatch):
    body = "time.sleep(0.1)\nif trial.number == 3: raise KeyboardInterrupt\nreturn {'x': 1}"
    paper(body, "import time")
    monkeypatch.setattr("lowrank_audit.pipeline.execution.workers.CHUNK_SECONDS", 0)
    monkeypatch.setattr("lowrank_audit.stages.simulate.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        run(trials=10)
    assert len(list(Path("results/raw/mine/f").iterdir())) == 3
    plan = make_plan(Config.load({"papers": ["./mine"], "mine": {"f": {"trials": 2003}}}))
    work = [item for batch in plan.missing().values() for item in batch.work]
    assert (min(item.start for item in work), len(work) >= 10) == (3, True)


@pytest.mark.parametrize(("steps", "count"), [("10**6", 5000), ("1", 10**8)])
def test_49_a_table_over_the_memory_limit_is_refused_at_once(paper, steps, count):
    paper(f"assert trial.number == 0\nreturn {{'t': np.arange({steps}), 'x': 1.0}}")
    with pytest.raises(InputError, match=r"over limits\.job_memory_gb"):
        run(trials=count)


def test_50_a_columns_name_stays_text_in_a_spreadsheet(tmp_path):
    store.write_csv(pd.DataFrame({"=A1": [1], "@x": ["-y"], 3: [2]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "'=A1,'@x,3\n1,'-y,2\n"
