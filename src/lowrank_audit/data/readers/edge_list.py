"""Edge lists: CSV, TSV, SNAP, KONECT, and what networkx writes."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells, text
from lowrank_audit.data.readers.arcs import Arcs, from_objects
from lowrank_audit.data.readers.grid import Grid, read_grid, release_memory
from lowrank_audit.data.readers.records import Role, named_header, read_records
from lowrank_audit.errors import InputError

ROLES = (
    Role("source", r"(from|src|source|start|origin|sender)(node)? [a-z]{2,}1 node[a_] u i row"),
    Role(
        "target", r"(to|dst|dest|destination|target|end|receiver)(node)? [a-z]{2,}2 nodeb v j col"
    ),
    Role("weight", r"weights? value count strength w", optional=True),
)
WITH_DICTIONARY = re.compile(r"^\S+ \S+ \{.*\}$", re.MULTILINE)
UNIX_TIMES = (1e8, 5e9)


def read_edge_list(path: Path, weighted: bool, columns: Sequence[str]) -> Arcs:
    opening = text.opening(path)
    if WITH_DICTIONARY.search(opening):
        return _read_with_dictionaries(path, weighted)
    grid = read_grid(path)
    if not columns and _is_square(grid):
        raise InputError(
            f"{path} is a square table. If it is an adjacency matrix, save it as an edge list or "
            "as Matrix Market; if it lists edges, choose their columns with --columns"
        )
    records = read_records(grid, ROLES if weighted or len(columns) > 2 else ROLES[:2], columns)
    del grid
    release_memory()
    names, (sources, targets) = records.names("source", "target")
    notes, weights = records.notes, None
    if weighted and "weight" in records.columns:
        try:
            weights = records.numbers("weight")
            if (wrong := ~(weights >= 0)).any():
                raise records.error(int(wrong.argmax()), "the weight is missing or negative")
        except InputError as error:
            raise InputError(f"{error}; --unweighted ignores weights") from error
        if not columns and UNIX_TIMES[0] < weights.min() <= weights.max() < UNIX_TIMES[1]:
            notes.append("The third column looks like times, not weights; --columns 1,2,3 uses it.")
            weights = None
    records.columns.clear()
    release_memory()
    if re.match(r"%\s*bip\b", opening):  # KONECT numbers the two sides apart, each from 1
        left, sources = np.unique(sources, return_inverse=True)
        right, targets = np.unique(targets, return_inverse=True)
        names = pd.Index("left " + names[left]).append("right " + names[right])
        targets += len(left)
        notes.append(
            "The graph is bipartite, so its nodes are named 'left 1', 'right 1' and so on."
        )
    directed = re.match(r"%\s*asym\b", opening) is not None
    return Arcs(names, sources, targets, weights, directed, notes=notes)


def _is_square(grid: Grid) -> bool:
    """Whether the table is more likely an adjacency matrix than a list of a few edges."""
    if len(grid) != grid.widths.max() or named_header(grid, ROLES) is not None:
        return False
    return len(grid) > 4 or (len(grid) > 2 and all(cells.matching(grid.cells, r"[01](\.0*)?")))


def _read_with_dictionaries(path: Path, weighted: bool) -> Arcs:
    import networkx as nx

    try:
        graph = nx.parse_edgelist(
            (line for line in text.lines(path, limits.MARKUP_BYTES) if not line.startswith("# ")),
            comments=None,
            create_using=nx.MultiDiGraph,
        )
    except TypeError as error:
        raise InputError(f"{path} is not a networkx edge list: {str(error)[:200]!r}") from error
    return from_objects(path, graph.nodes, graph.edges(data=True), False, weighted)
