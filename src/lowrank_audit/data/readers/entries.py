"""Read a matrix with gaps for the `complete` task, as a list of its entries.

The file may be a `row,col,value` list, a grid (the matrix written out in full) or Matrix Market.
Most of this module tells the first two apart, since a short list also looks like a narrow grid.

A *gap* is an entry with no value. `columns` is the value of --columns, and `rectangular` says that
rows and columns are different things, as users and films are.

A `Sheet` is the file cut into rows of text cells, and its `widths` count each row's cells without
the empty ones at its end. A `Table` is a sheet read as columns, with or without a header, and its
`sample` has a limited number of its rows, from which the layout is guessed. `notes` are sentences
that tell the user how the file was read.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.columns import Chosen
from lowrank_audit.data.readers.grid import read_grid
from lowrank_audit.data.readers.headers import find_known_header, usual_width
from lowrank_audit.data.readers.matrix_market import is_matrix_market, read_matrix_market
from lowrank_audit.data.readers.records import read_records, take_records
from lowrank_audit.data.readers.roles import (
    PAIR_ROLES,
    RATED_ITEM,
    RECTANGULAR_ROLES,
    SYMMETRIC_ROLES,
    USER,
)
from lowrank_audit.data.readers.sheet import Sheet, read_sheet
from lowrank_audit.data.readers.table import Table, find_table

WIDEST_LIST = 8  # With more columns and no known header, a table is a grid.
STAR_RATINGS = np.arange(21) / 2  # 0, 0.5, …, 10


@dataclass(frozen=True)
class Entries:
    """Entry e is `values[e]`, in the row `names[rows[e]]` and the column `col_names[cols[e]]`.

    The entries are as the file has them, repeats included, with NaN for a gap.
    """

    names: pd.Index
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray
    notes: list[str]
    col_names: pd.Index


def read_entries(path: Path, columns: Chosen = (), rectangular: bool = False) -> Entries:
    """Read a matrix in any format. Rows and columns share their names, unless `rectangular`."""
    if is_matrix_market(path):
        entries = _read_matrix_market(path, rectangular)
    else:
        entries = _read_list_or_grid(read_sheet(path), columns, rectangular)
    if len(entries.values):
        row = quoted(entries.names[entries.rows[0]])
        col = quoted(entries.col_names[entries.cols[0]])
        value = entries.values[0]
        entries.notes.append(f"The first entry is {value:.10g}, at row {row}, column {col}.")
    return entries


def read_pairs(path: Path) -> Entries:
    """Read the `row,col` table of --predict, in the file's order, with NaN for every value."""
    records = read_records(read_sheet(path), PAIR_ROLES, user_columns=None)
    row_names, (rows,) = records.encode_names("row")
    col_names, (cols,) = records.encode_names("col")
    row, col = quoted(row_names[rows[0]]), quoted(col_names[cols[0]])
    notes = [*records.notes, f"The first pair is row {row} and column {col}."]
    return Entries(row_names, rows, cols, np.full(len(rows), np.nan), notes, col_names)


def _read_matrix_market(path: Path, rectangular: bool) -> Entries:
    most_rows = limits.NODES if rectangular else limits.MATRIX_ROWS
    matrix = read_matrix_market(path, most_rows, rectangular)
    if matrix.is_pattern:
        raise InputError(f"{path} is a pattern matrix: it has positions but no values")
    notes = []
    if len(matrix.values) < matrix.height * matrix.width:
        notes.append("Entries that the Matrix Market file does not list are gaps, not zeros.")
    row_names = cells.numbered(matrix.height, 1)
    col_names = cells.numbered(matrix.width, 1)
    return Entries(row_names, matrix.rows, matrix.cols, matrix.values, notes, col_names)


def _read_list_or_grid(sheet: Sheet, columns: Chosen, rectangular: bool) -> Entries:
    if columns or find_known_header(sheet, RECTANGULAR_ROLES) is not None:
        return _read_list(sheet, columns, rectangular)
    # Any list is also a valid rectangular grid, so in that case the list is tried first.
    if rectangular and _looks_like_list(sheet):
        return _read_list(sheet, columns, rectangular)

    rows = np.flatnonzero(sheet.widths)
    # A list has three columns. The last 100 rows are checked too, because a lower triangle also
    # starts with short rows.
    is_narrow = usual_width(sheet, rows) <= 3 and sheet.widths[rows[-100:]].max() <= 3
    try:
        grid = read_grid(sheet, square=not rectangular)
    except InputError as error:
        # An empty first cell suggests a grid's header, which has nothing above the row names.
        has_empty_corner = sheet.row(rows[0])[0] == ""
        if not rectangular and ((is_narrow and not has_empty_corner) or _looks_like_list(sheet)):
            return _read_list(sheet, columns, rectangular)
        if sheet.widths.max() > 4:
            raise
        advice = "If the file lists entries, give it the header row,col,value or use --columns"
        raise InputError(f"{error}. {advice}") from error

    if not rectangular and is_narrow and _could_be_three_entries(grid.values):
        # The file could be a 3 × 3 matrix or a list of three entries. Take it for a list if it has
        # a header, which makes a fourth row, or has fractions in its last column, where a list has
        # its values.
        if len(rows) > 3 or np.any(grid.values[:, 2] % 1 > 0):
            return _read_list(sheet, columns, rectangular)
        raise InputError(
            f"{sheet.path}: as a 3 × 3 table the matrix is not symmetric; "
            "give --rectangular or, if it lists three entries, --columns 1,2,3"
        )
    i, j = np.nonzero(~np.isnan(grid.values))
    return Entries(grid.row_names, i, j, grid.values[i, j], grid.notes, grid.col_names)


def _could_be_three_entries(values: np.ndarray) -> bool:
    """Return True for a 3 × 3 grid that is not symmetric and starts with two columns of indices."""
    if len(values) != 3 or not np.all(values[:, :2] % 1 == 0):
        return False
    # Differences below a millionth of the largest value are taken for rounding, and not asymmetry.
    return np.nanmax(abs(values - values.T)) > 1e-6 * np.nanmax(abs(values))


def _looks_like_list(sheet: Sheet) -> bool:
    """Return True if a table with no known header starts with two columns of names that repeat."""
    if sheet.widths[-100:].max() > WIDEST_LIST:
        return False
    table = find_table(sheet, RECTANGULAR_ROLES)
    sample = table.sample.iloc[:, 1:] if table.has_row_names else table.sample
    columns = list(sample)
    if len(columns) < 3 or any(cells.has_fractions(sample[i]) for i in columns[:2]):
        return False

    has_gaps = [cells.mask_gaps(sample[i]).any() for i in columns]
    # In a list, the first two columns name an entry's row and column, and those names recur.
    rows_repeat, cols_repeat = sample[columns[:2]].nunique() < len(sample)
    if table.width == 3:
        if has_gaps[0] or has_gaps[1]:
            return False
        return rows_repeat or (cols_repeat and not has_gaps[2])
    # The table has more than three columns. Lists of ratings often end in a column of times.
    if cells.are_times(sample[columns[-1]]):
        return True
    return cols_repeat and table.is_key(columns[:2], most_repeats=0.1) and not any(has_gaps)


def _read_list(sheet: Sheet, columns: Chosen, rectangular: bool) -> Entries:
    table = find_table(sheet, RECTANGULAR_ROLES, columns or ())
    has_ratings_header = all(role.find(table.header) is not None for role in (USER, RATED_ITEM))
    roles = RECTANGULAR_ROLES if rectangular or has_ratings_header else SYMMETRIC_ROLES
    records = take_records(table, roles, columns)
    values = records.parse_numbers("value")
    notes = records.notes
    gap_count = int(np.isnan(values).sum())
    if gap_count:
        notes.append(f"Read {counted(gap_count, 'row')} with no value as gaps.")

    if rectangular:
        row_names, (rows,) = records.encode_names("row")
        col_names, (cols,) = records.encode_names("col")
        return Entries(row_names, rows, cols, values, notes, col_names)

    names, (rows, cols) = records.encode_names("row", "col")
    if has_ratings_header or _looks_like_ratings(table, rows, cols, values):
        first = listed([column[0] for column in records.columns.values()])
        raise records.error(
            0,
            f"this looks like ratings ({first}), whose rows and columns are different things; "
            "give --rectangular or, if it is symmetric, one triangle under row,col,value",
        )
    limits.require(sheet.path, len(names), limits.MATRIX_ROWS, "rows (without --rectangular)")
    return _add_absent_rows(Entries(names, rows, cols, values, notes, names))


def _add_absent_rows(entries: Entries) -> Entries:
    """If the names are numbers that fill at least half of a range, add the rest as empty rows."""
    if not cells.mask_matching(entries.names, r"0|[1-9]\d{0,8}").all():
        return entries
    numbers = entries.names.astype(int).to_numpy()
    # The names arrive in numerical order. The range starts at 0 if there is a row 0, or else at 1.
    first, last = min(numbers[0], 1), numbers[-1]
    size = last - first + 1
    if not len(numbers) < size <= min(2 * len(numbers), limits.MATRIX_ROWS):
        return entries
    names = cells.numbered(size, first)
    rows = numbers[entries.rows] - first
    cols = numbers[entries.cols] - first
    notes = [*entries.notes, f"Took the rows to be numbered {first} to {last}."]
    return Entries(names, rows, cols, entries.values, notes, names)


def _looks_like_ratings(
    table: Table, rows: np.ndarray, cols: np.ndarray, values: np.ndarray
) -> bool:
    """Return True if a list that was read as a symmetric matrix seems to hold users' ratings.

    Its values must all be possible star ratings. It must also have a column of times, or use
    largely different names for its rows and for its columns.
    """
    distinct_values = np.unique(values[~np.isnan(values)])
    if not np.isin(distinct_values, STAR_RATINGS).all():
        return False
    if table.width > 3 and not table.header and cells.are_times(table.sample[3]):
        return True
    # The share of all names that occur both as a row and as a column. It is near 1 in a symmetric
    # matrix, unless only one triangle is listed.
    overlap = len(np.intersect1d(rows, cols)) / len(np.union1d(rows, cols))
    is_triangle = overlap > 0 and ((rows <= cols).all() or (rows >= cols).all())
    enough_to_judge = len(values) > 20 and len(distinct_values) > 2
    return enough_to_judge and overlap < 0.75 and not is_triangle
