"""Take from a table the columns that a reader needs, and check that every row has them.

A *record* is one row of a list: an edge, a matrix entry, a vote or a true label. The readers of
all four get their columns from here. The module `columns.py` decides which column is which.

A *role* is what a column means, such as an edge's source (see `roles`). `user_columns` is the value
of --columns: empty if the user gave none, and None for a file that the option does not apply to.
*Notes* are sentences for the user on how the file was read.

A `Sheet` holds all the cells of a file as text, and a `Table` says which of its rows are the header
and the data. In this module a cell is one field of a row, as in a spreadsheet.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.columns import (
    Chosen,
    advise_columns,
    find_value_column,
    guess_columns,
    look_up_columns,
)
from lowrank_audit.data.readers.names import encode_names, find_lookalikes
from lowrank_audit.data.readers.roles import Role
from lowrank_audit.data.readers.sheet import Sheet
from lowrank_audit.data.readers.table import Table, find_table


@dataclass(frozen=True)
class Records:
    path: Path
    lines: np.ndarray  # the line number of each record
    columns: dict[str, pa.StringArray]  # by the name of their role
    notes: list[str]
    positions: Sequence[int] = ()  # where those columns are in the table

    def error(self, record: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[record]}: {message}")

    def parse_numbers(self, role: str) -> np.ndarray:
        return cells.parse_numbers(
            self.columns[role], lambda record, problem: self.error(record, f"the {role} {problem}")
        )

    def encode_names(self, *roles: str) -> tuple[pd.Index, list[np.ndarray]]:
        """Return the names that these columns share, and each column as positions in them.

        Names that may be typing errors are added to `notes`.
        """
        names, codes = encode_names(*(self.columns[role] for role in roles))
        non_numbers = np.flatnonzero(~cells.mask_matching(names, r"-?\d+(\.0*)?"))
        if not len(non_numbers):
            return names, codes

        if len(non_numbers) < len(names):
            first_record = int(np.isin(codes, non_numbers).any(axis=0).argmax())
            shown = listed(names[non_numbers])
            if cells.mask_gaps(names[non_numbers]).all():
                problem = f"the {' or '.join(roles)} is missing ({shown} among numbers)"
                raise self.error(first_record, problem)
            # A few words among names that are otherwise numbers may be typing errors. They are
            # pointed out if they are at most 1 in 20 of the names, or if there is just one.
            if len(names) > 3 and len(non_numbers) <= max(len(names) // 20, 1):
                self.notes.append(
                    f"Each {' and '.join(roles)} is a whole number except {shown} "
                    f"(first on line {self.lines[first_record]}), kept as written."
                )
        lookalikes = find_lookalikes(names)
        if len(lookalikes):
            shown = listed(lookalikes, 6)
            self.notes.append(f"These names look alike but are kept apart: {shown}.")
        return names, codes


def read_records(sheet: Sheet, roles: Sequence[Role], user_columns: Chosen = ()) -> Records:
    return take_records(find_table(sheet, roles, user_columns or ()), roles, user_columns)


def take_records(table: Table, roles: Sequence[Role], user_columns: Chosen = ()) -> Records:
    """Take the table's column for each of `roles`."""
    required = [role.name for role in roles if not role.optional]
    width = table.width
    if roles[-1].may_be_empty and not table.header and width > 1:
        width = max(width, len(required))  # The last column may be empty in most rows.
    _check_row_widths(table, width, required)

    positions = (
        look_up_columns(table, user_columns)
        if user_columns
        else guess_columns(table, roles, user_columns)
    )
    are_distinct = len(set(positions)) == len(positions)
    if not are_distinct or not len(required) <= len(positions) <= len(roles):
        raise InputError(f"--columns takes a different column for each of {','.join(required)}")
    columns = {
        role.name: _take_column(table, role, position)
        for role, position in zip(roles, positions, strict=False)
    }

    notes = list(table.notes)
    if table.header:
        titles = [table.header[position] for position in positions]
        if [title.casefold() for title in titles] != list(columns):
            notes.append(f"Took {listed(titles)} as {', '.join(columns)}.")
    notes += _notes_on_ignored_columns(table, width, roles, positions, user_columns)
    # Only a user who could have given --columns, and did not, is asked about the first row.
    if not table.header and user_columns is not None and not user_columns and len(table.rows) > 2:
        notes += _check_first_row_is_data(table, roles, positions)
    return Records(table.sheet.path, table.sheet.lines[table.rows], columns, notes, positions)


def _check_row_widths(table: Table, width: int, required: list[str]) -> None:
    sheet, rows = table.sheet, table.rows
    if width < len(required):
        raise sheet.error(rows[0], f"found {counted(width, 'column')}, not {', '.join(required)}")
    # A row's width leaves out the empty cells at its end, and its length counts them. Where most
    # rows end in empty cells, a few may have a remark there. So a row is refused only if it is both
    # wider than the table and longer than most rows.
    usual_length = max(width, int(np.median(sheet.lengths[rows])))
    too_long = rows[(sheet.widths[rows] > width) & (sheet.lengths[rows] > usual_length)]
    if len(too_long):
        raise sheet.error(
            too_long[0],
            f"{sheet.widths[too_long[0]]} cells where the table has {width}; "
            "put quotes around a name that contains the separator",
        )


def _take_column(table: Table, role: Role, position: int) -> pa.StringArray:
    column = table.sheet.column(position, table.rows)
    is_missing = cells.mask_among(column, [""])
    if role.may_be_empty:  # An empty cell is allowed, but a row that ends before it is not.
        is_missing &= table.sheet.lengths[table.rows] <= position
    if is_missing.any():
        raise table.sheet.error(table.rows[is_missing.argmax()], f"the {role.name} is missing")
    return column


def _notes_on_ignored_columns(
    table: Table, width: int, roles: Sequence[Role], positions: list[int], user_columns: Chosen
) -> list[str]:
    widest = max(width, table.sheet.widths[table.rows].max())
    titles = [*table.header, *range(len(table.header) + 1, widest + 1)]
    ignored = [title for position, title in enumerate(titles) if position not in positions]
    if not ignored:
        return []
    notes = [f"Ignored {counted(len(ignored), 'column')}: {listed(ignored)}."]
    found_no_weights = roles[-1].numeric and len(positions) == 2 and not user_columns
    if found_no_weights:
        weight_column = find_value_column(table, positions)
        if weight_column is not None:
            advice = advise_columns(roles, [*positions, weight_column], user_columns)
            notes.append(f"Used no weights. {advice}.")
    return notes


def _check_first_row_is_data(
    table: Table, roles: Sequence[Role], positions: list[int]
) -> list[str]:
    """Check that the first row is data, in a table in which no header was recognised.

    Raise an error if the row consists of words that occur nowhere below it. Return a note for the
    user if it looks like a header that a program gives to unnamed columns, such as 0,1,2.
    """
    sheet, index = table.sheet, table.rows[0]
    row = sheet.row(index)
    are_plain_words = all(cells.is_word(cell) and not cell[-1].isdigit() for cell in row)
    if are_plain_words and not sheet.occurs_below(index, row):
        titles = quoted(",".join(row[position] for position in positions))
        raise sheet.error(
            index,
            f"these words occur nowhere else, so may be a header. --columns {titles} reads a "
            f"header; if they are data, {advise_columns(roles, positions, user_columns=())}",
        )
    if cells.is_default_header(row) and sheet.separator == ",":
        return [f"Read line {sheet.lines[index]} as data, not as pandas' header."]
    return []
