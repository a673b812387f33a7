"""Branching processes."""

import numpy as np

from lowrank_audit.paper import Cost, Limit, Observation, experiment

from .common import about, case

SETTINGS = {
    "surnames": {"generations": [4, 16, 64], "trials": 800},
    "critical_lines": {"generations": [8, 32, 128], "founders": 400, "trials": 300},
    "thinning": {"generations": [50, 100], "founders": 10000, "trials": 30},
}


@experiment(cost=about(8e-5))
def surnames(trial, generations):
    """Watson's own example: each man has Binomial(5, 1/4) sons."""
    rng = trial.rng(generations=generations)
    men = 1
    for _ in range(generations):
        men = rng.binomial(5 * men, 0.25)
    return {"extinct": float(men == 0)}


def advance(rng, sizes, generations):
    """The sizes of the lines that survive, with Poisson(1) offspring."""
    for _ in range(generations):
        sizes = rng.poisson(sizes)
        sizes = sizes[sizes > 0]
    return sizes


@experiment(cost=lambda generations, founders: Cost(1e-4 + 1.5e-5 * generations))
def critical_lines(trial, generations, founders):
    lines = advance(trial.rng(generations=generations), np.ones(founders), generations)
    return {"surviving": len(lines) / founders}


@experiment(cost=about(6e-3))
def thinning(trial, generations, founders):
    rng = trial.rng(generations=generations)
    lines = advance(rng, np.ones(founders), generations)
    return {"kept": len(advance(rng, lines, generations)) / len(lines)}


def kept(table):
    return table.assign(value=table.kept)


WATSON = (
    "Watson and Galton, On the probability of the extinction of families (1874), page 143, "
    "at galton.org"
)
HARRIS = "Harris, The Theory of Branching Processes, chapter 1 (from memory)"
KEPT = "the share of lines that survive as long again"

CASES = [
    case(
        "watson-extinction",
        False,
        "With Binomial(5, 1/4) sons, the chance that a surname has died out tends to 1.",
        "surnames_trials",
        Limit("extinct", 1.0, axis="generations"),
        WATSON,
        "Watson printed this, having taken the wrong root of q = f(q).",
    ),
    case(
        "smallest-root",
        True,
        "The chance that a surname has died out tends to the smallest root of q = f(q).",
        "surnames_trials",
        Limit("extinct", 0.5527187, axis="generations"),
        HARRIS,
        "The chances are the iterates of f from 0.",
    ),
    case(
        "kolmogorov-survival",
        True,
        "For a critical process, t times the chance of surviving t generations tends to 2/σ².",
        "critical_lines_trials",
        Limit("generations * surviving", 2.0, axis="generations"),
        HARRIS,
        "It rises to 2 with a gap of order log t / t.",
    ),
    case(
        "kolmogorov-survival-halved",
        False,
        "For a critical process, t times the chance of surviving t generations tends to 1/σ².",
        "critical_lines_trials",
        Limit("generations * surviving", 1.0, axis="generations"),
        HARRIS,
        "The constant is 2.",
    ),
    case(
        "lines-halve",
        True,
        "In our runs, doubling the generations leaves about half of the critical lines.",
        "thinning_trials",
        Observation(kept, KEPT, along="generations", near=0.5),
        HARRIS,
        "Iterating the generating function gives 0.51 to 0.52.",
    ),
    case(
        "lines-thin-like-a-walk",
        False,
        "In our runs, doubling the generations leaves about 0.71 of the critical lines.",
        "thinning_trials",
        Observation(kept, KEPT, along="generations", near=0.71),
        HARRIS,
        "That is the share for a random walk that must stay positive; here it is about 1/2.",
    ),
]
