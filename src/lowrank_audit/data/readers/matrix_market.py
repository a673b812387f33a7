"""Read a Matrix Market file with SciPy, after the checks that SciPy leaves out.

The readers graphs.py and entries.py call this. The file starts with a banner such as
`%%MatrixMarket matrix coordinate real symmetric`, whose last three words are its layout, its field
and its symmetry.

The layout is `coordinate` (a line for each entry, with its row and column) or `array` (all values,
column by column). The field is the type of the values, or `pattern` if there are none. The symmetry
is `general` unless the file lists only one triangle.
"""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.io

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import text

BANNER = re.compile(r"\s*%+\s*MatrixMarket", re.IGNORECASE)
# The banner, any comments and blank lines, and then the line that gives the size.
HEADER = re.compile(r"(?:[ \t]*(?:%.*)?\n)*.*\n?")
INDEX = r"\+?\d+"
INTEGER = r"[-+]?\d+(?:\.0*)?"
REAL = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?|(?i:nan))"
FORTRAN_EXPONENTS = bytes.maketrans(b"dD", b"ee")  # Fortran writes 1.0D+00.
NOT_SQUARE = "not square and not symmetric; `complete --rectangular` reads such a matrix"


@dataclass(frozen=True)
class MarketMatrix:
    """A matrix's entries, with rows and columns counted from 0. Repeats are not added up."""

    height: int
    width: int
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray
    is_pattern: bool  # The file gives positions but no values.
    is_mirrored: bool  # The file gives one triangle, and SciPy has added the other.


class _Header(NamedTuple):
    """What `scipy.io.mminfo` returns."""

    height: int
    width: int
    entries: int
    layout: str
    field: str
    symmetry: str


def is_matrix_market(path: Path) -> bool:
    """Return True if the file starts with the banner. Refuse a .mtx file that does not."""
    has_banner = BANNER.match(text.read_start(path)) is not None
    if not has_banner and path.suffix.lower() == ".mtx":
        raise InputError(f"{path}, line 1: a Matrix Market file starts with '%%MatrixMarket'")
    return has_banner


def read_matrix_market(path: Path, most_rows: int, rectangular: bool = False) -> MarketMatrix:
    blocks = text.read_blocks(path)
    first_block = next(blocks)
    raw_header = HEADER.match(first_block)[0]  # type: ignore[index]  # It matches any text.
    tidy_header = _tidy_header(raw_header)
    header = _parse_header(path, tidy_header, most_rows, rectangular)

    content = io.BytesIO()
    content.write(tidy_header.encode())
    body = chain([first_block[len(raw_header) :]], blocks)
    _copy_checked_entries(path, header, body, raw_header.count("\n") + 1, content)
    content.seek(0)
    try:
        matrix = scipy.io.mmread(content, spmatrix=False)
    except (ValueError, OverflowError) as error:
        reason = str(error).replace("Truncated file", "the file is truncated")
        raise InputError(f"{path}: {reason}") from error

    is_mirrored = header.symmetry != "general"
    if header.layout == "array":
        if is_mirrored:
            value_count = len(content.getvalue().split()) - len(tidy_header.split())
            _require_whole_triangle(path, header.height, value_count)
        rows, cols = np.indices((header.height, header.width), np.int32).reshape(2, -1)
        values = matrix.ravel()
    else:
        rows, cols, values = matrix.row, matrix.col, matrix.data
    if np.isinf(values).any():
        raise InputError(f"{path}: a value is too large")
    values = np.asarray(values, float)
    is_pattern = header.field == "pattern"
    return MarketMatrix(header.height, header.width, rows, cols, values, is_pattern, is_mirrored)


def _tidy_header(raw_header: str) -> str:
    """Rewrite the header in the exact form that SciPy needs, keeping the file's line numbers."""
    qualifiers = BANNER.sub("", raw_header, count=1).split("\n")[0].lower()
    banner = " ".join(f"%%MatrixMarket{qualifiers}".split())
    # Each line between the banner and the size becomes an empty comment, so that the line numbers
    # in SciPy's errors are still those of the file.
    comments = "%\n" * (raw_header.rstrip().count("\n") - 1)
    size_line = raw_header.splitlines()[-1]
    return f"{banner}\n{comments}{size_line}\n"


def _parse_header(path: Path, tidy_header: str, most_rows: int, rectangular: bool) -> _Header:
    """Parse the header, and refuse a matrix of the wrong size or kind before reading it."""
    try:
        header = _Header(*scipy.io.mminfo(io.BytesIO(tidy_header.encode())))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path}: bad Matrix Market header ({error})") from error
    limits.require(path, max(header.height, header.width), most_rows, "rows")
    limits.require(path, header.entries, limits.TABLE_ROWS, "entries")
    if header.height != header.width and not (rectangular and header.symmetry == "general"):
        raise InputError(f"{path}: the matrix is {header.height} × {header.width}, so {NOT_SQUARE}")
    if header.field == "complex" or header.symmetry == "skew-symmetric":
        kind = f"{header.field} {header.symmetry}"
        raise InputError(f"{path}: the matrix is not symmetric and real; it is {kind}")
    if header.height == 0 or header.width == 0:
        raise InputError(f"{path}: the matrix is empty")
    return header


def _copy_checked_entries(
    path: Path, header: _Header, blocks: Iterable[str], first_line: int, content: io.BytesIO
) -> None:
    """Write the entries to `content` as SciPy needs them, and refuse any malformed line.

    SciPy reads only as much of a value as looks like a number, so it would read "0,5" as 0.
    `blocks` are successive pieces of the text after the header, which starts at `first_line`.
    """
    fields = [INDEX, INDEX] if header.layout == "coordinate" else []
    if header.field == "integer":
        fields.append(INTEGER)
    elif header.field != "pattern":
        fields.append(REAL)
    entry = r"[ \t]+".join(fields)
    neither_entry_nor_blank = re.compile(rf"^(?![ \t]*(?:{entry}[ \t]*)?$).+", re.MULTILINE)

    line = first_line
    for block in blocks:
        if "%" in block:
            block = re.sub(r"(?m)^%.*", "", block)
        bad_line = neither_entry_nor_blank.search(block)
        if bad_line:
            line += block.count("\n", 0, bad_line.start())
            raise InputError(
                f"{path}, line {line}: {quoted(bad_line[0])} is not an entry of a "
                f"{header.field} {header.layout} matrix"
            )
        line += block.count("\n")
        # Turn Fortran's exponents into ordinary ones, and drop plus signs, for SciPy's parser.
        content.write(block.encode().translate(FORTRAN_EXPONENTS, delete=b"+"))
    content.write(b"\n")


def _require_whole_triangle(path: Path, n: int, value_count: int) -> None:
    """Refuse a symmetric array that is cut short, which SciPy would pad with zeros."""
    expected = n * (n + 1) // 2
    if value_count != expected:
        raise InputError(
            f"{path}: {value_count} values where a triangle has {expected}; "
            "the file is truncated or mislabelled"
        )
