"""Randomised algorithms: sorting, hashing, collecting and shuffling."""

import numpy as np
from scipy import stats

from lowrank_audit.paper import GROWS, Cost, Distribution, Limit, Mean, Rate, experiment

from .common import about, case

SETTINGS = {
    "quicksort": {"n": [16, 64, 256, 1024], "trials": 1000},
    "bins": {"m": [16, 128, 1024, 8192], "trials": 150},
    "coupons": {"m": [10, 100, 1000], "trials": 1000},
    "bloom_filter": {"m": [16, 64, 256], "k": 4, "trials": 1000},
    "shuffles": {"cards": 8, "trials": 3000},
}


@experiment(cost=lambda n: Cost(3e-5 + 3e-7 * n))
def quicksort(trial, n):
    """With random pivots, only the sizes of the parts matter to the count of comparisons."""
    uniforms = trial.rng(n=n).random(n).tolist()
    parts = [n]
    comparisons = 0
    while parts:
        size = parts.pop()
        if size > 1:
            comparisons += size - 1
            left = int(uniforms.pop() * size)
            parts += [left, size - 1 - left]
    return {"comparisons": comparisons, "harmonic": np.sum(1 / np.arange(1, n + 1))}


@experiment(cost=lambda m: Cost(5e-5 + 2e-7 * m))
def bins(trial, m):
    """m balls go into m bins: each to its first choice, or to the emptier of its two."""
    first, second = trial.rng(m=m).integers(m, size=(2, m))
    single = np.bincount(first, minlength=m)
    double = [0] * m
    for a, b in zip(first.tolist(), second.tolist(), strict=True):
        emptier = a if double[a] <= double[b] else b
        double[emptier] += 1
    return {"one_choice": single.max(), "two_choices": max(double), "empty": np.mean(single == 0)}


@experiment(cost=about(5e-5))
def coupons(trial, m):
    return {"draws": trial.rng(m=m).geometric(np.arange(1, m + 1) / m).sum()}


@experiment(cost=about(4e-5))
def bloom_filter(trial, m, k):
    """The chance of a false positive in one filter of m bits, with m/8 keys and k hashes."""
    filled = len(set(trial.rng(m=m).integers(m, size=k * m // 8).tolist())) / m
    return {"false_positive": filled**k}


@experiment(cost=about(4e-5))
def shuffles(trial, cards):
    """The top card, once each place has swapped with one not before it, or with any place."""
    fair = list(range(cards))
    naive = list(range(cards))
    for i, uniform in enumerate(trial.rng(cards=cards).random(cards).tolist()):
        j = i + int(uniform * (cards - i))
        fair[i], fair[j] = fair[j], fair[i]
        j = int(uniform * cards)
        naive[i], naive[j] = naive[j], naive[i]
    return {"fisher_yates": fair[0], "naive": naive[0]}


EBERL = (
    "Eberl, The Number of Comparisons in QuickSort, Archive of Formal Proofs (2017), abstract, "
    "http://afp.theoremproving.org/entries/quick_sort_cost/"
)
KNESSL = (
    "Knessl and Szpankowski, Quicksort algorithm again revisited, Discrete Mathematics and "
    "Theoretical Computer Science 3 (1999), abstract"
)
AZAR = (
    "Azar, Broder, Karlin and Upfal, as given in Kalai, Test Your Intuition (1), a blog post of 7"
    " December 2008"
)
OCCUPANCY = "Mitzenmacher and Upfal, Probability and Computing, chapter 5 (from memory)"
BLOOM = (
    "Christensen, Roginsky and Jimeno, A New Analysis of the False-Positive Rate of a Bloom "
    "Filter, Information Processing Letters (2010), abstract, "
    "https://daneshyari.com/en/article/427909"
)
KNUTH = "Knuth, The Art of Computer Programming, volume 2, section 3.4.2 (from memory)"

CLASSIC = "(1 - (1 - 1 / m) ** (k * m / 8)) ** k"
STANDARDISED = "(comparisons - 2 * (n + 1) * harmonic + 4 * n) / (n * sqrt(7 - 2 * pi**2 / 3))"

CASES = [
    case(
        "quicksort-mean",
        True,
        "Quicksort makes 2(n + 1)Hₙ − 4n comparisons on average.",
        "quicksort_trials",
        Mean("comparisons", equals="2 * (n + 1) * harmonic - 4 * n"),
        EBERL,
    ),
    case(
        "quicksort-rate",
        True,
        "Quicksort makes ≲ n log n comparisons.",
        "quicksort_trials",
        Rate("comparisons", "n * log(n)", {"n": GROWS}),
        EBERL,
        "The ratio rises slowly to 2.",
    ),
    case(
        "quicksort-linear",
        False,
        "Quicksort makes ≲ n comparisons.",
        "quicksort_trials",
        Rate("comparisons", "n", {"n": GROWS}),
        EBERL,
        "The count is asymptotic to 2n log n.",
    ),
    case(
        "quicksort-limit",
        True,
        "Quicksort's expected comparisons, over n log n, tend to 2.",
        "quicksort_trials",
        Limit("comparisons / (n * log(n))", 2, "n"),
        EBERL,
        "The gap closes only as 1/log n.",
    ),
    case(
        "quicksort-optimal",
        False,
        "Quicksort's expected comparisons, over n log₂ n, tend to 1.",
        "quicksort_trials",
        Limit("comparisons * log(2) / (n * log(n))", 1, "n"),
        EBERL,
        "The ratio passes 1 on its way to 2 log 2, which is 1.39.",
    ),
    case(
        "quicksort-normal",
        False,
        "Quicksort's count of comparisons, standardised, tends to the normal law.",
        "quicksort_trials",
        Distribution(STANDARDISED, stats.norm(), axis="n"),
        KNESSL,
        "The limit is skewed: its left tail is far thinner than its right.",
    ),
    case(
        "one-choice",
        True,
        "With m balls in m bins, the fullest has a median load ≲ log m / log log m.",
        "bins_trials",
        Rate("one_choice", "log(m) / log(log(m))", {"m": GROWS}, statistic="median"),
        AZAR,
        "The ratio is still rising at these sizes.",
    ),
    case(
        "one-choice-bounded",
        False,
        "With m balls in m bins, the fullest has a bounded median load.",
        "bins_trials",
        Rate("one_choice", 1, {"m": GROWS}, statistic="median"),
        AZAR,
        "It grows as log m / log log m.",
    ),
    case(
        "two-choices",
        True,
        "With two choices, the fullest bin's expected load is ≲ log log m.",
        "bins_trials",
        Rate("two_choices", "log(log(m))", {"m": GROWS}, statistic="mean"),
        AZAR,
    ),
    case(
        "two-choices-bounded",
        False,
        "With two choices, the fullest bin's expected load is bounded.",
        "bins_trials",
        Rate("two_choices", 1, {"m": GROWS}, statistic="mean"),
        AZAR,
        "It grows as log log m / log 2.",
    ),
    case(
        "two-choices-beat-one",
        True,
        "Two choices give a lower expected greatest load than one.",
        "bins_trials",
        Mean("two_choices - one_choice", at_most=0),
        AZAR,
    ),
    case(
        "empty-bins",
        True,
        "With m balls in m bins, the expected share of empty bins tends to 1/e.",
        "bins_trials",
        Limit("empty", float(np.exp(-1)), "m"),
        OCCUPANCY,
        "It is (1 − 1/m)ᵐ.",
    ),
    case(
        "coupon-gumbel",
        True,
        "The time to collect m coupons, less m log m and over m, tends to Gumbel's law.",
        "coupons_trials",
        Distribution("draws / m - log(m)", stats.gumbel_r(), axis="m"),
        OCCUPANCY,
    ),
    case(
        "coupon-mean",
        False,
        "Collecting m coupons takes at most m log m draws on average.",
        "coupons_trials",
        Mean("draws", at_most="m * log(m)"),
        "Coupon collector's problem, https://probsee.com/p/Coupon_collector's_problem",
        "The mean is mHₘ, which is more by about 0.577m.",
    ),
    case(
        "bloom-classic",
        False,
        "A Bloom filter with n keys has a false positive rate of (1 − (1 − 1/m)^(kn))^k.",
        "bloom_filter_trials",
        Mean("false_positive", equals=CLASSIC),
        BLOOM,
        "The formula treats the probed bits as independent, and is too low.",
    ),
    case(
        "bloom-corrected",
        True,
        "A Bloom filter's false positive rate is at least the classic formula.",
        "bloom_filter_trials",
        Mean("false_positive", at_least=CLASSIC),
        BLOOM,
    ),
    case(
        "fisher-yates",
        True,
        "After Fisher and Yates's shuffle of eight cards, the top card is uniform.",
        "shuffles_trials",
        Distribution("fisher_yates", stats.randint(0, 8)),
        KNUTH,
    ),
    case(
        "naive-shuffle",
        False,
        "After each of eight places swaps with any place at random, the top card is uniform.",
        "shuffles_trials",
        Distribution("naive", stats.randint(0, 8)),
        KNUTH,
        "The card that began second ends on top too often, and the last too seldom.",
    ),
]
