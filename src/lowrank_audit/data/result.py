"""What a task hands back, and writing it out."""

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

PLAIN = (".csv", ".txt", ".dat", ".out", ".tmp")
CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}  # those that are read back


@dataclass(frozen=True)
class Result:
    task: str
    blocks: Callable[[], Iterable[pd.DataFrame]]  # the result table, some rows at a time
    notes: list[str]
    diagnosis: Diagnosis
    scores: dict[str, float]

    def table(self) -> pd.DataFrame:
        return pd.concat(self.blocks(), ignore_index=True)

    def text(self) -> str:
        sections = {
            "Notes": self.notes,
            "Diagnosis": self.diagnosis.lines,
            "Scores": [f"{name}: {in_diagnosis(value)}" for name, value in self.scores.items()],
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)

    def summary(self, label: str) -> dict[str, Any]:
        return {
            "label": label,
            "task": self.task,
            "notes": self.notes,
            "diagnosis": self.diagnosis.lines,
            "scores": {k: v if math.isfinite(v) else None for k, v in self.scores.items()},
        }

    def write(self, table: Path, plot: Path | None = None, label: str = "") -> None:
        """Write the CSV and, if asked, the plot. If either fails, an older CSV stays as it was."""

        def blocks() -> Iterator[pd.DataFrame]:
            yield from self.blocks()
            if plot:
                from lowrank_audit.data.diagnosis.plot import save_plot

                save_plot(self.diagnosis, label, plot)

        write_table(blocks(), table)


def require_csv(path: Path) -> None:
    """Refuse a name that promises another format. A date or a random ending promises none."""
    suffix = Path(path.stem if path.suffix.lower() in CODECS else path).suffix.lower()
    if re.fullmatch(r"\.\d?[a-z][a-z\d]{0,6}", suffix) and suffix not in PLAIN:
        raise InputError(
            f"cannot write {path}: the result is CSV, not {suffix}; end its name in .csv"
        )


def write_table(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    """Write the blocks as one CSV, compressed if the name asks for it."""
    require_csv(path)
    with _opened(path) as file:
        codec = CODECS.get(path.suffix.lower())
        stream = pa.CompressedOutputStream(file, codec) if codec else file
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            for index, block in enumerate(blocks):
                _defused(block).to_csv(
                    text, header=not index, index=False, float_format="%.15g", lineterminator="\n"
                )


def is_stdout(path: Path) -> bool:
    """Whether writing to `path` is writing to standard output, wherever that leads."""
    try:
        return os.path.samestat(path.stat(), os.fstat(1))
    except OSError:
        return False


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """A file is replaced once it is whole. A stream that the shell has opened is added to."""
    stream = path.parent == Path("/dev/fd") or path == Path("/dev/stderr") or is_stdout(path)
    try:
        if stream or (path.exists() and not path.is_file()):
            with os.fdopen(os.dup(1), "wb") if is_stdout(path) else path.open("ab") as file:
                yield file
        else:
            with replacing(path.resolve()) as partial, partial.open("wb") as file:
                yield file
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _defused(block: pd.DataFrame) -> pd.DataFrame:
    """The names, which are categorical, with an apostrophe before any that reads as a formula."""
    block = block.copy()
    for column in block.select_dtypes("category"):
        names = block[column].cat.categories.astype(str)
        formula = names.str.match(r"\s*[-=+@]") & ~names.str.fullmatch(NUMBER)
        if formula.any():
            block[column] = block[column].map(
                dict(zip(names, names.where(~formula, "'" + names), strict=True))
            )
    return block
