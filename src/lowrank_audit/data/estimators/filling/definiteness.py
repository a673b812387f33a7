"""What a fit leaves unexplained: further positive components, or a negative one.

XXᵀ is positive semidefinite, so a matrix that is not would get a wrong answer. But noise alone
makes the observed entries indefinite, so a negative direction counts only beyond the noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from lowrank_audit.base.quoting import quoted
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.fitting import fit, pairs, predict

MORE_RANKS = 5  # how far above the given rank to look
MOST_PAIRS = 500_000  # a larger sample is thinned for this check
PROBE_STEPS = 300
MATERIAL = 0.01  # the share of the sum of squares below which a component is let pass


@dataclass(frozen=True)
class Leftover:
    rank: int  # the rank past which no further component stands out, or the last one tried
    indefinite: str  # the evidence that the matrix is not positive semidefinite; empty if none


def leftover(
    seen: Observations, factors: np.ndarray, names: Sequence[object], rng: np.random.Generator
) -> Leftover:
    n, rank = factors.shape
    blocks = _negative_blocks(seen, names)
    rows, cols, values = pairs(seen)
    if len(values) > (most := max(MOST_PAIRS, 20 * n * (rank + MORE_RANKS))):
        kept = rng.choice(len(values), most, replace=False)
        rows, cols, values = rows[kept], cols[kept], values[kept]
    total, active = float(values @ values), len(np.union1d(rows, cols))

    def gain(rest: np.ndarray) -> float:
        """How much of the sum of squares one more positive component would take."""
        if rest @ rest < 1e-6 * total:
            return 0.0
        sample = Observations.from_entries(n, rows, cols, rest)
        probe = fit(sample, 1, rng, starts=["spectral"], most_steps=PROBE_STEPS, start_size=0.1)
        after = rest - predict(probe.factors, rows, cols)
        return float(rest @ rest - after @ after)

    def stands_out(taken: float, rest: np.ndarray) -> bool:
        # A component fitted to pure noise takes about twice its degrees of freedom.
        bar = 2 * fdtri(active, spare, 0.999) * active / spare
        return taken > MATERIAL * total and taken > bar * (rest @ rest - taken)

    noise, clear, last = 0.0, False, rank + MORE_RANKS
    while total and (spare := len(values) - active * (rank + 1) + rank * (rank + 1) // 2) >= active:
        rest = values - predict(factors, rows, cols)
        up, down = gain(rest), gain(-rest)
        # Some patterns of gaps let either sign fit, so the negative one must do clearly better.
        if stands_out(down, rest) and down - up > min(up, rest @ rest - down) + MATERIAL * total:
            share = f"a negative component accounts for {down / total:.0%} of its sum of squares"
            return Leftover(rank, share)
        # Noise is an excuse only where the fit stands clear of it.
        clear = clear or total - rest @ rest > 2 * down * rank
        noise = float(np.sqrt(rest @ rest / spare)) if clear else 0.0
        if rank == last or not (stands_out(up, rest) or stands_out(down, rest)):
            break
        rank += 1
        factors = fit(
            Observations.from_entries(n, rows, cols, values), rank, rng, most_steps=3 * PROBE_STEPS
        ).factors
    floor = 0.1 * float(np.abs(values).max())
    for size, least, where in blocks:
        # Noise of deviation σ moves a block's eigenvalues by about 2σ√size.
        if -least > max(floor, noise * (3 * np.sqrt(size) + 4)):
            return Leftover(rank, where)
    return Leftover(rank, "")


def _negative_blocks(seen: Observations, names: Sequence[object]) -> list[tuple[int, float, str]]:
    """The fully observed blocks with the lowest eigenvalues: size, eigenvalue and a description."""
    rows, cols, values = pairs(seen)
    diagonal = np.full(seen.n, np.inf)
    diagonal[rows[rows == cols]] = values[rows == cols]
    at = int(diagonal.argmin())
    found = [(1, diagonal[at], f"its diagonal entry at {quoted(names[at])} is {diagonal[at]:.4g}")]
    if (whole := np.isfinite(diagonal[rows] + diagonal[cols]) & (rows != cols)).any():
        rows, cols, values = rows[whole], cols[whole], values[whole]
        a, b = diagonal[rows], diagonal[cols]
        least = (a + b) / 2 - np.hypot((a - b) / 2, values)
        at = int(least.argmin())
        block = f"{quoted(names[rows[at]])} and {quoted(names[cols[at]])}"
        found.append((2, least[at], f"its block on {block} has the eigenvalue {least[at]:.4g}"))
    if seen.p == 1 and seen.n <= 1000:
        lowest = np.linalg.eigvalsh(seen.sampled().toarray())[0]
        found.append((seen.n, lowest, f"it has the eigenvalue {lowest:.4g}"))
    return found
