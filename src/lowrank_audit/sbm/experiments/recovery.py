"""Experiments that run Algorithm 1 from end to end, for the figures.

`recovery` measures how often each clustering method recovers the true clusters exactly. `example`
records one run in detail, for the embedding and spectrum figures.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm.experiments.common import Graph, dense_cost, graph_cost

HISTOGRAM_BINS = 80
METHODS = ("mst", "threshold", "kmeans")
OUTCOMES = (*METHODS, "clear_cut")


def _recovery_cost(first_trials: int | None = None, **cell: Any) -> Cost:
    seconds, megabytes = graph_cost(**cell, products=60)
    if first_trials:
        seconds /= 2  # Many cells stop early, and their later trials cost nothing.
    return Cost(seconds, megabytes)


@experiment(cost=_recovery_cost, skipped="skipped")
def recovery(trial: Trial, plane: str, first_trials: int | None = None, **setting: Any) -> Rows:
    """Record whether each method recovers the clusters. `plane` only names the figure's grid.

    If a setting's `first_trials` graphs agree on every outcome, its later trials are skipped. Those
    graphs depend only on the seed, so jobs that share a setting all make the same decision.
    """
    if first_trials and trial.number >= first_trials:
        first_rows = [_run_trial(replace(trial, number=i), **setting) for i in range(first_trials)]
        if _all_agree(first_rows):
            # A skipped row still needs every column, so it holds placeholder values.
            return first_rows[0] | {"skipped": True}
    return _run_trial(trial, **setting) | {"skipped": False}


def _all_agree(rows: list[dict[str, Any]]) -> bool:
    return all(row[outcome] == rows[0][outcome] for row in rows for outcome in OUTCOMES)


# This is cached because each later trial of a setting looks at the first ones again.
@lru_cache(maxsize=4096)
def _run_trial(trial: Trial, **setting: Any) -> dict[str, Any]:
    graph = Graph.draw(trial.rng(**setting), **setting)
    recovered = {method: graph.recovered(method) for method in METHODS}
    inside, across = graph.extreme_distances()
    clear_cut = inside <= graph.delta / 4 and across >= graph.delta
    return recovered | {"clear_cut": clear_cut, "inside": inside, "across": across}


def _part(name: str, x: np.ndarray, y: np.ndarray, cluster: np.ndarray | int = -1) -> pd.DataFrame:
    """Make the rows of one part of `example`'s table. Only vertices have a cluster."""
    return pd.DataFrame({"part": name, "x": x, "y": y, "cluster": cluster})


def _vertex_part(graph: Graph) -> pd.DataFrame:
    """Give two coordinates of each embedded vertex."""
    points = graph.embedding.points
    if graph.k > 2:
        points = points[:, 1:]  # The first coordinate is nearly constant.
    return _part("vertex", points[:, 0], points[:, 1], graph.labels)


def _histogram_parts(graph: Graph) -> list[pd.DataFrame]:
    """Give histograms of distance / Δ, for the pairs inside clusters and for those across."""
    distances = pdist(graph.embedding.points) / graph.delta
    same_cluster = pdist(graph.labels[:, None]) == 0
    edges = np.histogram_bin_edges(distances, HISTOGRAM_BINS, range=(0, max(distances.max(), 1)))
    middles = (edges[1:] + edges[:-1]) / 2
    inside, _ = np.histogram(distances[same_cluster], edges)
    across, _ = np.histogram(distances[~same_cluster], edges)
    return [_part("inside", middles, inside), _part("across", middles, across)]


def _spectrum_parts(graph: Graph) -> list[pd.DataFrame]:
    """Give the eigenvalues of the graph and of its mean, each with the polynomial φ's value."""
    values = np.linalg.eigvalsh(graph.adjacency.toarray())[::-1]
    mean_values, _ = graph.mean_eigenpairs
    return [
        _part("eigenvalue", values, graph.polynomial.phi(values)),
        _part("mean eigenvalue", mean_values, graph.polynomial.phi(mean_values)),
    ]


@experiment(cost=dense_cost)
def example(trial: Trial, **setting: Any) -> Rows:
    """One graph as rows (part, x, y): its points, its distance histograms and its spectrum."""
    graph = Graph.draw(trial.rng(**setting), **setting)
    rows = pd.concat([_vertex_part(graph), *_histogram_parts(graph), *_spectrum_parts(graph)])
    columns = {name: rows[name].to_numpy() for name in rows.columns}
    return columns | {
        "recovered": graph.recovered("mst"),
        "clear_cut": graph.clear_cut(),
        "lambda1": graph.polynomial.lambda1,
        "mu": graph.polynomial.mu,
        "r": graph.polynomial.r,
    }
