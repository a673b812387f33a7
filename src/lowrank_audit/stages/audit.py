"""The ledger and the errata: each paper's rows as `judge` left them, and the readers' claims."""

from pathlib import Path
from typing import Any

import pandas as pd

from lowrank_audit.audit.ledger.judging import examine_errata, require_distinct
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.files import copy
from lowrank_audit.paper import catalogue, stated
from lowrank_audit.paper.claims import all_claims, papers_claims, placed
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache.hashing import versions
from lowrank_audit.pipeline.job import Job
from lowrank_audit.stages import judge


def run(
    job: Job,
    papers: list[str],
    plugins: list[str],
    seed: int,
    rules: dict[str, Any],
    ledger_key: str,
    **options: Any,
) -> list[Path]:
    """`options` are those of `audit.ledger.judge`."""
    folders = catalogue.audited(papers)
    claims, own = all_claims(plugins, papers), papers_claims(folders)
    with placed(claims, folders):
        require_distinct(claims)
        added = [claim for claim in claims if claim != own.get(claim.id)]
        tables = judge.tables_of(job)
        rows, evidence = judge.among(added, own, len(claims), tables, Rules(**rules), **options)
    ledger = judge.in_order(claims, [*map(store.read, job.inputs["judged"]), rows])

    made = {"papers": papers, "plugins": plugins, "seed": seed, "rules": rules}
    made |= {"ledger": ledger_key, "libraries": versions()}
    judge.write_evidence(evidence, paths.EVIDENCE, made)
    judged = {path.parent.name: path.parent for path in job.inputs["judged"]}
    for claim in (claim for claim in claims if claim.id not in evidence):
        copy(paths.evidence(claim.id, folder=judged[claim.paper]), paths.evidence(claim.id))

    errata = examine_errata([one for f in folders for one in f.listed("errata", "ERRATA")])
    standing = list(errata[errata.stands].itertuples())
    ledger["errata"] = [
        " ".join(e.id for e in standing if claim in e.claims.split()) for claim in ledger.id
    ]
    ledger["evidence"] = [paths.evidence(claim).as_posix() for claim in ledger.id]
    ledger["origin"] = ["paper" if claim in own else "reader" for claim in ledger.id]
    ledger = _with_statements(ledger, folders)
    claims_file, errata_file, claims_csv, errata_csv = job.outputs
    store.write(ledger, claims_file, made)
    store.write(errata, errata_file, made)
    store.write_csv(ledger.drop(columns="quantity"), claims_csv)
    store.write_csv(errata.drop(columns="script"), errata_csv)
    return [paths.evidence(claim) for claim in ledger.id]


def _with_statements(ledger: pd.DataFrame, folders: list[catalogue.Folder]) -> pd.DataFrame:
    """With what the rows of a paper take from its LaTeX source."""
    ledger = ledger.assign(name="", place="", text_changed=False)
    for folder in (folder for folder in folders if folder.paper.latex):
        stale = stated.changed(folder)
        for at, row in ledger[ledger.paper == folder.key].to_dict("index").items():
            for column, value in stated.described(folder, row, stale).items():
                ledger.at[at, column] = value
    return ledger
