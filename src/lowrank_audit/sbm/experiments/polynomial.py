"""Sections 3.1 and 4: how well φ stands in for the projection, and the entrywise bounds."""

import math
from typing import Any

import numpy as np

from lowrank_audit.pipeline.experiment import Cost, Rows, Trial, experiment
from lowrank_audit.sbm import theory
from lowrank_audit.sbm.experiments.common import Graph, dense_cost, largest_row


def entrywise(graph: Graph, values: np.ndarray, vectors: np.ndarray) -> dict[str, float]:
    """The 2→∞ norms of EF, E(φ(Ĝ) − φ(G)) and EM′, given all eigenpairs of Ĝ.

    In Ĝ's eigenbasis ψ(Ĝ) is diagonal and F has rank k, so no product costs n³. What remains of
    φ(Ĝ) − φ(G) after M and Dʳ is M′ = Σ Dᵗ F ψ(Ĝ)^(r−1−t), over t from 1 to r − 1.
    """
    poly = theory.polynomial(graph.sizes, graph.p, graph.q)
    means, rotation = theory.mean_spectrum(graph.sizes, graph.p, graph.q)
    u = vectors.T @ (graph.basis @ rotation)  # G's eigenvectors
    e = vectors * values - graph.mean @ vectors  # E, with its columns in the eigenbasis
    psi, f = poly.psi(values)[:, None], poly.psi(means)
    lefts, rights, power = [], [], u
    for t in range(1, poly.r):
        power = psi * power - (u * f) @ (u.T @ power)  # Dᵗ u
        lefts.append(power * f)
        rights.append(psi ** (poly.r - 1 - t) * u)
    return {
        "ef": largest_row(e @ u * f),
        "e_phi_gap": largest_row(e * poly.phi(values) - (e @ u * poly.phi(means)) @ u.T),
        "e_m_prime": largest_row(e @ np.hstack(lefts) @ np.hstack(rights).T),
    }


@experiment(cost=dense_cost)
def polynomial(trial: Trial, **setting: Any) -> Rows:
    """φ on the spectrum of a graph with a balanced partition."""
    graph = Graph.draw(trial.rng(**setting), **setting, balanced=True)
    values, vectors = np.linalg.eigh(graph.adjacency.toarray())
    phi = theory.polynomial(graph.sizes, graph.p, graph.q).phi(values[::-1])
    return entrywise(graph, values, vectors) | {
        "top_low": phi[: graph.k].min(),
        "top_high": phi[: graph.k].max(),
        "rest": np.abs(phi[graph.k :]).max(initial=0),
        "imbalance": graph.imbalance,
    }


@experiment(cost=lambda k, **_: Cost(1e-3 + 1e-9 * k**3))
def limits(trial: Trial, n: float, k: int, q_over_p: float) -> Rows:
    """What needs only G, at any n, on a random partition at the very edge of balance.

    ψ(G) depends on p and q only through their ratio. The columns `worst_…` let each eigenvalue
    move as far as ‖E‖ = C₀σ√n allows, at the least p that meets Lemma 3.2's bound on n.
    """
    log, spread = math.log(n), trial.rng(n=n, k=k).uniform(-1, 1, k) ** (1 + 2 * trial.number % 6)
    spread -= spread.mean()
    sizes = n / k * (1 + theory.balance_slack(n) * spread / np.abs(spread).max())
    least_p = 1e4 * (theory.C0 * k / (1 - q_over_p)) ** 2 * log / n * (1 + 1e-12)
    p = min(least_p, 1.0)
    q = p * q_over_p
    poly, f = theory.polynomial(sizes, p, q), theory.f_blocks(sizes, p, q)
    means, norm = (
        theory.mean_spectrum(sizes, p, q)[0],
        theory.C0 * math.sqrt(theory.variance(p, q) * n),
    )
    # ψ is concave, so on an interval it is extreme at an end or at its own peak.
    peak = np.clip((poly.lambda1 + poly.mu) / 2, means - norm, means + norm)
    moved = np.concatenate([means - norm, peak, means + norm])
    return {
        "p": p,
        "q": q,
        "possible": least_p <= 1,
        "top_low": poly.phi(means).min(),
        "top_high": poly.phi(means).max(),
        "worst_top": np.abs(poly.phi(moved) - 1).max(),
        "worst_rest_psi": np.abs(poly.psi([-norm, norm])).max(),
        "r": poly.r,
        "f_inside_low": np.diagonal(f).min(),
        "f_inside_high": np.diagonal(f).max(),
        "f_across": np.abs(f[~np.eye(k, dtype=bool)]).max(),
    }
