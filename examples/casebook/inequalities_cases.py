"""Inequalities and identities from analysis and linear algebra."""

import numpy as np

from lowrank_audit.paper import Box, Exact, experiment, search

from .common import about, case

SETTINGS = {
    "golden_thompson": {"d": 2, "factors": [2, 3], "trials": 3},
    "matrix_modulus": {"d": 3, "norm": ["frobenius", "spectral"], "trials": 3},
    "shapiro": {"n": [12, 20], "trials": 3},
    "pinsker": {"atoms": 3, "trials": 3},
    "identities": {"d": [2, 5, 12], "trials": 40},
}


def matrix_function(function, entries):
    """A function of each symmetric matrix of a stack, given by its lower triangle."""
    values, vectors = np.linalg.eigh(entries)
    return (vectors * function(values)[..., None, :]) @ vectors.swapaxes(-1, -2)


@search(over={"entries": Box(-2, 2, ("factors", "d", "d"))}, maximise="lhs - rhs")
def golden_thompson(entries, d, factors):
    product = np.linalg.multi_dot(list(matrix_function(np.exp, entries)))
    return {
        "lhs": np.exp(np.linalg.eigvalsh(entries.sum(axis=0))).sum(),
        "rhs": abs(product.trace()),
    }


@search(over={"entries": Box(-1, 1, (2, "d", "d"))}, maximise="lhs / rhs")
def matrix_modulus(entries, d, norm):
    moduli = matrix_function(np.abs, entries)
    sizes = abs(np.linalg.eigvalsh(np.array([moduli[0] - moduli[1], entries[0] - entries[1]])))
    lhs, rhs = sizes.max(axis=1) if norm == "spectral" else np.sqrt((sizes**2).sum(axis=1))
    return {"lhs": lhs, "rhs": rhs}


@search(over={"x": Box(0, 1, "n")}, maximise="lhs / rhs")
def shapiro(x, n):
    ring = np.concatenate([x, x[:2]])
    return {"lhs": n / 2, "rhs": np.sum(x / (ring[1:-1] + ring[2:]))}


@search(over={"a": Box(0, 1, "atoms"), "b": Box(0, 1, "atoms")}, maximise="lhs - rhs")
def pinsker(a, b, atoms):
    p, q = a / a.sum(), b / b.sum()
    return {"lhs": np.abs(p - q).sum() ** 2 / 2, "rhs": p @ np.log(p / q)}


@experiment(cost=about(2e-4))
def identities(trial, d):
    rng = trial.rng(d=d)
    A, B, C = rng.normal(size=(3, d, d))
    u, v = rng.normal(size=(2, d))
    M = np.eye(d) + A @ A.T / d
    updated = M + np.outer(u, u)
    solved = np.linalg.solve(M, u)
    return {
        "det_updated": np.linalg.det(updated),
        "det_before": np.linalg.det(M),
        "leverage": u @ solved,
        "form_updated": v @ np.linalg.solve(updated, v),
        "form_before": v @ np.linalg.solve(M, v),
        "cross": v @ solved,
        "trace_abc": np.trace(A @ B @ C),
        "trace_bac": np.trace(B @ A @ C),
    }


GOLDEN = (
    "Wikipedia, Golden–Thompson inequality, Statement and Generalizations, "
    "https://en.wikipedia.org/wiki/Golden%E2%80%93Thompson_inequality"
)
BHATIA = "Bhatia, Matrix Analysis, sections VII.5 and X.2 (from memory)"
SHAPIRO = (
    "Troesch, The validity of Shapiro's cyclic inequality, Mathematics of Computation 53 (1989), "
    "abstract; and https://en.wikipedia.org/wiki/Shapiro_inequality"
)
PINSKER = (
    "Pinsker's inequality, Theorem 3.7 of the Lean blueprint at "
    "https://zetetic-dhruv.github.io/zetesis-puremath/blueprint/sec-binary-kl.html"
)
DETERMINANT = (
    "Matrix determinant lemma, Statement, https://sparkthread.net/en/Matrix%20determinant%20lemma"
)
COOKBOOK = "Petersen and Pedersen, The Matrix Cookbook, sections 1.1 and 3.2 (from memory)"

CASES = [
    case(
        "golden-thompson",
        True,
        "For all symmetric A and B, tr exp(A + B) ≤ tr(exp A exp B).",
        "golden_thompson_trials",
        Exact("lhs", "rhs"),
        GOLDEN,
        where="factors == 2",
    ),
    case(
        "golden-thompson-three",
        False,
        "For all symmetric A, B and C, tr exp(A + B + C) ≤ |tr(exp A exp B exp C)|.",
        "golden_thompson_trials",
        Exact("lhs", "rhs"),
        GOLDEN,
        "The trace of a product of three positive matrices can be 0.",
        where="factors == 3",
    ),
    case(
        "modulus-frobenius",
        True,
        "For all symmetric A and B, ‖|A| − |B|‖ ≤ ‖A − B‖ in the Frobenius norm.",
        "matrix_modulus_trials",
        Exact("lhs", "rhs"),
        BHATIA,
        "In this norm a function of symmetric matrices keeps its Lipschitz constant.",
        where="norm in ['frobenius']",
    ),
    case(
        "modulus-spectral",
        False,
        "For all symmetric A and B, ‖|A| − |B|‖ ≤ ‖A − B‖ in the spectral norm.",
        "matrix_modulus_trials",
        Exact("lhs", "rhs"),
        BHATIA,
        "In this norm the modulus has a Lipschitz constant above 1, which grows as log d.",
        where="norm in ['spectral']",
    ),
    case(
        "shapiro-twelve",
        True,
        "For any 12 positive numbers in a ring, Σ xᵢ/(xᵢ₊₁ + xᵢ₊₂) ≥ 6.",
        "shapiro_trials",
        Exact("lhs", "rhs"),
        SHAPIRO,
        where="n == 12",
    ),
    case(
        "shapiro-twenty",
        False,
        "For any 20 positive numbers in a ring, Σ xᵢ/(xᵢ₊₁ + xᵢ₊₂) ≥ 10.",
        "shapiro_trials",
        Exact("lhs", "rhs"),
        SHAPIRO,
        "Shapiro proposed it in 1954, and Lighthill found a ring with a slightly smaller sum.",
        where="n == 20",
    ),
    case(
        "pinsker",
        True,
        "For all laws P and Q, 2 TV(P, Q)² ≤ KL(P, Q).",
        "pinsker_trials",
        Exact("lhs", "rhs"),
        PINSKER,
    ),
    case(
        "determinant-lemma",
        True,
        "det(M + uuᵀ) = (1 + uᵀM⁻¹u) det M.",
        "identities_trials",
        Exact("det_updated", "(1 + leverage) * det_before", equal=True),
        DETERMINANT,
    ),
    case(
        "sherman-morrison",
        True,
        "vᵀ(M + uuᵀ)⁻¹v = vᵀM⁻¹v − (vᵀM⁻¹u)² / (1 + uᵀM⁻¹u), for positive definite M.",
        "identities_trials",
        Exact("form_updated", "form_before - cross**2 / (1 + leverage)", equal=True),
        COOKBOOK,
    ),
    case(
        "sherman-morrison-sign",
        False,
        "vᵀ(M + uuᵀ)⁻¹v = vᵀM⁻¹v − (vᵀM⁻¹u)² / (1 − uᵀM⁻¹u), for positive definite M.",
        "identities_trials",
        Exact("form_updated", "form_before - cross**2 / (1 - leverage)", equal=True),
        COOKBOOK,
        "The denominator is that for removing uuᵀ, and not for adding it.",
    ),
    case(
        "trace-any-order",
        False,
        "tr(ABC) = tr(BAC) for square matrices.",
        "identities_trials",
        Exact("trace_abc", "trace_bac", equal=True),
        COOKBOOK,
        "Only cyclic shifts of the factors keep the trace.",
    ),
]
