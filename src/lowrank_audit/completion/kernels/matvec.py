"""Sparse matrix-vector products."""

import numpy as np

from lowrank_audit.paper import jit


@jit(fastmath={"contract"})
def symmetric_product(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """Ax from the upper triangle of A, laid out as in `rank_one_sums`."""
    both, one = np.zeros((len(x), 2)), np.uint64(1)
    for i in range(len(x)):
        both[i, 0] = x[i]
    for i in range(len(x)):
        xi, even, odd = x[i], 0.0, 0.0
        e, end = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        if e < end and indices[e] == i:
            even = values[e] * xi
            e += one
        while e + one < end:
            j, k = np.uint32(indices[e]), np.uint32(indices[e + one])
            first, second = values[e], values[e + one]
            even += first * both[j, 0]
            odd += second * both[k, 0]
            both[j, 1] += first * xi
            both[k, 1] += second * xi
            e += one + one
        if e < end:
            j = np.uint32(indices[e])
            even += values[e] * both[j, 0]
            both[j, 1] += values[e] * xi
        both[i, 1] += even + odd
    return both[:, 1]


@jit(fastmath={"contract"})
def four_products(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray, out: np.ndarray
) -> None:
    """out = Ax for a whole CSR matrix, where x has four columns."""
    for i in range(len(x)):
        a = b = c = d = 0.0
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j, value = np.uint32(indices[e]), values[e]
            a += value * x[j, 0]
            b += value * x[j, 1]
            c += value * x[j, 2]
            d += value * x[j, 3]
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = a, b, c, d
