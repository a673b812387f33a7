"""Both triangles of a symmetric CSR matrix, from the upper one."""

import numpy as np

from lowrank_audit.paper import jit


@jit
def mirror(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The symmetric CSR matrix of an upper triangle, with sorted rows and stored zeros kept."""
    n = len(indptr) - 1
    start = np.zeros(n + 1, np.int64)
    for i in range(n):
        for e in range(indptr[i], indptr[i + 1]):
            start[i + 1] += 1
            if indices[e] != i:
                start[indices[e] + 1] += 1
    cursor = np.empty(n, np.int64)
    for i in range(n):
        cursor[i] = start[i]
        start[i + 1] += start[i]
    columns, entries = np.empty(start[n], np.int32), np.empty(start[n])
    for i in range(n):
        for e in range(indptr[i], indptr[i + 1]):
            j = indices[e]
            columns[cursor[i]], entries[cursor[i]] = j, values[e]
            cursor[i] += 1
            if j != i:
                columns[cursor[j]], entries[cursor[j]] = i, values[e]
                cursor[j] += 1
    return start, columns, entries
