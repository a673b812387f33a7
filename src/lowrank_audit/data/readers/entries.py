"""A symmetric matrix with gaps: a `row,col,value` table, a square table, or Matrix Market."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.grid import Grid, read_grid
from lowrank_audit.data.readers.market import is_market, read_market
from lowrank_audit.data.readers.records import Role, named_header, read_records, usual_width
from lowrank_audit.data.readers.square import read_square
from lowrank_audit.data.wording import counted
from lowrank_audit.errors import InputError

ROLES = (
    Role("row", r"rows i source from [a-z]{2,}1"),
    Role("col", r"cols columns? j target to [a-z]{2,}2"),
    Role("value", "values val entry weight similarity cov(ariance)? corr(elation)? v", gaps=True),
)


@dataclass(frozen=True)
class Entries:
    """As the file has them: either triangle or both, and NaN for a gap."""

    names: pd.Index
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray
    notes: list[str]


def read_entries(path: Path, columns: Sequence[str] = ()) -> Entries:
    if is_market(path):
        matrix = read_market(path, limits.MATRIX_ROWS)
        if matrix.pattern:
            raise InputError(f"{path} is a pattern matrix: it has positions but no values")
        names = pd.RangeIndex(1, matrix.n + 1).astype(str)
        note = "Entries that the Matrix Market file does not list are gaps, not zeros."
        notes = [note] * (len(matrix.values) < matrix.n**2)
        return Entries(names, matrix.rows, matrix.cols, matrix.values, notes)
    grid = read_grid(path)
    if not grid.widths.any():
        raise InputError(f"{path} has no data, only separators")
    if columns or named_header(grid, ROLES) is not None:
        return _read_triples(grid, columns)
    rows = np.flatnonzero(grid.widths)
    narrow = usual_width(grid, rows) <= 3 and grid.widths[rows[-100:]].max() <= 3
    try:
        names, table, notes = read_square(grid)
    except InputError:
        if not narrow:
            raise
        return _read_triples(grid, columns)
    indexed = len(table) == 3 and narrow and np.all(table[:, :2] == np.round(table[:, :2]))
    if indexed and np.nanmax(np.abs(table - table.T)) > 1e-6 * np.nanmax(np.abs(table)):
        if len(rows) > 3 or np.any(table[:, 2] % 1 > 0):
            return _read_triples(grid, columns)
        raise InputError(
            f"{path}: as a 3 × 3 table the matrix is not symmetric. If the file lists three "
            "entries instead, put the header row,col,value above them"
        )
    at = np.nonzero(~np.isnan(table))
    return Entries(names, at[0], at[1], table[at], notes)


def _read_triples(grid: Grid, columns: Sequence[str]) -> Entries:
    records = read_records(grid, ROLES, columns)
    names, (rows, cols) = records.names("row", "col")
    limits.require(grid.path, len(names), limits.MATRIX_ROWS, "rows")
    values, notes = records.numbers("value"), records.notes
    if gaps := int(np.isnan(values).sum()):
        notes.append(f"Read {counted(gaps, 'row')} with no value as gaps.")
    if cells.matching(pa.array(names), r"0|[1-9]\d{0,8}").all():
        # Numbers that nearly fill a range are positions, and those that are absent are empty rows.
        numbers = names.astype(int).to_numpy()
        first = min(numbers[0], 1)
        if len(names) < (n := numbers[-1] - first + 1) <= min(2 * len(names), limits.MATRIX_ROWS):
            notes.append(f"Took the rows to be numbered {first} to {numbers[-1]}.")
            names = pd.RangeIndex(first, first + n).astype(str)
            rows, cols = numbers[rows] - first, numbers[cols] - first
    return Entries(names, rows, cols, values, notes)
