"""The receipt that each job leaves, which says what its files were made from.

Snakemake does not see an edit to an imported module or to an output, and knows nothing in a fresh
clone. So a receipt has a hash of the job's params and of each file that it imported, read or wrote.
The job is up to date only while all of those still match. `pipeline/job.py` writes receipts, and
`pipeline/snakemake_glue.py` checks them.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from lowrank_audit.base.files import write_text
from lowrank_audit.home import PACKAGE
from lowrank_audit.paper import file_tracking, loading
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import dependencies
from lowrank_audit.pipeline.cache.dependencies import EDITED, Dependencies, Hashes, hashes_of
from lowrank_audit.pipeline.cache.folders import name_of
from lowrank_audit.pipeline.cache.hashing import digest


@dataclass
class Receipt:
    """What one job used and wrote. `Hashes` maps the name of each file to a hash of its content.

    The thresholds are the config's `audit` settings, such as `confidence`. A raw file's key is the
    hash that names the file; `prune` keeps the raw files that `trials` lists.
    """

    key: str = ""  # a hash of the params and the libraries; empty until the job has finished
    read: Hashes = field(default_factory=dict)  # the rule's inputs
    used: dict[str, Any] = field(default_factory=dict)  # all else it used: `Dependencies` as JSON
    files: Hashes = field(default_factory=dict)  # every file that the job wrote
    beside: list[str] = field(default_factory=list)  # written, but not among its rule's outputs
    asked: dict[str, Any] = field(default_factory=dict)  # the thresholds that its tables used
    trials: list[str] = field(default_factory=list)  # the raw files behind it, or their keys
    seconds: float = float("nan")  # of CPU time
    # For a job that simulates: the measured seconds per trial, by the hash of each cell. Later runs
    # use them to plan their batches.
    trial_seconds: dict[str, float] = field(default_factory=dict)

    def holds(self, params: Mapping[str, Any], thresholds: Mapping[str, Any]) -> bool:
        """Whether the job, run again with these params and thresholds, would write the same."""
        if self.key != params_key(params) or not self.asked.items() <= thresholds.items():
            return False
        return Dependencies(files=self.files).are_unchanged() and self.inputs_are_unchanged()

    def inputs_are_unchanged(self) -> bool:
        inputs = Dependencies(files=self.read)
        return inputs.are_unchanged() and Dependencies(**self.used).are_unchanged()

    def write(self, job: str) -> None:
        write_text(file_of(job), json.dumps(asdict(self)))


def file_of(job: str) -> Path:
    return paths.RECEIPTS / f"{job}.json"


def of(job: str) -> Receipt:
    """A job's receipt. It is empty if the job has not run, or if the file is damaged."""
    known = [known_field.name for known_field in fields(Receipt)]
    try:
        stored = json.loads(file_of(job).read_bytes())
        return Receipt(**{name: stored[name] for name in known if name in stored})
    except (OSError, ValueError, TypeError):
        return Receipt()


def of_raw_file(path: Path) -> Receipt:
    return of(job_of_raw_file(path))


def job_of_raw_file(path: Path) -> str:
    return f"simulate_{path.stem}"


def of_results() -> Iterator[tuple[str, Receipt]]:
    """Each job with its receipt, except the jobs that simulate."""
    for file in sorted(paths.RECEIPTS.glob("*.json")):
        if not file.stem.startswith("simulate_"):
            yield file.stem, of(file.stem)


def keep_trials(name: str, result: Path, keys: Iterable[str]) -> None:
    """Write a receipt for a result that was made outside Snakemake, as by `settle`.

    While the result exists, `prune` then keeps the raw files that `keys` name.
    """
    Receipt(files=hashes_of([result]), trials=sorted({*keys, *of(name).trials})).write(name)


def params_key(params: Mapping[str, Any]) -> str:
    return digest([json.dumps(params, sort_keys=True, default=repr), _installed_libraries()])


def used_by_this_process(started_at: float) -> Dependencies:
    """All that this job has imported, all that a user's code has read, and the papers' data."""
    modules = set(file_tracking.ACTIVITY.imported)
    for name, module in list(sys.modules.items()):
        file = file_tracking.file_of(module)
        if file and file.is_relative_to(PACKAGE) and name != "__main__":
            modules.add(file)

    used = dependencies.observed(known=Dependencies())
    # A module that was edited while the job ran may differ from the code that was imported. It gets
    # the hash EDITED, which matches no file, so that the job runs again.
    for path in sorted(modules):
        was_edited = path.exists() and started_at <= path.stat().st_mtime <= time.time()
        used.files |= {name_of(path): EDITED} if was_edited else hashes_of([path])

    # A new Python file in a paper's folder may declare something, so record which ones exist.
    for key in loading.BUILT_IN:
        used.sources[name_of(PACKAGE / key)] = dependencies.source_names(PACKAGE / key)
    for root in loading.LOADED.values():
        if root.is_dir() and any(path.is_relative_to(root) for path in modules):
            used.sources[name_of(root)] = dependencies.source_names(root)
            used.folders[name_of(root)] = dependencies.folder_hashes(root)
    return used


@cache
def _installed_libraries() -> list[str]:
    """The name and version of everything installed, from the names of their folders."""
    places = [place for place in sys.path if Path(place).name in file_tracking.SITE_FOLDERS]
    places += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return sorted({info.name for place in places for info in Path(place).glob("*.dist-info")})
