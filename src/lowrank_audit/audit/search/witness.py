"""One restart of a search: find the worst input of an inequality, verify it, and simplify it.

That input is the *witness*. If it violates the inequality, it is a counterexample.
paper/searches.py calls `Problem.worst` once for each trial of a search.

The *score* of an input measures how near it is to a violation: it is usually the inequality's left
side over its right, or their difference. A *box* is the range of one input (space.py), and a
*whole* input is one that takes only integers.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.audit.search.optimiser import Optimiser
from lowrank_audit.audit.search.precision import DIGITS, call_precisely
from lowrank_audit.audit.search.space import Box, Inputs, Space
from lowrank_audit.base.numerals import round_nearest
from lowrank_audit.formula import Formula

# Without higher precision, a violation must also show at this many perturbed inputs.
NEIGHBOURS = 12
NEIGHBOUR_DISTANCE = 1e-7  # as a share of each range

# Each of these is an amount by which a score may exceed `Problem.threshold`.
EQUALITY = 1e-12  # up to this, the sides count as equal, and no perturbed input replaces the input
ROUNDING_ERROR = 1e-9  # up to this, the excess is put down to rounding, and is no violation
DOUBTFUL = 1e-6  # up to this, a violation is too slight to end the search


class Witness(NamedTuple):
    inputs: Inputs
    values: Mapping[str, Any]  # what the function returns there
    score: float  # the objective; NaN if the input is invalid or breaks the constraint
    rechecked: str = ""  # how it was verified, in words that follow "checked again"


@dataclass(frozen=True)
class Problem:
    """To maximise `objective`, a formula in what `function` returns, subject to `constraint`."""

    function: Callable[..., Mapping[str, Any]]
    space: Space
    objective: Formula
    constraint: Formula

    @property
    def threshold(self) -> float:
        """The score above which the inequality is violated: 1 for a ratio, 0 for a difference."""
        return 1.0 if self.objective.tree.op == "/" else 0.0

    def worst(self, calls: int, rng: np.random.Generator, longest: bool) -> Witness | None:
        """Search with about this many calls of the function. Return None if no input is valid.

        The length of an array may itself be one of the inputs. With `longest`, that length is fixed
        at its greatest value, and is not searched.
        """
        space = self.space.with_longest_arrays() if longest else self.space
        # The optimiser works on points of the unit cube, which `decode` turns into inputs.
        optimiser = Optimiser(lambda point: self._evaluate(space.decode(point)).score, space, rng)
        # A third of the calls go to the global search. Unless it finds a clear violation, the rest
        # go to local searches.
        global_calls = calls // 3
        points = optimiser.search_globally(global_calls)
        candidates = self._verify_all([space.decode(point) for point in points], rng)
        if all(candidate.score <= self.threshold + DOUBTFUL for candidate in candidates):
            point = optimiser.search_near_starts(calls - global_calls)
            candidates += self._verify_all([space.decode(point)], rng)
        if not candidates:
            return None

        # Scores that agree to 9 digits count as a tie, which the earliest candidate wins.
        worst = max(candidates, key=lambda candidate: round_nearest(candidate.score, 9))
        excess = worst.score - self.threshold
        if excess <= ROUNDING_ERROR:
            return worst
        # A simpler counterexample is preferred if it keeps half the excess, or an excess of 1.
        min_score = self.threshold + min(excess / 2, 1.0)
        simple = self._verify(self._simplify(worst, min_score), rng)
        return simple if simple.score >= min_score else worst

    def _evaluate(self, inputs: Inputs) -> Witness:
        # The author's function may change its arguments.
        copies = {
            name: value.copy() if isinstance(value, np.ndarray) else value
            for name, value in inputs.items()
        }
        try:
            return self._score(inputs, self.function(**copies, **self.space.settings))
        except (ArithmeticError, np.linalg.LinAlgError):
            return Witness(inputs, {}, np.nan)
        except ValueError as error:
            # A domain error, such as math.log(0), makes the input invalid. Its message has one of
            # these two phrases, depending on the version of Python.
            if "domain" in str(error) or "expected a" in str(error):
                return Witness(inputs, {}, np.nan)
            raise

    def _score(self, inputs: Inputs, values: Mapping[str, Any]) -> Witness:
        variables = {**self.space.settings, **inputs, **values}
        score = self.objective(variables) if self.constraint(variables) else np.nan
        return Witness(inputs, values, score)

    def _verify_all(self, candidates: list[Inputs], rng: np.random.Generator) -> list[Witness]:
        """Verify each input, and drop those that are invalid before or after."""
        witnesses = _valid([self._evaluate(inputs) for inputs in candidates])
        return _valid([self._verify(witness, rng) for witness in witnesses])

    def _verify(self, witness: Witness, rng: np.random.Generator) -> Witness:
        """Score the witness again more carefully, since an optimiser also finds rounding errors."""
        values = call_precisely(self.function, witness.inputs, **self.space.settings)
        # `values` is None if the function cannot be run in higher precision.
        if values is not None:
            return self._score(witness.inputs, values)._replace(rechecked=f"with {DIGITS} digits")
        if all(box.whole for box in self.space.boxes.values()):
            return witness._replace(rechecked="only in double precision, as its inputs are whole")

        # A real violation also shows at the inputs close by, and one that comes from rounding does
        # not. So unless the lowest-scoring neighbour violates the inequality too, report that
        # neighbour in place of an apparent violation.
        neighbours = [self._evaluate(self._perturb(witness.inputs, rng)) for _ in range(NEIGHBOURS)]
        mildest = min(
            _valid(neighbours),
            key=lambda neighbour: neighbour.score,
            default=witness._replace(score=np.nan),
        )
        is_robust = mildest.score > self.threshold + ROUNDING_ERROR
        is_no_violation = witness.score <= self.threshold + EQUALITY
        verified = witness if is_robust or is_no_violation else mildest
        method = f"at {NEIGHBOURS} inputs close by, as the function takes no higher precision"
        return verified._replace(rechecked=method)

    def _perturb(self, inputs: Inputs, rng: np.random.Generator) -> Inputs:
        """Move every real-valued entry by a tiny random step that stays inside its box."""
        moved = dict(inputs)
        for name, box in self.space.boxes.items():
            if box.whole:
                continue
            value = inputs[name]
            step = NEIGHBOUR_DISTANCE * (box.high - box.low) * rng.uniform(-1, 1, np.shape(value))
            stays_inside = (value + step >= box.low) & (value + step <= box.high)
            moved[name] = value + np.where(stays_inside, step, -step)
        return moved

    def _simplify(self, witness: Witness, min_score: float) -> Witness:
        """Simplify the inputs one at a time, as long as the score stays at `min_score` or more."""
        for _ in range(2):  # a simpler later input may let an earlier one become simpler still
            for name in self.space.boxes:
                witness = self._simplify_input(witness, name, min_score)
        return witness

    def _simplify_input(self, witness: Witness, name: str, min_score: float) -> Witness:
        box = self.space.boxes[name]
        for value in _simpler_values(witness.inputs[name], box):
            if np.all((box.low <= value) & (value <= box.high)):
                candidate = self._evaluate(self.space.truncate(witness.inputs | {name: value}))
                if min_score <= candidate.score < np.inf:
                    return candidate
        return witness


def _valid(witnesses: list[Witness]) -> list[Witness]:
    return [witness for witness in witnesses if np.isfinite(witness.score)]


def _simpler_values(value: Any, box: Box) -> list[Any]:
    """Candidates to replace the value of one input, the simplest first."""
    is_array = np.ndim(value) > 0
    if box.whole:
        return [] if is_array else _smaller_integers(value, box.low)
    candidates = list(_rounder_values(value))
    return candidates if is_array else [float(candidate) for candidate in candidates]


def _smaller_integers(value: int, low: float) -> list[int]:
    """Up to 60 integers from `low` to `value`, which lie closest together near `low`."""
    first = np.ceil(low)
    offsets = np.rint(np.geomspace(1, value - first + 1, 60))
    return [int(number) for number in np.unique(first - 1 + offsets)]


def _rounder_values(value: Any) -> Iterator[Any]:
    """Yield versions of a number or an array that are easier to read, the simplest first."""
    largest = np.abs(value).max()
    # A tiny input may work as well when it is scaled up to 1, 0.1, 0.01 or 0.001.
    for power in range(4):
        size = 10.0**-power
        if 0 < largest < size / 10:
            yield _round_significant(value / largest * size, 2)
    if np.ndim(value):
        yield np.full(np.shape(value), _round_significant(largest, 1))
    for decimals in (0, 1, 2):
        yield np.round(value, decimals) + 0.0  # adding 0.0 turns −0.0 into 0.0
    for digits in range(1, 10):
        yield _round_significant(value, digits)


def _round_significant(value: Any, digits: int) -> np.ndarray:
    # Adding 0.0 turns -0.0 into 0.0.
    return np.vectorize(lambda x: round_nearest(x, digits) + 0.0)(value)
