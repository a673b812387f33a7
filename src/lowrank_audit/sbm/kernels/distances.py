"""Exact extreme distances inside and between groups of points, visiting few of the pairs."""

import math
from typing import NamedTuple

import numpy as np

from lowrank_audit.paper import jit

# Bounds are loosened by this share of the lengths involved, so rounding never prunes a true pair.
_SAFETY = 1e-12


class Groups(NamedTuple):
    """Points sorted by group, and within a group from its centre outwards."""

    points: np.ndarray
    starts: np.ndarray  # group g is points[starts[g]:starts[g + 1]]
    centres: np.ndarray
    radii: np.ndarray  # each point's distance from its group's centre
    order: np.ndarray  # each point's row before sorting


def group(points: np.ndarray, labels: np.ndarray) -> Groups:
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centres = np.stack([np.bincount(labels, column) / sizes for column in points.T], axis=1)
    offsets = points - centres[labels]
    radii = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    order = np.argsort(radii)
    narrow = labels.astype(np.min_scalar_type(len(sizes)))  # sorted by radix, in linear time
    order = order[np.argsort(narrow[order], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    return Groups(points.take(order, axis=0), starts, centres, radii[order], order)


def largest_inside(groups: Groups, enough: float = math.inf) -> float:
    """The largest distance inside a group; or the first one found that is above `enough`."""
    return _diameter(groups.points, groups.starts, groups.radii, enough)


def smallest_across(groups: Groups, enough: float = 0.0) -> float:
    """The smallest distance between groups; or the first one found that is under `enough`."""
    best = math.inf
    for a in range(len(groups.centres)):
        for b in range(a):
            best = between(groups, a, b, best, enough)
            if best < enough:
                return best
    return best


def between(groups: Groups, a: int, b: int, below: float, enough: float) -> float:
    """The distance between two groups, capped at `below`; or any pair's that is under `enough`."""
    return _closest(groups.points, groups.starts, groups.centres, groups.radii, a, b, below, enough)


@jit
def _distance(points: np.ndarray, u: int, v: int) -> float:
    total = 0.0
    for i in range(points.shape[1]):
        total += (points[u, i] - points[v, i]) ** 2
    return math.sqrt(total)


@jit
def to_nearest(points: np.ndarray, u: int) -> float:
    """The distance from point u to the nearest other."""
    best = math.inf
    for v in range(len(points)):
        if v != u:
            best = min(best, _distance(points, u, v))
    return best


@jit
def _diameter(points: np.ndarray, starts: np.ndarray, radii: np.ndarray, enough: float) -> float:
    best = 0.0
    for g in range(len(starts) - 1):
        for u in range(starts[g + 1] - 1, starts[g], -1):
            for v in range(u - 1, starts[g] - 1, -1):
                if (radii[u] + radii[v]) * (1 + _SAFETY) <= best:
                    break
                best = max(best, _distance(points, u, v))
            if best > enough:
                return best
    return best


@jit
def _closest(
    points: np.ndarray,
    starts: np.ndarray,
    centres: np.ndarray,
    radii: np.ndarray,
    a: int,
    b: int,
    best: float,
    enough: float,
) -> float:
    """Two points are at least as far apart as their shadows on the line between the centres."""
    apart = _distance(centres, a, b)
    reach = radii[starts[a + 1] - 1] + radii[starts[b + 1] - 1]
    slack = _SAFETY * (apart + reach)
    if apart - reach - slack >= best:
        return best
    scale = 1 / apart if apart > 0 else 0.0
    # A point's depth is its place on that line, signed so that it grows away from the other group.
    # The depths of a point of a and one of b then add up to at most their distance.
    size_a = starts[a + 1] - starts[a]
    rows = np.empty(size_a + starts[b + 1] - starts[b], np.int64)
    depths = np.empty(len(rows))
    front_a, front_b = 0, size_a
    for i in range(len(rows)):
        rows[i] = starts[a] + i if i < size_a else starts[b] + i - size_a
        shadow = 0.0
        for j in range(points.shape[1]):
            shadow += (points[rows[i], j] - centres[a, j]) * (centres[b, j] - centres[a, j])
        depths[i] = -shadow * scale if i < size_a else shadow * scale
        if i < size_a and depths[i] < depths[front_a]:
            front_a = i
        elif i >= size_a and depths[i] < depths[front_b]:
            front_b = i
    for i in range(len(rows)):
        best = min(best, _distance(points, rows[i], rows[front_b if i < size_a else front_a]))
    near = size_a
    depth_b = depths[front_b]
    for i in range(size_a, len(rows)):
        if depths[i] + depths[front_a] - slack < best:
            rows[near], depths[near] = rows[i], depths[i]
            near += 1
    for i in range(size_a):
        if best < enough:
            break
        if depths[i] + depth_b - slack < best:
            for j in range(size_a, near):
                if depths[i] + depths[j] - slack < best:
                    best = min(best, _distance(points, rows[i], rows[j]))
    return best
