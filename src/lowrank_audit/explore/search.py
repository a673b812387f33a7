"""Locating one trial's threshold, by bisection or on a fixed ladder of values.

A threshold is the value at which an algorithm turns from failing to succeeding, or the reverse. A
ladder is an increasing list of values, its rungs, each of which is tried once. The modules in
`experiments/`, and `tables/uneven.py`, call these functions.

Both ways give a bracket, an interval that holds the threshold. If the threshold is outside the
range searched, the bracket reaches 0 or infinity, and we call it censored.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Bracket(NamedTuple):
    low: float
    high: float


def bisect(is_above: Callable[[float], bool], low: float, high: float, halvings: int) -> Bracket:
    """Bracket the point from which `is_above` is true, by halving [low, high] on a log scale.

    Each call is costly, so an end of the range is tried only if every halving has moved towards it.

    >>> bisect(lambda x: x > 3, 1, 16, 2)
    Bracket(low=2.0, high=4.0)
    >>> bisect(lambda x: x > 30, 1, 16, 2)
    Bracket(low=16, high=inf)
    """
    left, right = low, high
    for _ in range(halvings):
        middle = math.sqrt(left * right)
        if is_above(middle):
            right = middle
        else:
            left = middle
    if left == low and is_above(low):
        return Bracket(0.0, low)
    if right == high and not is_above(high):
        return Bracket(high, math.inf)
    return Bracket(left, right)


def on_ladder(rungs: Sequence[float], successes: int) -> Bracket:
    """Bracket the point where success turns to failure, after one try at each increasing value.

    Only the number of successes is used, as if they had all come first. As in the Spearman–Kärber
    estimator, this keeps one stray result from deciding the bracket.

    >>> on_ladder([1, 2, 4], 2), on_ladder([1, 2, 4], 0)
    (Bracket(low=2, high=4), Bracket(low=0.0, high=1))
    """
    ends = [0.0, *rungs, math.inf]
    return Bracket(ends[successes], ends[successes + 1])
