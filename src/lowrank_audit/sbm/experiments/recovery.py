"""Algorithm 1 from end to end: how often it recovers, and what one run looks like."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.experiments.common import Graph, dense_cost, graph_cost

BINS = 80
METHODS = ("mst", "threshold", "kmeans")
OUTCOMES = (*METHODS, "clear_cut")


def _recovery_cost(first_trials: int | None = None, **cell: Any) -> Cost:
    seconds, megabytes = graph_cost(**cell, products=60)
    return Cost(seconds * (0.5 if first_trials else 1), megabytes)


@experiment(cost=_recovery_cost, added={"first_trials": None}, skipped="skipped")
def recovery(trial: Trial, plane: str, first_trials: int | None = None, **setting: Any) -> Rows:
    """Whether each method returns the planted partition. `plane` only says where it is drawn.

    A setting stops after `first_trials` graphs if they agree on every outcome. Those graphs follow
    from the seed alone, so every job that has a share of the setting decides alike.
    """
    if first_trials and trial.number >= first_trials:
        first = [_graph(replace(trial, number=i), **setting) for i in range(first_trials)]
        if all(graph[name] == first[0][name] for graph in first for name in OUTCOMES):
            return first[0] | {"skipped": True}
    return _graph(trial, **setting) | {"skipped": False}


@lru_cache(maxsize=4096)  # a setting's later trials all look at its first ones
def _graph(trial: Trial, **setting: Any) -> dict[str, Any]:
    graph = Graph.draw(trial.rng(**setting), **setting)
    found = {method: graph.recovered(method) for method in METHODS}
    inside, across = graph.extreme_distances()
    delta = quantities.delta(*graph.setting)
    clear_cut = inside <= delta / 4 and across >= delta
    return found | {"clear_cut": clear_cut, "inside": inside, "across": across}


@experiment(cost=dense_cost)
def example(trial: Trial, **setting: Any) -> Rows:
    """One graph as rows (part, x, y): its points, its distance histograms and its spectrum."""
    graph = Graph.draw(trial.rng(**setting), **setting)
    points, delta = graph.embedding.points, quantities.delta(*graph.setting)
    shown = points[:, 1:3] if graph.k > 2 else points  # the first coordinate is nearly constant
    parts = [{"part": "vertex", "x": shown[:, 0], "y": shown[:, 1], "cluster": graph.labels}]
    distances = pdist(points) / delta
    inside = pdist(graph.labels[:, None]) == 0
    edges = np.histogram_bin_edges(distances, BINS, (0, max(distances.max(), 1)))
    for part, chosen in (("inside", inside), ("across", ~inside)):
        counts = np.histogram(distances[chosen], edges)[0]
        parts.append({"part": part, "x": (edges[1:] + edges[:-1]) / 2, "y": counts})
    polynomial = graph.polynomial
    for part, values in (
        ("eigenvalue", np.linalg.eigvalsh(graph.adjacency.toarray())[::-1]),
        ("mean eigenvalue", graph.mean_eigenpairs[0]),
    ):
        parts.append({"part": part, "x": values, "y": polynomial.phi(values)})
    rows = pd.concat([pd.DataFrame({"cluster": -1} | part) for part in parts])
    return {name: rows[name].to_numpy() for name in ("part", "x", "y", "cluster")} | {
        "recovered": graph.recovered("mst"),
        "clear_cut": graph.clear_cut(),
        "lambda1": polynomial.lambda1,
        "mu": polynomial.mu,
        "r": polynomial.r,
    }
