"""Products with a dense graph's 0/1 matrix, by the method of the Four Russians.

Eight entries of a row make a byte. With a table of the 256 sums over subsets of those eight entries
of x, one look-up does the work of eight. A block is eight such tables, which fit the nearest cache.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lowrank_audit.paper import jit


def by_subsets(pattern: sparse.csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """x ↦ Ax for a vector x, where A has a 1 at each stored entry, and none is stored twice."""
    n, columns = pattern.shape
    bits = np.zeros((-(-columns // 64), n), np.uint64)
    _pack(pattern.indptr, pattern.indices, bits)

    def times(vector: np.ndarray) -> np.ndarray:
        padded, out = np.zeros(64 * len(bits)), np.zeros(n)
        padded[:columns] = vector
        _sum_blocks(bits, padded, out)
        return out

    return times


@jit
def _pack(indptr: np.ndarray, indices: np.ndarray, bits: np.ndarray) -> None:
    for u in range(bits.shape[1]):
        for e in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
            v = np.uint32(indices[e])
            bits[v >> 6, u] |= np.uint64(1) << np.uint64(v & 63)


@jit
def _sum_blocks(bits: np.ndarray, x: np.ndarray, out: np.ndarray) -> None:
    sums, low, high = np.empty((8, 256)), np.zeros(16), np.zeros(16)
    for block in range(len(bits)):
        for byte in range(8):
            first = 64 * block + 8 * byte
            for bit in range(4):
                for subset in range(1 << bit):
                    low[subset + (1 << bit)] = low[subset] + x[first + bit]
                    high[subset + (1 << bit)] = high[subset] + x[first + 4 + bit]
            for i in range(16):
                for j in range(16):
                    sums[byte, 16 * i + j] = high[i] + low[j]
        for u in range(len(out)):
            # Adding −0.0 changes nothing, so the compiler leaves it out.
            word, even, odd = bits[block, u], -0.0, -0.0
            for byte in range(0, 8, 2):
                even += sums[byte, np.uint8(word >> np.uint64(8 * byte))]
                odd += sums[byte + 1, np.uint8(word >> np.uint64(8 * byte + 8))]
            out[u] += even + odd
