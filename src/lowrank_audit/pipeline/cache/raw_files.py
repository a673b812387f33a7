"""The layout of a raw file: the parquet file under results/raw that holds a batch of trials.

Each row has `cell` (a hash of the settings), the settings themselves, `trial`, and what the trial
returned. A raw file never changes once it is written. `execution/batch.py` writes them, the
aggregate stage reads them, and `verification.py` reads single trials for a replay.

A trial may return several rows. Trials arrive from the worker processes in these forms
(execution/messages.py): a `Work` names the trials start … stop − 1 of some cells; a `Chunk` is a
finished `Work`; and it has a `Block` for each cell, with the measured columns and, in `sizes`, the
number of rows of each trial.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import Cell
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache import migrations, setting_columns
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.execution import rows
from lowrank_audit.pipeline.execution.messages import Block, Chunk, Work
from lowrank_audit.pipeline.execution.replay import StoredTrial

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_A_TIME = 500_000


class Piece(NamedTuple):
    """The content of a raw file, without the columns of the settings."""

    rows: "pd.DataFrame"
    metadata: dict[str, Any]


class Contents:
    """Chunks of trials, arranged as the rows and the metadata of a raw file."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self._cells: dict[str, Cell] = {}
        self._blocks: dict[str, list[Block]] = defaultdict(list)  # by the hash of the cell
        numbers: dict[str, list[np.ndarray]] = defaultdict(list)
        for chunk in chunks:
            for cell, block in zip(chunk.work.cells, chunk.blocks, strict=True):
                key = digest(cell)
                self._cells[key] = cell
                self._blocks[key].append(block)
                numbers[key].append(np.arange(chunk.work.start, chunk.work.stop))
        in_order = [block for blocks in self._blocks.values() for block in blocks]

        # These three have an entry for each trial of each cell.
        self._trial_numbers = np.concatenate([part for parts in numbers.values() for part in parts])
        self._row_ends = np.cumsum(np.concatenate([block.sizes for block in in_order]))
        trials_in_cell = [sum(map(len, parts)) for parts in numbers.values()]
        self._cell_numbers = np.repeat(np.arange(len(self._cells)), trials_in_cell)

        self._measured: dict[str, pa.Array] = {}
        self._types: dict[str, dict[str, str]] = {}
        for name in in_order[0].columns:
            self._add_column(name, rows.joined([block.columns[name] for block in in_order]))
        settings = setting_columns.of_cells(list(self._cells.values()))
        self._settings = {name: settings[name] for name in sorted(settings.keys() - self._measured)}
        self._drew_afresh = _drew_afresh(chunks)

    def _add_column(self, name: str, column: np.ndarray) -> None:
        arrow_type = pa.large_string() if column.dtype == object else None
        self._measured[name] = pa.array(column, arrow_type, from_pandas=True)
        # Joining the cells can widen a column's type, as from integer to float. Note each cell's
        # own type, so that a table does not depend on which cells shared a file.
        for key, blocks in self._blocks.items():
            own_type = np.result_type(*{block.columns[name].dtype for block in blocks})
            if own_type != column.dtype:
                self._types.setdefault(name, {})[key] = own_type.name

    def metadata(self) -> dict[str, Any]:
        return {
            "types": self._types,
            "settings": list(self._settings),
            "drew_afresh": self._drew_afresh,
        }

    def tables(self) -> Iterator[pa.Table]:
        """Yield the rows in parts, to save memory, since every row repeats its cell's settings."""
        by_cell = {"cell": list(self._cells)} | self._settings
        cells = pa.table({name: pa.array(by_cell[name], from_pandas=True) for name in by_cell})
        row_count = self._row_ends[-1]
        for first in range(0, row_count, ROWS_AT_A_TIME):
            row_numbers = np.arange(first, min(row_count, first + ROWS_AT_A_TIME))
            trials = np.searchsorted(self._row_ends, row_numbers, "right")
            table = cells.take(self._cell_numbers[trials])
            table = table.append_column("trial", pa.array(self._trial_numbers[trials]))
            for name, column in self._measured.items():
                table = table.append_column(name, column.slice(first, len(trials)))
            yield table

    def piece(self) -> Piece:
        """What `read` would give if this were written."""
        table = pa.concat_tables(self.tables()).drop_columns(list(self._settings))
        return Piece(table.to_pandas(), self.metadata())


def _drew_afresh(chunks: list[Chunk]) -> bool:
    """Whether the trials of some cell used the generators that we seeded, and drew differently.

    A chunk's `draws` has a distinct value for each distinct draw among a cell's first trials. Two
    values show that trials differ; a cell with a single trial needs only one. repeats.py uses the
    answer to tell trials that agree by chance from trials that ignore our seeds.
    """
    draws: dict[str, set[Any]] = defaultdict(set)
    trials: dict[str, int] = defaultdict(int)
    for chunk in chunks:
        draws[digest(chunk.work.cells)] |= chunk.draws
        trials[digest(chunk.work.cells)] += chunk.work.size
    return any(len(draws[key]) >= min(2, trials[key]) for key in draws)


def _measured_names(file: Any, metadata: dict[str, Any]) -> list[str]:
    setting_names = migrations.current_raw_metadata(metadata)["settings"]
    return [name for name in file.schema_arrow.names if name not in setting_names]


def read(path: Path) -> Piece:
    """Read a raw file. A damaged one is renamed, so that the next run makes it again."""
    import pandas as pd

    try:
        metadata = store.metadata(path)
        with store.opened(path, read_dictionary=["cell"]) as file:
            names = _measured_names(file, metadata)
            columns = {name: file.read([name]).column(0).to_pandas() for name in names}
        return Piece(pd.DataFrame(columns, copy=False), metadata)
    except store.DamagedFileError as error:
        if path.exists():
            path.replace(path.with_suffix(".damaged"))
        raise InputError(f"{error}\nIt has been set aside: run again to rebuild it.") from error


def write_publishable_copy(path: Path, copy: Path, experiment: Experiment) -> None:
    """Copy a raw file without the names of the user's files, and with absolute paths shortened."""
    metadata = migrations.current_raw_metadata(store.metadata(path))
    public = {key: metadata[key] for key in metadata if key not in migrations.PRIVATE_METADATA}
    public["work"] = []
    # A cell is known by the hash of its settings, so shortening a path in them changes its hash.
    new_hashes: dict[str, str] = {}
    for cells, start, stop in metadata["work"]:
        shown = [setting_columns.as_shown(cell, experiment) for cell in cells]
        public["work"].append(Work(shown, start, stop))
        new_hashes.update(zip(map(digest, cells), map(digest, shown), strict=True))
    public["types"] = {
        column: {new_hashes[cell]: kind for cell, kind in kinds.items()}
        for column, kinds in metadata["types"].items()
    }

    table = store.read_table(path)
    for index, name in enumerate(table.column_names):
        if name == "cell":
            table = table.set_column(index, name, _mapped(table[name], new_hashes.__getitem__))
        elif name in metadata["settings"] and table[name].type in (pa.string(), pa.large_string()):
            shortened = _mapped(table[name], setting_columns.without_absolute_paths)
            table = table.set_column(index, name, shortened)
    store.write_tables([table], copy, public)


def _mapped(column: pa.ChunkedArray, function: Callable[[str], str]) -> pa.Array:
    """Apply a function to a column of text, once for each distinct value."""
    encoded = column.combine_chunks().dictionary_encode()
    values = pa.array(map(function, encoded.dictionary.to_pylist()), column.type)
    return values.take(encoded.indices)


def read_trial(path: Path, work: Work) -> StoredTrial:
    """The one trial of `work`, as the file has it."""
    with store.opened(path) as file:
        parts = []
        for batch in file.iter_batches(columns=_measured_names(file, store.metadata(path))):
            parts.append(batch.filter(batch["trial"].to_numpy() == work.start))
    table = pa.Table.from_batches(parts)
    columns = {name: table[name].to_numpy() for name in table.column_names if name != "trial"}
    cell_of_row = columns.pop("cell")
    cells = [
        {name: column[cell_of_row == digest(cell)] for name, column in columns.items()}
        for cell in work.cells
    ]
    return StoredTrial(work, cells)
