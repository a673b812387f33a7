"""Replaying one cached trial of each of a user's experiments before its trials are used.

If the values differ, something has changed that the recorded dependencies do not show, such as a
file that a native library reads. The experiment's raw files are then rejected, and it is simulated
again. Our own papers read nothing that goes unrecorded, so their trials are replayed only right
after they are simulated.

`Plan.verify_cache` calls `verify`. A `Wanted` is the trials that the config asks of one experiment,
and a `Work` is a range of trial numbers, from `start` to `stop` − 1, in some cells.
"""

import math
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import file_tracking
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache import raw_files, trials
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.cache.trials import StoredFile, Wanted
from lowrank_audit.pipeline.execution import replay
from lowrank_audit.pipeline.execution.messages import Work


class _Check(NamedTuple):
    """One cached trial to replay, and the files that depend on the result."""

    wanted: Wanted
    files: list[Path]  # the raw files that are all rejected if the replay differs
    trial: replay.StoredTrial
    threads: int  # the number of threads with which the trial first ran
    is_wanted: bool  # whether the config still has the trial's cells


def verify(experiments: Iterable[Wanted], longest_seconds: float) -> None:
    """Replay one trial of each experiment, and add its files to `rejected` if the values differ.

    A trial slower than `longest_seconds` is normally skipped, and 0 turns replays off. An
    experiment with `frozen_code` is skipped too, since it uses an earlier run's or an archive's
    trials as they are. This writes nothing, so a dry run may call it.
    """
    if not longest_seconds:
        return
    users = (wanted for wanted in experiments if wanted.target.is_users and not wanted.frozen_code)
    checks = [check for wanted in users if (check := _choose_check(wanted, longest_seconds))]
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1), file_tracking.OUR_THREADS) as pool:
        for check, agrees in zip(checks, pool.map(_agrees, checks), strict=True):
            if not agrees:
                check.wanted.rejected.update(check.files)


def _choose_check(wanted: Wanted, longest_seconds: float) -> _Check | None:
    """Choose the trial to replay: the last one of the cheapest cell. Return None to skip it.

    Cells that the config still has are preferred. But files that this config does not need are
    checked too. Otherwise a later config could mix them with trials from after an unseen change.
    """
    files = [file for file in trials.stored(wanted) if file.is_usable]
    if not files:
        return None
    wanted_cells = set(map(digest, wanted.cells))

    def is_wanted(work: Work) -> bool:
        return wanted_cells.issuperset(map(digest, work.cells))

    def seconds(work: Work) -> float:
        return wanted.measured_seconds.get(digest(work.cells[0]), math.inf)

    def preference(candidate: tuple[StoredFile, Work]) -> tuple[bool, float, int]:
        _, work = candidate
        return not is_wanted(work), seconds(work), -work.stop

    candidates = [(file, work) for file in files for work in file.work]
    file, work = min(candidates, key=preference)
    # The measured time may be inflated by a busy computer. So the time limit is waived if a trial
    # of this experiment has been replayed successfully before.
    was_replayed = any(file.metadata["replay"] == replay.MATCHED for file in files)
    if seconds(work) > longest_seconds and not was_replayed:
        return None
    try:
        trial = raw_files.read_trial(file.path, Work(work.cells, work.stop - 1, work.stop))
    except store.DamagedFileError:
        return None  # The aggregate stage reports the damaged file, and sets it aside.
    paths_at_stake = [file.path for file in files]
    return _Check(wanted, paths_at_stake, trial, file.metadata["threads"], is_wanted(work))


def _agrees(check: _Check) -> bool:
    """Whether the replay gives the cached values, except in the columns declared unrepeatable.

    A replay that cannot run is an error, unless the config no longer has the trial's cells. In that
    case it counts as a disagreement.
    """
    target = check.wanted.target
    try:
        differing = replay.differing_columns(target, check.wanted.seed, check.trial, check.threads)
    except InputError as error:
        if not check.is_wanted:
            return False
        raise InputError(
            f"a cached trial could not be replayed, so it may be out of date. {error}\nIf this"
            " machine cannot run the trials, set limits.replay_seconds to 0."
        ) from None
    return set(differing) <= set(target.unrepeatable)
