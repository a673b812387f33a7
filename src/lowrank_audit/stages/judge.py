"""The rule `judge_PAPER`: judge one paper's own claims on the tables.

It writes that paper's rows of the ledger, with each claim's evidence beside them. The `audit` stage
then joins the papers' rows with the claims that readers have added, so adding one does not rerun
this. audit/ledger/policy.py says how the claims are judged.

A claim's *evidence* is a small table with the points that its plot shows (see `glossary.EVIDENCE`).
A *reader* is anyone who adds claims from outside the paper's own folder. `scripts/judge.py` calls
`run`.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lowrank_audit.audit.ledger import policy
from lowrank_audit.audit.ledger.judging import Evidence, Tables
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import catalogue, stated
from lowrank_audit.paper.claims import locate_errors, papers_claims
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache.hashing import versions

if TYPE_CHECKING:
    from lowrank_audit.pipeline.job import Job


def run(
    job: Job, paper: str, papers: list[str], seed: int, rules: dict[str, Any], **options: Any
) -> list[Path]:
    """Judge the claims of the paper with the key `paper`, and return the evidence files written.

    `papers` is the config's list of papers, and `rules` is its section `audit`. `options` are
    passed on to `audit.ledger.judging.judge`.
    """
    folders = catalogue.find(papers)
    declared = papers_claims(folders)
    for folder in folders:
        if folder.key == paper and folder.paper.latex:
            # Record the wording of each newly checked statement, so that a later edit of it is
            # noticed. Snakemake's `onstart` hook usually does this, but it does not run if another
            # workflow uses ours as a module.
            stated.remember(folder)
    claims = [claim for claim in declared.values() if claim.paper == paper]
    with locate_errors(claims, folders):
        rows, evidence = policy.judge_papers_claims(
            claims, declared, table_reader(job), Rules(**rules), **options
        )
    metadata = {"papers": papers, "seed": seed, "rules": rules, "libraries": versions()}
    store.write(rows, job.outputs[0], metadata)
    return write_evidence(evidence, job.outputs[0].parent, metadata)


def table_reader(job: Job) -> Tables:
    """A function that reads one of the job's input tables by its id, at most once."""
    files = {f"{path.parent.name}/{path.stem}": path for path in job.inputs["tables"]}

    @cache
    def read_table(name: str) -> pd.DataFrame:
        if name not in files:
            raise InputError(f"there is no table {name}; there are {', '.join(files)}")
        table = store.read(files[name])
        # The table's *design*, kept in its file's metadata, tells the checks which columns are
        # settings, and which trials were skipped.
        table.attrs = store.metadata(files[name]).get("design", {})
        return table

    return read_table


def write_evidence(evidence: Evidence, folder: Path, metadata: dict[str, Any]) -> list[Path]:
    """Write a parquet file for each claim, and return their paths."""
    files = []
    for claim_id, points in evidence.items():
        path = paths.evidence(claim_id, folder=folder)
        store.write(points, path, {"claim": claim_id} | metadata)
        files.append(path)
    return files
