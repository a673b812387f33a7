"""What a cell of text means: a number, a gap or a name."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.data.wording import quoted
from lowrank_audit.errors import InputError

NUMBER = r"[-+−]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
GAPS = ("", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")


def is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a gap."""
    return not is_number(cell) and cell.lower() not in GAPS


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def numbers(cells: pa.Array, error: Callable[[int, str], InputError]) -> np.ndarray:
    """Finite floats, with NaN for gaps. `error(i, message)` locates a complaint about cell i."""

    def refuse(wrong: np.ndarray, reason: str) -> None:
        if wrong.any():
            first = int(wrong.argmax())
            raise error(first, f"{quoted(cells[first])} {reason}")

    gap = pc.is_in(pc.utf8_lower(cells), pa.array(GAPS)).to_numpy(zero_copy_only=False)
    refuse(~gap & ~matching(cells, NUMBER), "is not a number")
    if (comma := matching(cells, ".*,.*")).any():
        if matching(cells, r".*\d.*\..*").any():
            refuse(comma, "has a comma where other numbers have a point; use one decimal mark")
        if matching(cells, r"[-+−]?[1-9]\d{0,2},\d{3}")[comma].all():
            refuse(comma, "may have a decimal comma or a thousands mark; write it without a comma")
    plain = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
    values = pc.if_else(gap, "nan", plain).cast(pa.float64()).to_numpy()
    refuse(np.isinf(values), "is too large")
    return values


def names(*columns: pa.Array) -> tuple[pd.Index, list[np.ndarray]]:
    """The distinct names, in order, and each column as positions among them.

    Names are text, so `007` is not `7`. Only a column that is all whole numbers written as floats,
    as `numpy.savetxt` leaves it, is read as the whole numbers.

    >>> index, (codes,) = names(pa.array(["10", "007", "7", "10"]))
    >>> list(index), codes.tolist()
    (['007', '7', '10'], [2, 0, 1, 2])
    """
    encoded = [column.dictionary_encode() for column in columns]
    spelled = [_whole(column.dictionary) for column in encoded]
    distinct = pa.concat_arrays(spelled).unique().sort()
    if not pc.all(pc.string_is_ascii(distinct)).as_py():
        keys = visible(distinct)
        spelled = [distinct.take(pc.index_in(visible(words), keys)) for words in spelled]
        distinct = pa.concat_arrays(spelled).unique().sort()
    if matching(distinct, r"-?\d{1,18}").all():
        distinct = distinct.take(pc.sort_indices(distinct.cast(pa.int64())))
    codes = [
        pc.index_in(words, distinct).to_numpy()[column.indices.to_numpy()]
        for words, column in zip(spelled, encoded, strict=True)
    ]
    return pd.Index(distinct.to_pandas()), codes


def visible(words: pa.Array) -> pa.Array:
    """What the eye sees: é in one code point or two, and either kind of space, are the same."""
    return pa.array(pd.Index(words).str.normalize("NFC").str.replace("\xa0", " "), pa.string())


def lookalikes(index: pd.Index) -> pd.Index:
    """Names that differ only in letter case, the width of characters or a final stop."""
    keys = index.str.normalize("NFKC").str.lower().str.rstrip(".")
    alike = keys.duplicated(keep=False)
    return index[alike][keys[alike].argsort()]


def _whole(words: pa.Array) -> pa.Array:
    if not matching(words, r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d+").all():
        return words
    values = words.cast(pa.float64()).to_numpy()
    exact = np.all(np.abs(values) < 2**53) and np.all(values == np.round(values))
    if not exact or len(np.unique(values)) < len(values):
        return words
    return pa.array(values.astype(np.int64)).cast(pa.string())
