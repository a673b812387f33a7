"""What cached trials depend on besides their code. No replay runs here, so the key must see all."""

import shutil
import sqlite3
import subprocess
import sysconfig
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from random_papers import DEPENDENCIES, run_sequence

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache import dependencies

ON_PATH = "import importlib\nsys.path.insert(0, str(HERE.parent / 'lib'))\n"
BY_FILE = """
from importlib import util
spec = util.spec_from_file_location("any", HERE.parent / "lib/helper.py")
helper = util.module_from_spec(spec)
spec.loader.exec_module(helper)
"""


def returning(expression):
    return f"return {{'x': {expression}, 'draw': trial.rng().random()}}"


def test_every_file_in_the_folder_counts_except_prose_latex_and_tools(project):
    project.experiment(returning(1))
    project.write("mine/main.tex", "Prose.")
    project.write("mine/data/a.csv", "1")
    project.trials()
    for name in (
        "main.tex",
        "main.aux",
        "run.log",
        "look.mplstyle",
        "notes.md",
        "try.ipynb",
        ".git/HEAD",
    ):
        project.write(f"mine/{name}", "new")
    assert project.reason_to_simulate() == ""

    for name in ("data/a.csv", "model.yaml", "run.out", ".env", "deep/er/b"):
        saved = Path("mine", name).read_text() if Path("mine", name).exists() else None
        project.write(f"mine/{name}", "new")
        assert project.reason_to_simulate() == f"mine/{name} changed"
        if saved is None:
            Path("mine", name).unlink()
        else:
            project.write(f"mine/{name}", saved)
        assert project.reason_to_simulate() == ""


def test_the_reason_names_what_changed(project, monkeypatch):
    monkeypatch.setenv("LEVEL", "1")
    project.write("mine/model.py", "SCALE = 1")
    project.experiment(returning("SCALE * int(os.environ['LEVEL'])"), "from .model import SCALE")
    project.trials()
    monkeypatch.setenv("LEVEL", "2")
    project.edit("mine/model.py", "1", "2")
    assert project.reason_to_simulate() == (
        "the code in model.py changed; the environment variable LEVEL changed"
    )
    monkeypatch.setenv("LEVEL", "1")
    project.edit("mine/model.py", "2", "1")
    project.edit("mine/paper.py", "'n': 2", "'n': [2, 3]")
    assert project.reason_to_simulate() == "n = 3 is new"


def test_copying_the_environment_for_a_program_makes_no_variable_count(project, monkeypatch):
    monkeypatch.setenv("UNRELATED", "1")
    project.experiment(returning("subprocess.run('true', env={**os.environ}).returncode"))
    project.trials()
    monkeypatch.setenv("UNRELATED", "2")
    assert project.reason_to_simulate() == ""


def test_the_libraries_that_it_imports_and_the_files_that_it_declares_count(project, monkeypatch):
    project.write("data.txt", "1")
    project.experiment(returning(1), "import yaml", options="files=['../data.txt']")
    project.trials()
    libraries = store.metadata(next(Path("results/raw/mine/f").iterdir()))["libraries"]
    assert {"numpy", "pandas", "python", "pyyaml"} <= libraries.keys()
    assert "sympy" not in libraries

    with monkeypatch.context() as patch:
        upgraded = libraries | {"pyyaml": "99"}
        patch.setattr(dependencies, "installed_version", upgraded.get)
        assert project.reason_to_simulate() == f"pyyaml went from {libraries['pyyaml']} to 99"
    project.write("data.txt", "2")
    assert project.reason_to_simulate() == "data.txt changed"
    Path("data.txt").unlink()
    with pytest.raises(InputError, match="there is no such file"):
        project.trials()


@pytest.mark.parametrize(
    ("top", "expression"),
    [
        (BY_FILE, "helper.value()"),
        (ON_PATH, "importlib.import_module('help' + 'er').value()"),
        (ON_PATH + "from helper import *", "value()"),
    ],
)
def test_a_helper_outside_the_folder_counts_by_its_code(project, top, expression):
    project.write("lib/helper.py", "SCALE = 1\ndef value():\n    return SCALE\n")
    project.experiment(returning(expression), top)
    project.trials()
    project.edit("lib/helper.py", "= 1", "= 1  # one")
    assert project.reason_to_simulate() == ""
    project.edit("lib/helper.py", "= 1", "= 2")
    assert project.reason_to_simulate() == "lib/helper.py changed"


@pytest.mark.slow
def test_an_edit_of_equal_length_is_seen_wherever_python_keeps_bytecode(project, monkeypatch):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(project.folder / "bytecode"))
    project.experiment(
        returning("SCALE + int((HERE.parent / 'a').read_text())"), "from .m import *"
    )
    for scale, data in [(1, 10), (2, 10), (2, 20)]:
        project.write("mine/m.py", f"SCALE = {scale}")
        project.write("a", str(data))
        assert project.trials().x[0] == scale + data


def test_a_folder_named_to_a_program_counts_with_all_in_it(project):
    project.write("inputs/deep/a.py", "1")
    project.experiment(returning("len(subprocess.check_output(['ls', '-R', 'inputs', '..']))"))
    project.trials()
    project.write("unrelated.txt", "")
    assert project.reason_to_simulate() == ""
    project.write("inputs/deep/a.py", "2")
    assert project.reason_to_simulate() == "inputs/deep/a.py changed"


POOL_READER = """
import multiprocessing
def read(path):
    return len(Path(path).read_text())
def in_pool(method):
    with multiprocessing.get_context(method).Pool() as pool:
        return pool.apply(read, ['outside.txt'])
"""


@pytest.mark.parametrize(
    ("top", "expression"),
    [
        ("", "os.path.getsize('outside.txt')"),
        (POOL_READER, "in_pool('fork')"),
        pytest.param(POOL_READER, "in_pool('spawn')", marks=pytest.mark.slow),
    ],
)
def test_a_file_counts_that_is_only_measured_or_is_read_in_a_pool(project, top, expression):
    project.write("outside.txt", "1")
    project.experiment(returning(expression), top)
    project.trials()
    project.edit("mine/paper.py", "PAPER =", "# A comment.\nPAPER =")
    assert project.reason_to_simulate() == ""
    project.write("outside.txt", "22")
    assert project.reason_to_simulate() == "outside.txt changed"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["HERE.parent / 'd.parquet'", "'d.parquet'"])
def test_a_parquet_file_that_pandas_reads_natively_counts(project, path):
    project.experiment(returning(f"pd.read_parquet({path}).a[0]"))
    for value in (1, 2):
        pd.DataFrame({"a": [value]}).to_parquet("d.parquet")
        assert project.trials().x[0] == value


def test_a_note_in_the_folder_counts_once_a_program_is_run(project):
    project.write("mine/table.md", "1")
    project.experiment(returning("int(subprocess.check_output('cat mine/*.md', shell=True))"))
    project.trials()
    project.write("mine/table.md", "2")
    assert project.reason_to_simulate() == "mine/table.md changed"


def test_a_variable_counts_that_is_taken_from_a_copy_of_the_environment(project, monkeypatch):
    monkeypatch.setenv("LEVEL", "1")
    project.experiment(returning("ENVIRONMENT['LEVEL']"), "ENVIRONMENT = os.environ.copy()")
    project.trials()
    monkeypatch.setenv("LEVEL", "2")
    assert project.reason_to_simulate() == "the environment variable LEVEL changed"


def test_a_figures_helper_its_style_and_a_warnings_quoted_line_do_not_count(project):
    project.write("mine/plotting.py", "def tidy(axes):\n    return 1")
    project.write("mine/look.mplstyle", "font.size: 8")
    top = "import warnings\nfrom .plotting import tidy\n(HERE / 'look.mplstyle').read_text()"
    project.experiment("warnings.warn('Careful')\n" + returning(1), top)
    project.trials()
    project.edit("mine/plotting.py", "1", "2")
    project.edit("mine/look.mplstyle", "8", "9")
    project.edit("mine/paper.py", "PAPER =", "# A comment.\nPAPER =")
    assert project.reason_to_simulate() == ""


def test_an_edit_to_the_code_during_the_trials_does_not_enter_the_cache(project):
    project.write("mine/model.py", "SCALE = 1")
    body = "import time; time.sleep(0.1)\n(HERE / 'new').write_text('SCALE = 2')\n"
    body += "subprocess.run(['cp', HERE / 'new', HERE / 'model.py'])\n"
    project.experiment(body + returning("SCALE"), "from .model import SCALE")
    assert list(project.trials(replay=True).x) == [1] * 3
    assert "model.py changed" in project.reason_to_simulate()
    assert list(project.trials().x) == [2] * 3


def test_trials_from_before_and_after_an_edit_to_their_data_are_never_mixed(project):
    project.write("data", "1")
    # Truncating raises no event that we hear, and so stands for the author's editor.
    body = "if trial.number == 1:\n    os.truncate('data', 0)\n"
    project.experiment(body + returning("len(Path('data').read_text())"))
    with pytest.raises(InputError, match="data changed while trials were running"):
        project.trials()
    assert list(project.trials().x) == [0, 0, 0]


@pytest.mark.slow
def test_the_callee_of_a_function_in_numbas_cache_counts(project):
    top = (
        "from numba import njit\nfrom .inner import g\n@njit(cache=True)\ndef h():\n    return g()"
    )
    project.experiment(returning("h()"), top)
    project.write("mine/inner.py", "from numba import njit\n@njit\ndef g():\n    return 1")
    assert project.trials().x[0] == 1
    project.edit("mine/inner.py", "1", "2")
    assert project.trials().x[0] == 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_compiled_extension_counts(project):
    project.experiment("import fast\n" + returning("fast.X"), ON_PATH)
    for number in (1, 2):
        project.write(
            "lib/fast.c",
            '#include <Python.h>\nstatic PyModuleDef d = {PyModuleDef_HEAD_INIT, "fast", 0, -1};\n'
            "PyMODINIT_FUNC PyInit_fast(void) { PyObject *m = PyModule_Create(&d);"
            f' PyModule_AddIntConstant(m, "X", {number}); return m; }}',
        )
        headers = f"-I{sysconfig.get_path('include')}"
        subprocess.run(["cc", "-shared", "-fPIC", headers, "lib/fast.c", "-o", "lib/fast.so"])
        assert project.trials().x[0] == number


@pytest.mark.slow
def test_a_database_read_through_pandas_counts(project):
    read = "pd.read_sql('select 1 from sqlite_master', sqlite3.connect(HERE.parent / 'a.db'))"
    project.experiment(returning(f"len({read})"), "import sqlite3")
    for tables in (1, 2):
        with closing(sqlite3.connect("a.db")) as database:
            database.execute(f"create table t{tables} (x)")
        assert project.trials().x[0] == tables


@pytest.mark.slow
@pytest.mark.parametrize("name", DEPENDENCIES)
def test_each_way_to_depend_on_something_gives_the_cold_result_after_an_edit(name):
    assert run_sequence(seed=0, names=[name], edits=1, with_cold_run=False) == []


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_random_papers_give_the_cold_result_after_random_edits(seed):
    assert run_sequence(seed) == []
