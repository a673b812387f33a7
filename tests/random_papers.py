"""Random papers, each depending on a few things in different ways, and random edits to those.

Every dependency holds a whole number, and the trial returns it as a column. So the right table is
known without running anything, and a cold run must give it too.

A replay looks at one trial. So that it cannot cover for the cache's key, a dependency that the key
should see enters only the first trial, which is never the one replayed.

    python tests/random_papers.py FIRST_SEED COUNT

runs many sequences of edits, and lists each that went wrong.
"""

import os
import random
import sqlite3
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import chdir, closing
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from lowrank_audit import simulate

TRIALS = 3
HEADER = """\
import importlib, os, sqlite3, subprocess, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from lowrank_audit.paper import Paper, experiment

HERE = Path(__file__).parent
OUTSIDE = HERE.parent / "outside"
sys.path.insert(0, str(OUTSIDE))
PAPER = Paper(settings={"measure": {"trials": %d}})
"""


@dataclass(frozen=True)
class Dependency:
    expression: str  # gives the number in a trial
    store: Callable[[int], None] = lambda number: None  # puts it where the expression finds it
    top: str = ""  # lines for the top of paper.py, in which NUMBER stands for it
    needs_replay: bool = False  # no key can see it


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def in_file(name, text="NUMBER"):
    return lambda number: write(name, text.replace("NUMBER", str(number)))


def behind_link(link):
    def store(number):
        write(f"versions/{number}", str(number))
        Path(link).unlink(missing_ok=True)
        Path(link).symlink_to(Path(f"versions/{number}").resolve())

    return store


def as_count_of_files(folder, suffix):
    def store(number):
        Path(folder).mkdir(exist_ok=True)
        for path in Path(folder).iterdir():
            path.unlink()
        for index in range(number):
            write(f"{folder}/{index}{suffix}", "")

    return store


def in_database(name):
    def store(number):
        with closing(sqlite3.connect(name)) as database:
            database.execute(f"pragma user_version = {number}")

    return store


def in_variable(name):
    return lambda number: os.environ.update({name: str(number)})


def read(path):
    return f"int(({path}).read_text())"


def printed_by(*words):
    return f"int(subprocess.check_output([{', '.join(words)}]))"


def count_existing(folder):
    return f"sum(({folder} / f'{{index}}.flag').exists() for index in range(9))"


DEPENDENCIES = {
    "constant": Dependency("CONSTANT", top="CONSTANT = NUMBER"),
    "function": Dependency("function()", top="def function():\n    return NUMBER"),
    "method": Dependency("Model().get()", top="class Model:\n    get = lambda self: NUMBER"),
    "in_place": Dependency("W[0]", top="W = np.ones(1)\nscaled = np.multiply(W, NUMBER, out=W)"),
    "alias": Dependency("FIRST[0]", top="FIRST = [0]\nsecond = FIRST\nsecond[0] = NUMBER"),
    "named_in_text": Dependency(
        "sys.modules[__name__].__getattribute__('CUTOFF')", top="CUTOFF = NUMBER"
    ),
    "computed_name": Dependency("globals()['LEV' + 'EL']", top="LEVEL = NUMBER"),
    "own_cost": Dependency(
        "priced()", top="def search(cost):\n    return cost\npriced = lambda: search(cost=NUMBER)"
    ),
    "registry": Dependency(
        "RULES[0]()", top="RULES = []\n@RULES.append\ndef rule():\n    return NUMBER"
    ),
    "sibling": Dependency(
        "SIBLING", in_file("mine/model.py", "SIBLING = NUMBER"), "from .model import SIBLING"
    ),
    "part_module": Dependency(
        "LOOKUP", in_file("mine/tables.py", "LOOKUP = NUMBER"), "from .tables import LOOKUP"
    ),
    "lazy_module": Dependency(
        "importlib.import_module('.la' + 'zy', __package__).__dict__['X' + 'Y']",
        in_file("mine/lazy.py", "XY = NUMBER"),
    ),
    "outside_module": Dependency(
        "outer.VALUE", in_file("outside/outer.py", "VALUE = NUMBER"), "import outer"
    ),
    "data": Dependency(read("HERE / 'data.txt'"), in_file("mine/data.txt")),
    "data_at_import": Dependency(
        "LOADED", in_file("outside/early.txt"), "LOADED = " + read("OUTSIDE / 'early.txt'")
    ),
    "markdown": Dependency(read("HERE / 'notes.md'"), in_file("mine/notes.md")),
    "hidden_folder": Dependency(read("OUTSIDE / '.cache/x'"), in_file("outside/.cache/x")),
    "link": Dependency(read("HERE / 'link.txt'"), behind_link("mine/link.txt")),
    "outside_link": Dependency(read("OUTSIDE / 'link.txt'"), behind_link("outside/link.txt")),
    "glob": Dependency("len(list(HERE.glob('in/*.yaml')))", as_count_of_files("mine/in", ".yaml")),
    "outside_glob": Dependency(
        "len(list(OUTSIDE.glob('runs/*.out')))", as_count_of_files("outside/runs", ".out")
    ),
    "exists": Dependency(count_existing("HERE / 'on'"), as_count_of_files("mine/on", ".flag")),
    "thread": Dependency(
        "int(ThreadPoolExecutor().submit((OUTSIDE / 'thread.txt').read_text).result())",
        in_file("outside/thread.txt"),
    ),
    "database": Dependency(
        "sqlite3.connect(OUTSIDE / 'data.db').execute('pragma user_version').fetchone()[0]",
        in_database("outside/data.db"),
    ),
    "script": Dependency(
        printed_by("sys.executable", "'-S'", "HERE / 'script.py'"),
        in_file("mine/script.py", "print(NUMBER)"),
    ),
    "program_input": Dependency(
        "int(subprocess.check_output('cat *.yaml', shell=True, cwd=HERE))",
        in_file("mine/model.yaml"),
    ),
    "outside_script": Dependency(
        printed_by("'sh'", "OUTSIDE / 'run.sh'"), in_file("outside/run.sh", "echo NUMBER")
    ),
    "variable": Dependency("int(os.environ['PAPER_LEVEL'])", in_variable("PAPER_LEVEL")),
    "program_variable": Dependency(
        printed_by("'printenv'", "'PROGRAM_LEVEL'"), in_variable("PROGRAM_LEVEL"), needs_replay=True
    ),
    "unnamed_input": Dependency(
        printed_by("'sh'", "'-c'", "'cat outside/unnamed.*'"),
        in_file("outside/unnamed.txt"),
        needs_replay=True,
    ),
    "outside_exists": Dependency(
        count_existing("OUTSIDE / 'on'"), as_count_of_files("outside/on", ".flag")
    ),
}


def write_paper(numbers):
    """`numbers` has the value of each dependency that the paper uses."""
    lines = [HEADER % TRIALS]
    columns = ["'draw': trial.rng().random()"]
    for name, number in numbers.items():
        dependency = DEPENDENCIES[name]
        lines.append(dependency.top.replace("NUMBER", str(number)))
        weight = "1" if dependency.needs_replay else "(trial.number == 0)"
        columns.append(f"{name!r}: {weight} * ({dependency.expression})")
    lines += ["@experiment()", "def measure(trial):", f"    return {{{', '.join(columns)}}}"]
    write("mine/paper.py", "\n".join(lines) + "\n")


def stale_columns(table, numbers):
    return [name for name, number in numbers.items() if table[name][0] != number]


def edit_and_compare(names, rng, edits, with_cold_run):
    """In the current folder, edit the paper at random. Returns the columns that were ever stale."""
    Path("mine").mkdir()
    Path("outside").mkdir()
    numbers = dict.fromkeys(names, 1)
    for name in names:
        DEPENDENCIES[name].store(1)
    write_paper(numbers)
    warm = simulate("./mine/measure", cache=".")
    assert stale_columns(warm, numbers) == []

    for _ in range(edits):
        name = rng.choice(names)
        # With three values, an edit often goes back to trials that the cache already has.
        numbers[name] = rng.choice([number for number in (1, 2, 3) if number != numbers[name]])
        DEPENDENCIES[name].store(numbers[name])
        if "NUMBER" in DEPENDENCIES[name].top:
            write_paper(numbers)
        warm = simulate("./mine/measure", cache=".")
        if stale := stale_columns(warm, numbers):
            return stale
    if not with_cold_run:
        return []

    Path("results").rename("warm results")
    cold = simulate("./mine/measure", cache=".")
    return [name for name in cold if not cold[name].equals(warm[name])]


def run_sequence(seed, names=None, edits=2, with_cold_run=True):
    rng = random.Random(seed)
    names = names or rng.sample(sorted(DEPENDENCIES), rng.randint(1, 4))
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        mock.patch.dict(os.environ),
        mock.patch.object(sys, "path", [*sys.path]),
    ):
        return edit_and_compare(names, rng, edits, with_cold_run)


if __name__ == "__main__":
    first_seed, count = map(int, sys.argv[1:])
    failures = Counter()
    for seed in range(first_seed, first_seed + count):
        try:
            wrong = run_sequence(seed)
        except Exception as error:
            wrong = [repr(error)[:300]]
        if wrong:
            print(f"seed {seed}: {', '.join(wrong)}", flush=True)
            failures[wrong[0]] += 1
    print(f"{failures.total()} of {count} sequences went wrong: {dict(failures)}")
