"""Guess where a matrix that is written out in full starts, and whether it has names.

grid.py calls this before it reads the values. The *corner* is the first cell of the first row,
which stands above the row names and left of the column names.

A *title* is a line of text above the matrix. A row's *width* counts its cells (the fields of the
file) up to the last filled one, and its *length* counts them all. A *word* is a cell that is
neither a number nor a gap (a missing value). `square` says that the matrix must be square.
A `Sheet` (sheet.py) is the file split into rows of cells, all still text.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.headers import PREAMBLE_ROWS
from lowrank_audit.data.readers.names import floats_as_integers
from lowrank_audit.data.readers.roles import ROW_NAMES
from lowrank_audit.data.readers.separator import WHITE_SPACE
from lowrank_audit.data.readers.sheet import Sheet


@dataclass(frozen=True)
class Layout:
    top: int  # the sheet's row at which the matrix starts, with its header if it has one
    has_header: bool
    rows: np.ndarray  # the sheet's rows below the header, including those with only empty cells
    filled_rows: np.ndarray  # those of `rows` that have something in them
    width: int  # the number of columns of values
    row_names: list[str]  # [] if there are none
    col_names: list[str]  # [] if there are none

    @property
    def first_value_column(self) -> int:
        return 1 if self.row_names else 0


def skip_titles(sheet: Sheet) -> tuple[int, list[str]]:
    """Return the first row below any titles, and a note on each title."""
    top = 0
    notes = []
    for index in range(min(len(sheet) - 1, PREAMBLE_ROWS)):
        if sheet.widths[index] == 0:
            # An empty row after a title is spacing. At the very top it may be a row of gaps.
            if top == index and top > 0:
                top += 1
        elif top == index and _is_title(sheet, index):
            notes.append(sheet.note_on_skipping(index))
            top += 1
        else:
            break
    return top, notes


def _is_title(sheet: Sheet, index: int) -> bool:
    row = sheet.row(index)
    if not cells.is_word(row[0]):
        return False
    if len(row) == 1 or row[0].endswith(":"):
        return True
    is_widest = len(row) == sheet.widths.max()
    is_spaced = sheet.separator == WHITE_SPACE
    # A line that starts like `#word` or `%word` is either a comment or a row with such a name.
    if sheet.lines[index] in sheet.possible_comments and (is_spaced or not is_widest):
        return True
    # Where spaces separate the cells, a sentence looks like a row that is wider than all the rest.
    return is_spaced and is_widest and len(row) > sheet.widths[index + 1 :].max() + 1


def find_layout(sheet: Sheet, top: int, square: bool) -> Layout:
    rows = np.arange(top, len(sheet))
    has_row_names, has_header = _guess_where_names_are(sheet, rows, square)
    if has_header:
        rows = rows[1:]
    filled_rows = rows[sheet.widths[rows] > 0]
    if not len(filled_rows):
        raise InputError(f"{sheet.path} has a header but no data")

    width = int(sheet.widths[filled_rows].max())
    row_names = []
    if has_row_names:
        width -= 1
        row_names = floats_as_integers(sheet.column(0, filled_rows)).to_pylist()
    col_names = []
    if has_header:
        titles = sheet.row(top)
        # Drop the corner, unless the header has none, as when R writes it.
        if has_row_names and (len(titles) > width or titles[:1] == [""]):
            titles = titles[1:]
        col_names = floats_as_integers(pa.array(titles, pa.string())).to_pylist()
    width = max(width, len(col_names))
    return Layout(top, has_header, rows, filled_rows, width, row_names, col_names)


def _guess_where_names_are(sheet: Sheet, rows: np.ndarray, square: bool) -> tuple[bool, bool]:
    """Return whether the first column holds names, and whether the first row does."""
    first_row = sheet.row(rows[0])
    body = rows[1:][sheet.widths[rows[1:]] > 0]
    words_in_first_row = sum(cells.is_word(cell) for cell in first_row)
    if not first_row or not len(body):
        return False, words_in_first_row > 0

    corner, right_of_corner = first_row[0], first_row[1:]
    below_corner = sheet.column(0, body).to_pylist()
    shortest = sheet.lengths[body].min()
    has_words_below = sum(cells.is_word(cell) for cell in below_corner) > len(below_corner) / 2
    corner_heads_names = (
        cells.ROW_NAMES_TITLE.fullmatch(corner) is not None or ROW_NAMES.find([corner]) is not None
    )

    if has_words_below:
        # The first column holds names. One word in the first row could be just that row's name, so
        # the row is a header only if it has more words, has a corner such as "id", or repeats the
        # row names.
        if words_in_first_row > 1:
            return True, True
        repeats_row_names = set(right_of_corner) == set(below_corner)
        return True, bool(right_of_corner) and (corner_heads_names or repeats_row_names)

    if words_in_first_row > len(first_row) // 2:
        # There is a header, and the question is whether the numbers in the first column are names.
        header_is_one_short = len(first_row) + 1 == shortest == sheet.widths[body].max()
        if header_is_one_short or corner == "":
            return True, True
        if square:
            has_extra_column = len(right_of_corner) == len(below_corner)
            return has_extra_column and cells.are_ids(below_corner), True
        return corner_heads_names, True

    if _has_numbers_as_names(sheet, rows[0], below_corner, square):
        return True, True
    # The one header still possible is pandas' 0,1,2,… over a matrix with no row names. In a
    # rectangular matrix it must have at least three columns, since a row 0,1 could well be data.
    width = len(below_corner) if square else max(shortest, 3)
    return False, first_row == list(cells.numbered(width))


def _has_numbers_as_names(sheet: Sheet, top: int, below_corner: list[str], square: bool) -> bool:
    """Return True if the first row and the first column hold numeric ids, as pandas writes them."""
    corner, *right_of_corner = sheet.row(top)
    if not right_of_corner or not cells.are_ids(below_corner):
        return False
    row_suits = right_of_corner == below_corner if square else cells.are_ids(right_of_corner)
    if not row_suits:
        return False
    if corner != "":
        return cells.is_word(corner)

    # An empty corner could also be a gap in a matrix of whole numbers that has no names. The first
    # row and column are names if one of them counts 1, 2, 3, …, or if other cells have decimals.
    if cells.is_counting(below_corner) or cells.is_counting(right_of_corner):
        return True
    if cells.mask_matching(sheet.cells, r".*[.,]\d.*").any():  # Other cells have decimals.
        return True
    if square:
        return False
    raise sheet.error(
        top, "this row may hold names or values; write id in the corner for names, or ? for a gap"
    )
