"""Read a graph file of any format as a simple undirected graph, for the `cluster` task.

This module tells the format and calls its reader. It then drops directions, loops and repeated
edges, and writes a note on each such change.

Each reader returns `Arcs`. An *arc* is one edge as the file lists it, from a source to a target.
*Notes* are sentences that tell the user how the file was read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import KARATE_CLUB, limits
from lowrank_audit.data.readers import cells, gml, pajek, text
from lowrank_audit.data.readers.arcs import Arcs, build_arcs
from lowrank_audit.data.readers.edge_list import read_edge_list
from lowrank_audit.data.readers.graph_xml import read_graph_xml
from lowrank_audit.data.readers.matrix_market import is_matrix_market, read_matrix_market


@dataclass(frozen=True)
class Graph:
    names: pd.Index
    adjacency: sparse.csr_array  # symmetric, with no loops and no stored zeros
    attributes: pd.DataFrame  # text, with a row for each node; empty if the format has none
    notes: list[str]

    @property
    def edges(self) -> int:
        return self.adjacency.nnz // 2


def read_graph(path: Path, weighted: bool = True, columns: Sequence[str] = ()) -> Graph:
    """Read an edge list, a square table, Matrix Market, GML, GraphML, GEXF or Pajek."""
    file_format = detect_graph_format(path)
    if file_format == "edges":
        return _simplify(read_edge_list(path, weighted, columns), path)
    if columns:
        raise InputError(f"{path} is not an edge list, so it has no columns to choose")
    readers = {
        "example": _read_karate_club,
        "gml": gml.read_gml,
        "market": _read_matrix_market,
        "pajek": pajek.read_pajek,
        "xml": read_graph_xml,
    }
    return _simplify(readers[file_format](path, weighted), path)


def detect_graph_format(path: Path) -> str:
    """Tell the format mostly by content, since suffixes such as .txt and .net serve several."""
    suffix = path.suffix.lower()
    if str(path) == KARATE_CLUB:
        return "example"
    # These are known by their suffix, since XML may be in an encoding that text.py would refuse.
    if suffix in (".graphml", ".gexf"):
        return "xml"
    start = text.read_start(path).lstrip()
    if start.startswith(("<?xml", "<graphml", "<gexf", "<!")):
        return "xml"
    if is_matrix_market(path):
        return "market"
    if suffix == ".gml" or gml.GRAPH_START.search(start):
        return "gml"
    if pajek.VERTICES_LINE.search(start):
        return "pajek"
    if suffix == ".json":
        raise InputError(f"{path}: JSON is not read; save the graph as an edge list or as GraphML")
    return "edges"


def _read_karate_club(path: Path, weighted: bool) -> Arcs:
    import networkx as nx

    graph = nx.karate_club_graph()
    return build_arcs(path, graph.nodes, graph.edges(data=True), directed=False, weighted=weighted)


def _read_matrix_market(path: Path, weighted: bool) -> Arcs:
    matrix = read_matrix_market(path, limits.NODES)
    keep = matrix.values != 0
    # The file lists one triangle of a symmetric matrix, and SciPy has added the other. Keep only
    # one, or every edge would be reported as repeated.
    if matrix.is_mirrored:
        keep &= matrix.rows >= matrix.cols
    weights = matrix.values[keep] if weighted and not matrix.is_pattern else None
    return Arcs(cells.numbered(matrix.height, 1), matrix.rows[keep], matrix.cols[keep], weights)


def _simplify(arcs: Arcs, path: Path) -> Graph:
    n = len(arcs.names)
    limits.require(path, n, limits.NODES, "nodes")
    keep, dropping_notes = _select_arcs(arcs, path)
    pairs, weights, merging_notes = _merge_arcs(arcs, keep)
    # `_merge_arcs` codes the pair of nodes i < j as the one number i·n + j.
    lower_ends = (pairs // n).astype(np.int32)
    higher_ends = (pairs % n).astype(np.int32)
    upper = sparse.csr_array((weights, (lower_ends, higher_ends)), shape=(n, n))
    first_edge = f"The first edge is {_describe_arc(arcs, 0)}."
    notes = [first_edge, *arcs.notes, *dropping_notes, *merging_notes]
    return Graph(arcs.names, upper + upper.T, arcs.attributes, notes)


def _describe_arc(arcs: Arcs, index: int) -> str:
    source = quoted(arcs.names[arcs.sources[index]])
    target = quoted(arcs.names[arcs.targets[index]])
    if arcs.weights is None:
        return f"from {source} to {target}"
    return f"from {source} to {target} with the weight {arcs.weights[index]:g}"


def _select_arcs(arcs: Arcs, path: Path) -> tuple[np.ndarray, list[str]]:
    """Mark the arcs that are not loops and have a positive weight. Return notes on the others."""
    notes = []
    keep = arcs.sources != arcs.targets
    loop_count = int((~keep).sum())
    if loop_count:
        notes.append(f"Dropped {counted(loop_count, 'loop')}.")
    if arcs.weights is not None:
        is_invalid = keep & ~(np.isfinite(arcs.weights) & (arcs.weights >= 0))
        if is_invalid.any():
            raise InputError(
                f"{path} has an edge {_describe_arc(arcs, int(is_invalid.argmax()))}, but "
                "weights must be finite and not negative; --unweighted ignores them"
            )
        zero_count = int((keep & (arcs.weights == 0)).sum())
        if zero_count:
            notes.append(f"Dropped {counted(zero_count, 'edge')} of weight 0.")
        keep &= arcs.weights > 0
    if not keep.any():
        detail = ", only loops" if loop_count else ""
        raise InputError(f"{path}: the graph has no edges{detail}")
    return keep, notes


def _merge_arcs(arcs: Arcs, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Merge the arcs between each pair of nodes into one edge, which keeps the largest weight.

    Return the pairs, their weights, and notes. The pair i < j is coded as the number i·n + j.
    """
    n = len(arcs.names)
    sources, targets = arcs.sources[keep], arcs.targets[keep]
    pairs = np.minimum(sources, targets).astype(np.int64) * n + np.maximum(sources, targets)
    # Sorting puts the arcs of each pair in one run, which `reduceat` then reduces to one value.
    order = np.argsort(pairs)
    pairs = pairs[order]
    differs_from_previous = np.r_[True, pairs[1:] != pairs[:-1]]
    run_starts = np.flatnonzero(differs_from_previous)
    edge_count = len(run_starts)
    is_forward = (sources < targets)[order]
    has_forward = np.logical_or.reduceat(is_forward, run_starts)
    has_backward = np.logical_or.reduceat(~is_forward, run_starts)
    two_way_count = np.sum(has_forward & has_backward)

    notes = []
    weights = np.ones(edge_count)
    # Weights that are all equal say nothing, and are replaced by 1.
    if arcs.weights is not None and np.ptp(arcs.weights[keep]) > 0:
        weights = np.maximum.reduceat(arcs.weights[keep][order], run_starts)
        span = f"{weights.min():g} to {weights.max():g}"
        notes.append(f"Used the edge weights ({span}); --unweighted ignores them.")
    # Direction matters if the file declares it, or lists only some of its edges both ways. Listing
    # all edges both ways, or all one way, is just how undirected graphs are written.
    if arcs.directed or 0 < two_way_count < edge_count:
        notes.append("Ignored direction: an arc either way is an edge.")
    repeat_count = len(pairs) - edge_count
    if repeat_count:
        note = f"Merged {counted(repeat_count, 'repeated edge')}"
        if two_way_count:
            note += f" ({two_way_count:,} in the reverse direction)"
        if np.ptp(weights) > 0:
            note += "; each pair keeps its largest weight"
        notes.append(f"{note}.")
    return pairs[run_starts], weights, notes
