"""The `cluster` task: spectral clustering of a user's graph, with a diagnosis and scores.

The `cluster` command calls `run`, and so does the workflow for an entry of the config's `data`.

The *embedding* gives each node a point in k dimensions, from the top k eigenvectors of the
adjacency matrix, and the clusters are groups of nearby points. The *diagnosis* says whether the
theorem of the `sbm` paper applies to the graph. The *scores* compare the clusters with the true
classes, if the user gives those. *Notes* are sentences that tell the user what was read or chosen.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data import limits
from lowrank_audit.data.diagnosis.graphs import diagnose_graph
from lowrank_audit.data.estimators.sbm import VanillaSVD
from lowrank_audit.data.readers.graphs import Graph, read_graph
from lowrank_audit.data.readers.text import encoded
from lowrank_audit.data.readers.truth import graph_truth
from lowrank_audit.data.result import Result
from lowrank_audit.sbm.algorithm import LARGEST_GUESS, guess_k

METHODS = ("mst", "kmeans", "normalized")
# A graph whose shortest paths have more edges than this is like a chain or a ring. Its top
# eigenvalues nearly coincide, which makes their eigenvectors slow to find, so the user is warned.
LONG_PATH = 200
# The time between two messages that a slow step is still running.
PROGRESS_SECONDS = 10
# This logger's warnings go to standard error, unless the calling program has set up logging.
LOG = logging.getLogger(__name__)


def run(
    path: Path,
    *,
    k: int | None = None,
    method: str | None = None,
    largest_component: bool = False,
    unweighted: bool = False,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    truth: str | Path | None = None,
    seed: int = 0,
    diagram: pd.DataFrame | None = None,
) -> Result:
    """Cluster the graph in a file, and say whether the paper's theory applies to it.

    Parameters
    ----------
    path : Path
        An edge list, a square table of weights, or a Matrix Market, GML, GraphML, GEXF or Pajek
        file.
    k : int or None
        The number of clusters. None guesses it from the eigenvalues.
    method : "normalized", "kmeans", "mst" or None
        How the embedded nodes are grouped. None means `normalized`; `mst` is the paper's.
        `mst` cuts the points' minimum spanning tree, and `normalized` runs k-means on the points
        scaled to length 1.
    largest_component : bool
        Leave out the nodes of every other connected component.
    unweighted : bool
        Ignore the edges' weights.
    columns : sequence of str
        An edge list's source, target and any weight, by title or by number from 1.
    encoding : str or None
        The encoding of the files, such as "cp1252".
    truth : str, Path or None
        A `node,label` file, or an attribute of the nodes, to score the clusters against.
    seed : int
        The seed of the random start.
    diagram : DataFrame or None
        Simulated recovery rates, as in figures/sbm/recovery.csv, for the diagnosis's plot.

    Returns
    -------
    Result
        Its `table()` has the columns `node` and `cluster`, and `text()` is what the command prints.

    Examples
    --------
    >>> result = run(Path("networkx:karate_club"), k=2, truth="club")
    >>> result.table().shape, result.scores["nodes scored"]
    ((34, 2), 34)
    """
    if method not in (None, *METHODS):
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {quoted(method)}")
    true_classes = None
    with encoded(encoding):
        graph = read_graph(path, weighted=not unweighted, columns=columns)
        notes = [f"Read {_describe_size(graph.adjacency)}.", *graph.notes]
        if truth is not None:
            true_classes, truth_notes = graph_truth(graph, truth)
            notes += truth_notes
    notes += _notes_on_isolated_nodes(graph, largest_component)

    adjacency, names = graph.adjacency, graph.names
    kept = largest_component_of(graph) if largest_component else np.arange(len(names))
    if len(kept) < len(names):
        adjacency, names = adjacency[kept][:, kept], names[kept]
        notes.append(f"Kept the largest component: {_describe_size(adjacency)}.")
    notes += _warn_of_long_paths(adjacency)

    if k is None:
        k, note = _guess_cluster_count(adjacency, seed)
        notes.append(note)
    # If k is above the number of nodes, skip the limit on memory: `VanillaSVD` refuses such a k
    # below, with a message that says what is really wrong.
    if k <= len(names):
        limits.require(path, len(names) * k, limits.EMBEDDING_CELLS, "nodes × clusters")
    if method is None:
        method = "normalized"
        notes.append("Used the method normalized; --method mst runs the paper's.")

    rng = np.random.default_rng(seed)
    with _reporting_progress("finding the eigenvectors and clusters"):
        labels = VanillaSVD(k, method, rng).fit_predict(adjacency)
    # `labels` has each node's cluster, numbered from 0, or −1 for a node with no edges. Nodes at
    # one point of the embedding cannot be told apart, so there may be fewer clusters than k.
    cluster_count = int(labels.max()) + 1
    if cluster_count < k:
        notes.append(
            f"Formed only {cluster_count} clusters: other nodes share a point in the embedding."
        )

    nodes = pd.Categorical.from_codes(np.arange(len(names)), names)
    table = pd.DataFrame({"node": nodes, "cluster": labels})
    scores = {} if true_classes is None else _score(true_classes.iloc[kept], labels)
    diagnosis = diagnose_graph(adjacency, labels.astype(np.int32), method, diagram, rng)
    # A `Result` takes a function that gives its table in blocks of rows. This table is one block.
    return Result("cluster", lambda: [table], notes, diagnosis, scores)


def largest_component_of(graph: Graph) -> np.ndarray:
    """Return the positions of the nodes in the largest connected component."""
    # The matrix is symmetric, so its strongly connected components are simply its components.
    # Asking SciPy for the strong ones saves it from making a transposed copy.
    _, component = connected_components(graph.adjacency, connection="strong")
    return np.flatnonzero(component == np.bincount(component).argmax())


def _describe_size(adjacency: sparse.csr_array) -> str:
    return f"{counted(adjacency.shape[0], 'node')} and {counted(adjacency.nnz // 2, 'edge')}"


def _notes_on_isolated_nodes(graph: Graph, are_left_out: bool) -> list[str]:
    degrees = np.diff(graph.adjacency.indptr)
    isolated = graph.names[degrees == 0]
    if not len(isolated):
        return []
    fate = "left out" if are_left_out else "in no cluster and marked -1"
    return [f"Found {counted(len(isolated), 'isolated node')}, {fate}: {listed(isolated)}."]


def _warn_of_long_paths(adjacency: sparse.csr_array) -> list[str]:
    """Log any warning now, before the slow step that it is about, and also return it as a note."""
    # One search from one node is cheap, and finds at least half the diameter of its component.
    distance = _eccentricity_of_hub(adjacency)
    if distance <= LONG_PATH:
        return []
    warning = (
        f"Warning: some nodes are {distance:,} edges apart, as in a chain or ring. Such a graph's "
        "eigenvectors are slow to find, and its clusters may be arbitrary arcs."
    )
    LOG.warning(warning)
    return [warning]


def _eccentricity_of_hub(adjacency: sparse.csr_array) -> int:
    """Count the edges from the node of highest degree to the farthest node that it reaches."""
    hub = np.diff(adjacency.indptr).argmax()
    order, parent = breadth_first_order(adjacency, hub)
    # A breadth-first search reaches the farthest node last. Walk back from there to the hub.
    node = order[-1]
    distance = 0
    while node != hub:
        node = parent[node]
        distance += 1
    return distance


def _guess_cluster_count(adjacency: sparse.csr_array, seed: int) -> tuple[int, str]:
    """Return the guess, and a note on it."""
    # The guess must not make the embedding, of nodes × k numbers, exceed the limit on memory.
    largest = min(LARGEST_GUESS, limits.EMBEDDING_CELLS // adjacency.shape[0])
    with _reporting_progress("guessing k"):
        # The guess draws from a generator of its own, and leaves the clustering's draws alone. So a
        # later run that gives the guessed number as --k finds the same clusters.
        k = guess_k(adjacency, np.random.default_rng(seed), largest)
    capped = ", the most that a guess gives" if k == largest else ""
    return k, f"Guessed k = {k} from the large eigenvalues{capped}; --k sets it."


@contextmanager
def _reporting_progress(activity: str) -> Iterator[None]:
    """Log at intervals that the step inside the `with` block is still running."""
    finished = threading.Event()
    start = time.monotonic()

    def report() -> None:
        while not finished.wait(PROGRESS_SECONDS):
            LOG.warning("Still %s, after %.0f s.", activity, time.monotonic() - start)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()


def _score(true_classes: pd.Series, labels: np.ndarray) -> dict[str, float]:
    """Compare the clusters with the true classes, on the nodes with a cluster and a class."""
    is_scored = true_classes.notna().to_numpy() & (labels >= 0)
    if not is_scored.any():
        raise InputError("the truth has no class for any of the nodes that were clustered")
    true, distinct_classes = pd.factorize(true_classes[is_scored])
    predicted = labels[is_scored]
    return {
        "adjusted Rand index (ARI)": float(adjusted_rand_score(true, predicted)),
        "normalized mutual information": float(normalized_mutual_info_score(true, predicted)),
        "true classes": len(distinct_classes),
        "nodes scored": int(is_scored.sum()),
    }
