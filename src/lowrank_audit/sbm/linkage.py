"""ClusterByDistance: cutting the Euclidean minimum spanning tree by rank or by length."""

import numpy as np
from numba import njit


def cut_tree(points: np.ndarray, k: int) -> np.ndarray:
    """The k parts left by removing the k − 1 heaviest edges of a minimum spanning tree."""
    order, lengths = spanning_order(points)
    return _split(order, 1 + np.argsort(-lengths[1:], kind="stable")[: k - 1])


def components(points: np.ndarray, k: int, radius: float) -> np.ndarray:
    """The connected components after joining points closer than `radius`; about k are expected."""
    order, lengths = spanning_order(points)
    return _split(order, 1 + np.flatnonzero(lengths[1:] >= radius))


def spanning_order(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order in which Prim's algorithm adds the points, and the length of each one's edge."""
    return _prim(points.T.copy())


def _split(order: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Prim's algorithm finishes a part before it takes a heavier edge, so parts are runs."""
    labels = np.empty(len(order), np.int64)
    labels[order] = np.cumsum(np.bincount(cuts, minlength=len(order)))
    return labels


@njit(cache=True)
def _prim(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    d, n = columns.shape
    names, nearest, squares = np.arange(n), np.full(n, np.inf), np.empty(n)
    for last in range(n - 1, 0, -1):
        squares[:last] = 0
        for i in range(d):
            row, x = columns[i], columns[i, last]
            for v in range(last):
                squares[v] += (row[v] - x) ** 2
        best = 0
        for v in range(last):
            nearest[v] = min(nearest[v], squares[v])
            if nearest[v] < nearest[best]:
                best = v
        to = last - 1
        names[best], names[to] = names[to], names[best]
        nearest[best], nearest[to] = nearest[to], nearest[best]
        for i in range(d):
            columns[i, best], columns[i, to] = columns[i, to], columns[i, best]
    return names[::-1], np.sqrt(nearest[::-1])
