"""Experiments as researchers write them, through Snakemake. The numbers are the hard inputs'."""

import os
import re
import shlex
import shutil

import pandas as pd
import pytest
from running import BIN, ROOT, raw_files, raw_rows, run

from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline.plan import make_plan

pytestmark = pytest.mark.xdist_group("scenarios")
TABLES = [f"results/tables/mine/{name}.parquet" for name in ("script_trials", "shifted")]
SCRIPT = """
import multiprocessing, random, sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from lowrank_audit.paper import Claim, Exact, Paper, experiment, table

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "lib"))
import helper

np.random.seed(0)
rng = np.random.default_rng(0)
PAPER = Paper(settings={"script": {"shape": [(2, 3), (4, 1)], "f": [np.tanh], "trials": 2}})

def noise(_):
    return np.random.normal()

def square(x):
    return x * x

@experiment()
def script(trial, shape, f):
    with multiprocessing.Pool(4) as forked:
        pooled = sum(forked.map(noise, range(3)))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as spawned:
        squares = spawned.submit(square, 2).result()
    squares += sum(Parallel(2, "loky", "generator")(delayed(square)(x) for x in [3]))
    ProcessPoolExecutor().submit(square, 1).result()  # left open
    return {
        "numpy": f(np.zeros(shape) + np.random.normal()).max(),
        "plain": random.random(),
        "shared": rng.random(),
        "pooled": pooled + sum(Parallel(-1)(delayed(noise)(x) for x in range(3))),
        "squares": squares,
        "scale": helper.SCALE,
    }

@table(of="script")
def shifted(trials, rules):
    from pyarrow import csv
    return trials.assign(shift=csv.read_csv(str(HERE / "shift.csv"))["x"][0].as_py())

LIMIT = float((HERE.parent / "limit.txt").read_text())
CLAIMS = [Claim(id="mine.small", statement="It is small.", source="stated", table="script_trials",
                where="shape == '(2, 3)'", check=Exact("plain", LIMIT))]
"""
FRAGILE = """
import ctypes, os, sys
from pathlib import Path
from lowrank_audit.paper import Paper, experiment

PAPER = Paper(settings={"fragile": {"n": [1, 2], "trials": 6}})

@experiment()
def fragile(trial, n):
    with open("calls.log", "a") as calls:
        print(n, trial.number, file=calls)
    if (n, trial.number) == (2, 4):
        exec(os.environ.get("FAULT", ""))
    return {"x": trial.rng(n=n).random()}
"""


def build(project, *options, paper="mine", folder="run", **more):
    command = [BIN / "lowrank-audit", "run", folder, *options, "--config", f"papers=[./{paper}]"]
    return run(command, cwd=project, **more).stdout


def write(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = tmp_path_factory.mktemp("script")
    write(project, {"mine/paper.py": SCRIPT, "mine/shift.csv": "x\n1\n", "limit.txt": "1"})
    write(project, {"lib/helper.py": "SCALE = 1", "mine/main.tex": "Prose."})
    build(project, *TABLES, "figures/claims.csv", "-j2")
    return project


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def verdict(project):
    return pd.read_csv(project / "run/figures/claims.csv").verdict[0]


def test_35_36_41_45_46_a_script_gives_independent_trials_and_the_same_at_any_j(project):
    table = pd.read_parquet(project / "run" / TABLES[0])
    assert table[["numpy", "plain", "shared", "pooled"]].nunique().tolist() == [4] * 4
    assert table.loc[3, ["shape", "f", "squares", "scale"]].tolist() == ["(4, 1)", "tanh", 13, 1]
    assert verdict(project) == "supported"
    build(project, TABLES[0], "-j1", folder="other")
    assert (project / "other" / TABLES[0]).read_bytes() == (
        project / "run" / TABLES[0]
    ).read_bytes()


def test_37_40_a_claims_file_prose_a_comment_and_an_upgrade_simulate_nothing(project, tmp_path):
    before = raw_files(project / "run")
    write(project, {"limit.txt": "0", "mine/main.tex": "More.", "lib/helper.py": "SCALE=1  # m"})
    build(project, "figures/claims.csv")
    assert (verdict(project), raw_files(project / "run")) == ("refuted", before)

    source = shutil.copytree(ROOT / "src", tmp_path / "src")
    shutil.copytree(ROOT / "config", tmp_path / "config")
    for part in ("paper/experiments", "paper/__init__", "base/seeds", "stages/simulate"):
        with (source / f"lowrank_audit/{part}.py").open("a") as file:
            file.write("\ndef new():\n    pass\n")
    plan = "from lowrank_audit.pipeline import plan as p; "
    plan += "print(len(p.make_plan(p.Config.load({'papers': ['../mine']})).missing()))"
    upgraded = {"cwd": project / "run", "env": os.environ | {"PYTHONPATH": str(source)}}
    assert run([BIN / "python", "-c", plan], **upgraded).stdout == "0\n"


def test_37_40_45_a_tables_native_read_and_a_helper_are_rebuilt_and_named(project):
    write(project, {"lib/helper.py": "SCALE = 2"})
    reason = "Simulating mine/script: `SCALE` in helper.py changed."
    assert reason in build(project, TABLES[1], "-n")
    assert reason in build(project, TABLES[1])
    assert pd.read_parquet(project / "run" / TABLES[1]).scale[0] == 2

    # Going back is free, also without Snakemake's own records.
    write(project, {"lib/helper.py": "SCALE = 1"})
    shutil.rmtree(project / "run/.snakemake")
    assert "Simulating" not in build(project, TABLES[1])
    assert pd.read_parquet(project / "run" / TABLES[1]).scale[0] == 1


def test_37_a_table_that_reads_natively_is_rebuilt_without_simulating(tmp_path):
    table = SCRIPT[SCRIPT.index("@table") : SCRIPT.index("LIMIT")].replace("script", "fragile")
    paper = (
        FRAGILE.replace("ctypes, ", "")
        .replace("exec(", "print(")
        .replace("Paper, e", "Paper, table, e")
    )
    write(tmp_path, {"mine/paper.py": f"{paper}HERE = Path(__file__).parent\n{table}"})
    for shift in (1, 2):
        write(tmp_path, {"mine/shift.csv": f"x\n{shift}\n"})
        assert "Simulating" not in build(tmp_path, TABLES[1])
        assert pd.read_parquet(tmp_path / "run" / TABLES[1])["shift"][0] == shift


def test_39_batches_from_before_and_after_an_edit_are_never_mixed(tmp_path):
    paper = """
from pathlib import Path
from lowrank_audit.paper import Cost, Paper, experiment
from .model import SCALE
PAPER = Paper(settings={"f": {"trials": 3}})
@experiment(cost=lambda: Cost(19))
def f(trial):
    Path(__file__).with_name("model.py").write_text("SCALE = 2")
    return {"x": SCALE}
"""
    write(tmp_path, {"mine/paper.py": paper, "mine/model.py": "SCALE = 1"})
    table = "results/tables/mine/f_trials.parquet"
    assert "changed while trials were running" in build(tmp_path, table, "-j1", succeeds=False)
    build(tmp_path, table)
    assert list(pd.read_parquet(tmp_path / "run" / table).x) == [2, 2, 2]
    assert set(raw_rows(raw_files(tmp_path / "run")).x) == {1, 2}


@pytest.mark.parametrize(
    ("fault", "told", "replayed"),
    [
        ("1 / 0", "line 13: ZeroDivisionError", "(Pdb) 'at 2'"),
        ("ctypes.string_at(0)", "died (Segmentation fault)", "line 13 in fragile"),
    ],
)
def test_47_a_failing_trial_is_named_replayed_and_resumed(tmp_path, fault, told, replayed):
    write(tmp_path, {"mine/paper.py": FRAGILE})
    table, broken = "results/tables/mine/fragile_trials.parquet", os.environ | {"FAULT": fault}
    said = build(tmp_path, table, "-j1", succeeds=False, env=broken)
    assert "mine/fragile failed in trial 4 at n = 2" in said and told in said
    assert len(raw_rows(raw_files(tmp_path / "run"))) == 6 + 4

    _, *line = shlex.split(re.search(r"lowrank-audit replay .*", said)[0])
    keys = "up\np f'at {n}'\n"
    assert replayed in run([BIN / "lowrank-audit", *line], False, env=broken, input=keys).stdout

    (tmp_path / "run/calls.log").unlink()
    build(tmp_path, table)
    assert (tmp_path / "run/calls.log").read_text() == "2 4\n2 5\n"
    assert len(pd.read_parquet(tmp_path / "run" / table)) == 12


@pytest.mark.usefixtures("own_imports")
def test_48_a_node_cuts_the_batches_that_it_was_sent_whatever_has_finished(project, monkeypatch):
    monkeypatch.chdir(project / "run")
    config = Config.load({"papers": ["../mine"], "mine": {"script": {"trials": 100}}})
    (file,) = raw_files(project / "run")
    away = shutil.move(file, project)
    sent = list(make_plan(config).missing())
    os.utime(shutil.move(away, file), (2e9, 2e9))
    node = make_plan(config)
    node.wanted["mine/script"].as_of = 1.9e9
    assert list(node.missing()) == sent != list(make_plan(config).missing())


def test_50_a_finding_cannot_take_the_name_of_one_of_our_macros(project):
    write(
        project,
        {"mine/findings.py": "FINDINGS = [lambda tables: ('{Held}', {'Held': 9})]"},
    )
    assert "calls a number Held" in build(project, "figures/README.md", succeeds=False)
