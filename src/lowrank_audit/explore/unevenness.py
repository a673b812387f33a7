"""Three statistics of how far a clustered graph is from the symmetric block model.

The study `experiments/uneven.py` records them for its simulated graphs. The diagnosis of
`lowrank-audit cluster` computes them for a user's graph, to look up how the clustering methods
fared on simulated graphs that were as uneven.

In the symmetric block model, all clusters have the same expected size and density, and all vertices
the same expected degree. `labels` gives each vertex's cluster.
"""

import math

import numpy as np
from scipy import sparse

STATISTICS = {
    "sizes": "ratio of cluster sizes",
    "densities": "ratio of cluster densities",
    "degrees": "variation of degrees",
}


def measure(adjacency: sparse.csr_array, labels: np.ndarray) -> dict[str, float]:
    """The statistic of each kind of unevenness. Weights and vertices labelled −1 are ignored."""
    degrees = np.diff(adjacency.indptr)
    labelled = labels >= 0
    _, cluster_of, sizes = np.unique(labels[labelled], return_inverse=True, return_counts=True)
    return {
        "sizes": float(sizes.max() / sizes.min()),
        "densities": _density_ratio(adjacency, labels),
        "degrees": _degree_variation(degrees[labelled], cluster_of, sizes),
    }


def _density_ratio(adjacency: sparse.csr_array, labels: np.ndarray) -> float:
    """The highest edge density inside a cluster, over the lowest that is not zero."""
    # For each stored entry of the matrix, the clusters of its row and of its column.
    row_labels = np.repeat(labels, np.diff(adjacency.indptr))
    column_labels = labels[adjacency.indices]
    is_internal = (row_labels == column_labels) & (row_labels >= 0)
    internal_entries = np.bincount(row_labels[is_internal])
    sizes = np.bincount(labels[labels >= 0])[: len(internal_entries)]
    has_edges = (internal_entries > 0) & (sizes > 1)
    if not has_edges.any():
        return 1.0
    # Each edge is stored twice, so its count is divided by the number of ordered pairs.
    densities = internal_entries[has_edges] / (sizes[has_edges] * (sizes[has_edges] - 1.0))
    return float(densities.max() / densities.min())


def _degree_variation(degrees: np.ndarray, cluster_of: np.ndarray, sizes: np.ndarray) -> float:
    """The degrees' coefficient of variation within clusters, less what Poisson noise explains."""
    means = (np.bincount(cluster_of, degrees) / sizes)[cluster_of]
    # Even in the symmetric model a degree is random, and nearly Poisson, with a variance equal to
    # its mean. Subtracting the mean leaves only the variance beyond that.
    excess_squares = np.sum((degrees - means) ** 2 - means)
    squared_means = max(np.sum(means**2), 1.0)  # The 1 avoids dividing by 0 if there are no edges.
    return math.sqrt(max(excess_squares / squared_means, 0.0))
