"""One paper's own claims, judged on the tables. What a reader adds leaves these rows alone.

The papers' own claims share one chance of a false failure. A reader's get the share that they
would have among all, on top of it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lowrank_audit.audit.ledger.judging import Tables, judge
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import catalogue, stated
from lowrank_audit.paper.claims import papers_claims, placed
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache.hashing import versions

if TYPE_CHECKING:
    from lowrank_audit.audit.claim import Claim
    from lowrank_audit.pipeline.job import Job

Evidence = dict[str, pd.DataFrame]  # by the claim's id


def run(
    job: Job, paper: str, papers: list[str], seed: int, rules: dict[str, Any], **options: Any
) -> list[Path]:
    """`options` are those of `audit.ledger.judge`."""
    folders = catalogue.find(papers)
    own = papers_claims(folders)
    for folder in (one for one in folders if one.key == paper and one.paper.latex):
        stated.remember(folder)  # `onstart` has done so, except in a module
    claims = [claim for claim in own.values() if claim.paper == paper]
    with placed(claims, folders):
        rows, evidence = judge(claims, tables_of(job), Rules(**rules), len(own), **options)
    made = {"papers": papers, "seed": seed, "rules": rules, "libraries": versions()}
    store.write(rows, job.outputs[0], made)
    return write_evidence(evidence, job.outputs[0].parent, made)


def among(
    claims: Sequence[Claim],
    own: Collection[str],
    size: int,
    tables: Tables,
    rules: Rules,
    **options: Any,
) -> tuple[pd.DataFrame, Evidence]:
    """Judge some claims of a ledger that has `size` rows, of which `own` are the papers'."""
    theirs, evidence = judge([c for c in claims if c.id in own], tables, rules, len(own), **options)
    others, more = judge([c for c in claims if c.id not in own], tables, rules, size, **options)
    return in_order(claims, [theirs, others]), evidence | more


def in_order(claims: Sequence[Claim], parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A row for each claim, from the last part that has one."""
    rows = {row["id"]: row for part in parts for row in part.to_dict("records")}
    ledger = pd.DataFrame([rows[claim.id] for claim in claims], columns=parts[-1].columns)
    return ledger.astype({"tight": "boolean", "deterministic": bool})


def tables_of(job: Job) -> Tables:
    files = {f"{path.parent.name}/{path.stem}": path for path in job.inputs["tables"]}

    @cache
    def table(name: str) -> pd.DataFrame:
        if name not in files:
            raise InputError(f"there is no table {name}; there are {', '.join(files)}")
        found = store.read(files[name])
        found.attrs = store.metadata(files[name]).get("design", {})
        return found

    return table


def write_evidence(evidence: Evidence, folder: Path, made: dict[str, Any]) -> list[Path]:
    for claim, points in evidence.items():
        store.write(points, paths.evidence(claim, folder=folder), {"claim": claim} | made)
    return [paths.evidence(claim, folder=folder) for claim in evidence]
