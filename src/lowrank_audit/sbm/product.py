"""Products with an adjacency matrix, reading only its pattern when every weight is 1.

The columns are cut into tiles, so that the part of x being read stays in a near cache and most
indices fit in 16 bits. Each row of a tile is padded to a multiple of four with the index of a zero.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lowrank_audit.compiled import jit

Multiplier = Callable[[np.ndarray], np.ndarray]  # x ↦ Ax, for a vector or a matrix of columns
Product = Multiplier  # its earlier name

_NARROWEST_TILE = 3072  # 24 kB of x
_FEW_COLUMNS = 8  # up to so many, one at a time by the pattern beats SciPy with all at once
_SHORTEST_RUN = 24  # least entries of a row per tile; below it, a row's overhead outweighs its sum


def multiplier(adjacency: sparse.csr_array) -> Multiplier:
    """The function x ↦ Ĝx, for a vector or a matrix of columns."""
    if not (adjacency.data == 1).all():
        return adjacency.__matmul__
    rows = adjacency if adjacency.has_sorted_indices else adjacency.sorted_indices()
    n, columns = adjacency.shape
    tiles = max(1, min(rows.nnz // (n * _SHORTEST_RUN), -(-columns // _NARROWEST_TILE)))
    width = -(-columns // tiles)
    cuts = np.empty((tiles + 1, n), np.int64)
    cuts[0], cuts[-1] = rows.indptr[:-1], rows.indptr[1:]
    _find_cuts(rows.indices, width, cuts)
    starts = np.zeros(tiles * n + 1, np.int64)
    np.cumsum((np.diff(cuts, axis=0) + 3) // 4, out=starts[1:])
    quads = np.full((starts[-1], 4), width, np.uint16 if width < 2**16 else np.uint32)
    _fill_tiles(rows.indices, width, cuts, starts, quads.reshape(-1))

    def times(vector: np.ndarray) -> np.ndarray:
        out = np.zeros(n)
        _sum_tiles(starts, quads.reshape(-1), np.ascontiguousarray(vector, dtype=float), width, out)
        return out

    def multiply(x: np.ndarray) -> np.ndarray:
        if x.ndim == 2 and len(x) == columns and 0 < x.shape[1] <= _FEW_COLUMNS:
            return np.column_stack([times(column) for column in x.T])
        return times(x) if x.shape == (columns,) else adjacency @ x

    return multiply


@jit
def _find_cuts(indices: np.ndarray, width: int, cuts: np.ndarray) -> None:
    for u in range(cuts.shape[1]):
        at, end = cuts[0, u], cuts[-1, u]
        for tile in range(1, len(cuts) - 1):
            while at < end and indices[at] < tile * width:
                at += 1
            cuts[tile, u] = at


@jit
def _fill_tiles(
    indices: np.ndarray, width: int, cuts: np.ndarray, starts: np.ndarray, quads: np.ndarray
) -> None:
    n = cuts.shape[1]
    for u in range(n):
        for tile in range(len(cuts) - 1):
            run, target = (
                indices[cuts[tile, u] : cuts[tile + 1, u]],
                quads[4 * starts[tile * n + u] :],
            )
            for i in range(len(run)):
                target[i] = run[i] - tile * width


@jit
def _sum_tiles(
    starts: np.ndarray, quads: np.ndarray, x: np.ndarray, width: int, out: np.ndarray
) -> None:
    n = len(out)
    part = np.zeros(width + 1)
    for tile in range((len(starts) - 1) // n):
        source = x[tile * width : (tile + 1) * width]
        for v in range(len(source)):
            part[v] = source[v]
        for u in range(n):
            # Four running sums hide the latency of addition; unsigned indices need no sign test.
            a = b = c = d = 0.0
            for i in range(starts[tile * n + u], starts[tile * n + u + 1]):
                a += part[quads[np.uint64(4 * i)]]
                b += part[quads[np.uint64(4 * i + 1)]]
                c += part[quads[np.uint64(4 * i + 2)]]
                d += part[quads[np.uint64(4 * i + 3)]]
            out[u] += (a + b) + (c + d)
