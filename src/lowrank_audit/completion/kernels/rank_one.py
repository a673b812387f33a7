"""The gradient of a single rank-1 run, for `algorithm.gradient`.

Both loops return Σⱼ (xᵢxⱼ − Mᵢⱼ) xⱼ for each row i, summed over the observed entries. They read
only the upper triangle, so each entry adds to the sums of both its row and its column. They store
xⱼ beside the sum for row j, so that an entry touches one cache line instead of two.

Indices are cast to unsigned types, for which numba emits no test for a negative index. The option
"contract" lets it fuse a multiplication and an addition into one instruction.

x is the iterate, and M has the observed values. CSR is SciPy's sparse format: row i has the entries
from indptr[i] up to indptr[i + 1], whose columns are in `indices`.
"""

import numpy as np

from lowrank_audit.paper import jit

TILE = 2**13  # A tile is a block of this many columns, whose x and sums fit in the CPU cache.
TILED_FROM = 2**18  # Below this n all of x fits in the cache, and tiles would only cost memory.

X, SUM = 0, 1  # The columns of the work array.


@jit(fastmath={"contract"})
def rank_one_sums(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """The sums from the upper triangle in CSR form, with each row sorted by column."""
    n = len(x)
    work = np.zeros((n, 2))
    for i in range(n):
        work[i, X] = x[i]
    unsigned_one = np.uint64(1)  # Adding a plain 1 would lose the unsigned type.
    for i in range(n):
        xi = x[i]
        # Entries are taken two at a time into separate sums, so that the additions can overlap.
        even_sum = 0.0
        odd_sum = 0.0
        entry = np.uint64(indptr[i])
        end = np.uint64(indptr[i + 1])
        # The diagonal entry comes first in its row, and must count only once.
        if entry < end and indices[entry] == i:
            even_sum = (xi * xi - values[entry]) * xi
            entry += unsigned_one
        while entry + unsigned_one < end:
            j = np.uint32(indices[entry])
            k = np.uint32(indices[entry + unsigned_one])
            xj = work[j, X]
            xk = work[k, X]
            residual_j = xi * xj - values[entry]
            residual_k = xi * xk - values[entry + unsigned_one]
            even_sum += residual_j * xj
            odd_sum += residual_k * xk
            work[j, SUM] += residual_j * xi
            work[k, SUM] += residual_k * xi
            entry += unsigned_one + unsigned_one
        if entry < end:
            j = np.uint32(indices[entry])
            residual_j = xi * work[j, X] - values[entry]
            even_sum += residual_j * work[j, X]
            work[j, SUM] += residual_j * xi
        work[i, SUM] += even_sum + odd_sum
    return work[:, SUM]


@jit(fastmath={"contract"})
def tiled_sums(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """The sums from a list of the entries i ≤ j, which `Observations.tiles` sorts by tile."""
    work = np.zeros((len(x), 2))
    for row in range(len(x)):
        work[row, X] = x[row]
    for entry in range(len(values)):
        i = np.uint32(rows[entry])
        j = np.uint32(columns[entry])
        xi = work[i, X]
        xj = work[j, X]
        residual = xi * xj - values[entry]
        work[i, SUM] += residual * xj
        if i != j:
            work[j, SUM] += residual * xi
    return work[:, SUM]
