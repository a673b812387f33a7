"""The edge probability at which a block model has a given signal strength.

The graph has n vertices in k clusters. An edge has the probability p inside a cluster and q across
two, and `q_over_p` is q/p. The signal is (√p − √q)² n / (k log n). Exact recovery of the clusters
is possible from a signal of 1, the information limit. `experiments/log_factor.py` and
`experiments/uneven.py` set their graphs by their signal, and `settings.py` checks that the
resulting p is below 1.
"""

import math


def probability_at(signal: float, n: int, k: int, q_over_p: float) -> float:
    """The p at which (√p − √q)² n / (k log n) equals `signal`. It may exceed 1.

    >>> round(probability_at(1, 1000, 2, 0.25), 4)
    0.0553
    """
    return signal * k * math.log(n) / (n * (1 - math.sqrt(q_over_p)) ** 2)
