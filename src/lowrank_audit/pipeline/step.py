"""One job of the workflow, the order that describes it, and the receipt that it leaves.

Snakemake judges by file times, which cannot tell what a file was made from. So each step has a key,
a hash of all that it depends on, and is up to date only if its receipt has that key and its files
are as the receipt says. Otherwise its order is written anew, which makes Snakemake run it.
"""

import json
import os
import time
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lowrank_audit.files import write_text
from lowrank_audit.pipeline import fingerprint, paths

BASE_MEGABYTES = 400  # an interpreter with the libraries loaded


@dataclass(frozen=True)
class Step:
    name: str  # of its rule
    action: str  # `module:function`, which takes the step and may return more files that it wrote
    args: dict[str, Any]  # JSON values for the action
    outputs: list[str]
    inputs: list[str] = field(default_factory=list)
    depends: list[Any] = field(default_factory=list)  # keys of earlier steps, digests of files
    modules: list[str] = field(default_factory=list)  # code that the action loads by name
    # What follows leaves the results as they are, so it is no part of the key.
    hints: dict[str, Any] = field(default_factory=dict)
    seconds: float = 10
    megabytes: float = 200
    explore: bool = False

    @cached_property
    def code(self) -> dict[str, Any]:
        return fingerprint.code(self.action.partition(":")[0], *self.modules)

    @cached_property
    def key(self) -> str:
        return fingerprint.digest([self.action, self.args, self.outputs, self.depends, self.code])

    @property
    def order(self) -> Path:
        return paths.ORDERS / f"{self.name}.json"

    @property
    def receipt(self) -> Path:
        return paths.RECEIPTS / f"{self.name}.json"

    @property
    def mem_mb(self) -> int:
        return round(BASE_MEGABYTES + self.megabytes)

    @property
    def runtime(self) -> int:
        """The minutes to ask of a cluster, with room for a slow node."""
        return round(5 + 4 * self.seconds / 60)

    def made(self) -> dict[str, str] | None:
        """The files that this very step made, with their digests; None if any has changed."""
        try:
            receipt = json.loads(self.receipt.read_bytes())
            intact = receipt["key"] == self.key and all(
                fingerprint.file_digest(path) == digest for path, digest in receipt["files"].items()
            )
        except (OSError, ValueError):
            return None
        return receipt["files"] if intact else None

    def place_order(self) -> None:
        """Leave the order newer than the outputs if they are stale, and older if they are not."""
        stale, now = self.made() is None, time.time()
        order = {"step": asdict(self), "key": self.key, "placed": now}
        write_text(self.order, json.dumps(order))
        if not stale:
            os.utime(self.order, (0, 0))
            return
        for output in map(Path, self.outputs):
            if output.exists() and output.stat().st_mtime > now - 10:
                os.utime(output, (now - 10, now - 10))

    def sign(self, more: list[Path]) -> None:
        files = {
            str(path): fingerprint.file_digest(path) for path in [*map(Path, self.outputs), *more]
        }
        write_text(self.receipt, json.dumps({"key": self.key, "files": files}))
