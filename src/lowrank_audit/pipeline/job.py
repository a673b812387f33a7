"""What each script in scripts/ does around its stage: keep the log, and leave the receipt."""

import gc
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import loading
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import receipts
from lowrank_audit.pipeline.cache.hashing import hashes
from lowrank_audit.pipeline.cache.receipts import Receipt

STARTED = time.time()
# A script imports this first. A third of the time to import the rest would be the collector's.
gc.set_threshold(200_000)


@dataclass
class Job:
    """A rule's files, as paths from the run's folder."""

    inputs: dict[str, list[Path]]  # by their name in the rule
    outputs: list[Path]
    thresholds: dict[str, Any] = field(default_factory=dict)  # the config's `audit`
    asked: set[str] = field(default_factory=set)  # those that the stage used without a param
    threads: int = 1


def perform(stage: Callable[..., Iterable[Path] | None], snakemake: Any) -> None:
    """Call `stage(job, **params)`, which returns any files that it wrote beside the outputs."""
    os.environ["MPLBACKEND"] = "agg"  # a notebook's backend would not load here
    inputs = {key: _listed(files) for key, files in snakemake.input.items()}
    (marker,) = inputs.pop("marker")
    name = "_".join([marker.name, *filter(None, [snakemake.wildcards.get("batch")])])
    folder = marker.parents[len(paths.MARKERS.parts)]

    def from_folder(files: list[Path]) -> list[Path]:
        return [path if path.is_absolute() else path.relative_to(folder) for path in files]

    inputs = {key: from_folder(files) for key, files in inputs.items()}
    job = Job(inputs, from_folder(_listed(snakemake.output)), snakemake.config["audit"])
    job.threads = snakemake.threads
    # Or a pool in a user's code would run this script again in each of its processes.
    vars(sys.modules["__main__"]).pop("__file__", None)
    with os.fdopen(os.dup(2), "w") as terminal, Path(snakemake.log[0]).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        os.chdir(folder)
        try:
            loading.register_all(snakemake.config["papers"], snakemake.config["plugins"])
            with loading.users_code():
                _carry_out(stage, job, dict(snakemake.params.items()), name)
        except Exception as error:
            told = str(error) if isinstance(error, InputError) else traceback.format_exc()
            print(f"lowrank-audit: {told}", file=terminal)
            sys.exit(told)
    gc.freeze()  # or Python spends as long collecting at its exit as most jobs take


def _listed(files: str | Iterable[str]) -> list[Path]:
    return [Path(files)] if isinstance(files, str) else list(map(Path, files))


def _carry_out(stage: Callable[..., Any], job: Job, params: dict[str, Any], name: str) -> None:
    before = receipts.of(name)
    # If the job is killed, its files are still known to be ours.
    unfinished = before.files | dict.fromkeys(map(str, job.outputs), "")
    Receipt(files=unfinished, beside=before.beside, trials=before.trials).write(name)

    inputs = [path for files in job.inputs.values() for path in files]
    read = hashes(inputs)
    trials = {str(path) for path in inputs if path.is_relative_to(paths.RAW)}
    for _, other in receipts.every() if inputs else ():
        if other.key and not read.keys().isdisjoint(other.files):
            # An input also stands for what its job wrote beside it, as the ledger for its evidence.
            read |= {path: other.files[path] for path in other.beside}
            trials |= {*other.trials}

    beside = sorted({*(stage(job, **params) or ())} - {*job.outputs})
    files = hashes([*job.outputs, *beside])
    for path in before.beside:
        if path not in files and receipts.unchanged(path, before.files[path]):
            Path(path).unlink()
    Receipt(
        key=receipts.key(params),
        read=read | receipts.used(STARTED),
        files=files,
        beside=list(map(str, beside)),
        asked={name: job.thresholds[name] for name in job.asked},
        trials=sorted(trials),
        seconds=sum(os.times()[:4]),
        trial_seconds=receipts.of(name).trial_seconds,
    ).write(name)
