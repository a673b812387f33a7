"""`VanillaSVD`: the block-model paper's spectral clustering as a scikit-learn estimator.

Users import it from `lowrank_audit`, and the `cluster` command runs it on their files.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from lowrank_audit.base.compiled import jit
from lowrank_audit.base.errors import InputError
from lowrank_audit.data.estimators.inputs import (
    column_order,
    is_frame,
    is_graph,
    make_generator,
    with_nan_for_gaps,
)
from lowrank_audit.sbm.algorithm import check_k, check_method, cluster_points, embed, guess_k


class VanillaSVD(ClusterMixin, BaseEstimator):
    """Cluster a graph by Algorithm 1 of Mao and Zhang (2023), arXiv:2309.15322.

    Parameters
    ----------
    n_clusters : int or None
        The number of clusters. None guesses it from the spectrum.
    method : {"normalized", "kmeans", "mst", "threshold"}
        How the embedded vertices are grouped. `mst` and `threshold` are the paper's. Where degrees
        are uneven, as in most real graphs, they only cut off a few hubs.
    random_state : int, Generator, RandomState or None
        None draws from NumPy's global state.
    delta : float or None
        The paper's Δ, the least distance between embedded vertices of different clusters.
        `threshold` joins the vertices that are closer than Δ/2, and the other methods ignore it.

    Attributes
    ----------
    labels_ : (n,) clusters, numbered by first appearance; −1 for an isolated vertex.
    embedding_ : (n, k) the top k eigenvectors, each times its eigenvalue, with a row for each
        vertex; zero for an isolated vertex.
    eigenvalues_ : (k,) the largest eigenvalues, largest first.
    n_clusters_ : the k that was given or guessed.
    isolated_ : the positions of vertices with no edge to another. Nothing places them in a
        cluster, so they are left out, and do not use up any of the k.
    nodes_ : (n,) the names in a networkx graph or a pandas index; otherwise 0 to n − 1.

    Examples
    --------
    Two triangles and an isolated vertex:

    >>> import networkx as nx
    >>> graph = nx.Graph(["ab", "ac", "bc", "de", "df", "ef"])
    >>> graph.add_node("g")
    >>> model = VanillaSVD(n_clusters=2, random_state=0).fit(graph)
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1, 1, -1]
    >>> model.nodes_[model.isolated_].tolist()
    ['g']

    A graph from the model, with k guessed:

    >>> from lowrank_audit.sbm.model import sample_sbm
    >>> from lowrank_audit.sbm.partitions import same_partition
    >>> adjacency, truth = sample_sbm(600, 3, p=0.5, q=0.05, seed=0)
    >>> same_partition(VanillaSVD(random_state=0).fit_predict(adjacency), truth)
    True
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        method: str = "normalized",
        random_state: Any = None,
        delta: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.random_state = random_state
        self.delta = delta

    def fit(self, X: Any, y: Any = None) -> Self:
        """X is a symmetric matrix (NumPy, SciPy or pandas) or an undirected networkx graph.

        A masked entry is no edge. NaN and pandas' NA are refused.
        """
        check_method(self.method, self.delta)
        rng = make_generator(self.random_state)
        try:
            matrix, nodes = _matrix_and_nodes(X)
            matrix = validate_data(self, matrix, accept_sparse="csr", dtype=np.float64)
        except ValueError as error:
            raise InputError(str(error)) from error
        adjacency = _symmetric_csr(matrix)
        n = adjacency.shape[0]
        if self.n_clusters is not None:
            check_k(self.n_clusters, n)
        # A loop does not link a vertex to another.
        loops = (adjacency.diagonal() != 0).astype(int)
        linked = np.diff(adjacency.indptr) > loops
        if not linked.any():
            raise InputError(f"the graph has no edges between its vertices (n_samples = {n})")
        if not linked.all():
            adjacency = adjacency[linked][:, linked]
        k = guess_k(adjacency, rng) if self.n_clusters is None else self.n_clusters
        if k > linked.sum():
            raise InputError(
                f"cannot form k = {k} clusters: only {linked.sum()} of the n = {n} vertices "
                "have an edge"
            )
        embedding = embed(adjacency, k, rng)
        self.labels_ = np.full(n, -1)
        self.labels_[linked] = cluster_points(embedding.points, k, self.method, rng, self.delta)
        self.embedding_ = np.zeros((n, k))
        self.embedding_[linked] = embedding.points
        self.eigenvalues_ = embedding.values
        self.n_clusters_ = k
        self.isolated_ = np.flatnonzero(~linked)
        self.nodes_ = np.arange(n) if nodes is None else np.fromiter(nodes, object, n)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        tags.input_tags.sparse = True
        return tags


def _matrix_and_nodes(graph: Any) -> tuple[Any, Any]:
    """The adjacency matrix, and the nodes' names if the input has any."""
    if is_graph(graph):
        import networkx

        if not graph.number_of_edges():
            raise InputError("the graph has no edges")
        try:
            return networkx.to_scipy_sparse_array(graph, dtype=float), list(graph)
        except (TypeError, ValueError) as error:
            raise InputError(f"each edge's weight must be a number: {error}") from error
    if is_frame(graph):
        order = column_order(graph)
        if order is not None:
            graph = graph.iloc[:, order]
        return with_nan_for_gaps(graph), graph.index
    return with_nan_for_gaps(graph, masked_value=0), None


def _symmetric_csr(matrix: Any) -> sparse.csr_array:
    """The matrix with sorted rows and no stored zero. The caller's arrays are left as they are."""
    adjacency = sparse.csr_array(matrix)
    if adjacency.shape[0] != adjacency.shape[1]:
        raise InputError(
            f"an adjacency matrix must be square, not of shape {adjacency.shape}; "
            "turn an edge list into a graph first, for example with networkx.from_pandas_edgelist"
        )
    if not adjacency.has_canonical_format or not adjacency.data.all():
        adjacency = adjacency.copy()
        adjacency.sum_duplicates()
        adjacency.eliminate_zeros()
    bits = np.ascontiguousarray(adjacency.data).view(np.uint64)
    if _triangles_match(adjacency.indptr, adjacency.indices, bits):
        return adjacency
    # An asymmetry as small as single precision's rounding is averaged away.
    mirror = adjacency.T.tocsr()
    if abs(adjacency - mirror).max() > 1e-6 * abs(adjacency).max():
        raise InputError(
            "the adjacency matrix is not symmetric; for a directed graph pass A + A.T, "
            "or graph.to_undirected()"
        )
    return (adjacency + mirror) / 2


@jit
def _triangles_match(indptr: np.ndarray, indices: np.ndarray, bits: np.ndarray) -> bool:
    """Test a CSR matrix for symmetry by a checksum, which is far quicker than transposing it.

    `bits` holds the entries' values, viewed as 64-bit integers. Each entry is hashed with its
    unordered pair of indices. The hashes above the diagonal are added and those below are
    subtracted, modulo 2⁶⁴, so they cancel if the matrix is symmetric.
    """
    difference = np.uint64(0)
    for u in range(len(indptr) - 1):
        for at in range(np.uint64(indptr[u]), np.uint64(indptr[u + 1])):
            v = int(indices[at])
            pair = np.uint64(min(u, v) << 32 | max(u, v))
            entry_hash = _mix_bits(_mix_bits(pair) ^ bits[at])
            if u < v:
                difference += entry_hash
            elif v < u:
                difference -= entry_hash
    return bool(difference == 0)


@jit
def _mix_bits(word: np.uint64) -> np.uint64:
    """SplitMix64's last step, after which every bit depends on every bit of the input."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))
