"""Gradient descent with a ridge penalty, for matrices that are only roughly of low rank.

`complete` uses it for noisy and rectangular data, and `tuning.py` chooses its penalty.

Entry (i, j) is modelled as mean + bᵢ + bⱼ + Σₖ sₖ xᵢₖ xⱼₖ, with signs sₖ = ±1. The rows and columns
of a rectangular matrix are numbered one after the other, so that one model serves both symmetric
and rectangular matrices. The bᵢ are called offsets.

The loss is half of: the squared errors + Σₖ λₖ Σᵢ wᵢ xᵢₖ² + κ Σᵢ bᵢ². A component, or column of x,
that starts small grows only if the errors have a singular value above λ. So lowering λ raises the
rank step by step. wᵢ is the square root of row i's number of entries divided by the mean number,
which keeps rows with many entries from dominating the fit. λₖ is λ, unless `Penalty.easing` is set.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from lowrank_audit.base.compiled import jit

MOST_RANK = 64  # the limit on the rank, unless the user asks for a rank
NEW_COMPONENTS = 8  # how many small components are added at each penalty
# This is the size of a new component's entries, relative to those of a component that the penalty
# would shrink by half.
START_SIZE = 0.3
LEAST_STRENGTH = 0.005  # a weaker component is dropped; see `_strengths`
# One descent takes STEP_BUDGET / entries steps, but no fewer or more than these.
STEP_BUDGET = 500_000
FEWEST_STEPS, MOST_STEPS = 20, 150


@dataclass(frozen=True, eq=False)
class Sample:
    """The observed entries, each listed once. Row and column indices are both less than n."""

    n: int
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray

    def only(self, kept: np.ndarray) -> "Sample":
        return Sample(self.n, self.rows[kept], self.cols[kept], self.values[kept])

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """The symmetric matrix with these values as its entries, doubled on the diagonal."""
        half = sparse.csr_array((values, (self.rows, self.cols)), shape=(self.n, self.n))
        return half + half.T

    @cached_property
    def pattern(self) -> sparse.csr_array:
        return self.matrix(np.ones(len(self.values)))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of entries in each row."""
        return self.pattern.sum(axis=1)

    @cached_property
    def weights(self) -> np.ndarray:
        """The wᵢ of the penalty."""
        return np.sqrt(np.maximum(self.counts, 1) / self.counts.mean())


@dataclass(frozen=True)
class LowRank:
    """The parameters of the model."""

    mean: float
    offsets: np.ndarray  # b
    factors: np.ndarray  # x, n × rank
    signs: np.ndarray  # s

    @classmethod
    def constant(cls, n: int, mean: float = 0.0) -> "LowRank":
        return cls(mean, np.zeros(n), np.zeros((n, 0)), np.zeros(0))

    @property
    def rank(self) -> int:
        return len(self.signs)

    def times(self, scale: float) -> "LowRank":
        """The model with every entry multiplied by `scale`."""
        factors = math.sqrt(scale) * self.factors
        return LowRank(scale * self.mean, scale * self.offsets, factors, self.signs)

    def at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        products = _products(rows, cols, np.ascontiguousarray(self.factors), self.signs)
        return self.mean + self.offsets[rows] + self.offsets[cols] + products


@dataclass(frozen=True)
class Penalty:
    factors: float  # λ
    offsets: float  # κ; infinite for a model without offsets
    easing: bool  # whether a component's λₖ falls as it grows, which leaves strong ones unshrunk


def critical_penalty(sample: Sample, model: LowRank, rng: np.random.Generator) -> float:
    """About the λ below which a new component grows: the errors' largest singular value."""
    errors = sample.matrix(sample.values - model.at(sample.rows, sample.cols))
    # Dividing row and column i by √wᵢ makes the weighted penalty an ordinary ridge penalty.
    scale = sample.weights**-0.5
    x = rng.standard_normal(sample.n)
    size = 0.0
    for _ in range(30):  # the power method
        x = scale * (errors @ (scale * x))
        size = float(np.linalg.norm(x))
        x /= max(size, 1e-300)
    return size


def grow(
    sample: Sample,
    model: LowRank,
    penalty: Penalty,
    signed: bool,
    most_rank: int,
    rng: np.random.Generator,
) -> LowRank:
    """Add some small components to the model, descend, and keep those that have grown.

    If `signed`, every other new component is negative.
    """
    count = min(NEW_COMPONENTS, most_rank + 2 - model.rank)
    size = START_SIZE * math.sqrt(penalty.factors / sample.counts.mean())
    model = replace(
        model,
        factors=np.hstack([model.factors, size * rng.standard_normal((sample.n, count))]),
        signs=np.r_[model.signs, np.resize([1.0, -1.0] if signed else [1.0], count)],
    )
    model = _pruned(sample, descend(sample, model, penalty), penalty, most_rank)
    # A second descent lets the survivors take over what the dropped components had fitted.
    return _pruned(sample, descend(sample, model, penalty), penalty, most_rank)


def descend(sample: Sample, model: LowRank, penalty: Penalty) -> LowRank:
    """Lower the loss, with each parameter's step divided by its own curvature.

    The parameters are held in one array, with a row for each i: first xᵢ, and last bᵢ.
    """
    with_offsets = math.isfinite(penalty.offsets)
    lambdas = np.full(model.rank, penalty.factors)
    if penalty.easing:
        lambdas = lambdas / (1 + _strengths(sample, model, penalty))
    kappas = np.full(sample.n, penalty.offsets if with_offsets else 1)
    ridge = np.column_stack([np.outer(sample.weights, lambdas), kappas])
    # This is the diagonal of the loss's Hessian, in the Gauss–Newton approximation.
    curvature = ridge + np.column_stack([sample.pattern @ model.factors**2, sample.counts])
    step_scales = 1 / curvature
    if not with_offsets:
        step_scales[:, -1] = 0
    point = np.ascontiguousarray(np.column_stack([model.factors, model.offsets]))
    steps = int(np.clip(STEP_BUDGET // len(sample.values), FEWEST_STEPS, MOST_STEPS))
    entries = sample.rows, sample.cols, sample.values - model.mean
    _minimise(*entries, model.signs, ridge.ravel(), step_scales.ravel(), point.ravel(), steps)
    return replace(model, factors=point[:, :-1], offsets=point[:, -1])


def _strengths(sample: Sample, model: LowRank, penalty: Penalty) -> np.ndarray:
    """Each component's size, as a multiple of the amount by which the penalty λ shrinks it.

    A component of strength 1 is half as large as it would be with no penalty.
    """
    squares = model.factors**2
    energy = np.sum(squares * (sample.pattern @ squares), axis=0)
    return energy / np.maximum(penalty.factors * (sample.weights @ squares), 1e-300)


def _pruned(sample: Sample, model: LowRank, penalty: Penalty, most_rank: int) -> LowRank:
    """The model on its principal axes, strongest first, without the weakest components.

    Rotating the components of one sign among themselves changes no fitted entry. It gathers the fit
    into as few components as possible, so that the rest can be dropped.
    """
    factors = model.factors.copy()
    for sign in (1, -1):
        part = factors[:, model.signs == sign]
        factors[:, model.signs == sign] = part @ np.linalg.eigh(part.T * sample.weights @ part)[1]
    strengths = _strengths(sample, replace(model, factors=factors), penalty)
    kept = np.argsort(-strengths)[: min(most_rank, int(np.sum(strengths > LEAST_STRENGTH)))]
    return replace(model, factors=factors[:, kept], signs=model.signs[kept])


@jit(fastmath=True)
def _products(rows: np.ndarray, cols: np.ndarray, x: np.ndarray, signs: np.ndarray) -> np.ndarray:
    products = np.zeros(len(rows))
    for entry in range(len(rows)):
        for k in range(len(signs)):
            products[entry] += signs[k] * x[rows[entry], k] * x[cols[entry], k]
    return products


@jit(fastmath={"reassoc", "contract"})
def _minimise(
    rows: np.ndarray,
    cols: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    ridge: np.ndarray,
    step_scales: np.ndarray,
    best: np.ndarray,
    steps: int,
) -> None:
    """Take Barzilai–Borwein steps from `best`, and overwrite it with the lowest point seen.

    That is gradient descent whose step size is the reciprocal of the curvature measured along the
    previous move. `step` is that size, `slope` the gradient, and `trial` the proposed next point.
    `ridge` and `step_scales` hold each parameter's penalty and its own factor on the step size.
    """
    point, trial = best.copy(), best.copy()
    slope, trial_slope = np.empty_like(best), np.empty_like(best)
    lowest = _loss_and_slope(rows, cols, values, signs, ridge, point, slope)
    recent_losses = np.full(5, lowest)
    step = 0.5
    for t in range(steps):
        for at in range(len(point)):
            trial[at] = point[at] - step * step_scales[at] * slope[at]
        loss = _loss_and_slope(rows, cols, values, signs, ridge, trial, trial_slope)
        # Grippo's non-monotone line search: the loss may rise to its highest of the last five.
        if not loss <= recent_losses.max():
            step /= 4
            continue
        decrease = curvature = 0.0
        for at in range(len(point)):
            decrease += (point[at] - trial[at]) * slope[at]
            curvature += (trial[at] - point[at]) * (trial_slope[at] - slope[at])
        step = min(step * decrease / curvature if curvature > 0 else 2 * step, 100.0)
        point, trial = trial, point
        slope, trial_slope = trial_slope, slope
        recent_losses[t % 5] = loss
        if loss < lowest:
            lowest = loss
            for at in range(len(point)):
                best[at] = point[at]


@jit(fastmath={"reassoc", "contract"})
def _loss_and_slope(
    rows: np.ndarray,
    cols: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    ridge: np.ndarray,
    point: np.ndarray,
    slope: np.ndarray,
) -> float:
    """The loss; its gradient is written to `slope`. `point` holds xᵢ and then bᵢ, row after row."""
    rank = len(signs)
    loss = 0.0
    for at in range(len(point)):
        slope[at] = ridge[at] * point[at]
        loss += slope[at] * point[at]
    x = point.reshape(-1, rank + 1)
    x_slope = slope.reshape(-1, rank + 1)
    for entry in range(len(values)):
        i, j = rows[entry], cols[entry]
        error = x[i, rank] + x[j, rank] - values[entry]
        for k in range(rank):
            error += signs[k] * x[i, k] * x[j, k]
        for k in range(rank):
            x_slope[i, k] += error * signs[k] * x[j, k]
        for k in range(rank):
            x_slope[j, k] += error * signs[k] * x[i, k]
        x_slope[i, rank] += error
        x_slope[j, rank] += error
        loss += error * error
    return loss / 2
