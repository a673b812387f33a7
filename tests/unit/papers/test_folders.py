"""A paper in a folder of the user's: its cache key, its mistakes, and adding to one of ours."""

from pathlib import Path

import pytest
from running import SMOKE

from lowrank_audit import simulate
from lowrank_audit.audit.ledger.judging import judge
from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper.claims import all_claims
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.plan import make_plan

PAPER = """\
from lowrank_audit.paper import Paper, experiment
from .helper import SCALE

PAPER = Paper(settings={"draws": {"n": [2, 4], "shift": 0, "trials": 3}})

def scaled(x):
    return SCALE * x

@experiment()
def draws(trial, n, shift):
    return {"x": scaled(n) + shift}
"""
MINE = {"papers": ["./mine"]}


@pytest.fixture
def mine(write):
    write("mine/helper.py", "SCALE = 1")
    return write("mine/paper.py", PAPER)


def key():
    return make_plan(Config.load(MINE)).wanted["mine/draws"].key


def test_nothing_else_is_planned_and_the_config_changes_its_settings(mine):
    plan = make_plan(Config.load(MINE, {"mine": {"draws": {"n": "8", "shift": "5e-1"}}}))
    assert {name: one.cells for name, one in plan.wanted.items()} == {
        "mine/draws": [{"n": 8, "shift": 0.5}]
    }


def test_an_edit_of_equal_length_in_a_relative_import_is_never_stale(mine, write):
    assert list(simulate("./mine/draws", cache=".", trials=1).x) == [2, 4]
    write("mine/helper.py", "SCALE = 3")
    assert list(simulate("./mine/draws", cache=".", trials=1).x) == [6, 12]


@pytest.mark.parametrize(
    ("old", "new", "simulates"),
    [
        ("SCALE * x", "SCALE + x", True),
        ("+ shift", "- shift", True),
        ("def scaled", "import math\nmath.tau = 6\ndef scaled", True),
        ("[2, 4]", "[2, 4, 8]", False),
        ("Paper, experiment\n", "Claim, Paper, experiment\ndef note(): ...\nCLAIMS = []\n", False),
    ],
)
def test_only_what_the_experiment_needs_of_its_file_is_in_its_key(mine, old, new, simulates):
    before = key()
    mine.write_text(PAPER.replace(old, new))
    assert (key() != before) == simulates


@pytest.mark.parametrize(
    "line",
    [
        "from . import deep\nX = deep.X",
        "from .deep import X",
        "from .sub.leaf import X",
        "def later():\n    from .deep import X\n    return X\nX = later()",
        "try:\n    import nothing_of_this_name\nexcept ImportError:\n    from .deep import X",
        "from beside import X",
    ],
)
def test_every_form_of_import_counts(mine, write, monkeypatch, tmp_path, line):
    monkeypatch.syspath_prepend(tmp_path)
    write("mine/helper.py", f"{line}\nSCALE = X")
    for scale in (1, 2):
        for file in ["mine/deep.py", "mine/sub/leaf.py", "beside.py"]:
            write(file, f"X = {scale}")
        assert simulate("./mine/draws", cache=".", trials=1).x[0] == 2 * scale


def test_the_libraries_that_it_needs_and_the_files_that_it_names_count(mine, write):
    imports = "import joblib, sympy\nfrom lowrank_audit import sample_sbm"
    write("mine/helper.py", f"{imports}\nSCALE = len([joblib, sample_sbm])")
    write("data.txt", "1")
    mine.write_text(PAPER.replace("@experiment()", "@experiment(files=['../data.txt'])"))
    simulate("./mine/draws", cache=".")
    (origin,) = store.metadata(next(Path("results/raw/mine/draws").iterdir()))["origins"]
    assert {"joblib", "numba", "sympy"} - origin["libraries"].keys() == {"sympy"}
    write("data.txt", "2")
    assert make_plan(Config.load(MINE)).missing()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def scaled(x):", "def scaled(x)", "paper.py, line 6: SyntaxError"),
        ("SCALE * x", "SCALE / 0", "paper.py, line 7: ZeroDivisionError"),
        ("from .helper", "from helper", "line 2: ModuleNotFoundError.*with a dot"),
        ("trial, n, shift", "trial, n", r"line 9: draws must take .*\(n, shift\)"),
        ('{"x": scaled(n) + shift}', "3", "line 9: draws must return a dict"),
        ("scaled(n) + shift", '[1, 2], "y": [1, 2, 3]', r"line 9: .* x \(2,\), y \(3,\)"),
        ('{"draws"', '{"drawz"', r"line 4: settings must .*\(draws\), but has 'drawz'"),
        ("Paper(settings", "Paper(setings", "line 4: TypeError.*setings"),
        ('"trials": 3', '"trials": 0', "mine.draws.trials: must be greater"),
    ],
)
def test_a_mistake_names_its_file_and_line(mine, old, new, message):
    mine.write_text(PAPER.replace(old, new))
    with pytest.raises(InputError, match=message):
        simulate("./mine/draws")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CLAIMS = [", "own.py, line 1: SyntaxError"),
        (
            "from lowrank_audit.paper import experiment\n@experiment()\ndef f(trial): ...",
            "own.py, line 2: f cannot run from a plugin",
        ),
    ],
)
def test_a_plugins_mistake_does_too(write, text, message):
    write("own.py", text)
    with pytest.raises(InputError, match=message):
        all_claims(["own.py"], [])


def test_a_declaration_in_a_file_that_nothing_reads_is_refused_until_it_is_imported(mine, write):
    write("mine/claims.py", "from lowrank_audit.paper import Erratum\nERRATA = []")
    with pytest.raises(InputError, match=r"claims\.py, line 2: ERRATA .* paper\.py or errata\.py"):
        key()
    write("mine/errata.py", "from .claims import ERRATA")
    write(
        "mine/more.py", "from lowrank_audit.paper import table\n@table('draws')\ndef t(a, b): ..."
    )
    with pytest.raises(InputError, match=r"more\.py, line 3: @table t would be ignored"):
        key()
    write("mine/tables.py", "from .more import t")
    assert key()


ADDITION = """
from lowrank_audit.completion.experiments.common import draw
from lowrank_audit.paper import Paper, Printed, experiment, quantity

PAPER = Paper(extends="completion", settings={"coins": {"flips": 5, "trials": 2}})

@experiment()
def coins(trial, flips):
    return {"heads": trial.rng().binomial(flips, 0.5)}

@quantity(of="fig3c")
def again(trial, n, p, sigma, lam, **others):
    problem, _ = draw(trial.rng(n=n, p=p), n, p, sigma, lam)
    return {"mu_again": problem.mu}

CLAIMS = [Printed("completion.lemma-a.5", place="page 17", bound="1 / np**2")]
"""


def test_a_folder_adds_an_experiment_and_a_quantity_of_the_same_draws(write):
    write("more/paper.py", ADDITION)
    plain, both = (
        Config.load(SMOKE, {"papers": p}) for p in (["completion"], ["completion", "more"])
    )
    names = ["completion/fig3c_trials", "completion/coins_trials"]
    trials, coins = compute_tables(both, names).values()
    assert list(trials.mu_again) == list(trials.incoherence)
    assert len(coins) == 2
    assert len({make_plan(c).wanted["completion/fig3c"].key for c in (plain, both)}) == 1


def test_a_printed_formula_is_judged_as_stated(write):
    write("more/paper.py", ADDITION)
    rows = []
    for papers in (["completion"], ["completion", "./more"]):
        settings = Config.load(SMOKE, {"papers": papers})
        (claim,) = (c for c in all_claims([], papers) if c.id == "completion.lemma-a.5")
        ledger, _ = judge([claim], compute_tables(settings, [claim.table_id]).get, settings.audit)
        rows.append(ledger.iloc[0])
    assert [row.source for row in rows] == ["reconstructed", "stated"]
    assert rows[1].verdict in ("refuted", "not-observed")
    assert rows[0].formula != rows[1].formula
    assert "page 17" in rows[1].note


def test_a_skipped_trial_is_in_no_table(mine, write):
    skipping = PAPER.replace("@experiment()", "@experiment(skipped='enough')")
    write("mine/paper.py", skipping.replace("shift}", "shift, 'enough': trial.number >= n}"))
    rows = simulate("./mine/draws", cache=".")
    assert list(zip(rows.n, rows.trial, strict=True)) == [(2, 0), (2, 1), (4, 0), (4, 1), (4, 2)]
    assert "enough" not in rows
