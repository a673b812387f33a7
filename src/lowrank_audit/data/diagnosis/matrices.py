"""The diagnosis that `complete` and `crowd` print: does Theorem 3.1 apply to this matrix?

It estimates the completion model's parameters from a fit, evaluates the theorem's conditions at
them, and tests whether the observed entries look like the uniform sample that the model assumes.

In the model, an n × n matrix of rank 1 has the eigenvalue λ, and each entry is observed with
probability p, with noise of standard deviation σ. The *incoherence* μ is n times the largest
squared entry of the unit eigenvector, so it is 1 if all entries have one size. Gradient descent
starts from a vector of length β₀ and has the step size η.

`seen` holds the observed entries in compressed sparse row form, so `np.diff(seen.indptr)` counts
them in each row. A fit is the matrix XXᵀ, where X is `fit.factors`. An `Assumption` has the name of
a departure from the model, a flag that is True if the data show that departure, and the evidence.
"""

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
    other_assumptions: list[Assumption],
    diagram: pd.DataFrame | None,
    rng: np.random.Generator,
) -> Diagnosis:
    """Diagnose a plain fit to a symmetric matrix.

    *Plain* means with no penalty. λ is estimated by the fit's largest eigenvalue, μ by the fit's
    incoherence, and σ from its residuals. `diagram` is a table of simulated recovery rates, from
    which `placement` quotes those nearest to the data.
    """
    n, p, rank = seen.n, seen.p, fit.rank
    evenness, counts = _row_counts(np.diff(seen.indptr), n, p, rng)
    assumptions = [evenness, _pattern_of_gaps(seen, rng), *other_assumptions]
    outside = ""
    if rank > 1:
        assumptions.append(Assumption("a rank above 1", True, "the theorem is for rank 1"))
        outside = f"it is for rank 1, and this fit has rank {rank}"

    vectors, singular_values, _ = np.linalg.svd(fit.factors, full_matrices=False)
    lam = float(singular_values[0] ** 2)
    # If the fit is 0 up to rounding error, there are no parameters to estimate.
    if n < 2 or lam <= 1e-9 * np.abs(seen.values).max(initial=0):
        return Diagnosis({"n": n, "p": p}, assumptions, counts, THEOREM)
    # Directions that are negligible in the fit are arbitrary, and must not count in μ.
    vectors = vectors[:, singular_values > 1e-3 * singular_values[0]]
    mu = float(n * np.mean(vectors**2, axis=1).max())
    sigma = _residual_deviation(seen, fit)
    # λ/n is the size of a typical entry. Residuals this far below it are no noise in the data: they
    # remain only because the descent stops at a tolerance.
    if sigma < 1e-8 * lam / n:
        sigma = 0.0

    setting = asdict(Setting(n, p, mu, sigma, fit.beta0, fit.eta, lam))
    fitted = {"n": n, "p": p, "λ": lam, "μ": mu, "σ": sigma, "β₀": fit.beta0, "η": fit.eta}
    placement = place_matrix(diagram, n, p, fit.beta0 / math.sqrt(lam), rank)
    conditions = [requirement.at(setting) for requirement in stated.THEOREM]
    return Diagnosis(fitted, assumptions, counts, THEOREM, conditions, placement, outside)


def diagnose_uncovered(
    matrix: Matrix, rank: int, penalised: bool, rng: np.random.Generator
) -> Diagnosis:
    """Diagnose a rectangular matrix or a penalised fit, which the theorem does not cover."""
    height, width = matrix.shape
    entries_per_row = np.diff(matrix.seen.indptr)[:height]
    p = float(entries_per_row.mean() / width)
    evenness, counts = _row_counts(entries_per_row, width, p, rng)
    descent = "penalised" if penalised else "plain"
    shape = "rectangular" if matrix.rectangular else "symmetric"
    outside = (
        "it is about plain descent on a symmetric matrix of rank 1, and this is "
        f"{descent} descent on a {shape} one at rank {rank}"
    )
    fitted = {"rows": height, "columns": width, "p": p, "rank": rank}
    return Diagnosis(fitted, [evenness], counts, THEOREM, outside=outside)


def _residual_deviation(seen: Observations, fit: Fit) -> float:
    """The residuals' standard deviation, with a degree of freedom taken off for each parameter."""
    upper = residuals(seen, fit.factors)[seen.rows <= seen.indices]
    parameters = fit.rank * np.count_nonzero(np.diff(seen.indptr))
    return math.sqrt(upper @ upper / max(len(upper) - parameters, 1))


def _row_counts(
    counts: np.ndarray, width: int, p: float, rng: np.random.Generator
) -> tuple[Assumption, Counts]:
    """Test whether the rows' numbers of entries vary more than under uniform sampling.

    Also return those numbers beside simulated ones from uniform sampling, for the plot.
    """
    widths = np.full(len(counts), width)
    # A row's count is binomial under the model. The added 0.25 keeps the variance from vanishing
    # when p is near 0 or 1.
    ratio, uneven = spread(counts, widths * p, widths * p * (1 - p) + 0.25)
    span = f"rows have {counts.min():,} to {counts.max():,} entries"
    evidence = f"{span}, with {ratio:.3g} times the model's variance"
    plotted = Counts("observed entries", "rows", counts, rng.binomial(widths, p))
    return Assumption("sampling that is not uniform", uneven, evidence), plotted


def _pattern_of_gaps(seen: Observations, rng: np.random.Generator) -> Assumption:
    """Test whether the observed entries lie in bands or blocks, though rows may have even counts.

    Take the graph with an edge for each observed entry. In its normalised adjacency matrix, the
    largest eigenvalue is 1. Bands and blocks give it a second large one, and a uniform sample does
    not.
    """
    counts = np.diff(seen.indptr)
    scale = 1 / np.sqrt(np.maximum(counts, 1))
    second = 0.0
    if seen.p:
        # `sampled` divides by p, so this is the matrix with a 1 at each observed entry.
        pattern = seen.sampled(np.full(len(seen.values), seen.p))
        # The top eigenvector is known. The power method, with that vector projected out at each
        # step, finds the size of the second eigenvalue. A rough value will do, so it takes a fixed
        # 40 steps.
        top_vector = np.sqrt(counts / counts.sum())
        x = rng.standard_normal(seen.n)
        for _ in range(40):
            x = scale * (pattern @ (scale * (x - (top_vector @ x) * top_vector)))
            second = float(np.linalg.norm(x))
            x /= max(second, 1e-300)
    # A random graph of mean degree d has a second eigenvalue of about 2/√d. The test reports a
    # pattern above 1.5 times that.
    uniform = 2 / math.sqrt(max(counts.mean(), 1))
    return Assumption(
        "gaps that form a pattern",
        second > 1.5 * uniform,
        f"the sample's second singular value is {second:.2g} of its first, "
        f"where a uniform one has at most about {uniform:.2g}",
    )
