"""The experiments behind the claims on Theorem 1.1, which says when recovery is exact.

`growing_k` lets the number of clusters grow with n. `constant` crosses the threshold of recovery,
to find how large the theorem's unspecified constant C must be.
"""

from typing import Any

from lowrank_audit.paper import Rows, Trial, experiment
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.experiments.common import Graph, graph_cost


@experiment(cost=graph_cost)
def growing_k(trial: Trial, **setting: Any) -> Rows:
    """Run Algorithm 1, and measure the distances and the error that its proof bounds."""
    graph = Graph.draw(trial.rng(**setting), **setting)
    inside, across = graph.extreme_distances()
    return {
        "mst": graph.recovered("mst"),
        "threshold": graph.recovered("threshold"),
        "inside": inside,
        "across": across,
        "error": graph.largest_error(),
        "separation": quantities.separation(**setting),
    }


@experiment(cost=graph_cost)
def constant(trial: Trial, **setting: Any) -> Rows:
    """Record whether cutting the minimum spanning tree recovers the clusters."""
    graph = Graph.draw(trial.rng(**setting), **setting)
    return {"mst": graph.recovered("mst")}
