"""Split a delimited text file (CSV, TSV and the like) into rows of text cells.

The result is a `Sheet`, as a spreadsheet would show the file: nothing is yet known about which
rows are titles, a header or data. Every reader of tables starts from one.
"""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.data.readers.separator import (
    COMMENT,
    SPACED_NUMBERS,
    WHITE_SPACE,
    guess_separator,
)

BATCH_CELLS = 100_000


@dataclass(frozen=True)
class Sheet:
    """Rows of cells, which may differ in length. All the cells are in one array, to save memory."""

    path: Path
    separator: str
    lines: np.ndarray  # the number of the line on which each row ends
    starts: np.ndarray  # Row i is cells[starts[i] : starts[i + 1]].
    cells: pa.StringArray
    possible_comments: list[int]  # lines that start like `#word`, which could also be a name

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of cells in each row, counting empty ones at its end: 3 for `a,b,`."""
        return np.diff(self.starts)

    @cached_property
    def widths(self) -> np.ndarray:
        """The number of cells in each row, without empty ones at its end: 2 for `a,b,`."""
        is_filled = pc.not_equal(self.cells, "").to_numpy(zero_copy_only=False)
        # Number the filled cells from 1 through the whole sheet, and take each row's largest.
        cell_numbers = np.arange(1, len(is_filled) + 1, dtype=np.int32)
        cell_numbers[~is_filled] = 0
        row_starts = self.starts[:-1]
        return np.maximum(np.maximum.reduceat(cell_numbers, row_starts) - row_starts, 0)

    def row(self, index: int) -> list[str]:
        """Return a row's cells, without empty ones at its end."""
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def column(self, index: int, rows: np.ndarray) -> pa.StringArray:
        """Return one cell of each of `rows`, which is empty where the row is too short."""
        positions = pa.array(self.starts[rows] + index, mask=self.widths[rows] <= index)
        return self.cells.take(positions).fill_null("")

    def occurs_below(self, row: int, values: list[str]) -> bool:
        """Return True if any of `values`, other than "", is in a cell below `row`."""
        later_cells = self.cells.slice(self.starts[row + 1])
        wanted = pa.array([value for value in values if value], pa.string())
        return bool(pc.any(pc.is_in(later_cells, wanted)).as_py())

    def note_on_skipping(self, row: int) -> str:
        content = quoted(" ".join(self.row(row)))
        return f"Skipped line {self.lines[row]}, which is not data: {content}."

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {message}")


def read_sheet(path: Path) -> Sheet:
    """Split a file into cells. Comments and blank lines are dropped, but a row like `,,` stays."""
    separator, terminator = guess_separator(path)
    source = _TidyLines(path, separator, terminator)
    reader = csv.reader(source, delimiter=source.delimiter, skipinitialspace=True, strict=True)

    batches: list[pa.Array] = []
    batch: list[str] = []
    lengths = array("i", [0])  # The leading 0 makes their running sum the rows' starts.
    lines = array("i")
    try:
        for row in reader:
            source.last_row_end = reader.line_num
            if row:
                batch += row
                lengths.append(len(row))
                lines.append(source.last_row_end)
            if len(batch) >= BATCH_CELLS:  # Arrow holds text in a fraction of Python's memory.
                limits.require(path, len(lines), limits.TABLE_ROWS, "rows")
                batches.append(pa.array(batch))
                batch.clear()
    except csv.Error as error:
        where = f"{path}, line {source.last_row_end + 1}"
        raise InputError(f"{where}: a quote is misplaced or never closed ({error})") from error
    batches.append(pa.array(batch, pa.string()))

    cells = pc.utf8_trim_whitespace(pa.concat_arrays(batches))
    batches.clear()
    release_memory()
    if not pc.any(pc.not_equal(cells, "")).as_py():
        raise InputError(f"{path} has no data: it is empty, or holds only comments and separators")
    starts = np.cumsum(lengths, dtype=np.int32)
    return Sheet(path, separator, np.asarray(lines), starts, cells, source.possible_comments)


def release_memory() -> None:
    """Make Arrow return freed memory to the system. It would keep it, out of NumPy's reach."""
    pa.default_memory_pool().release_unused()


class _TidyLines:
    """A file's lines, rewritten as strict CSV. Comments become blank, to keep the line numbers."""

    def __init__(self, path: Path, separator: str, terminator: str) -> None:
        self.path = path
        self.separator = separator
        self.terminator = terminator
        # The csv module takes only delimiters of one character.
        self.delimiter = "\t" if separator == "::" else separator
        self.possible_comments: list[int] = []
        # The caller sets this to the line on which the last row ended. Any line but the next
        # one is inside a quoted cell, and so cannot be a comment.
        self.last_row_end = 0

    def __iter__(self) -> Iterator[str]:
        separator, terminator = self.separator, self.terminator
        # Strict parsing catches an unclosed quote, but also objects to a space after a closed one.
        padded_quote = re.compile(rf'"[ \xa0]+(?=[{self.delimiter.strip(" ")}\n]|$)')
        for number, line in enumerate(text.read_lines(self.path), 1):
            first_character = line.lstrip()[:1]
            if first_character in ("", "#", "%", "`") and number == self.last_row_end + 1:
                if COMMENT.match(line) or not line.strip(" \n"):
                    line = "\n"
                elif first_character in ("#", "%"):
                    self.possible_comments.append(number)
            if terminator:
                line = line.rstrip().removesuffix(terminator) + "\n"
            if '"' in line:
                line = padded_quote.sub('"', line)
            if separator == WHITE_SPACE:
                line = line.replace("\t", " ").strip() + "\n"
            elif separator == "::":
                line = line.replace("::", "\t")
            elif separator == "\t" and " " in line and SPACED_NUMBERS.fullmatch(line):
                line = "\t".join(line.split())  # Rows of numbers often mix tabs with spaces.
            yield line
