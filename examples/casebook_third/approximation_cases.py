"""Approximation theory: interpolation, polynomials and Fourier series."""

import numpy as np
from numpy.polynomial import chebyshev

from lowrank_audit.paper import (
    GROWS,
    Box,
    Contraction,
    Cost,
    Exact,
    Limit,
    Rate,
    experiment,
    search,
)

from .common import about, case

SETTINGS = {
    "lebesgue": {"n": [8, 64, 512, 4096, 32768], "trials": 1},
    "runge": {"trials": 1},
    "square_wave": {"terms": [4, 16, 64, 256], "trials": 1},
    "random_signs": {"n": [16, 128, 1024, 8192], "trials": 100},
    "duffin_schaeffer": {"trials": 3},
    "five_nodes": {"trials": 3},
}
RUNGE_FACTOR = 5 / (1 + 26**0.5)
GRID = np.linspace(-1, 1, 401)

# From a quintic's values at the extrema of T₅ to its derivative's coefficients, highest first.
SLOPE = np.arange(5, 0, -1)[:, None] * np.linalg.inv(np.vander(chebyshev.chebpts2(6)))[:-1]


def lebesgue_constant(nodes):
    """The norm of interpolation at five nodes, from GRID to GRID."""
    other_nodes = nodes[(np.arange(5)[:, None] + np.arange(1, 5)) % 5]
    scales = (nodes[:, None] - other_nodes).prod(axis=1)
    return abs((GRID - other_nodes[:, :, None]).prod(axis=1) / scales[:, None]).sum(axis=0).max()


STRETCHED = lebesgue_constant(chebyshev.chebpts1(5) / np.cos(np.pi / 10))


@experiment(cost=about(1e-3))
def lebesgue(trial, n):
    """The Lebesgue function of the zeros of Tₙ at x = 1, where it is largest."""
    return {"norm": (1 / np.tan((2 * np.arange(n) + 1) * np.pi / (4 * n))).mean()}


@experiment(cost=about(0.05))
def runge(trial):
    def function(x):
        return 1 / (1 + 25 * x**2)

    degrees = np.arange(4, 101, 4)
    x = np.linspace(-1, 1, 4001)
    fits = [chebyshev.chebval(x, chebyshev.chebinterpolate(function, d)) for d in degrees]
    return {"degree": degrees, "error": abs(np.array(fits) - function(x)).max(axis=1)}


@experiment(cost=about(0.02))
def square_wave(trial, terms):
    """The highest value of a partial Fourier sum of the sign of sin x."""
    odd = 2 * np.arange(terms) + 1
    x = np.linspace(0, np.pi / 2, 8 * terms + 1)
    return {"peak": (4 / np.pi * np.sin(np.outer(x, odd)) / odd).sum(axis=1).max()}


@experiment(cost=lambda n: Cost(1e-4 + 2e-7 * n))
def random_signs(trial, n):
    """The largest modulus, at 8n points of the unit circle, of a polynomial of n random signs."""
    return {"height": abs(np.fft.rfft(trial.rng(n=n).choice([-1, 1], n), 8 * n)).max()}


@search(over={"values": Box(-1, 1, 6), "x": Box(-1, 1)}, maximise="lhs / rhs")
def duffin_schaeffer(values, x):
    slope = sum(c * x ** (4 - i) for i, c in enumerate(SLOPE @ values))
    return {"lhs": abs(slope), "rhs": 25}


@search(over={"gaps": Box(0.05, 1, 4)}, maximise="lhs / rhs")
def five_nodes(gaps):
    """The nodes run from −1 to 1, with gaps in the given proportions."""
    nodes = 2 * np.concatenate([[0], np.cumsum(gaps)]) / gaps.sum() - 1
    return {"lhs": STRETCHED, "rhs": lebesgue_constant(nodes)}


TREFETHEN = "Trefethen, Approximation Theory and Approximation Practice, chapter {} (from memory)"
SIGNS = "Salem and Zygmund, 1954, and Halász, 1973, as given in a copy of erdosproblems.com/523"

CASES = [
    case(
        "faber",
        True,
        "Interpolation at n Chebyshev nodes has a Lebesgue constant ≳ log n.",
        "lebesgue_trials",
        Rate("norm", "log(n)", {"n": GROWS}, lower=True, deterministic=True),
        TREFETHEN.format(15),
        "It holds for any nodes. Here the ratio falls to 2/π.",
    ),
    case(
        "bernstein-ellipse",
        True,
        "Chebyshev interpolants of 1 / (1 + 25x²) gain a factor of 5 / (1 + √26) a degree.",
        "runge_trials",
        Contraction("error", RUNGE_FACTOR, step="degree", deterministic=True),
        TREFETHEN.format(8),
        "The simple poles at ±i/5 give exactly that factor.",
    ),
    case(
        "bernstein-ellipse-squared",
        False,
        "Chebyshev interpolants of 1 / (1 + 25x²) gain a factor of 25 / (1 + √26)² a degree.",
        "runge_trials",
        Contraction("error", RUNGE_FACTOR**2, step="degree", deterministic=True),
        TREFETHEN.format(8),
        "That is the factor of Gauss quadrature. No polynomials converge so fast.",
    ),
    case(
        "no-overshoot",
        False,
        "The highest value of a square wave's partial Fourier sums tends to the wave's height.",
        "square_wave_trials",
        Limit("peak", 1, axis="terms", deterministic=True),
        "MathWorld, Wilbraham-Gibbs Constant",
        "It falls to 1.179 times that height, which is Gibbs's phenomenon.",
    ),
    case(
        "salem-zygmund",
        True,
        "A polynomial of n random signs has a median height ≲ √(n log n) on the unit circle.",
        "random_signs_trials",
        Rate("height", "sqrt(n * log(n))", {"n": GROWS}, statistic="median"),
        SIGNS,
        "The ratio tends to 1.",
    ),
    case(
        "random-signs-flat",
        False,
        "A polynomial of n random signs has a median height ≲ √n on the unit circle.",
        "random_signs_trials",
        Rate("height", "sqrt(n)", {"n": GROWS}, statistic="median"),
        SIGNS,
        "Rudin and Shapiro's signs do that, but random ones are off by √log n.",
    ),
    case(
        "duffin-schaeffer",
        True,
        "A quintic that is within ±1 at the six extrema of T₅ has slopes within ±25 on [−1, 1].",
        "duffin_schaeffer_trials",
        Exact("lhs", "rhs"),
        "Duffin and Schaeffer, A refinement of an inequality of the brothers Markoff, 1941 "
        "(from memory)",
        "T₅ attains it at the ends.",
    ),
    case(
        "stretched-chebyshev-optimal",
        False,
        "No five nodes have a lower Lebesgue constant than the zeros of T₅, stretched to reach ±1.",
        "five_nodes_trials",
        Exact("lhs", "rhs"),
        "Brutman, Lebesgue functions for polynomial interpolation, 1997 (from memory)",
        "They give 1.570, and the nodes 0, ±0.6209 and ±1 give 1.559.",
    ),
]
