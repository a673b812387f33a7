"""The experiments on how far the four sequences of `algorithm.py` drift apart.

`fig2` feeds Figure 2. `phase_one` and `phase_two` test the lemmas of Sections 5 and 6, and
`convergence` tests Appendix F and the level at which the error ends. `gaps.py` does the measuring.
"""

import math
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model, spectrum
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.experiments import gaps
from lowrank_audit.completion.experiments.common import (
    descent_cost,
    draw,
    norm,
    phases_from_start,
    run_length,
    times_n,
    to_columns,
    zip_until,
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
    """A row per step up to T2. All n leave-one-out sequences are run, until (1+ηλ)ᵗ = √n."""
    problem, start = draw(trial.rng(n=n, p=p), n, p, sigma, lam, mu=1)
    x0 = beta0 * start
    ends = phases_from_start(problem.u, x0, p, beta0, eta, lam)
    last = np.fmax(ends["T2"], ends["T1_fixed_start"])
    sequences = *gaps.descent_and_full(problem, x0, eta), algorithm.proxy(problem, x0, eta)
    rows = [
        {"norm": norm(x)} | gaps.deviations(x, full) | gaps.proxy_gaps(x, full, proxy)
        for x, full, proxy in zip_until(last, *sequences)
    ]
    columns = to_columns(rows)
    for name, gap in _worst_left_out_gaps(problem, x0, eta, ends["T1_fixed_start"]).items():
        columns[name] = np.append(gap, np.full(len(rows) - len(gap), np.nan))
    return columns | ends | {"diverged": diverged(rows[-1]["norm"], beta0, lam)}


def _worst_left_out_gaps(
    problem: model.Problem, x0: np.ndarray, eta: float, last: float
) -> dict[str, np.ndarray]:
    """`gaps.left_out_gaps` over all n rows l, at each step up to `last`."""
    pairs = list(zip_until(last, *gaps.descent_and_full(problem, x0, eta)))
    worst: dict[str, np.ndarray] = {}
    for rows in algorithm.lane_groups(len(x0)):
        _, eigenvectors = spectrum.leave_one_out_eigenpairs(problem, rows)
        sequences = algorithm.leave_one_out(problem, x0, eta, rows)
        steps = [
            gaps.left_out_gaps(x, full, left_out, rows, eigenvectors)
            for (x, full), left_out in zip(pairs, sequences, strict=False)
        ]
        for name in steps[0]:
            gap = np.array([step[name] for step in steps])
            worst[name] = np.maximum(worst.get(name, gap), gap)
    return worst


def _phase_one_cost(n: int, p: float, eta: float, lam: float, left_out: int, **_: Any) -> Cost:
    t1 = -math.log(p) / 2 / math.log1p(eta * lam)
    return descent_cost(n, p, steps=t1 + 15, lanes=1.5 * left_out, passes=3)


@experiment(cost=_phase_one_cost)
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
    """A row per step up to the T1 without logs, leaving out the rows whose first gap is worst."""
    problem, start = draw(trial.rng(n=n, p=p, beta0=beta0, mu=mu), n, p, sigma, lam, mu)
    x0 = beta0 * start
    rows = gaps.worst_rows(left_out, *gaps.first_step_gaps(problem, x0))
    _, eigenvectors = spectrum.leave_one_out_eigenpairs(problem, rows)
    sequences = (
        *gaps.descent_and_full(problem, x0, eta),
        algorithm.proxy(problem, x0, eta),
        algorithm.leave_one_out(problem, x0, eta, rows),
    )
    t1 = phases_from_start(problem.u, x0, p, beta0, eta, lam)["T1_log_free"]

    truth = problem.truth
    expected_entries = x0[rows]
    steps = []
    for x, full, proxy, x_left_out in zip_until(t1, *sequences):
        own_entries = gaps.own_entries(x_left_out, rows)
        steps.append(
            gaps.deviations(x, full)
            | gaps.proxy_gaps(x, full, proxy)
            | gaps.left_out_gaps(x, full, x_left_out, rows, eigenvectors)
            | {"own_entry_residual": norm(own_entries - expected_entries, np.inf)}
        )
        # Section 5 says that entry l of x⁽ˡ⁾ takes the fully observed step, so predict it.
        shrink = 1 - eta * np.einsum("ia,ia->a", x_left_out, x_left_out)
        expected_entries = shrink * own_entries + eta * truth[rows] * (truth @ x_left_out)

    observed = problem.seen.sampled()
    asymmetry = norm(observed @ start - observed.T @ start) / norm(observed @ start)
    return to_columns(steps) | {
        "np": times_n(n, p),
        "asymmetry": asymmetry,
        "diverged": diverged(norm(x), beta0, lam),
    }


@experiment(cost=gaps.cost_up_to_t2)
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

    Every β₀ gets the same draws, which removes most sampling error from the fitted power of β₀.
    """
    problem, start = draw(trial.rng(n=n, p=p, mu=mu), n, p, sigma, lam, mu)
    row, _ = gaps.up_to_t2(problem, start, beta0, eta, lam, left_out)
    return row


@experiment(cost=lambda n, p, **cell: descent_cost(n, p, run_length(n, beta0=0.1, **cell)))
def convergence(
    trial: Trial, n: int, p: float, sigma: float, eta: float, lam: float, extra_steps: int
) -> Rows:
    """From Appendix F's β₀ = √λ n^−¼: the deviation up to T2, then the fall of the error."""
    problem, start = draw(trial.rng(n=n, p=p, sigma=sigma), n, p, sigma, lam, mu=1)
    root_lam = math.sqrt(lam)
    beta0 = root_lam * n**-0.25
    x0 = beta0 * start
    t2 = int(np.nan_to_num(phases_from_start(problem.u, x0, p, beta0, eta, lam)["T2"]))
    steps = []
    for x, full in zip_until(t2 + extra_steps, *gaps.descent_and_full(problem, x0, eta)):
        steps.append(
            {
                "deviation": norm(x - full) / norm(full),
                "error": model.distance(x, problem.truth) / root_lam,
                "full_error": model.distance(full, problem.truth) / root_lam,
            }
        )
    run = to_columns(steps)

    # Corollary 3.2's bound, or envelope, falls by ρ a step until it meets the noise floor.
    floor = sigma / lam * math.sqrt(n / p)
    rho = 1 - eta * lam / 10

    def over_envelope(first: int, height: float) -> float:
        """From step `first` on, the worst ratio of the error to height × ρ^(t − first) + floor."""
        errors = run["error"][first:]
        return float(np.max(errors / (height * rho ** np.arange(len(errors)) + floor)))

    # Appendix F's bound starts at 1/√(np), so it can apply only once x̃ is that near to ±x*.
    better_height = 1 / math.sqrt(n * p)
    near_steps = np.flatnonzero(run["full_error"] <= better_height)
    over_better = over_envelope(near_steps[0], better_height) if len(near_steps) else math.nan
    return {
        "np": times_n(n, p),
        "n_sigma": times_n(n, sigma),
        "mu": 1.0,
        "beta0": beta0,
        "alignment": abs(problem.u @ start) * math.sqrt(n),
        "relative_deviation": run["deviation"][: t2 + 1].max(),
        "error_over_envelope": over_envelope(t2, 1 / math.sqrt(math.log(n))),
        "error_over_better_envelope": over_better,
        "last_error": run["error"][-1],
        "last_error_inf": gaps.relative_errors(x, problem.truth)["error_inf"],
        "floor": floor,
        "diverged": diverged(norm(x), beta0, lam),
    }
