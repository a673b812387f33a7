"""Trials to a raw parquet file."""

from __future__ import annotations

import math
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import catalogue, loading
from lowrank_audit.paper.catalogue import address, resolve
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache import provenance, receipts
from lowrank_audit.pipeline.cache.hashing import digest, versions
from lowrank_audit.pipeline.cache.trials import Work, table_megabytes
from lowrank_audit.pipeline.execution import rows, seeding, workers
from lowrank_audit.pipeline.execution.workers import Chunk
from lowrank_audit.pipeline.plan import BASE_MEGABYTES

if TYPE_CHECKING:
    from lowrank_audit.pipeline.job import Job

Room = tuple[float, int, int]  # see `Plan.room`
CHECKPOINT_SECONDS = 30
ROWS_AT_A_TIME = 500_000


def run(job: Job, function: str, papers: list[str], timed: bool, **batch: Any) -> None:
    """A batch that was cut to size has one worker, with all the job's threads."""
    (path,), seed, work = job.outputs, batch["seed"], batch["work"]
    workers.keep_within(job.threads if timed else 1)
    seeding.seed_imports(seed)
    experiment = replace(resolve(function), extends=path.parts[-3])
    if any(isinstance(value, dict) for item in work for c in item.cells for value in c.values()):
        experiment = catalogue.experiment(papers, experiment.id)  # with the values behind labels
    write(path, experiment, **batch, processes=1 if timed else job.threads)


def simulate(experiment: Experiment, seed: int, work: list[Work], room: Room) -> tuple[Any, Any]:
    """What `write` would put in a file: its rows, and its metadata."""
    is_users = experiment.function.__module__.startswith(loading.PACKAGE)
    found = list(_within(room, experiment, workers.chunks(experiment, seed, work, is_users)))
    tables, made = _raw(experiment, found)
    return pa.concat_tables(tables).drop_columns(made["settings"]).to_pandas(), made


def write(
    path: Path,
    experiment: Experiment,
    seed: int,
    code: dict[str, Any],
    work: list[Work],
    room: Room,
    processes: int = 0,
) -> None:
    """A raw file of these trials. `code` is the experiment's key, as it was planned.

    Until it is whole, the finished trials are in checkpoints, which are raw files like any other.
    Without `processes`, the trials run in this process.
    """
    if provenance.key(experiment) != code:
        raise provenance.edited_meanwhile(experiment.id)
    about = {"experiment": experiment.id, "function": address(experiment.function), "seed": seed}
    found: list[Chunk] = []
    checkpoints: list[Path] = []
    saved, since = 0, time.monotonic()

    def save(file: Path, chunks: list[Chunk], held: list[Work]) -> None:
        tables, made = _raw(experiment, chunks)
        made |= {"code": code, "work": held, "name": file.stem}
        store.write_tables(tables, file, about | made)
        receipt = receipts.of(job := f"simulate_{file.stem}")
        receipt.seconds = sum(chunk.seconds for chunk in chunks)
        # Each cell's quickest chunk, since the first also pays for imports and compilation.
        times = (
            (c.seconds / (c.work.stop - c.work.start), digest(c.work.cells[0])) for c in chunks
        )
        receipt.trial_seconds = {cell: each for each, cell in sorted(times, reverse=True)}
        receipt.write(job)

    def checkpoint() -> None:
        nonlocal saved, since
        if held := [chunk.work for chunk in found[saved:]]:
            file = path.with_stem(f"{path.stem.partition('-')[0]}-{digest([path.stem, held])}")
            save(file, found[saved:], held)
            checkpoints.append(file)
            print(f"{experiment.id}: finished trials are in {file}", file=sys.stderr)
        saved, since = len(found), time.monotonic()

    if processes:
        made = workers.in_workers(experiment, seed, work, processes)
    else:
        made = workers.chunks(experiment, seed, work, traced=True)
    try:
        for chunk in _within(room, experiment, made):
            found.append(chunk)
            if time.monotonic() - since > CHECKPOINT_SECONDS:
                checkpoint()
    except (InputError, KeyboardInterrupt):
        checkpoint()
        raise
    place = {digest(item.cells): index for index, item in enumerate(work)}
    found.sort(key=lambda chunk: (place[digest(chunk.work.cells)], chunk.work.start))
    save(path, found, work)
    for file in checkpoints:
        file.unlink()
        receipts.file_of(f"simulate_{file.stem}").unlink()


def _within(room: Room, experiment: Experiment, chunks: Any) -> Iterator[Chunk]:
    """The chunks, unless they show that the table will be over the memory limit."""
    (gigabytes, cells, trials), lengths = room, dict[str, float]()  # of a trial, in each cell
    first, known, least = None, 0.0, math.inf
    with closing(chunks):
        for chunk in chunks:
            names = tuple(chunk.cells[0].columns)
            rows.require_same_columns(experiment, [first := first or names, names])
            for cell, block in zip(chunk.work.cells, chunk.cells, strict=True):
                known += (length := block.sizes.mean()) - lengths.get(key := digest(cell), 0)
                lengths[key], least = length, min(least, length)
            # A cell that has not run yet is taken to be as small as the smallest so far.
            total = trials * (known + least * (cells - len(lengths)))
            needed = (BASE_MEGABYTES + table_megabytes(total, 2 + len(cell) + len(names))) / 1000
            if needed > gigabytes:
                raise experiment.mistake(
                    f"returns about {total:,.0f} rows in all, which would need {needed:,.1f} GB to"
                    f" aggregate, over limits.job_memory_gb = {gigabytes:g}. Return fewer steps of"
                    " each trial, or raise the limit."
                )
            yield chunk


def _raw(experiment: Experiment, chunks: list[Chunk]) -> tuple[Iterable[pa.Table], dict[str, Any]]:
    """The rows, each with its cell's digest and settings and its trial's number; and metadata."""
    blocks = [
        (digest(cell), cell, chunk.work.start, block)
        for chunk in chunks
        for cell, block in zip(chunk.work.cells, chunk.cells, strict=True)
    ]
    cells = {key: cell for key, cell, *_ in blocks}
    place = {key: index for index, key in enumerate(cells)}
    blocks.sort(key=lambda one: place[one[0]])
    columns, types = {}, defaultdict[str, dict[str, str]](dict)
    for name in blocks[0][3].columns:
        column = rows.joined([block.columns[name] for *_, block in blocks])
        columns[name] = pa.array(
            column, pa.large_string() if column.dtype == object else None, from_pandas=True
        )
        own = defaultdict(list)
        for key, *_, block in blocks:
            own[key].append(block.columns[name].dtype)
        # So that a table's types do not depend on which cells have shared a file.
        for key, kinds in own.items():
            if (kind := np.result_type(*{*kinds})) != column.dtype:
                types[name][key] = kind.name
    settings = {"cell": list(cells), **dict(sorted(rows.settings(list(cells.values())).items()))}
    settings = {name: values for name, values in settings.items() if name not in columns}
    labels = pa.table(
        {name: pa.array(values, from_pandas=True) for name, values in settings.items()}
    )
    ends = np.cumsum(np.concatenate([block.sizes for *_, block in blocks]))
    owners = np.concatenate([np.full(len(b.sizes), place[key]) for key, _, _, b in blocks])
    numbers = np.concatenate([start + np.arange(len(b.sizes)) for _, _, start, b in blocks])

    def part(first: int) -> pa.Table:
        of = np.searchsorted(ends, np.arange(first, min(ends[-1], first + ROWS_AT_A_TIME)), "right")
        table = labels.take(owners[of]).append_column("trial", pa.array(numbers[of]))
        for name, column in columns.items():
            table = table.append_column(name, column.slice(first, len(of)))
        return table

    made = {digest(chunk.origin): chunk.origin for chunk in chunks if chunk.origin}
    libraries = {k: v for origin in made.values() for k, v in origin["libraries"].items()}
    about = {"origins": [made[key] for key in sorted(made)], "libraries": versions() | libraries}
    return map(part, range(0, ends[-1], ROWS_AT_A_TIME)), about | {
        "types": types,
        "settings": list(settings)[1:],
    }
