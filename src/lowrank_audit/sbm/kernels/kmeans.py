"""k-means clustering: greedy k-means++ seeding, then Lloyd's algorithm.

algorithm.py uses it for the methods `kmeans` and `normalized`, and linkage.py for a rough first
partition. It follows scikit-learn's KMeans, including the stopping rule. We do not call KMeans
because it takes seconds to import, and on our small inputs most of its time is overhead.

The nearest centre c to a point x is the one with the least score ‖c‖² − 2c·x, which is the squared
distance less ‖x‖². So that one matrix product gives all scores, the private functions take the
points as `columns`: a column for each point, with an extra last row of ones.
"""

import math
from typing import NamedTuple

import numpy as np

from lowrank_audit.paper import jit
from lowrank_audit.sbm.eigen import one_thread

STARTS = 10
# No more starts are tried once this many have reached the best loss so far.
_AGREEING_STARTS = 3
_MAX_ITERATIONS = 300
# Lloyd's algorithm stops when the centres' total squared movement in one iteration is at most this
# share of the points' variance, averaged over the coordinates.
_MOVEMENT_TOLERANCE = 1e-4
# Scores within this relative distance count as tied, and the earlier centre wins. Among unit
# vectors, a point at the origin is equally far from every starting centre, and its cluster must
# not depend on how the processor rounds.
_TIE_TOLERANCE = 1e-13
# Points are scored this many at a time, so that their scores stay in the CPU's cache.
_BLOCK_SIZE = 2048
_SWAPS_PER_CENTRE = 20
# A swap moves one centre to a random point, and runs Lloyd's algorithm again. One Lloyd iteration
# takes points.size · k multiplications. This constant limits that cost times the number of swaps.
_MAX_SWAP_WORK = 2 * 10**9


class _Fit(NamedTuple):
    centres: np.ndarray
    loss: float  # the sum of the points' squared distances from their centres


def kmeans(
    points: np.ndarray, k: int, rng: np.random.Generator, thorough: bool = False
) -> np.ndarray:
    """Return the labels with the least sum of squares over several random starts.

    If the starts disagree, `thorough` adds a local search that moves one centre at a time.
    """
    swaps = 0
    if thorough:
        swaps = min(_SWAPS_PER_CENTRE * k, _MAX_SWAP_WORK // (points.size * k))
    return nearest_centre(points, fit_centres(points, k, rng, swaps=swaps))


def fit_centres(
    points: np.ndarray, k: int, rng: np.random.Generator, starts: int = STARTS, swaps: int = 0
) -> np.ndarray:
    """Return the best k centres from up to `starts` random starts.

    If too few starts agree, also try `swaps` times to improve on them by moving one centre.
    """
    mean = points.mean(axis=0)  # Scores lose precision far from the origin.
    columns = _as_columns(points - mean)
    squared_norms = np.einsum("ij,ij->j", columns[:-1], columns[:-1])
    # Two losses that differ by less than this count as the same.
    rounding_error = 1e-12 * squared_norms.sum()
    best = _Fit(np.empty((0, points.shape[1])), math.inf)
    agreeing_starts = 0
    with one_thread():
        for _ in range(starts):
            fit = _run_lloyd(columns, squared_norms, _seed_centres(columns, squared_norms, k, rng))
            if fit.loss < best.loss - rounding_error:
                best = fit
                agreeing_starts = 1
            elif fit.loss <= best.loss + rounding_error:
                agreeing_starts += 1
            if agreeing_starts == _AGREEING_STARTS:
                return best.centres + mean
        for _ in range(swaps):
            centres = _swap_centre(columns, squared_norms, best.centres, rng)
            fit = _run_lloyd(columns, squared_norms, centres)
            if fit.loss < best.loss - rounding_error:
                best = fit
    return best.centres + mean


def nearest_centre(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return the index of each point's nearest centre."""
    mean = centres.mean(axis=0)
    with one_thread():
        labels, _ = _assign(_as_columns(points - mean), centres - mean)
    return labels


def _as_columns(points: np.ndarray) -> np.ndarray:
    columns = np.ones((points.shape[1] + 1, len(points)))
    columns[:-1] = points.T
    return columns


def _seed_centres(
    columns: np.ndarray, squared_norms: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Choose k of the points as starting centres, by greedy k-means++.

    The first is uniformly random. Each later one is the best of a few candidates, which are drawn
    in proportion to their squared distance from the centres so far.
    """
    n = len(squared_norms)
    # This number of candidates is scikit-learn's.
    candidates_per_centre = 2 + int(math.log(k))
    uniforms = rng.random((k, candidates_per_centre))
    squared_distances = np.full(n, np.inf)
    chosen = []
    for i in range(k):
        if i == 0:
            candidates = (uniforms[0, :1] * n).astype(int)
        else:
            cumulative = squared_distances.cumsum()
            candidates = np.minimum(cumulative.searchsorted(uniforms[i] * cumulative[-1]), n - 1)
        # Row j of `outcomes` is what `squared_distances` would become with candidate j.
        coefficients = -2 * columns[:, candidates].T
        coefficients[:, -1] = squared_norms[candidates]
        outcomes = coefficients @ columns
        outcomes += squared_norms
        np.minimum(outcomes, squared_distances, out=outcomes)
        best = outcomes.sum(axis=1).argmin()
        squared_distances = np.maximum(outcomes[best], 0)
        chosen.append(candidates[best])
    return columns[:-1, chosen].T


def _swap_centre(
    columns: np.ndarray, squared_norms: np.ndarray, centres: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the centres with a random one replaced by a point that is drawn as in k-means++."""
    _, scores = _assign(columns, centres)
    cumulative = np.maximum(scores + squared_norms, 0).cumsum()
    point = cumulative.searchsorted(rng.random() * cumulative[-1])
    swapped = centres.copy()
    swapped[rng.integers(len(centres))] = columns[:-1, point]
    return swapped


def _run_lloyd(columns: np.ndarray, squared_norms: np.ndarray, centres: np.ndarray) -> _Fit:
    """Assign points to centres and move centres to their points' mean, until they settle."""
    tolerance = _MOVEMENT_TOLERANCE * squared_norms.mean() / centres.shape[1]
    # Each cluster's sum of columns. The row of ones makes its last entry the cluster's size.
    sums = np.zeros((len(centres), len(columns)))
    sizes = sums[:, -1]
    labels = np.full(len(squared_norms), -1)
    centres = centres.copy()
    for _ in range(_MAX_ITERATIONS):
        new_labels, scores = _assign(columns, centres)
        movement = _move_centres(columns, labels, new_labels, sums, centres)
        labels = new_labels
        if not sizes.all():
            # Restart empty clusters at the farthest points, unless every point is on a centre.
            empty = np.flatnonzero(sizes == 0)
            squared_distances = scores + squared_norms
            farthest = np.argsort(-squared_distances, kind="stable")[: len(empty)]
            if squared_distances[farthest[0]] > 1e-8 * tolerance:
                centres[empty] = columns[:-1, farthest].T
                continue
        if movement <= tolerance:
            break
    # With each centre c at its cluster's mean, the loss is Σ‖x‖² less each c · (sum of its points).
    return _Fit(centres, float(squared_norms.sum() - (centres * sums[:, :-1]).sum()))


def _assign(columns: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's nearest centre, and its score with that centre."""
    n = columns.shape[1]
    coefficients = np.empty((len(centres), len(columns)))  # A centre's row is (−2c, ‖c‖²).
    np.multiply(centres, -2, out=coefficients[:, :-1])
    np.vecdot(centres, centres, out=coefficients[:, -1])
    labels = np.empty(n, np.int64)
    scores = np.empty(n)
    for start in range(0, n, _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        _find_column_minima(coefficients @ columns[:, block], labels[block], scores[block])
    return labels, scores


@jit
def _find_column_minima(scores: np.ndarray, labels: np.ndarray, minima: np.ndarray) -> None:
    """Write the minimum of each column of `scores` to `minima`, and its row to `labels`."""
    for u in range(len(minima)):
        labels[u] = 0
        minima[u] = scores[0, u]
    for centre in range(1, len(scores)):
        for u in range(len(minima)):
            is_nearer = scores[centre, u] < minima[u] - _TIE_TOLERANCE * abs(minima[u])
            # The next two lines mean `if is_nearer: labels[u] = centre`. An `if` would compile
            # to masked stores, which are slow. The mask has either all bits set or none.
            mask = -np.int64(is_nearer)
            labels[u] += (centre - labels[u]) & mask
            minima[u] = min(minima[u], scores[centre, u])


@jit
def _move_centres(
    columns: np.ndarray,
    old_labels: np.ndarray,
    new_labels: np.ndarray,
    sums: np.ndarray,
    centres: np.ndarray,
) -> float:
    """Update `sums` and `centres` in place, and return the centres' total squared movement.

    Only points that changed cluster are visited. An old label of −1 means no cluster yet.
    """
    for u in range(len(new_labels)):
        if old_labels[u] != new_labels[u]:
            for i in range(len(columns)):
                sums[new_labels[u], i] += columns[i, u]
                if old_labels[u] >= 0:
                    sums[old_labels[u], i] -= columns[i, u]
    movement = 0.0
    for centre in range(len(centres)):
        size = sums[centre, -1]
        if size > 0:
            for i in range(centres.shape[1]):
                mean = sums[centre, i] / size
                movement += (mean - centres[centre, i]) ** 2
                centres[centre, i] = mean
    return movement
