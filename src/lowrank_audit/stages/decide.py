"""Each step of each proof, decided for all large n. It needs no trials."""

import json
from dataclasses import replace
from typing import Any

from lowrank_audit.audit.conditions import Parameter, Requirement
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.files import write_text
from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline.job import Job
from lowrank_audit.proofs import Statement, Step
from lowrank_audit.proofs.step_table import Proof, decisions


def run(job: Job, papers: list[str]) -> None:
    decided = {folder.key: decisions(declared(folder)) for folder in catalogue.audited(papers)}
    write_text(job.outputs[0], json.dumps(decided, default=float))


def declared(folder: catalogue.Folder) -> Proof:
    def listed(part: str, name: str, kind: type) -> list[Any]:
        items = folder.listed(part, name)
        if not all(isinstance(item, kind) for item in items):
            raise InputError(
                f"{folder.place_of(name)}{name} must hold only {kind.__name__} objects"
            )
        return items

    return Proof(
        folder.key,
        folder.paper.theorem,
        listed("proofs", "STEPS", Step),
        _with_source(folder, listed("proofs", "STATEMENTS", Statement)),
        listed("conditions", "CONDITIONS", Requirement),
        [each.name for each in listed("conditions", "PARAMETERS", Parameter)],
    )


def _with_source(folder: catalogue.Folder, own: list[Statement]) -> list[Statement]:
    """Those of a LaTeX source first. One that the author also declares has both's parts."""
    results = folder.manuscript.results if folder.paper.latex else {}
    given = {name: Statement(name) for name in results} | {each.id: each for each in own}
    return [
        replace(given[name], title=result.name, uses=[*result.uses, *given[name].uses])
        for name, result in results.items()
    ] + [each for each in own if each.id not in results]
