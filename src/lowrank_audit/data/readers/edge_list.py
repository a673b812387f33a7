"""Read a graph from a text table, for `graphs`.

The table is an edge list (CSV, or as networkx or the SNAP and KONECT collections write it) or an
adjacency matrix.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.data.readers.arcs import Arcs, build_arcs
from lowrank_audit.data.readers.grid import read_grid
from lowrank_audit.data.readers.headers import PREAMBLE_ROWS, find_known_header
from lowrank_audit.data.readers.records import Records, read_records
from lowrank_audit.data.readers.roles import EDGE_ROLES, SOURCE, TARGET
from lowrank_audit.data.readers.sheet import Sheet, read_sheet, release_memory

NETWORKX_LINE = re.compile(r"^\S+ \S+ \{.*\}\s*$", re.MULTILINE)  # such as `a b {'weight': 2}`
# KONECT's first line says whether the graph is undirected, directed or bipartite.
KONECT_LINE = re.compile(r"%\s*(sym|asym|bip)\b")
WIDEST_EDGE_LIST = 8  # With more columns, a table is more likely an adjacency matrix.


def read_edge_list(path: Path, weighted: bool, columns: Sequence[str]) -> Arcs:
    """Read the graph. `columns` is the value of --columns, and --unweighted clears `weighted`."""
    start = text.read_start(path)
    if NETWORKX_LINE.search(start):
        return _read_networkx_edge_list(path, weighted)
    konect_line = KONECT_LINE.match(start)
    konect_kind = konect_line[1] if konect_line else None

    sheet = read_sheet(path)
    if not columns and not konect_kind:
        matrix_arcs = _read_adjacency_matrix(sheet, weighted)
        if matrix_arcs is not None:
            return matrix_arcs

    roles = EDGE_ROLES if weighted or len(columns) > 2 else (SOURCE, TARGET)
    records = read_records(sheet, roles, columns)
    # The text of a large file takes far more memory than the integer codes that replace its names,
    # so each copy of the text is freed as soon as it is not needed.
    del sheet
    release_memory()
    names, (sources, targets) = records.encode_names("source", "target")
    weights = _parse_weights(records) if weighted and "weight" in records.columns else None
    records.columns.clear()
    release_memory()

    # KONECT numbers each side of a bipartite graph from 1, so source 1 and target 1 are different
    # nodes, and need different names.
    if konect_kind == "bip":
        left, sources = np.unique(sources, return_inverse=True)
        right, targets = np.unique(targets, return_inverse=True)
        names = pd.Index("left " + names[left]).append("right " + names[right])
        targets += len(left)
        records.notes.append(
            "The graph is bipartite; its nodes are named 'left 1', 'right 1' and so on."
        )
    directed = konect_kind == "asym"
    return Arcs(names, sources, targets, weights, directed, notes=records.notes)


def _parse_weights(records: Records) -> np.ndarray:
    advice = "--unweighted ignores weights"
    try:
        weights = records.parse_numbers("weight")
    except InputError as error:
        raise InputError(f"{error}; {advice}") from error
    is_invalid = np.isnan(weights) | (weights < 0)
    if is_invalid.any():
        problem = "the weight is missing or negative"
        raise records.error(int(is_invalid.argmax()), f"{problem}; {advice}")
    return weights


def _read_adjacency_matrix(sheet: Sheet, weighted: bool) -> Arcs | None:
    """Read the sheet as an adjacency matrix, or return None if it could as well list edges."""
    width = sheet.widths.max()
    # A square matrix has about as many rows as columns, plus any lines of titles above it.
    is_too_long = len(sheet) > 2 * width + PREAMBLE_ROWS
    if width < 3 or is_too_long or find_known_header(sheet, EDGE_ROLES) is not None:
        return None
    try:
        grid = read_grid(sheet, square=True)
    except InputError:
        # A wide or nearly square table was meant as a matrix, so its fault is the one to report.
        is_nearly_square = width > 4 and abs(len(sheet) - width) <= 1
        if width > WIDEST_EDGE_LIST or is_nearly_square:
            raise
        return None

    matrix = np.nan_to_num(grid.values)  # An empty cell is read as NaN, and means no edge.
    diagonal = np.diag(matrix)
    # A list of three weighted edges is also a square table. So the table is taken for a matrix only
    # if it shows at least two of these signs of one.
    signs_of_matrix = [
        np.all(diagonal == 0) or np.all(diagonal == 1),
        np.allclose(matrix, matrix.T),
        np.isin(matrix, (0, 1)).all(),
        width > 3,
        width > WIDEST_EDGE_LIST,
    ]
    if len([sign for sign in signs_of_matrix if sign]) < 2:
        return None

    is_symmetric = np.array_equal(matrix, matrix.T)
    sources, targets = np.nonzero(np.triu(matrix) if is_symmetric else matrix)
    weights = matrix[sources, targets] if weighted else None
    notes = [*grid.notes, "Read a square table of weights, not distances: larger is closer."]
    return Arcs(grid.row_names, sources, targets, weights, notes=notes)


def _read_networkx_edge_list(path: Path, weighted: bool) -> Arcs:
    import networkx as nx

    # Comments are dropped here, because networkx would also cut a name at a `#`.
    all_lines = text.read_lines(path, limits.MARKUP_BYTES)
    lines = (line for line in all_lines if not line.startswith("# "))
    try:
        graph = nx.parse_edgelist(lines, comments=None, create_using=nx.MultiDiGraph)
    except TypeError as error:
        raise InputError(f"{path} is not a networkx edge list: {str(error)[:200]!r}") from error
    return build_arcs(path, graph.nodes, graph.edges(data=True), directed=False, weighted=weighted)
