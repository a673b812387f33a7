"""Drawing the edges of a block model, in time that grows with the edges and not with n².

Instead of tossing a coin for each pair, a walk along each row draws how many non-edges come before
the next edge, and skips them.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lowrank_audit.paper import jit

# Vertices are grouped by propensity, within a factor of two. The last group takes all smaller ones.
_BANDS = 16
_DRAWS = 2**15  # random numbers drawn at a time, few enough to stay in the CPU's cache
_AHEAD = 32  # how many edges ahead `_mirror` asks the CPU to fetch the place that it will write
_unsigned = np.uint64  # numba skips its test for a negative index if the index is unsigned


def sample_upper(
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
    # Each row is walked once over all vertices at its lowest probability, the background. The
    # clusters with a higher one, the raised blocks, are skipped there and walked separately.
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


def sample_uneven(
    labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """As `sample_upper`, with each pair's probability multiplied by the two vertices' weights.

    Vertices of one cluster and similar weight form a cell. Edges are drawn at each pair of cells'
    largest probability, and each is then kept with its own share of that.
    """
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
    starts, v = sample_upper(cells, bounds, rng)
    u = np.repeat(np.arange(len(labels)), np.diff(starts))
    wanted = weights[u] * weights[v] * probabilities[labels[u], labels[v]]
    kept = rng.random(len(v)) * bounds[cells[u], cells[v]] < wanted
    return np.concatenate([[0], np.cumsum(kept)])[starts], v[kept]


def mirrored(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The CSR arrays (indices, indptr) of the symmetric matrix with the edges of `sample_upper`."""
    index_type = np.int32 if 2 * len(ends) <= np.iinfo(np.int32).max else np.int64
    indptr = np.zeros(len(starts), index_type)
    np.cumsum(np.diff(starts) + _count_mirrored(starts, ends), out=indptr[1:])
    indices = np.empty(indptr[-1], index_type)
    _mirror(starts, ends, indptr, indices)
    return indices, indptr


@jit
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


@jit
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


@jit
def _mirror(starts: np.ndarray, ends: np.ndarray, indptr: np.ndarray, indices: np.ndarray) -> None:
    """Write each edge into both of its rows. Going through u in order leaves every row sorted."""
    free = indptr.copy()
    for u in range(len(starts) - 1):
        shift = indptr[u + 1] - starts[u + 1]
        for at in range(starts[u], starts[u + 1]):
            _prefetch(indices, free[ends[_unsigned(min(at + _AHEAD, len(ends) - 1))]])
            v = ends[_unsigned(at)]
            indices[_unsigned(at + shift)] = v
            indices[_unsigned(free[v])] = u
            free[v] += 1
