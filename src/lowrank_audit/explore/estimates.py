"""An estimate with its confidence interval, and how the studies' answers put numbers in words.

Each study in `explore/` asks a question, and its *answer* is a short text written from the results.
`laws.py`, `validation.py` and the modules in `tables/` use this module. `numerals.in_study` rounds
a number for those answers.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from lowrank_audit.paper import numerals

CANNOT_TELL = "these sizes cannot tell"
LARGEST_EXPONENT = 700  # A little above this, math.exp overflows.


class Estimate(NamedTuple):
    """A value and its confidence interval. All three are NaN if it could not be measured."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "not measured"
        value, low, high = map(numerals.in_study, self)
        return f"{value} ({low} to {high})"

    def against(self, value: float, name: str) -> str:
        """In words, where the interval lies relative to `value`, which the text calls `name`.

        >>> Estimate(1, 0.5, 1.5).against(6, "the theorem's 6")
        "below the theorem's 6"
        >>> Estimate().against(6, "6")
        'which these sizes cannot tell from 6'
        """
        if self.high < value:
            return f"below {name}"
        if self.low > value:
            return f"above {name}"
        return f"which {CANNOT_TELL} from {name}"


def exponential(logarithms: Iterable[float]) -> Estimate:
    """The estimate whose value, low end and high end have these logarithms."""
    values = [math.inf if value > LARGEST_EXPONENT else math.exp(value) for value in logarithms]
    return Estimate(*values)


def span(values: pd.Series) -> str:
    """The range of the values, in words.

    >>> span(pd.Series([2.0, math.nan, 0.5]))
    '0.5 to 2'
    """
    return f"{numerals.in_study(values.min())} to {numerals.in_study(values.max())}"
