"""Whole runs of gradient descent: Figures 3a, 3b and 4, and the phase lengths."""

import math
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, lengths, model
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.experiments.common import (
    columns,
    descent_cost,
    draw,
    norm,
    own_phases,
    run_length,
    through,
    with_gaps,
)
from lowrank_audit.paper import Cost, Rows, Trial, experiment


@experiment(cost=lambda **c: descent_cost(c["n"], c["p"], run_length(**c)), added={"mu": None})
def trajectory(
    trial: Trial,
    n: int,
    p: float,
    sigma: float,
    beta0: float,
    eta: float,
    lam: float,
    extra_steps: int,
    mu: float | None = None,
) -> Rows:
    """A row per step. The column `mu` is the incoherence that the trial's u really has."""
    problem, start = draw(trial.rng(n=n, p=p), n, p, sigma, lam, mu)
    x0 = beta0 * start
    paths = (
        algorithm.descent(problem.seen, x0, eta),
        algorithm.fully_observed(problem.truth, x0, eta),
    )
    rows = [
        {
            "signal": abs(problem.u @ x),
            "norm": norm(x),
            "error": model.distance(x, problem.truth),
            "norm_inf": norm(x, np.inf),
            "deviation": norm(x - full),
            "deviation_inf": norm(x - full, np.inf),
        }
        for x, full in through(run_length(n, beta0, eta, lam, extra_steps), *paths)
    ]
    return columns(rows) | {
        "mu": problem.mu,
        "diverged": diverged(rows[-1]["error"], beta0, lam),
        "T2": own_phases(problem.u, x0, p, beta0, eta, lam)["T2"],
    }


def _rank_r_cost(eigenvalues: list[float], **c: Any) -> Cost:
    steps = run_length(lam=min(eigenvalues), **c)
    return descent_cost(c["n"], c["p"], steps, passes=len(eigenvalues))


@experiment(cost=_rank_r_cost)
def fig4(
    trial: Trial,
    n: int,
    p: float,
    eigenvalues: list[float],
    beta0: float,
    sigma: float,
    eta: float,
    extra_steps: int,
) -> Rows:
    rng, rank = trial.rng(n=n, p=p, rank=len(eigenvalues)), len(eigenvalues)
    truth = model.gaussian_factors(n, eigenvalues, rng)
    x0 = beta0 * model.unit_start((n, rank), rng)
    path = algorithm.descent(model.observe(truth, p, sigma, rng).seen, x0, eta)
    rows = []
    for (x,) in through(run_length(n, beta0, eta, min(eigenvalues), extra_steps), path):
        values = np.linalg.svd(x, compute_uv=False) if np.isfinite(x).all() else [math.inf] * rank
        singular = {f"sigma_{i}": value for i, value in enumerate(values, start=1)}
        rows.append(singular | {"error": model.distance(x, truth)})
    return columns(rows) | {"diverged": diverged(rows[-1]["error"], beta0, max(eigenvalues))}


def _phases_cost(run: bool, **c: Any) -> Cost:
    steps = run_length(**c)
    return descent_cost(c["n"], c["p"], steps) if run else Cost(1e-4 + 1e-6 * steps)


@experiment(cost=_phases_cost)
def phases(
    trial: Trial,
    n: float,
    p: float,
    mu: float,
    eta: float,
    beta0: float,
    lam: float,
    sigma: float,
    run: bool,
) -> Rows:
    """The predicted lengths, and with `run` those of a real descent.

    A measured T1 ends when |uᵀx| has grown by the factor that (1+ηλ)ᵗ stands for. T2′ and T2 are
    measured on ‖x‖², and `own_T2` is the prediction from the trial's own start.
    """
    found = lengths.phases(lengths.Setting(n, p, mu, sigma, beta0, eta, lam))
    measured, own_t2, lost = dict.fromkeys(found.lengths, math.nan), math.nan, False
    if run:
        problem, start = draw(trial.rng(n=n, p=p), int(n), p, sigma, lam, mu)
        own_t2 = own_phases(problem.u, beta0 * start, p, beta0, eta, lam)["T2"]
        levels, signal, squared = lengths.phase_two_levels(n, lam), [], []
        longest = run_length(n, beta0, eta, lam) + 30 / (eta * lam)
        for (x,) in through(longest, algorithm.descent(problem.seen, beta0 * start, eta)):
            signal.append(abs(problem.u @ x))
            squared.append(x @ x)
            if signal[-1] ** 2 > levels["T2"] and len(signal) > 1:
                break
        lost = diverged(norm(x), beta0, lam)
        for name, level in lengths.phase_one_levels(n, p, mu).items():
            measured[name] = _last(np.log(np.array(signal) / signal[0]) <= level)
        for name, level in levels.items():
            measured[name] = _last(np.array(squared) <= level)
    seen = {f"{name}_measured": t for name, t in measured.items()}
    predicted = with_gaps(found.lengths) | {"T_star": found.T_star}
    return predicted | seen | {"own_T2": own_t2, "diverged": lost}


def _last(holds: np.ndarray) -> float:
    """The last step at which it holds; NaN if it never does, or still does when the run ends."""
    return float(np.flatnonzero(holds)[-1]) if holds.any() and not holds[-1] else math.nan
