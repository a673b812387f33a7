"""Information theory. Logarithms are natural."""

import numpy as np

from lowrank_audit.paper import Box, Exact, Limit, Mean, experiment, search

from .common import about, case

SETTINGS = {
    "bretagnolle_huber": {"letters": 3, "trials": 3},
    "jensen_shannon": {"letters": 2, "trials": 3},
    "collision_entropy": {"letters": 3, "trials": 3},
    "ingleton": {"trials": 3},
    "plug_in_entropy": {"samples": [16, 128, 1024], "letters": 8, "trials": 800},
}
WEIGHTS = Box(1e-6, 1, "letters")


def entropy(law):
    return -(law * np.log(law)).sum()


@search(over={"p": WEIGHTS, "q": WEIGHTS}, maximise="lhs - rhs")
def bretagnolle_huber(p, q, letters):
    p, q = p / p.sum(), q / q.sum()
    return {"lhs": (abs(p - q).sum() / 2) ** 2 + np.exp(-(p * np.log(p / q)).sum()), "rhs": 1.0}


@search(over={"p": WEIGHTS, "q": WEIGHTS, "r": WEIGHTS}, maximise="lhs - rhs")
def jensen_shannon(p, q, r, letters):
    def divergence(a, b):
        return entropy((a + b) / 2) - (entropy(a) + entropy(b)) / 2

    p, q, r = p / p.sum(), q / q.sum(), r / r.sum()
    return {"lhs": divergence(p, r), "rhs": divergence(p, q) + divergence(q, r)}


@search(over={"joint": Box(1e-6, 1, ("letters", "letters"))}, maximise="lhs - rhs")
def collision_entropy(joint, letters):
    def renyi_entropy(law):
        return -np.log((law**2).sum())

    joint = joint / joint.sum()
    marginals = renyi_entropy(joint.sum(axis=1)) + renyi_entropy(joint.sum(axis=0))
    return {"lhs": renyi_entropy(joint), "rhs": marginals}


@search(over={"joint": Box(1e-6, 1, 16)}, maximise="lhs - rhs", cost=about(0.8))
def ingleton(joint):
    """Four bits A, B, C and D. Each tuple names the axes that a marginal sums out."""
    law = (joint / joint.sum()).reshape(2, 2, 2, 2)
    left = [(1, 2, 3), (0, 2, 3), (0, 1), (3,), (2,)]
    right = [(2, 3), (1, 3), (1, 2), (0, 3), (0, 2)]
    return {
        "lhs": sum(entropy(law.sum(axis=out)) for out in left),
        "rhs": sum(entropy(law.sum(axis=out)) for out in right),
    }


@experiment(cost=about(6e-5))
def plug_in_entropy(trial, samples, letters):
    counts = trial.rng(samples=samples).multinomial(samples, np.full(letters, 1 / letters))
    return {"estimate": entropy(counts[counts > 0] / samples)}


TSYBAKOV = "Tsybakov, Introduction to Nonparametric Estimation, equation 2.25 (from memory)"
ENDRES = "Endres and Schindelin, A new metric for probability distributions, 2003 (from memory)"
ACZEL = "Aczél, Forte and Ng, Why the Shannon and Hartley entropies are natural, 1974 (from memory)"
BOEGE = "Boege, No eleventh conditional Ingleton inequality, arXiv:2204.03971, abstract"
MILLER = "Miller, Note on the bias of information estimates, 1955 (from memory)"

CASES = [
    case(
        "bretagnolle-huber",
        True,
        "TV² + exp(−KL) ≤ 1 for any two laws.",
        "bretagnolle_huber_trials",
        Exact("lhs", "rhs"),
        TSYBAKOV,
        "Equal laws attain it.",
    ),
    case(
        "jensen-shannon-triangle",
        False,
        "The Jensen–Shannon divergence obeys the triangle inequality.",
        "jensen_shannon_trials",
        Exact("lhs", "rhs"),
        ENDRES,
        "Only its root does. Two point masses and their mixture give 0.69 > 0.43.",
    ),
    case(
        "renyi-subadditive",
        False,
        "The Rényi entropy of order 2 is subadditive.",
        "collision_entropy_trials",
        Exact("lhs", "rhs"),
        ACZEL,
        "Put 1/4 on each of (0, 1), (0, 2), (1, 0) and (2, 0) and move half of all to (0, 0): "
        "the collision chances are 0.3125 < 0.594².",
    ),
    case(
        "ingleton",
        False,
        "Ingleton's inequality for ranks holds for the entropies of any four bits.",
        "ingleton_trials",
        Exact("lhs", "rhs"),
        BOEGE,
        "It fails if C and D are independent fair bits, A is their maximum and B their minimum.",
    ),
    case(
        "plug-in-entropy-unbiased",
        False,
        "The entropy of the empirical law is unbiased.",
        "plug_in_entropy_trials",
        Mean("estimate", equals="log(letters)"),
        MILLER,
        "Entropy is strictly concave.",
    ),
    case(
        "miller-bias",
        True,
        "N times the plug-in entropy's shortfall tends to (letters − 1) / 2 on average.",
        "plug_in_entropy_trials",
        Limit("samples * (log(letters) - estimate)", "(letters - 1) / 2", axis="samples"),
        MILLER,
        "Twice that value is the likelihood ratio statistic.",
    ),
]
