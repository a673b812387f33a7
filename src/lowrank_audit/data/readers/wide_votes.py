"""Read votes in wide format, with a row for each item and a column for each worker (or rater).

The reader in votes.py calls `take_wide_votes` before it tries the long format, a *list* with one
`item,worker,label` row for each vote. The two can look much alike, so a wide table is read only
once the user has named its columns with --columns. Until then it raises an error that says how.

A `Table` is the header and the data rows that were found in a *sheet*, the file split into fields.
`table.sample` holds evenly spaced rows of it. `Records` holds the votes in the long format.

*Rater* and *worker* mean the same here. `user_columns` is the value of --columns.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import listed
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.columns import look_up_columns
from lowrank_audit.data.readers.records import Records
from lowrank_audit.data.readers.roles import WORKER
from lowrank_audit.data.readers.table import Table

# As the first word of --columns, this says that no column names the items: each row is one.
ROWS_ARE_ITEMS = "row"


def take_wide_votes(table: Table, user_columns: Sequence[str]) -> Records | None:
    """Return the votes of a wide table, or None if the table is a list of votes.

    `user_columns` has the column of items, and then those of the raters.
    """
    table = _as_wide_table(table)
    if not user_columns:
        columns = list(range(table.width))
        if _are_raters(table, columns, raters=columns):
            raise _ask_for_columns(table, has_items=False)
        if _are_raters(table, columns, raters=columns[1:]):
            raise _ask_for_columns(table, has_items=True)
        return None

    titles = [title.casefold() for title in table.header]
    if user_columns[0] == ROWS_ARE_ITEMS and ROWS_ARE_ITEMS not in titles:
        raters = look_up_columns(table, user_columns[1:])
        if not raters:
            example = ",".join([ROWS_ARE_ITEMS, *cells.numbered(table.width, 1)])
            raise InputError(
                f"--columns takes {ROWS_ARE_ITEMS} and then the raters' columns,"
                f" as in --columns {example}"
            )
        return _stack_raters(_restore_skipped_votes(table), None, raters)

    columns = look_up_columns(table, user_columns)
    # Three columns are either item,worker,label or an item and two raters.
    if len(columns) <= 3 and not _are_raters(table, columns, raters=columns[1:]):
        return None
    return _stack_raters(table, columns[0], columns[1:])


def _as_wide_table(table: Table) -> Table:
    """Widen the table to its widest row, and look for a header with the raters' names.

    If no header was found yet, the first row is taken as the header, provided that none of its
    values occurs further down.
    """
    sheet, rows, header = table.sheet, table.rows, table.header
    width = max(table.width, int(sheet.widths[rows].max()))
    first_row = sheet.row(rows[0])
    if header:
        header = header + [""] * (width - len(header))
    elif len(rows) > 1 and not sheet.occurs_below(rows[0], first_row):
        header = [""] * (width - len(first_row)) + first_row  # R gives its row names no title.
        rows = rows[1:]
    return replace(table, header=header, rows=rows, width=width)


def _ask_for_columns(table: Table, has_items: bool) -> InputError:
    problem = "this seems to have a column for each rater"
    columns = list(cells.numbered(table.width, 1))
    if not has_items:
        problem += ", and none of items"
        columns.insert(0, ROWS_ARE_ITEMS)
    return table.refusal(problem, f"--columns {','.join(columns)} reads it so")


def _restore_skipped_votes(table: Table) -> Table:
    """Put back any row of votes, such as 0,1,2, that was taken for a header or a title."""
    sheet = table.sheet
    labels = {"", *table.sample.to_numpy().ravel()}
    vote_rows = []
    header: list[str] = []
    for index in range(table.rows[0]):
        row = sheet.row(index)
        if row and set(row) <= labels:
            vote_rows.append(index)
        elif len(row) == table.width:
            header = row
    return replace(table, rows=np.array([*vote_rows, *table.rows]), header=header, notes=[])


def _stack_raters(table: Table, item_column: int | None, raters: list[int]) -> Records:
    """Put the raters' columns one under another. With no item column, number the rows from 1."""
    sheet, rows, header = table.sheet, table.rows, table.header
    rater_names = [header[i] if header and header[i] else str(i + 1) for i in raters]
    row_of_vote = np.tile(rows, len(raters))
    if item_column is None:
        items = pa.array((row_of_vote - rows[0] + 1).astype(str))
    else:
        items = sheet.column(item_column, row_of_vote)
    columns = {
        "item": items,
        "worker": pa.array(np.repeat(rater_names, len(rows))),
        "label": pa.concat_arrays([sheet.column(i, rows) for i in raters]),
    }
    notes = [*table.notes, f"Read a column for each rater: {listed(rater_names, 12)}."]
    return Records(sheet.path, sheet.lines[row_of_vote], columns, notes)


def _are_raters(table: Table, columns: list[int], raters: list[int]) -> bool:
    """Return True if `raters`, which are among `columns`, draw on one set of labels."""
    if len(raters) < 2 or WORKER.find(table.header) is not None:
        return False
    sample = table.sample
    label_sets = [set(sample[i][~cells.mask_gaps(sample[i])]) for i in raters]
    raters_using = Counter(chain.from_iterable(label_sets))
    # Each rater must share at least half of their distinct labels with some other rater.
    for labels in label_sets:
        shared = [label for label in labels if raters_using[label] > 1]
        if len(shared) < len(labels) / 2:
            return False
    if len(columns) < 3 or not all(cells.is_number(label) for label in raters_using):
        return len(raters_using) > 0
    # Numbered items, workers and labels share their values too, so the shape has to decide.
    return not _is_list_of_numbered_votes(table, columns, raters)


def _is_list_of_numbered_votes(table: Table, columns: list[int], raters: list[int]) -> bool:
    """Return True if each item has several rows, as in a list, each with a different worker."""
    if len(columns) == 4 and table.has_row_names:
        item, worker = columns[1:3]
    else:
        item, worker = columns[:2]
    sample = table.sample
    rows_per_item = len(sample) / sample[item].nunique()
    # A wide table has one row for each item, and a list has one for each vote.
    if rows_per_item < 1.5:
        return False
    # The column `item` repeats its values. If it comes before the supposed raters, it would be a
    # wide table's column of items, which names each item only once. So this is a list.
    if raters[0] > item:
        return True
    # Otherwise the column may be a rater's, whose labels repeat too. In a list, every row has an
    # item and a worker, and that pair seldom occurs twice.
    has_gaps = cells.mask_gaps(sample[item]).any() or cells.mask_gaps(sample[worker]).any()
    return not has_gaps and table.is_key([item, worker], most_repeats=0.1)
