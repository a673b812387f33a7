"""Is the log⁶n real? Bisection on p, at a fixed q/p, for exact recovery by Algorithm 1."""

import math

from lowrank_audit.explore.search import bisect
from lowrank_audit.explore.strength import probability_at
from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm.algorithm import cluster_points, embed
from lowrank_audit.sbm.model import sample_sbm
from lowrank_audit.sbm.partitions import same_partition


def _range(n: int, k: int, q_over_p: float, search: list[float]) -> tuple[float, float]:
    """`search` is in multiples of the information limit."""
    low, high = (probability_at(signal, n, k, q_over_p) for signal in search)
    return low, min(high, 1.0)


def _cost(n: int, k: int, q_over_p: float, search: list[float], halvings: int) -> Cost:
    low, high = _range(n, k, q_over_p, search)
    pairs = n * n * (1 + (k - 1) * q_over_p) / k
    probe = 0.004 + 6e-8 * pairs * math.sqrt(low * high) + 7e-7 * n * k
    return Cost(halvings * probe, 30e-6 * pairs * high + 1e-4 * n * (k + 10))


@experiment(cost=_cost)
def log_factor(
    trial: Trial, n: int, k: int, q_over_p: float, search: list[float], halvings: int
) -> Rows:
    """The bracket of the p from which the spanning tree's cut is the true partition."""

    def recovers(p: float) -> bool:
        rng = trial.rng(n=n, k=k, p=f"{p:.9g}")  # the last digits of a logarithm vary by platform
        adjacency, labels = sample_sbm(n, k, p, p * q_over_p, rng)
        return same_partition(cluster_points(embed(adjacency, k, rng).points, k, "mst"), labels)

    return bisect(recovers, *_range(n, k, q_over_p, search), halvings)._asdict()
