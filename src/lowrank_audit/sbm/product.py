"""Products with an adjacency matrix, reading only its pattern when every weight is 1."""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import sparse

Product = Callable[[np.ndarray], np.ndarray]


def multiplier(adjacency: sparse.csr_array) -> Product:
    """The function x ↦ Ĝx, for a vector or a matrix of columns."""
    if adjacency.indices.dtype != np.int32 or not (adjacency.data == 1).all():
        return adjacency.__matmul__
    indptr, indices = adjacency.indptr.view(np.uint32), adjacency.indices.view(np.uint32)

    def multiply(x: np.ndarray) -> np.ndarray:
        if x.shape != adjacency.shape[1:]:
            return adjacency @ x
        out = np.empty(len(indptr) - 1)
        _sum_neighbours(indptr, indices, np.ascontiguousarray(x, dtype=float), out)
        return out

    return multiply


@njit(cache=True)
def _sum_neighbours(
    indptr: np.ndarray, indices: np.ndarray, x: np.ndarray, out: np.ndarray
) -> None:
    # Four running sums hide the latency of addition; unsigned indices need no wrap-around test.
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    for u in range(len(out)):
        at, end = np.uint64(indptr[u]), np.uint64(indptr[u + 1])
        a = b = c = d = 0.0
        while at + four <= end:
            a += x[indices[at]]
            b += x[indices[at + one]]
            c += x[indices[at + two]]
            d += x[indices[at + three]]
            at += four
        while at < end:
            a += x[indices[at]]
            at += one
        out[u] = (a + b) + (c + d)
