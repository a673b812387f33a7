"""The proof map: a paper's statements as boxes, with an arrow to each from those that it uses.

`site` and stages/gallery.py call `maps_of`, and templates/proof_map.svg draws the result. This
module decides what each box says and shows. `graph_layout` decides where it goes.

A statement's `status` sums up the verdicts on its claims and on the steps of its proof. Its `says`
is a summary in words, and `uses` lists the statements that its proof rests on. An `Audit` holds the
run's results as lists of rows, and `audit.checks(ids)` looks up claims and proof steps by id.
"""

import re
import textwrap
from dataclasses import dataclass
from xml.etree.ElementTree import Element, fromstring

from lowrank_audit.report import graph_layout
from lowrank_audit.report.mathml import typeset
from lowrank_audit.report.results import Audit, Row

# These heights are in pixels, and the lengths in characters. Longer text is cut.
HEADING_HEIGHT = 26
LINE_HEIGHT = 13
HEADING_LENGTH = 20
LINE_LENGTH = 26
MOST_LINES = 4

# SVG text cannot hold MathML, so a formula is written as plain text. These are the forms for
# powers, subscripts, fractions and roots. PLAIN_ELEMENTS just give their text, and any other
# element is shown as […].
ONE_LINE_FORMS = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mfrac": "{}/{}",
    "msqrt": "√{}",
}
PLAIN_ELEMENTS = ("math", "mrow", "mstyle", "mi", "mn", "mo", "mtext", "mspace")


@dataclass(frozen=True)
class ProofMap:
    # Each box is a statement's row, with these added: x, y, width and height; its heading and its
    # lines of text; and, from `maps_of`, shown_status, used_by and numbered_errata.
    boxes: list[Row]
    arrows: list[str]  # SVG paths
    width: int
    height: int

    @property
    def numbered_errata(self) -> dict[int, Row]:
        """The errata of all the boxes, for the map's key."""
        errata: dict[int, Row] = {}
        for box in self.boxes:
            errata |= box["numbered_errata"]
        return errata


def maps_of(audit: Audit) -> dict[str, ProofMap]:
    """Return the map of each paper that declares statements, by the paper's key."""
    by_paper: dict[str, list[Row]] = {}
    for statement in audit.statements:
        annotated = statement | {
            "shown_status": _shown_status(statement, audit),
            "says": statement["says"] or _words_from_ledger(statement, audit),
            "used_by": _used_by(statement, audit),
            "numbered_errata": _numbered_errata(statement, audit),
        }
        by_paper.setdefault(statement["paper"], []).append(annotated)
    return {key: lay_out(statements) for key, statements in by_paper.items()}


def lay_out(statements: list[Row]) -> ProofMap:
    """Fit each statement's words in a box, and place it below all that it uses."""
    lines = {row["id"]: _wrap(row["says"], LINE_LENGTH, MOST_LINES) for row in statements}
    drawing = graph_layout.draw(
        parents={row["id"]: row["uses"] for row in statements},
        heights={name: HEADING_HEIGHT + LINE_HEIGHT * len(text) for name, text in lines.items()},
        least_height=HEADING_HEIGHT,
    )
    boxes = []
    for statement in statements:
        rectangle = drawing.rectangles[statement["id"]]
        heading = _wrap(statement["title"], HEADING_LENGTH, most_lines=1)[0]
        text = {"heading": heading, "lines": lines[statement["id"]]}
        boxes.append(statement | rectangle._asdict() | text)
    return ProofMap(boxes, drawing.arrows, drawing.width, drawing.height)


def _used_by(statement: Row, audit: Audit) -> list[str]:
    return [
        other["id"]
        for other in audit.statements
        if other["paper"] == statement["paper"] and statement["id"] in other["uses"]
    ]


def _numbered_errata(statement: Row, audit: Audit) -> dict[int, Row]:
    """Return the errata in a statement, each by its position among all those of the paper."""
    papers_errata = [erratum for erratum in audit.errata if erratum["paper"] == statement["paper"]]
    return {
        number: erratum
        for number, erratum in enumerate(papers_errata, start=1)
        if erratum["id"] in statement["errata"]
    }


def _words_from_ledger(statement: Row, audit: Audit) -> str:
    """Return words for a statement that has no summary, from its claims in the ledger.

    Take the claim on the whole statement if there is one, and otherwise the first on a part of it.
    """
    claims = [claim for claim in audit.checks(statement["claims"]) if claim["about"] == "paper"]
    for claim in claims:
        if claim["id"] == f"{statement['paper']}.{statement['id']}":
            return claim["statement"]
    return claims[0]["statement"] if claims else ""


def _shown_status(statement: Row, audit: Audit) -> str:
    """Return the statement's status, softened to "minor-slip" if it fails only in small ways.

    A failing claim or step is minor if it has errata, and each is a wrong constant, a misprint or
    loose wording rather than a gap in the proof. Failures of our own reconstructions are ignored.
    """
    if statement["status"] not in ("refuted", "step-fails"):
        return statement["status"]
    minor_errata = {erratum["id"] for erratum in audit.errata if erratum["severity"] != "gap"}
    for check in audit.checks(statement["claims"] + statement["steps"]):
        fails_as_printed = (
            check["about"] == "paper"
            and check["source"] != "reconstructed"
            and check["verdict"] in ("refuted", "fails")
        )
        is_minor = bool(check["errata"]) and minor_errata.issuperset(check["errata"])
        if fails_as_printed and not is_minor:
            return statement["status"]
    return "minor-slip"


def _wrap(text: str, line_length: int, most_lines: int) -> list[str]:
    """Break text into lines. A statement from a LaTeX source has $formulas$, which become text."""
    text = re.sub(r"\$([^$]+)\$", _formula_as_text, text)
    return textwrap.wrap(text, line_length, max_lines=most_lines, placeholder="…")


def _formula_as_text(between_dollars: re.Match[str]) -> str:
    mathml = fromstring(typeset(between_dollars[1]))
    return _on_one_line(mathml)


def _on_one_line(mathml: Element) -> str:
    parts = [_on_one_line(child) for child in mathml]
    if mathml.tag in ONE_LINE_FORMS:
        arguments = [part if len(part) == 1 or part.isdigit() else f"({part})" for part in parts]
        return ONE_LINE_FORMS[mathml.tag].format(*arguments)
    if mathml.tag in PLAIN_ELEMENTS:
        return (mathml.text or "") + "".join(parts)
    return "[…]"
