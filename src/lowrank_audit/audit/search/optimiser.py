"""Maximising a black-box function over the unit cube, with SciPy's optimisers.

witness.py uses it for one restart of a search, within a budget of calls to the function.

A search looks for the input that comes closest to breaking an inequality, and a restart is one of
its trials. The *score* is the number to maximise, and the *loss* is minus a monotone function of
it, for SciPy to minimise. A *start* is a random point from which an optimiser may set out.

`Space` maps each point of the unit cube to the inputs of the author's function, and `space.size` is
the cube's dimension.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy import optimize

from lowrank_audit.audit.search.space import Space
from lowrank_audit.base.numerals import round_nearest

# Up to this dimension the global search only compares rounded values, and takes no gradients. Its
# path then depends as little as possible on the processor's rounding errors.
LOW_DIMENSION = 16
POPULATION = 20  # of differential evolution
PERTURBATION = 0.05  # how far from a good start a local search begins, as a share of each range
INVALID_SCORE = -1e12  # the score of an input at which the function is not finite


class _BudgetSpent(Exception):
    """Raised from inside the loss function, to stop whichever optimiser is running."""


class Optimiser:
    """Runs several optimisers in turn, and remembers the best point that any of them has tried."""

    def __init__(
        self, score: Callable[[np.ndarray], float], space: Space, rng: np.random.Generator
    ) -> None:
        self.score = score
        self.space = space
        self.rng = rng
        self.bounds = optimize.Bounds(np.zeros(space.size), np.ones(space.size))
        self.is_low_dimensional = space.size <= LOW_DIMENSION
        self.best_point = space.random_start(rng)
        self.best_value = -np.inf
        self.calls_left = 0
        self.starts: list[np.ndarray] = []  # `search_globally` leaves them with the best first

    def search_globally(self, calls: int) -> list[np.ndarray]:
        """Try many starts, evolve them, and refine the best. Return each stage's best point."""
        self.calls_left = calls
        # A quarter of the calls go to scoring random starts, with enough of them for one
        # population.
        start_count = max(calls // 4, POPULATION)
        self.starts = [self.space.random_start(self.rng) for _ in range(start_count)]
        stage_bests = []
        with suppress(_BudgetSpent):
            self.starts.sort(key=self._rounded_loss)
            stage_bests.append(self.best_point)
            self._evolve()
            stage_bests.append(self.best_point)
            self._refine(calls)
        return [*stage_bests, self.best_point]

    def search_near_starts(self, calls: int) -> np.ndarray:
        """Run local searches from near the best quarter of the starts, and return the best point.

        `search_globally` must have run first. It tends to end at one point where the two sides of
        the inequality are equal. A small region of violations may lie beside another such point,
        which scores no higher than the first and so does not attract the global search.
        """
        self.calls_left = calls
        size = self.space.size
        method = _local_method(size)
        # The other methods estimate gradients by finite differences, which rounding would spoil.
        loss = self._rounded_loss if method == "Nelder-Mead" else self._loss
        with suppress(_BudgetSpent):
            while True:
                start = self.starts[self.rng.integers(len(self.starts) // 4)]
                nearby = start + self.rng.normal(0, PERTURBATION, size)
                optimize.minimize(loss, nearby.clip(0, 1), method=method, bounds=self.bounds)
        return self.best_point

    def _evolve(self) -> None:
        # Differential evolution begins from a population of starts. The best starts may all be the
        # same point, so they make only half of it. The rest is drawn from the better half of all
        # starts.
        half = POPULATION // 2
        start_indices = [*range(half), *self.rng.choice(len(self.starts) // 2, half)]
        # Spend half the remaining calls, or a fifth in high dimension, where gradients do better.
        affordable_generations = self.calls_left // POPULATION
        optimize.differential_evolution(
            self._rounded_loss,
            self.bounds,
            maxiter=affordable_generations // (2 if self.is_low_dimensional else 5),
            init=np.array([self.starts[index] for index in start_indices]),
            tol=0,
            polish=False,
            rng=self.rng,
        )

    def _refine(self, calls: int) -> None:
        def minimise(method: str, **options: float) -> None:
            optimize.minimize(
                self._rounded_loss,
                self.best_point,
                method=method,
                bounds=self.bounds,
                options=options,
            )

        if self.is_low_dimensional:
            minimise("Nelder-Mead", xatol=1e-7, fatol=1e-9)
        else:
            minimise("L-BFGS-B", maxfun=calls)
            minimise("Powell")  # this can go on from a kink, where the gradient is no guide

    def _loss(self, point: np.ndarray) -> float:
        """The function that SciPy minimises. It also counts the call and records a new best."""
        if self.calls_left <= 0:
            raise _BudgetSpent
        self.calls_left -= 1
        score = self.score(point)
        # arcsinh keeps the order of the scores, and stops a huge one from causing a huge step.
        value = float(np.arcsinh(score)) if np.isfinite(score) else INVALID_SCORE
        rounded = self._round(value)
        if rounded > self.best_value:
            self.best_point = point.copy()
            self.best_value = rounded
        return -value

    def _rounded_loss(self, point: np.ndarray) -> float:
        return self._round(self._loss(point))

    def _round(self, value: float) -> float:
        """Drop the last digits, so that rounding errors do not break ties."""
        digits = 9 if self.is_low_dimensional else 15
        return round_nearest(value, digits)


def _local_method(dimension: int) -> str:
    """Nelder–Mead suits only a few dimensions, and SLSQP only a moderate number."""
    if dimension <= 8:
        return "Nelder-Mead"
    return "SLSQP" if dimension <= 100 else "L-BFGS-B"
