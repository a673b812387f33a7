"""Products with an adjacency matrix, reading only its pattern when every weight is 1.

A dense graph goes to `subset_product`. A sparse one's columns are cut into tiles, so that the part
of x being read stays in a near cache and most indices fit in 16 bits. Each row of a tile is padded
to a multiple of four with the index of a zero. A tile's rows are stored shortest first, so that the
processor can predict where each one ends.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lowrank_audit.paper import jit
from lowrank_audit.sbm.kernels.four_russians import by_subsets

Multiplier = Callable[[np.ndarray], np.ndarray]  # x ↦ Ax, for a vector or a matrix of columns

_NARROWEST_TILE = 3072  # 24 kB of x
_FEW_COLUMNS = 8  # up to so many, one at a time by the pattern beats SciPy with all at once
_SHORTEST_RUN = 24  # least entries of a row per tile; below it, a row's overhead outweighs its sum


def multiplier(adjacency: sparse.csr_array) -> Multiplier:
    """The function x ↦ Ĝx, for a vector or a matrix of columns."""
    if not (adjacency.data == 1).all():
        return adjacency.__matmul__
    n, columns = adjacency.shape
    # Subsets cost a look-up for every eight places, and tiles one for every entry.
    dense = 8 * adjacency.nnz > n * columns and adjacency.has_canonical_format
    times = by_subsets(adjacency) if dense else _by_tiles(adjacency)

    def multiply(x: np.ndarray) -> np.ndarray:
        if x.ndim == 2 and len(x) == columns and 0 < x.shape[1] <= _FEW_COLUMNS:
            return np.column_stack([times(column) for column in x.T])
        return times(x) if x.shape == (columns,) else adjacency @ x

    return multiply


def _by_tiles(adjacency: sparse.csr_array) -> Multiplier:
    rows = adjacency if adjacency.has_sorted_indices else adjacency.sorted_indices()
    n, columns = adjacency.shape
    tiles = max(1, min(rows.nnz // (n * _SHORTEST_RUN), -(-columns // _NARROWEST_TILE)))
    width = -(-columns // tiles)
    cuts = np.empty((tiles + 1, n), np.int64)
    cuts[0], cuts[-1] = rows.indptr[:-1], rows.indptr[1:]
    _find_cuts(rows.indices, width, cuts)
    order, starts, places = _lay_out(cuts)
    quads = np.full(4 * starts[-1], width, np.uint16 if width < 2**16 else np.uint32)
    _fill_tiles(rows.indices, width, cuts, places, quads)

    def times(vector: np.ndarray) -> np.ndarray:
        out = np.zeros(n)
        _sum_tiles(order, starts, quads, np.ascontiguousarray(vector, dtype=float), width, out)
        return out

    return times


@jit
def _find_cuts(indices: np.ndarray, width: int, cuts: np.ndarray) -> None:
    for u in range(cuts.shape[1]):
        at, end = cuts[0, u], cuts[-1, u]
        for tile in range(1, len(cuts) - 1):
            while at < end and indices[at] < tile * width:
                at += 1
            cuts[tile, u] = at


def _lay_out(cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each tile's rows in stored order, and their first quads in that order and by row."""
    lengths = (np.diff(cuts, axis=0) + 3) // 4
    # NumPy sorts bytes by counting, and a long row gains nothing from its place.
    order = np.argsort(np.minimum(lengths, 255).astype(np.uint8), kind="stable")
    starts = np.zeros(lengths.size + 1, np.int64)
    np.cumsum(np.take_along_axis(lengths, order, 1), out=starts[1:])
    places = np.empty_like(lengths)
    np.put_along_axis(places, order, starts[:-1].reshape(order.shape), 1)
    return order.astype(np.uint32), starts, places


@jit
def _fill_tiles(
    indices: np.ndarray, width: int, cuts: np.ndarray, places: np.ndarray, quads: np.ndarray
) -> None:
    for u in range(cuts.shape[1]):
        for tile in range(len(cuts) - 1):
            run, target = indices[cuts[tile, u] : cuts[tile + 1, u]], quads[4 * places[tile, u] :]
            for i in range(len(run)):
                target[i] = run[i] - tile * width


@jit
def _sum_tiles(
    order: np.ndarray,
    starts: np.ndarray,
    quads: np.ndarray,
    x: np.ndarray,
    width: int,
    out: np.ndarray,
) -> None:
    n = len(out)
    part = np.zeros(width + 1)
    for tile in range(len(order)):
        source = x[tile * width : (tile + 1) * width]
        for v in range(len(source)):
            part[v] = source[v]
        for j in range(n):
            # Four running sums hide the latency of addition; unsigned indices need no sign test.
            a = b = c = d = 0.0
            for i in range(starts[tile * n + j], starts[tile * n + j + 1]):
                a += part[quads[np.uint64(4 * i)]]
                b += part[quads[np.uint64(4 * i + 1)]]
                c += part[quads[np.uint64(4 * i + 2)]]
                d += part[quads[np.uint64(4 * i + 3)]]
            out[order[tile, j]] += (a + b) + (c + d)
