"""Building a symmetric CSR matrix from its upper triangle, for `model.Observations`.

CSR is SciPy's sparse format: row i has the entries from indptr[i] up to indptr[i + 1], whose
columns are in `indices`.
"""

import numpy as np

from lowrank_audit.paper import jit


@jit
def mirror(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (indptr, indices, values) of both triangles, with each row sorted by column.

    The input is the upper triangle with the diagonal, and its rows must be sorted by column too.
    Stored zeros are kept, because an observed zero differs from an entry that is not observed.
    """
    n = len(indptr) - 1

    # Count each row's entries, and then turn the counts into the rows' starts.
    starts = np.zeros(n + 1, np.int64)
    for i in range(n):
        for entry in range(indptr[i], indptr[i + 1]):
            starts[i + 1] += 1
            if indices[entry] != i:
                starts[indices[entry] + 1] += 1
    next_free = np.empty(n, np.int64)
    for i in range(n):
        next_free[i] = starts[i]
        starts[i + 1] += starts[i]

    columns = np.empty(starts[n], np.int32)
    entries = np.empty(starts[n])
    for i in range(n):
        for entry in range(indptr[i], indptr[i + 1]):
            j = indices[entry]
            columns[next_free[i]] = j
            entries[next_free[i]] = values[entry]
            next_free[i] += 1
            if j != i:
                columns[next_free[j]] = i
                entries[next_free[j]] = values[entry]
                next_free[j] += 1
    return starts, columns, entries
