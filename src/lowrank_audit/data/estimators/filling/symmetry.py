"""From entries in any order, some given twice, to the observations of a symmetric matrix."""

from collections.abc import Sequence

import numpy as np

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.completion.model import Observations

AGREEMENT = 1e-6  # two values of one entry may differ by this share: single precision's rounding
LARGEST, SMALLEST = 1e100, 1e-100


def observations(
    names: Sequence[object], rows: np.ndarray, cols: np.ndarray, values: np.ndarray, hint: str = ""
) -> Observations:
    """NaN is a gap and 0 an observation. Repeats and mirror images must agree, and count once.

    `hint` ends the message that refuses a matrix as not symmetric.

    >>> observations("ab", np.array([1, 0]), np.array([0, 1]), np.array([5.0, 5.0])).values
    array([5., 5.])
    """
    n, given = len(names), ~np.isnan(values)
    rows, cols, values = rows[given], cols[given], values[given]
    if not len(values):
        raise InputError("the matrix has no observed entry")
    largest = float(np.abs(values).max())
    if largest and not SMALLEST <= largest <= LARGEST:
        raise InputError(
            f"the largest entry is {largest:g}; rescale it to between {SMALLEST:g} and {LARGEST:g}"
        )
    keys = np.minimum(rows, cols).astype(np.int64) * n + np.maximum(rows, cols)
    order = np.argsort(keys, kind="stable")
    keys, ordered = keys[order], values[order]
    repeat = np.flatnonzero(keys[1:] == keys[:-1])
    slack = AGREEMENT * (np.abs(ordered[repeat]) + AGREEMENT * largest)
    if len(clashes := repeat[np.abs(ordered[repeat] - ordered[repeat + 1]) > slack]):
        first, second = order[clashes[0]], order[clashes[0] + 1]
        one, other = (
            f"({quoted(names[rows[at]])}, {quoted(names[cols[at]])}) is {values[at]:.10g}"
            for at in (first, second)
        )
        fault = "an entry has two values" if rows[first] == rows[second] else "it is not symmetric"
        more = f" ({len(clashes):,} such pairs)" if len(clashes) > 1 else ""
        more += hint if rows[first] != rows[second] else ""
        raise InputError(f"the matrix cannot be completed, as {fault}: {one} but {other}{more}")
    keep = np.r_[True, keys[1:] != keys[:-1]]
    return Observations.from_entries(n, keys[keep] // n, keys[keep] % n, ordered[keep])
