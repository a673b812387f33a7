"""The record of a run, for `claims`, `settle`, `pack`, `diff` and `prune`."""

from typing import Any

from lowrank_audit.pipeline import run_folder
from lowrank_audit.pipeline.job import Job


def run(job: Job, record: dict[str, Any]) -> None:
    run_folder.begin(record)
