"""Replaying a trial: running it again, alone and in a new process, and comparing the values.

After a batch, a difference means that the experiment does not repeat. Before cached trials are
used, it means that something has changed which their recorded dependencies do not show. A replay
looks at one trial, so it backs up the cache's key and does not replace it.

`batch.py` makes the replay after a batch, and `cache/verification.py` the one for cached trials.
The types come from `messages.py`. A `Work` is a range of trial numbers at one or more cells. A
`Chunk` has some finished trials of a `Work`, with one `Block` of rows for each cell. A `Target`
tells another process where to find the experiment.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline.execution import rows, workers
from lowrank_audit.pipeline.execution.messages import Block, Chunk, Target, Work

# What a raw file says under "replay".
MATCHED = "matched"
TOO_SLOW = "too slow"
NOT_TRIED = "not tried"

# Floats need agree only this closely, because another processor may round differently.
RELATIVE_TOLERANCE = 1e-9
ABSOLUTE_TOLERANCE = 1e-14


class StoredTrial(NamedTuple):
    work: Work  # the cells, and a range that holds just this trial's number
    cells: list[dict[str, np.ndarray]]  # the columns that it gave at each of the cells


def best_outcome(outcomes: Iterable[str | None]) -> str | None:
    """Sum up the replays of an experiment's raw files by the most reassuring outcome among them.

    The outcome is None for a file from a release that made no replays.
    """
    seen = set(outcomes)
    return next((outcome for outcome in (MATCHED, TOO_SLOW, NOT_TRIED) if outcome in seen), None)


def seconds_per_trial(chunk: Chunk) -> float:
    return chunk.seconds / chunk.work.size


def chunk_to_replay(chunks: list[Chunk]) -> Chunk:
    """Choose the chunk with the quickest trials, if possible not the first that a process ran.

    A process's first trial cannot have been affected by an earlier one, so its replay could not
    show that trials leave state behind.
    """
    return min(reversed(chunks), key=lambda chunk: (chunk.is_first, seconds_per_trial(chunk)))


def last_trial_of(chunk: Chunk) -> StoredTrial:
    work = Work(chunk.work.cells, chunk.work.stop - 1, chunk.work.stop)
    return StoredTrial(work, [_last_rows(block) for block in chunk.blocks])


def _last_rows(block: Block) -> dict[str, np.ndarray]:
    return {name: column[-block.sizes[-1] :] for name, column in block.columns.items()}


def differing_columns(target: Target, seed: int, stored: StoredTrial, threads: int) -> list[str]:
    """Replay the trial. Returns the columns that came out differently."""
    options = workers.Options(threads=threads, is_replay=True)
    (chunk,) = workers.only_chunks(workers.run(target, seed, [stored.work], options))
    differing = set()
    for before, block in zip(stored.cells, chunk.blocks, strict=True):
        differing |= before.keys() ^ block.columns.keys()
        shared = before.keys() & block.columns.keys()
        differing |= {name for name in shared if not _agree(before[name], block.columns[name])}
    return sorted(differing)


def _agree(before: np.ndarray, after: np.ndarray) -> bool:
    if len(before) != len(after):
        return False
    # A stored column was converted to a type that fits the values of every cell in its file, so
    # the replayed values may have another type. Joining the two arrays gives them a common one.
    before, after = np.split(rows.joined([before, after]), 2)
    if before.dtype.kind != "f":
        return np.array_equal(before, after)
    return np.allclose(before, after, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True)


def not_repeatable(target: Target, work: Work, columns: list[str]) -> InputError:
    return InputError(
        f"{target.id} does not repeat: {workers.place_of(work)} gave other values of"
        f" {', '.join(columns)} when it was run again in a new process. The likely causes are:\n"
        "  - a trial changes an array, a model or a file that later trials use. Work on a copy;\n"
        "  - a generator or another program is seeded by the clock. Take its seed from the trial,"
        " as `trial.rng().integers(2**63)`;\n"
        "  - several threads draw from one generator, or add up numbers in a varying order.\n"
        "If a column is not meant to repeat, as with a running time, declare it with"
        f" `@experiment(unrepeatable={columns!r})`. The finished trials will then be used."
    )
