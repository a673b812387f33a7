"""The receipt that each job leaves, which says what its files were made from.

Snakemake does not see an edit to an imported module or to an output, and knows nothing in a fresh
clone. So a receipt has a hash of the job's params and of each file that it imported, read or wrote.
The job is up to date only while all of those still match.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lowrank_audit.base.files import write_text
from lowrank_audit.home import PACKAGE
from lowrank_audit.paper import file_tracking, loading
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import hashing, provenance
from lowrank_audit.pipeline.cache.hashing import Hashes, digest, hashes, name_of, path_of

SOURCES = "/*.py"  # after the name of a folder, for the list of its sources


@dataclass
class Receipt:
    key: str = ""  # of the params and the libraries; empty until the job has finished
    read: Hashes = field(default_factory=dict)  # its inputs and its source
    files: Hashes = field(default_factory=dict)  # all that it wrote
    beside: list[str] = field(default_factory=list)  # those that are no outputs of its rule
    asked: dict[str, Any] = field(default_factory=dict)  # the thresholds that its tables used
    trials: list[str] = field(default_factory=list)  # the raw files behind it, or their keys
    seconds: float = float("nan")  # of CPU time
    trial_seconds: dict[str, float] = field(default_factory=dict)  # by the digest of a cell

    def holds(self, params: Mapping[str, Any], thresholds: Mapping[str, Any]) -> bool:
        return (
            self.key == key(params)
            and self.asked.items() <= thresholds.items()
            and all(unchanged(*file) for file in (self.read | self.files).items())
        )

    def write(self, job: str) -> None:
        write_text(file_of(job), json.dumps(asdict(self)))


def file_of(job: str) -> Path:
    return paths.RECEIPTS / f"{job}.json"


def of(job: str) -> Receipt:
    with suppress(OSError, ValueError, TypeError):
        return Receipt(**json.loads(file_of(job).read_bytes()))
    return Receipt()


def keep_trials(name: str, result: Path, keys: Iterable[str]) -> None:
    """For a result made outside Snakemake: while it exists, `prune` keeps these keys' trials."""
    Receipt(files=hashes([result]), trials=sorted({*keys, *of(name).trials})).write(name)


def every() -> Iterator[tuple[str, Receipt]]:
    """By job, those of all but the jobs that simulate."""
    jobs = (file.stem for file in sorted(paths.RECEIPTS.glob("*.json")))
    return ((job, of(job)) for job in jobs if not job.startswith("simulate_"))


def key(params: Mapping[str, Any]) -> str:
    return digest([json.dumps(params, sort_keys=True, default=repr), _libraries()])


def used(since: float) -> Hashes:
    """All that this process has imported, and all that a user's code has read.

    A file edited `since` then can never match.
    """
    script = sys.modules["__main__"]  # Snakemake watches that itself
    modules = (
        file_tracking.file_of(module)
        for module in list(sys.modules.values())
        if module is not script
    )
    files = {
        f
        for f in modules
        if f and f.exists() and (PACKAGE in f.parents or file_tracking.is_users(f))
    }
    files |= {*file_tracking.READERS}
    papers = [
        root for root in loading.LOADED.values() if any(f.is_relative_to(root) for f in files)
    ]
    if any(map(provenance.may_read_unseen, file_tracking.SOURCES.values())):
        files |= {path for root in papers for path in file_tracking.data_files(root)}
    edited = (f for f in files if f.is_file() and since <= f.stat().st_mtime <= time.time())
    # A new file in a paper's folder may declare something.
    folders = [*papers, *(path.parent for path in PACKAGE.glob("*/paper.py"))]
    listed = {f"{name_of(root)}{SOURCES}": _sources(root) for root in folders}
    return hashes(sorted(files)) | listed | dict.fromkeys(map(name_of, edited), "")


def unchanged(name: str, before: str) -> bool:
    if name.endswith(SOURCES):
        return _sources(path_of(name.removesuffix(SOURCES))) == before
    return hashing.unchanged(name, before)


@cache
def _sources(folder: Path) -> str:
    return digest([file.relative_to(folder).as_posix() for file in loading.sources(folder)])


@cache
def _libraries() -> list[str]:
    """The name and version of everything installed, from the names of their folders."""
    places = [place for place in sys.path if Path(place).name in file_tracking.SITES]
    places += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return sorted({found.name for place in places for found in Path(place).glob("*.dist-info")})
