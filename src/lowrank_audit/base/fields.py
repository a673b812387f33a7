"""Pydantic types for the values in a config, and base classes for its sections.

The config's own schema is built from these. Use them in a paper whose settings need validation, or
whose cells are not all combinations of its settings. A `Cell` is a dict with one value for each
setting, which an experiment receives as keyword arguments.

A number is a `Real`, `Positive`, `NonNegative`, `Probability` in (0, 1], `Fraction` in (0, 1),
`Integer`, `Count` (at least 1), `Size` (at least 8) or `HugeSize` (up to 1e100). `Axis[kind]` is a
list of distinct values of one of these types.

>>> class Means(Grid):
...     n: Axis[Size]
>>> Means(n=[10, "1e3"], trials=20).cells()
[{'n': 10}, {'n': 1000}]
"""

import itertools
import math
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from lowrank_audit.base.errors import InputError

MAX_CELLS = 20_000
# The pipeline adds these columns to tables of trials, where each setting has a column too.
RESERVED_COLUMNS = ("cell", "trial", "variant")

Cell = dict[str, Any]
T = TypeVar("T")


def _parse_number(value: Any) -> Any:
    """Convert text to a number.

    Numbers can arrive as text: YAML reads 1e-9 as text, and Snakemake passes on nested values of
    --config as text. Text that has only digits is left to pydantic, because a float would round a
    long integer.
    """
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    if isinstance(value, str) and not value.strip().isdecimal():
        try:
            return float(value)
        except ValueError:
            raise ValueError("must be a number") from None
    return value


def _require_distinct(values: list[T]) -> list[T]:
    if any(value in values[:index] for index, value in enumerate(values)):
        raise ValueError("must not repeat a value")
    return values


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _require_probability(value: float) -> float:
    if not 0 < value <= 1:
        raise ValueError("must be in (0, 1]")
    return value


Integer = Annotated[int, BeforeValidator(_parse_number)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_parse_number)]
Count = Annotated[Integer, Field(ge=1, le=10**9)]
Size = Annotated[Integer, Field(ge=8, le=10**9)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Probability = Annotated[Real, AfterValidator(_require_probability)]
Fraction = Annotated[Real, Field(gt=0, lt=1)]
HugeSize = Annotated[Real, Field(ge=3, le=1e100)]  # For evaluating formulas, not simulating.

# The values along one axis of a grid. A single value stands for a list of one.
Axis = Annotated[
    list[T],
    Field(min_length=1, max_length=1000),
    BeforeValidator(_as_list),
    AfterValidator(_require_distinct),
]


def explain(error: ValidationError, prefix: str = "") -> str:
    """A line for each bad value: its key, what is allowed, and what was given."""
    lines = []
    for problem in error.errors():
        # `loc` is the path to the bad value. Positions in lists, which are ints, are left out.
        key = ".".join(part for part in problem["loc"] if isinstance(part, str))
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
        if not key:
            lines.append(f"  {message}")
        elif isinstance(problem["input"], dict):  # A whole section is too long to repeat.
            lines.append(f"  {prefix}{key}: {message}")
        else:
            lines.append(f"  {prefix}{key}: {message} (got {problem['input']!r})")
    return "\n".join(lines)


class Section(BaseModel):
    """A part of the config: a frozen pydantic model that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, section: Any) -> Any:
        """Pydantic would refuse unknown keys too, but without listing the allowed ones."""
        if isinstance(section, dict):
            for key in section:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key {key!r}; allowed: {', '.join(cls.model_fields)}")
        return section


class Grid(Section):
    """One experiment's settings. Its cells are all combinations of the values of its lists."""

    trials: Count

    def cells(self) -> list[Cell]:
        """The keyword arguments of each cell, as plain JSON values."""
        return combinations(**self.model_dump(exclude={"trials"}))


class Once(Grid):
    """The settings of an experiment that draws nothing at random."""

    trials: Annotated[Integer, Field(ge=1, le=1)] = 1


def reserved_column_message(setting: str) -> str:
    return f"a setting cannot be called {setting!r}, since the tables use that name; rename it"


def combinations(**axes: Any) -> list[Cell]:
    """A cell for each way to take one value from each list.

    >>> combinations(n=[1, 2], p=0.5)
    [{'n': 1, 'p': 0.5}, {'n': 2, 'p': 0.5}]
    """
    for name in axes:
        if name in RESERVED_COLUMNS:
            raise InputError(reserved_column_message(name))
    lists = [value if isinstance(value, list) else [value] for value in axes.values()]
    count = math.prod(map(len, lists))
    if count > MAX_CELLS:
        raise InputError(f"a grid of {count:,} cells is over the limit of {MAX_CELLS:,}")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*lists)]
