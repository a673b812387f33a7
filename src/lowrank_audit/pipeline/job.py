"""One job: what its result depends on, and the receipt that it leaves.

File times cannot tell what a file was made from. So a job has a key, a hash of its arguments and
its source, and leaves a receipt with that key and a hash of each file that it read or wrote. It is
up to date only while all of those still match.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from lowrank_audit.pipeline import fingerprint, paths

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
    threads: int = 1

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
    try:
        now = os.stat(path)  # noqa: PTH116 (thousands of calls in each run; a Path is slower)
        return _digest(path, now.st_dev, now.st_ino, now.st_size, now.st_ctime_ns) == digest
    except OSError:
        return False


@cache
def _digest(path: str, *version: int) -> str:
    """Many jobs read one file, which is hashed again only if it has been touched meanwhile."""
    return fingerprint.file_digest(path)
