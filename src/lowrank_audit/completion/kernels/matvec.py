"""Sparse matrix-vector products, for `model.Observations`.

Indices are cast to unsigned types for speed: numba then skips its test for a negative index.

CSR is SciPy's sparse format: row i has the entries from indptr[i] up to indptr[i + 1], whose
columns are in `indices`. `fastmath={"contract"}` allows fused multiply-adds, but no reordering of
sums.
"""

import numpy as np

from lowrank_audit.paper import jit

X, SUM = 0, 1  # The columns of the work array in `symmetric_product`.


@jit(fastmath={"contract"})
def symmetric_product(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """Ax for a symmetric A, from its upper triangle in CSR form with each row sorted by column."""
    # xⱼ is stored beside (Ax)ⱼ, so that an entry touches one cache line instead of two.
    work = np.zeros((len(x), 2))
    for i in range(len(x)):
        work[i, X] = x[i]
    unsigned_one = np.uint64(1)  # Adding a plain 1 would lose the unsigned type.
    for i in range(len(x)):
        xi = x[i]
        # Entries are taken two at a time into separate sums, so the CPU can add both at once.
        even_sum = 0.0
        odd_sum = 0.0
        entry = np.uint64(indptr[i])
        end = np.uint64(indptr[i + 1])
        # The diagonal entry comes first in its row, and must count only once.
        if entry < end and indices[entry] == i:
            even_sum = values[entry] * xi
            entry += unsigned_one
        while entry + unsigned_one < end:
            j = np.uint32(indices[entry])
            k = np.uint32(indices[entry + unsigned_one])
            a_ij = values[entry]
            a_ik = values[entry + unsigned_one]
            even_sum += a_ij * work[j, X]
            odd_sum += a_ik * work[k, X]
            work[j, SUM] += a_ij * xi
            work[k, SUM] += a_ik * xi
            entry += unsigned_one + unsigned_one
        if entry < end:
            j = np.uint32(indices[entry])
            even_sum += values[entry] * work[j, X]
            work[j, SUM] += values[entry] * xi
        work[i, SUM] += even_sum + odd_sum
    return work[:, SUM]


@jit(fastmath={"contract"})
def four_products(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray, out: np.ndarray
) -> None:
    """Set out = Ax, where A has both triangles stored in CSR form, and x has four columns."""
    for i in range(len(x)):
        sum0 = sum1 = sum2 = sum3 = 0.0
        for entry in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint32(indices[entry])
            a_ij = values[entry]
            sum0 += a_ij * x[j, 0]
            sum1 += a_ij * x[j, 1]
            sum2 += a_ij * x[j, 2]
            sum3 += a_ij * x[j, 3]
        out[i, 0] = sum0
        out[i, 1] = sum1
        out[i, 2] = sum2
        out[i, 3] = sum3
