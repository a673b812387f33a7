"""Comparing partitions regardless of how their clusters are numbered.

The experiments use this to decide whether the algorithm recovered the true clusters exactly, and
algorithm.py to number the clusters that it returns.
"""

import numpy as np
from numpy.typing import ArrayLike


def same_partition(a: ArrayLike, b: ArrayLike) -> bool:
    """Return True if the two labellings are equal up to renaming the clusters.

    >>> same_partition([0, 0, 1], [5, 5, 2]), same_partition([0, 0, 1], [0, 1, 1])
    (True, False)
    """
    return np.array_equal(by_first_appearance(a), by_first_appearance(b))


def by_first_appearance(labels: ArrayLike) -> np.ndarray:
    """Rename clusters 0, 1, … in the order in which they first occur."""
    _, first_positions, sorted_labels = np.unique(
        np.asarray(labels), return_index=True, return_inverse=True
    )
    # Sorting twice gives each cluster's rank among the positions at which the clusters first occur.
    ranks = np.argsort(np.argsort(first_positions))
    return ranks[sorted_labels]
