"""Mao and Zhang (arXiv:2309.15322), Section 4: the terms of ‖D‖ exceed 3‖E‖/μ + ‖E‖²/μ².

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across. G is
the mean of its adjacency matrix, and the noise E is that matrix minus G. The proof uses the
polynomial ψ(t) = At² + Bt, with A = −1/(λ₁μ) and B = 1/λ₁ + 1/μ. Here λ₁ is the largest eigenvalue
of G, and μ = (p − q)n/k.

Section 4 bounds the norm of D = ψ(G + E) − ψ(G) by |A|(2‖E‖‖G‖ + ‖E‖²) + B‖E‖, and claims that
these terms add up to at most 3‖E‖/μ + ‖E‖²/μ². They do not, for two equal clusters and a noise of
the typical size ‖E‖ = 2σ√n, where σ² = p(1 − p).

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n, k, p, q = 1e22, 2, 0.5, 0.01
    mu = (p - q) * n / k
    top = n * q + mu  # λ₁(G), which is ‖G‖
    e = 2 * np.sqrt(p * (1 - p) * n)
    terms = (2 * e * top + e**2) / (top * mu) + (1 / top + 1 / mu) * e
    return bool(terms > 3 * e / mu + (e / mu) ** 2), (
        f"At n = {n:g}, k = {k}, p = {p} and q = {q}, |A|(2‖E‖‖G‖ + ‖E‖²) + B‖E‖ is"
        f" {terms * mu / e:.2f}‖E‖/μ."
    )


if __name__ == "__main__":
    print(counterexample()[1])
