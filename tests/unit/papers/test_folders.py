"""A paper in a folder of the user's: its settings, its mistakes, and adding to one of ours."""

from pathlib import Path

import pytest
from running import SMOKE

from lowrank_audit import simulate
from lowrank_audit.audit.ledger.judging import judge
from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper.claims import all_claims
from lowrank_audit.paper.parts import PART_OF_NAME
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
def mine(project):
    project.write("mine/helper.py", "SCALE = 1")
    return project.write("mine/paper.py", PAPER)


def key():
    return make_plan(Config.load(MINE)).wanted["mine/draws"].key


def test_nothing_else_is_planned_and_the_config_changes_its_settings(mine):
    plan = make_plan(Config.load(MINE, {"mine": {"draws": {"n": "8", "shift": "5e-1"}}}))
    assert {name: wanted.cells for name, wanted in plan.wanted.items()} == {
        "mine/draws": [{"n": 8, "shift": 0.5}]
    }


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
        compute_tables(Config.load(MINE), ["mine/draws_trials"])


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
def test_a_plugins_mistake_does_too(project, text, message):
    project.write("own.py", text)
    with pytest.raises(InputError, match=message):
        all_claims(["own.py"], [])


def test_a_declaration_in_a_file_that_nothing_reads_is_refused_until_it_is_imported(mine, project):
    project.write("mine/claims.py", "from lowrank_audit.paper import Erratum\nERRATA = []")
    with pytest.raises(InputError, match=r"claims\.py, line 2: ERRATA .* paper\.py or errata\.py"):
        key()
    project.write("mine/errata.py", "from .claims import ERRATA")
    project.write(
        "mine/more.py", "from lowrank_audit.paper import table\n@table('draws')\ndef t(a, b): ..."
    )
    with pytest.raises(InputError, match=r"more\.py, line 3: @table t would be ignored"):
        key()
    project.write("mine/tables.py", "from .more import t")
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


def test_a_folder_adds_an_experiment_and_a_quantity_of_the_same_draws(project):
    project.write("more/paper.py", ADDITION)
    plain, both = (
        Config.load(SMOKE, {"papers": p}) for p in (["completion"], ["completion", "more"])
    )
    names = ["completion/fig3c_trials", "completion/coins_trials"]
    trials, coins = compute_tables(both, names).values()
    assert list(trials.mu_again) == list(trials.incoherence)
    assert len(coins) == 2
    assert len({make_plan(c).wanted["completion/fig3c"].key for c in (plain, both)}) == 1


def test_a_printed_formula_is_judged_as_stated(project):
    project.write("more/paper.py", ADDITION)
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


def test_a_skipped_trial_is_in_no_table(mine, project):
    skipping = PAPER.replace("@experiment()", "@experiment(skipped='enough')")
    project.write(
        "mine/paper.py",
        skipping.replace("shift}", "shift * trial.rng().random(), 'enough': trial.number >= n}"),
    )
    rows = simulate("./mine/draws", cache=".")
    assert list(zip(rows.n, rows.trial, strict=True)) == [(2, 0), (2, 1), (4, 0), (4, 1), (4, 2)]
    assert "enough" not in rows


@pytest.mark.parametrize(
    "line",
    ["STEPS = 100", "STEPS = [10, 100]", "PARAMETERS = {'rate': 0.1}", "COLUMNS = ['x', 'y']"],
)
def test_an_authors_own_constant_may_have_the_name_of_a_declaration(project, line):
    name = line.partition(" ")[0]
    project.experiment(f"return {{'x': trial.rng().random(), 'text': repr({name})}}", top=line)
    (folder,) = project.plan().folders
    assert folder.listed(PART_OF_NAME[name], name) == []
    assert project.trials(cached=False).text[0] == line.partition(" = ")[2]


def test_changing_the_current_folder_at_import_moves_none_of_our_files(project):
    project.experiment("return {'x': trial.rng().random()}", top="os.chdir(HERE)")
    project.trials()
    assert Path.cwd() == project.folder
    assert Path("results/raw/mine/f").is_dir()
    assert not Path("mine/results").exists()
