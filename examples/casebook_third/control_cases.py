"""Control: Markov decision processes, switched systems and identification."""

import numpy as np
from scipy.signal import lfilter

from lowrank_audit.paper import Box, Contraction, Exact, Probability, experiment, search

from .common import about, case

SETTINGS = {
    "value_iteration": {"gamma": [0.7, 0.9], "trials": 20},
    "switching": {"coupling": [0.2, 0.5], "trials": 40},
    "identification": {"pole": [0.5, 1.0], "steps": 400, "trials": 2000},
    "greedy_policy": {"gamma": 0.9, "trials": 3},
    "greedy_policy_halved": {"gamma": 0.9, "trials": 3},
}


@experiment(cost=about(5e-3))
def value_iteration(trial, gamma):
    """Ten states and three actions. The 500th iterate is the optimal value, to rounding."""
    rng = trial.rng()
    moves = rng.dirichlet(np.full(10, 0.3), (10, 3))
    rewards = rng.random((10, 3))
    values = [np.zeros(10)]
    for _ in range(500):
        values.append((rewards + gamma * moves @ values[-1]).max(axis=1))
    return {"t": np.arange(50), "error": abs(np.array(values[:50]) - values[-1]).max(axis=1)}


@experiment(cost=about(5e-4))
def switching(trial, coupling):
    """A coin picks a triangular matrix or its transpose. All their eigenvalues are ½."""
    upper = np.array([[0.5, coupling], [0, 0.5]])
    state = np.ones(2)
    sizes = []
    for heads in trial.rng(coupling=coupling).integers(2, size=40):
        state = (upper if heads else upper.T) @ state
        sizes.append(np.linalg.norm(state))
    return {"t": np.arange(1, 41), "distance": np.array(sizes)}


@experiment(cost=about(1e-4))
def identification(trial, pole, steps):
    """x ← pole · x + standard noise, from 0. Least squares is off by score / energy."""
    noise = trial.rng(pole=pole, steps=steps).normal(size=steps)
    states = lfilter([1], [1, -pole], noise)[:-1]
    return {"score": states @ noise[1:], "energy": states @ states}


def greedy_loss(rewards, chances, errors, gamma):
    """What is lost, in the worse of two states, by acting greedily on values with these errors.

    `rewards` and `chances`, of moving to state 0, are by state and action.
    """

    def value(a, b):
        """The values of both states, under the policy that takes action a in 0 and b in 1."""
        p, q = chances[0, a], chances[1, b]
        r, s = rewards[0, a], rewards[1, b]
        lead = (r - s) / (1 - gamma * (p - q))
        second = (s + gamma * q * lead) / (1 - gamma)
        return second + lead, second

    values = np.array([[value(a, b) for b in (0, 1)] for a in (0, 1)])
    best = values.max(axis=(0, 1))
    guess = best + errors
    a, b = (rewards + gamma * chances * (guess[0] - guess[1])).argmax(axis=1)
    return (best - values[a, b]).max()


PROCESS = {"rewards": Box(0, 1, (2, 2)), "chances": Box(0, 1, (2, 2)), "errors": Box(-1, 1, 2)}


@search(over=PROCESS, maximise="lhs / rhs", subject_to="rhs > 0.01")
def greedy_policy(rewards, chances, errors, gamma):
    bound = 2 * gamma * abs(errors).max() / (1 - gamma)
    return {"lhs": greedy_loss(rewards, chances, errors, gamma), "rhs": bound}


@search(over=PROCESS, maximise="lhs / rhs", subject_to="rhs > 0.01")
def greedy_policy_halved(rewards, chances, errors, gamma):
    bound = gamma * abs(errors).max() / (1 - gamma)
    return {"lhs": greedy_loss(rewards, chances, errors, gamma), "rhs": bound}


LECTURE = "RL Theory lecture notes, Planning in MDPs, lecture 3, rltheory.github.io"

CASES = [
    case(
        "value-iteration",
        True,
        "Value iteration's largest error shrinks by the discount γ a step.",
        "value_iteration_trials",
        Contraction("error", "gamma", step="t", statistic="mean"),
        LECTURE,
        "Bellman's operator is a γ-contraction, and a constant error shrinks by just that.",
    ),
    case(
        "switching-spectral-radius",
        False,
        "Under random switching, a linear system shrinks by its modes' largest spectral radius.",
        "switching_trials",
        Contraction("distance", 0.5, step="t", statistic="median"),
        "Liberzon, Switching in Systems and Control, chapter 2 (from memory)",
        "That needs a common triangular form. Here the factors are about 0.60 and 0.75.",
    ),
    case(
        "self-normalised",
        True,
        "With probability 0.9, |Σ xₜwₜ| ≤ √((1 + V) log(100(1 + V))), where V is Σ xₜ².",
        "identification_trials",
        Probability("abs(score)", "sqrt((1 + energy) * log(100 * (1 + energy)))", allowed=0.1),
        "Abbasi-Yadkori, Pál and Szepesvári, Improved algorithms for linear stochastic bandits, "
        "2011, theorem 1 (from memory)",
        "It holds for any states that depend only on the past noise.",
    ),
    case(
        "normal-margin-any-pole",
        False,
        "For any pole up to 1, least squares is at most 1.645 standard errors too low, with "
        "probability 0.95.",
        "identification_trials",
        Probability("-score / sqrt(energy)", 1.645, allowed=0.05),
        "Dickey and Fuller, 1979 (from memory)",
        "At a pole of 1 it fails with chance about 0.09, however long the run.",
    ),
    case(
        "greedy-policy",
        True,
        "Acting greedily on values that are within ε of optimal loses at most 2γε / (1 − γ).",
        "greedy_policy_trials",
        Exact("lhs", "rhs"),
        LECTURE,
        "Two states come as near to it as one likes.",
    ),
    case(
        "greedy-policy-halved",
        False,
        "Acting greedily on values that are within ε of optimal loses at most γε / (1 − γ).",
        "greedy_policy_halved_trials",
        Exact("lhs", "rhs"),
        LECTURE,
        "Overrate one state and underrate the other by ε. The policy then stays in the first at "
        "a cost of nearly 2γε a step.",
    ),
]
