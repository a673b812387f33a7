"""The order in which `exact_fit.py` takes the rows of a matrix, decided from the pattern of gaps.

`graph` has a vertex for each row and an edge for each observed entry. Sets of rows are masks, and
the `solved` rows are those that already have factors.
"""

import numpy as np
from scipy import sparse

from lowrank_audit.data.estimators.filling.gauss_newton import Entries

AMPLE = 2.0  # at this many entries for each unknown, spurious minima are rare
LARGEST_GROUP = 3_000  # rows


def core_and_layers(graph: sparse.csr_array, rank: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Peel off the rows with at most `rank` entries, layer by layer, until only the core is left.

    A peeled row has no more entries than unknowns, so it puts no constraint on the core.
    """
    core = np.ones(graph.shape[0], bool)
    layers: list[np.ndarray] = []
    while True:
        layer = core & (graph @ core <= rank)
        if not layer.any():
            return core, layers
        layers.append(layer)
        core = core & ~layer


def next_group(
    graph: sparse.csr_array, candidates: np.ndarray, solved: np.ndarray, rank: int
) -> np.ndarray:
    """Prefer the rows that least squares can place, and among those, rows with a spare entry."""
    anchors = graph @ solved
    for is_ready in (anchors + graph.diagonal() > rank, anchors == rank):
        if (candidates & is_ready).any():
            return candidates & is_ready
    return densest_group(graph, candidates, solved, rank)


def densest_group(
    graph: sparse.csr_array,
    candidates: np.ndarray,
    solved: np.ndarray,
    rank: int,
    surplus_share: float = 0.75,
) -> np.ndarray:
    """A small group of the candidate rows that brings many entries for each of its unknowns.

    Rows are taken one by one, each time the row with the most entries in the columns taken so far.
    A small group is easier to fit, so it ends once its surplus of entries for each unknown is
    this share of the highest that any group along the way has.
    """
    gains = np.where(candidates, graph @ solved + graph.diagonal(), -np.inf)
    degrees = np.diff(graph.indptr)
    tie_break = degrees / (degrees.max() + 1)
    order: list[int] = []
    ratios = []
    entry_count = 0.0
    for size in range(1, min(int(candidates.sum()), LARGEST_GROUP) + 1):
        row = int(np.argmax(gains + tie_break))
        entry_count += gains[row]
        gains[graph.indices[graph.indptr[row] : graph.indptr[row + 1]]] += 1
        gains[row] = -np.inf
        order.append(row)
        # A first group can be rotated as a whole, so it has fewer unknowns than a later one.
        unknowns = rank * size if solved.any() else _unknowns(size, rank)
        ratios.append(entry_count / unknowns)
        if ratios[-1] >= AMPLE:
            break
    if max(ratios) <= 1:
        return candidates
    is_enough = np.array(ratios) - 1 >= surplus_share * (max(ratios) - 1)
    group = np.zeros(len(candidates), bool)
    group[order[: int(np.argmax(is_enough)) + 1]] = True
    return group


def _unknowns(n: int, rank: int) -> int:
    """The degrees of freedom of an n × n symmetric matrix of at most this rank."""
    rank = min(rank, n)
    return n * rank - rank * (rank - 1) // 2


def oversampling(entries: Entries, rank: int) -> float:
    """The number of entries for each unknown."""
    return len(entries.values) / max(_unknowns(entries.n, rank), 1)
