"""One rule for columns: by a known name, or by position if the table has just the right shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.grid import Grid
from lowrank_audit.data.readers.table import *  # noqa: F403
from lowrank_audit.data.readers.table import Role, Table, find_table
from lowrank_audit.data.wording import counted, listed, quoted
from lowrank_audit.errors import InputError

BOOKKEEPING = Role(
    "id", ".*(time|date|year|month|day|stamp|edat|type|id|index|key) t ts label layer"
)
Roles = Sequence[Role]
Chosen = Sequence[str] | None  # what --columns says; None for a file that it does not apply to


@dataclass(frozen=True)
class Records:
    path: Path
    lines: np.ndarray
    columns: dict[str, pa.StringArray]
    notes: list[str]

    def error(self, record: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[record]}: {message}")

    def numbers(self, role: str) -> np.ndarray:
        return cells.numbers(self.columns[role], lambda i, why: self.error(i, f"the {role} {why}"))

    def names(self, *roles: str) -> tuple[pd.Index, list[np.ndarray]]:
        index, codes = cells.names(*(self.columns[role] for role in roles))
        words = np.flatnonzero(~cells.matching(index, r"-?\d+(\.0*)?"))
        if 0 < len(words) < len(index):
            at, odd = int(np.isin(codes, words).any(axis=0).argmax()), listed(index[words])
            if cells.gaps(index[words]).all():
                raise self.error(at, f"the {' or '.join(roles)} is missing ({odd} among numbers)")
            if len(words) <= max(len(index) // 20, len(index) > 3):
                rule = f"Each {' and '.join(roles)} is a whole number except {odd}"
                self.notes.append(f"{rule} (first on line {self.lines[at]}), kept as written.")
        if len(words) and len(alike := cells.lookalikes(index)):
            self.notes.append(f"These names look alike but are kept apart: {listed(alike, 6)}.")
        return index, codes


def read_records(grid: Grid, roles: Roles, chosen: Chosen = ()) -> Records:
    return take(find_table(grid, roles, chosen or ()), roles, chosen)


def take(table: Table, roles: Roles, chosen: Chosen = ()) -> Records:
    """The table's column for each of `roles`."""
    grid, rows, header, notes = table.grid, table.rows, table.header, list(table.notes)
    needed = [role.name for role in roles if not role.optional]
    width = max(table.width, len(needed) * (roles[-1].gaps and not header and table.width > 1))
    if width < len(needed):
        raise grid.error(rows[0], f"found {counted(width, 'column')}, not {', '.join(needed)}")
    if (long := rows[grid.widths[rows] > width]).size:
        fault = f"{grid.widths[long[0]]} cells where the table has {width}"
        raise grid.error(long[0], f"{fault}; put quotes around a name that contains the separator")
    picked = pick(table, chosen) if chosen else _places(table, roles, chosen)
    if not len(needed) <= len(set(picked)) == len(picked) <= len(roles):
        raise InputError(f"--columns takes a different column for each of {','.join(needed)}")
    columns = {}
    for role, place in zip(roles, picked, strict=False):
        columns[role.name] = grid.column(place, rows)
        absent = cells.among(columns[role.name], [""])
        if role.gaps:  # an empty cell is a gap, but a row cut short is a fault
            absent &= np.diff(grid.starts)[rows] <= place
        if absent.any():
            raise grid.error(rows[absent.argmax()], f"the {role.name} is missing")
    if header and [header[i].casefold() for i in picked] != list(columns):
        notes.append(f"Took {listed([header[i] for i in picked])} as {', '.join(columns)}.")
    if unused := [header[i] if header else i + 1 for i in range(width) if i not in picked]:
        notes.append(f"Ignored {counted(len(unused), 'column')}: {listed(unused)}.")
    first = grid.row(rows[0])
    lone = len(rows) > 3 and all(map(cells.is_word, first)) and not grid.recurs(rows[0], first)
    if not header and (lone or (cells.is_default(first) and grid.separator == ",")):
        fix = f"If it is a header, change it to {','.join(columns)}"
        notes.append(f"Read line {grid.lines[rows[0]]} as data. {fix}.")
    return Records(grid.path, grid.lines[rows], columns, notes)


def pick(table: Table, chosen: Sequence[str]) -> list[int]:
    """The positions of columns given by name, or by number from 1."""
    known = {str(index + 1): index for index in range(table.width)}
    if "0" in chosen or "0" not in table.header:  # pandas' names 0,1,2 are also numbers
        known |= {cell.casefold(): index for index, cell in enumerate(table.header)}
    if unknown := [name for name in chosen if name.casefold() not in known]:
        have = listed(table.header, 12) or f"numbered 1 to {table.width}"
        fault = f"no column {quoted(unknown[0])}; its columns are {have}"
        raise InputError(f"{table.grid.path} has {fault}")
    return [known[name.casefold()] for name in chosen]


def _places(table: Table, roles: Roles, chosen: Chosen) -> list[int]:
    """Each role's column, or a refusal that shows the first row and the likeliest columns."""
    header, last = table.header, roles[-1]
    named: dict[Role, int] = {}
    for role in roles:
        if (place := role.find(header, list(named.values()))) is not None:
            named[role] = place
    missing = [role for role in roles if role not in named and not role.optional]
    free = [i for i in range(max(table.width, len(missing))) if i not in named.values()]
    if header and len(free) > len(missing):
        free = [i for i in free if not cells.ROW_NAMES.fullmatch(header[i])]
    if not header or cells.is_default([header[i] for i in free]):
        while len(free) > len(missing) and _spare(table, free[-1], free[-1] - free[0], last):
            free.pop()
        missing += [last] * (last.optional and len(free) > len(missing))
    doubt = ""
    if missing and len(free) != len(missing) and (header or not last.paired):
        doubt = f"cannot tell which of the {table.width} columns holds the {missing[-1].name}"
        if len(free) > len(missing) and _numbers_rows(table, free[0]):
            del free[0]
        if header:  # suggest ids and times last
            free.sort(key=lambda i: BOOKKEEPING.find([header[i]]) is not None)
    if roles[1].paired and not named and len(free) > 2 and (ends := _other_ends(table, free)):
        doubt = f"columns {ends[0] + 1} and {ends[1] + 1} seem to name the same things"
        free = ends + [i for i in free if i not in ends]
    places = named | dict(zip(missing, free, strict=False))
    order = [places[role] for role in roles if role in places]
    if last.numeric and last not in named and (doubt or len(order) == 2):
        values = _numeric(table, order[:2], last)
        if not doubt and len(values) == 1:
            without = f"--columns {order[0] + 1},{order[1] + 1} leaves it out"
            doubt = f"column {values[0] + 1} may be the {last.name} ({without})"
        order[2:] = values[:1] if doubt else []
    if doubt:
        raise refusal(table, doubt, roles, order, chosen)
    return order


def refusal(table: Table, why: str, roles: Roles, order: list[int], chosen: Chosen) -> InputError:
    titles = [quoted(cell) for cell in table.header] or list(map(str, range(1, table.width + 1)))
    first = zip(titles[:12], table.grid.row(table.rows[0]), strict=False)
    shown = ", ".join(f"{title} = {quoted(cell)}" for title, cell in first)
    numbers, names = (
        ",".join(str(i + 1) for i in order),
        ",".join(role.name for role in roles[: len(order)]),
    )
    fix = f"--columns {numbers} reads it as {names}"
    if chosen is None:
        fix = f"A header that calls columns {numbers} {names} reads it"
    return table.grid.error(table.rows[0], f"{why}. The row's columns are {shown}. {fix}")


def _spare(table: Table, place: int, position: int, last: Role) -> bool:
    """Whether an unnamed last column can hold no role: times, or no label, or no weight."""
    column = table.sample(place)
    unfit = not cells.all_numbers(column) if last.numeric else cells.has_fractions(column)
    return cells.are_times(column) or (position > 2 and unfit)


def _numbers_rows(table: Table, place: int) -> bool:
    return len(table.rows) > 6 and cells.is_counting(
        table.grid.column(place, table.rows[:99]).tolist()
    )


def _numeric(table: Table, taken: list[int], role: Role) -> list[int]:
    """The other columns that could hold a value, the most varied first."""
    variety = {}
    for i, title in enumerate((table.header or ["?"] * table.width)[:50]):
        if i in taken or cells.ROW_NAMES.fullmatch(title) or BOOKKEEPING.find([title]) is not None:
            continue
        if cells.all_numbers(column := table.sample(i)) and not cells.are_times(column):
            variety[i] = len(column.unique())
            # A weight varies, and follows the ends unless it has a name.
            if role.optional and (variety[i] == 1 or (i < taken[-1] and not title[-1].isalpha())):
                del variety[i]
    return sorted(variety, key=lambda i: -variety[i])


def _other_ends(table: Table, free: list[int]) -> list[int]:
    """Two columns that are likelier than the first two to name the same things, if there are."""
    a, b, c = free[:3]
    column = {i: table.sample(i) for i in free[:4]}
    names = {i: set(column[i].tolist()) for i in column}

    def shared(i: int, j: int) -> float:
        return len(names[i] & names[j]) / len(names[i] | names[j])

    if _numbers_rows(table, a) and (shared(b, c) > 0.5 or not shared(a, b)):
        return [b, c]
    i, j = max(combinations(names, 2), key=lambda pair: shared(*pair))
    # Small weights share their values with small ids too, but then often in the same row.
    chance = cells.all_numbers(column[j]) and np.mean(np.equal(column[i], column[j])) > 0.05
    if shared(i, j) > max(0.5, 4 * shared(a, b)) and not chance:
        return [i, j]
    # In Cytoscape's `ann pp bob` the middle column is the kind of edge.
    worded = not shared(a, b) and all(map(cells.is_word, names[b] | names[c]))
    return [a, c] if worded and len(names[b]) < len(names[c]) else []
