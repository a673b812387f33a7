"""Find the table in a sheet: its header, if it has one, and its rows of data.

The readers of edge lists, entries, votes and true labels all call `find_table`, and then take
their columns from the result with `records`.

A *sheet* is the file split into rows of cells (its fields), with nothing yet known about them. A
*role* is a column that the reader needs, and a header is *known* if it names such roles. `headers`
makes the guesses that this module puts together. A row's *width* is its number of cells, without
any empty ones at its end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data.readers import cells, headers, text
from lowrank_audit.data.readers.roles import Role
from lowrank_audit.data.readers.separator import WHITE_SPACE
from lowrank_audit.data.readers.sheet import Sheet

SAMPLE_CELLS = 300_000  # `Table.sample` has about this many cells at most.


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    rows: np.ndarray  # the indices of the sheet's rows that hold data
    header: list[str]  # [] if there is none. The title of a column of row names is "".
    width: int
    notes: list[str]  # sentences that tell the user which rows were skipped

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Evenly spaced rows from which to guess what a column holds. Columns count from 0."""
        step = 1 + len(self.rows) * self.width // SAMPLE_CELLS
        rows = self.rows[::step]
        return pd.DataFrame({i: self.sheet.column(i, rows).to_pandas() for i in range(self.width)})

    @property
    def has_row_names(self) -> bool:
        return self.header[:1] == [""]

    def is_key(self, columns: Sequence[int], most_repeats: float = 0.3) -> bool:
        """Return True if these columns together tell most rows apart.

        In a table of votes, for example, the item and the person who voted on it do so.

        The share of rows that repeat an earlier row in these columns must be below `most_repeats`.
        If the first of several columns tells all rows apart by itself, return False: it then looks
        like a row id, and says nothing about the others.
        """
        if len(columns) > 1 and self.sample[columns[0]].is_unique:
            return False
        return self.sample.duplicated(list(columns)).mean() < most_repeats

    def refusal(self, problem: str, advice: str) -> InputError:
        """Build an error that shows the first row, so that the user can choose the columns."""
        if self.header:
            titles = [quoted(title) for title in self.header]
        else:
            titles = list(cells.numbered(self.width, 1))
        first_row = zip(titles[:12], self.sheet.row(self.rows[0]), strict=False)
        shown = ", ".join(f"{title} = {quoted(cell)}" for title, cell in first_row)
        return self.sheet.error(self.rows[0], f"{problem}. The row's columns are {shown}. {advice}")


def find_table(sheet: Sheet, roles: Sequence[Role], user_columns: Sequence[str] = ()) -> Table:
    """Find a table with these roles.

    `user_columns` is the value of --columns. Any titles in it help to recognise the header.
    """
    filled_rows = np.flatnonzero(sheet.widths).astype(np.int32)
    header_row = headers.find_known_header(sheet, roles, user_columns)
    is_known = header_row is not None
    start = _count_rows_above_data(sheet, filled_rows, header_row, roles)
    rows_above, rows = filled_rows[:start], filled_rows[start:]
    if not len(rows):
        raise InputError(f"{sheet.path} has a header but no data")
    width = headers.usual_width(sheet, rows)

    # If no known header was found, try the row right above the data as the header. It is kept only
    # if it has a title for each of two or more columns, and its first cell does not end in a colon.
    if header_row is None and len(rows_above) and rows[0] == rows_above[-1] + 1:
        header_row = int(rows_above[-1])
    header = [] if header_row is None else sheet.row(header_row)
    if _omits_title_of_row_names(sheet, rows, width, header, is_known):
        header.insert(0, "")
    if not is_known and (len(header) != width or width == 1 or header[0].endswith(":")):
        header_row = None
        header = []

    notes = [sheet.note_on_skipping(row) for row in rows_above if row != header_row]
    if header:
        width = len(header)
    rows = _drop_repeated_headers(sheet, rows, header)
    rows = _drop_comments(sheet, rows, width)
    if not len(rows):
        raise InputError(f"{sheet.path} has a header but no data")
    return Table(sheet, rows, header, width, notes)


def _count_rows_above_data(
    sheet: Sheet, rows: np.ndarray, known_header: int | None, roles: Sequence[Role]
) -> int:
    if known_header is not None:
        count = int(np.searchsorted(rows, known_header)) + 1
        # A line such as `---`, or a row of units such as `(kg)`, may follow the header.
        return count + headers.count_rules_and_units(sheet, rows[count:])
    count = headers.count_title_rows(sheet, rows)
    if len(rows) > count + 1 and headers.starts_with_unknown_header(sheet, rows[count:], roles):
        return count + 1
    return count


def _omits_title_of_row_names(
    sheet: Sheet, rows: np.ndarray, width: int, header: list[str], is_known: bool
) -> bool:
    """Return True if the header is one cell short because R wrote nothing over its row numbers."""
    if len(header) < 2 or len(header) != width - 1:
        return False
    if not cells.are_ids(sheet.column(0, rows[:999]).tolist()):
        return False
    if is_known or cells.is_default_header(header) or sheet.separator != WHITE_SPACE:
        return True
    # R quotes its titles. Unquoted words over a table with spaces are more likely a caption.
    return text.read_start(sheet.path).startswith('"')


def _drop_repeated_headers(sheet: Sheet, rows: np.ndarray, header: list[str]) -> np.ndarray:
    """Drop the copies of the header that appear where files were joined end to end."""
    if not header or cells.is_number(header[-1]):
        return rows
    # A row is taken for a copy if its first three cells equal the header's.
    equal = [cells.mask_among(sheet.column(i, rows), [title]) for i, title in enumerate(header[:3])]
    return rows[~np.all(equal, axis=0)]


def _drop_comments(sheet: Sheet, rows: np.ndarray, width: int) -> np.ndarray:
    """Drop the rows that start like `#word` and have another width than the table.

    A row that starts so and has the table's width may be a comment, or data whose first name is a
    hashtag. It is kept as data if most rows are like it, or if a name in the second column also
    starts with # or %. Otherwise it is ambiguous, and the file is refused.
    """
    if not sheet.possible_comments:
        return rows
    has_mark = np.isin(sheet.lines[rows], sheet.possible_comments)
    could_be_data = has_mark & (sheet.widths[rows] == width)
    names_have_marks = (
        could_be_data.sum() > len(rows) / 2
        or cells.mask_matching(sheet.column(1, rows), "[#%].*").any()
    )
    if could_be_data.any() and not names_have_marks:
        row = rows[could_be_data.argmax()]
        raise sheet.error(
            row,
            f"{quoted(sheet.row(row)[0])} may start a comment or be a name; "
            "put a space after the mark of a comment, or quotes around a name",
        )
    return rows[could_be_data | ~has_mark]
