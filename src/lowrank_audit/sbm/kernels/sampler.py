"""Sampling the edges of a block model, in time proportional to their number. model.py calls this.

Tossing a coin for each pair would take n² steps. Instead we walk along each row of the adjacency
matrix and draw the geometric number of non-edges to skip before the next edge. For an edge
probability p, that number is ⌊X · scale⌋, where X is standard exponential and
scale = 1 / −log(1 − p).

A row's probability depends on the column's cluster, so each row takes several walks: one over all
vertices at the row's lowest probability, the *background*, and one over the members of each cluster
that has a higher probability, a *dense* cluster for that row.

`labels[u]` is the cluster of vertex u, and `probabilities[a, b]` is the probability of an edge
between clusters a and b. The upper triangle is returned in compressed sparse row (CSR) form: u's
neighbours v ≥ u, in increasing order, are neighbours[starts[u]:starts[u + 1]].
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lowrank_audit.paper import jit

# `sample_upper_weighted` sorts vertices into bands of weights within a factor of two, from band 0
# for the heaviest. The last band also takes all lighter vertices, and those of weight zero.
_LAST_BAND = 16
# Random numbers are drawn this many at a time, which is few enough to stay in the CPU's cache.
_DRAWS_PER_BATCH = 2**15
# `_mirror` prefetches the memory that it will write this many edges later.
_PREFETCH_DISTANCE = 32
# With an unsigned index, numba skips its test for a negative one.
_unsigned = np.uint64


class _Clusters(NamedTuple):
    """What `_walk_rows` needs to know of the clusters, in the order of its parameters."""

    labels: np.ndarray
    members: np.ndarray  # all vertices, sorted by cluster and then by number
    next_member: np.ndarray  # each cluster's first place in `members` whose row is not yet sampled
    members_end: np.ndarray  # for each cluster, where in `members` it ends
    scales: np.ndarray  # the scale of the skips, for each pair of clusters
    background_scales: np.ndarray  # for each cluster, the scale of its rows' background
    dense_starts: np.ndarray
    dense: np.ndarray  # cluster a's dense clusters are dense[dense_starts[a]:dense_starts[a + 1]]


def sample_upper(
    labels: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sample the edges u ≤ v, and return them as (starts, neighbours)."""
    n = len(labels)
    sizes = np.bincount(labels, minlength=len(probabilities))
    clusters = _index_clusters(labels, sizes, probabilities)
    expected_edges = float(sizes @ probabilities @ sizes + n) / 2
    # This is room for four standard deviations more than expected, and for one full row.
    capacity = int(expected_edges + 4 * math.sqrt(expected_edges)) + n + 1
    neighbours = np.empty(capacity, np.uint32)
    starts = np.zeros(n + 1, np.int64)
    scratch = np.empty(n, np.uint32)
    draws = np.empty(0)
    next_row = 0
    while next_row < n:
        if starts[next_row] + n >= len(neighbours):
            extra_room = np.empty(len(neighbours) // 4 + n, np.uint32)
            neighbours = np.concatenate([neighbours, extra_room])
        # A row on which the draws ran out is walked again with the same draws. Rows with many edges
        # run out more often, so starting such a row afresh would favour rows with few edges.
        batch_size = max(len(draws), min(_DRAWS_PER_BATCH, len(neighbours)))
        draws = np.concatenate([draws, rng.standard_exponential(batch_size)])
        next_row, draws_used = _walk_rows(*clusters, scratch, draws, next_row, starts, neighbours)
        draws = draws[draws_used:]
    return starts, neighbours[: starts[-1]]


def sample_upper_weighted(
    labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """As `sample_upper`, with each pair's probability multiplied by the two vertices' weights.

    This is rejection sampling. Vertices of one cluster and similar weight form a group. Edges are
    proposed at the largest probability between two groups. Each is then kept with a chance equal
    to its own probability divided by that largest one.
    """
    # A weight's band is how far its binary exponent lies below that of the largest weight.
    _, exponents = np.frexp(weights)
    _, largest_exponent = np.frexp(weights.max())
    bands = np.where(weights > 0, np.clip(largest_exponent - exponents, 0, _LAST_BAND), _LAST_BAND)
    group_keys = labels * (_LAST_BAND + 1) + bands
    _, first_members, groups = np.unique(group_keys, return_index=True, return_inverse=True)

    group_labels = labels[first_members]
    largest_weights = np.zeros(len(first_members))
    np.maximum.at(largest_weights, groups, weights)
    unweighted = probabilities[np.ix_(group_labels, group_labels)]
    proposal = np.minimum(np.outer(largest_weights, largest_weights) * unweighted, 1)

    starts, v = sample_upper(groups, proposal, rng)
    u = np.repeat(np.arange(len(labels)), np.diff(starts))
    target = weights[u] * weights[v] * probabilities[labels[u], labels[v]]
    accepted = rng.random(len(v)) * proposal[groups[u], groups[v]] < target
    # A row now starts at the number of accepted edges that came before its old start.
    accepted_before = np.concatenate([[0], np.cumsum(accepted)])
    return accepted_before[starts], v[accepted]


def symmetrise(starts: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the CSR arrays (indices, indptr) of the symmetric matrix with this upper triangle."""
    index_type = np.int32 if 2 * len(neighbours) <= np.iinfo(np.int32).max else np.int64
    indptr = np.zeros(len(starts), index_type)
    np.cumsum(np.diff(starts) + _count_below_diagonal(starts, neighbours), out=indptr[1:])
    indices = np.empty(indptr[-1], index_type)
    _mirror(starts, neighbours, indptr, indices)
    return indices, indptr


def _index_clusters(labels: np.ndarray, sizes: np.ndarray, probabilities: np.ndarray) -> _Clusters:
    # NumPy sorts small integer types in linear time.
    small_labels = labels.astype(np.min_scalar_type(len(sizes)))
    members_end = np.cumsum(sizes)
    with np.errstate(divide="ignore", over="ignore"):
        scales = 1 / np.abs(np.log1p(-probabilities))
    # A lower probability gives longer skips, so a row's background has its largest scale.
    background_scales = scales.max(axis=1)
    row_clusters, dense = np.nonzero(scales < background_scales[:, None])
    return _Clusters(
        labels=labels.astype(np.uint32),
        members=np.argsort(small_labels, kind="stable").astype(np.uint32),
        next_member=members_end - sizes,
        members_end=members_end,
        scales=scales,
        background_scales=background_scales,
        dense_starts=np.searchsorted(row_clusters, np.arange(len(sizes) + 1)),
        dense=np.ascontiguousarray(dense),
    )


@jit
def _walk_rows(
    labels: np.ndarray,
    members: np.ndarray,
    next_member: np.ndarray,
    members_end: np.ndarray,
    scales: np.ndarray,
    background_scales: np.ndarray,
    dense_starts: np.ndarray,
    dense: np.ndarray,
    scratch: np.ndarray,
    draws: np.ndarray,
    first_row: int,
    starts: np.ndarray,
    neighbours: np.ndarray,
) -> tuple[int, int]:
    """Fill in rows from `first_row` on, until the draws or the room in `neighbours` run out.

    Return the first unfinished row, and the number of draws that the finished rows used. The
    comparisons in the inner loops are random, so a CPU cannot predict them. They are therefore
    added to counters as 0 or 1, instead of being tested with `if`.
    """
    n = len(labels)
    n_edges = starts[first_row]
    draws_used = 0
    for u in range(first_row, n):
        a = labels[u]
        row_start = n_edges
        draws_before_row = draws_used
        if n_edges + n >= len(neighbours):
            return u, draws_before_row

        # Walk over all v ≥ u at the background probability.
        scale = background_scales[a]
        v = u
        while True:
            if draws_used == len(draws):
                return u, draws_before_row
            skip = draws[_unsigned(draws_used)] * scale
            draws_used += 1
            if not skip < n - v:  # This form also stops at NaN, which is 0 times an infinite scale.
                break
            v += int(skip)
            # A dense cluster gets its own walk below. So an edge into one is not counted here, and
            # the next edge overwrites it.
            neighbours[_unsigned(n_edges)] = v
            n_edges += scales[a, labels[_unsigned(v)]] == scale
            v += 1

        for dense_index in range(dense_starts[a], dense_starts[a + 1]):
            # Walk over the members v ≥ u of the dense cluster b, collecting edges in `scratch`.
            b = dense[dense_index]
            scale = scales[a, b]
            position, end = next_member[b], members_end[b]
            n_new = 0
            while True:
                if draws_used == len(draws):
                    return u, draws_before_row
                skip = draws[_unsigned(draws_used)] * scale
                draws_used += 1
                if not skip < end - position:
                    break
                position += int(skip)
                scratch[_unsigned(n_new)] = members[_unsigned(position)]
                n_new += 1
                position += 1

            # Merge them into the row in place, from the back, so that it stays sorted.
            last_old = n_edges - 1
            last_new = n_new - 1
            while last_old >= row_start and last_new >= 0:
                old, new = neighbours[_unsigned(last_old)], scratch[_unsigned(last_new)]
                neighbours[_unsigned(last_old + last_new + 1)] = max(old, new)
                last_old -= old > new
                last_new -= old <= new
            for i in range(last_new + 1):
                neighbours[row_start + i] = scratch[i]
            n_edges += n_new

        next_member[a] += 1
        starts[u + 1] = n_edges
    return n, draws_used


@jit
def _count_below_diagonal(starts: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Count the entries that each row of the symmetric matrix has below the diagonal."""
    counts = np.zeros(len(starts) - 1, np.int32)
    for u in range(len(counts)):
        for v in neighbours[starts[u] : starts[u + 1]]:
            if v != u:
                counts[v] += 1
    return counts


def _define_prefetch(typing_context: Any, array_type: Any, index_type: Any) -> Any:
    """Define `_prefetch(array, index)`, which tells the CPU that array[index] will be written.

    numba has no such function, so this emits a call to LLVM's own.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, index = arguments
        data = context.make_array(array_type)(context, builder, array).data
        address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
        int32 = cgutils.int32_t
        for_writing = int32(1)
        highest_locality = int32(3)
        data_cache = int32(1)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        prefetch = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(prefetch, [address, for_writing, highest_locality, data_cache])

    return types.void(array_type, types.int64), emit


_prefetch: Any = intrinsic(_define_prefetch)


@jit
def _mirror(
    starts: np.ndarray, neighbours: np.ndarray, indptr: np.ndarray, indices: np.ndarray
) -> None:
    """Write each edge into both of its rows. Going through u in order leaves every row sorted."""
    next_free = indptr.copy()
    for u in range(len(starts) - 1):
        # The upper triangle's entries go at the end of row u.
        offset = indptr[u + 1] - starts[u + 1]
        for edge in range(starts[u], starts[u + 1]):
            later_edge = min(edge + _PREFETCH_DISTANCE, len(neighbours) - 1)
            _prefetch(indices, next_free[neighbours[_unsigned(later_edge)]])
            v = neighbours[_unsigned(edge)]
            indices[_unsigned(edge + offset)] = v
            indices[_unsigned(next_free[v])] = u
            next_free[v] += 1
