"""The findings: a few paragraphs on each paper, which open the report and the gallery.

`summarise` chooses the paragraphs and their order. Their sentences are written in `headline` and
`sentences`. Every number comes from the run's tables, so each sentence is true at any config.

`site` and stages/gallery.py call `summarise`. An `Audit` holds the run's ledger, errata and tables,
and a `Row` is one row of such a table. A *check* here is a row of the ledger that was tested.

A paper can add sentences of its own, by listing the functions that write them as HEADLINE (for its
main result) or FINDINGS in its findings.py. *Our copy* is the text of the paper that we audited,
which may have lost symbols when it was converted.
"""

import textwrap
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from lowrank_audit.audit.verdict import MEANINGS, PASSING
from lowrank_audit.base.numerals import counted
from lowrank_audit.report import headline, sentences
from lowrank_audit.report.papers import ReportedPaper
from lowrank_audit.report.results import Audit, Row
from lowrank_audit.report.sentences import Numbers
from lowrank_audit.report.wording import listed, numbered_statements

MAIN_RESULT = "Main result"
ALL_STATEMENTS = "All statements"
TERMINAL_WIDTH = 100
# What an erratum of each severity is called, in the singular and the plural.
SEVERITY_NOUNS = {
    "gap": ("gap in the proof", "gaps in the proof"),
    "constant": ("slip in a constant", "slips in a constant"),
    "misprint": ("misprint", "misprints"),
    "wording": ("loose wording", "loose wordings"),
}


class Item(NamedTuple):
    """A bullet under a paragraph: a link to a check or an erratum, then a comment on it."""

    anchor: str
    link_text: str
    comment: str


@dataclass(frozen=True)
class Paragraph:
    heading: str
    text: str
    items: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    paper: ReportedPaper
    counts: dict[str, int]  # the number of the paper's claims with each verdict
    findings: list[Paragraph]
    numbers: Numbers  # those that the paragraphs quote, by name, for the LaTeX macros


def summarise(audit: Audit) -> list[Summary]:
    return [_summarise_paper(audit, paper) for paper in audit.papers]


def in_brief(summaries: list[Summary]) -> str:
    """Return the text that a run prints: how each paper's main theorem and statements fared."""
    text = ""
    for summary in summaries:
        for paragraph in summary.findings:
            if paragraph.heading in (MAIN_RESULT, ALL_STATEMENTS):
                line = f"{summary.paper.key}: {paragraph.text}"
                text += textwrap.fill(line, TERMINAL_WIDTH, subsequent_indent="  ") + "\n"
    return text


def _summarise_paper(audit: Audit, paper: ReportedPaper) -> Summary:
    claims = audit.claims_of(paper)
    errata = audit.errata_of(paper)
    verdicts = Counter(claim["verdict"] for claim in claims)
    counts = {verdict: verdicts[verdict] for verdict in MEANINGS}
    numbers: Numbers = {
        "Claims": len(claims),
        "Checked": len(claims) - counts["not-checked"],
        "Held": sum(counts[verdict] for verdict in PASSING),
        "Errata": len(errata),
    }
    for verdict, count in counts.items():
        # A macro's name has only letters, so "not-checked" becomes NotChecked.
        numbers[verdict.title().replace("-", "")] = count

    # Each of these adds the numbers that it quotes to `numbers`.
    paragraphs = [
        *_main_result(audit, paper, numbers),
        Paragraph("Where the theorem applies", sentences.on_conditions(audit, paper, numbers)),
        Paragraph("Errata", *_errata_text_and_items(errata, sentences.theorem_name(audit, paper))),
        Paragraph(ALL_STATEMENTS, sentences.on_statements(audit, paper, numbers)),
        Paragraph("The proof", sentences.on_proof_steps(audit, paper, numbers)),
        Paragraph("In our runs", sentences.from_paper(audit, paper, "FINDINGS", numbers)),
        Paragraph("Power of log n", sentences.on_power_of_log(audit, paper, numbers)),
        Paragraph("Caveat", paper.caveat),
    ]
    not_empty = [paragraph for paragraph in paragraphs if paragraph.text]
    return Summary(paper, counts, not_empty, numbers)


def _main_result(audit: Audit, paper: ReportedPaper, numbers: Numbers) -> list[Paragraph]:
    checks = [
        claim
        for claim in audit.claims_of(paper)
        if claim["verdict"] != "not-checked" and _is_about_main_theorem(claim, paper)
    ]
    errata = audit.errata_of(paper)
    papers_headline = sentences.from_paper(audit, paper, "HEADLINE", numbers)
    outcomes = ""
    if paper.theorem:
        outcomes = headline.summarise_checks(sentences.theorem_name(audit, paper), checks, errata)

    if not papers_headline:
        items = [_check_item(check, errata, with_scope=True) for check in checks]
        return [Paragraph(MAIN_RESULT, outcomes, items)]
    # The paper's headline says what was run and what held, so only the other checks are listed.
    not_passed = [check for check in checks if check["verdict"] not in PASSING]
    items = [_check_item(check, errata, with_scope=False) for check in not_passed]
    return [Paragraph(MAIN_RESULT, papers_headline), Paragraph("Its checks", outcomes, items)]


def _is_about_main_theorem(claim: Row, paper: ReportedPaper) -> bool:
    # The final dots keep Theorem 1.10 from matching Theorem 1.1.
    is_part_of_it = f"{claim['id']}.".startswith(f"{paper.key}.{paper.theorem}.")
    return is_part_of_it or paper.theorem in numbered_statements(claim["restated_as"])


def _check_item(check: Row, errata: list[Row], with_scope: bool) -> Item:
    comment = headline.describe_check(check, errata, with_scope)
    return Item(check["id"], f"“{check['statement']}”", comment)


def _errata_text_and_items(errata: list[Row], theorem: str) -> tuple[str, list[Item]]:
    """Count the errata by severity, and list those that matter to the main theorem."""
    if not errata:
        return "", []
    counts = Counter(erratum["severity"] for erratum in errata)
    kinds = [
        counted(counts[severity], *nouns)
        for severity, nouns in SEVERITY_NOUNS.items()
        if counts[severity]
    ]
    text = f"We found {listed(kinds)}."
    if on_one_symbol := sum(erratum["one_symbol"] for erratum in errata):
        subject = counted(on_one_symbol, "of them rests", "of them rest")
        text += f" {subject} on one symbol, which our copy may have lost."
    items = [
        Item(f"erratum-{erratum['id']}", f"{erratum['title'].rstrip('.')}.", erratum["effect"])
        for erratum in errata
        if _matters(erratum)
    ]
    if items:
        text += f" As we grade them, {counted(len(items), 'matters', 'matter')} to {theorem}:"
    else:
        text += f" As we grade them, none weakens {theorem}."
    return text, items


def _matters(erratum: Row) -> bool:
    """Return True if the erratum has a bearing on the main theorem.

    Its field `survives` says what becomes of that theorem: "changed" if the repair alters what it
    states, "no" if the repair fails, and "untouched" if the theorem does not rest on the faulty
    statement. A gap in the proof matters unless the theorem is untouched.
    """
    if erratum["survives"] in ("changed", "no"):
        return True
    return erratum["severity"] == "gap" and erratum["survives"] != "untouched"
