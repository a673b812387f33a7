"""Build the observations of a symmetric matrix from entries in any order, some perhaps repeated.

The command `complete` and the estimator `SmallInitCompletion` both pass their input through here.
So both refuse the same matrices: empty ones, those that are not symmetric, and those whose entries
are so large or small that arithmetic on their squares could overflow or underflow.
"""

from collections.abc import Sequence

import numpy as np

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.completion.model import Observations

# Two values of one entry may have this relative difference, which allows for data that were rounded
# to single precision.
AGREEMENT = 1e-6
SMALLEST, LARGEST = 1e-100, 1e100  # the range in which the largest entry must lie


def symmetric_observations(
    names: Sequence[object], rows: np.ndarray, cols: np.ndarray, values: np.ndarray, hint: str = ""
) -> Observations:
    """Collect the entries (rows[i], cols[i]) = values[i] of a symmetric matrix.

    A NaN is a missing entry, and a 0 is an observed one. If an entry is given more than once, as
    (i, j) or as its mirror image (j, i), the values must agree, and they count once.

    `names` has a label for each row. `hint` ends the message that refuses a matrix as not
    symmetric.

    >>> symmetric_observations("ab", np.array([1, 0]), np.array([0, 1]), np.full(2, 5.0)).values
    array([5., 5.])
    """
    n = len(names)
    observed = ~np.isnan(values)
    rows, cols, values = rows[observed], cols[observed], values[observed]
    if not len(values):
        raise InputError("the matrix has no observed entry")
    largest = float(np.abs(values).max())
    if largest and not SMALLEST <= largest <= LARGEST:
        raise InputError(
            f"the largest entry is {largest:g}; rescale it to between {SMALLEST:g} and {LARGEST:g}"
        )

    # An entry and its mirror image get the same key, so sorting puts them side by side.
    keys = np.minimum(rows, cols).astype(np.int64) * n + np.maximum(rows, cols)
    order = np.argsort(keys, kind="stable")
    keys, sorted_values = keys[order], values[order]
    repeats = np.flatnonzero(keys[1:] == keys[:-1])
    # The second term lets values that are nearly 0, beside the largest entry, agree with 0.
    tolerance = AGREEMENT * (np.abs(sorted_values[repeats]) + AGREEMENT * largest)
    clashes = repeats[np.abs(sorted_values[repeats] - sorted_values[repeats + 1]) > tolerance]

    def describe(at: int) -> str:
        return f"({quoted(names[rows[at]])}, {quoted(names[cols[at]])}) is {values[at]:.10g}"

    if len(clashes):
        first, second = order[clashes[0]], order[clashes[0] + 1]
        evidence = f"{describe(first)} but {describe(second)}"
        if len(clashes) > 1:
            evidence += f" ({len(clashes):,} such pairs)"
        if rows[first] == rows[second]:
            fault = f"an entry has two values: {evidence}"
        else:
            fault = f"it is not symmetric: {evidence}{hint}"
        raise InputError(f"the matrix cannot be completed, as {fault}")

    is_first = np.r_[True, keys[1:] != keys[:-1]]
    low, high = np.divmod(keys[is_first], n)
    return Observations.from_entries(n, low, high, sorted_values[is_first])
