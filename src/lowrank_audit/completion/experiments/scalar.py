"""The fully observed sequence: in scalar form at any n, and as a vector."""

import math
from itertools import islice

import numpy as np

from lowrank_audit.completion import algorithm, lengths, model
from lowrank_audit.completion.experiments.common import own_phases, run_length, with_gaps
from lowrank_audit.paper import Cost, Rows, Trial, experiment


def _scalar_path(start: tuple[float, float], eta: float, lam: float, last: int) -> np.ndarray:
    """The rows α, β and γ for t = 0 … last."""
    return np.array(list(islice(lengths.scalar_form(*start, eta, lam), last + 1))).T


@experiment(cost=lambda **cell: Cost(1e-5 * run_length(**cell), 1e-3 * run_length(**cell)))
def fig1(trial: Trial, n: float, beta0: float, eta: float, lam: float, extra_steps: int) -> Rows:
    last = run_length(n, beta0, eta, lam, extra_steps)
    alpha, beta, gamma = _scalar_path(lengths.typical_start(n, beta0), eta, lam, last)
    ends = with_gaps(lengths.phases(lengths.Setting(n, 1, 1, 0, beta0, eta, lam)).lengths)
    marks = {name: ends[name] for name in ("T1_fixed_start", "T2_prime", "T2")}
    return {"t": np.arange(last + 1), "alpha": alpha, "beta": beta, "gamma": gamma, **marks}


@experiment(cost=lambda n, eta_lam, **_: Cost(2e-6 * (2 * math.log(n) + 20) / eta_lam))
def limits(
    trial: Trial, n: float, eta_lam: float, lam: float, start_power: float, alignment_power: float
) -> Rows:
    """From β₀ = √λ / n^start_power and α₀ = β₀ (log n)^alignment_power / √n."""
    eta, root, beta0 = eta_lam / lam, math.sqrt(lam), math.sqrt(lam) * n**-start_power
    share = math.log(n) ** alignment_power / math.sqrt(n)
    start = beta0 * share, beta0 * math.sqrt(1 - share**2)
    found = lengths.phases(lengths.Setting(n, 1, 1, 0, beta0, eta, lam), start)
    ends = with_gaps(found.lengths)
    t2, unit = found.lengths["T2"] or 0, math.ceil(1 / eta_lam)
    alpha, _, gamma = _scalar_path(start, eta, lam, t2 + 20 * unit)
    error = np.hypot(alpha - root, gamma) / root
    before, after = np.abs([alpha - root, gamma])[:, t2 + 5 * unit : t2 + 5 * unit + 2].T
    return {
        "log_n": math.log(n),
        "eta": eta,
        "beta0": beta0,
        "T2_prime": ends["T2_prime"],
        "T2": ends["T2"],
        "T_star": found.T_star,
        "growth_time": lengths.growth_time(n, beta0, eta, lam),
        "fastest_growth": np.max(alpha[1:] / alpha[:-1]),
        "error_at_T2": error[t2],
        # Of the errors along u and across it, the one that shrinks more slowly sets the rate.
        "contraction": np.max(after / before),
        "last_alpha": alpha[-1],
    }


def _vector_cost(n: int, beta0: float, eta: float, lam: float) -> Cost:
    steps = run_length(n, beta0, eta, lam) + 8 / (eta * lam)
    return Cost(steps * (3e-5 + 8e-9 * n), 2e-4 * n)


@experiment(cost=_vector_cost)
def fully_observed(trial: Trial, n: int, beta0: float, eta: float, lam: float) -> Rows:
    """Equation (2) beside its scalar form, Lemma C.1 and Corollary C.3; Lemma B.2 on its start."""
    rng = trial.rng(n=n, beta0=beta0)
    u, x0 = model.two_level_direction(n, 1, rng), beta0 * model.unit_start(n, rng)
    truth, unit = math.sqrt(lam) * u, math.ceil(1 / (eta * lam))
    ends = own_phases(u, x0, 1, beta0, eta, lam)
    t2_prime, t2 = (int(np.nan_to_num(ends[name])) for name in ("T2_prime", "T2"))
    across = x0 - (u @ x0) * u
    start = abs(u @ x0), float(np.linalg.norm(across))
    across /= start[1]
    rows = []
    for x in islice(algorithm.fully_observed(truth, x0, eta), t2 + 8 * unit + 2):
        rest = x - (u @ x) * u
        outside = np.linalg.norm(rest - (across @ rest) * across)
        rows.append((abs(u @ x), np.linalg.norm(x), np.linalg.norm(rest), outside, np.abs(x).max()))
        if len(rows) == t2 + 1:
            error_inf = model.distance(x, truth, np.inf) / np.abs(truth).max()
    alpha, beta, gamma, outside, largest = np.array(rows).T
    scalar = _scalar_path(start, eta, lam, len(rows) - 1)
    early = slice(t2_prime + 1)
    size = beta0 * (1 + (1 + eta * lam) ** np.arange(t2_prime + 1) / math.sqrt(n))
    angles = np.linspace(0, np.pi, 18)[1:-1]
    mixed = np.outer(np.cos(angles), x0 / beta0) + np.outer(np.sin(angles), u)
    return {
        "scalar_form_gap": np.max(np.abs(scalar - [alpha, beta, gamma]) / beta),
        "outside_span": np.max(outside / beta),
        "alignment": start[0] * math.sqrt(n) / beta0,
        "norm_factor": np.exp(np.abs(np.log(beta[early] / size)).max()),
        "entry_factor": np.exp(np.abs(np.log(largest[early] * math.sqrt(n) / size)).max()),
        "error_inf_at_T2": error_inf,
        "alpha_growth": alpha[1] / alpha[0] - 1,
        "last_alpha": alpha[-1],
        "gamma_kept": gamma[t2_prime] / gamma[0],
        "gamma_decay": 1 - gamma[t2 + 4 * unit + 1] / gamma[t2 + 4 * unit],
        "mixed_entry": np.min(
            np.abs(mixed).max(axis=1) * math.sqrt(n) / (np.abs(np.cos(angles)) + np.sin(angles))
        ),
    }
