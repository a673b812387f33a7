"""Measuring how far the paper's sequences are from one another, and from ±x*."""

import math
from typing import Any

import numpy as np

from lowrank_audit.completion import algorithm, model, spectrum
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.completion.experiments.common import (
    columns,
    descent_cost,
    norm,
    own_phases,
    run_length,
    through,
)
from lowrank_audit.paper import Cost


def descent_and_full(
    problem: model.Problem, x0: np.ndarray, eta: float
) -> tuple[algorithm.Iterates, algorithm.Iterates]:
    """The sequences x and x̃."""
    return (
        algorithm.descent(problem.seen, x0, eta),
        algorithm.fully_observed(problem.truth, x0, eta),
    )


def deviations(x: np.ndarray, full: np.ndarray) -> dict[str, float]:
    gap = x - full
    return {"deviation": norm(gap), "deviation_inf": norm(gap, np.inf)}


def proxy_gaps(x: np.ndarray, full: np.ndarray, proxy: np.ndarray) -> dict[str, float]:
    return {"proxy_to_full": norm(proxy - full), "descent_to_proxy": norm(x - proxy)}


def left_out_gaps(
    x: np.ndarray,
    full: np.ndarray,
    left: np.ndarray,
    rows: np.ndarray,
    tops: np.ndarray | None = None,
) -> dict[str, float]:
    """The worst ‖x − x⁽ˡ⁾‖, |(x⁽ˡ⁾ − x̃)ₗ| and, given the u⁽ˡ⁾, |u⁽ˡ⁾ᵀ(x − x⁽ˡ⁾)| over `rows`."""
    gap = np.ascontiguousarray(left.T) - x
    worst = {
        "left_out_gap": np.sqrt(np.vecdot(gap, gap).max()),
        "left_out_entry": np.abs(np.diagonal(left[rows]) - full[rows]).max(),
    }
    if tops is not None:
        worst["left_out_signal"] = np.abs(np.vecdot(gap, tops.T)).max()
    return worst


def first_step_gaps(problem: model.Problem, x0: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every l, the first step's ‖x − x⁽ˡ⁾‖/η and its part along u, less the cubic term.

    That gap is row and column l of H = M° − M*, times x₀, so all n of them take one pass over Ω.
    """
    seen, truth = problem.seen, problem.truth
    observed, squares = seen.product(), seen.row_squares()
    return spectrum.one_row_terms(
        lambda z: observed(z) - truth * (truth @ z),
        squares - 2 * truth * observed(truth) + problem.lam * truth**2,
        seen.diagonal() - truth**2,
        x0,
        problem.u,
    )


def worst_rows(count: int, *scores: np.ndarray) -> np.ndarray:
    """`count` rows l to leave out: those with the highest `scores`, taking the scores in turn.

    The paper bounds the worst of all n rows. Rows drawn at random would miss its logarithms.

    >>> worst_rows(3, np.array([1, 9, 5, 0]), np.array([0, 7, 1, 3])).tolist()
    [1, 2, 3]
    """
    ranked = np.array([np.argsort(-score, kind="stable")[:count] for score in scores])
    return np.array(list(dict.fromkeys(ranked.T.ravel()))[:count])


def relative_errors(x: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    return {
        "error": model.distance(x, truth) / norm(truth),
        "error_inf": model.distance(x, truth, np.inf) / norm(truth, np.inf),
    }


def up_to_t2(
    problem: model.Problem,
    start: np.ndarray,
    beta0: float,
    eta: float,
    lam: float,
    left_out: int,
) -> tuple[dict[str, Any], np.ndarray]:
    """What Theorems 3.1 and 3.3 and Lemmas 5.1 and 6.1 bound, as one row; and x at T2."""
    x0, truth, (n,) = beta0 * start, problem.truth, start.shape
    ends = own_phases(problem.u, x0, problem.seen.p, beta0, eta, lam)
    pairs = list(through(ends["T2"], *descent_and_full(problem, x0, eta)))
    xs, fulls = map(np.array, zip(*pairs, strict=True))
    (size, size_inf), (full_size, full_size_inf) = _norms(xs), _norms(fulls)
    deviation, deviation_inf = _norms(xs - fulls)
    gaps, own_entry = _left_out_along(problem, pairs, eta, left_out)
    gaps |= {"deviation": deviation, "deviation_inf": deviation_inf}
    x, t, t1, largest = xs[-1], np.arange(len(xs)), ends["T1_log_free"], norm(truth, np.inf)
    # Dividing by infinity leaves out the steps of the other phase.
    time = np.where((t > 0) & (t <= t1), t, np.inf)
    growth = np.where(t > t1, (1 + eta * lam) ** (t - t1), np.inf)
    incoherence = n * (size_inf / size) ** 2
    return {
        "np": round(n * problem.seen.p, 9),
        "alignment": abs(problem.u @ start) * math.sqrt(n),
        "T1": t1,
        "T2": ends["T2"],
        **relative_errors(x, truth),
        "diverged": diverged(norm(x), beta0, lam),
        "left_out_error": gaps["left_out_gap"][-1] / largest,
        "left_out_entry_error": own_entry / largest,
        "relative_deviation": np.max(deviation / full_size),
        "relative_deviation_inf": np.max(deviation_inf / full_size_inf),
        "worst_incoherence": incoherence.max(),
        "incoherence_ratio": np.max(incoherence / (n * (full_size_inf / full_size) ** 2)),
        "deviation_over_time": np.max(deviation / time),
        **{f"{name}_over_growth": np.max(gap / growth) for name, gap in gaps.items()},
    }, x


def _left_out_along(
    problem: model.Problem, pairs: list[Any], eta: float, count: int
) -> tuple[dict[str, np.ndarray], float]:
    """`left_out_gaps` at each pair (x, x̃), and the last worst |(x⁽ˡ⁾ ± x*)ₗ|. NaN for no rows."""
    if not count:
        return dict.fromkeys(
            ("left_out_gap", "left_out_entry"), np.full(len(pairs), np.nan)
        ), np.nan
    x0, truth, steps = pairs[0][0], problem.truth, []
    rows = worst_rows(count, np.abs(np.subtract(*pairs[-1])), first_step_gaps(problem, x0)[0])
    for (x, full), left in zip(
        pairs, algorithm.leave_one_out(problem, x0, eta, rows), strict=False
    ):
        steps.append(left_out_gaps(x, full, left, rows))
    own_entries = np.diagonal(left[rows]) - np.sign(truth @ left) * truth[rows]
    gaps = {name: np.array([step[name] for step in steps]) for name in steps[0]}
    return gaps, np.abs(own_entries).max()


def _norms(iterates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ℓ₂ and the ℓ∞ norm of each row."""
    return np.sqrt(np.vecdot(iterates, iterates)), np.abs(iterates).max(axis=1)


def errors_from(
    problem: model.Problem, x: np.ndarray, eta: float, steps: int
) -> dict[str, np.ndarray]:
    """The relative errors of x and of the next `steps` iterates, with `t` counted from x."""
    path = through(steps, algorithm.descent(problem.seen, x, eta))
    return columns([relative_errors(later, problem.truth) for (later,) in path])


def cost_up_to_t2(n: int, p: float, left_out: int, extra_steps: int = 0, **cell: Any) -> Cost:
    """Of `up_to_t2`, which keeps every x and x̃, and of `extra_steps` more steps of descent."""
    steps = run_length(n, **cell) + 15
    seconds, megabytes = descent_cost(n, p, steps, left_out, passes=1 + extra_steps / steps)
    return Cost(seconds, megabytes + 5e-5 * n * steps)
