"""A table with one record a row: finding its header, and the column for each role."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.grid import SAMPLE_ROWS, Grid
from lowrank_audit.data.wording import counted, listed, quoted
from lowrank_audit.errors import InputError

PREAMBLE_ROWS = 20
UNITS = re.compile(r"[-:=]*|[(\[][^\d]*[)\]]")  # what may stand between a header and the data


@dataclass(frozen=True)
class Role:
    name: str
    aliases: str  # what headers call it, likeliest first, in lower case and without punctuation
    optional: bool = False  # the column may be absent
    gaps: bool = False  # its cells may be empty

    def find(self, header: Sequence[str], taken: Sequence[int] = ()) -> int | None:
        keys = [re.sub(r"[\W_]", "", cell.casefold()) for cell in header]
        for alias in (self.name, *self.aliases.split()):
            for index, key in enumerate(keys):
                if index not in taken and re.fullmatch(f"{alias}(id|idx|index|name)?", key):
                    return index
        return None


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
        words = np.flatnonzero(~cells.matching(pa.array(index), r"-?\d+"))
        if 0 < len(words) <= len(index) // 20:
            line = min(self.lines[np.isin(code, words)].min(initial=2**31 - 1) for code in codes)
            self.notes.append(
                f"Each {' and '.join(roles)} is a whole number except {listed(index[words])} "
                f"(first on line {line}), kept as written."
            )
        if len(words) and len(alike := cells.lookalikes(index)):
            self.notes.append(f"These names look alike but are kept apart: {listed(alike, 6)}.")
        return index, codes


def read_records(grid: Grid, roles: Sequence[Role], chosen: Sequence[str] = ()) -> Records:
    """The columns for `roles`: those `chosen`, else those the header names, else the first ones."""
    rows = np.flatnonzero(grid.widths).astype(np.int32)
    needed = [role for role in roles if not role.optional]
    if not len(rows):
        raise InputError(f"{grid.path} has no data, only separators")
    top = named_header(grid, roles, chosen)
    first = int(np.searchsorted(rows, top)) + 1 if top is not None else 0
    skipped = first + _preamble(grid, rows[first:], below_header=top is not None)
    above, rows = rows[:skipped], rows[skipped:]
    if not len(rows):
        raise InputError(f"{grid.path} has a header but no data")
    width = usual_width(grid, rows)
    if top is None and len(above) and _heads(grid, above[-1], rows[0], width):
        top = int(above[-1])
    header = [] if top is None else grid.row(top)
    notes = [
        f"Skipped line {grid.lines[row]}, which is not data: {quoted(' '.join(grid.row(row)))}."
        for row in above
        if row != top
    ]
    width = len(header) or max(width, len(needed) if needed[-1].gaps and width > 1 else 0)
    if width < len(needed):
        raise grid.error(
            rows[0] if top is None else top,
            f"found {counted(width, 'column')}, but {', '.join(r.name for r in needed)} are needed",
        )
    rows = _without_remarks(grid, rows, width, header)
    if (long := grid.widths[rows] > width).any():
        row = rows[long.argmax()]
        raise grid.error(
            row,
            f"{grid.widths[row]} cells where the table has {width}; "
            "put quotes around a name that contains the separator",
        )

    places = _places(grid.path, header, width, roles, chosen)
    columns = {name: grid.column(place, rows) for name, place in places.items()}
    for role in roles:
        if role.name in columns:
            absent = pc.equal(columns[role.name], "").to_numpy(zero_copy_only=False)
            if role.gaps:  # an empty cell is a gap, but a row cut short is a fault
                absent &= np.diff(grid.starts)[rows] <= places[role.name]
            if absent.any():
                raise grid.error(rows[absent.argmax()], f"the {role.name} is missing")
    if top is not None and [header[i].casefold() for i in places.values()] != list(places):
        taken = ", ".join(f"{name} from {quoted(header[i])}" for name, i in places.items())
        notes.append(f"Took the {taken} (the header on line {grid.lines[top]}).")
    if unused := [header[i] if header else i + 1 for i in range(width) if i not in places.values()]:
        notes.append(f"Ignored {counted(len(unused), 'column')}: {listed(unused)}.")
    if top is None and len(rows) > PREAMBLE_ROWS and _unrepeated_words(grid, rows[0]):
        notes.append(
            f"Read line {grid.lines[rows[0]]} as data, though its names occur nowhere else. "
            f"If it is a header, call the columns {','.join(places)}."
        )
    return Records(grid.path, grid.lines[rows], columns, notes)


def named_header(grid: Grid, roles: Sequence[Role], chosen: Sequence[str] = ()) -> int | None:
    """The row near the top that names the most roles, if its words are not also data."""
    best, most = None, 0
    needed = {role.name for role in roles if not role.optional}
    for index in range(min(len(grid), PREAMBLE_ROWS)):
        row = grid.row(index)
        named = sum(role.find(row) is not None for role in roles)
        named += sum(cell.casefold() in map(str.casefold, chosen) for cell in row)
        # One familiar word alone is as likely to be a name.
        plain = not any(map(cells.is_number, row)) and named >= 2
        exact = len(grid) > PREAMBLE_ROWS and index == 0 and needed <= set(map(str.casefold, row))
        if named > most and plain and (exact or _apart(grid, index)):
            best, most = index, named
    return best


def usual_width(grid: Grid, rows: np.ndarray) -> int:
    counts = Counter(grid.widths[rows[:SAMPLE_ROWS]].tolist())
    return max(counts, key=lambda width: (counts[width], width))


def _apart(grid: Grid, index: int) -> bool:
    """Whether a row's cells occur in no other nearby row, except in copies of it."""
    row = grid.row(index)
    nearby = range(min(len(grid), SAMPLE_ROWS))
    others = (
        grid.row(other) for other in nearby if other > index or grid.widths[other] == len(row)
    )
    words = set(map(_stem, row)) - {""}
    if any(other != row and words & set(map(_stem, other)) for other in others):
        return False
    if max(Counter(_stem(cell) for cell in row if cell).values()) > 2:  # gene1, gene2, gene3
        return False
    # Single letters below other rows of the same width are names in a small example.
    earlier = grid.widths[:index] == len(row)
    return not (earlier.any() and max(map(len, words)) == 1)


def _stem(cell: str) -> str:
    """The same for node1 and node27."""
    return re.sub(r"\d+$", "0", cell)


def _unrepeated_words(grid: Grid, index: int) -> bool:
    row = [cell for cell in grid.row(index) if cell]
    later = grid.cells.slice(grid.starts[index + 1])
    return all(map(cells.is_word, row)) and not pc.any(pc.is_in(later, pa.array(row))).as_py()


def _preamble(grid: Grid, rows: np.ndarray, below_header: bool) -> int:
    """How many of the first rows are titles, units or a header in unfamiliar words."""
    if len(rows) < 2:
        return 0
    sample = rows[:SAMPLE_ROWS]
    body = sample[min(len(sample) // 2, PREAMBLE_ROWS) :]
    width = usual_width(grid, body)
    numeric = [
        index
        for index in range(min(width, PREAMBLE_ROWS))
        if cells.matching(grid.column(index, body), cells.NUMBER).all()
    ]
    for count, index in enumerate(sample[: len(sample) - len(body)]):
        row = grid.row(index)
        if below_header and all(map(UNITS.fullmatch, row)):
            continue
        if below_header:
            return count
        padded = row + [""] * width
        words = [cell for cell in row if cells.is_word(cell)]
        later = grid.cells.slice(grid.starts[index + 1])
        if not words or pc.any(pc.is_in(later, pa.array(words))).as_py():
            return count
        no_numbers = bool(numeric) and not any(cells.is_number(padded[i]) for i in numeric)
        set_off = grid.lines[body[0]] - grid.lines[index] > len(sample) - len(body) - count
        titled = len(row) == 1 or row[0].endswith(":") or (set_off and len(row) != width)
        worded = no_numbers and any(cells.is_word(padded[i]) for i in numeric)
        if not (titled or worded or (len(row) != width and grid.lines[index] in grid.marked)):
            return count
    return len(sample) - len(body)


def _heads(grid: Grid, row: int, below: int, width: int) -> bool:
    return grid.widths[row] == width > 1 and not grid.row(row)[0].endswith(":") and below == row + 1


def _without_remarks(grid: Grid, rows: np.ndarray, width: int, header: list[str]) -> np.ndarray:
    """Drop `#comments`, and the header where files joined end to end repeat it."""
    if header:
        again = np.ones(len(rows), bool)
        for index, cell in enumerate(header[:3]):
            again &= pc.equal(grid.column(index, rows), cell).to_numpy(zero_copy_only=False)
        rows = rows[~again]
    if grid.marked:
        marked = np.isin(grid.lines[rows], grid.marked)
        fits = marked & (grid.widths[rows] == width)
        tagged = 2 * fits.sum() > len(rows) or cells.matching(grid.column(1, rows), "[#%].*").any()
        if fits.any() and not tagged:
            row = rows[fits.argmax()]
            raise grid.error(
                row,
                f"{quoted(grid.row(row)[0])} may start a comment or be a name; "
                "put a space after the mark of a comment, or quotes around a name",
            )
        rows = rows[fits | ~marked]
    if not len(rows):
        raise InputError(f"{grid.path} has a header but no data")
    return rows


def _places(
    path: Path, header: list[str], width: int, roles: Sequence[Role], chosen: Sequence[str]
) -> dict[str, int]:
    needed = [role.name for role in roles if not role.optional]
    if chosen:
        known = {str(index + 1): index for index in range(width)}
        known |= {cell.casefold(): index for index, cell in enumerate(header)}
        if unknown := [name for name in chosen if name.casefold() not in known]:
            have = listed(header, 12) if header else f"numbered 1 to {width}"
            raise InputError(f"{path} has no column {quoted(unknown[0])}; its columns are {have}")
        picked = [known[name.casefold()] for name in chosen]
        if not len(needed) <= len(set(picked)) == len(picked) <= len(roles):
            raise InputError(f"--columns takes a different column for each of {','.join(needed)}")
        return {role.name: place for role, place in zip(roles, picked, strict=False)}
    if not header:
        return {role.name: place for place, role in enumerate(roles[:width])}
    places: dict[str, int] = {}
    for role in roles:
        if (place := role.find(header, list(places.values()))) is not None:
            places[role.name] = place
    # A column with no name is the index that pandas and R write.
    unnamed = [i for i, cell in enumerate(header) if not cell or cell.startswith("Unnamed: ")]
    free = [i for i in range(width) if i not in places.values()]
    missing = [name for name in needed if name not in places]
    if len(free) > len(missing):
        free = [i for i in free if i not in unnamed]
    if missing and len(free) != len(missing):
        raise InputError(
            f"{path}: cannot tell which of the columns {listed(header, 12)} holds the "
            f"{missing[0]}; call them {','.join(needed)}, or choose them with --columns"
        )
    places |= dict(zip(missing, free, strict=False))
    return {role.name: places[role.name] for role in roles if role.name in places}
