"""The gallery, the report, the terminal and the macros give the same findings: the ledger's."""

import html
import re

import pandas as pd
import pytest

PAPERS = {"completion": "Matrix completion", "sbm": "Block model"}


def plain(text):
    """Without tags, Markdown's marks, or any difference in spacing."""
    return re.sub(r"[\s*\\^()]|^ *- ", "", html.unescape(re.sub("<[^<>]+>", "", text)), flags=re.M)


@pytest.fixture(scope="module")
def gallery_findings(smoke_run):
    """Each paper's findings in the gallery."""
    gallery = (smoke_run / "figures/README.md").read_text()
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", gallery))
    return {key: sections[subject].partition("\n- ")[2] for key, subject in PAPERS.items()}


@pytest.mark.parametrize("paper", PAPERS)
def test_the_report_and_the_terminal_say_what_the_gallery_says(smoke_run, gallery_findings, paper):
    page = (smoke_run / "results/report/index.html").read_text()
    article = page.partition(f'id="findings-{paper}"')[2].partition("</article>")[0]
    findings = "".join(re.findall(r'(?s)<div class="finding">.*?</div>', article))
    in_gallery = plain(re.sub(r"(?m)^ *- ", "", gallery_findings[paper]))
    # The gallery always quotes the published study, and the report this run's if it has one.
    study = "In(?:ourpublished|thisrun’s)study.*?notproof"
    assert re.sub(study, "", plain(findings)) == re.sub(study, "", in_gallery)
    terminal = (smoke_run / "results/report/findings.txt").read_text("utf-8-sig")
    lines = re.findall(rf"(?m)^{paper}: (.*\n(?:  .*\n)*)", terminal)
    assert [plain(line) in in_gallery for line in lines] == [True, True]


@pytest.mark.parametrize(("paper", "theorem"), [("completion", "3.1"), ("sbm", "1.1")])
def test_the_counts_are_those_of_the_ledger_and_the_errata(
    smoke_run, gallery_findings, paper, theorem
):
    rows = pd.read_csv(smoke_run / "figures/claims.csv").query(
        "paper == @paper and about == 'paper' and verdict != 'not-checked'"
    )
    held = rows.verdict.isin(["confirmed", "supported"])
    statement = rows.id.str.extract(r"\.([a-z]+-[a-z\d](?:\.\d+)?)")[0]
    statement = statement.replace({"section-4": "lemma-3.3"} if paper == "sbm" else {})
    theorem_held = held[statement == f"theorem-{theorem}"]
    statement_held = held.groupby(statement).all()
    assert f"Of {len(theorem_held)} checks of Theorem {theorem}, " in gallery_findings[paper]
    assert (f", {theorem_held.sum()} held (" in gallery_findings[paper]) == theorem_held.any()
    assert f"We checked {len(statement_held)} statements" in gallery_findings[paper]
    assert f" {statement_held.sum()} held in every check" in gallery_findings[paper]
    macros = (smoke_run / "results/report/latex/numbers.tex").read_text()
    assert rf"{{\{paper}StatementsHeld}}{{\mbox{{{statement_held.sum()}}}}}" in macros
    errata = pd.read_csv(smoke_run / "figures/errata.csv").query("paper == @paper and stands")
    grades = errata.severity.value_counts()[["gap", "constant", "misprint", "wording"]]
    counted = re.search(r"We found ([^.]*)", gallery_findings[paper])[1]
    assert list(map(int, re.findall(r"\d+", counted))) == list(grades)


def test_the_headlines_numbers_are_in_the_evidence_of_their_rows(smoke_run, gallery_findings):
    def evidence(claim):
        return pd.read_parquet(smoke_run / f"results/evidence/{claim}.parquet")

    failed = evidence("completion.theorem-3.1.probability")
    shares = ", ".join(f"{row.y:.0%} at n = {row.x:,.0f}" for row in failed.itertuples())
    assert f"was {shares}." in gallery_findings["completion"]
    ledger = pd.read_csv(smoke_run / "figures/claims.csv").set_index("id")
    kept = re.search(r"only the (\d+) of (\d+) trials", ledger.scope["completion.theorem-3.1.l2"])
    assert f"({kept[1]} of these runs)" in gallery_findings["completion"]
    assert f"({kept[2]} runs," in gallery_findings["completion"]
    worst = evidence("sbm.theorem-1.1.mst").y.max()
    assert f"in {1 - worst:.0%} of them at the worst" in gallery_findings["sbm"]
