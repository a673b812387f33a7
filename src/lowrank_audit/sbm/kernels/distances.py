"""The largest distance inside groups of points, and the smallest distance between groups.

The results are exact, but geometric bounds rule out most pairs without visiting them. algorithm.py
uses this to measure how well an embedding separates the clusters, and linkage.py to build spanning
trees over groups.
"""

import math
from typing import NamedTuple

import numpy as np

from lowrank_audit.paper import jit

# Bounds are loosened by this share of the lengths involved, so that rounding never rules out the
# pair that we are looking for.
_ROUNDING_MARGIN = 1e-12


class Groups(NamedTuple):
    """Points sorted by group, and within a group from its centre outwards."""

    points: np.ndarray
    starts: np.ndarray  # group g is points[starts[g]:starts[g + 1]]
    centres: np.ndarray
    radii: np.ndarray  # each point's distance from its group's centre
    order: np.ndarray  # each point's row before sorting


def group(points: np.ndarray, labels: np.ndarray) -> Groups:
    """Group the rows of `points` by label, in the form that the other functions take."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centres = np.stack([np.bincount(labels, column) / sizes for column in points.T], axis=1)
    offsets = points - centres[labels]
    radii = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    by_radius = np.argsort(radii)
    # NumPy sorts small integer types in linear time.
    small_labels = labels.astype(np.min_scalar_type(len(sizes)))
    order = by_radius[np.argsort(small_labels[by_radius], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    return Groups(points.take(order, axis=0), starts, centres, radii[order], order)


def largest_inside(groups: Groups, stop_above: float = math.inf) -> float:
    """Return the largest distance inside a group, or stop early at any above `stop_above`."""
    return _largest_diameter(groups.points, groups.starts, groups.radii, stop_above)


def smallest_across(groups: Groups, stop_below: float = 0.0) -> float:
    """Return the smallest distance between groups, or stop early at any below `stop_below`."""
    smallest = math.inf
    for a in range(len(groups.centres)):
        for b in range(a):
            smallest = between(groups, a, b, cap=smallest, stop_below=stop_below)
            if smallest < stop_below:
                return smallest
    return smallest


def between(groups: Groups, a: int, b: int, cap: float, stop_below: float) -> float:
    """Return the distance between groups a and b, or `cap` if that is smaller.

    The search stops early at any pair of points that is closer than `stop_below`.
    """
    return _closest_pair_distance(
        groups.points, groups.starts, groups.centres, groups.radii, a, b, cap, stop_below
    )


@jit
def _distance(points: np.ndarray, u: int, v: int) -> float:
    total = 0.0
    for i in range(points.shape[1]):
        total += (points[u, i] - points[v, i]) ** 2
    return math.sqrt(total)


@jit
def to_nearest(points: np.ndarray, u: int) -> float:
    """Return the distance from point u to the nearest other point."""
    smallest = math.inf
    for v in range(len(points)):
        if v != u:
            smallest = min(smallest, _distance(points, u, v))
    return smallest


@jit
def _largest_diameter(
    points: np.ndarray, starts: np.ndarray, radii: np.ndarray, stop_above: float
) -> float:
    """Compute `largest_inside`, visiting each group's points from the outermost inwards."""
    largest = 0.0
    for g in range(len(starts) - 1):
        for u in range(starts[g + 1] - 1, starts[g], -1):
            for v in range(u - 1, starts[g] - 1, -1):
                # Two points are no further apart than the sum of their radii, and the remaining
                # points v have smaller radii still.
                if (radii[u] + radii[v]) * (1 + _ROUNDING_MARGIN) <= largest:
                    break
                largest = max(largest, _distance(points, u, v))
            if largest > stop_above:
                return largest
    return largest


@jit
def _project(
    points: np.ndarray, origin: np.ndarray, target: np.ndarray, scale: float
) -> np.ndarray:
    """Return scale · (point − origin)·(target − origin) for each point."""
    projections = np.empty(len(points))
    for u in range(len(points)):
        total = 0.0
        for i in range(points.shape[1]):
            total += (points[u, i] - origin[i]) * (target[i] - origin[i])
        projections[u] = total * scale
    return projections


@jit
def _closest_pair_distance(
    points: np.ndarray,
    starts: np.ndarray,
    centres: np.ndarray,
    radii: np.ndarray,
    a: int,
    b: int,
    cap: float,
    stop_below: float,
) -> float:
    """Compute `between`, using the points' positions along the line from a's centre to b's.

    A point's position is its projection on that line. Projecting never increases a distance, so a
    pair can be skipped if its positions differ by more than the smallest distance found so far.
    """
    centre_distance = _distance(centres, a, b)
    # A group's last point is its outermost. If the balls around the two groups are at least `cap`
    # apart, so is every pair of their points.
    sum_of_radii = radii[starts[a + 1] - 1] + radii[starts[b + 1] - 1]
    margin = _ROUNDING_MARGIN * (centre_distance + sum_of_radii)
    if centre_distance - sum_of_radii - margin >= cap:
        return cap

    scale = 1 / centre_distance if centre_distance > 0 else 0.0
    start_a, start_b = starts[a], starts[b]
    positions_a = _project(points[start_a : starts[a + 1]], centres[a], centres[b], scale)
    positions_b = _project(points[start_b : starts[b + 1]], centres[a], centres[b], scale)

    # A group's front is its point that lies furthest towards the other group. The distances from
    # the two fronts give a good first bound.
    front_a = front_b = 0
    for i in range(len(positions_a)):
        if positions_a[i] > positions_a[front_a]:
            front_a = i
    for j in range(len(positions_b)):
        if positions_b[j] < positions_b[front_b]:
            front_b = j
    smallest = cap
    for i in range(len(positions_a)):
        smallest = min(smallest, _distance(points, start_a + i, start_b + front_b))
    for j in range(len(positions_b)):
        smallest = min(smallest, _distance(points, start_b + j, start_a + front_a))

    # List the points of b that could beat that bound, and compare them with those of a.
    candidates = np.empty(len(positions_b), np.int64)
    n_candidates = 0
    for j in range(len(positions_b)):
        if positions_b[j] - positions_a[front_a] - margin < smallest:
            candidates[n_candidates] = j
            n_candidates += 1
    for i in range(len(positions_a)):
        if smallest < stop_below:
            break
        if positions_b[front_b] - positions_a[i] - margin < smallest:
            for j in candidates[:n_candidates]:
                if positions_b[j] - positions_a[i] - margin < smallest:
                    smallest = min(smallest, _distance(points, start_a + i, start_b + j))
    return smallest
