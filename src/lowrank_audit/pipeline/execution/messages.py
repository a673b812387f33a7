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

    There are several cells only if the experiment takes a setting's values side by side.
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
    function: str  # as `catalogue.address` gives it
    papers: list[str]  # the config's entries for its paper and, last, for the folder that has it
    needed_names: list[str]  # its own, and those of the functions among its settings
    unrepeatable: list[str]  # the columns that need not repeat

    @property
    def is_users(self) -> bool:
        return not self.function.startswith("lowrank_audit.")


@dataclass
class Request:
    target: Target
    seed: int
    work: list[Work]
    import_path: list[str]  # the job's `sys.path`
    uses_cache: bool  # whether it runs in a run's folder, beside other workers
    reports_dependencies: bool


class Chunk(NamedTuple):
    """Some finished trials of one `Work`."""

    work: Work
    blocks: list[Block]  # one for each cell
    seconds: float
    draws: set[Any]  # see `seeding.Generators.last_draws`; for the first trials of a cell only
    is_first: bool  # it holds just the first trial that its process ran


class Observed(NamedTuple):
    """What the worker has newly depended on."""

    dependencies: Dependencies
    scratch: list[str]  # the names of the files that its trials wrote


class Failure(NamedTuple):
    work: Work | None  # the one trial that failed, if the fault lies in a trial
    reason: str


class Finished(NamedTuple):
    pass
