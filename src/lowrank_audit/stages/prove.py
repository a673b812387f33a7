"""The proof maps: the decided steps beside the ledger, and what each erratum touches."""

import json

from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache.hashing import versions
from lowrank_audit.pipeline.job import Job
from lowrank_audit.proofs.tables import tables
from lowrank_audit.stages.decide import declared


def run(job: Job, papers: list[str], seed: int) -> None:
    ledger, errata = map(store.read, job.inputs["audited"])
    found = tables(
        list(map(declared, catalogue.audited(papers))),
        ledger[ledger.origin == "paper"],  # a reader's own claims do not colour a paper's map
        errata,
        json.loads(job.inputs["decided"][0].read_bytes()),
    )
    *files, csv = job.outputs
    made = {"papers": papers, "seed": seed, "libraries": versions()}
    for file in files:
        store.write(found[file.stem], file, made)
    store.write_csv(found["steps"].drop(columns=["step_latex", "given_latex", "given_from"]), csv)
