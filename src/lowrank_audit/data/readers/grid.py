"""Read a *grid*: a matrix written out in full, with a cell for each entry.

It may have a header of column names and a first column of row names. `entries` reads matrices to
complete with this, and `edge_list` reads adjacency matrices.

A cell here is one field of the user's file, and a *gap* is an entry with no value. `grid_layout`
finds where the matrix starts and which names it has.

A `Sheet` is the file as rows of cells. Its `lengths` count all the cells in each row, and its
`widths` leave out the empty ones at a row's end. A `Layout` lists the sheet's `rows` below the
header, and the `filled_rows` among them, which are not entirely empty. *Notes* are sentences that
tell the user how the file was read.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.grid_layout import Layout, find_layout, skip_titles
from lowrank_audit.data.readers.matrix_market import NOT_SQUARE
from lowrank_audit.data.readers.roles import ROW_NAMES
from lowrank_audit.data.readers.sheet import Sheet

TOTAL = re.compile(r"(?i)(grand )?total|all|sum|mean|average")
# In a journal's correlation table, these titles mark a row that holds a statistic, such as the mean
# M, or a footnote, instead of a variable's correlations.
STATISTIC_OR_FOOTNOTE = re.compile(rf"{TOTAL.pattern}|m|sd|s\.d\.|n|α|alpha|notes?\b.*|\*.*")
COLUMN_NUMBER = re.compile(r"\(?\d+[.)]?")  # such as 1, 1. or (1)
# What journals add to a correlation table: significance marks after a number, or a lone dash.
STARS_OR_DASHES = r"\s*[*†]+$|^[-–—]+$"


@dataclass(frozen=True)
class Grid:
    row_names: pd.Index  # Rows and columns with no names are numbered from 0.
    col_names: pd.Index
    values: np.ndarray  # NaN marks a gap.
    notes: list[str]


def read_grid(sheet: Sheet, square: bool) -> Grid:
    """Read the sheet as a matrix. If `square`, its columns are put in the order of its rows."""
    if square:
        limits.require(sheet.path, int(sheet.widths.max()) - 1, limits.MATRIX_ROWS, "columns")
    top, notes = skip_titles(sheet)
    if square:
        correlations = _read_correlation_table(sheet, top, notes)
        if correlations is not None:
            return correlations

    layout = find_layout(sheet, top, square)
    notes += _notes_on_names(sheet, layout)
    _refuse_totals(sheet, layout)
    if square:
        rows = _rows_of_square(sheet, layout)
        width = len(rows)
    else:
        rows = _rows_of_rectangle(sheet, layout)
        width = layout.width
    values = _parse_values(sheet, rows, layout.first_value_column, width, square)

    row_names, col_names = layout.row_names, layout.col_names
    for names, count in ((row_names, len(rows)), (col_names, width)):
        if names and len(set(names) - {""}) != count:
            raise InputError(f"{sheet.path}: {listed(names)} are not {count} different names")
    if square:
        if row_names and col_names:
            values = values[:, _match_columns_to_rows(sheet, row_names, col_names, notes)]
        row_names = col_names = row_names or col_names
    return Grid(
        _name_or_number(row_names, len(rows)), _name_or_number(col_names, width), values, notes
    )


def _name_or_number(names: list[str], count: int) -> pd.Index:
    return pd.Index(names) if names else cells.numbered(count)


def _notes_on_names(sheet: Sheet, layout: Layout) -> list[str]:
    places = []
    if layout.has_header:
        places.append(f"line {sheet.lines[layout.top]}")
    if layout.row_names:
        places.append("the first column")
    return [f"Took {' and '.join(places)} as names, not values."] if places else []


def _refuse_totals(sheet: Sheet, layout: Layout) -> None:
    if not layout.row_names:
        return
    for name in layout.row_names[-1:] + layout.col_names[-1:]:
        if TOTAL.fullmatch(name):
            raise sheet.error(
                layout.filled_rows[-1],
                f"the last row or column, {quoted(name)}, seems to hold totals; "
                "delete it, or rename it if it does not",
            )


def _rows_of_square(sheet: Sheet, layout: Layout) -> np.ndarray:
    """Return the sheet's rows that make the matrix square, or refuse it.

    A row of empty cells counts as a row of gaps only if the matrix would not be square without it.
    """
    height = len(layout.filled_rows)
    if height != layout.width:
        _refuse_extra_names(sheet, set(layout.row_names), set(layout.col_names))

    has_names = layout.has_header or bool(layout.row_names)
    # With no names, a table with as many rows as each row has cells is square as it stands, even if
    # its last rows or columns are all gaps.
    if not has_names and np.all(sheet.lengths[layout.rows] == len(layout.rows)):
        size = len(layout.rows)
    else:
        size = max(height, layout.width)
    rows = layout.filled_rows if height == size else layout.rows[:size]

    # Refuse it if there are too few rows, a filled row is left over, or no row is long enough.
    if (
        len(rows) != size
        or layout.filled_rows[-1] > rows[-1]
        or sheet.lengths[rows].max() - layout.first_value_column < size
    ):
        shape = f"{height:,} rows and {layout.width:,} columns of values"
        # A column SD (standard deviation) suggests a correlation table with extra columns of
        # statistics.
        verdict = (
            "not square; delete those such as 'SD'" if "SD" in layout.col_names else NOT_SQUARE
        )
        raise InputError(f"{sheet.path}: the table has {shape}, so it is {verdict}")
    return rows


def _refuse_extra_names(sheet: Sheet, row_names: set[str], col_names: set[str]) -> None:
    """Raise an error that lists the names which only the rows or only the columns have.

    It does so only if those include a word, and do not outnumber the names that both have.
    """
    extra = sorted(row_names ^ col_names)
    if any(cells.is_word(name) for name in extra) and len(extra) <= len(row_names & col_names):
        raise InputError(
            f"{sheet.path}: only rows or only columns have {listed(extra)}; delete them"
        )


def _rows_of_rectangle(sheet: Sheet, layout: Layout) -> np.ndarray:
    misplaced = ROW_NAMES.find(layout.col_names)
    if misplaced is not None:
        title = quoted(layout.col_names[misplaced])
        raise sheet.error(layout.top, f"if {title} names the rows, it must come first")
    if layout.row_names:
        return layout.filled_rows
    # Without names, an empty row above the last filled one is a row of gaps.
    return layout.rows[layout.rows <= layout.filled_rows[-1]]


def _parse_values(
    sheet: Sheet, rows: np.ndarray, first_column: int, width: int, square: bool
) -> np.ndarray:
    """Parse `width` cells of each row. Only the rows of a lower triangle may be shorter."""
    lengths = sheet.lengths[rows] - first_column
    triangle_widths = np.arange(1, len(rows) + 1)
    is_triangle = square and np.array_equal(sheet.widths[rows] - first_column, triangle_widths)
    if not is_triangle and (lengths < width).any():
        short = (lengths < width).argmax()
        raise sheet.error(
            rows[short],
            f"{lengths[short]} values where the table has {width}; "
            "write a gap as an empty cell or as ?",
        )
    columns = np.arange(width, dtype=np.int32)
    # Find each entry's position in `sheet.cells`, row by row. Entries past the end of a triangle's
    # row are masked, and become gaps.
    positions = (sheet.starts[rows][:, None] + first_column + columns).ravel()
    is_past_row_end = (columns >= lengths[:, None]).ravel()
    text = sheet.cells.take(pa.array(positions, mask=is_past_row_end)).fill_null("")
    values = cells.parse_numbers(text, lambda i, problem: sheet.error(rows[i // width], problem))
    return values.reshape(len(rows), width)


def _match_columns_to_rows(
    sheet: Sheet, row_names: list[str], col_names: list[str], notes: list[str]
) -> np.ndarray:
    """Return the column that has each row's name. If no names agree, add a note to `notes`."""
    # Match the names exactly if possible, then without letter case, and then as R would rewrite
    # them.
    for normalise in (str, str.casefold, _ignore_r_renaming):
        row_keys = [normalise(name) for name in row_names]
        col_keys = pd.Index([normalise(name) for name in col_names])
        if col_keys.is_unique and set(col_keys) == set(row_keys):
            return col_keys.get_indexer(row_keys)
    if set(col_names) & set(row_names):
        unmatched = sorted(set(col_names) ^ set(row_names))
        raise InputError(f"{sheet.path}: rows and columns differ in the names {listed(unmatched)}")
    notes.append("Rows and columns are named differently; took them to be in one order.")
    return np.arange(len(row_names))


def _ignore_r_renaming(name: str) -> str:
    """Return the same key for a name and for R's title for it: X101 for 101, and a.1 for a-1."""
    return re.sub(r"^X(?=\d)", "", re.sub(r"\W", ".", name))


def _read_correlation_table(sheet: Sheet, top: int, earlier_notes: list[str]) -> Grid | None:
    """Read a correlation table as journals print it, or return None if the sheet is not one.

    Its rows are named variables, and its columns are titled 1, 2, 3, … after the rows. Other rows
    and columns, such as M and SD, are ignored.
    """
    header = sheet.row(top)
    columns = [i for i, title in enumerate(header) if COLUMN_NUMBER.fullmatch(title)]
    numbers = [header[i].strip("().") for i in columns]
    if len(header) < 4 or len(columns) < 2 or numbers != list(cells.numbered(len(columns), 1)):
        return None

    body = np.arange(top + 1, len(sheet))
    row_titles = sheet.column(0, body).tolist()
    is_variable = [
        cells.is_word(title) and not STATISTIC_OR_FOOTNOTE.fullmatch(title) for title in row_titles
    ]
    rows = body[is_variable]
    names = pd.Index(sheet.column(0, rows).tolist())
    n = len(rows)
    # The last column would hold only the diagonal, and is often left out.
    if not names.is_unique or columns[0] == 0 or len(columns) not in (n, n - 1):
        return None

    text = pa.concat_arrays([sheet.column(i, rows) for i in columns])
    text = pc.replace_substring_regex(text, STARS_OR_DASHES, "")
    by_column = cells.parse_numbers(text, lambda i, problem: sheet.error(rows[i % n], problem))
    values = np.full((n, n), np.nan)
    values[:, : len(columns)] = by_column.reshape(len(columns), n).T

    notes = [*earlier_notes, "Took the numbered columns to be the rows, in order."]
    other_titles = [title for i, title in enumerate(header) if i > 0 and i not in columns]
    ignored = [title for title in other_titles + row_titles if title and title not in names]
    if ignored:
        notes.append(f"Ignored {listed(ignored)}.")
    return Grid(names, names, values, notes)
