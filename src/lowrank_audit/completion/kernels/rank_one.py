"""The gradient of a single rank-1 run."""

import numpy as np

from lowrank_audit.paper import jit

TILE = 2**13  # so many columns are handled at a time, so that their x and sums fit the CPU cache
TILED_FROM = 2**18  # below this n all of x fits the cache, and tiles would only cost memory


@jit(fastmath={"contract"})
def rank_one_sums(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """Σⱼ (xᵢxⱼ − Mᵢⱼ) xⱼ from the upper triangle: each pair is read once and serves both rows."""
    n = len(x)
    both = np.zeros((n, 2))  # xⱼ beside its sum, so that a pair touches one cache line
    for i in range(n):
        both[i, 0] = x[i]
    one = np.uint64(1)
    for i in range(n):
        xi, even, odd = x[i], 0.0, 0.0
        e, end = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        if e < end and indices[e] == i:
            even = (xi * xi - values[e]) * xi
            e += one
        while e + one < end:
            j, k = np.uint32(indices[e]), np.uint32(indices[e + one])
            xj, xk = both[j, 0], both[k, 0]
            rj, rk = xi * xj - values[e], xi * xk - values[e + one]
            even += rj * xj
            odd += rk * xk
            both[j, 1] += rj * xi
            both[k, 1] += rk * xi
            e += one + one
        if e < end:
            j = np.uint32(indices[e])
            rj = xi * both[j, 0] - values[e]
            even += rj * both[j, 0]
            both[j, 1] += rj * xi
        both[i, 1] += even + odd
    return both[:, 1]


@jit(fastmath={"contract"})
def tiled_sums(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """`rank_one_sums` from a list of the pairs i ≤ j, in an order that suits the cache."""
    both = np.zeros((len(x), 2))
    for row in range(len(x)):
        both[row, 0] = x[row]
    for e in range(len(values)):
        i, j = np.uint32(rows[e]), np.uint32(columns[e])
        xi, xj = both[i, 0], both[j, 0]
        residual = xi * xj - values[e]
        both[i, 1] += residual * xj
        if i != j:
            both[j, 1] += residual * xi
    return both[:, 1]
