"""Maximising a function over the unit cube, with SciPy's optimisers."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy import optimize

from lowrank_audit.audit.search.space import MOST_NUMBERS, Space

# Up to so many numbers `widely` only compares values, so every processor takes the same path.
FEW = 16
# The local search for up to so many numbers. The first, too, only compares values.
LOCAL = {8: "Nelder-Mead", 100: "SLSQP", MOST_NUMBERS: "L-BFGS-B"}
POPULATION = 20
STEP = 0.05  # away from a start, as a share of each range
WORST = -1e12  # the score of an input that does not count


class _Spent(Exception):
    """The calls are used up."""


class Climb:
    """One restart, which remembers the best point that any optimiser has met."""

    def __init__(
        self, score: Callable[[np.ndarray], float], space: Space, rng: np.random.Generator
    ) -> None:
        self.score, self.space, self.rng = score, space, rng
        self.bounds = optimize.Bounds(np.zeros(space.size), np.ones(space.size))
        self.best, self.top, self.left = space.start(rng), -np.inf, 0
        self.starts: list[np.ndarray] = []

    def widely(self, calls: int) -> list[np.ndarray]:
        """The best point after each stage: many starts, then evolution, then a local search."""
        few, loss, found, self.left = self.space.size <= FEW, self._rounded_loss, [], calls
        self.starts = [self.space.start(self.rng) for _ in range(max(calls // 4, POPULATION))]
        with suppress(_Spent):
            self.starts.sort(key=loss)
            found.append(self.best)
            # The best few, and a spread of the others, lest they all be one point.
            half = POPULATION // 2
            chosen = [*range(half), *self.rng.choice(len(self.starts) // 2, half)]
            optimize.differential_evolution(
                loss,
                self.bounds,
                maxiter=self.left // POPULATION // (2 if few else 5),
                init=np.array([self.starts[index] for index in chosen]),
                tol=0,
                polish=False,
                rng=self.rng,
            )
            found.append(self.best)
            method = "Nelder-Mead" if few else "L-BFGS-B"
            options = {"xatol": 1e-7, "fatol": 1e-9} if few else {"maxfun": calls}
            optimize.minimize(loss, self.best, method=method, bounds=self.bounds, options=options)
            if not few:  # at a kink the gradient is no guide
                optimize.minimize(loss, self.best, method="Powell", bounds=self.bounds)
        return [*found, self.best]

    def beside_good_starts(self, calls: int) -> np.ndarray:
        """The best point after many local searches, each from near one of the better starts.

        `widely` tends to end where the two sides are equal. A narrow violation may lie beside
        another such case, which scores no higher and so draws no optimiser to it.
        """
        size, good, self.left = self.space.size, len(self.starts) // 4, calls
        method = next(name for most, name in LOCAL.items() if size <= most)
        loss = self._rounded_loss if method == "Nelder-Mead" else self._loss
        with suppress(_Spent):
            while True:
                near = self.starts[self.rng.integers(good)] + self.rng.normal(0, STEP, size)
                optimize.minimize(loss, near.clip(0, 1), method=method, bounds=self.bounds)
        return self.best

    def _loss(self, point: np.ndarray) -> float:
        if self.left <= 0:
            raise _Spent
        self.left -= 1
        score = self.score(point)
        value = float(np.arcsinh(score)) if np.isfinite(score) else WORST  # lest it swamp a step
        if self._rounded(value) > self.top:
            self.best, self.top = point.copy(), self._rounded(value)
        return -value

    def _rounded_loss(self, point: np.ndarray) -> float:
        return self._rounded(self._loss(point))

    def _rounded(self, value: float) -> float:
        """Rounding errors must not break ties."""
        return float(f"{value:.{9 if self.space.size <= FEW else 15}g}")
