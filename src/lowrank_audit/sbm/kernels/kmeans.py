"""k-means, the comparison for the paper's ClusterByDistance.

Greedy k-means++ and Lloyd's steps, with scikit-learn's stopping rule. At the sweeps' sizes its
KMeans spends most of its time outside the arithmetic, and takes seconds to import.
"""

import math

import numpy as np

from lowrank_audit.paper import jit
from lowrank_audit.sbm.eigen import one_thread

STARTS = 10
_AGREEING = 3  # starts that end at the best partition so far, after which no more are tried
_MOST_STEPS = 300
_SETTLED = 1e-4  # the centres' squared movement, relative to a coordinate's mean variance
# Scores this close, relatively, go to the earlier centre. Among unit rows a point at the origin is
# equally far from every starting centre, and the processor's rounding must not choose for it.
_TIE = 1e-13
_BLOCK = 2048
_SWAPS_PER_CENTRE = 20
_SWAP_WORK = 2 * 10**9  # multiplications in one of Lloyd's steps, summed over the swaps


def kmeans(
    points: np.ndarray, k: int, rng: np.random.Generator, thorough: bool = False
) -> np.ndarray:
    """The labels with the least sum of squares over several starts.

    If the starts disagree, `thorough` goes on to try moving one centre at a time.
    """
    swaps = min(_SWAPS_PER_CENTRE * k, _SWAP_WORK // (points.size * k)) if thorough else 0
    return nearest_centre(points, fit_centres(points, k, rng, swaps=swaps))


def fit_centres(
    points: np.ndarray, k: int, rng: np.random.Generator, starts: int = STARTS, swaps: int = 0
) -> np.ndarray:
    middle = points.mean(axis=0)
    columns = _with_ones(points - middle)
    norms = np.einsum("ij,ij->j", columns[:-1], columns[:-1])
    rounding = 1e-12 * norms.sum()
    least, agreeing = math.inf, 0
    with one_thread():
        for _ in range(starts):
            centres, loss = _lloyd(columns, norms, _spread_centres(columns, norms, k, rng))
            if loss < least - rounding:
                best, least, agreeing = centres, loss, 0
            agreeing += loss <= least + rounding
            if agreeing == _AGREEING:
                return best + middle
        for _ in range(swaps):
            running = np.maximum(_assign(columns, best)[1] + norms, 0).cumsum()
            centres = best.copy()
            centres[rng.integers(k)] = columns[
                :-1, running.searchsorted(rng.random() * running[-1])
            ]
            centres, loss = _lloyd(columns, norms, centres)
            if loss < least - rounding:
                best, least = centres, loss
    return best + middle


def nearest_centre(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    middle = centres.mean(axis=0)
    with one_thread():
        return _assign(_with_ones(points - middle), centres - middle)[0]


def _with_ones(points: np.ndarray) -> np.ndarray:
    """Points as columns over a row of ones, so that one product gives ‖c‖² − 2c·x."""
    columns = np.ones((points.shape[1] + 1, len(points)))
    columns[:-1] = points.T
    return columns


def _spread_centres(
    columns: np.ndarray, norms: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Each centre is the best of a few points drawn in proportion to their squared distance."""
    n = len(norms)
    draws = rng.random((k, 2 + int(math.log(k))))
    squares = np.full(n, np.inf)
    chosen = []
    for i in range(k):
        if i:
            running = squares.cumsum()
            tried = np.minimum(running.searchsorted(draws[i] * running[-1]), n - 1)
        else:
            tried = (draws[0, :1] * n).astype(int)
        factors = -2 * columns[:, tried].T
        factors[:, -1] = norms[tried]
        options = factors @ columns
        options += norms
        np.minimum(options, squares, out=options)
        best = options.sum(axis=1).argmin()
        squares = np.maximum(options[best], 0)
        chosen.append(tried[best])
    return columns[:-1, chosen].T


def _lloyd(columns: np.ndarray, norms: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    settled = _SETTLED * norms.mean() / centres.shape[1]
    sums = np.zeros((len(centres), len(columns)))
    labels = np.full(len(norms), -1)
    centres = centres.copy()
    for _ in range(_MOST_STEPS):
        new, scores = _assign(columns, centres)
        moved = _recentre(columns, labels, new, sums, centres)
        labels = new
        if not sums[:, -1].all():
            empty = np.flatnonzero(sums[:, -1] == 0)
            worst = np.argsort(-(scores + norms), kind="stable")[: len(empty)]
            if (scores + norms)[worst[0]] > 1e-8 * settled:
                centres[empty] = columns[:-1, worst].T
                continue
        if moved <= settled:
            break
    return centres, float(norms.sum() - (centres * sums[:, :-1]).sum())


def _assign(columns: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre c, and ‖c‖² − 2c·x."""
    n = columns.shape[1]
    factors = np.empty((len(centres), len(columns)))
    np.multiply(centres, -2, out=factors[:, :-1])
    np.vecdot(centres, centres, out=factors[:, -1])
    labels, scores = np.empty(n, np.int64), np.empty(n)
    for start in range(0, n, _BLOCK):
        block = slice(start, start + _BLOCK)
        _column_minima(factors @ columns[:, block], labels[block], scores[block])
    return labels, scores


@jit
def _column_minima(table: np.ndarray, where: np.ndarray, least: np.ndarray) -> None:
    for u in range(len(least)):
        where[u], least[u] = 0, table[0, u]
    for c in range(1, len(table)):
        for u in range(len(least)):
            # Written as arithmetic so that it compiles to vector code with no masked stores.
            nearer = table[c, u] < least[u] - _TIE * abs(least[u])
            where[u] += (c - where[u]) & -np.int64(nearer)
            least[u] = min(least[u], table[c, u])


@jit
def _recentre(
    columns: np.ndarray, old: np.ndarray, new: np.ndarray, sums: np.ndarray, centres: np.ndarray
) -> float:
    """Update the sums for points that changed cluster; return the centres' squared movement."""
    for u in range(len(new)):
        if old[u] != new[u]:
            for i in range(len(columns)):
                sums[new[u], i] += columns[i, u]
                if old[u] >= 0:
                    sums[old[u], i] -= columns[i, u]
    moved = 0.0
    for c in range(len(centres)):
        if sums[c, -1] > 0:
            for i in range(centres.shape[1]):
                mean = sums[c, i] / sums[c, -1]
                moved += (mean - centres[c, i]) ** 2
                centres[c, i] = mean
    return moved
