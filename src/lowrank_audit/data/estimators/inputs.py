"""How `SmallInitCompletion` and `VanillaSVD` read their `random_state` and their input matrix."""

import sys
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from lowrank_audit.base.errors import InputError


def make_generator(random_state: Any) -> np.random.Generator:
    """A generator from scikit-learn's `random_state`. None obeys `np.random.seed`.

    >>> make_generator(np.int64(0)).random() == make_generator(0).random()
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


def is_graph(data: Any) -> bool:
    """Whether this is a networkx graph. If networkx is not yet imported, it cannot be one."""
    return "networkx" in sys.modules and isinstance(data, sys.modules["networkx"].Graph)


def is_frame(data: Any) -> bool:
    """Whether this is a pandas DataFrame. The test does not import pandas."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def with_nan_for_gaps(matrix: Any, masked_value: float = np.nan) -> Any:
    """The matrix with NaN for pandas' NA, and with `masked_value` for what a mask hides."""
    if np.ma.isMaskedArray(matrix):
        return np.where(np.ma.getmaskarray(matrix), masked_value, with_nan_for_gaps(matrix.data))
    if is_frame(matrix) and any(dtype == "O" for dtype in matrix.dtypes):
        return matrix.astype(object).where(matrix.notna(), np.nan)
    if isinstance(matrix, list | tuple) and any(np.ma.isMaskedArray(row) for row in matrix):
        return with_nan_for_gaps(np.ma.stack(matrix), masked_value)
    if "pandas" in sys.modules and isinstance(matrix, np.ndarray | list):
        array = np.asarray(matrix)
        if array.dtype == object:
            return np.where(sys.modules["pandas"].isna(array), np.nan, array)
    return matrix


def column_order(frame: Any) -> np.ndarray | None:
    """The positions that put a frame's columns in the same order of names as its rows.

    Return None unless the rows and the columns have the same names, with none repeated.
    """
    rows, columns = frame.index, frame.columns
    if rows.is_unique and columns.is_unique and set(rows) == set(columns):
        return columns.get_indexer(rows)
    return None
