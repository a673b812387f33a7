"""The order in which `exact_fit.py` takes the rows of a matrix, decided from the pattern of gaps.

`exact_fit.py` seeks factors X such that XXᵀ reproduces the observed entries of a symmetric matrix,
and fits a group of rows at a time. Each row of X has `rank` unknowns, and each observed entry is an
equation for them. A gap is an entry that was not observed.

`graph` is an adjacency matrix, with a vertex for each row and an edge for each observed entry. Sets
of rows are Boolean masks, so `graph @ mask` counts each row's entries in the columns of that set.
The `solved` rows are those that already have factors.
"""

import numpy as np
from scipy import sparse

from lowrank_audit.data.estimators.filling.gauss_newton import Entries

AMPLE = 2.0  # with this many entries for each unknown, a fit seldom sticks in a local minimum
LARGEST_GROUP = 3_000  # the most rows that `densest_group` takes one by one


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
    """Choose which of the candidate rows to fit next.

    A row's *anchors* are its entries in the columns of solved rows. Each is a linear equation for
    the row's factors, so `rank` of them let least squares find those. The first choice is the rows
    with an entry to spare, counting the diagonal one, and the second is those with just enough
    anchors. If there are neither, a densely observed group must be fitted together.
    """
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
    A group's *surplus* is its number of entries for each unknown, minus 1. A small group is easier
    to fit, so the result is the first group along the way whose surplus reaches `surplus_share`
    times the highest. If no group has a positive surplus, all the candidates are returned.
    """
    # A row's gain is the number of entries that taking it would add to the group.
    gains = np.where(candidates, graph @ solved + graph.diagonal(), -np.inf)
    degrees = np.diff(graph.indptr)
    tie_break = degrees / (degrees.max() + 1)  # below 1, so it decides only between equal gains
    order: list[int] = []
    ratios = []
    entry_count = 0.0
    for size in range(1, min(int(candidates.sum()), LARGEST_GROUP) + 1):
        row = int(np.argmax(gains + tie_break))
        entry_count += gains[row]
        gains[graph.indices[graph.indptr[row] : graph.indptr[row + 1]]] += 1
        gains[row] = -np.inf
        order.append(row)
        # Rotating all the factors leaves XXᵀ unchanged, so the first group has fewer unknowns. For
        # a later group, the solved rows have fixed the rotation.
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
