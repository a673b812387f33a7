"""Bracketing one trial's threshold. A bracket that reaches 0 or infinity is censored."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Bracket(NamedTuple):
    low: float
    high: float


def bisect(is_above: Callable[[float], bool], low: float, high: float, halvings: int) -> Bracket:
    """Halve [low, high] on a log scale. An end is tried only if every probe points to it.

    >>> bisect(lambda x: x > 3, 1, 16, 2)
    Bracket(low=2.0, high=4.0)
    >>> bisect(lambda x: x > 30, 1, 16, 2)
    Bracket(low=16, high=inf)
    """
    left, right = low, high
    for _ in range(halvings):
        middle = math.sqrt(left * right)
        left, right = (left, middle) if is_above(middle) else (middle, right)
    if left == low and is_above(low):
        return Bracket(0.0, low)
    if right == high and not is_above(high):
        return Bracket(high, math.inf)
    return Bracket(left, right)


def on_ladder(rungs: Sequence[float], successes: int) -> Bracket:
    """Where success gives way to failure on rising rungs, had the successes all come first.

    Counting them, as Spearman and Kärber do, keeps one stray result from deciding the bracket.

    >>> on_ladder([1, 2, 4], 2), on_ladder([1, 2, 4], 0)
    (Bracket(low=2, high=4), Bracket(low=0.0, high=1))
    """
    ends = [0.0, *rungs, math.inf]
    return Bracket(ends[successes], ends[successes + 1])
