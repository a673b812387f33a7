"""ClusterByDistance: cutting the Euclidean minimum spanning tree by rank or by length.

Prim's algorithm visits every pair. But the tree's edges below the cut never matter: points joined
by steps shorter than the cut end up together whatever the tree. So a large input is first
contracted to such pieces, and the tree is built over those. Both routes are exact.
"""

import math

import numpy as np

from lowrank_audit.paper import jit
from lowrank_audit.sbm.kernels import distances
from lowrank_audit.sbm.kernels.kmeans import fit_centres, nearest_centre

_CONTRACT_FROM = 3000
# Contraction is abandoned for Prim's algorithm if its pieces average fewer points than this, or
# if it has to visit more than this share of all pairs.
_POINTS_PER_PIECE = 40
_SHARE_OF_PAIRS = 0.05


def cut_tree(points: np.ndarray, k: int) -> np.ndarray:
    """The k parts left by removing the k − 1 heaviest edges of a minimum spanning tree."""
    if k == 1:
        return np.zeros(len(points), np.int64)
    pieces = None
    if _worth_contracting(points, k):
        cells = _cells(points, k)
        floor = _floor_of_cut(cells, k)
        pieces = _contract(cells, floor)
    if pieces is None:
        return _cut_heaviest(*spanning_order(points), k)
    if pieces.max() + 1 == k:
        return pieces
    return _cut_heaviest(*_piece_order(points, pieces, floor, math.inf), k)[pieces]


def components(points: np.ndarray, k: int, radius: float) -> np.ndarray:
    """The connected components after joining points closer than `radius`; about k are expected."""
    pieces = _contract(_cells(points, k), radius) if _worth_contracting(points, k) else None
    if pieces is None:
        return _cut_from(*spanning_order(points), radius)
    return _cut_from(*_piece_order(points, pieces, radius, radius), radius)[pieces]


def spanning_order(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order in which Prim's algorithm adds the points, and the length of each one's edge.

    The first point has no edge, and the length ∞.
    """
    n, d = points.shape
    columns = np.zeros((d + -d % 4, n))
    columns[:d] = points.T
    names, nearest = np.arange(n), np.full(n, np.inf)
    _prim(columns, names, nearest, nearest.view(np.int64), np.zeros(n))
    return names[::-1], np.sqrt(nearest[::-1])


def _cut_heaviest(order: np.ndarray, lengths: np.ndarray, k: int) -> np.ndarray:
    # Among edges of equal length, cut the one added last. Otherwise a kept edge could join points
    # on both sides of a cut, and the parts would not be runs of `order`.
    return _split(order, 1 + np.argsort(lengths[1:], kind="stable")[::-1][: k - 1])


def _cut_from(order: np.ndarray, lengths: np.ndarray, radius: float) -> np.ndarray:
    return _split(order, 1 + np.flatnonzero(lengths[1:] >= radius))


def _split(order: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Prim's algorithm finishes a part before it takes a heavier edge, so parts are runs."""
    labels = np.empty(len(order), np.int64)
    labels[order] = np.cumsum(np.bincount(cuts, minlength=len(order)))
    return labels


def _worth_contracting(points: np.ndarray, k: int) -> bool:
    return len(points) >= max(_CONTRACT_FROM, k * _POINTS_PER_PIECE)


def _cells(points: np.ndarray, k: int) -> distances.Groups:
    """A rough partition from a sample. A poor one costs time, never correctness."""
    rng = np.random.default_rng(0)
    sample = points[rng.integers(len(points), size=min(len(points), 100 * k))]
    return distances.group(points, nearest_centre(points, fit_centres(sample, k, rng, starts=4)))


def _floor_of_cut(cells: distances.Groups, k: int) -> float:
    """A length such that shorter steps leave at least k components.

    Either k cells are that far apart, or k − 1 points are that far from all others.
    """
    # An outlier is far out compared with its own cell's upper quartile. By radius alone, all of
    # them would come from a cell that happens to hold two clusters.
    sizes = np.diff(cells.starts)
    usual = np.repeat(cells.radii[cells.starts[:-1] + 3 * sizes // 4], sizes)
    outermost = np.argpartition(usual - cells.radii, min(2 * k, len(usual) - 1))[: 2 * k]
    lonely = distances.to_nearest(cells.points, int((cells.radii - usual).argmax()))
    floor = distances.smallest_across(cells, enough=lonely) if len(cells.centres) == k else -1.0
    if floor < lonely:
        floor = sorted(distances.to_nearest(cells.points, u) for u in outermost)[-(k - 1)]
    return floor * (1 - 1e-12)


def _contract(cells: distances.Groups, step: float) -> np.ndarray | None:
    """Label the pieces that steps shorter than `step` connect in each cell, if that is quick."""
    n = len(cells.points)
    found = np.empty(n, np.int64)
    most_pieces = min(n // _POINTS_PER_PIECE, 2 * math.isqrt(n) + len(cells.centres))
    if not _flood(cells.points, cells.starts, step, most_pieces, _SHARE_OF_PAIRS * n * n, found):
        return None
    pieces = np.empty_like(found)
    pieces[cells.order] = found
    return pieces


def _piece_order(
    points: np.ndarray, pieces: np.ndarray, floor: float, ceiling: float
) -> tuple[np.ndarray, np.ndarray]:
    """Prim's algorithm over pieces. Lengths are exact from `floor` up, and capped at `ceiling`."""
    groups = distances.group(points, pieces)
    waiting = dict.fromkeys(range(len(groups.centres)), ceiling)
    order, lengths = [], []
    while waiting:
        a = min(waiting, key=waiting.__getitem__)
        order.append(a)
        lengths.append(waiting.pop(a))
        for b, nearest in waiting.items():
            if nearest >= floor:
                waiting[b] = distances.between(groups, a, b, nearest, floor)
    return np.array(order), np.array(lengths)


@jit
def _flood(
    points: np.ndarray,
    starts: np.ndarray,
    step: float,
    most_pieces: int,
    most_pairs: float,
    pieces: np.ndarray,
) -> bool:
    """Depth-first search from each cell's centre, which reaches most of a tight cell at once."""
    waiting, stack = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    count = pairs = 0
    for cell in range(len(starts) - 1):
        first, end = starts[cell], starts[cell + 1]
        for u in range(first, end):
            waiting[u] = u
        while first < end:
            stack[0], height = waiting[first], 1
            first += 1
            while height:
                height -= 1
                u = stack[height]
                pieces[u] = count
                pairs += end - first
                if pairs > most_pairs or count == most_pieces:
                    return False
                kept = first
                for at in range(first, end):
                    v, square = waiting[at], 0.0
                    for i in range(points.shape[1]):
                        square += (points[u, i] - points[v, i]) ** 2
                    if math.sqrt(square) < step:
                        stack[height] = v
                        height += 1
                    else:
                        waiting[kept] = v
                        kept += 1
                end = kept
            count += 1
    return True


@jit
def _prim(
    columns: np.ndarray, names: np.ndarray, nearest: np.ndarray, bits: np.ndarray, sums: np.ndarray
) -> None:
    """Move each point to the end of the arrays as it joins the tree.

    `bits` is `nearest` read as integers, which are in the same order and whose minimum vectorises.
    """
    d, n = columns.shape
    for last in range(n - 1, 0, -1):
        for i in range(0, d, 4):
            a, b, c, e = columns[i], columns[i + 1], columns[i + 2], columns[i + 3]
            w, x, y, z = a[last], b[last], c[last], e[last]
            for v in range(last):
                sums[v] += ((a[v] - w) ** 2 + (b[v] - x) ** 2) + ((c[v] - y) ** 2 + (e[v] - z) ** 2)
        for v in range(last):
            nearest[v] = min(nearest[v], sums[v])
            sums[v] = 0
        least = bits[0]
        for v in range(last):
            least = min(least, bits[v])
        best, to = 0, last - 1
        while bits[best] != least:
            best += 1
        names[best], names[to] = names[to], names[best]
        nearest[best], nearest[to] = nearest[to], nearest[best]
        for i in range(d):
            columns[i, best], columns[i, to] = columns[i, to], columns[i, best]
