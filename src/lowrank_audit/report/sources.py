"""Reading what a run left: the ledger, the errata, the figures, the studies and users' data."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lowrank_audit.audit.verdict import MEANINGS
from lowrank_audit.pipeline import catalogue, paths, store
from lowrank_audit.report import wording

Row = dict[str, Any]
OWN = "own"  # the group of the claims from plugins, which never count for or against a paper


@dataclass(frozen=True)
class Paper:
    key: str
    subject: str
    authors: str
    title: str
    arxiv: str
    theorem: str  # its main one


PAPERS = (
    Paper(
        "completion",
        "Matrix completion",
        "Kim and Chung",
        "Rank-1 Matrix Completion with Gradient Descent and Small Random Initialization",
        "2212.09396",
        "theorem-3.1",
    ),
    Paper(
        "sbm",
        "Block model",
        "Mao and Zhang",
        "On the Power of SVD in the Stochastic Block Model",
        "2309.15322",
        "theorem-1.1",
    ),
)
GROUPS = {paper.key: paper.subject for paper in PAPERS} | {OWN: "Your own claims"}


@dataclass(frozen=True)
class Audit:
    claims: list[Row]
    errata: list[Row]  # those that stand
    tables: dict[str, pd.DataFrame]

    @property
    def groups(self) -> dict[str, list[Row]]:
        """The claims of each paper, then the user's."""
        every = {key: [c for c in self.claims if c["group"] == key] for key in GROUPS}
        return {key: claims for key, claims in every.items() if claims}

    def errata_of(self, paper: Paper) -> list[Row]:
        return [erratum for erratum in self.errata if erratum["paper"] == paper.key]

    def conditions(self, paper: Paper) -> pd.DataFrame:
        return self.tables[f"{paper.key}/conditions"]


def tally(claims: list[Row]) -> dict[str, int]:
    counts = Counter(claim["verdict"] for claim in claims)
    return {verdict: counts[verdict] for verdict in MEANINGS}


def read_audit(tables: list[str]) -> Audit:
    claims, errata = store.read(paths.CLAIMS).to_dict("records"), store.read(paths.ERRATA)
    theirs = {claim["id"] for claim in claims}
    if store.metadata(paths.CLAIMS)["plugins"]:
        theirs = {claim.id for claim in catalogue.listed("claims", "CLAIMS")}
    for claim in claims:
        own = claim["id"] not in theirs
        claim["group"] = OWN if own else claim["paper"]
        claim["name"] = claim["id"] if own else wording.name(claim["id"].partition(".")[2])
        claim["tight"] = None if pd.isna(claim["tight"]) else bool(claim["tight"])
        claim["errata"] = claim["errata"].split()
        for column in ("hypotheses", "exponents"):
            claim[column] = json.loads(claim[column])
    standing = errata[errata.stands].to_dict("records")
    for erratum in standing:
        erratum["claims"] = [claim for claim in claims if erratum["id"] in claim["errata"]]
    return Audit(claims, standing, {name: store.read(paths.table(name)) for name in tables})


@dataclass(frozen=True)
class Figure:
    paper: str
    name: str
    title: str
    caption: str
    departs: str
    reads: list[str]

    @property
    def id(self) -> str:
        return f"{self.paper}/{self.name}"

    def parameters(self) -> list[Row]:
        """The seed, trials, cells and library versions of each experiment that it shows."""
        made = (store.metadata(paths.table(table)) for table in self.reads)
        kept = ("experiment", "seed", "trials", "cells", "libraries")
        return list({one["experiment"]: {k: one[k] for k in kept} for one in made}.values())

    def study(self) -> Row:
        """An explore figure's question, hypothesis and answer, and its laws with their terms."""
        table = store.read(paths.table(f"{self.id}_law"))
        laws = [rows.to_dict("records") for _, rows in table.groupby("law", sort=False)]
        return table.iloc[0][["question", "hypothesis", "answer"]].to_dict() | {"laws": laws}


def in_reading_order(described: list[Row]) -> list[Figure]:
    """A paper's own figures, then recovery, then the rest, and the conditions last."""

    def place(figure: Figure) -> tuple[int, bool, bool, bool, str]:
        area, name = catalogue.AREAS.index(figure.paper), figure.name
        return area, not name.startswith("fig"), name != "recovery", name == "conditions", name

    return sorted((Figure(**fields) for fields in described), key=place)


def read_data(name: str) -> Row:
    return json.loads((paths.DATA / name / "summary.json").read_bytes()) | {"name": name}
