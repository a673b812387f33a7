"""The block probabilities at a given multiple of the information limit."""

import math


def probability_at(signal: float, n: int, k: int, q_over_p: float) -> float:
    """The p at which (√p − √q)² n / (k log n) equals `signal`. It may exceed 1.

    >>> round(probability_at(1, 1000, 2, 0.25), 4)
    0.0553
    """
    return signal * k * math.log(n) / (n * (1 - math.sqrt(q_over_p)) ** 2)
