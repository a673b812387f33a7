"""What several experiments share: drawing a problem, timing a run, and guessing its cost."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from lowrank_audit.completion import lengths, model
from lowrank_audit.paper import Cost


def draw(
    rng: np.random.Generator, n: int, p: float, sigma: float, lam: float, mu: float | None = None
) -> tuple[model.Problem, np.ndarray]:
    """A rank-1 problem and x₀/β₀. u is Gaussian unless its incoherence is given."""
    u = model.gaussian_direction(n, rng) if mu is None else model.two_level_direction(n, mu, rng)
    start = model.unit_start(n, rng)
    return model.observe(math.sqrt(lam) * u, p, sigma, rng), start


def own_phases(
    u: np.ndarray, x0: np.ndarray, p: float, beta0: float, eta: float, lam: float
) -> dict[str, float]:
    """The phase lengths from this very start, with NaN where there is none."""
    alpha = abs(float(u @ x0))
    start = alpha, math.sqrt(max(float(x0 @ x0) - alpha**2, 0.0))
    setting = lengths.Setting(len(u), p, len(u) * float(np.max(u**2)), 0.0, beta0, eta, lam)
    return with_gaps(lengths.phases(setting, start).lengths)


def with_gaps(lengths: dict[str, int | None]) -> dict[str, float]:
    """Phase lengths as columns of a table: None becomes NaN."""
    return {name: math.nan if t is None else float(t) for name, t in lengths.items()}


def run_length(
    n: float, beta0: float, eta: float, lam: float, extra_steps: int = 0, **_: Any
) -> int:
    """The t of Figure 3c: ⌈log(√(λn)/β₀) / log(1+ηλ)⌉ + extra_steps."""
    return max(0, math.ceil(lengths.growth_time(n, beta0, eta, lam))) + extra_steps


def through(last: float, *paths: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    """The sequences side by side for t = 0 … last; for t = 0 alone if `last` is NaN."""
    return islice(zip(*paths, strict=False), 1 if math.isnan(last) else int(last) + 1)


def columns(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    """A row per step, as columns with `t` first."""
    return {"t": np.arange(len(rows))} | {
        key: np.array([row[key] for row in rows]) for key in rows[0]
    }


def norm(x: np.ndarray, order: float = 2) -> float:
    return float(np.linalg.norm(x, order))


def descent_cost(n: float, p: float, steps: float, lanes: float = 0, passes: float = 1) -> Cost:
    """Of `passes` single sequences and `lanes` side-by-side ones, with drawing the problem."""
    entries = n * n * p
    step = (entries + 8 * n) * (0.9e-9 * passes + 0.25e-9 * lanes) + 3e-5 * passes
    return Cost(3e-4 + 3e-8 * entries + steps * step, 40e-6 * entries + 1e-3 * n + 5e-4 * steps)
