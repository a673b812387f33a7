"""What the hand-written LLVM IR and the prefetching are measured against: ordinary numba loops."""

import numpy as np
from numba import njit

_unsigned = np.uint64  # numba skips its test for a negative index if the index is unsigned
Array = np.ndarray


@njit(fastmath=True)
def descend(indptr: Array, indices: Array, values: Array, h: float, x: Array, steps: int) -> Array:
    """Equation (1) from one start."""
    x = x.copy()
    stepped = np.empty_like(x)
    for _ in range(steps):
        for i in range(len(x)):
            total = 0.0
            for e in range(_unsigned(indptr[i]), _unsigned(indptr[i + 1])):
                x_j = x[np.uint32(indices[e])]
                total += (x[i] * x_j - values[e]) * x_j
            stepped[i] = x[i] - h * total
        x, stepped = stepped, x
    return x


@njit(fastmath=True)
def descend_four(
    indptr: Array, indices: Array, values: Array, h: float, x: Array, steps: int
) -> Array:
    """The same from the four columns of x, which share each pass over the entries."""
    x = x.copy()
    stepped = np.empty_like(x)
    for _ in range(steps):
        for i in range(len(x)):
            a = b = c = d = 0.0
            for e in range(_unsigned(indptr[i]), _unsigned(indptr[i + 1])):
                j = np.uint32(indices[e])
                value = values[e]
                a += (x[i, 0] * x[j, 0] - value) * x[j, 0]
                b += (x[i, 1] * x[j, 1] - value) * x[j, 1]
                c += (x[i, 2] * x[j, 2] - value) * x[j, 2]
                d += (x[i, 3] * x[j, 3] - value) * x[j, 3]
            for lane, total in enumerate((a, b, c, d)):
                stepped[i, lane] = x[i, lane] - h * total
        x, stepped = stepped, x
    return x


@njit(fastmath=True)
def residual_sums(indptr: Array, indices: Array, values: Array, x: Array) -> Array:
    """Σⱼ (xᵢ·xⱼ − Mᵢⱼ) xⱼ at any rank, from the upper triangle."""
    out = np.zeros_like(x)
    for i in range(len(x)):
        for e in range(_unsigned(indptr[i]), _unsigned(indptr[i + 1])):
            j = np.uint32(indices[e])
            residual = -values[e]
            for a in range(x.shape[1]):
                residual += x[i, a] * x[j, a]
            for a in range(x.shape[1]):
                out[i, a] += residual * x[j, a]
                if i != j:
                    out[j, a] += residual * x[i, a]
    return out


@njit
def mirror(starts: Array, ends: Array, indptr: Array, indices: Array) -> None:
    """The sampler's `_mirror` without its prefetching."""
    next_slot = indptr.copy()
    for u in range(len(starts) - 1):
        shift = indptr[u + 1] - starts[u + 1]
        for e in range(starts[u], starts[u + 1]):
            v = ends[_unsigned(e)]
            indices[_unsigned(e + shift)] = v
            indices[_unsigned(next_slot[v])] = u
            next_slot[v] += 1
