"""A theorem's condition at one setting, and the n from which it holds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

LARGEST_N = 1e300


@dataclass(frozen=True)
class Condition:
    """`lhs relation rhs`. If the paper hides a constant in it, that constant is given a value."""

    statement: str  # where the paper has it, such as "theorem-3.1"
    name: str  # a short handle, such as "samples"
    text: str  # the inequality, for people
    lhs: float
    relation: Literal[">=", ">", "<=", "<"]
    rhs: float
    hidden_constant: bool = False

    @property
    def sides(self) -> tuple[float, float]:
        """The side that should be larger, then the other."""
        return (self.lhs, self.rhs) if self.relation[0] == ">" else (self.rhs, self.lhs)

    @property
    def met(self) -> bool:
        large, small = self.sides
        return bool(large >= small if self.relation[-1] == "=" else large > small)

    @property
    def margin(self) -> float:
        """The factor to spare: above 1 the condition holds, below 1 it falls short."""
        large, small = self.sides
        if small == 0:
            return math.inf if large > 0 else 1.0
        return float(large) / float(small)


def smallest_n(met: Callable[[float], bool], start: int = 2) -> float:
    """The n from which `met(n)` holds for good; infinity if it fails at n = 1e300.

    Conditions with powers of log n also hold trivially at tiny n, so the search comes from above.

    >>> smallest_n(lambda n: n >= math.log(n) ** 4)
    5504.0
    """
    high = LARGEST_N
    if not met(high):
        return math.inf
    while True:
        low = max(float(start), math.floor(high / (4 if high > 1e3 else 1.05)))
        if not met(low):
            break
        if low == start:
            return low
        high = low
    while low < (middle := (low + high) // 2) < high:
        low, high = (low, middle) if met(middle) else (middle, high)
    return float(high)
