"""Split a delimited text file (CSV, TSV and the like) into rows of text cells.

The result is a `Sheet`, as a spreadsheet would show the file: nothing is yet known about which
rows are titles, a header or data. Every reader of tables starts from one.

A cell here is one field of the file. The readers call `read_sheet`, and pass the result on to
`table` or `grid`, which find the data in it.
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

# Cells are moved from a Python list into an Arrow array once this many have been read, because
# Arrow holds text in a fraction of the memory.
BATCH_CELLS = 100_000


@dataclass(frozen=True)
class Sheet:
    """Rows of cells, which may differ in length. All the cells are in one array, to save memory."""

    path: Path
    separator: str
    lines: np.ndarray  # the number of the line on which each row ends
    starts: np.ndarray  # Row i is cells[starts[i] : starts[i + 1]].
    cells: pa.StringArray
    # The numbers of the lines that start like `#word` or `%word`. Such a line may be a comment, or
    # data whose first name is a hashtag, so it is kept as a row for `table` or `grid_layout` to
    # judge.
    possible_comments: list[int]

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
        # Number all the sheet's cells from 1, and give the empty ones 0. The largest number in a
        # row is then that of its last filled cell.
        cell_numbers = np.arange(1, len(is_filled) + 1, dtype=np.int32)
        cell_numbers[~is_filled] = 0
        row_starts = self.starts[:-1]
        last_filled = np.maximum.reduceat(cell_numbers, row_starts)
        # Subtracting the cells of all earlier rows leaves that cell's number within its row. A row
        # with no filled cell would come out negative, and has the width 0.
        return np.maximum(last_filled - row_starts, 0)

    def row(self, index: int) -> list[str]:
        """Return a row's cells, without empty ones at its end."""
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def column(self, index: int, rows: np.ndarray) -> pa.StringArray:
        """Return the cell in column `index` of each of `rows`, or "" where the row is too short."""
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
    source = _TidyLines(path, separator, terminator)  # This class explains the terminator.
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
            if len(batch) >= BATCH_CELLS:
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
    """Make Arrow return its freed memory to the system, so that NumPy can use it.

    Otherwise Arrow keeps that memory for its own later arrays.
    """
    pa.default_memory_pool().release_unused()


class _TidyLines:
    """A file's lines, rewritten so that the `csv` module can parse them in its strict mode.

    Comments become blank lines, which keeps the line numbers right. `separator` is what stands
    between cells. `terminator` is a `;` or `,` that only ends the lines, as in `1 2;`, and is
    removed; it is "" if the file has none.
    """

    def __init__(self, path: Path, separator: str, terminator: str) -> None:
        self.path = path
        self.separator = separator
        self.terminator = terminator
        # The csv module takes only delimiters of one character.
        self.delimiter = "\t" if separator == "::" else separator
        self.possible_comments: list[int] = []
        # `read_sheet` sets this to the number of the line on which the last complete row ended. The
        # next line starts a new row. If the parser asks for further lines before it completes that
        # row, they are inside a quoted cell, and so cannot be comments.
        self.last_row_end = 0

    def __iter__(self) -> Iterator[str]:
        separator, terminator = self.separator, self.terminator
        # Strict parsing catches an unclosed quote, but also objects to a space after a closing one,
        # as in `"a" ,b`. This pattern finds a quote with spaces (ordinary or no-break) between it
        # and the end of its cell. A delimiter that is itself a space must not be taken for padding.
        delimiter_unless_space = self.delimiter.strip(" ")
        end_of_cell = rf"[{delimiter_unless_space}\n]|$"
        padded_quote = re.compile(rf'"[ \xa0]+(?={end_of_cell})')
        for number, line in enumerate(text.read_lines(self.path), 1):
            first_character = line.lstrip()[:1]
            # Only a line that starts a new row can be blank, a comment, or a Markdown fence (```).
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
