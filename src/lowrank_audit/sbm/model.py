"""The stochastic block model: an exact sampler, its mean G and its noise E."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import ArrayLike
from scipy import sparse

from lowrank_audit.errors import InputError
from lowrank_audit.sbm.product import multiplier
from lowrank_audit.sbm.theory import block_probabilities, check_setting

Seed = int | np.random.Generator | None

LARGEST_N = 2**31 - 1
# Propensities are bounded in bands a factor of two wide; the last band takes all that are smaller.
_BANDS = 16
_DRAWS = 2**15  # random numbers drawn at a time, few enough to stay in the cache
_AHEAD = 32  # edges between asking for a place in memory and writing to it
_unsigned = np.uint64  # as an index in a kernel, it spares the test for a negative one


def sample_sbm(
    n: int, k: int, p: float, q: float, seed: Seed = None
) -> tuple[sparse.csr_array, np.ndarray]:
    """Draw SSBM(n, k, p, q): the adjacency matrix, loops included, and each vertex's cluster.

    Vertices join clusters uniformly at random, so a cluster can be empty when n/k is small.

    >>> adjacency, labels = sample_sbm(50, 2, p=1.0, q=0.0, seed=0)
    >>> bool((adjacency.toarray() == (labels[:, None] == labels)).all())
    True
    """
    check_setting(n, k, p, q)
    if n != int(n) or n > LARGEST_N:
        raise InputError(f"n must be a whole number up to {LARGEST_N} to sample a graph, not {n}")
    rng = np.random.default_rng(seed)
    labels = rng.integers(int(k), size=int(n))
    return sample_blocks(labels, block_probabilities(int(k), p, q), rng), labels


def sample_blocks(
    labels: ArrayLike, probabilities: ArrayLike, rng: Seed, propensities: ArrayLike | None = None
) -> sparse.csr_array:
    """Join each pair u ≤ v independently with probability min(1, wᵤ wᵥ P[label u, label v]).

    The propensities w default to 1. Time and memory grow with the edges, not with n².
    """
    labels, probabilities = np.asarray(labels), np.asarray(probabilities, dtype=float)
    _check_blocks(labels, probabilities)
    labels = labels.astype(np.int64)
    rng = np.random.default_rng(rng)
    if propensities is None:
        starts, ends = _sample_upper(labels, probabilities, rng)
    else:
        weights = np.asarray(propensities, dtype=float)
        if weights.shape != labels.shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("propensities must be one finite number, 0 or more, for each vertex")
        starts, ends = _sample_uneven(labels, probabilities, weights, rng)
    n = len(labels)
    index_type = np.int32 if 2 * len(ends) <= LARGEST_N else np.int64
    below = _count_mirrored(starts, ends)
    indptr = np.zeros(n + 1, index_type)
    np.cumsum(np.diff(starts) + below, out=indptr[1:])
    indices = np.empty(indptr[-1], index_type)
    _mirror(starts, ends, indptr, indices)
    del ends
    adjacency = sparse.csr_array((np.ones(len(indices)), indices, indptr), shape=(n, n))
    adjacency.has_canonical_format = True
    return adjacency


def same_partition(a: ArrayLike, b: ArrayLike) -> bool:
    """Exact recovery: the two labellings are equal up to renaming.

    >>> same_partition([0, 0, 1], [5, 5, 2]), same_partition([0, 0, 1], [0, 1, 1])
    (True, False)
    """
    return np.array_equal(by_first_appearance(a), by_first_appearance(b))


def by_first_appearance(labels: ArrayLike) -> np.ndarray:
    """Rename clusters 0, 1, … in the order in which they first occur."""
    _, first, inverse = np.unique(np.asarray(labels), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


@dataclass(frozen=True)
class BlockMatrix:
    """The n × n matrix with entries blocks[label u, label v], such as G or F, never formed."""

    labels: np.ndarray
    blocks: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), len(self.labels)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        k = len(self.blocks)
        if x.ndim == 1:
            return (self.blocks @ np.bincount(self.labels, x, k))[self.labels]
        n = len(self.labels)
        members = sparse.csc_array((np.ones(n), self.labels, np.arange(n + 1)), shape=(k, n))
        return (self.blocks @ (members @ x))[self.labels]

    def distinct_columns(self) -> np.ndarray:
        """n × k: the column that all vertices of each cluster share."""
        return self.blocks[self.labels]

    def columns(self, vertices: ArrayLike) -> np.ndarray:
        return self.blocks[:, self.labels[np.asarray(vertices)]][self.labels]


def mean_matrix(labels: np.ndarray, k: int, p: float, q: float) -> BlockMatrix:
    """G, the mean of the adjacency matrix given the partition."""
    return BlockMatrix(labels, block_probabilities(k, p, q))


class Noise:
    """E = Ĝ − G, as an operator: `noise @ x` takes a vector or a matrix of columns."""

    def __init__(self, adjacency: sparse.csr_array, mean: BlockMatrix) -> None:
        self.adjacency = adjacency
        self.mean = mean
        self.shape = mean.shape
        self._multiply = multiplier(adjacency)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        return self._multiply(x) - self.mean @ x

    def columns(self, vertices: ArrayLike) -> np.ndarray:
        """The columns Eᵤ of the given vertices, dense."""
        return self.adjacency[np.asarray(vertices)].toarray().T - self.mean.columns(vertices)


def _check_blocks(labels: np.ndarray, probabilities: np.ndarray) -> None:
    if probabilities.ndim != 2 or not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise InputError("block probabilities must be a k × k table of numbers from 0 to 1")
    if not np.array_equal(probabilities, probabilities.T):
        raise InputError("block probabilities must be square and symmetric")
    k = len(probabilities)
    if labels.ndim != 1 or labels.dtype.kind not in "iu" or not labels.size:
        raise InputError("labels must be a list of whole numbers, one for each vertex")
    if labels.min() < 0 or labels.max() >= k:
        raise InputError(f"labels must lie between 0 and k − 1 = {k - 1}")


def _sample_uneven(
    labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sample under a bound that is constant on cells of like vertices, then thin to the truth."""
    exponents = np.frexp(weights)[1]
    bands = np.where(
        weights > 0, np.clip(np.frexp(weights.max())[1] - exponents, 0, _BANDS), _BANDS
    )
    _, first, cells = np.unique(
        labels * (_BANDS + 1) + bands, return_index=True, return_inverse=True
    )
    tops = np.zeros(len(first))
    np.maximum.at(tops, cells, weights)
    bounds = np.outer(tops, tops) * probabilities[np.ix_(labels[first], labels[first])]
    bounds = np.minimum(bounds, 1)
    starts, v = _sample_upper(cells, bounds, rng)
    u = np.repeat(np.arange(len(labels)), np.diff(starts))
    wanted = weights[u] * weights[v] * probabilities[labels[u], labels[v]]
    kept = rng.random(len(v)) * bounds[cells[u], cells[v]] < wanted
    return np.concatenate([[0], np.cumsum(kept)])[starts], v[kept]


def _sample_upper(
    labels: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The edges u ≤ v: ends[starts[u]:starts[u + 1]] are the v of each u, in order."""
    n = len(labels)
    sizes = np.bincount(labels, minlength=len(probabilities))
    narrow = labels.astype(np.min_scalar_type(len(sizes)))  # sorted by radix, in linear time
    members = np.argsort(narrow, kind="stable").astype(np.uint32)
    limits = np.cumsum(sizes)
    unvisited = limits - sizes
    with np.errstate(divide="ignore", over="ignore"):
        scales = 1 / np.abs(np.log1p(-probabilities))
    # One walk over all vertices serves a row's least likely blocks; each other block has its own.
    background = scales.max(axis=1)
    rows, raised = np.nonzero(scales < background[:, None])
    raised_starts = np.searchsorted(rows, np.arange(len(sizes) + 1))
    expected = float(sizes @ probabilities @ sizes + n) / 2
    ends = np.empty(int(expected + 4 * math.sqrt(expected)) + n + 1, np.uint32)
    starts = np.zeros(n + 1, np.int64)
    blocks = (labels.astype(np.uint32), members, unvisited, limits, scales, background)
    plan = (*blocks, raised_starts, raised.copy(), np.empty(n, np.uint32))
    done, draws = 0, np.empty(0)
    while done < n:
        if starts[done] + n >= len(ends):
            ends = np.concatenate([ends, np.empty(len(ends) // 4 + n, np.uint32)])
        # An unfinished row is walked again with the same draws: discarding them would bias it.
        fresh = max(len(draws), min(_DRAWS, len(ends)))
        draws = np.concatenate([draws, rng.standard_exponential(fresh)])
        done, used = _walk(*plan, draws, done, starts, ends)
        draws = draws[used:]
    return starts, ends[: starts[-1]]


@njit(cache=True)
def _walk(
    labels: np.ndarray,
    members: np.ndarray,
    unvisited: np.ndarray,
    limits: np.ndarray,
    scales: np.ndarray,
    background: np.ndarray,
    raised_starts: np.ndarray,
    raised: np.ndarray,
    run: np.ndarray,
    draws: np.ndarray,
    first: int,
    starts: np.ndarray,
    ends: np.ndarray,
) -> tuple[int, int]:
    """Fill rows from `first` on while room and draws last; return the next row and the draws used.

    The non-edges before the next edge number ⌊X / −log(1 − p)⌋ for an exponential draw X.
    """
    n = len(labels)
    count, used = starts[first], 0
    for u in range(first, n):
        a, start, used_before = labels[u], count, used
        if count + n >= len(ends):
            return u, used_before
        v, scale = u, background[a]
        while True:
            if used == len(draws):
                return u, used_before
            skip = draws[_unsigned(used)] * scale
            used += 1
            if not skip < n - v:
                break
            v += int(skip)
            ends[_unsigned(count)] = v
            count += scales[a, labels[_unsigned(v)]] == scale
            v += 1
        for block in range(raised_starts[a], raised_starts[a + 1]):
            b = raised[block]
            at, limit, scale, j = unvisited[b], limits[b], scales[a, b], -1
            while True:
                if used == len(draws):
                    return u, used_before
                skip = draws[_unsigned(used)] * scale
                used += 1
                if not skip < limit - at:
                    break
                at += int(skip)
                j += 1
                run[_unsigned(j)] = members[_unsigned(at)]
                at += 1
            # Merge the run into the row from the back, with no branch on the comparison.
            i = count - 1
            count += j + 1
            while i >= start and j >= 0:
                x, y = ends[_unsigned(i)], run[_unsigned(j)]
                ends[_unsigned(i + j + 1)] = max(x, y)
                i -= x > y
                j -= x <= y
            for rest in range(j + 1):
                ends[start + rest] = run[rest]
        unvisited[a] += 1
        starts[u + 1] = count
    return n, used


@njit(cache=True)
def _count_mirrored(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How many entries each row gains below the diagonal."""
    counts = np.zeros(len(starts) - 1, np.int32)
    for u in range(len(counts)):
        for v in ends[starts[u] : starts[u + 1]]:
            counts[v] += v != u
    return counts


def _define_prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Tell the CPU that array[index] will soon be written."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        place = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        for_writing, nearest_cache, as_data = map(cgutils.int32_t, (1, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [place.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [place, for_writing, nearest_cache, as_data])

    return types.void(array, types.int64), emit


_prefetch: Any = intrinsic(_define_prefetch)


@njit(cache=True)
def _mirror(starts: np.ndarray, ends: np.ndarray, indptr: np.ndarray, indices: np.ndarray) -> None:
    """Taking the rows in order leaves each row's part below the diagonal sorted too."""
    free = indptr.copy()
    for u in range(len(starts) - 1):
        shift = indptr[u + 1] - starts[u + 1]
        for at in range(starts[u], starts[u + 1]):
            _prefetch(indices, free[ends[_unsigned(min(at + _AHEAD, len(ends) - 1))]])
            v = ends[_unsigned(at)]
            indices[_unsigned(at + shift)] = v
            indices[_unsigned(free[v])] = u
            free[v] += 1
