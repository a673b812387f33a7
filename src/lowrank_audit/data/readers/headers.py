"""Guess which of a sheet's first rows are titles or a header, and not data.

`table.find_table` puts these guesses together. The main evidence is that the words of a header
occur nowhere else in the file, whereas names and labels recur.

A *sheet* is the user's file split into rows of cells, and a row's *width* is its number of cells.
A *title* is a column's name in a header, or else a line of text above the table.

A cell here is one field of the user's file, and a *word* is a cell that is neither a number nor a
missing value. A *role* is a column that the reader needs, such as an edge's source (see `roles`).
`user_columns` is the value of --columns. A *default header* is one that a program gives to unnamed
columns, such as pandas' 0,1,2 or R's V1,V2.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.roles import Role
from lowrank_audit.data.readers.separator import SAMPLE_ROWS
from lowrank_audit.data.readers.sheet import Sheet

PREAMBLE_ROWS = 20  # Titles and the header must be within this many rows of the top.
# These two bound the work on a very wide or very long file.
COLUMNS_EXAMINED = 20
ROWS_EXAMINED = 100_000
# A rule such as `---`, or a unit such as `(kg)`, may stand between a header and the data.
RULE_OR_UNIT = re.compile(r"[-:=]*|[(\[][^\d]*[)\]]")


def usual_width(sheet: Sheet, rows: np.ndarray) -> int:
    """Return the commonest width among the first of `rows`. A tie goes to the wider."""
    counts = Counter(sheet.widths[rows[:SAMPLE_ROWS]].tolist())
    return max(counts, key=lambda width: (counts[width], width))


def find_known_header(
    sheet: Sheet, roles: Sequence[Role], user_columns: Sequence[str] = ()
) -> int | None:
    """Return the index of the row near the top that has the most known titles, or None.

    A title is known if it names one of `roles` or is in `user_columns`. A row is passed over if its
    words look like the names in the data.
    """
    required = {role.name for role in roles if not role.optional}
    chosen_titles = {title.casefold() for title in user_columns}
    best_row = None
    most_known = 1  # One known word alone is as likely to be a name, so a header needs two.
    for index in range(min(len(sheet), PREAMBLE_ROWS)):
        row = sheet.row(index)
        # --columns counts from 1, so a 0 in it refers to pandas' header 0,1,2.
        if "0" in user_columns and cells.is_default_header(row):
            return index
        if any(cells.is_number(cell) for cell in row):
            continue
        titles = [cell.casefold() for cell in row]
        known = sum(role.find(row) is not None for role in roles)
        known += sum(title in chosen_titles for title in titles)
        # `source,target` at the top of a long file is a header even if a node is called `target`.
        is_certain = index == 0 and len(sheet) > PREAMBLE_ROWS and required <= set(titles)
        if known > most_known and (is_certain or _is_unlike_data(sheet, index, user_columns)):
            best_row = index
            most_known = known
    return best_row


def _is_unlike_data(sheet: Sheet, index: int, user_columns: Sequence[str]) -> bool:
    """Return True if a row's cells are not names of the kind that the rows near it hold."""
    row = sheet.row(index)
    stems = Counter(_stem(cell) for cell in row if cell)
    for other_index in range(min(len(sheet), SAMPLE_ROWS)):
        if other_index <= index and sheet.widths[other_index] != len(row):
            continue  # A title above the table may use the header's words.
        other = sheet.row(other_index)
        if other != row and any(_stem(cell) in stems for cell in other):
            return False
    # node1,node2 is a usual header, but gene1,gene2,gene3 are the names of a matrix's columns.
    if not user_columns and max(stems.values()) > 2:
        return False
    # Single letters such as `u,v`, below other rows of that width, are names in a small example.
    follows_similar_row = (sheet.widths[:index] == len(row)).any()
    return not (follows_similar_row and all(len(stem) == 1 for stem in stems))


def _stem(cell: str) -> str:
    """Replace a final number by 0, so that node1 and node27 are equal."""
    return re.sub(r"\d+$", "0", cell)


def starts_with_unknown_header(sheet: Sheet, rows: np.ndarray, roles: Sequence[Role]) -> bool:
    """Return True if the first of `rows` is a default header, or one in words that no role has."""
    row = sheet.row(rows[0])
    has_empty_corner = row[0] == ""
    titles = row[1:] if has_empty_corner else row
    # In a table of votes or matrix entries (whose last role may be empty) with more than a few
    # rows, each name occurs several times, so a first row of unique words is suspect. In an edge
    # list a name may well occur just once.
    names_should_recur = len(rows) > 6 and len(row) > 2 and roles[-1].may_be_empty

    if not cells.is_default_header(titles):
        if not all(cells.is_word(title) for title in titles):
            return False
        is_suspect = has_empty_corner or (names_should_recur and len(roles) > 2)
        return is_suspect and not sheet.occurs_below(rows[0], row)
    if has_empty_corner:
        return True
    if row[0] == "0":
        return _is_pandas_header(sheet, rows, roles, names_should_recur)
    # The row is R's or a spreadsheet's default header, such as V1,V2. It is an edge after all if
    # V1, V2 or V3 occurs further down, as the name of a node.
    third_name = row[-1][:-1] + "3"
    return not sheet.occurs_below(rows[0], [*row, third_name])


def _is_pandas_header(
    sheet: Sheet, rows: np.ndarray, roles: Sequence[Role], names_should_recur: bool
) -> bool:
    """Return True if a first row 0,1,2 is unlike the columns below it. Otherwise it is data."""
    row = sheet.row(rows[0])
    below = rows[1:ROWS_EXAMINED]
    first_column = sheet.column(0, below)
    last_column = sheet.column(len(row) - 1, below)

    # It is a header if its last cell would be the only whole number in that column. In a very short
    # table that could be chance.
    last_has_integers = cells.mask_matching(last_column, r"\d{1,8}").any()
    if len(rows) > 5 and len(row) > 2 and not last_has_integers:
        return True

    # It is also a header if none of 0, 1 and 2 occurs as a name further down.
    names = first_column
    if not roles[1].may_be_empty:  # The second column holds names too, and not labels.
        names = pa.concat_arrays([first_column, sheet.column(1, below)])
    if not cells.mask_among(names, ["0", "1", "2"]).any():
        return True

    # In a table whose names should recur, it is also a header if its 0 never occurs again in the
    # first column, or if its last cell would be a label that no other row has.
    first_name_is_new = not cells.mask_among(first_column, ["0"]).any()
    label_is_new = not roles[-1].numeric and not cells.mask_among(last_column, [row[-1]]).any()
    return names_should_recur and (first_name_is_new or label_is_new)


def count_rules_and_units(sheet: Sheet, rows: np.ndarray) -> int:
    """Count the leading rows that hold only rules or units. `rows` are those below a header."""
    most = min(len(rows) // 2, PREAMBLE_ROWS)
    for count, index in enumerate(rows[:most]):
        if not all(RULE_OR_UNIT.fullmatch(cell) for cell in sheet.row(index)):
            return count
    return most


def count_title_rows(sheet: Sheet, rows: np.ndarray) -> int:
    """Count the leading `rows` that are titles, or a header of words over columns of numbers."""
    if len(rows) < 2:
        return 0
    most = min(len(rows) // 2, PREAMBLE_ROWS)
    body = rows[most:SAMPLE_ROWS]  # These rows are surely data, and show what data look like.
    width = usual_width(sheet, body)
    numeric_columns = [
        i for i in range(min(width, COLUMNS_EXAMINED)) if cells.are_numbers(sheet.column(i, body))
    ]
    for count, index in enumerate(rows[:most]):
        row = sheet.row(index)
        words = [cell for cell in row if cells.is_word(cell)]
        if not words or sheet.occurs_below(index, words):
            return count

        over_numbers = [row[i] for i in numeric_columns if i < len(row)]
        has_word = any(cells.is_word(cell) for cell in over_numbers)
        has_number = any(cells.is_number(cell) for cell in over_numbers)
        is_header = has_word and not has_number

        line = sheet.lines[index]
        # Blank lines and comments have line numbers but are no rows. So if there are more lines
        # than rows between this row and the body, such a line lies between them.
        blank_line_follows = sheet.lines[body[0]] - line > most - count
        is_set_apart = len(row) != width and (blank_line_follows or line in sheet.possible_comments)
        if not (is_header or is_set_apart or len(row) == 1 or row[0].endswith(":")):
            return count
    return most
