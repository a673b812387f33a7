"""Products of a dense 0/1 matrix with a vector, by the method of the Four Russians.

matvec.py uses this for dense graphs. The matrix is stored as bits, so eight entries of a row make a
byte. Given a table of the 256 sums over subsets of the matching eight entries of x, one look-up
does the work of eight additions. The columns are taken in blocks of 64, because a row of a block is
one machine word and a block's eight tables fit in the L1 cache.

A is the matrix, and x the vector that it multiplies.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from lowrank_audit.paper import jit


def bit_packed_multiplier(pattern: sparse.csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """Return x ↦ Ax for a vector x, where A has a 1 at each stored entry of `pattern`.

    No entry may be stored twice.
    """
    n_rows, n_columns = pattern.shape
    n_blocks = math.ceil(n_columns / 64)
    words = np.zeros((n_blocks, n_rows), np.uint64)
    _pack_bits(pattern.indptr, pattern.indices, words)

    def multiply_vector(vector: np.ndarray) -> np.ndarray:
        padded = np.zeros(64 * n_blocks)
        padded[:n_columns] = vector
        product = np.zeros(n_rows)
        _sum_blocks(words, padded, product)
        return product

    return multiply_vector


@jit
def _pack_bits(indptr: np.ndarray, indices: np.ndarray, words: np.ndarray) -> None:
    """For each entry (u, v) of a CSR matrix, set bit v % 64 of words[v // 64, u]."""
    for u in range(words.shape[1]):
        for entry in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
            v = np.uint32(indices[entry])
            words[v >> 6, u] |= np.uint64(1) << np.uint64(v & 63)


@jit
def _sum_blocks(words: np.ndarray, x: np.ndarray, product: np.ndarray) -> None:
    """Add the matrix times x to `product`, one block of 64 columns at a time."""
    subset_sums = np.empty((8, 256))
    low_sums = np.zeros(16)
    high_sums = np.zeros(16)
    for block in range(len(words)):
        # Build each byte's table from the subset sums of its low and its high four bits.
        for byte in range(8):
            first_column = 64 * block + 8 * byte
            for bit in range(4):
                for subset in range(1 << bit):
                    with_bit = subset + (1 << bit)
                    low_sums[with_bit] = low_sums[subset] + x[first_column + bit]
                    high_sums[with_bit] = high_sums[subset] + x[first_column + 4 + bit]
            for high in range(16):
                for low in range(16):
                    subset_sums[byte, 16 * high + low] = high_sums[high] + low_sums[low]

        # Look up each row's eight bytes. The CPU can advance two independent sums at once.
        for u in range(len(product)):
            word = words[block, u]
            # Adding to −0.0 never changes a float, so the compiler drops the first addition.
            even_sum = odd_sum = -0.0
            for byte in range(0, 8, 2):
                even_sum += subset_sums[byte, np.uint8(word >> np.uint64(8 * byte))]
                odd_sum += subset_sums[byte + 1, np.uint8(word >> np.uint64(8 * byte + 8))]
            product[u] += even_sum + odd_sum
