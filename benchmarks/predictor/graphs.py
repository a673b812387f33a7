"""Draws random settings of the block model, and counts how often each method recovers the clusters.

fit.py and score.py get their data from here. Most settings lie near the transition between failure
and exact recovery. Nothing here reads the predictor, so it cannot choose the settings on which it
is judged.
"""

import math

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from lowrank_audit.sbm import algorithm, quantities
from lowrank_audit.sbm.model import sample_sbm
from lowrank_audit.sbm.partitions import same_partition

# A setting is n vertices in k clusters, with edge probability p inside clusters and q across them.
Setting = tuple[int, int, float, float]
SETTING_COLUMNS = ["n", "k", "p", "q"]

# The settings take their families from this list in turn, so half of them have many clusters.
FAMILY_CYCLE = ("sparse", "dense", "many clusters", "many clusters")

LARGEST_N = 50_000
LARGEST_K = 64
LARGEST_FEW_K = 8  # Any larger k counts as many clusters.
LARGEST_KMEANS_K = 12  # Beyond this the search for centres is slow, and often ends at poor ones.
LARGEST_NK = 200_000
LARGEST_SPARSE_P = 0.3
SMALLEST_CLUSTER = 10
MOST_ENTRIES = 4_000_000

# Ranges of `strength`.
NEAR_TRANSITION = (0.8, 2.0)
WIDE_RANGE = (0.2, 30.0)

EXTREME_SHARE = 0.05  # This share of the draws has p = 1 or q = 0.
DENSE_SHARE = 0.4  # This share of the draws with many clusters is dense.
SLOW_WORK = 1e6  # A setting with at least this much `work` gets half as many trials.
TINY = 1e-300  # It keeps `strength` finite at p = 1 and q = 0.


def strength(n: int, k: int, p: float, q: float) -> float:
    """A rough signal-to-noise ratio, at which the transition lies a little above 1.

    It is the Chernoff exponent for placing one vertex, over an estimate of the exponent needed.
    """
    affinity = math.sqrt(p * q) + math.sqrt((1 - p) * (1 - q))
    noisy_dimensions = k * q * (1 - q) / max(p * (1 - p) + q * (1 - q), TINY)
    chernoff_exponent = -2 * math.log(max(affinity, TINY)) * n / k
    return chernoff_exponent / (math.log(n * k) + noisy_dimensions)


def entries(n: int, k: int, p: float, q: float) -> float:
    """The expected number of nonzero entries in the adjacency matrix."""
    return n * n * (q + (p - q) / k)


def work(n: int, k: int, p: float, q: float) -> float:
    """A number that is roughly proportional to the time that one graph takes."""
    return entries(n, k, p, q) * (1 + k / 8) + 15 * n * k + n * k * k


def draw_setting(family: str, strengths: tuple[float, float], rng: np.random.Generator) -> Setting:
    """Draw a setting of this family whose strength is in the range `strengths`."""
    while True:
        n, k = _draw_sizes(family, rng)
        target_strength = _log_uniform(*strengths, rng)
        probabilities = _draw_probabilities(family, n, k, target_strength, rng)
        if probabilities is None:
            continue
        p, q = (float(f"{probability:.4g}") for probability in probabilities)
        if family == "sparse" and p > LARGEST_SPARSE_P:
            continue
        if q < p and entries(n, k, p, q) <= MOST_ENTRIES:
            return n, k, p, q


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _draw_sizes(family: str, rng: np.random.Generator) -> tuple[int, int]:
    """Draw n and k. The range of k is half a unit wider at each end, because k is rounded."""
    if family == "many clusters":
        k = round(_log_uniform(LARGEST_FEW_K + 0.5, LARGEST_K + 0.5, rng))
    else:
        k = round(_log_uniform(1.5, LARGEST_FEW_K + 0.5, rng))
    n = round(_log_uniform(SMALLEST_CLUSTER * k, min(LARGEST_N, LARGEST_NK // k), rng))
    return n, k


def _draw_probabilities(
    family: str, n: int, k: int, target_strength: float, rng: np.random.Generator
) -> tuple[float, float] | None:
    """Draw p for a dense graph, or q/p for a sparse one, and solve for p and q at the target.

    Return None if no graph with that draw is as strong as the target.
    """
    is_extreme = rng.random() < EXTREME_SHARE
    if family == "many clusters":
        family = "dense" if rng.random() < DENSE_SHARE else "sparse"

    if family == "dense":
        p = 1.0 if is_extreme else rng.uniform(LARGEST_SPARSE_P, 1)
        if strength(n, k, p, 0) <= target_strength:
            return None
        return p, brentq(lambda q: strength(n, k, p, q) - target_strength, 0, p)

    # Small ratios are drawn on a log scale, so that each order of magnitude is tested.
    ratio = _log_uniform(0.002, 0.1, rng) if rng.random() < 0.4 else rng.uniform(0.1, 0.7)
    if is_extreme:
        ratio = 0.0
    if strength(n, k, 1, ratio) <= target_strength:
        return None
    p = brentq(lambda p: strength(n, k, p, ratio * p) - target_strength, 0, 1)
    return p, ratio * p


def count_successes(setting: Setting, trials: int, rng: np.random.Generator) -> dict[str, int]:
    """Count, for each method, the graphs on which it returns the planted partition."""
    n, k, p, q = setting
    delta = quantities.delta(n, k, p, q)
    methods = algorithm.METHODS if k <= LARGEST_KMEANS_K else ("mst", "threshold")
    successes = dict.fromkeys(methods, 0)
    for _ in range(trials):
        adjacency, planted_labels = sample_sbm(n, k, p, q, rng)
        if adjacency.nnz == 0:
            continue  # A graph with no edges counts as a failure of every method.
        points = algorithm.embed(adjacency, k, rng).points
        for method in methods:
            labels = algorithm.cluster_points(points, k, method, rng, delta)
            if same_partition(labels, planted_labels):
                successes[method] += 1
    return successes


def settings(seed: int, count: int) -> pd.DataFrame:
    """Draw `count` settings, with their numbers of trials. Every seventh is from the wide range.

    A setting is kept however slow its graphs are. Slow ones only get fewer trials.
    """
    rows = []
    for index in range(count):
        family = FAMILY_CYCLE[index % len(FAMILY_CYCLE)]
        strengths = WIDE_RANGE if index % 7 == 6 else NEAR_TRANSITION
        setting = draw_setting(family, strengths, np.random.default_rng([seed, index]))
        trials = 60 if work(*setting) < SLOW_WORK else 30
        rows.append((family, *setting, trials))
    return pd.DataFrame(rows, columns=["family", *SETTING_COLUMNS, "trials"])


def simulate(planned: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Run the planned settings, and add a column for each method with its number of successes."""
    successes = []
    for row in planned.itertuples():
        rng = np.random.default_rng([seed, row.Index])
        successes.append(count_successes((row.n, row.k, row.p, row.q), row.trials, rng))
    return planned.join(pd.DataFrame(successes, planned.index, dtype="Int64"))
