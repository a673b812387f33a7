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

NO_WEIGHT = Role("id", r".*(time|date|year|month|day|stamp|type|id|index|label|key) t ts layer")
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
        words = np.flatnonzero(~cells.matching(pa.array(index), r"-?\d+(\.0*)?"))
        if 0 < len(words) < len(index):
            at, odd = int(np.isin(codes, words).any(axis=0).argmax()), listed(index[words])
            if cells.gaps(pa.array(index[words])).all():
                raise self.error(at, f"the {' or '.join(roles)} is missing ({odd} among numbers)")
            if len(words) <= len(index) // 20:
                rule = f"Each {' and '.join(roles)} is a whole number except {odd}"
                self.notes.append(f"{rule} (first on line {self.lines[at]}), kept as written.")
        if len(words) and len(alike := cells.lookalikes(index)):
            self.notes.append(f"These names look alike but are kept apart: {listed(alike, 6)}.")
        return index, codes


def read_records(grid: Grid, roles: Sequence[Role], chosen: Chosen = ()) -> Records:
    return take(find_table(grid, roles, chosen or ()), roles, chosen)


def take(table: Table, roles: Sequence[Role], chosen: Chosen = ()) -> Records:
    """The table's column for each of `roles`."""
    grid, rows, header, notes = table.grid, table.rows, table.header, list(table.notes)
    needed = [role.name for role in roles if not role.optional]
    width = max(table.width, len(needed) * (roles[-1].gaps and not header and table.width > 1))
    if width < len(needed):
        raise grid.error(
            rows[0], f"found {counted(width, 'column')}, but {', '.join(needed)} are needed"
        )
    if (long := rows[grid.widths[rows] > width]).size:
        advice = "put quotes around a name that contains the separator"
        raise grid.error(
            long[0], f"{grid.widths[long[0]]} cells where the table has {width}; {advice}"
        )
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
        taken = (
            f"{name} from {quoted(header[i])}" for name, i in zip(columns, picked, strict=True)
        )
        notes.append(f"Took the {', '.join(taken)} in the header.")
    if unused := [header[i] if header else i + 1 for i in range(width) if i not in picked]:
        notes.append(f"Ignored {counted(len(unused), 'column')}: {listed(unused)}.")
    first = grid.row(rows[0])
    lone = len(rows) > 6 and all(map(cells.is_word, first)) and not grid.recurs(rows[0], first)
    if not header and (lone or (cells.is_default(first) and not grid.recurs(rows[0], first[:1]))):
        advice = f"If it is a header, change it to {','.join(columns)}"
        notes.append(f"Read line {grid.lines[rows[0]]} as data. {advice}.")
    return Records(grid.path, grid.lines[rows], columns, notes)


def pick(table: Table, chosen: Sequence[str]) -> list[int]:
    """The positions of columns given by name, or by number from 1."""
    known = {str(index + 1): index for index in range(table.width)}
    if "0" in chosen or "0" not in table.header:  # pandas' names 0,1,2 are also numbers
        known |= {cell.casefold(): index for index, cell in enumerate(table.header)}
    if unknown := [name for name in chosen if name.casefold() not in known]:
        have = listed(table.header, 12) or f"numbered 1 to {table.width}"
        raise InputError(
            f"{table.grid.path} has no column {quoted(unknown[0])}; its columns are {have}"
        )
    return [known[name.casefold()] for name in chosen]


def _places(table: Table, roles: Sequence[Role], chosen: Chosen) -> list[int]:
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
    while len(free) > len(missing) and not header and _spare(table, free[-1], roles):
        free.pop()
    if last.optional and last not in named and not header and len(free) > len(missing):
        missing.append(last)
    places = named | dict(zip(missing, free, strict=False))
    order = [places[role] for role in roles if role in places]
    doubt = ""
    if missing and len(free) != len(missing) and (header or last.name != "target"):
        doubt = f"cannot tell which of the {table.width} columns holds the {missing[-1].name}"
    if missing and roles[1].paired and len(free) > 2 and (ends := _other_ends(table, free)):
        doubt = f"columns {ends[0] + 1} and {ends[1] + 1} seem to name the same things"
        order = ends + [i for i in free if i > ends[1]][: len(roles) - 2]
    if doubt and last.numeric:
        order = order[:2] + (order[2:] if last in named else _numeric(table, order[:2], last)[:1])
    elif not doubt and header and last.optional and last not in named:
        if len(numeric := _numeric(table, order, last)) == 1:
            without = f"--columns {order[0] + 1},{order[1] + 1} leaves it out"
            doubt, order = (
                f"{quoted(header[numeric[0]])} may be the {last.name} ({without})",
                order + numeric,
            )
    elif not doubt and not header and table.width > 2 and _pandas_header(table, last):
        doubt = "the first row may be the header that pandas writes (if so, give --columns 0,1,2)"
    if not doubt:
        return order
    raise refusal(table, doubt, [role.name for role in roles], order, chosen)


def refusal(
    table: Table, why: str, roles: list[str], order: list[int], chosen: Chosen
) -> InputError:
    titles = [quoted(cell) for cell in table.header] or list(map(str, range(1, table.width + 1)))
    first = zip(titles[:12], table.grid.row(table.rows[0]), strict=False)
    shown = ", ".join(f"{title} = {quoted(cell)}" for title, cell in first)
    numbers, names = ",".join(str(i + 1) for i in order), ",".join(roles[: len(order)])
    fix = f"--columns {numbers} reads it as {names}"
    if chosen is None:
        fix = f"A header that calls columns {numbers} {names} reads it"
    return table.grid.error(table.rows[0], f"{why}. The row's columns are {shown}. {fix}")


def _spare(table: Table, place: int, roles: Sequence[Role]) -> bool:
    """Whether an unnamed last column can hold no role: it has times, or text after the weight."""
    if place >= len(table.sample):
        return False
    text = place > 2 and roles[-1].optional and not cells.all_numbers(pa.array(table.sample[place]))
    return text or cells.are_times(table.sample[place])


def _numeric(table: Table, taken: list[int], role: Role) -> list[int]:
    """The other columns that could hold a value, the most varied first."""
    titles = table.header or ["?"] * table.width
    found = {
        i: column.nunique()
        for i, column in enumerate(table.sample)
        if i not in taken and cells.all_numbers(pa.array(column)) and not cells.are_times(column)
        if not cells.ROW_NAMES.fullmatch(titles[i]) and NO_WEIGHT.find([titles[i]]) is None
        if not role.optional or (column.nunique() > 1 and (table.header or i > taken[1]))
    }
    return sorted(found, key=lambda i: -found[i])


def _other_ends(table: Table, free: list[int]) -> list[int]:
    """Two columns that are likelier than the first two to name the same things, if there are."""
    a, b, c = free[:3]
    names = {i: set(table.sample[i]) for i in free[:4]}
    shared = {
        (i, j): len(names[i] & names[j]) / len(names[i] | names[j])
        for i, j in combinations(names, 2)
    }
    best = max(shared, key=lambda pair: shared[pair])
    numbered = len(table.rows) > 6 and cells.is_counting(
        table.grid.column(a, table.rows[:1000]).to_pylist()
    )
    if numbered and shared[b, c] > 0.5:
        return [b, c]
    if shared[best] > max(0.5, 4 * shared[a, b]) and len(names[best[0]]) > 2:
        return list(best)
    # In Cytoscape's `ann pp bob` the middle column is the kind of edge.
    worded = not shared[a, b] and all(cells.is_word(word) for i in (b, c) for word in names[i])
    return [a, c] if worded and len(names[b]) < len(names[c]) else []


def _pandas_header(table: Table, last: Role) -> bool:
    """Whether a first row 0,1,2 has a third cell unlike the rest of its column."""
    if len(table.rows) < 7 or table.grid.row(table.rows[0]) != ["0", "1", "2"]:
        return False
    return not cells.matching(
        table.grid.column(2, table.rows[1:]), r"\d+" if last.numeric else "2"
    ).any()
