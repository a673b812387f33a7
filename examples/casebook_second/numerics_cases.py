"""Numerical analysis: stochastic equations, iterations and quadrature."""

import numpy as np

from lowrank_audit.paper import GROWS, SHRINKS, Contraction, Rate, experiment

from .common import about, case

SETTINGS = {
    "geometric_motion": {"h": [2**-4, 2**-7, 2**-10], "trials": 600},
    "brownian_overshoot": {"h": [2**-3, 2**-6, 2**-9, 2**-12], "trials": 200},
    "kaczmarz": {"unknowns": [10, 20], "trials": 300},
    "power_method": {"ratio": [0.7, 0.9], "trials": 40},
    "trapezoid": {"panels": [8, 64, 512, 4096], "power": [0.5, 2.5], "trials": 1},
    "van_der_corput": {"N": [21, 341, 5461, 87381], "trials": 1},
}


@experiment(cost=about(1e-4))
def geometric_motion(trial, h):
    """Errors at time 1 for dX = X dW / 2, from X = 1."""
    noise = trial.rng(h=h).normal(scale=np.sqrt(h) / 2, size=round(1 / h))
    exact = np.exp(noise.sum() - 1 / 8)
    return {
        "euler": abs(np.prod(1 + noise) - exact),
        "milstein": abs(np.prod(1 + noise + (noise**2 - h / 4) / 2) - exact),
    }


@experiment(cost=about(6e-5))
def brownian_overshoot(trial, h):
    """On each step the gap is a Brownian bridge, whose maximum is √(hE/2) for an exponential E."""
    return {"overshoot": np.sqrt(h * trial.rng(h=h).exponential(size=round(1 / h)).max() / 2)}


@experiment(cost=about(4e-4))
def kaczmarz(trial, unknowns):
    """Each step projects onto a fresh Gaussian equation of a consistent system."""
    error = np.eye(unknowns)[0]
    squares = []
    for row in trial.rng(unknowns=unknowns).normal(size=(60, unknowns)):
        error = error - row * (row @ error / (row @ row))
        squares.append(error @ error)
    return {"k": np.arange(5, 61, 5), "squared_error": np.array(squares[4::5])}


@experiment(cost=about(1e-4))
def power_method(trial, ratio):
    """The tangent of the angle to the top eigenvector, in the basis of eigenvectors."""
    k = np.arange(2, 61, 2)
    spectrum = np.r_[1, ratio * np.linspace(1, 0.1, 7)]
    iterates = trial.rng().normal(size=8) * spectrum ** k[:, None]
    return {"k": k, "tangent": np.linalg.norm(iterates[:, 1:], axis=1) / abs(iterates[:, 0])}


@experiment(cost=about(2e-4))
def trapezoid(trial, panels, power):
    values = np.linspace(0, 1, panels + 1) ** power
    return {"error": abs((values.sum() - 0.5) / panels - 1 / (power + 1))}


@experiment(cost=about(0.01))
def van_der_corput(trial, N):
    """The default sizes read 10101… in binary, where the discrepancy is near its worst."""
    index = np.arange(N)
    points = np.sort(sum((index >> bit & 1) / 2 ** (bit + 1) for bit in range(int(N).bit_length())))
    return {"discrepancy": abs(points - (index + 0.5) / N).max() + 0.5 / N}


EULER = (
    "Euler–Maruyama method, an encyclopedia page, "
    "https://web-production-4e80b.up.railway.app/page/Euler%E2%80%93Maruyama_method"
)
MILSTEIN = "The Milshtein scheme, http://www.cwscholz.net/projects/da/node36.html"
RITTER = "Ritter, Approximation and optimization on the Wiener space, 1990 (from memory)"
KACZMARZ = (
    "Strohmer and Vershynin, A randomized Kaczmarz algorithm with exponential convergence, "
    "2009; its abstract was opened, but not its factor (from memory)"
)
GOLUB = "Golub and Van Loan, Matrix Computations, section 8.2 (from memory)"
DAVIS = "Davis and Rabinowitz, Methods of Numerical Integration, chapter 2 (from memory)"
KUIPERS = "Kuipers and Niederreiter, Uniform Distribution of Sequences, chapter 2 (from memory)"

CASES = [
    case(
        "euler-maruyama",
        True,
        "The Euler–Maruyama scheme has strong order 1/2.",
        "geometric_motion_trials",
        Rate("euler", "sqrt(h)", {"h": SHRINKS}, statistic="mean"),
        EULER,
        "The order is exact for multiplicative noise.",
    ),
    case(
        "euler-maruyama-first-order",
        False,
        "The Euler–Maruyama scheme has strong order 1.",
        "geometric_motion_trials",
        Rate("euler", "h", {"h": SHRINKS}, statistic="mean"),
        EULER,
        "That is its weak order.",
    ),
    case(
        "milstein",
        True,
        "The Milstein scheme has strong order 1.",
        "geometric_motion_trials",
        Rate("milstein", "h", {"h": SHRINKS}, statistic="mean"),
        MILSTEIN,
        "The order is exact.",
    ),
    case(
        "brownian-interpolation",
        True,
        "Brownian motion rises ≲ √(h log(1/h)) above its linear interpolant, on average.",
        "brownian_overshoot_trials",
        Rate("overshoot", "sqrt(h * log(1 / h))", {"h": SHRINKS}, statistic="mean"),
        RITTER,
        "The largest of 1/h exponentials is about log(1/h).",
    ),
    case(
        "brownian-interpolation-no-log",
        False,
        "Brownian motion rises ≲ √h above its linear interpolant, on average.",
        "brownian_overshoot_trials",
        Rate("overshoot", "sqrt(h)", {"h": SHRINKS}, statistic="mean"),
        RITTER,
        "It is off by √log(1/h).",
    ),
    case(
        "kaczmarz",
        True,
        "With isotropic rows in d unknowns, Kaczmarz's mean squared error shrinks by 1 − 1/d a "
        "step.",
        "kaczmarz_trials",
        Contraction("squared_error", "1 - 1 / unknowns", step="k", statistic="mean"),
        KACZMARZ,
        "A random direction holds 1/d of the squared error on average, so it is exact.",
    ),
    case(
        "kaczmarz-norm",
        False,
        "With isotropic rows in d unknowns, Kaczmarz's mean error shrinks by 1 − 1/d a step.",
        "kaczmarz_trials",
        Contraction("sqrt(squared_error)", "1 - 1 / unknowns", step="k", statistic="mean"),
        KACZMARZ,
        "The square is lost: the factor is about 1 − 1/2d.",
    ),
    case(
        "power-method",
        True,
        "The power method's angle shrinks by λ₂/λ₁ a step.",
        "power_method_trials",
        Contraction("tangent", "ratio", step="k", statistic="median"),
        GOLUB,
        "The factor is exact.",
    ),
    case(
        "power-method-squared",
        False,
        "For a symmetric matrix the power method's angle shrinks by (λ₂/λ₁)² a step.",
        "power_method_trials",
        Contraction("tangent", "ratio**2", step="k", statistic="median"),
        GOLUB,
        "That is the factor of the Rayleigh quotient.",
    ),
    case(
        "trapezoid-any-power",
        False,
        "The trapezoid rule with m panels integrates any positive power on [0, 1] to ≲ 1/m².",
        "trapezoid_trials",
        Rate("error", "panels**-2", {"panels": GROWS}, deterministic=True),
        DAVIS,
        "It holds for the power 5/2; for √x the order is 3/2.",
    ),
    case(
        "van-der-corput",
        True,
        "The van der Corput sequence has star discrepancy ≲ log N / N.",
        "van_der_corput_trials",
        Rate("discrepancy", "log(N) / N", {"N": GROWS}, deterministic=True),
        KUIPERS,
        "N times the discrepancy is at most log₂(N + 1).",
    ),
    case(
        "van-der-corput-no-log",
        False,
        "The van der Corput sequence has star discrepancy ≲ 1/N.",
        "van_der_corput_trials",
        Rate("discrepancy", "1 / N", {"N": GROWS}, deterministic=True),
        KUIPERS,
        "By Schmidt's theorem no sequence does.",
    ),
]
