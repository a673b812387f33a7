"""What passes between a job and the worker processes that run its trials.

`workers.py` sends each worker one `Request`. The worker (`worker.py`) answers with chunks of
finished trials and with what they depended on, and ends with `Finished` or a `Failure`. A worker
imports this module, so it must stay quick to import.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.pipeline.cache.dependencies import Dependencies


class Work(NamedTuple):
    """The trials start … stop − 1 of some cells.

    There are several cells only if the experiment declares a setting `side_by_side`. One call then
    receives that setting's values as a list, and returns the rows of all those cells.
    """

    cells: list[dict[str, Any]]
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start


class Block(NamedTuple):
    """The rows of some trials of one cell."""

    sizes: np.ndarray  # the number of rows of each trial
    columns: dict[str, np.ndarray]


class Target(NamedTuple):
    """How another process finds an experiment, so that a job need not import it."""

    id: str  # PAPER/NAME
    function: str  # the experiment's function, as "module:name"
    # The config's entry for the experiment's paper. If another folder added the experiment to that
    # paper, the entry for that folder follows.
    papers: list[str]
    # The names of the experiment and of any functions that are values of its settings. The code key
    # uses them to decide which statements of the paper's Python to hash.
    needed_names: list[str]
    unrepeatable: list[str]  # the columns that may differ when the same trial is run again

    @property
    def is_users(self) -> bool:
        """Whether the experiment comes from a user's paper, and not from a built-in one."""
        return not self.function.startswith("lowrank_audit.")


@dataclass
class Request:
    target: Target
    seed: int
    work: list[Work]
    import_path: list[str]  # the job's `sys.path`
    uses_cache: bool  # whether the worker runs in a run's folder, where others may be running too
    reports_dependencies: bool  # whether the worker is to send `Observed` messages


class Chunk(NamedTuple):
    """Some finished trials of one `Work`."""

    work: Work
    blocks: list[Block]  # one for each cell
    seconds: float
    # Values that differ between trials that drew different random numbers. They are taken from the
    # first few trials of each requested `Work`. `cache/repeats.py` uses them to tell trials that
    # agree by chance from trials that repeat one another.
    draws: set[Any]
    is_first: bool  # whether the chunk holds just the first trial that its process ran


class Observed(NamedTuple):
    """The files and other dependencies that the worker has used since its last such message."""

    dependencies: Dependencies
    scratch: list[str]  # the names of the files that its trials wrote


class Failure(NamedTuple):
    work: Work | None  # the one trial that failed, if the fault lies in a trial
    reason: str


class Finished(NamedTuple):
    pass
