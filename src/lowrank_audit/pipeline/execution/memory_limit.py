"""Stopping a batch as soon as its first trials show that the experiment's table will be too large.

How many rows a trial returns is not known until one has run, so the planner cannot check this.
batch.py and in_process.py call `MemoryLimit.check` as the trials come in.

An `Order` has all that a job must know to run one batch, including the size of the whole experiment
and the memory allowed. A `Chunk` is some finished trials. It has a block of rows for each of its
cells, and a block's `sizes` are the numbers of rows that its trials returned.
"""

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.cache.trials import BASE_MEGABYTES, Order, table_megabytes
from lowrank_audit.pipeline.execution import rows
from lowrank_audit.pipeline.execution.messages import Chunk


class MemoryLimit:
    """A running estimate of the memory that the whole experiment's table will need.

    Call `check` with each chunk in turn. It raises an error if the estimate is over the limit, or
    if the chunk's columns differ from those of the first chunk.
    """

    def __init__(self, order: Order) -> None:
        self._order = order
        self._columns: list[str] = []
        self._rows_per_trial: dict[str, float] = {}  # by the hash of a cell
        self._rows_in_seen_cells = 0.0  # the sum of the values in `_rows_per_trial`
        self._fewest_rows = float("inf")

    def check(self, chunk: Chunk) -> None:
        order = self._order
        columns = list(chunk.blocks[0].columns)
        self._columns = self._columns or columns
        rows.require_same_columns(order.target.id, self._columns, columns)

        for cell, block in zip(chunk.work.cells, chunk.blocks, strict=True):
            key = digest(cell)
            rows_per_trial = block.sizes.mean()
            self._rows_in_seen_cells += rows_per_trial - self._rows_per_trial.get(key, 0)
            self._rows_per_trial[key] = rows_per_trial
            self._fewest_rows = min(self._fewest_rows, rows_per_trial)
        # A cell that has not run yet is taken to be as small as the smallest so far.
        unseen_cells = order.cell_count - len(self._rows_per_trial)
        total = order.trial_count * (self._rows_in_seen_cells + self._fewest_rows * unseen_cells)
        # The table has the columns `cell` and `trial`, the settings, and what the trials return.
        width = 2 + len(chunk.work.cells[0]) + len(columns)
        gigabytes = (BASE_MEGABYTES + table_megabytes(total, width)) / 1000
        if gigabytes > order.memory_gigabytes:
            raise InputError(
                f"{order.target.id} returns about {total:,.0f} rows in all, which would need"
                f" {gigabytes:,.1f} GB to aggregate, over limits.job_memory_gb ="
                f" {order.memory_gigabytes:g}. Return fewer steps of each trial, or raise the"
                " limit."
            )
