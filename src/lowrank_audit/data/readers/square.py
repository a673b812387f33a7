"""A matrix written out as a square table, with or without names along its edges."""

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.grid import Grid
from lowrank_audit.data.wording import listed, quoted
from lowrank_audit.errors import InputError


def read_square(grid: Grid) -> tuple[pd.Index, np.ndarray, list[str]]:
    """The names, the table with NaN for gaps, and notes. Unnamed rows are numbered from 0."""
    limits.require(grid.path, int(grid.widths.max()) - 1, limits.MATRIX_ROWS, "columns")
    top, notes = _first_row(grid)
    rows = np.arange(top, len(grid))
    first, below = grid.row(top), grid.column(0, rows[1:][grid.widths[rows[1:]] > 0]).to_pylist()
    side = sum(map(cells.is_word, below)) * 2 > len(below)
    head = sum(map(cells.is_word, first)) > (1 if side else len(first) // 2)
    if side and not head and len(first) > 1 and set(first[1:]) == set(below):
        head = True
    if not side and not head:
        side, head = _numbered_edges(grid, first, below)
        if head:
            notes.append(
                f"Took line {grid.lines[top]}{' and the first column' * side} as names, not values."
            )
    rows = rows[head:]
    if not len(rows) or not grid.widths[rows].any():
        raise InputError(f"{grid.path} has a header but no data")

    # A row of bare separators is a row of gaps only if the table is not square without it.
    filled = rows[grid.widths[rows] > 0]
    lengths = np.diff(grid.starts)
    width = int(grid.widths[filled].max()) - side
    corner = side and (len(first) > width or first[:1] == [""])  # R leaves the corner out
    across = first[corner:] if head else []
    n = max(width, len(across), len(filled))
    if not side and not head and len(rows) == lengths[rows].min() == lengths[rows].max():
        n = len(rows)
    rows = filled if len(filled) == n else rows[:n]
    lower_triangle = np.array_equal(grid.widths[rows] - side, np.arange(1, n + 1))
    if len(rows) != n or filled[-1] > rows[-1] or lengths[rows].max() - side < n:
        raise InputError(
            f"{grid.path}: the table has {len(filled):,} rows and {max(width, len(across)):,} "
            "columns of values, so it is not square and not symmetric. If it lists entries, "
            "give it the header row,col,value"
        )
    limits.require(grid.path, n, limits.MATRIX_ROWS, "rows")
    if not lower_triangle and (short := lengths[rows] - side < n).any():
        raise grid.error(
            rows[short.argmax()],
            f"{lengths[rows[short.argmax()]] - side} values where the table has {n}; "
            "write a gap as an empty cell or as ?",
        )

    at = (grid.starts[rows][:, None] + np.arange(side, n + side, dtype=np.int32)).ravel()
    absent = (np.arange(side, n + side) >= lengths[rows][:, None]).ravel()
    text = grid.cells.take(pa.array(at, mask=absent)).fill_null("")
    table = cells.numbers(text, lambda i, why: grid.error(rows[i // n], why)).reshape(n, n)
    down = grid.column(0, rows).to_pylist() if side else across or list(map(str, range(n)))
    if len(set(down)) != n or "" in down:
        raise InputError(f"{grid.path}: the names {listed(down)} are not {n} different ones")
    if across and across != down:
        keys = [name.casefold() for name in across]
        if sorted(across) == sorted(down):
            table = table[:, [across.index(name) for name in down]]
        elif len(set(keys)) == n and sorted(keys) == sorted(name.casefold() for name in down):
            table = table[:, [keys.index(name.casefold()) for name in down]]
        elif set(across) & set(down):
            odd = sorted(set(across) ^ set(down))
            raise InputError(f"{grid.path}: rows and columns differ in the names {listed(odd)}")
        else:
            notes.append("Rows and columns are named differently; took them to be in one order.")
    return pd.Index(down), table, notes


def _first_row(grid: Grid) -> tuple[int, list[str]]:
    """Where the table starts, below any titles, and a note on each of those."""
    width, top, notes = int(grid.widths.max()), 0, []
    for index in range(min(len(grid) - 1, 20)):
        row = grid.row(index)
        if not row:
            top += top == index and top > 0
            continue
        titled = len(row) == 1 or row[0].endswith(":") or grid.lines[index] in grid.marked
        wordy = grid.separator == " " and len(row) == width > grid.widths[index + 1 :].max() + 1
        if top < index or not cells.is_word(row[0]) or not (titled or wordy):
            break
        notes.append(
            f"Skipped line {grid.lines[index]}, which is not data: {quoted(' '.join(row))}."
        )
        top = index + 1
    return top, notes


def _numbered_edges(grid: Grid, first: list[str], below: list[str]) -> tuple[bool, bool]:
    """Whether a first column and a first row of numbers are names, as pandas writes them."""
    if len(first) > 1 and not cells.is_number(first[0]) and first[1:] == below:
        counting = below in ([str(i + one) for i in range(len(below))] for one in (0, 1))
        whole = len(set(below)) == len(below) and all(map(str.isdecimal, below))
        fractions = cells.matching(grid.cells, r".*[.,]\d.*").any()
        if cells.is_word(first[0]) or (first[0] == "" and (counting or (whole and fractions))):
            return True, True
    return False, first == [str(i) for i in range(len(below))]
