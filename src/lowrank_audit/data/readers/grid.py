"""A delimited text file as rows of text cells, each row with its line number."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.errors import InputError

SAMPLE_ROWS = 200
BATCH_CELLS = 100_000
SEPARATORS = "\t;,|"  # in order of preference: a semicolon file may hold decimal commas
COMMENT = re.compile(r"\s*([#%](?!\w)|```)")
SPACED_NUMBERS = re.compile(r"(?=.*\d +[-+.\d])[-+.,eE\d\s]*")


@dataclass(frozen=True)
class Grid:
    path: Path
    separator: str
    lines: np.ndarray  # the line on which each row ends
    starts: np.ndarray  # row i is cells[starts[i] : starts[i + 1]]
    cells: pa.StringArray
    marked: list[int]  # lines that start like `#word`: comments, or names

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def widths(self) -> np.ndarray:
        """Each row's length, up to its last cell that is not empty."""
        filled = pc.not_equal(self.cells, "").to_numpy(zero_copy_only=False)
        last = np.arange(1, len(filled) + 1, dtype=np.int32)
        last *= filled
        return np.maximum(np.maximum.reduceat(last, self.starts[:-1]) - self.starts[:-1], 0)

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def column(self, index: int, rows: np.ndarray) -> pa.StringArray:
        """One cell of each of `rows`; empty where the row is too short."""
        at = pa.array(self.starts[rows] + index, mask=self.widths[rows] <= index)
        return self.cells.take(at).fill_null("")

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {message}")


def read_grid(path: Path) -> Grid:
    """Split a file into cells. Comments and blank lines go; rows of bare separators stay."""
    separator = _separator(path)
    marked: list[int] = []

    def content() -> Iterator[str]:
        for number, line in enumerate(text.lines(path), 1):
            if line.lstrip()[:1] in "#%`":
                if COMMENT.match(line) or not line.strip(" \n"):
                    line = "\n"
                elif line.lstrip().startswith(("#", "%")):
                    marked.append(number)
            if '"' in line:
                line = padding.sub('"', line)
            if separator == " ":
                line = line.replace("\t", " ").strip() + "\n"
            elif separator == "\t" and " " in line and SPACED_NUMBERS.fullmatch(line):
                line = "\t".join(line.split())  # rows of numbers mix tabs with spaces
            yield line

    # The strict parser catches an unclosed quote, but also objects to a space after a closed one.
    padding = re.compile(rf'"[ \xa0]+(?=[{separator.strip(" ")}\n]|$)')
    reader = csv.reader(content(), delimiter=separator, skipinitialspace=True, strict=True)
    cells, counts, lines = [], [], []
    rows = done = 0
    while True:
        flat: list[str] = []
        count, line = [], []
        try:
            for row in reader:
                done = reader.line_num
                if row:
                    flat += row
                    count.append(len(row))
                    line.append(done)
                    if len(flat) >= BATCH_CELLS:
                        break
        except csv.Error as error:
            raise InputError(
                f"{path}, line {done + 1}: a quote is misplaced or never closed ({error})"
            ) from error
        if not flat:
            break
        rows += len(count)
        limits.require(path, rows, limits.TABLE_ROWS, "rows")
        cells.append(pc.utf8_trim_whitespace(pa.array(flat, pa.string())))
        counts.append(np.array(count, np.int32))
        lines.append(np.array(line, np.int32))
    if not rows:
        raise InputError(f"{path} has no data: it is empty, or holds only comments")
    starts = np.concatenate([[0], *counts], dtype=np.int32).cumsum(dtype=np.int32)
    grid = Grid(path, separator, np.concatenate(lines), starts, pa.concat_arrays(cells), marked)
    cells.clear()
    release_memory()
    return grid


def release_memory() -> None:
    """Arrow keeps what it frees for itself, where NumPy cannot use it."""
    pa.default_memory_pool().release_unused()


def _separator(path: Path) -> str:
    """The separator that cuts the first lines most evenly; a space stands for any white space."""
    useful = (line for line in text.lines(path) if line.strip() and not COMMENT.match(line))
    sample = [re.sub(r'"[^"]*"', "_", line) for line in islice(useful, SAMPLE_ROWS)]

    def evenness(separator: str) -> int:
        counts = Counter(line.count(separator) for line in sample if separator in line)
        return max(counts.values()) if 2 * counts.total() >= len(sample) > 0 else 0

    best = max(SEPARATORS, key=evenness)
    if not evenness(best):
        return " "
    # In `1 2 0,5` the comma is a decimal mark.
    spaced = sum(bool(SPACED_NUMBERS.fullmatch(line.replace("\t", " "))) for line in sample)
    return " " if best == "," and 2 * spaced > len(sample) else best
