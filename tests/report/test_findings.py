"""The findings' sentences follow the tables that they are given."""

import math

import pandas as pd
import pytest

from lowrank_audit.report.findings import summarise
from lowrank_audit.report.sources import Audit

RECOVERY = ["n", "k", "p", "q", "method", "information_ratio", "trials", "successes"]
CONDITIONS = ["statement", "condition", "setting", "n", "met", "margin", "smallest_n"]


def findings(verdicts=("supported",), errata=(), margins=(1e-6, 1e-3), smallest_n=2e21):
    claims = [
        {"id": f"sbm.{'lemma-1' if i else 'theorem-1.1'}.{i}", "name": f"Claim {i}", "group": "sbm"}
        | {"verdict": verdict, "errata": ["sbm.slip"] * (i < len(errata))}
        for i, verdict in enumerate(verdicts)
    ]
    slips = [{"id": "sbm.slip", "paper": "sbm", "title": "Slip", "main_result": e} for e in errata]
    conditions = [
        row
        for n, margin in zip((100, 4000), margins, strict=True)
        for row in (
            ("theorem-1.1", "EASY", n, n, True, 1e4, 2),
            ("theorem-1.1", "HARD", n, n, margin > 1, margin, smallest_n),
            ("lemma-1", "OTHER", n, n, False, 1e-99, math.inf),
        )
    ]
    recovery = [
        (100, 2, 0.9, 0.1, "mst", 3, 20, 19),
        (100, 2, 0.9, 0.1, "mst", 3, 20, 19),  # the same cell, in another plane
        (100, 2, 0.9, 0.1, "kmeans", 3, 20, 20),
        (100, 2, 0.5, 0.1, "mst", 1.5, 20, 10),
        (100, 2, 0.2, 0.1, "mst", 0.5, 30, 1),
    ]
    tables = {
        "sbm/conditions": pd.DataFrame(conditions, columns=CONDITIONS),
        "sbm/recovery": pd.DataFrame(recovery, columns=RECOVERY),
    }
    (summary,) = summarise(Audit(claims, slips, tables))
    return [finding.text for finding in summary.findings]


def test_what_held_leaves_out_what_was_not_checked():
    text = findings(["confirmed", "supported", "refuted", "not-checked"])[0]
    assert text.startswith("2 of 3 checked claims held, among them 1 of the 1 on Theorem 1.1.")
    assert "0 of the 1 on Theorem 1.1 (1 inconclusive)." in findings(["inconclusive"])[0]


def test_recovery_counts_each_graph_of_the_papers_method_once():
    text = findings()[0]
    assert "19 of 20 graphs at 2 or more times the information limit" in text
    assert "1 of 30 graphs below it" in text


@pytest.mark.parametrize(
    ("verdicts", "errata", "expected"),
    [
        (["supported"], 0, "No claim is refuted."),
        (["refuted"], 0, "1 claim is refuted as printed."),
        (["refuted"] * 2, 1, "2 claims are refuted as printed; the errata repair 1."),
        (["refuted"] * 2, 2, "2 claims are refuted as printed; the errata repair each."),
        (["not-observed"], 0, "1 was not observed, which says nothing against the paper."),
        (["inconclusive"] * 3, 0, "These trials cannot settle 3."),
    ],
)
def test_what_did_not_hold(verdicts, errata, expected):
    assert findings(verdicts, ["It survives."] * errata)[1].endswith(expected)


def test_the_main_result_survives_only_if_every_erratum_says_so():
    assert "survives" in findings(errata=["It survives: a misprint."])[2]
    assert "survives" not in findings(errata=["It survives.", "It fails."])[2]


def test_the_distance_is_that_of_the_hardest_condition_at_its_best():
    text = findings()[3]
    assert "none of the 2 simulated settings (n = 100 to 4,000)" in text
    assert "HARD is missed by a factor of 1,000 at best, and needs n ≥ 2 × 10²¹." in text
    assert "no larger n meets it" in findings(smallest_n=math.inf)[3]
    reached = findings(margins=(0.5, 2))[3]
    assert "applies at 1 of the 2" in reached
    assert "missed" not in reached
