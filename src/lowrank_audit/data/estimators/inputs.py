"""How both scikit-learn estimators read their seed and their input."""

import sys
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from lowrank_audit.base.errors import InputError


def generator(random_state: Any) -> np.random.Generator:
    """None draws from NumPy's global state, so it obeys `np.random.seed`.

    >>> generator(np.int64(0)).random() == generator(0).random()
    True
    """
    if random_state is None or random_state is np.random:
        random_state = check_random_state(None)
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"random_state must be None, a whole number from 0 or a generator, not {random_state!r}"
        ) from error


def is_a(given: Any, library: str, kind: str) -> bool:
    """Without importing the library: its objects can exist only once it has been imported."""
    return library in sys.modules and isinstance(given, getattr(sys.modules[library], kind))


def plain_gaps(given: Any, masked: float = np.nan) -> Any:
    """The matrix with NaN for pandas' NA, and with `masked` for what a mask hides."""
    if np.ma.isMaskedArray(given):
        return np.where(np.ma.getmaskarray(given), masked, plain_gaps(given.data))
    if is_a(given, "pandas", "DataFrame") and any(kind == "O" for kind in given.dtypes):
        return given.astype(object).where(given.notna(), np.nan)
    if isinstance(given, list | tuple) and any(map(np.ma.isMaskedArray, given)):
        return plain_gaps(np.ma.stack(given), masked)
    if "pandas" in sys.modules and isinstance(given, np.ndarray | list):
        array = np.asarray(given)
        if array.dtype == object:
            return np.where(sys.modules["pandas"].isna(array), np.nan, array)
    return given


def column_order(frame: Any) -> np.ndarray | None:
    """For each row of a frame, the position of the column of the same name, if all have one."""
    rows, columns = frame.index, frame.columns
    if rows.is_unique and columns.is_unique and set(rows) == set(columns):
        return columns.get_indexer(rows)
    return None
