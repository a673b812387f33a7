"""Section 4 on large graphs: the rows of E times the parts of φ(Ĝ) − φ(G)."""

import math
from typing import Any

import numpy as np

from lowrank_audit.paper import Cost, Rows, Trial, experiment
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.experiments.common import Graph, graph_cost, largest_row
from lowrank_audit.sbm.kernels.matvec import Multiplier, multiplier

Factors = tuple[np.ndarray, np.ndarray]  # (left, right), for the matrix left @ right.T


def low_rank_terms(
    f_hat: Multiplier, u: np.ndarray, f: np.ndarray, r: int
) -> tuple[Factors, Factors]:
    """M and M′ in φ(Ĝ) − φ(G) = M + Dʳ + M′, where F = u diag(f) uᵀ and D = F̂ − F.

    M = Σ Fᵗ D F̂^(r−1−t) and M′ = Σ Dᵗ F F̂^(r−1−t), over t from 1 to r − 1. Each term has a
    factor F, so it has rank k.
    """
    f_hat_powers, d_powers = [u], [u]  # F̂ᵗu and Dᵗu
    for _ in range(1, r):
        f_hat_powers.append(f_hat(f_hat_powers[-1]))
        d_powers.append(f_hat(d_powers[-1]) - (u * f) @ (u.T @ d_powers[-1]))
    # F̂ʲDu = F̂ʲ⁺¹u − F̂ʲu diag(f), so M's sum telescopes.
    m = (u, f_hat_powers[-1] * f - u * f**r)
    return m, (np.hstack([each * f for each in d_powers[1:]]), np.hstack(f_hat_powers[-2::-1]))


def _row_norms(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The length of each row of left @ right.T, which is not formed."""
    return np.linalg.norm(left @ np.linalg.qr(right).R.T, axis=1)


def _entrywise_cost(n: int, k: int, p: float, q: float, **_: Any) -> Cost:
    seconds, megabytes = graph_cost(n, k, p, q, products=15 * k * math.log(n))
    return Cost(seconds, megabytes + 6e-5 * n * k * math.log(n))


@experiment(cost=_entrywise_cost)
def entrywise(trial: Trial, signal: float, **setting: Any) -> Rows:
    """The quantities of Lemmas 3.1, 3.3, 3.4 and 4.2, on a balanced partition.

    `signal` only records μ/√(np), from which the config chose p and q.
    """
    graph = Graph.draw(trial.rng(**setting), **setting, balanced=True)
    poly, (means, u), adjacency = (
        graph.polynomial,
        graph.mean_eigenpairs,
        multiplier(graph.adjacency),
    )

    def f_hat(x: np.ndarray) -> np.ndarray:
        return adjacency(poly.a * adjacency(x) + poly.b * x)

    m, m_prime = (
        (graph.noise @ left, right)
        for left, right in low_rank_terms(f_hat, u, poly.psi(means), poly.r)
    )
    # Lemma 3.3 speaks of one vertex. Take the worst for M + M′, since Dʳ is far smaller.
    worst = _row_norms(np.hstack([m[0], m_prime[0]]), np.hstack([m[1], m_prime[1]])).argmax()
    column = filtered = graph.noise.columns([worst])[:, 0]
    for _ in range(poly.r):
        filtered = f_hat(filtered)
    return {
        "e_phi_gap": np.linalg.norm(filtered - u @ (poly.phi(means) * (u.T @ column))),
        "e_m": _row_norms(*m).max(),
        "e_m_prime": _row_norms(*m_prime).max(),
        "noise": graph.noise_terms().max(),
        "deviation": graph.deviation_terms().max(),
        "sigma": math.sqrt(quantities.variance(graph.p, graph.q)),
        "imbalance": graph.imbalance,
    }


def _ef_cost(n: int, k: int, p: float, q_over_p: float) -> Cost:
    entries = n * n * p * (q_over_p + (1 - q_over_p) / k)
    return Cost(1e-3 + (1.2e-8 + 5e-10 * k) * entries, graph_cost(n, k, p, p * q_over_p).megabytes)


@experiment(cost=_ef_cost)
def ef_rows(trial: Trial, n: int, k: int, p: float, q_over_p: float) -> Rows:
    """Lemma 4.1's ‖EF‖₂→∞ on a balanced partition. It needs no eigenvector of the graph."""
    q = p * q_over_p
    graph = Graph.draw(trial.rng(n=n, k=k, p=p, q=q), n, k, p, q, balanced=True)
    means, u = graph.mean_eigenpairs
    return {
        "q": q,
        "ef": largest_row(graph.noise @ u * graph.polynomial.psi(means)),
        "imbalance": graph.imbalance,
    }
