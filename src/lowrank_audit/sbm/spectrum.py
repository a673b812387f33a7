"""Section 3.1: G's eigenvalues and the polynomials ψ and φ, from a k × k problem at any n."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lowrank_audit.sbm.quantities import block_probabilities, mu


def mean_spectrum(sizes: ArrayLike, p: float, q: float) -> tuple[np.ndarray, np.ndarray]:
    """The k leading eigenvalues of G, largest first, and their eigenvectors as a k × k table.

    The eigenvector i of G has the entry table[a, i] / √sₐ at each vertex of cluster a.

    >>> mean_spectrum([50, 50], 0.5, 0.1)[0].round(9).tolist()
    [30.0, 20.0]
    """
    roots = np.sqrt(np.asarray(sizes, dtype=float))
    values, vectors = np.linalg.eigh(block_probabilities(len(roots), p, q) * np.outer(roots, roots))
    return values[::-1], vectors[:, ::-1]


@dataclass(frozen=True)
class Polynomial:
    """Section 3.1's ψ(t) = At² + Bt, with ψ(λ₁) = ψ(μ) = 1, and φ = ψʳ."""

    lambda1: float
    mu: float
    r: int

    @property
    def a(self) -> float:
        return -1 / self.lambda1 / self.mu

    @property
    def b(self) -> float:
        return 1 / self.lambda1 + 1 / self.mu

    def psi(self, t: ArrayLike) -> np.ndarray:
        t = np.asarray(t, dtype=float)
        return t / self.lambda1 + t / self.mu * (1 - t / self.lambda1)

    def phi(self, t: ArrayLike) -> np.ndarray:
        return self.psi(t) ** self.r


def polynomial(sizes: ArrayLike, p: float, q: float) -> Polynomial:
    """ψ and φ for clusters of these sizes, with r = log n rounded up."""
    sizes = np.asarray(sizes, dtype=float)
    n = float(sizes.sum())
    largest = float(mean_spectrum(sizes, p, q)[0][0])
    return Polynomial(largest, mu(n, len(sizes), p, q), math.ceil(math.log(n)))


def f_blocks(sizes: ArrayLike, p: float, q: float, power: int = 1) -> np.ndarray:
    """Fᵖᵒʷᵉʳ for F = ψ(G), as k × k: its entry (u, v) is table[label u, label v].

    With power = r this is φ(G).
    """
    sizes = np.asarray(sizes, dtype=float)
    psi = polynomial(sizes, p, q)
    g = block_probabilities(len(sizes), p, q)
    f = psi.b * g - (g * sizes / psi.lambda1) @ g / psi.mu
    return np.linalg.matrix_power(f * sizes, power - 1) @ f
