"""Declaring an experiment: a function from one cell and one trial to rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.seeds import stream

# Column name to a value or an array of values. Single values repeat down the arrays.
Rows = Mapping[str, Any]


class Cost(NamedTuple):
    """A rough guide to one trial on one core. It sizes jobs and enforces the limits."""

    seconds: float
    megabytes: float = 0.0


@dataclass(frozen=True)
class Trial:
    seed: int
    experiment: str
    number: int

    def rng(self, **problem: object) -> np.random.Generator:
        """This trial's random stream. Cells that name the same problem get the same draws."""
        return stream(self.seed, self.experiment, problem, self.number)


@dataclass(frozen=True)
class Experiment:
    function: Callable[..., Rows]
    cost: Callable[..., Cost]
    side_by_side: str | None

    @property
    def paper(self) -> str:
        return self.function.__module__.split(".")[1]

    @property
    def explore(self) -> bool:
        """Whether it is outside the main job."""
        return self.paper == "explore"

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def id(self) -> str:
        return f"{self.paper}/{self.name}"

    def arguments(self, cells: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """One call's keywords: a cell's own, with the side-by-side values of all as a list."""
        axis = self.side_by_side
        return {**cells[0], **({axis: [cell[axis] for cell in cells]} if axis else {})}

    def run(
        self, seed: int, cells: Sequence[Mapping[str, Any]], trial: int
    ) -> Iterator[dict[str, np.ndarray]]:
        """One trial's columns for each of `cells`, which differ only in the side-by-side value."""
        with np.errstate(all="ignore"):  # a trial that diverges is a result
            rows = self.function(Trial(seed, self.id, trial), **self.arguments(cells))
        arrays = np.broadcast_arrays(*map(np.atleast_1d, rows.values()))
        if arrays[0].ndim != 1 or not len(arrays[0]):
            raise ValueError(f"{self.id} must return at least one row, as flat columns")
        size = len(arrays[0]) // len(cells)
        for index in range(len(cells)):
            part = slice(index * size, (index + 1) * size)
            yield {name: array[part] for name, array in zip(rows, arrays, strict=True)}


def experiment(
    cost: Callable[..., Cost], side_by_side: str | None = None
) -> Callable[[Callable[..., Rows]], Experiment]:
    """Declare `function(trial, **cell) -> Rows`. Its cells come from config.PAPER.FUNCTION.

    `cost` takes the same keywords. With `side_by_side`, that one argument arrives as a list, and
    the function returns equally many rows for each of its values, in order; no value's rows may
    depend on the others.
    """
    return lambda function: Experiment(function, cost, side_by_side)
