"""What the tables of the proof stage need to know about a row of the steps or of the ledger.

A row is a dict that holds the verdict on one step of a proof or on one claim. A statement is a
theorem, lemma or the like, and several claims may test it. The four modules named *_table, and
tables.py, use these functions. A row's `source` says where its formula comes from: the paper states
it, it is derived from what the paper states, or we reconstructed it.
"""

from typing import Any

Row = dict[str, Any]

# The values of `source` for which the formula is the paper's own. With any other value, we
# reconstructed the formula or could not read it, so a failure need not be the paper's fault.
FROM_PAPER = ("stated", "derived")


def ids_in(row: Row, column: str) -> list[str]:
    """The ids that a row lists in this column, with spaces between them. It may list none."""
    entry = row.get(column)
    return entry.split() if isinstance(entry, str) else []


def has_firm_verdict(row: Row, *verdicts: str) -> bool:
    """Whether the row has one of these verdicts, and does not rest on a reconstruction."""
    return row["verdict"] in verdicts and row.get("source", "stated") in FROM_PAPER


def status_from_claim(claim: Row) -> str:
    """The status that a ledger row gives its statement, which is usually the row's verdict.

    A claim whose id ends in -step tests a step of the proof, so it cannot refute the statement.
    """
    # The row of a statement that was read from a LaTeX source has a `name`. Its id is PAPER.LABEL,
    # where the author's label may happen to end in -step without meaning a step of a proof.
    is_latex_statement = claim.get("name") and claim["id"].count(".") <= 1
    if claim["verdict"] == "refuted" and claim["id"].endswith("-step") and not is_latex_statement:
        return "step-fails"
    return claim["verdict"]
