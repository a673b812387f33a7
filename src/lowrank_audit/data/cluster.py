"""The `cluster` task: from a graph file to clusters, a diagnosis and scores."""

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
LONG_PATH = 200  # edges; where shortest paths are longer, the top eigenvalues nearly coincide
PROGRESS_SECONDS = 10
LOG = logging.getLogger(__name__)  # goes to standard error unless the program sets up logging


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
    """`truth` is a file or a node attribute. `diagram` is a measured recovery table."""
    if method not in (None, *METHODS):
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {quoted(method)}")
    with encoded(encoding):
        graph = read_graph(path, not unweighted, columns)
        classes, more = (None, []) if truth is None else graph_truth(graph, truth)
    size = f"{counted(len(graph.names), 'node')} and {counted(graph.edges, 'edge')}"
    notes = [f"Read {size}.", *graph.notes, *more]

    kept, adjacency, names = np.arange(len(graph.names)), graph.adjacency, graph.names
    isolated = names[np.diff(adjacency.indptr) == 0]
    if len(isolated):
        fate = "left out" if largest_component else "in no cluster and marked -1"
        count = counted(len(isolated), "isolated node")
        notes.append(f"Found {count}, {fate}: {listed(isolated)}.")
    if largest_component and len(kept := largest_component_of(graph)) < len(names):
        adjacency, names = adjacency[kept][:, kept], names[kept]
        size = f"{counted(len(kept), 'node')} and {counted(adjacency.nnz // 2, 'edge')}"
        notes.append(f"Kept the largest component: {size}.")

    if (steps := _depth(adjacency)) > LONG_PATH:
        notes.append(
            f"Warning: some nodes are {steps:,} edges apart, as in a chain or ring. Such a graph's "
            "eigenvectors are slow to find, and its clusters may be arbitrary arcs."
        )
        LOG.warning(notes[-1])

    rng = np.random.default_rng(seed)
    if k is None:
        most = min(LARGEST_GUESS, limits.EMBEDDING_CELLS // len(names))
        with _progress("guessing k"):
            k = guess_k(adjacency, np.random.default_rng(seed), most)
        capped = ", the most that a guess gives" if k == most else ""
        notes.append(f"Guessed k = {k} from the large eigenvalues{capped}; --k sets it.")
    if k <= len(names):
        limits.require(path, len(names) * k, limits.EMBEDDING_CELLS, "nodes × clusters")
    if method is None:
        method = "normalized"
        notes.append("Used the method normalized; --method mst runs the paper's.")
    with _progress("finding the eigenvectors and clusters"):
        labels = VanillaSVD(k, method, rng).fit_predict(adjacency)
    if (formed := int(labels.max()) + 1) < k:
        notes.append(f"Formed only {formed} clusters: other nodes share a point in the embedding.")
    table = pd.DataFrame({"node": pd.Categorical.from_codes(np.arange(len(names)), names)})
    table["cluster"] = labels
    scores = {} if classes is None else _scores(classes.iloc[kept], labels)
    diagnosis = diagnose_graph(adjacency, labels.astype(np.int32), method, diagram, rng)
    return Result("cluster", lambda: [table], notes, diagnosis, scores)


def largest_component_of(graph: Graph) -> np.ndarray:
    component = connected_components(graph.adjacency, connection="strong")[1]
    return np.flatnonzero(component == np.bincount(component).argmax())


def _depth(adjacency: sparse.csr_array) -> int:
    """The number of edges from the best-connected node to the farthest one that it reaches."""
    order, parent = breadth_first_order(adjacency, np.diff(adjacency.indptr).argmax())
    node, steps = order[-1], 0
    while node != order[0]:
        node, steps = parent[node], steps + 1
    return steps


@contextmanager
def _progress(doing: str) -> Iterator[None]:
    """Say at intervals that a long step is still running."""
    done, start = threading.Event(), time.monotonic()

    def report() -> None:
        while not done.wait(PROGRESS_SECONDS):
            LOG.warning("Still %s, after %.0f s.", doing, time.monotonic() - start)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()


def _scores(classes: pd.Series, labels: np.ndarray) -> dict[str, float]:
    scored = classes.notna().to_numpy() & (labels >= 0)
    if not scored.any():
        raise InputError("the truth has no class for any of the nodes that were clustered")
    true, found = pd.factorize(classes[scored])[0], labels[scored]
    return {
        "adjusted Rand index (ARI)": float(adjusted_rand_score(true, found)),
        "normalized mutual information": float(normalized_mutual_info_score(true, found)),
        "true classes": int(true.max()) + 1,
        "nodes scored": int(scored.sum()),
    }
