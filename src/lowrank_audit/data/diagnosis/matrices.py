"""The completion model fitted to a matrix, and how the sample departs from it."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd

from lowrank_audit.completion import conditions as stated
from lowrank_audit.completion.lengths import Setting
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.diagnosis.common import Assumption, Counts, Diagnosis, spread
from lowrank_audit.data.diagnosis.placement import place_matrix
from lowrank_audit.data.estimators.fitting import Fit, residuals
from lowrank_audit.data.matrices.matrix import Matrix

THEOREM = "Kim and Chung's Theorem 3.1"


def diagnose_matrix(
    seen: Observations,
    fit: Fit,
    more: list[Assumption],
    diagram: pd.DataFrame | None,
    rng: np.random.Generator,
) -> Diagnosis:
    """λ is the fit's largest eigenvalue, μ its incoherence and σ its residual deviation."""
    (n, rank), p = fit.factors.shape, seen.p
    counts = np.diff(seen.indptr)
    uneven, drawn = _row_counts(counts, n, p, rng)
    assumptions = [uneven, _patterned(seen, rng), *more]
    if rank > 1:
        assumptions.append(Assumption("a rank above 1", True, "the theorem is for rank 1"))
    vectors, roots, _ = np.linalg.svd(fit.factors, full_matrices=False)
    lam = float(roots[0] ** 2)
    if n < 2 or lam <= 1e-9 * np.abs(seen.values).max(initial=0):
        return Diagnosis({"n": n, "p": p}, assumptions, drawn, THEOREM)
    vectors = vectors[:, roots > 1e-3 * roots[0]]
    mu = float(n * np.mean(vectors**2, axis=1).max())
    left = residuals(seen, fit.factors)[seen.rows <= seen.indices]
    sigma = math.sqrt(left @ left / max(len(left) - rank * np.count_nonzero(counts), 1))
    if sigma < 1e-8 * lam / n:  # what is left is the descent's tolerance, not noise
        sigma = 0.0
    setting = asdict(Setting(n, p, mu, sigma, fit.beta0, fit.eta, lam))
    fitted = {"n": n, "p": p, "λ": lam, "μ": mu, "σ": sigma, "β₀": fit.beta0, "η": fit.eta}
    placement = place_matrix(diagram, n, p, fit.beta0 / math.sqrt(lam), rank)
    outside = f"it is for rank 1, and this fit has rank {rank}" if rank > 1 else ""
    conditions = [each.at(setting) for each in stated.THEOREM]
    return Diagnosis(fitted, assumptions, drawn, THEOREM, conditions, placement, outside)


def diagnose_uncovered(
    matrix: Matrix, rank: int, penalised: bool, rng: np.random.Generator
) -> Diagnosis:
    """For a rectangular matrix or a penalised fit, where the theorem's conditions mean nothing."""
    (height, width), counts = matrix.shape, np.diff(matrix.seen.indptr)[: matrix.shape[0]]
    p = float(counts.mean() / width)
    uneven, drawn = _row_counts(counts, width, p, rng)
    descent = "penalised" if penalised else "plain"
    shape = "rectangular" if matrix.rectangular else "symmetric"
    outside = "it is about plain descent on a symmetric matrix of rank 1, and this is "
    outside += f"{descent} descent on a {shape} one at rank {rank}"
    fitted = {"rows": height, "columns": width, "p": p, "rank": rank}
    return Diagnosis(fitted, [uneven], drawn, THEOREM, outside=outside)


def _row_counts(
    counts: np.ndarray, width: int, p: float, rng: np.random.Generator
) -> tuple[Assumption, Counts]:
    """Whether the rows' numbers of entries are uneven, and the same for a uniform sample."""
    widths = np.full(len(counts), width)
    ratio, uneven = spread(counts, widths * p, widths * p * (1 - p) + 0.25)
    span = f"rows have {counts.min():,} to {counts.max():,} entries"
    evidence = f"{span}, with {ratio:.3g} times the model's variance"
    drawn = Counts("observed entries", "rows", counts, rng.binomial(widths, p))
    return Assumption("sampling that is not uniform", uneven, evidence), drawn


def _patterned(seen: Observations, rng: np.random.Generator) -> Assumption:
    """Bands and blocks give rows even counts, but Ω a second large eigenvalue."""
    counts = np.diff(seen.indptr)
    scale = 1 / np.sqrt(np.maximum(counts, 1))
    second = 0.0
    if seen.p:
        pattern = seen.sampled(np.full(len(seen.values), seen.p))
        first, x = np.sqrt(counts / counts.sum()), rng.standard_normal(seen.n)
        for _ in range(40):
            x = scale * (pattern @ (scale * (x - (first @ x) * first)))
            second = float(np.linalg.norm(x))
            x /= max(second, 1e-300)
    uniform = 2 / math.sqrt(max(counts.mean(), 1))
    return Assumption(
        "gaps that form a pattern",
        second > 1.5 * uniform,
        f"the sample's second singular value is {second:.2g} of its first, "
        f"where a uniform one has at most about {uniform:.2g}",
    )
