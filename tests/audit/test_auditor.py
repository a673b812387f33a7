"""The quick part of `lowrank-audit selftest`: one seed, and smaller sizes."""

import re

import pandas as pd
import pytest
from running import BIN, ROOT, SMOKE, run

from lowrank_audit import config
from lowrank_audit.audit.verdict import PASSING
from lowrank_audit.pipeline import catalogue, selftest
from lowrank_audit.pipeline.judge import all_claims

FALSE_CLAIMS, FAULTS = (catalogue.listed("planted", name) for name in ("FALSE_CLAIMS", "FAULTS"))
SIZES = {"n": [300, 2400], "np": [30, 120]}
QUICK = config.load(
    SMOKE,
    {
        "completion": {
            "phase_one": SIZES | {"trials": 4},
            "phase_two": SIZES | {"trials": 8},
            "convergence": SIZES | {"trials": 3},
            "sampling": SIZES | {"trials": 3},
            "fully_observed": {"trials": 20},
            "fig3c": {"p": 0.08, "beta0": [1, 1e-6], "trials": 150},
            "limits": {"n": [10, 100, 1000, 1e10, 1e100]},
        },
        "sbm": {
            "terms": {"n": [100, 200], "k": [2, 3], "p": 0.8, "trials": 36},
            "noise": {"n": [100, 800], "trials": 4},
            "deviation": {"n": 200, "trials": 72},
            "polynomial": {"trials": 8},
        },
    },
)


def test_planted_false_claims_fail_outright():
    found = selftest.verdicts(FALSE_CLAIMS, QUICK)
    assert found[found.isin(PASSING)].empty
    assert found.isin(["refuted", "not-observed"]).mean() > 0.75


def test_there_are_false_claims_of_every_kind():
    assert len(FALSE_CLAIMS) >= 20
    assert {claim.check.kind for claim in FALSE_CLAIMS} == {
        "exact",
        "probability",
        "rate",
        "observation",
    }


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_planted_fault_changes_the_rows_that_it_names(fault):
    sound = selftest.verdicts(
        [claim for claim in all_claims() if claim.id in fault.must_change], QUICK
    )
    faulty = selftest.verdicts_with(fault, QUICK)
    assert not faulty.isin(PASSING).any(), faulty
    # At these sizes some rates cannot tell either way. The whole selftest asks this of every row.
    assert (sound.isin(PASSING) & faulty.isin(["refuted", "not-observed"])).any(), (sound, faulty)


def test_the_command_writes_its_verdicts_and_fails_on_trials_too_few_to_tell(tmp_path):
    command = [BIN / "lowrank-audit", "selftest", tmp_path, "--configfile", SMOKE]
    told = run([*command, "--seeds", "2", "--jobs", "1"], succeeds=False).stdout
    assert "sbm.lemma-3.1 went from inconclusive" in told
    seeds = pd.read_csv(tmp_path / "results/selftest/seeds.csv", index_col="id")
    assert seeds.loc["sbm.proposition-2.5"].to_dict() == dict.fromkeys(
        ["seed 2023", "seed 2024"], "confirmed"
    )


def test_the_summary_fails_for_each_kind_of_miss():
    false, true = FALSE_CLAIMS[0].id, "completion.lemma-4.1"

    def passes(of_false, of_true, under_fault):
        by_seed = pd.DataFrame(
            {0: {false: "refuted", true: "confirmed"}, 1: {false: of_false, true: of_true}}
        )
        faulty = pd.DataFrame(
            [{"fault": "f", "id": true, "sound": "confirmed", "faulty": under_fault}]
        )
        return selftest.summary(by_seed, faulty)[1]

    assert passes("refuted", "confirmed", "refuted")
    assert not passes("supported", "confirmed", "refuted")
    assert not passes("refuted", "refuted", "refuted")
    assert not passes("refuted", "confirmed", "supported")


def test_every_erratum_stands_and_names_rows_of_the_ledger():
    ids = {claim.id for claim in all_claims()}
    for erratum in catalogue.listed("errata", "ERRATA"):
        assert erratum.counterexample().stands, erratum.id
        assert set(erratum.claims) <= ids


@pytest.mark.parametrize("paper", catalogue.PAPERS)
def test_every_numbered_statement_of_the_paper_has_a_row(paper):
    text = ROOT.parent / "shared" / "papers" / f"{paper}.md"
    if not text.exists():
        pytest.skip("the paper's text is not here")
    heading = r"(Theorem|Lemma|Corollary|Proposition|Claim) ([A-G\d]\.\d+)(?:\.| \()"
    numbered = {
        f"{paper}.{kind}-{number}".lower() for kind, number in re.findall(heading, text.read_text())
    }
    names = [f"{claim.id}." for claim in all_claims()] + [
        f"{claim.paper}.{claim.restated_as}." for claim in all_claims()
    ]
    assert len(numbered) > 15
    assert [
        wanted for wanted in numbered if not any(name.startswith(f"{wanted}.") for name in names)
    ] == []
