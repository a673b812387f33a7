"""Carrying out one order."""

import gc
import json
import sys
from pathlib import Path

from lowrank_audit.errors import InputError
from lowrank_audit.pipeline.catalogue import resolve
from lowrank_audit.pipeline.step import Step


def carry_out(order: Path) -> None:
    written = json.loads(order.read_bytes())
    step = Step(**written["step"])
    if step.key != written["key"]:
        raise InputError(
            "the source or a library differs from when this run was planned; start the run again"
        )
    step.receipt.unlink(missing_ok=True)
    step.sign(resolve(step.action)(step) or [])


def main() -> None:
    # Most of a short job is importing libraries, and a third of that is the collector's.
    gc.set_threshold(200_000)
    try:
        carry_out(Path(sys.argv[1]))
    except InputError as error:
        sys.exit(f"lowrank-audit: {error}")
    gc.freeze()
