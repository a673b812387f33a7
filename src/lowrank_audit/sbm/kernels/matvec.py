"""Fast products of an adjacency matrix with a vector, for the eigensolver and the experiments.

When every weight is 1, a product only has to add up entries of x, so it need not read the weights.
Dense graphs then use four_russians.py, and sparse ones the cache blocking in this file:

- The columns are cut into tiles, which are ranges of equal width. The part of x that a tile reads
  stays in the CPU's cache, and a column index within a tile usually fits in 16 bits.
- A row's indices within a tile are stored in groups of four, called quads. The last quad is padded
  with an index at which x is zero.
- A tile's rows are stored shortest first, so that the CPU can predict where each one ends.

x is the vector, and u a row of the matrix. The matrix is in SciPy's compressed sparse row (CSR)
format, in which `indices` lists each row's columns and `indptr` says where each row starts.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lowrank_audit.paper import jit
from lowrank_audit.sbm.kernels.four_russians import bit_packed_multiplier

Multiplier = Callable[[np.ndarray], np.ndarray]  # x ↦ Ax, for a vector or a matrix of columns

# This many entries of x take 24 kB, which fits the L1 cache. Narrower tiles would gain nothing.
_TILE_WIDTH = 3072
# With fewer entries than this in each row of a tile, starting a row costs more than summing it.
_MIN_ENTRIES_PER_TILE_ROW = 24
# If x has more columns than this, SciPy's product with all of them at once is faster than ours.
_MAX_COLUMNS = 8


class _Layout(NamedTuple):
    """Where each row of each tile is stored, counted in quads."""

    row_order: np.ndarray  # row_order[tile, j] is the row that is stored j-th in the tile
    stored_starts: np.ndarray  # the first quad of each row in stored order, and then the total
    row_starts: np.ndarray  # row_starts[tile, u] is the first quad of row u


def multiplier(adjacency: sparse.csr_array) -> Multiplier:
    """Return the function x ↦ adjacency @ x, for a vector or a matrix of columns."""
    if not (adjacency.data == 1).all():
        return adjacency.__matmul__
    n_rows, n_columns = adjacency.shape
    # Bit packing costs one look-up per eight positions, and tiling one per stored entry.
    # A bit cannot represent an entry that is stored twice, which the canonical format rules out.
    if 8 * adjacency.nnz > n_rows * n_columns and adjacency.has_canonical_format:
        multiply_vector = bit_packed_multiplier(adjacency)
    else:
        multiply_vector = _tiled_multiplier(adjacency)

    def multiply(x: np.ndarray) -> np.ndarray:
        if x.shape == (n_columns,):
            return multiply_vector(x)
        if x.ndim == 2 and len(x) == n_columns and 0 < x.shape[1] <= _MAX_COLUMNS:
            return np.column_stack([multiply_vector(column) for column in x.T])
        return adjacency @ x

    return multiply


def _tiled_multiplier(adjacency: sparse.csr_array) -> Multiplier:
    if not adjacency.has_sorted_indices:
        adjacency = adjacency.sorted_indices()
    n_rows, n_columns = adjacency.shape
    max_tiles = adjacency.nnz // (n_rows * _MIN_ENTRIES_PER_TILE_ROW)
    n_tiles = max(1, min(max_tiles, math.ceil(n_columns / _TILE_WIDTH)))
    width = math.ceil(n_columns / n_tiles)

    # Row u's entries in a tile are adjacency.indices[cuts[tile, u]:cuts[tile + 1, u]].
    cuts = np.empty((n_tiles + 1, n_rows), np.int64)
    cuts[0] = adjacency.indptr[:-1]
    cuts[-1] = adjacency.indptr[1:]
    _find_cuts(adjacency.indices, width, cuts)

    row_order, stored_starts, row_starts = _lay_out(cuts)
    index_type = np.uint16 if width < 2**16 else np.uint32
    quads = np.full(4 * stored_starts[-1], width, index_type)  # The index `width` is the padding.
    _fill_tiles(adjacency.indices, width, cuts, row_starts, quads)

    def multiply_vector(vector: np.ndarray) -> np.ndarray:
        x = np.ascontiguousarray(vector, dtype=float)
        product = np.zeros(n_rows)
        _sum_tiles(row_order, stored_starts, quads, x, width, product)
        return product

    return multiply_vector


@jit
def _find_cuts(indices: np.ndarray, width: int, cuts: np.ndarray) -> None:
    """Fill in the inner rows of `cuts`: where each row of the matrix enters the next tile."""
    for u in range(cuts.shape[1]):
        position = cuts[0, u]
        row_end = cuts[-1, u]
        for tile in range(1, len(cuts) - 1):
            while position < row_end and indices[position] < tile * width:
                position += 1
            cuts[tile, u] = position


def _lay_out(cuts: np.ndarray) -> _Layout:
    """Count the quads of each row in each tile, and give the rows their places, shortest first."""
    quad_counts = (np.diff(cuts, axis=0) + 3) // 4
    # NumPy sorts bytes in linear time. The order among very long rows does not affect the speed.
    sort_keys = np.minimum(quad_counts, 255).astype(np.uint8)
    row_order = np.argsort(sort_keys, kind="stable")
    stored_starts = np.zeros(quad_counts.size + 1, np.int64)
    np.cumsum(np.take_along_axis(quad_counts, row_order, axis=1), out=stored_starts[1:])
    row_starts = np.empty_like(quad_counts)
    np.put_along_axis(row_starts, row_order, stored_starts[:-1].reshape(row_order.shape), axis=1)
    return _Layout(row_order.astype(np.uint32), stored_starts, row_starts)


@jit
def _fill_tiles(
    indices: np.ndarray, width: int, cuts: np.ndarray, row_starts: np.ndarray, quads: np.ndarray
) -> None:
    """Copy the column indices into `quads`, counted from the first column of their tile."""
    for u in range(cuts.shape[1]):
        for tile in range(len(cuts) - 1):
            columns = indices[cuts[tile, u] : cuts[tile + 1, u]]
            target = quads[4 * row_starts[tile, u] :]
            for i in range(len(columns)):
                target[i] = columns[i] - tile * width


@jit
def _sum_tiles(
    row_order: np.ndarray,
    stored_starts: np.ndarray,
    quads: np.ndarray,
    x: np.ndarray,
    width: int,
    product: np.ndarray,
) -> None:
    """Add the matrix times x to `product`, one tile at a time."""
    n = len(product)
    x_tile = np.zeros(width + 1)  # The last entry stays zero, for the padding.
    for tile in range(len(row_order)):
        source = x[tile * width : (tile + 1) * width]
        for v in range(len(source)):
            x_tile[v] = source[v]
        for j in range(n):
            # The CPU can advance four independent sums at once. With an unsigned index, numba
            # skips its test for a negative one.
            sum0 = sum1 = sum2 = sum3 = 0.0
            for quad in range(stored_starts[tile * n + j], stored_starts[tile * n + j + 1]):
                sum0 += x_tile[quads[np.uint64(4 * quad)]]
                sum1 += x_tile[quads[np.uint64(4 * quad + 1)]]
                sum2 += x_tile[quads[np.uint64(4 * quad + 2)]]
                sum3 += x_tile[quads[np.uint64(4 * quad + 3)]]
            product[row_order[tile, j]] += (sum0 + sum1) + (sum2 + sum3)
