"""One job: what its result depends on, running it, and the receipt that it leaves.

File times cannot tell what a file was made from. So a job has a key, a hash of its arguments and
its source, and leaves a receipt with that key and a hash of each file that it read or wrote. It is
up to date only while all of those still match.
"""

import argparse
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lowrank_audit import style
from lowrank_audit.errors import InputError
from lowrank_audit.files import write_text
from lowrank_audit.pipeline import committed, fingerprint, outside, paths

BASE_MEGABYTES = 400  # an interpreter with the libraries loaded
SNAKEMAKE_MEGABYTES = 400  # on a cluster, two Snakemake processes wait beside each job


@dataclass(frozen=True)
class Job:
    name: str  # of its rule
    args: dict[str, Any]  # JSON values for its stage
    modules: list[str]  # its source, as roots for fingerprint.code
    # Values that count only if the stage asks for them, which it notes in `asked`.
    offered: dict[str, Any] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    # The rest leaves the result as it is, so it is no part of the key.
    hints: dict[str, Any] = field(default_factory=dict)
    seconds: float = 10
    megabytes: float = 200
    inputs: list[str] = field(default_factory=list)  # as Snakemake gives them to the script
    outputs: list[str] = field(default_factory=list)

    @cached_property
    def code(self) -> dict[str, Any]:
        return fingerprint.code(*self.modules)

    @cached_property
    def key(self) -> str:
        return fingerprint.digest([self.args, self.code])

    def mem_mb(self, wildcards: object, attempt: int) -> int:
        """The memory to ask of a cluster, and more at each retry."""
        return round(attempt * (BASE_MEGABYTES + SNAKEMAKE_MEGABYTES + self.megabytes))

    def runtime(self, wildcards: object, attempt: int) -> int:
        """The minutes to ask of a cluster, with room for a slow node."""
        return round(attempt * (5 + 4 * self.seconds / 60))

    def is_up_to_date(self) -> bool:
        found = receipt(self.name)
        if found.get("key") != self.key or "asked" not in found:
            return False
        return all(
            self.offered.get(name) == value for name, value in found["asked"].items()
        ) and all(unchanged(*file) for file in (found["read"] | found["files"]).items())


def receipt(name: str) -> dict[str, Any]:
    """Its `key`, its CPU `seconds`, and hashes of what it `read` and the `files` it wrote."""
    with suppress(OSError, ValueError):
        return json.loads((paths.RECEIPTS / f"{name}.json").read_bytes())
    return {}


def unchanged(path: str, digest: str) -> bool:
    return Path(path).is_file() and fingerprint.file_digest(path) == digest


def perform(stage: Callable[[Job], Iterable[Path] | None]) -> None:
    """Be a stage's script. `stage` may return more files that it wrote than the rule's outputs."""
    parser = argparse.ArgumentParser()
    parser.add_argument("name", help="the job, as the run that Snakemake is making has recorded it")
    parser.add_argument("--folder", type=Path, default=Path(), help="where results/ is")
    parser.add_argument("--input", nargs="*", type=Path, default=[])
    parser.add_argument("--output", nargs="*", type=Path, default=[])
    given = parser.parse_args()
    gc.set_threshold(200_000)  # a third of the time to import the libraries is the collector's
    os.environ["MPLBACKEND"] = "agg"  # a notebook's backend would not load here
    inputs, outputs = (
        [str(path if path.is_absolute() else path.relative_to(given.folder)) for path in files]
        for files in (given.input, given.output)
    )
    os.chdir(given.folder)
    try:
        with outside.users_code():
            _carry_out(stage, replace(_recorded(given.name), inputs=inputs, outputs=outputs))
    except InputError as error:
        sys.exit(f"lowrank-audit: {error}")
    gc.freeze()


def _recorded(name: str) -> Job:
    run = json.loads(paths.JOBS.read_bytes())
    for folder in run["folders"]:
        outside.register(Path(folder))
    style.use(run["style"])
    job = Job(**run["jobs"][name])
    if job.key != run["keys"][name]:
        raise InputError(
            "the source or a library differs from when this run was planned; start the run again"
        )
    return job


def _carry_out(stage: Callable[[Job], Iterable[Path] | None], job: Job) -> None:
    before, read = receipt(job.name), _hashes(job.inputs)
    for other in (receipt(file.stem) for file in paths.RECEIPTS.glob("*.json") if job.inputs):
        # An input also stands for what its job wrote beside it, as the ledger for the evidence.
        if other.get("beside") and not other["files"].keys().isdisjoint(job.inputs):
            read |= {path: other["files"][path] for path in other["beside"]}
    beside = sorted(set(map(str, stage(job) or [])) - set(job.outputs))
    committed.keep_if_equal(list(map(Path, job.outputs)))
    files = _hashes([*job.outputs, *beside])
    for path in before.get("beside", []):
        if path not in files and unchanged(path, before["files"][path]):
            Path(path).unlink()
    asked = {name: job.offered[name] for name in job.asked}
    signed = {"key": job.key, "seconds": time.process_time(), "read": read, "files": files}
    write_text(
        paths.RECEIPTS / f"{job.name}.json", json.dumps(signed | {"beside": beside, "asked": asked})
    )


def _hashes(files: list[str]) -> dict[str, str]:
    return {path: fingerprint.file_digest(path) for path in files}
