"""The result of `cluster`, `complete` or `crowd`, and how it is written as CSV.

Each task's `run` returns a `Result`. The command line and the workflow's `data` stage write it.
"""

import io
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.files import replacing
from lowrank_audit.base.numerals import in_diagnosis
from lowrank_audit.data.diagnosis.common import Diagnosis
from lowrank_audit.data.readers.cells import NUMBER

CSV_SUFFIXES = (".csv", ".txt", ".dat", ".out", ".tmp")
# This matches a suffix that seems to name a file format, such as .xlsx or .7z. It does not match
# one that is only a part of the name, such as the .2024 of results.2024.
FORMAT_SUFFIX = re.compile(r"\.\d?[a-z][a-z\d]{0,6}")
# The readers can decompress each of these, so that one run's result can be another's input.
CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
STDOUT_DESCRIPTOR = 1


@dataclass(frozen=True)
class Result:
    task: str
    # This yields the result table some rows at a time, since all may not fit in memory.
    blocks: Callable[[], Iterable[pd.DataFrame]]
    notes: list[str]  # sentences on how the input was read and what was chosen
    diagnosis: Diagnosis
    scores: dict[str, float]

    def table(self) -> pd.DataFrame:
        """Return all the rows of the result, as the command would write them."""
        return pd.concat(self.blocks(), ignore_index=True)

    def text(self) -> str:
        """Return the notes, the diagnosis and the scores, as the command prints them."""
        sections = {
            "Notes": self.notes,
            "Diagnosis": self.diagnosis.lines,
            "Scores": [f"{name}: {in_diagnosis(value)}" for name, value in self.scores.items()],
        }
        output = []
        for title, lines in sections.items():
            if lines:
                output.append(title)
                output += [f"  {line}" for line in lines]
        return "\n".join(output)

    def summary(self, label: str) -> dict[str, Any]:
        """Return what `text` does, in a form that the workflow saves as JSON for the report.

        `label` is the heading that the data set gets there. JSON has no NaN or infinity, so such a
        score becomes None.
        """
        scores = {
            name: value if math.isfinite(value) else None for name, value in self.scores.items()
        }
        return {
            "label": label,
            "task": self.task,
            "notes": self.notes,
            "diagnosis": self.diagnosis.lines,
            "scores": scores,
        }

    def write(self, table: Path, plot: Path | None = None, label: str = "") -> None:
        """Write the CSV and, if asked, the plot. If either fails, an older CSV stays as it was.

        `table` and `plot` are the paths to write. `label` names the data in the plot's title.
        """

        def blocks_then_plot() -> Iterator[pd.DataFrame]:
            # The plot is drawn after the last block, but before the new CSV replaces the old.
            yield from self.blocks()
            if plot:
                from lowrank_audit.data.diagnosis.plot import save_plot

                save_plot(self.diagnosis, label, plot)

        write_table(blocks_then_plot(), table)


def require_csv(path: Path) -> None:
    """Refuse a file name that promises a format other than CSV."""
    uncompressed = Path(path.stem) if path.suffix.lower() in CODECS else path
    suffix = uncompressed.suffix.lower()
    if FORMAT_SUFFIX.fullmatch(suffix) and suffix not in CSV_SUFFIXES:
        raise InputError(
            f"cannot write {path}: the result is CSV, not {suffix}; end its name in .csv"
        )


def write_table(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    """Write the blocks as one CSV, compressed if the name asks for it."""
    require_csv(path)
    with _open_output(path) as file:
        codec = CODECS.get(path.suffix.lower())
        stream = pa.CompressedOutputStream(file, codec) if codec else file
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            for index, block in enumerate(blocks):
                _escape_formulas(block).to_csv(
                    text, header=index == 0, index=False, float_format="%.15g", lineterminator="\n"
                )


def is_stdout(path: Path) -> bool:
    """Return True if `path` is the file, pipe or terminal that standard output goes to."""
    try:
        return os.path.samestat(path.stat(), os.fstat(STDOUT_DESCRIPTOR))
    except OSError:
        return False


@contextmanager
def _open_output(path: Path) -> Iterator[BinaryIO]:
    """Open a stream for appending, or a regular file so that it is replaced only once whole."""
    try:
        if is_stdout(path):
            # Write through a copy of the descriptor. Opened again by name, the file would have a
            # second write position, and the table and anything printed later would overwrite each
            # other.
            with os.fdopen(os.dup(STDOUT_DESCRIPTOR), "wb") as file:
                yield file
        elif _is_stream(path):
            with path.open("ab") as file:
                yield file
        else:
            with replacing(path.resolve()) as partial, partial.open("wb") as file:
                yield file
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _is_stream(path: Path) -> bool:
    """Return True for a pipe, a device, or a descriptor that the shell has opened."""
    if path.parent == Path("/dev/fd") or path == Path("/dev/stderr"):
        return True
    return path.exists() and not path.is_file()


def _escape_formulas(block: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each name that a spreadsheet would run as a formula.

    The tasks keep all the user's own text in categorical columns.
    """
    block = block.copy()
    for column in block.select_dtypes("category"):
        names = block[column].cat.categories.astype(str)
        is_formula = names.str.match(r"\s*[-=+@]") & ~names.str.fullmatch(NUMBER)
        if is_formula.any():
            escaped = names.where(~is_formula, "'" + names)
            block[column] = block[column].map(dict(zip(names, escaped, strict=True)))
    return block
