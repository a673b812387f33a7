from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from lowrank_audit.cli.main import app
from lowrank_audit.cli.maintenance import selftest
from lowrank_audit.cli.maintenance.selftest_summary import declared
from lowrank_audit.config.settings import Config
from lowrank_audit.paper.claims import all_claims

PLUGIN = """
from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.rate import GROWS, Rate

CLAIMS = [
    Claim(id=f"mine.{name}", statement=name, formula="", source="stated", table="errors_trials",
          check=Rate("error", bound, {"n": GROWS}))
    for name, bound in {"true": "1 / sqrt(n)", "over-log": "1 / sqrt(n) / log(n)"}.items()
]
"""


@pytest.mark.parametrize("sizes", [[500, 2000, 8000], [1e6, 1e9, 1e12]])
def test_a_plugins_tight_bound_passes_and_the_same_over_log_n_does_not(mine, sizes):
    Path("plugin.py").write_text(PLUGIN)
    settings = Config.load(
        {"papers": ["mine"], "plugins": ["plugin.py"], "mine": {"errors": {"n": sizes}}}
    )
    found = selftest.verdicts(all_claims(settings.plugins, settings.papers), settings)
    assert (found["mine.true"], found["mine.over-log"]) == ("supported", "refuted")


def test_the_command_strengthens_a_users_tight_rows_and_resumes(mine, monkeypatch):
    Path("own.yaml").write_text("papers: [./mine]")
    line = ["selftest", "run", "--configfile", "own.yaml", "--seeds", "2", "--jobs", "1"]
    done = CliRunner().invoke(app, line, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    assert "at the worst of 2 seeds: 0 of 4" in done.output
    stronger = pd.read_csv("run/results/selftest/stronger.csv")
    assert stronger[["id", "how"]].to_numpy().tolist() == [
        ["mine.tight", "n^0.1"],
        ["mine.tight", "log n"],
        ["mine.tight", "k^0.5"],
        ["mine.share", "half the constant"],
    ]
    seeds = pd.read_csv("run/results/selftest/seeds.csv", index_col="id")
    assert seeds.loc["mine.share"].to_dict() == {"seed 2023": "supported", "seed 2024": "supported"}
    assert len(list(Path("run", selftest.PARTS).glob("seed-*.log"))) == 2
    monkeypatch.setattr(selftest, "ledger_of", None)
    assert CliRunner().invoke(app, line, catch_exceptions=False).stdout == done.stdout


def test_the_summary_fails_for_each_kind_of_miss():
    false, true = declared(None, "planted", "FALSE_CLAIMS")[0].id, "completion.lemma-4.1"

    def summary(of_false="refuted", of_true="confirmed", fault="refuted", survivors=1, moves=3):
        rows = {false: ("refuted", of_false), true: (of_true, of_true)}
        rows |= {f"a.moves-{i}": ("supported", "inconclusive") for i in range(moves)}
        faulty = pd.DataFrame([{"fault": "f", "id": true, "sound": "confirmed", "faulty": fault}])
        stronger = pd.DataFrame(
            {"id": range(20), "how": "log n", 0: "refuted"}
            | {1: ["supported"] * survivors + ["inconclusive"] * (20 - survivors)}
        )
        return selftest.summary(pd.DataFrame(rows).T, faulty, stronger.set_index(["id", "how"]))

    lines, passed = summary()
    assert passed
    assert "  0, stronger by log n: passes at 1 of 2" in lines
    misses = {"of_false": "supported", "of_true": "refuted", "fault": "supported"}
    for name, value in (misses | {"survivors": 2, "moves": 4}).items():
        assert not summary(**{name: value})[1], name
