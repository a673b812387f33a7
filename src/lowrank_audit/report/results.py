"""The results of a run in memory, with the look-ups that the report's text and templates need.

`sources.read_audit` builds the `Audit`. Templates know it as `audit`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lowrank_audit.report import wording
from lowrank_audit.report.papers import PaperTables, ReportedPaper

Row = dict[str, Any]  # a row of a stored table, with the fields that `sources` adds to it

# Each claim and erratum has a `group`, under whose heading it is shown. That is the key of its
# paper, or USERS_GROUP if a user added it from outside the paper. What a user adds never counts for
# or against the paper.
USERS_GROUP = "own"


@dataclass(frozen=True)
class Audit:
    claims: list[Row]  # the ledger
    errata: list[Row]  # those whose counterexample holds, the most severe first
    tables: Mapping[str, pd.DataFrame]  # by PAPER/NAME
    papers: Sequence[ReportedPaper]
    statements: Sequence[Row] = ()  # the theorems and lemmas on the proof maps
    steps: Sequence[Row] = ()  # the steps of their proofs
    # For each paper, the power of log n in its main theorem's condition, and the least power with
    # which the steps of its proof would still hold.
    powers: Sequence[Row] = ()

    @property
    def headings(self) -> dict[str, str]:
        """The heading of each group."""
        subjects = {paper.key: paper.subject for paper in self.papers}
        return subjects | {USERS_GROUP: "Your own claims"}

    @property
    def groups(self) -> dict[str, list[Row]]:
        """The claims of each group that has any, with the user's own last."""
        groups = {}
        for group in self.headings:
            claims = [claim for claim in self.claims if claim["group"] == group]
            if claims:
                groups[group] = claims
        return groups

    def claims_of(self, paper: ReportedPaper) -> list[Row]:
        """Return the claims that count for or against the paper.

        This leaves out the claims that test our repairs or our own code.
        """
        return [claim for claim in self.groups.get(paper.key, []) if claim["about"] == "paper"]

    def errata_of(self, paper: ReportedPaper) -> list[Row]:
        return [erratum for erratum in self.errata if erratum["group"] == paper.key]

    def tables_of(self, paper: ReportedPaper) -> PaperTables:
        verdicts = {claim["id"]: claim["verdict"] for claim in self.claims}
        return PaperTables(self.tables, paper.key, verdicts)

    def conditions(self, paper: ReportedPaper) -> pd.DataFrame:
        """Return the paper's table of conditions, or an empty table if it has none."""
        return self.tables.get(f"{paper.key}/conditions", pd.DataFrame())

    def title(self, paper_key: str, statement_id: str) -> str:
        """Return a statement's name as the paper prints it, such as "Lemma 2.1"."""
        titles = {(row["paper"], row["id"]): row["title"] for row in self.statements}
        return titles.get((paper_key, statement_id)) or wording.printed_name(statement_id)

    def checks(self, ids: Iterable[str]) -> list[Row]:
        """Return the claims and the proof steps that have these ids, each once."""
        by_id = {row["id"]: row for row in (*self.claims, *self.steps)}
        return [by_id[check_id] for check_id in dict.fromkeys(ids) if check_id in by_id]
