"""Tell what the text in a table's cells is, and parse the numbers among it.

A cell here is one field of the user's file. It is a number, a *gap* (a missing value, such as `NA`
or nothing) or a *word* (anything else).
The readers use these tests to guess how a table is laid out.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted

# A number may have a decimal point or a decimal comma, and an ASCII or a typographic minus.
NUMBER = r"[-+−]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
GAP_MARKERS = ("", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
# The titles that pandas and R put over a column of row names: "", "Unnamed: 0" or "...1".
ROW_NAMES_TITLE = re.compile(r"|Unnamed: \d+|\.\.\.1")
# The range of numbers that could be Unix times in seconds: the years 1973 to 2128.
UNIX_SECONDS = (1e8, 5e9)
# Text that starts like 2024-01-31 or 31/1/24.
DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d\d.*"


def is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None


def is_word(cell: str) -> bool:
    """Return True if a cell is neither a number nor a gap."""
    return not is_number(cell) and cell.lower() not in GAP_MARKERS


def mask_matching(cells: pa.Array, pattern: str) -> np.ndarray:
    """Mark the cells whose whole text matches a regular expression."""
    return np.array(pc.match_substring_regex(pa.array(cells), f"^(?:{pattern})$"))


def mask_among(cells: pa.Array, values: Sequence[str]) -> np.ndarray:
    """Mark the cells that equal one of `values`."""
    return np.array(pc.is_in(cells, pa.array(values, cells.type)))


def mask_gaps(cells: pa.Array) -> np.ndarray:
    return mask_among(pc.utf8_lower(pa.array(cells)), GAP_MARKERS)


def are_numbers(cells: pa.Array) -> bool:
    """Return True if there is a number, and every other cell is a number or a gap."""
    numeric = mask_matching(cells, NUMBER)
    return bool(numeric.any() and (numeric | mask_gaps(cells)).all())


def has_fractions(cells: pa.Array) -> bool:
    """Return True if some cell is a number such as 2.5, with a nonzero decimal digit."""
    return bool(mask_matching(cells, r"-?\d*[.,]\d*[1-9]\d*").any())


def are_ids(cells: list[str]) -> bool:
    """Return True if the cells are distinct whole numbers."""
    return len(set(cells)) == len(cells) and all(cell.isdecimal() for cell in cells)


def are_times(cells: pd.Series) -> bool:
    """Return True if the cells are dates, or Unix times in seconds or milliseconds."""
    # The first 1,000 cells are enough to recognise Unix times. Dividing by 1,000 turns milliseconds
    # into seconds.
    values = pd.to_numeric(cells.head(1000), errors="coerce")
    if values.between(*UNIX_SECONDS).all() or (values / 1000).between(*UNIX_SECONDS).all():
        return True
    return bool(mask_matching(cells, DATE).all())


def numbered(count: int, first: int = 0) -> pd.Index:
    """Return `count` consecutive numbers as text, to name things that have no names."""
    return pd.RangeIndex(first, first + count).astype(str)


def is_counting(cells: list[str]) -> bool:
    """Return True if the cells are 0, 1, 2, … or 1, 2, 3, …"""
    return any(cells == list(numbered(len(cells), first)) for first in (0, 1))


def is_default_header(row: list[str]) -> bool:
    """Return True for a header that a program gives to unnamed columns.

    That is 0,1,… from pandas, V1,V2,… or X1,X2,… from R, or Column1,Column2,… from a spreadsheet.
    """
    if len(row) < 2:
        return False
    if row == [str(number) for number in range(len(row))]:
        return True
    numbers = range(1, len(row) + 1)
    return any(row == [f"{prefix}{i}" for i in numbers] for prefix in ("V", "X", "Column"))


def parse_numbers(cells: pa.Array, error_at: Callable[[int, str], InputError]) -> np.ndarray:
    """Parse the cells as finite floats, with NaN for gaps.

    `error_at(i, message)` builds the error for cell i, since only the caller knows its line.
    """

    def refuse_any(wrong: np.ndarray, reason: str) -> None:
        if wrong.any():
            first = int(wrong.argmax())
            raise error_at(first, f"{quoted(cells[first])} {reason}")

    is_gap = mask_gaps(cells)
    refuse_any(~is_gap & ~mask_matching(cells, NUMBER), "is not a number")

    has_comma = mask_matching(cells, ".*,.*")
    if has_comma.any():
        if mask_matching(cells, r".*\d.*\..*").any():
            reason = "has a comma where other numbers have a point; use one decimal mark"
            refuse_any(has_comma, reason)
        # 1,234 is ambiguous, unless another cell such as 0,5 shows that the comma is decimal.
        if mask_matching(cells, r"[-+−]?[1-9]\d{0,2},\d{3}")[has_comma].all():
            reason = "may have a decimal comma or a thousands mark; write it without a comma"
            refuse_any(has_comma, reason)

    plain = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
    values = pc.if_else(is_gap, "nan", plain).cast(pa.float64()).to_numpy()
    refuse_any(np.isinf(values), "is too large")
    return values
