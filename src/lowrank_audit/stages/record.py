"""The rule `record`: write what later commands, such as `claims` and `pack`, must know of a run."""

from typing import Any

from lowrank_audit.pipeline import run_folder
from lowrank_audit.pipeline.job import Job


def run(job: Job, record: dict[str, Any]) -> None:
    run_folder.begin(record)
