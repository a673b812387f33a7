"""Online learning: Adam's analysis, online descent, experts and bandits."""

import math

import numpy as np
from scipy.signal import lfilter

from lowrank_audit.paper import GROWS, Box, Cost, Exact, Rate, experiment, search

from .common import about, case

SETTINGS = {
    "adam_lemma_3": {"trials": 3},
    "adam_lemma_3_unit": {"trials": 4},
    "adam_lemma_3_repaired": {"trials": 3},
    "adam_lemma_4": {"trials": 5},
    "adam_regret": {"alpha": 0.15, "trials": 12},
    "online_descent": {"T": [16, 128, 1024], "trials": 400},
    "hedge": {"N": 3, "trials": 3},
    "follow_the_leader": {"N": 2, "trials": 3},
    "ucb": {"gap": 0.5, "trials": 60},
    "greedy": {"gap": 0.2, "trials": 400},
}

GRADIENTS = {"T": Box(1, 200, whole=True), "g": Box(-1, 1, "T")}


def weighted_sum(g):
    """The left side of Lemma 10.3, for one coordinate."""
    return np.sqrt(g**2 / np.arange(1, len(g) + 1)).sum()


@search(over=GRADIENTS, maximise="lhs / rhs")
def adam_lemma_3(g, T):
    """G∞ is the least bound on the gradients that the lemma allows."""
    return {"lhs": weighted_sum(g), "rhs": 2 * np.abs(g).max() * np.sqrt(g @ g)}


@search(over=GRADIENTS, maximise="lhs / rhs")
def adam_lemma_3_unit(g, T):
    """G∞ is 1."""
    return {"lhs": weighted_sum(g), "rhs": 2 * np.sqrt(g @ g)}


@search(over=GRADIENTS, maximise="lhs / rhs")
def adam_lemma_3_repaired(g, T):
    return {"lhs": weighted_sum(g), "rhs": np.sqrt((1 + np.log(T)) * (g @ g))}


@search(
    over={**GRADIENTS, "beta1": Box(0, 1), "beta2": Box(0, 1)},
    maximise="lhs / rhs",
    subject_to="beta1 < 1 and beta2 < 1 and beta1**2 < sqrt(beta2)",
)
def adam_lemma_4(g, T, beta1, beta2):
    t = np.arange(1, T + 1)
    m = lfilter([1 - beta1], [1, -beta1], g) / (1 - beta1**t)
    v = lfilter([1 - beta2], [1, -beta2], g**2) / (1 - beta2**t)
    gamma = beta1**2 / np.sqrt(beta2)
    return {
        "lhs": np.sum(m**2 / np.sqrt(t * v)),
        "rhs": 2 / (1 - gamma) / np.sqrt(1 - beta2) * np.sqrt(g @ g),
    }


@experiment(cost=about(0.03))
def adam_regret(trial, alpha):
    """On [−1, 1], a loss of Cx and then two of −x, again and again; β₁ = 0 and β₂ = 1/(1 + C²)."""
    C = trial.rng(alpha=alpha).uniform(3, 5)
    beta2 = 1 / (1 + C**2)
    horizons = 3 * 4 ** np.arange(2, 7)
    slopes = np.resize([C, -1, -1], horizons[-1])
    v = lfilter([1 - beta2], [1, -beta2], slopes**2)
    t = np.arange(1, len(slopes) + 1)

    def regret(scale):
        path = [1.0]
        for move in (alpha * slopes / np.sqrt(t * scale)).tolist():
            path.append(min(1.0, max(-1.0, path[-1] - move)))
        return np.cumsum(slopes * (np.array(path[:-1]) + 1))[horizons - 1]

    return {
        "T": horizons,
        "adam": regret(v / (1 - beta2**t)),
        "amsgrad": regret(np.maximum.accumulate(v)),
    }


@experiment(cost=lambda T: Cost(3e-5 + 5e-7 * T))
def online_descent(trial, T):
    """Steps of 1/√t on [−1, 1], against linear losses with random signs."""
    slopes = 2 * trial.rng(T=T).integers(2, size=T) - 1
    x = loss = 0.0
    for t, slope in enumerate(slopes.tolist(), 1):
        loss += slope * x
        x = min(1.0, max(-1.0, x - slope / math.sqrt(t)))
    return {"regret": loss + abs(slopes.sum())}


LOSSES = {"T": Box(1, 30, whole=True), "losses": Box(0, 1, ("T", "N"))}


@search(over=LOSSES, maximise="lhs / rhs")
def hedge(losses, T, N):
    totals = losses.cumsum(axis=0)
    weights = np.exp(-np.sqrt(8 * np.log(N) / T) * (totals - losses))
    loss = ((weights * losses).sum(axis=1) / weights.sum(axis=1)).sum()
    return {"lhs": loss - totals[-1].min(), "rhs": np.sqrt(T * np.log(N) / 2)}


@search(over=LOSSES, maximise="lhs / rhs")
def follow_the_leader(losses, T, N):
    totals = losses.cumsum(axis=0)
    loss = losses[0, 0] + losses[np.arange(1, T), totals[:-1].argmin(axis=1)].sum()
    return {"lhs": loss - totals[-1].min(), "rhs": np.sqrt(2 * T * np.log(N))}


def bandit(rng, gap, horizons, bonus):
    """Two Bernoulli arms, each pulled once and then by its mean plus √(bonus · log t / pulls)."""
    means = [0.5 + gap / 2, 0.5 - gap / 2]
    pulls = [0, 0]
    wins = [0, 0]
    regrets = []
    for t, uniform in enumerate(rng.random(horizons[-1]).tolist()):
        if t < 2:
            arm = t
        else:
            width = bonus * math.log(t)
            first_index = wins[0] / pulls[0] + math.sqrt(width / pulls[0])
            second_index = wins[1] / pulls[1] + math.sqrt(width / pulls[1])
            arm = 1 if second_index > first_index else 0
        pulls[arm] += 1
        if uniform < means[arm]:
            wins[arm] += 1
        if t + 1 in horizons:
            regrets.append(gap * pulls[1])
    return {"T": np.array(horizons), "regret": np.array(regrets)}


@experiment(cost=about(0.012))
def ucb(trial, gap):
    return bandit(trial.rng(gap=gap), gap, [64, 256, 1024, 4096, 16384], bonus=2)


@experiment(cost=about(8e-4))
def greedy(trial, gap):
    return bandit(trial.rng(gap=gap), gap, [16, 64, 256, 1024], bonus=0)


ADAM = (
    "Kingma and Ba, Adam: A Method for Stochastic Optimization, appendix 10.1, in the copy "
    "adam_research_paper.md at https://github.com/Nischalj10/adam"
)
REDDI = (
    "Reddi, Kale and Kumar, On the Convergence of Adam and Beyond, abstract, arXiv:1904.09237; "
    "the losses are those of its Theorem 1 (from memory)"
)
ZINKEVICH = (
    "Zinkevich, Online convex programming and generalized infinitesimal gradient ascent, 2003 "
    "(from memory)"
)
PREDICTION = (
    "Cesa-Bianchi and Lugosi, Prediction, Learning, and Games, Theorem 2.2 and section 3.2 (from "
    "memory)"
)
AUER = (
    "Auer, Cesa-Bianchi and Fischer (2002), as given in the public notes UCB1 Regret Bound: "
    "Complete Step-by-Step Proof"
)
LAI = "Lai and Robbins, Asymptotically efficient adaptive allocation rules, 1985 (from memory)"
SLIVKINS = "Slivkins, Introduction to Multi-Armed Bandits, chapter 11 (from memory)"

CASES = [
    case(
        "adam-lemma-10-3",
        False,
        "For all gradients bounded by G∞, Σ √(gₜ²/t) ≤ 2G∞‖g‖₂.",
        "adam_lemma_3_trials",
        Exact("lhs", "rhs"),
        ADAM,
        "The two sides do not scale alike.",
    ),
    case(
        "adam-lemma-10-3-unit",
        False,
        "For all gradients bounded by 1, Σ √(gₜ²/t) ≤ 2‖g‖₂.",
        "adam_lemma_3_unit_trials",
        Exact("lhs", "rhs"),
        ADAM,
        "The best constant is not bounded in T.",
    ),
    case(
        "adam-lemma-10-3-repaired",
        True,
        "For all gradients, Σ √(gₜ²/t) ≤ √(1 + log T) ‖g‖₂.",
        "adam_lemma_3_repaired_trials",
        Exact("lhs", "rhs"),
        "Reddi, Kale and Kumar, On the Convergence of Adam and Beyond, Lemma 2 (from memory)",
        "It follows from the Cauchy–Schwarz inequality.",
    ),
    case(
        "adam-lemma-10-4",
        False,
        "If γ = β₁²/√β₂ < 1, then Σ m̂ₜ²/√(t v̂ₜ) ≤ 2‖g‖₂ / ((1 − γ)√(1 − β₂)) for all gradients.",
        "adam_lemma_4_trials",
        Exact("lhs", "rhs"),
        ADAM,
        "Its proof rests on Lemma 10.3, and it fails with that lemma.",
    ),
    case(
        "adam-regret",
        False,
        "Adam's regret on bounded convex losses is ≲ √T.",
        "adam_regret_trials",
        Rate("adam", "sqrt(T)", {"T": GROWS}),
        REDDI,
        "It forgets the rare large gradient and stays at the worst point, so its regret is linear.",
    ),
    case(
        "amsgrad-regret",
        True,
        "AMSGrad's regret is ≲ √T on the losses that defeat Adam.",
        "adam_regret_trials",
        Rate("amsgrad", "sqrt(T)", {"T": GROWS}),
        REDDI,
        "Its steps fall as 1/√t, so the bound for online descent applies.",
    ),
    case(
        "online-descent",
        True,
        "Online gradient descent's expected regret is ≲ √T.",
        "online_descent_trials",
        Rate("regret", "sqrt(T)", {"T": GROWS}, statistic="mean"),
        ZINKEVICH,
    ),
    case(
        "online-descent-lower",
        True,
        "Against random signs, online gradient descent's expected regret is ≳ √T.",
        "online_descent_trials",
        Rate("regret", "sqrt(T)", {"T": GROWS}, statistic="mean", lower=True),
        "Hazan, Introduction to Online Convex Optimization, Theorem 3.2 (from memory)",
        "Any learner's expected regret is the mean distance that a random walk ends from 0.",
    ),
    case(
        "online-descent-log",
        False,
        "Online gradient descent's expected regret on convex losses is ≲ log T.",
        "online_descent_trials",
        Rate("regret", "log(T)", {"T": GROWS}, statistic="mean"),
        ZINKEVICH,
        "Against random signs any learner's expected regret is about √(2T/π).",
    ),
    case(
        "hedge",
        True,
        "On all losses in [0, 1], tuned exponential weights have a regret of at most √(T log N / "
        "2).",
        "hedge_trials",
        Exact("lhs", "rhs"),
        PREDICTION,
    ),
    case(
        "follow-the-leader",
        False,
        "On all losses in [0, 1], following the leader has a regret of at most √(2T log N).",
        "follow_the_leader_trials",
        Exact("lhs", "rhs"),
        PREDICTION,
        "Losses that change the leader in every round give a regret of about T/2.",
    ),
    case(
        "ucb",
        True,
        "UCB1's expected regret is ≲ log T.",
        "ucb_trials",
        Rate("regret", "log(T)", {"T": GROWS}, statistic="mean"),
        AUER,
        "The ratio rises slowly to 2/gap.",
    ),
    case(
        "ucb-bounded",
        False,
        "UCB1's expected regret is bounded.",
        "ucb_trials",
        Rate("regret", 1, {"T": GROWS}, statistic="mean"),
        LAI,
        "Every consistent rule has a regret of at least the order of log T.",
    ),
    case(
        "greedy-bandit",
        False,
        "The greedy rule's expected regret is ≲ log T.",
        "greedy_trials",
        Rate("regret", "log(T)", {"T": GROWS}, statistic="mean"),
        SLIVKINS,
        "With a fixed probability it keeps to the worse arm for ever, though most runs do not.",
    ),
]
