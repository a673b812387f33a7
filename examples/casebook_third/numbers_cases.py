"""Number theory: lattice points, primes, divisors and continued fractions."""

from math import isqrt

import numpy as np
from scipy import stats

from lowrank_audit.paper import GROWS, Box, Cost, Distribution, Exact, Rate, experiment, search

from .common import about, case

SETTINGS = {
    "lattice_points": {"n": [100, 10**4, 10**6, 10**8], "trials": 400},
    "prime_gaps": {"n": [10**2, 10**3, 10**4, 10**5, 10**6, 10**7], "trials": 1},
    "gauss_map": {"steps": [1, 3, 9], "trials": 1000},
    "euclid": {"trials": 3},
    "odd_divisors": {"trials": 3},
}


@experiment(cost=about(2e-4))
def lattice_points(trial, n):
    """The error of πx as a count of the points with a² + b² ≤ x, at a uniform x in [n, 2n]."""
    x = trial.rng(n=n).uniform(n, 2 * n)
    heights = np.floor(np.sqrt(int(x) - np.arange(isqrt(int(x)) + 1) ** 2))
    return {"error": abs(1 + 4 * heights.sum() - np.pi * x)}


@experiment(cost=lambda n: Cost(1e-4 + 1e-8 * n))
def prime_gaps(trial, n):
    prime = np.ones(n + 1, bool)
    prime[:2] = False
    for p in range(2, isqrt(n) + 1):
        if prime[p]:
            prime[p * p :: p] = False
    return {"widest": np.diff(np.flatnonzero(prime)).max()}


@experiment(cost=about(1e-4))
def gauss_map(trial, steps):
    """What is left of a uniform number after so many terms of its continued fraction."""
    x = trial.rng(steps=steps).random()
    for _ in range(steps):
        x = 1 / x % 1
    return {"remainder": x}


@search(over={"a": Box(1, 9999, whole=True), "b": Box(1, 9999, whole=True)}, maximise="lhs / rhs")
def euclid(a, b):
    small, large = sorted([int(a), int(b)])
    digits = len(str(small))
    divisions = 0
    while small:
        small, large = large % small, small
        divisions += 1
    return {"lhs": divisions, "rhs": 5 * digits}


@search(over={"k": Box(1, 4999, whole=True)}, maximise="lhs / rhs")
def odd_divisors(k):
    odd = 2 * int(k) + 1
    lower = [d for d in range(1, isqrt(odd) + 1, 2) if odd % d == 0]
    divisors = set(lower) | {odd // d for d in lower}
    return {"lhs": sum(divisors) - odd, "rhs": odd}


CIRCLE = "Cramér, Über zwei Sätze des Herrn G. H. Hardy, 1922 (from memory)"

CASES = [
    case(
        "circle-on-average",
        True,
        "Over x in [n, 2n], the error in Gauss's circle problem is on average ≲ n^(1/4).",
        "lattice_points_trials",
        Rate("error", "n**0.25", {"n": GROWS}, statistic="mean"),
        CIRCLE,
        "Its mean square is asymptotic to a constant times √n.",
    ),
    case(
        "circle-extra-log",
        False,
        "Over x in [n, 2n], the error in Gauss's circle problem is on average ≳ n^(1/4) log n.",
        "lattice_points_trials",
        Rate("error", "n**0.25 * log(n)", {"n": GROWS}, statistic="mean", lower=True),
        CIRCLE,
        "The mean square is of order √n, so it is off by log n.",
    ),
    case(
        "prime-gaps-average",
        False,
        "The widest gap between primes up to n is ≲ log n, the average gap.",
        "prime_gaps_trials",
        Rate("widest", "log(n)", {"n": GROWS}, deterministic=True),
        "Westzynthius, 1931, as given in Pintz, arXiv:1510.04577",
        "The ratio is proved to be unbounded. Here it grows about as log n, from 1.7 to 9.6.",
    ),
    case(
        "gauss-kuzmin",
        True,
        "The remainder of a uniform number's continued fraction tends to the law log₂(1 + x).",
        "gauss_map_trials",
        Distribution("1 + remainder", stats.loguniform(1, 2), axis="steps"),
        "Wikipedia, Gauss–Kuzmin distribution",
        "Kuzmin proved it. The gap shrinks by about 0.3 a step.",
    ),
    case(
        "lame",
        True,
        "Euclid's algorithm takes at most five divisions for each digit of the smaller number.",
        "euclid_trials",
        Exact("lhs", "rhs"),
        "MathWorld, Lamé's Theorem",
        "The Fibonacci pairs (8, 13), (89, 144) and (987, 1597) attain it.",
    ),
    case(
        "odd-never-abundant",
        False,
        "The proper divisors of an odd number add up to no more than that number.",
        "odd_divisors_trials",
        Exact("lhs", "rhs"),
        "Jordanus, as told in Dickson, History of the Theory of Numbers, chapter 1 (from memory); "
        "Wikipedia, Abundant number",
        "Those of 945 add up to 975. Of the odd numbers under 10,000, 23 are abundant.",
    ),
]
