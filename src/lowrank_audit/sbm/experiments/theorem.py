"""Theorem 1.1: recovery as k grows with n, and the constant that its condition needs."""

from typing import Any

import numpy as np

from lowrank_audit.paper import Rows, Trial, experiment
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.experiments.common import Graph, graph_cost


@experiment(cost=graph_cost)
def growing_k(trial: Trial, **setting: Any) -> Rows:
    """Algorithm 1 in the paper's model, with the distances and errors that its proof bounds."""
    graph = Graph.draw(trial.rng(**setting), **setting)
    noise, deviation = graph.noise_terms(), graph.deviation_terms()
    inside, across = graph.extreme_distances()
    return {
        "mst": graph.recovered("mst"),
        "threshold": graph.recovered("threshold"),
        "inside": inside,
        "across": across,
        "error": np.hypot(noise, deviation).max(),  # the two terms are orthogonal
        "separation": quantities.separation(**setting),
    }


@experiment(cost=graph_cost)
def constant(trial: Trial, **setting: Any) -> Rows:
    """Whether the spanning tree returns the partition, on both sides of where it starts to."""
    return {"mst": Graph.draw(trial.rng(**setting), **setting).recovered("mst")}
