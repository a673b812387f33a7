"""How far the four sequences drift apart: Figure 2, Sections 5 and 6, and Appendix F."""

import math
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model, spectrum
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.experiments import gaps
from lowrank_audit.completion.experiments.common import (
    columns,
    descent_cost,
    draw,
    norm,
    own_phases,
    run_length,
    through,
)
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _fig2_cost(n: int, p: float, eta: float, lam: float, **_: Any) -> Cost:
    steps = math.log(n) / 2 / math.log1p(eta * lam)
    seconds, megabytes = descent_cost(n, p, steps + 40, lanes=n)
    return Cost(seconds, megabytes + 2e-5 * n * steps)


@experiment(cost=_fig2_cost)
def fig2(
    trial: Trial, n: int, p: float, sigma: float, beta0: float, eta: float, lam: float
) -> Rows:
    """Up to T2; and every one of the n leave-one-out sequences until (1+ηλ)ᵗ = √n."""
    problem, start = draw(trial.rng(n=n, p=p), n, p, sigma, lam, mu=1)
    x0 = beta0 * start
    ends = own_phases(problem.u, x0, p, beta0, eta, lam)
    early, last = ends["T1_fixed_start"], np.fmax(ends["T2"], ends["T1_fixed_start"])
    paths = *gaps.descent_and_full(problem, x0, eta), algorithm.proxy(problem, x0, eta)
    rows = [
        {"norm": norm(x)} | gaps.deviations(x, full) | gaps.proxy_gaps(x, full, proxy)
        for x, full, proxy in through(last, *paths)
    ]
    pairs, groups = list(through(early, *gaps.descent_and_full(problem, x0, eta))), []
    for group in algorithm.lane_groups(n):
        _, tops = spectrum.leave_one_out_eigenpairs(problem, group)
        path = through(early, pairs, algorithm.leave_one_out(problem, x0, eta, group))
        groups.append(
            columns([gaps.left_out_gaps(x, full, left, group, tops) for (x, full), left in path])
        )
    after = np.full(len(rows) - len(pairs), np.nan)
    worst = {
        k: np.append(np.max([g[k] for g in groups], axis=0), after) for k in groups[0] if k != "t"
    }
    return columns(rows) | worst | ends | {"diverged": diverged(rows[-1]["norm"], beta0, lam)}


def _phase_one_cost(n: int, p: float, eta: float, lam: float, left_out: int, **_: Any) -> Cost:
    return descent_cost(
        n, p, -math.log(p) / 2 / math.log1p(eta * lam) + 15, 1.5 * left_out, passes=3
    )


@experiment(cost=_phase_one_cost, added={"mu": 1.0})
def phase_one(
    trial: Trial,
    n: int,
    p: float,
    sigma: float,
    beta0: float,
    eta: float,
    lam: float,
    left_out: int,
    mu: float = 1.0,
) -> Rows:
    """A row per step up to the T1 without logs, for the `left_out` rows l that start worst."""
    problem, start = draw(trial.rng(n=n, p=p, beta0=beta0, mu=mu), n, p, sigma, lam, mu)
    x0 = beta0 * start
    rows = gaps.worst_rows(left_out, *gaps.first_step_gaps(problem, x0))
    _, tops = spectrum.leave_one_out_eigenpairs(problem, rows)
    others = algorithm.proxy(problem, x0, eta), algorithm.leave_one_out(problem, x0, eta, rows)
    last = own_phases(problem.u, x0, p, beta0, eta, lam)["T1_log_free"]
    steps, truth, expected = [], problem.truth, x0[rows]
    for x, full, proxy, left in through(last, *gaps.descent_and_full(problem, x0, eta), *others):
        own = np.diagonal(left[rows])
        steps.append(
            gaps.deviations(x, full)
            | gaps.proxy_gaps(x, full, proxy)
            | gaps.left_out_gaps(x, full, left, rows, tops)
            | {"own_entry_residual": norm(own - expected, np.inf)}
        )
        # What the l-th entry will be if it takes the fully observed step, as Section 5 says.
        squares = np.einsum("ia,ia->a", left, left)
        expected = (1 - eta * squares) * own + eta * truth[rows] * (truth @ left)
    observed = problem.seen.sampled()
    asymmetry = norm(observed @ start - observed.T @ start) / norm(observed @ start)
    return columns(steps) | {
        "np": round(n * p, 9),
        "asymmetry": asymmetry,
        "diverged": diverged(norm(x), beta0, lam),
    }


@experiment(cost=gaps.cost_up_to_t2, added={"mu": 1.0})
def phase_two(
    trial: Trial,
    n: int,
    p: float,
    sigma: float,
    beta0: float,
    eta: float,
    lam: float,
    left_out: int,
    mu: float = 1.0,
) -> Rows:
    """One row: the errors at T2, the worst relative deviations before it, and the gaps' growth.

    Every β₀ gets the same draws, so that the luck of a draw drops out of its exponent.
    """
    problem, start = draw(trial.rng(n=n, p=p, mu=mu), n, p, sigma, lam, mu)
    return gaps.up_to_t2(problem, start, beta0, eta, lam, left_out)[0]


@experiment(cost=lambda **c: descent_cost(c["n"], c["p"], run_length(beta0=0.1, **c)))
def convergence(
    trial: Trial, n: int, p: float, sigma: float, eta: float, lam: float, extra_steps: int
) -> Rows:
    """From Appendix F's β₀ = √λ n^−¼: the deviation up to T2, then the fall of the error."""
    problem, start = draw(trial.rng(n=n, p=p, sigma=sigma), n, p, sigma, lam, mu=1)
    beta0, root = math.sqrt(lam) * n**-0.25, math.sqrt(lam)
    t2 = int(np.nan_to_num(own_phases(problem.u, beta0 * start, p, beta0, eta, lam)["T2"]))
    steps = []
    for x, full in through(t2 + extra_steps, *gaps.descent_and_full(problem, beta0 * start, eta)):
        step = {"deviation": norm(x - full) / norm(full)}
        step["error"] = model.distance(x, problem.truth) / root
        steps.append(step | {"full_error": model.distance(full, problem.truth) / root})
    run, floor, rho = columns(steps), sigma / lam * math.sqrt(n / p), 1 - eta * lam / 10

    def over_envelope(first: int, height: float) -> float:
        """The worst error from step `first` on, over height × ρ^(t − first) + floor."""
        errors = run["error"][first:]
        return float(np.max(errors / (height * rho ** np.arange(len(errors)) + floor)))

    # Appendix F's bound starts at 1/√(np), so it can apply only once x̃ is that near to ±x*.
    near = np.flatnonzero(run["full_error"] <= 1 / math.sqrt(n * p))
    return {
        "np": round(n * p, 9),
        "n_sigma": round(n * sigma, 9),
        "mu": 1.0,
        "beta0": beta0,
        "alignment": abs(problem.u @ start) * math.sqrt(n),
        "relative_deviation": run["deviation"][: t2 + 1].max(),
        "error_over_envelope": over_envelope(t2, 1 / math.sqrt(math.log(n))),
        "error_over_better_envelope": (
            over_envelope(near[0], 1 / math.sqrt(n * p)) if len(near) else math.nan
        ),
        "last_error": run["error"][-1],
        "last_error_inf": gaps.relative_errors(x, problem.truth)["error_inf"],
        "floor": floor,
        "diverged": diverged(norm(x), beta0, lam),
    }
