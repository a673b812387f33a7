"""Simulation for the study "Is the log⁶n real?", about Mao and Zhang's Theorem 1.1.

That theorem's condition for recovering the clusters has a term in log⁶n, and the study asks whether
the algorithm needs it. A trial bisects on the edge probability p, at a fixed q/p, for the
threshold from which their Algorithm 1 recovers the clusters exactly. `tables/log_factor.py` fits a
power law to the results.

Algorithm 1 embeds the vertices by the adjacency matrix's top eigenvectors, and we cluster the
points by cutting their minimum spanning tree. The graph has n vertices in k clusters. An edge has
the probability p inside a cluster and q across two, and `q_over_p` is q/p. The information limit is
the least signal at which exact recovery is possible (`strength.py`).

`search` is the range that is searched, and `halvings` the number of bisections. A trial returns a
bracket: the interval from `low` to `high` that holds its threshold. If the threshold is outside the
range searched, `low` is 0 or `high` is infinite. The `simulate` stage calls the `@experiment`
function once for each trial.
"""

import math

from lowrank_audit.explore.search import bisect
from lowrank_audit.explore.strength import probability_at
from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm.algorithm import cluster_points, embed
from lowrank_audit.sbm.model import sample_sbm
from lowrank_audit.sbm.partitions import same_partition


def _range_of_p(n: int, k: int, q_over_p: float, search: list[float]) -> tuple[float, float]:
    """Convert `search`, which is in multiples of the information limit, to edge probabilities."""
    low, high = (probability_at(signal, n, k, q_over_p) for signal in search)
    return low, min(high, 1.0)


def _cost(n: int, k: int, q_over_p: float, search: list[float], halvings: int) -> Cost:
    """A rough estimate for planning. Its constants affect no result."""
    low, high = _range_of_p(n, k, q_over_p, search)
    # The expected number of non-zero entries of the adjacency matrix, divided by p.
    entries_over_p = n * n * (1 + (k - 1) * q_over_p) / k
    seconds_per_graph = 0.004 + 6e-8 * entries_over_p * math.sqrt(low * high) + 7e-7 * n * k
    megabytes = 30e-6 * entries_over_p * high + 1e-4 * n * (k + 10)
    return Cost(halvings * seconds_per_graph, megabytes)


@experiment(cost=_cost)
def log_factor(
    trial: Trial, n: int, k: int, q_over_p: float, search: list[float], halvings: int
) -> Rows:
    """Bracket the p from which cutting the minimum spanning tree gives the true clusters."""

    def recovers(p: float) -> bool:
        # The seed uses a rounded p, since the last digits of a logarithm vary by platform.
        rng = trial.rng(n=n, k=k, p=f"{p:.9g}")
        adjacency, labels = sample_sbm(n, k, p, p * q_over_p, rng)
        points = embed(adjacency, k, rng).points
        return same_partition(cluster_points(points, k, "mst"), labels)

    low, high = _range_of_p(n, k, q_over_p, search)
    return bisect(recovers, low, high, halvings)._asdict()
