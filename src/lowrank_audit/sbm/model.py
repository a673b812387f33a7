"""Drawing random graphs from the stochastic block model.

`sample_sbm` is the paper's symmetric model, and is exported as `lowrank_audit.sample_sbm`.
`sample_blocks` takes any partition, block probabilities and degree corrections; the experiments
and the studies in explore/ use it. The edges are drawn by kernels/sampler.py.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lowrank_audit.paper import InputError
from lowrank_audit.sbm.kernels import sampler
from lowrank_audit.sbm.quantities import block_probabilities, check_setting

Seed = int | np.random.Generator | None

LARGEST_N = 2**31 - 1  # Vertices are numbered by 32-bit integers.


def sample_sbm(
    n: int, k: int, p: float, q: float, seed: Seed = None
) -> tuple[sparse.csr_array, np.ndarray]:
    """Draw a graph from the symmetric stochastic block model.

    Vertices join clusters uniformly at random, so a cluster can be empty when n/k is small.

    Parameters
    ----------
    n, k : the numbers of vertices and of clusters.
    p, q : the edge probabilities inside and across clusters, with q < p.
    seed : an integer or a NumPy generator; by default each call gives a different graph.

    Returns
    -------
    The adjacency matrix, loops included, and each vertex's cluster.

    Examples
    --------
    >>> adjacency, labels = sample_sbm(50, 2, p=1.0, q=0.0, seed=0)
    >>> bool((adjacency.toarray() == (labels[:, None] == labels)).all())
    True
    """
    check_setting(n, k, p, q)
    if n != int(n) or n > LARGEST_N:
        raise InputError(f"n must be a whole number up to {LARGEST_N} to sample a graph, not {n}")
    rng = np.random.default_rng(seed)
    labels = rng.integers(int(k), size=int(n))
    return sample_blocks(labels, block_probabilities(int(k), p, q), rng), labels


def sample_blocks(
    labels: ArrayLike, probabilities: ArrayLike, rng: Seed, propensities: ArrayLike | None = None
) -> sparse.csr_array:
    """Join each pair u ≤ v independently with probability min(1, wᵤ wᵥ P[label u, label v]).

    P is `probabilities`, and w is `propensities`, the vertices' degree corrections, which default
    to 1. Return the adjacency matrix. Time and memory grow with the edges, not with n².
    """
    labels = np.asarray(labels)
    probabilities = np.asarray(probabilities, dtype=float)
    _check_blocks(labels, probabilities)
    labels = labels.astype(np.int64)
    rng = np.random.default_rng(rng)
    if propensities is None:
        starts, neighbours = sampler.sample_upper(labels, probabilities, rng)
    else:
        weights = np.asarray(propensities, dtype=float)
        if weights.shape != labels.shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("propensities must be one finite number, 0 or more, for each vertex")
        starts, neighbours = sampler.sample_upper_weighted(labels, probabilities, weights, rng)
    indices, indptr = sampler.symmetrise(starts, neighbours)
    del neighbours  # Free the edge list before the matrix's values are allocated.
    n = len(labels)
    adjacency = sparse.csr_array((np.ones(len(indices)), indices, indptr), shape=(n, n))
    # The sampler's rows are sorted and have no repeats. Saying so saves SciPy from checking.
    adjacency.has_canonical_format = True
    return adjacency


def _check_blocks(labels: np.ndarray, probabilities: np.ndarray) -> None:
    if probabilities.ndim != 2 or not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise InputError("block probabilities must be a k × k table of numbers from 0 to 1")
    if not np.array_equal(probabilities, probabilities.T):
        raise InputError("block probabilities must be square and symmetric")
    k = len(probabilities)
    if labels.ndim != 1 or labels.dtype.kind not in "iu" or not labels.size:
        raise InputError("labels must be a list of whole numbers, one for each vertex")
    if labels.min() < 0 or labels.max() >= k:
        raise InputError(f"labels must lie between 0 and k − 1 = {k - 1}")
