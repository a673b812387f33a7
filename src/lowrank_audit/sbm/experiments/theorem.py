"""The experiments behind the claims on Theorem 1.1, which says when recovery is exact.

`growing_k` lets the number of clusters grow with n. `constant` crosses the threshold of recovery,
to find how large the theorem's unspecified constant C must be.

The simulate stage calls them, and claims/main_result.py judges their trials. The keywords `**cell`
are the model's parameters: n vertices in k clusters, with edge probability p inside a cluster and q
across. Algorithm 1 is the paper's vanilla SVD. `mst` and `threshold` are our two ways to cluster
its embedding (algorithm.py), and glossary.py explains the other measurements.
"""

from typing import Any

from lowrank_audit.paper import Rows, Trial, experiment
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.experiments.common import Graph, graph_cost


@experiment(cost=graph_cost)
def growing_k(trial: Trial, **cell: Any) -> Rows:
    """Run Algorithm 1, and measure the distances and the error that its proof bounds.

    `inside` is the largest distance between two embedded vertices of one cluster, and `across` the
    smallest between two clusters. `error` is the largest distance from an embedded vertex to its
    column of the mean adjacency matrix. `separation` is (p − q)√(n/k), the unit of all three.
    """
    graph = Graph.draw(trial.rng(**cell), **cell)
    inside, across = graph.extreme_distances()
    return {
        "mst": graph.recovered("mst"),
        "threshold": graph.recovered("threshold"),
        "inside": inside,
        "across": across,
        "error": graph.largest_error(),
        "separation": quantities.separation(**cell),
    }


@experiment(cost=graph_cost)
def constant(trial: Trial, **cell: Any) -> Rows:
    """Record whether cutting the minimum spanning tree recovers the clusters."""
    graph = Graph.draw(trial.rng(**cell), **cell)
    return {"mst": graph.recovered("mst")}
