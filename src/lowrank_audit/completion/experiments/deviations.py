"""How far the four sequences drift apart: Figure 2, and the bounds of Sections 3, 5 and 6."""

import math
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model, spectrum
from lowrank_audit.completion.experiments.common import (
    columns,
    descent_cost,
    draw,
    norm,
    own_phases,
    run_length,
    through,
)
from lowrank_audit.pipeline.experiment import Cost, Rows, Trial, experiment


def _gaps(x: np.ndarray, full: np.ndarray) -> dict[str, float]:
    return {"deviation": norm(x - full), "deviation_inf": norm(x - full, np.inf)}


def _proxy_gaps(x: np.ndarray, full: np.ndarray, proxy: np.ndarray) -> dict[str, float]:
    return {"proxy_to_full": norm(proxy - full), "descent_to_proxy": norm(x - proxy)}


def _left_out_gaps(
    x: np.ndarray,
    full: np.ndarray,
    left: np.ndarray,
    rows: np.ndarray,
    tops: np.ndarray | None = None,
) -> dict[str, float]:
    """The worst ‖x − x⁽ˡ⁾‖, |(x⁽ˡ⁾ − x̃)ₗ| and, given the u⁽ˡ⁾, |u⁽ˡ⁾ᵀ(x − x⁽ˡ⁾)| over `rows`."""
    gap = left - x[:, None]
    worst = {
        "left_out_gap": np.sqrt(np.einsum("ia,ia->a", gap, gap).max()),
        "left_out_entry": np.abs(np.diagonal(left[rows]) - full[rows]).max(),
    }
    if tops is not None:
        worst["left_out_signal"] = np.abs(np.einsum("ia,ia->a", gap, tops)).max()
    return worst


def _sequences(problem: model.Problem, x0: np.ndarray, eta: float) -> tuple[algorithm.Path, ...]:
    return algorithm.descent(problem.seen, x0, eta), algorithm.fully_observed(
        problem.truth, x0, eta
    )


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
    lengths = own_phases(problem.u, x0, p, beta0, eta, lam)
    early, last = lengths["T1_fixed_start"], np.fmax(lengths["T2"], lengths["T1_fixed_start"])
    paths = *_sequences(problem, x0, eta), algorithm.proxy(problem, x0, eta)
    rows = [
        {"norm": norm(x)} | _gaps(x, full) | _proxy_gaps(x, full, proxy)
        for x, full, proxy in through(last, *paths)
    ]
    pairs, groups = list(through(early, *_sequences(problem, x0, eta))), []
    for group in algorithm.lane_groups(n):
        _, tops = spectrum.leave_one_out_eigenpairs(problem, group)
        path = through(early, pairs, algorithm.leave_one_out(problem, x0, eta, group))
        groups.append(
            columns([_left_out_gaps(x, full, left, group, tops) for (x, full), left in path])
        )
    after = np.full(len(rows) - len(pairs), np.nan)
    worst = {
        k: np.append(np.max([g[k] for g in groups], axis=0), after) for k in groups[0] if k != "t"
    }
    return columns(rows) | worst | lengths


def _phase_one_cost(n: int, p: float, eta: float, lam: float, left_out: int, **_: Any) -> Cost:
    return descent_cost(
        n, p, -math.log(p) / 2 / math.log1p(eta * lam) + 15, 1.5 * left_out, passes=3
    )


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
) -> Rows:
    """A row per step up to the T1 without logs, with `left_out` rows l drawn at random."""
    rng = trial.rng(n=n, p=p, beta0=beta0)
    problem, start = draw(rng, n, p, sigma, lam, mu=1)
    x0, rows = beta0 * start, rng.choice(n, left_out, replace=False)
    _, tops = spectrum.leave_one_out_eigenpairs(problem, rows)
    others = algorithm.proxy(problem, x0, eta), algorithm.leave_one_out(problem, x0, eta, rows)
    last = own_phases(problem.u, x0, p, beta0, eta, lam)["T1_log_free"]
    steps, truth, expected = [], problem.truth, x0[rows]
    for x, full, proxy, left in through(last, *_sequences(problem, x0, eta), *others):
        own = np.diagonal(left[rows])
        gaps = (
            _gaps(x, full) | _proxy_gaps(x, full, proxy) | _left_out_gaps(x, full, left, rows, tops)
        )
        steps.append(gaps | {"own_entry_residual": norm(own - expected, np.inf)})
        expected = (1 - eta * np.einsum("ia,ia->a", left, left)) * own + eta * truth[rows] * (
            truth @ left
        )
    observed = problem.seen.sampled()
    asymmetry = norm(observed @ start - observed.T @ start) / norm(observed @ start)
    return columns(steps) | {"np": round(n * p, 9), "mu": 1.0, "asymmetry": asymmetry}


@experiment(
    cost=lambda **c: descent_cost(c["n"], c["p"], run_length(**c) + 15, 1.5 * c["left_out"], 2)
)
def phase_two(
    trial: Trial,
    n: int,
    p: float,
    sigma: float,
    beta0: float,
    eta: float,
    lam: float,
    left_out: int,
) -> Rows:
    """One row: the errors at T2, the worst relative deviations before it, and the gaps' growth."""
    rng = trial.rng(n=n, p=p, beta0=beta0)
    problem, start = draw(rng, n, p, sigma, lam, mu=1)
    x0, rows, truth = beta0 * start, rng.choice(n, left_out, replace=False), problem.truth
    lengths, steps = own_phases(problem.u, x0, p, beta0, eta, lam), []
    paths = *_sequences(problem, x0, eta), algorithm.leave_one_out(problem, x0, eta, rows)
    for x, full, left in through(lengths["T2"], *paths):
        sizes = {"size": norm(full), "size_inf": norm(full, np.inf)}
        steps.append(_gaps(x, full) | _left_out_gaps(x, full, left, rows) | sizes)
    run, t1, largest = columns(steps), lengths["T1_log_free"], norm(truth, np.inf)
    growth = np.where(run["t"] > t1, (1 + eta * lam) ** (run["t"] - t1), np.inf)
    gaps = ("deviation", "deviation_inf", "left_out_gap", "left_out_entry")
    own_entries = np.diagonal(left[rows]) - np.sign(truth @ left) * truth[rows]
    return {
        "np": round(n * p, 9),
        "mu": 1.0,
        "alignment": abs(problem.u @ start) * math.sqrt(n),
        "T1": t1,
        "T2": lengths["T2"],
        "error": model.distance(x, truth) / norm(truth),
        "error_inf": model.distance(x, truth, np.inf) / largest,
        "left_out_error": run["left_out_gap"][-1] / largest,
        "left_out_entry_error": np.abs(own_entries).max() / largest,
        "relative_deviation": np.max(run["deviation"] / run["size"]),
        "relative_deviation_inf": np.max(run["deviation_inf"] / run["size_inf"]),
    } | {f"{name}_over_growth": np.max(run[name] / growth) for name in gaps}


@experiment(cost=lambda **c: descent_cost(c["n"], c["p"], run_length(beta0=0.1, **c), passes=1.5))
def convergence(
    trial: Trial, n: int, p: float, sigma: float, eta: float, lam: float, extra_steps: int
) -> Rows:
    """From Appendix F's β₀ = √λ n^−¼: the deviation up to T2, then Corollary 3.2's error."""
    problem, start = draw(trial.rng(n=n, p=p, sigma=sigma), n, p, sigma, lam, mu=1)
    beta0 = math.sqrt(lam) * n**-0.25
    t2 = int(np.nan_to_num(own_phases(problem.u, beta0 * start, p, beta0, eta, lam)["T2"]))
    steps = [
        {"deviation": norm(x - full) / norm(full), "error": model.distance(x, problem.truth)}
        for x, full in through(t2 + extra_steps, *_sequences(problem, beta0 * start, eta))
    ]
    run, floor = columns(steps), sigma / lam * math.sqrt(n / p)
    errors = run["error"][t2:] / math.sqrt(lam)
    envelope = (1 - eta * lam / 10) ** np.arange(len(errors)) / math.sqrt(math.log(n)) + floor
    return {
        "np": round(n * p, 9),
        "n_sigma": round(n * sigma, 9),
        "mu": 1.0,
        "beta0": beta0,
        "relative_deviation": run["deviation"][: t2 + 1].max(),
        "error_over_envelope": np.max(errors / envelope),
        "last_error": errors[-1],
        "floor": floor,
    }
