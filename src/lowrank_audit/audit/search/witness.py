"""One restart of a search: find the worst input, make it simple, and check it again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.audit.search.climb import Climb
from lowrank_audit.audit.search.precision import DIGITS, precisely
from lowrank_audit.audit.search.space import Inputs, Space
from lowrank_audit.formula import Formula

NEARBY, NEAR = 12, 1e-7  # how many inputs around a witness, and how far as a share of the range


class Witness(NamedTuple):
    inputs: Inputs
    values: Mapping[str, Any]  # what the function returns there
    score: float
    rechecked: str  # how, in words that follow "checked again"


@dataclass(frozen=True)
class Problem:
    function: Callable[..., Mapping[str, Any]]
    space: Space
    objective: Formula
    constraint: Formula

    @property
    def violated_above(self) -> float:
        """A ratio is over 1 where its inequality fails, and a difference over 0."""
        return float(self.objective.tree.op == "/")

    def worst(self, calls: int, rng: np.random.Generator, longest: bool) -> Witness | None:
        """None if no input counts. Optimisers also find rounding errors, so each is rechecked."""
        space = self.space.longest() if longest else self.space
        climb = Climb(lambda point: self._at(space.inputs(point)).score, space, rng)

        def witnesses(points: list[np.ndarray]) -> list[Witness]:
            best = (self._at(space.inputs(point)) for point in points)
            found = [self._rechecked(one, rng) for one in best if np.isfinite(one.score)]
            return [one for one in found if np.isfinite(one.score)]

        found = witnesses(climb.widely(calls // 3))
        if all(one.score <= self.violated_above + 1e-6 for one in found):
            found += witnesses([climb.beside_good_starts(calls - calls // 3)])
        if not found:
            return None
        worst = max(found, key=lambda one: float(f"{one.score:.9g}"))
        if (excess := worst.score - self.violated_above) <= 1e-9:
            return worst
        least = self.violated_above + min(excess / 2, 1.0)
        simple = self._rechecked(self._simplified(worst, least), rng)
        return simple if simple.score >= least else worst

    def _at(self, inputs: Inputs) -> Witness:
        given = {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in inputs.items()}
        try:
            return self._scored(inputs, self.function(**given, **self.space.settings), "")
        except (ArithmeticError, np.linalg.LinAlgError):
            return Witness(inputs, {}, np.nan, "")
        except ValueError as error:
            if "domain" in str(error) or "expected a" in str(error):  # as from math.log(0)
                return Witness(inputs, {}, np.nan, "")
            raise

    def _scored(self, inputs: Inputs, values: Mapping[str, Any], how: str) -> Witness:
        names = {**self.space.settings, **inputs, **values}
        score = self.objective(names) if self.constraint(names) else np.nan
        return Witness(inputs, values, score, how)

    def _rechecked(self, found: Witness, rng: np.random.Generator) -> Witness:
        if (values := precisely(self.function, found.inputs, **self.space.settings)) is not None:
            return self._scored(found.inputs, values, f"with {DIGITS} digits")
        if all(box.whole for box in self.space.boxes.values()):
            return found._replace(rechecked="only in double precision, as its inputs are whole")
        # A violation that rounding made does not survive in all the inputs around it.
        how = f"at {NEARBY} inputs close by, as the function takes no higher precision"
        around = [self._at(self._moved(found.inputs, rng)) for _ in range(NEARBY)]
        around = [one for one in around if np.isfinite(one.score)]
        least = min(around, key=lambda one: one.score, default=found._replace(score=np.nan))
        stands = (
            least.score > self.violated_above + 1e-9 or found.score <= self.violated_above + 1e-12
        )
        return (found if stands else least)._replace(rechecked=how)

    def _moved(self, inputs: Inputs, rng: np.random.Generator) -> Inputs:
        moved = dict(inputs)
        for name, box in (item for item in self.space.boxes.items() if not item[1].whole):
            step = NEAR * (box.high - box.low) * rng.uniform(-1, 1, np.shape(inputs[name]))
            inside = (inputs[name] + step >= box.low) & (inputs[name] + step <= box.high)
            moved[name] = inputs[name] + np.where(inside, step, -step)
        return moved

    def _simplified(self, found: Witness, least: float) -> Witness:
        """Each input in turn, twice over, in its plainest form that still scores `least`."""
        for name in [*self.space.boxes] * 2:
            box = self.space.boxes[name]
            for value in _plainer(found.inputs[name], box.low, box.whole):
                if np.all((box.low <= value) & (value <= box.high)):
                    other = self._at(self.space.cut(found.inputs | {name: value}))
                    if least <= other.score < np.inf:
                        found = other
                        break
        return found


def _plainer(value: Any, low: float, whole: bool) -> Iterator[Any]:
    """The plainest first: a smaller whole number; an ordinary size; a level array; fewer digits."""
    if whole:
        if not np.ndim(value):
            yield from map(
                int,
                np.unique(
                    np.ceil(low) - 1 + np.rint(np.geomspace(1, value - np.ceil(low) + 1, 60))
                ),
            )
        return
    short = np.vectorize(lambda x, digits: float(f"{x:.{digits}g}") + 0.0)
    level = [np.full(np.shape(value), short(np.abs(value).max(), 1))] * bool(np.ndim(value))
    top = np.abs(value).max() or 1.0
    scaled = [short(value / top * 10.0**-power, 2) for power in range(4) if top < 10.0**-power / 10]
    rounded = [np.round(value, digits) + 0.0 for digits in (0, 1, 2)]
    for plain in [*scaled, *level, *rounded, *(short(value, digits) for digits in range(1, 10))]:
        yield plain if np.ndim(value) else float(plain)
