"""Markov chains and queues."""

import numpy as np
from scipy import stats

from lowrank_audit.paper import (
    GROWS,
    Box,
    Contraction,
    Cost,
    Distribution,
    Exact,
    Limit,
    Rate,
    experiment,
    search,
)

from .common import about, case

SETTINGS = {
    "queue": {"customers": [4, 32, 512], "load": [0.5, 0.8], "phases": [1, 4], "trials": 600},
    "planar_walk": {"steps": [32, 256, 2048, 16384], "trials": 60},
    "cycle": {"states": [5, 9], "hold": [0.0, 0.5], "trials": 1},
    "dobrushin": {"states": 3, "trials": 3},
    "one_step_gap": {"states": 4, "trials": 3},
}


@experiment(cost=about(1e-4))
def queue(trial, customers, load, phases):
    """The last customer of an M/G/1 queue that starts empty, with Erlang service of mean 1."""
    rng = trial.rng(customers=customers, load=load, phases=phases)
    service = rng.gamma(phases, 1 / phases, customers)
    walk = np.cumsum(service[:-1] - rng.exponential(1 / load, customers - 1))
    wait = walk[-1] - min(walk.min(), 0.0)
    return {"wait": wait, "sojourn": wait + service[-1]}


@experiment(cost=lambda steps: Cost(1e-4 + 1e-7 * steps))
def planar_walk(trial, steps):
    """A site (x, y) is stored as x + 2²⁰y."""
    moves = np.array([1, -1, 2**20, -(2**20)])[trial.rng(steps=steps).integers(4, size=steps)]
    return {"visited": len(np.unique(np.cumsum(moves)))}


@experiment(cost=about(1e-3))
def cycle(trial, states, hold):
    """Total variation from uniform of a walk on a cycle that stays put with chance `hold`."""
    law = np.eye(states)[0]
    distances = []
    for _ in range(50):
        law = hold * law + (1 - hold) * (np.roll(law, 1) + np.roll(law, -1)) / 2
        distances.append(abs(law - 1 / states).sum() / 2)
    second = hold + (1 - hold) * np.cos(2 * np.pi / states)
    return {"t": np.arange(1, 51), "distance": np.array(distances), "second": second}


@search(
    over={
        "weights": Box(0.001, 1, ("states", "states")),
        "p": Box(0.001, 1, "states"),
        "q": Box(0.001, 1, "states"),
    },
    maximise="lhs - rhs",
)
def dobrushin(weights, p, q, states):
    kernel = weights / weights.sum(axis=1)[:, None]
    gap = p / p.sum() - q / q.sum()
    coefficient = abs(kernel[:, None] - kernel[None]).sum(axis=2).max() / 2
    return {"lhs": abs(gap @ kernel).sum() / 2, "rhs": coefficient * abs(gap).sum() / 2}


@search(
    over={"weights": Box(0.001, 1, ("states", "states"))},
    maximise="lhs / rhs",
    subject_to="rhs > 0.01",
)
def one_step_gap(weights, states):
    """A reversible chain, from two point masses."""
    conductance = weights + weights.T
    degree = conductance.sum(axis=1)
    spectrum = np.linalg.eigvalsh(conductance / np.sqrt(np.outer(degree, degree)))
    distance = abs(conductance[0] / degree[0] - conductance[1] / degree[1]).sum() / 2
    return {"lhs": distance, "rhs": abs(spectrum[:-1]).max()}


KLEINROCK = "Kleinrock, Queueing Systems, volume 1, chapter 5 (from memory)"
RANGE = "Dvoretzky and Erdős, Some problems on random walk in space, 1951 (from memory)"
MIXING = "Levin and Peres, Markov Chains and Mixing Times, chapter 12 (from memory)"
DOBRUSHIN = "Brémaud, Markov Chains, on Dobrushin's ergodic coefficient (from memory)"

CASES = [
    case(
        "pollaczek-khinchine",
        True,
        "The mean wait in an M/G/1 queue tends to λE[S²] / 2(1 − ρ).",
        "queue_trials",
        Limit("wait", "load * (1 + 1 / phases) / (2 * (1 - load))", axis="customers"),
        KLEINROCK,
        "Here E[S²] is 1 + 1/phases.",
    ),
    case(
        "wait-insensitive",
        False,
        "The mean wait tends to ρ / (1 − ρ) for any service law of mean 1.",
        "queue_trials",
        Limit("wait", "load / (1 - load)", axis="customers"),
        KLEINROCK,
        "It holds with one phase; with four the limit is 5/8 of that.",
    ),
    case(
        "sojourn-exponential",
        True,
        "The time spent in an M/M/1 queue tends to an exponential law of rate 1 − ρ.",
        "queue_trials",
        Distribution("sojourn * (1 - load)", stats.expon(), axis="customers"),
        KLEINROCK,
        "It is a geometric sum of exponentials.",
        where="phases == 1",
    ),
    case(
        "planar-range",
        True,
        "A simple walk in the plane visits ≲ t / log t sites in t steps, on average.",
        "planar_walk_trials",
        Rate("visited", "steps / log(steps)", {"steps": GROWS}, statistic="mean"),
        RANGE,
        "The ratio rises slowly to π.",
    ),
    case(
        "planar-range-linear",
        False,
        "A simple walk in the plane visits ≳ t sites in t steps, on average.",
        "planar_walk_trials",
        Rate("visited", "steps", {"steps": GROWS}, statistic="mean", lower=True),
        RANGE,
        "It is off by log t.",
    ),
    case(
        "lazy-cycle",
        True,
        "A lazy walk on a cycle nears uniform by its second largest eigenvalue a step.",
        "cycle_trials",
        Contraction("distance", "second", step="t", deterministic=True),
        MIXING,
        "No eigenvalue is negative, so the factor is exact.",
        where="hold == 0.5",
    ),
    case(
        "any-aperiodic-cycle",
        False,
        "Any aperiodic walk on a cycle nears uniform by its second largest eigenvalue a step.",
        "cycle_trials",
        Contraction("distance", "second", step="t", deterministic=True),
        MIXING,
        "With no holding, the eigenvalue −cos(π/states) is larger in modulus.",
    ),
    case(
        "dobrushin",
        True,
        "One step shrinks total variation by the largest distance between two rows.",
        "dobrushin_trials",
        Exact("lhs", "rhs"),
        DOBRUSHIN,
        "Two point masses attain it.",
    ),
    case(
        "one-step-spectral",
        False,
        "One step of a reversible chain shrinks total variation by its second eigenvalue in "
        "modulus.",
        "one_step_gap_trials",
        Exact("lhs", "rhs"),
        MIXING,
        "That holds in χ distance. The ends of a path of four states are still at distance 1 "
        "after a step.",
    ),
]
