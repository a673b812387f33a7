"""What a fit leaves unexplained: further positive components, or a negative one.

`fit_matrix` in matrix_fit.py calls `examine_leftover` after it has fitted XXᵀ to the observed
entries of a symmetric matrix. X is the n × rank array `factors`. A *component* is a rank-one term:
xxᵀ is a positive one, and −xxᵀ a negative one.

XXᵀ is always positive semidefinite. A matrix that is not would get a wrong answer, so `complete`
and `SmallInitCompletion` refuse it. But noise alone makes the observed entries indefinite, so a
negative component counts only if it stands out from the noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from lowrank_audit.base.quoting import quoted
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.fitting import fit, pairs, predict

MORE_RANKS = 5  # how far above the given rank to look
MOST_PAIRS = 500_000  # with more observed entries, the check may use a random subset
PROBE_STEPS = 300  # the most steps of gradient descent in fitting one component to the residuals
MATERIAL = 0.01  # a component with a smaller share of the sum of squares is ignored
LARGEST_WHOLE_MATRIX = 1000  # up to this size, a matrix with no gaps has its eigenvalues computed


@dataclass(frozen=True)
class Leftover:
    """What `examine_leftover` found in the residuals of a fit."""

    rank: int  # the rank past which no further component stands out, or the last one tried
    indefinite: str = ""  # the evidence that the matrix is not positive semidefinite, if any


@dataclass(frozen=True)
class _Block:
    """A fully observed principal submatrix."""

    size: int
    least_eigenvalue: float
    description: str


def examine_leftover(
    seen: Observations, factors: np.ndarray, names: Sequence[object], rng: np.random.Generator
) -> Leftover:
    """Raise the rank while a component stands out in the residuals, and look for a negative one."""
    n, rank = factors.shape
    rows, cols, values = _thinned_pairs(seen, rank, rng)
    total = float(values @ values)
    active_rows = len(np.union1d(rows, cols))

    def component_gain(target: np.ndarray) -> float:
        """How much of the target's sum of squares one positive component would explain."""
        if target @ target < 1e-6 * total:
            return 0.0
        sample = Observations.from_entries(n, rows, cols, target)
        probe = fit(sample, 1, rng, starts=["spectral"], most_steps=PROBE_STEPS, start_size=0.1)
        after = target - predict(probe.factors, rows, cols)
        return float(target @ target - after @ after)

    def stands_out(gain: float, unexplained: float, freedom: int) -> bool:
        # This is an F-test at the 0.1% level. A component has one parameter for each row that has
        # entries. Fitted to pure noise, it explains about twice what as many parameters of a linear
        # model would, so the critical value is doubled.
        critical = 2 * fdtri(active_rows, freedom, 0.999) * active_rows / freedom
        return gain > MATERIAL * total and gain > critical * (unexplained - gain)

    # `noise` estimates the noise's standard deviation. The loop is skipped if every entry is 0.
    noise, fit_is_above_noise = 0.0, False
    last_rank = rank + MORE_RANKS
    while total:
        # The residuals' degrees of freedom, once one more component has been fitted. The last
        # term counts the rotations of X, which do not change XXᵀ.
        freedom = len(values) - active_rows * (rank + 1) + rank * (rank + 1) // 2
        if freedom < active_rows:
            break
        residuals = values - predict(factors, rows, cols)
        unexplained = residuals @ residuals
        positive = component_gain(residuals)
        negative = component_gain(-residuals)
        negative_stands_out = stands_out(negative, unexplained, freedom)
        # Some patterns of gaps let either sign fit, so the negative one must do clearly better.
        required_lead = min(positive, unexplained - negative) + MATERIAL * total
        if negative_stands_out and negative - positive > required_lead:
            share = f"{negative / total:.0%} of its sum of squares"
            return Leftover(rank, f"a negative component accounts for {share}")
        # The residuals are taken for noise, which can excuse a block's negative eigenvalue below,
        # only if the fit explains over twice what as many components would explain of pure noise.
        # `negative` serves as the estimate of that amount for one component.
        if total - unexplained > 2 * negative * rank:
            fit_is_above_noise = True
        if fit_is_above_noise:
            noise = float(np.sqrt(unexplained / freedom))
        if rank == last_rank:
            break
        if not (negative_stands_out or stands_out(positive, unexplained, freedom)):
            break
        rank += 1
        sample = Observations.from_entries(n, rows, cols, values)
        factors = fit(sample, rank, rng, most_steps=3 * PROBE_STEPS).factors

    least_tolerance = 0.1 * float(np.abs(values).max())
    for block in _most_negative_blocks(seen, names):
        # Noise of standard deviation σ moves a block's eigenvalues by about 2σ√size. The threshold
        # σ(3√size + 4) leaves a margin above that.
        if -block.least_eigenvalue > max(least_tolerance, noise * (3 * np.sqrt(block.size) + 4)):
            return Leftover(rank, block.description)
    return Leftover(rank)


def _thinned_pairs(
    seen: Observations, rank: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of the entries, or of a random subset if they are very many."""
    rows, cols, values = pairs(seen)
    most = max(MOST_PAIRS, 20 * seen.n * (rank + MORE_RANKS))
    if len(values) <= most:
        return rows, cols, values
    kept = rng.choice(len(values), most, replace=False)
    return rows[kept], cols[kept], values[kept]


def _most_negative_blocks(seen: Observations, names: Sequence[object]) -> list[_Block]:
    """Find the fully observed 1 × 1 and 2 × 2 principal submatrices with the lowest eigenvalue.

    The whole matrix is added if it is small and has no gaps (`seen.p`, the sampling rate, is 1).
    No principal submatrix of a positive semidefinite matrix has a negative eigenvalue.
    """
    rows, cols, values = pairs(seen)
    diagonal = np.full(seen.n, np.inf)  # Infinity marks an entry that was not observed.
    diagonal[rows[rows == cols]] = values[rows == cols]
    at = int(diagonal.argmin())
    description = f"its diagonal entry at {quoted(names[at])} is {diagonal[at]:.4g}"
    blocks = [_Block(1, diagonal[at], description)]

    has_both_diagonals = np.isfinite(diagonal[rows] + diagonal[cols]) & (rows != cols)
    if has_both_diagonals.any():
        rows, cols = rows[has_both_diagonals], cols[has_both_diagonals]
        a, b = diagonal[rows], diagonal[cols]
        least = (a + b) / 2 - np.hypot((a - b) / 2, values[has_both_diagonals])
        at = int(least.argmin())
        pair = f"{quoted(names[rows[at]])} and {quoted(names[cols[at]])}"
        description = f"its block on {pair} has the eigenvalue {least[at]:.4g}"
        blocks.append(_Block(2, least[at], description))

    if seen.p == 1 and seen.n <= LARGEST_WHOLE_MATRIX:
        lowest = np.linalg.eigvalsh(seen.sampled().toarray())[0]
        blocks.append(_Block(seen.n, lowest, f"it has the eigenvalue {lowest:.4g}"))
    return blocks
