"""The rule `audit`: write the whole ledger of claims, the errata, and every claim's evidence.

The `judge` stage has already judged each paper's own claims. This stage adds those of readers and
plugins, through audit/ledger/policy.py, and the columns that link a row to the rest of the run.

A *reader* is anyone who adds claims from outside the paper's own folder. A claim's *evidence* is a
small table with the points that its plot shows. `scripts/audit.py` calls `run`.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.ledger import policy
from lowrank_audit.audit.ledger.errata import examine_errata, standing_errata
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.files import copy
from lowrank_audit.paper import catalogue, stated
from lowrank_audit.paper.claims import all_claims, locate_errors, papers_claims
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache.hashing import versions
from lowrank_audit.pipeline.job import Job
from lowrank_audit.stages.judge import table_reader, write_evidence


def run(
    job: Job,
    papers: list[str],
    plugins: list[str],
    seed: int,
    rules: dict[str, Any],
    ledger_key: str,
    **options: Any,
) -> list[Path]:
    """Write the ledger and the errata, and return the evidence files.

    `rules` is the config's section `audit`. `ledger_key` is a hash that is stored with the ledger,
    by which a later command can tell whether it is out of date. `options` are passed on to
    `audit.ledger.judging.judge`.
    """
    folders = catalogue.audited(papers)
    claims = all_claims(plugins, papers)
    declared = papers_claims(folders)
    papers_rows = [store.read(path) for path in job.inputs["judged"]]
    with locate_errors(claims, folders):
        ledger, new_evidence = policy.complete_ledger(
            claims, declared, papers_rows, table_reader(job), Rules(**rules), **options
        )

    metadata = {
        "papers": papers,
        "plugins": plugins,
        "seed": seed,
        "rules": rules,
        "ledger": ledger_key,
        "libraries": versions(),
    }
    write_evidence(new_evidence, paths.EVIDENCE, metadata)
    _copy_evidence([claim for claim in claims if claim.id not in new_evidence], job)
    evidence_files = [paths.evidence(claim_id) for claim_id in ledger.id]

    errata = examine_errata(
        [erratum for folder in folders for erratum in folder.listed("errata", "ERRATA")]
    )
    # Each claim lists the errata that name it and whose scripts did show the mistake in this run.
    ledger["errata"] = standing_errata(ledger.id, errata)
    ledger["evidence"] = [path.as_posix() for path in evidence_files]
    ledger["origin"] = ["paper" if claim_id in declared else "reader" for claim_id in ledger.id]
    ledger = _add_statement_columns(ledger, folders)

    claims_file, errata_file, claims_csv, errata_csv = job.outputs
    store.write(ledger, claims_file, metadata)
    store.write(errata, errata_file, metadata)
    # The CSVs are for people to read. They leave out `quantity`, which only labels an axis of the
    # claim's plot, and each erratum's script.
    store.write_csv(ledger.drop(columns="quantity"), claims_csv)
    store.write_csv(errata.drop(columns="script"), errata_csv)
    return evidence_files


def _copy_evidence(claims: list[Claim], job: Job) -> None:
    """Copy what the `judge` stage wrote for these claims to the run's folder of evidence."""
    folder_of_paper = {path.parent.name: path.parent for path in job.inputs["judged"]}
    for claim in claims:
        source = paths.evidence(claim.id, folder=folder_of_paper[claim.paper])
        copy(source, paths.evidence(claim.id))


def _add_statement_columns(ledger: pd.DataFrame, folders: list[catalogue.Folder]) -> pd.DataFrame:
    """Add the columns that tie a claim to its statement in the paper's LaTeX source, if it has one.

    `name` is the statement's name as printed, and `place` is where it is in the source.
    `text_changed` marks a statement whose text has been edited.
    """
    ledger = ledger.assign(name="", place="", text_changed=False)
    for folder in folders:
        if not folder.paper.latex:
            continue
        changed_ids = stated.changed(folder)
        for index, row in ledger[ledger.paper == folder.key].to_dict("index").items():
            for column, value in stated.ledger_columns(folder, row, changed_ids).items():
                ledger.at[index, column] = value
    return ledger
