"""Optimisation: gradient descent, momentum and stochastic gradients."""

import numpy as np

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
    "strongly_convex": {"kappa": [5, 20], "d": 20, "steps": 120, "trials": 20},
    "piecewise_quadratic": {"steps": 120, "trials": 20},
    "smooth_convex": {"d": 400, "trials": 20},
    "averaged_sgd": {"T": [16, 128, 1024], "trials": 400},
    "constant_step_sgd": {"T": [10, 40, 160, 640], "eta": 0.1, "trials": 800},
    "huber_descent": {"offset": [2, 4], "trials": 3},
    "heavy_ball_bound": {"trials": 3},
}


@experiment(cost=about(2e-3))
def strongly_convex(trial, kappa, d, steps):
    """Three methods on a quadratic whose curvatures run from 1/κ to 1, with its minimum at 0."""
    curvature = np.linspace(1 / kappa, 1, d)
    start = trial.rng(d=d).normal(size=d)
    t = np.arange(steps + 1)
    momentum = (np.sqrt(kappa) - 1) / (np.sqrt(kappa) + 1)
    x = y = start
    gaps = []
    for _ in t:
        gaps.append(curvature @ x**2 / 2)
        before = x
        x = (1 - curvature) * y
        y = x + momentum * (x - before)

    def descent(step):
        return np.linalg.norm(start * (1 - step * curvature) ** t[:, None], axis=1)

    return {
        "t": t,
        "distance": descent(1),
        "tuned_distance": descent(2 * kappa / (kappa + 1)),
        "nesterov_gap": np.array(gaps),
    }


@experiment(cost=about(3e-4))
def piecewise_quadratic(trial, steps):
    """Lessard, Recht and Packard's function, with curvatures 1 and 25, from starts near theirs."""
    start = trial.rng(steps=steps).uniform(3.1, 3.4)

    def distances(step, momentum):
        path = [start, start]
        for _ in range(steps):
            x = path[-1]
            slope = 25 * x - 24 * min(max(x - 1, 0), 1)
            path.append(x - step * slope + momentum * (x - path[-2]))
        return np.abs(path[1:])

    return {
        "t": np.arange(steps + 1),
        "heavy_ball": distances(1 / 9, 4 / 9),
        "descent": distances(1 / 13, 0),
    }


@experiment(cost=about(6e-3))
def smooth_convex(trial, d):
    """A quadratic with curvatures at every scale, on which both methods' bounds are tight."""
    curvature = np.geomspace(1e-9, 1, d)
    start = trial.rng(d=d).normal(size=d)
    start /= np.linalg.norm(start)
    horizons = [4, 16, 64, 256, 1024]
    x = y = start
    gaps = []
    for t in range(1, horizons[-1] + 1):
        before = x
        x = (1 - curvature) * y
        y = x + (t - 1) / (t + 2) * (x - before)
        if t in horizons:
            gaps.append(curvature @ x**2 / 2)
    descent = [curvature @ (start * (1 - curvature) ** T) ** 2 / 2 for T in horizons]
    return {
        "T": np.array(horizons),
        "descent_gap": np.array(descent),
        "nesterov_gap": np.array(gaps),
    }


@experiment(cost=lambda T: Cost(3e-5 + 4e-7 * T))
def averaged_sgd(trial, T):
    """Steps of 1/√T with unit noise, on the hardest slope for T steps: x/√T on [−1, 1]."""
    step = slope = T**-0.5
    x = total = 0.0
    for noise in trial.rng(T=T).normal(size=T).tolist():
        total += x
        x = min(1.0, max(-1.0, x - step * (slope + noise)))
    return {"gap": slope * (total / T + 1)}


@experiment(cost=about(4e-5))
def constant_step_sgd(trial, T, eta):
    """The last iterate on x²/2, from 1, with unit noise in each gradient."""
    noise = trial.rng(T=T).normal(size=T)
    return {"x": (1 - eta) ** T - eta * noise @ (1 - eta) ** np.arange(T)}


@search(
    over={"T": Box(1, 30, whole=True), "knee": Box(0, 2), "start": Box(-2, 2)}, maximise="lhs / rhs"
)
def huber_descent(T, knee, start, offset):
    """Unit steps on Huber's functions, which are convex and 1-smooth."""
    x = start
    for _ in range(T):
        x = x - min(knee, max(-knee, x))
    slope = min(abs(x), knee)
    return {"lhs": slope * (abs(x) - slope / 2), "rhs": start**2 / (4 * T + offset)}


@search(
    over={"T": Box(1, 30, whole=True), "kappa": Box(2, 100), "position": Box(0, 1)},
    maximise="lhs / rhs",
)
def heavy_ball_bound(T, kappa, position):
    """Polyak's tuning, from rest at 1, on a parabola whose curvature is between 1 and κ."""
    root = kappa**0.5
    rate = (root - 1) / (root + 1)
    pull = 4 * (1 + position * (kappa - 1)) / (root + 1) ** 2
    x = before = 1.0
    for _ in range(T):
        x, before = x - pull * x + rate**2 * (x - before), x
    return {"lhs": abs(x), "rhs": rate**T}


NESTEROV = (
    "Nesterov, Introductory Lectures on Convex Optimization, sections 2.1.5 and 2.2.1 (from memory)"
)
LESSARD = (
    "Lessard, Recht and Packard (2016); their function, steps and cycle as quoted in public notes"
    " on the heavy ball, and see Counter-examples in first-order optimization: a constructive "
    "approach, abstract, arXiv:2303.10503"
)
DRORI = (
    "Drori and Teboulle (2014), Theorem 3.1, as given in PEPit's example gradient_descent.py, "
    "https://github.com/PerformanceEstimation/PEPit"
)
TAYLOR = (
    "Taylor, Hendrickx and Glineur (2017), Table 1, as given in PEPit's example "
    "accelerated_gradient_convex.py, https://github.com/PerformanceEstimation/PEPit"
)
NOTES = (
    "stated as a theorem in Merkulov's notes, Heavy Ball Method, docs/methods/fom/heavy_ball.md "
    "in https://github.com/MerkulovDaniil/optim"
)
ROBUST = (
    "Nemirovski, Juditsky, Lan and Shapiro, Robust stochastic approximation approach to "
    "stochastic programming, 2009 (from memory)"
)
CHAIN = (
    "Dieuleveut, Durmus and Bach, Bridging the gap between constant step size stochastic gradient"
    " descent and Markov chains, 2020 (from memory)"
)

CASES = [
    case(
        "descent-contracts",
        True,
        "With a step of 1/L, gradient descent's distance shrinks by 1 − 1/κ a step.",
        "strongly_convex_trials",
        Contraction("distance", "1 - 1 / kappa", "t"),
        NESTEROV,
    ),
    case(
        "descent-wrong-step",
        False,
        "With a step of 1/L, gradient descent's distance shrinks by (κ − 1)/(κ + 1) a step.",
        "strongly_convex_trials",
        Contraction("distance", "(kappa - 1) / (kappa + 1)", "t"),
        NESTEROV,
        "That factor needs the step 2/(L + μ); here the flattest direction shrinks by 1 − 1/κ.",
    ),
    case(
        "descent-tuned",
        True,
        "With a step of 2/(L + μ), gradient descent's distance shrinks by (κ − 1)/(κ + 1) a step.",
        "strongly_convex_trials",
        Contraction("tuned_distance", "(kappa - 1) / (kappa + 1)", "t"),
        NESTEROV,
    ),
    case(
        "nesterov-contracts",
        True,
        "Nesterov's method shrinks the gap in value by 1 − 1/√κ a step.",
        "strongly_convex_trials",
        Contraction("nesterov_gap", "1 - 1 / sqrt(kappa)", "t"),
        NESTEROV,
    ),
    case(
        "descent-accelerates",
        False,
        "Tuned gradient descent's distance shrinks by 1 − 1/√κ a step.",
        "strongly_convex_trials",
        Contraction("tuned_distance", "1 - 1 / sqrt(kappa)", "t"),
        NESTEROV,
        "The extreme directions shrink by exactly (κ − 1)/(κ + 1), which is larger.",
    ),
    case(
        "heavy-ball",
        False,
        "Polyak's heavy ball contracts by (√κ − 1)/(√κ + 1) on a smooth, strongly convex function.",
        "piecewise_quadratic_trials",
        Contraction("heavy_ball", 2 / 3, "t"),
        LESSARD,
        "On this function, with κ = 25, it falls into a cycle of three points.",
    ),
    case(
        "descent-beyond-quadratics",
        True,
        "Tuned descent contracts by (κ − 1)/(κ + 1) on the function that traps the heavy ball.",
        "piecewise_quadratic_trials",
        Contraction("descent", 12 / 13, "t"),
        NESTEROV,
    ),
    case(
        "heavy-ball-constant-one",
        False,
        "On every quadratic, the heavy ball's distance is at most ((√κ − 1)/(√κ + 1))ᵀ of its "
        "first.",
        "heavy_ball_bound_trials",
        Exact("lhs", "rhs"),
        NOTES,
        "At the extreme curvatures the iteration has a double root, which costs a factor of order"
        " T.",
    ),
    case(
        "descent-one-over-t",
        True,
        "On a smooth convex function, gradient descent's gap is ≲ 1/T.",
        "smooth_convex_trials",
        Rate("descent_gap", "1 / T", {"T": GROWS}),
        DRORI,
    ),
    case(
        "descent-faster-by-a-log",
        False,
        "On a smooth convex function, gradient descent's gap is ≲ 1/(T log T).",
        "smooth_convex_trials",
        Rate("descent_gap", "1 / (T * log(T))", {"T": GROWS}),
        DRORI,
        "The bound of order 1/T is tight, and this quadratic attains it until T is about 10⁹.",
    ),
    case(
        "nesterov-one-over-t-squared",
        True,
        "On a smooth convex function, the gap of Nesterov's method is ≲ 1/T².",
        "smooth_convex_trials",
        Rate("nesterov_gap", "1 / T**2", {"T": GROWS}),
        TAYLOR,
        "The ratio is still rising at small T.",
    ),
    case(
        "drori-teboulle",
        True,
        "After T steps of 1/L on a smooth convex function, the gap is at most LR²/(4T + 2).",
        "huber_descent_trials",
        Exact("lhs", "rhs"),
        DRORI,
        "One of Huber's functions attains it.",
        where="offset == 2",
    ),
    case(
        "drori-teboulle-off-by-one",
        False,
        "After T steps of 1/L on a smooth convex function, the gap is at most LR²/(4T + 4).",
        "huber_descent_trials",
        Exact("lhs", "rhs"),
        DRORI,
        "One of Huber's functions attains LR²/(4T + 2).",
        where="offset == 4",
    ),
    case(
        "averaged-sgd",
        True,
        "On Lipschitz convex functions, averaged SGD's expected gap is ≲ 1/√T.",
        "averaged_sgd_trials",
        Rate("gap", "1 / sqrt(T)", {"T": GROWS}, statistic="mean"),
        ROBUST,
    ),
    case(
        "averaged-sgd-fast",
        False,
        "On Lipschitz convex functions, averaged SGD's expected gap is ≲ log T / T.",
        "averaged_sgd_trials",
        Rate("gap", "log(T) / T", {"T": GROWS}, statistic="mean"),
        ROBUST,
        "That needs strong convexity: T noisy gradients cannot tell the sign of a slope of 1/√T.",
    ),
    case(
        "sgd-noise-floor",
        True,
        "With a constant step η on x²/2, SGD's mean squared error tends to η/(2 − η).",
        "constant_step_sgd_trials",
        Limit("x**2", 0.1 / 1.9, "T"),
        CHAIN,
        "It is the fixed point of v = (1 − η)²v + η², at η = 0.1.",
    ),
    case(
        "sgd-converges",
        False,
        "With a constant step on x²/2, SGD's mean squared error tends to 0.",
        "constant_step_sgd_trials",
        Limit("x**2", 0, "T"),
        CHAIN,
        "It settles at η/(2 − η).",
    ),
]
