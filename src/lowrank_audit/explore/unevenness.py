"""Three statistics of how far a clustered graph is from the symmetric block model."""

import math

import numpy as np
from scipy import sparse

STATISTICS = {
    "sizes": "ratio of cluster sizes",
    "densities": "ratio of cluster densities",
    "degrees": "variation of degrees",
}


def measure(adjacency: sparse.csr_array, labels: np.ndarray) -> dict[str, float]:
    """The statistic of each kind of unevenness. Weights and vertices labelled −1 are ignored.

    sizes: the largest cluster over the smallest.
    densities: the highest edge density inside a cluster over the lowest that is not zero.
    degrees: their coefficient of variation within clusters, less what Poisson noise explains.
    """
    kept = labels >= 0
    _, cluster, sizes = np.unique(labels[kept], return_inverse=True, return_counts=True)
    everyone = np.diff(adjacency.indptr)
    own = np.repeat(labels, everyone)
    inside = np.bincount(own[(own == labels[adjacency.indices]) & (own >= 0)])
    members = np.bincount(labels[kept])[: len(inside)]
    dense = (inside > 0) & (members > 1)
    densities = inside[dense] / (members[dense] * (members[dense] - 1.0))
    degrees = everyone[kept]
    means = (np.bincount(cluster, degrees) / sizes)[cluster]
    excess = np.sum((degrees - means) ** 2 - means) / max(np.sum(means**2), 1.0)
    return {
        "sizes": float(sizes.max() / sizes.min()),
        "densities": float(densities.max() / densities.min()) if len(densities) else 1.0,
        "degrees": math.sqrt(max(excess, 0.0)),
    }
