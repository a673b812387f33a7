"""The inputs to search over, as the points of a unit cube, and where to start in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lowrank_audit.base.errors import InputError

Inputs = dict[str, Any]
MOST_NUMBERS = 10_000
# The columns by which the table of a search is known.
WITNESS, RECHECKED = "witness", "rechecked"


@dataclass(frozen=True)
class Box:
    """The range of one input of a `search`, with both ends in it.

    Parameters
    ----------
    low, high : finite numbers, which bound each entry.
    shape : by default one number. Otherwise an array's length or shape, in which a length may be
        the name of a setting, or of another input that is a whole number.
    whole : its entries are whole numbers.

    Examples
    --------
    >>> over = {"T": Box(1, 100, whole=True), "g": Box(-1, 1, "T"), "A": Box(0, 1, ("d", "d"))}
    """

    low: float
    high: float
    shape: int | str | tuple[int | str, ...] = ()
    whole: bool = False

    def __post_init__(self) -> None:
        if not -math.inf < self.low <= self.high < math.inf:
            raise InputError(f"a Box needs finite ends in order, not {self.low} and {self.high}")

    def sized(self, lengths: Mapping[str, Any]) -> tuple[int, ...]:
        shape = self.shape if isinstance(self.shape, tuple) else (self.shape,)
        if unknown := [one for one in shape if isinstance(one, str) and one not in lengths]:
            raise InputError(f"a Box's shape names {unknown[0]}, which is no setting or input")
        return tuple(int(lengths[one] if isinstance(one, str) else one) for one in shape)


class Space:
    """An array whose length is searched has room for the longest, and uses its start."""

    def __init__(self, boxes: Mapping[str, Box], settings: Mapping[str, Any]) -> None:
        self.boxes, self.settings = boxes, settings
        longest = {**settings, **{name: box.high for name, box in boxes.items() if box.whole}}
        self.shapes = {name: box.sized(longest) for name, box in boxes.items()}
        ends = np.cumsum([0, *map(math.prod, self.shapes.values())])
        self.parts = dict(zip(boxes, map(slice, ends, ends[1:]), strict=True))
        if (size := int(ends[-1])) > MOST_NUMBERS:
            raise InputError(f"a search may have {MOST_NUMBERS:,} numbers, not {size:,}")
        self.size = size

    def longest(self) -> "Space":
        """With each searched length at its most. Short inputs are often optima of their own."""
        named = {one for box in self.boxes.values() for one in np.atleast_1d(box.shape).tolist()}
        fixed = {k: replace(box, low=box.high) for k, box in self.boxes.items() if k in named}
        return Space({**self.boxes, **fixed}, self.settings)

    def inputs(self, point: np.ndarray) -> Inputs:
        found: Inputs = {}
        for name, box in self.boxes.items():
            values = box.low + (box.high - box.low) * point[self.parts[name]]
            values = np.clip(values, box.low, box.high).reshape(self.shapes[name])
            values = np.rint(values).astype(int) if box.whole else values
            found[name] = values if values.ndim else values.item()
        return self.cut(found)

    def cut(self, inputs: Inputs) -> Inputs:
        """With each array as long as the other inputs say."""
        lengths = {**self.settings, **inputs}
        return {
            name: value[tuple(map(slice, self.boxes[name].sized(lengths)))].copy()
            if self.shapes[name]
            else value
            for name, value in inputs.items()
        }

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A point of a kind at which inequalities tend to be tight."""
        parts = [_start(rng, box, math.prod(self.shapes[name])) for name, box in self.boxes.items()]
        return np.clip(np.concatenate(parts), 0, 1)


def _start(rng: np.random.Generator, box: Box, size: int) -> np.ndarray:
    """Scattered, at the ends, periodic, level, sparse, or falling as a power or geometrically."""
    zero = float(np.clip(-box.low / ((box.high - box.low) or 1), 0, 1))
    steps = np.arange(1.0, size + 1)[:: rng.choice([1, -1])]
    match rng.integers(7):
        case 0:
            return rng.random(size)
        case 1:
            return rng.choice([0, zero, 1], size, p=rng.dirichlet([0.5] * 3))
        case 2:
            pattern = np.resize(rng.choice([0, zero, 1, rng.random()], rng.integers(2, 7)), size)
            return pattern + (rng.random() < 0.5) * 10 ** rng.uniform(-3, -1) * rng.normal(
                size=size
            )
        case 3:
            profile = np.full(size, rng.random())
        case 4:
            profile = rng.random(size) * (rng.random(size) < rng.random())
        case 5:
            profile = steps ** -rng.uniform(0, 2)
        case _:
            profile = np.exp(-steps / size * rng.exponential(5))
    # It is measured from zero or from an end, and at any scale.
    origin, towards = [(zero, 1), (zero, 0), (0, 1), (1, 0)][rng.integers(4)]
    signs = rng.choice([-1, 1], size) if 0 < origin < 1 and rng.random() < 0.3 else 1
    scale = 1 if rng.random() < 0.6 else 10 ** rng.uniform(-3, 0)
    return origin + (towards - origin) * signs * scale * profile
