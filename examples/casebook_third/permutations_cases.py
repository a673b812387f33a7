"""Random permutations: increasing subsequences and cycles."""

from bisect import bisect_left

from scipy import stats

from lowrank_audit.paper import GROWS, Cost, Distribution, Limit, Rate, experiment

from .common import case

SETTINGS = {
    "increasing": {"n": [64, 512, 4096, 32768], "trials": 40},
    "cycle_lengths": {"n": [16, 128, 1024], "trials": 600},
}


@experiment(cost=lambda n: Cost(1e-4 + 3e-7 * n))
def increasing(trial, n):
    """The length of the longest increasing subsequence, by patience sorting."""
    tops = []
    for card in trial.rng(n=n).permutation(n).tolist():
        pile = bisect_left(tops, card)
        if pile == len(tops):
            tops.append(card)
        else:
            tops[pile] = card
    return {"length": len(tops)}


@experiment(cost=lambda n: Cost(1e-4 + 2e-7 * n))
def cycle_lengths(trial, n):
    image = dict(enumerate(trial.rng(n=n).permutation(n).tolist()))
    lengths = []
    for start in range(n):
        point = start
        unvisited = len(image)
        while point in image:
            point = image.pop(point)
        lengths.append(unvisited - len(image))
    return {"own_cycle": lengths[0], "longest_cycle": max(lengths)}


ULAM = (
    "Romik, The Surprising Mathematics of Longest Increasing Subsequences, chapter 1 (from memory)"
)
CYCLES = "Shepp and Lloyd, Ordered cycle lengths in a random permutation, 1966 (from memory)"
LONGEST = f"{CYCLES}; MathWorld, Golomb-Dickman Constant"

CASES = [
    case(
        "increasing-root",
        True,
        "The longest increasing subsequence of a random permutation has mean length ≲ √n.",
        "increasing_trials",
        Rate("length", "sqrt(n)", {"n": GROWS}, statistic="mean"),
        ULAM,
        "The ratio rises to 2, and never passes it.",
    ),
    case(
        "increasing-constant",
        True,
        "The mean length of the longest increasing subsequence, over √n, tends to 2.",
        "increasing_trials",
        Limit("length / sqrt(n)", 2, axis="n"),
        ULAM,
        "Vershik and Kerov, and Logan and Shepp, proved it. The gap falls as n^(−1/3).",
    ),
    case(
        "increasing-ulam-estimate",
        False,
        "The mean length of the longest increasing subsequence, over √n, tends to 1.7.",
        "increasing_trials",
        Limit("length / sqrt(n)", 1.7, axis="n"),
        ULAM,
        "Ulam's runs at small n suggested about 1.7; the limit is 2.",
    ),
    case(
        "own-cycle-uniform",
        True,
        "The share of the points that lie in the first point's cycle tends to the uniform law.",
        "cycle_lengths_trials",
        Distribution("own_cycle / n", stats.uniform(), axis="n"),
        CYCLES,
        "Each length from 1 to n has chance 1/n.",
    ),
    case(
        "longest-cycle-uniform",
        False,
        "The share of the points that lie in the longest cycle tends to the uniform law on (½, 1).",
        "cycle_lengths_trials",
        Distribution("longest_cycle / n", stats.uniform(0.5, 0.5), axis="n"),
        LONGEST,
        "The limit is Dickman's law, which is under ½ with chance 1 − log 2.",
    ),
    case(
        "longest-cycle-average",
        False,
        "The longest cycle has a median length ≲ n / log n, the length of an average cycle.",
        "cycle_lengths_trials",
        Rate("longest_cycle", "n / log(n)", {"n": GROWS}, statistic="median"),
        LONGEST,
        "The median is about n / √e, so it is off by log n.",
    ),
]
