"""A graph as its file lists it, with any directions, repeated edges and loops.

The reader of each graph format returns `Arcs`, which graphs.py turns into a simple graph.

An *arc* is one listed edge, from its source to its target. *Notes* are sentences for the user on
how the file was read.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted

Attributes = Mapping[str, Any]
Edge = tuple[Hashable, Hashable, Attributes]  # the source's id, the target's id, and attributes


@dataclass(frozen=True)
class Arcs:
    """Arc a goes from the node `names[sources[a]]` to the node `names[targets[a]]`."""

    names: pd.Index
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    directed: bool = False  # True only if the file declares it
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)  # text, with a row for each node
    notes: list[str] = field(default_factory=list)


def build_arcs(
    path: Path,
    nodes: Mapping[Any, Attributes],
    edges: Iterable[Edge],
    directed: bool,
    weighted: bool,
) -> Arcs:
    """Build the arrays from nodes and edges in the form that networkx gives them."""
    ids = pd.Index([str(node) for node in nodes], dtype=str)
    attributes = pd.DataFrame([_as_text(values) for values in nodes.values()]).assign(id=ids)
    names, notes = _choose_names(ids, attributes)

    position = {node: index for index, node in enumerate(nodes)}
    ends = []
    weights = []
    weighted_count = 0
    for source, target, edge_attributes in edges:
        if source not in position or target not in position:
            raise _edge_error(path, source, target, "ends at a node that the file does not list")
        ends.append((position[source], position[target]))
        weight = _find_weight(edge_attributes) if weighted else None
        if weight is None:
            weights.append(1.0)
            continue
        weighted_count += 1
        try:
            weights.append(float(weight))
        except (TypeError, ValueError) as error:
            problem = f"has the weight {quoted(weight)}, which is not a number"
            advice = "--unweighted ignores weights"
            raise _edge_error(path, source, target, f"{problem}; {advice}") from error

    if 0 < weighted_count < len(ends):
        notes.append(f"{len(ends) - weighted_count:,} of the edges have no weight, and count as 1.")
    # The reshape gives the array its two columns even if there are no edges.
    sources, targets = np.array(ends, np.int32).reshape(-1, 2).T
    weight_array = np.array(weights) if weighted_count else None
    return Arcs(names, sources, targets, weight_array, directed, attributes, notes)


def _as_text(attributes: Attributes) -> dict[str, str]:
    return {key: str(value) for key, value in attributes.items() if value is not None}


def _choose_names(ids: pd.Index, attributes: pd.DataFrame) -> tuple[pd.Index, list[str]]:
    """Return the nodes' names, and any note on the choice.

    The names are the attribute `label` or `name` if every node has a different one, and otherwise
    the ids.
    """
    key = next((key for key in attributes if key.casefold() in ("label", "name")), None)
    if key is None:
        return ids, []
    labels = attributes[key].fillna("")
    if labels.is_unique and labels.ne("").all():
        return pd.Index(labels).rename(None), []
    return ids, [f"The nodes' {key}s are not all distinct, so nodes go by their ids."]


def _find_weight(attributes: Attributes) -> Any:
    by_lower_case = {str(key).casefold(): value for key, value in attributes.items()}
    return by_lower_case.get("weight", by_lower_case.get("value"))


def _edge_error(path: Path, source: Hashable, target: Hashable, problem: str) -> InputError:
    return InputError(f"{path}: the edge from {quoted(source)} to {quoted(target)} {problem}")
