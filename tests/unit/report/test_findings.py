"""The findings' sentences follow the tables that they are given."""

import math

import pandas as pd
import pytest

from lowrank_audit.report.findings import summarise
from lowrank_audit.report.papers import papers_of
from lowrank_audit.report.results import Audit

RECOVERY = ["n", "k", "p", "q", "method", "information_ratio", "trials", "successes"]
CONDITIONS = ["statement", "condition", "setting", "n", "met", "margin", "smallest_n"]
CLAIM = {"id": "sbm.theorem-1.1.part", "name": "A", "group": "sbm", "about": "paper"}
CLAIM |= {"verdict": "supported", "source": "stated", "in_regime": "yes", "restated_as": ""}
CLAIM |= {"errata": [], "power": [], "measures": "", "statement": "It holds.", "scope": "n = 9"}
CLAIM |= {"text_changed": False}
ERRATUM = {"id": "sbm.slip", "group": "sbm", "title": "Slip", "severity": "gap"}
ERRATUM |= {"survives": "checked", "one_symbol": False, "effect": "It survives."}


def findings(
    claims=({},), errata=(), grown=(), margins=(1e-6, 1e-3), smallest_n=2.001e21, **columns
):
    """Return the SBM paper's findings by heading, with each bullet in square brackets.

    `claims` and `errata` are changes to CLAIM and ERRATUM. `grown` are the rows of the table
    growing_k_trials, `margins` and `smallest_n` describe the hardest condition, and `columns`
    are added to the table of recovery rates.
    """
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
        "sbm/conditions": pd.DataFrame(conditions, columns=CONDITIONS).assign(hidden_constant=True),
        "sbm/growing_k_trials": pd.DataFrame(list(grown)),
        "sbm/recovery": pd.DataFrame(recovery, columns=RECOVERY).assign(**columns),
    }
    audit = Audit(
        claims=[CLAIM | claim for claim in claims],
        errata=[ERRATUM | erratum for erratum in errata],
        tables=tables,
        papers=papers_of(["sbm"]),
    )
    (summary,) = summarise(audit)
    texts = {}
    for paragraph in summary.findings:
        items = [f"[{item.link_text} {item.comment}]" for item in paragraph.items]
        texts[paragraph.heading] = " ".join([paragraph.text, *items])
    return texts


def test_the_main_theorem_comes_first():
    assert list(findings(errata=[{}]))[:3] == ["Main result", "Where the theorem applies", "Errata"]


def test_the_headline_says_how_the_theorem_fared_and_how_finely():
    def rate(by):
        return {"power": [{"variable": "n", "how": "exponent", "by": by}], "in_regime": "no"}

    claims = [
        rate(0.08) | {"source": "reconstructed"},
        rate(0.121),
        {"verdict": "refuted", "errata": ["sbm.slip"]},
        {"verdict": "inconclusive"} | rate(9),
        {"verdict": "refuted", "id": "sbm.theorem-1.10"},
    ]
    assert findings(claims, [{"severity": "constant"}])["Main result"].startswith(
        "Of 4 checks of Theorem 1.1, 2 held (1 as we reconstructed it, both outside its"
        " hypotheses), 1 could not be settled and 1 failed as printed, but only by a constant. We"
        " would have rejected a bound smaller by a factor of n^0.08 to n^0.13, but could miss"
    )


def test_a_failure_rate_is_quoted_only_with_its_settings():
    chance = {"measures": "failure rate", "ci_high": 0.0361, "scope": "n = 9; only the 3 of 4"}
    assert findings([chance])["Main result"] == (
        "Of 1 check of Theorem 1.1, 1 held. [“It holds.” This held, with a failure rate below 3.7%"
        " (n = 9; only the 3 of 4).]"
    )


def test_a_papers_own_headline_names_its_settings_and_leaves_only_what_did_not_hold():
    grown = [
        {"n": n, "k": 2, "p": p, "q": 0.1, "inside": 1, "across": 4 if n * p > 500 else 3}
        | {"mst": n * p > 50 or trial > 0, "threshold": n > 100}
        for n in (100, 1000)
        for p in (0.5, 0.9)
        for trial in range(4)
    ]
    texts = findings([{}, {"verdict": "inconclusive"}], grown=grown)
    text = texts["Main result"]
    assert "all 4 trials at 3 of 4 settings (n = 100 to 1,000, k = 2, p = 0.5 to 0.9," in text
    assert "in 75% of them at the worst (n = 100, p = 0.5)" in text
    assert "never failed at 2 of the 4" in text
    assert "every trial had one at 1 of the 4 (n = 1,000, p = 0.9)" in text
    assert texts["Its checks"].endswith("be settled. [“It holds.” This could not be settled.]")


@pytest.mark.parametrize(
    "other", [{"about": "repair"}, {"about": "implementation"}, {"group": "x"}]
)
def test_only_rows_about_the_paper_count(other):
    other = other | {"id": "sbm.theorem-1.1.other"}
    texts = findings([{}, other, other | {"verdict": "refuted"}])
    assert texts["Main result"].startswith("Of 1 check of Theorem 1.1, 1 held.")
    assert texts["All statements"].endswith("once. 1 held in every check.")


def test_a_statement_counts_once_whatever_its_parts_and_numbers():
    ids = ["lemma-1.a", "lemma-1.b.searched", "lemma-c.2", "thm-main", "thm-main.rate"]
    claims = [{"id": f"sbm.{name}"} for name in ids]
    claims += [{"id": f"sbm.lemma-{i}", "restated_as": "sbm.lemma-c.2"} for i in (2, 3)]
    claims += [{"id": "sbm.lemma-9", "verdict": "not-checked"}]
    assert findings(claims)["All statements"].startswith("We checked 4 statements,")


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ([{}, {"source": "reconstructed"}], "1 of them in a form that we reconstructed."),
        ([{}, {"verdict": "refuted"}], "0 held in every check. Theorem 1.1 has a part or a line"),
        ([{"verdict": "refuted", "errata": ["a"]}], "fails as printed (see Errata)."),
        ([{"verdict": "refuted", "errata": e} for e in ([], ["a"])], "fails as printed."),
        ([{"verdict": "not-observed"}], "not observe, which says nothing against the paper."),
        ([{}, {"text_changed": True}], "Theorem 1.1 has a part whose text has changed since"),
        (
            [{"verdict": "inconclusive", "id": f"sbm.lemma-{i}"} for i in range(7)],
            "7 have a part that our trials cannot settle.",
        ),
    ],
)
def test_what_held_and_what_did_not(claims, expected):
    assert expected in findings(claims)["All statements"]


def test_the_errata_that_matter_are_gaps_on_the_way_and_changes_to_the_theorem():
    errata = [
        {"title": "A"},
        {"title": "B", "survives": "untouched"},
        {"title": "C", "severity": "constant", "survives": "changed"},
        {"title": "D", "severity": "misprint", "one_symbol": True},
    ]
    assert findings(errata=errata)["Errata"] == (
        "We found 2 gaps in the proof, 1 slip in a constant and 1 misprint. 1 of them rests on one"
        " symbol, which our copy may have lost. As we grade them, 2 matter to Theorem 1.1:"
        " [A. It survives.] [C. It survives.]"
    )
    assert findings(errata=errata[3:])["Errata"].endswith("none weakens Theorem 1.1.")


def test_recovery_counts_each_graph_of_the_papers_method_once():
    text = findings()["In our runs"]
    assert "19 of 20 graphs at 2 or more times the information limit" in text
    assert "1 of 30 graphs below it" in text


def test_variants_are_never_pooled():
    text = findings(variant=["a = 1"] * 4 + ["a = 2"])["In our runs"]
    assert text.endswith("Sandon). (This is for a = 1.)")
    assert "graphs below" not in text


def test_the_distance_is_that_of_the_hardest_condition_at_its_best():
    heading = "Where the theorem applies"
    text = findings()[heading]
    assert "none of the 2 simulated settings (n = 100 to 4,000)" in text
    assert "HARD is missed by a factor of 1,000 at best, and needs n ≥ 2.01 × 10²¹." in text
    assert "no n up to 10³⁰⁰ meets it" in findings(smallest_n=math.inf)[heading]
    reached = findings(margins=(0.5, 2))[heading]
    assert "met at 1 of the 2" in reached
    assert "missed" not in reached
