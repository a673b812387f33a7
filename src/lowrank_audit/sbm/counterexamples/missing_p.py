"""Mao and Zhang (arXiv:2309.15322), the proof of Lemma D.1: a bound has √n where √(np) is right.

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across.
A = −1/(λ₁μ) is the leading coefficient of the proof's polynomial. Here λ₁ is the largest eigenvalue
of the mean adjacency matrix G, and μ = (p − q)n/k. The proof claims that |Aq| ≤ 1/(C n √n log⁶n),
for a constant C.

Take two equal clusters and q = p/2, at the least p that Lemma 3.3 allows. The claimed bound fails,
and the bound with √(np) in place of √n holds.

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    # C = 100 + C₀, where C₀ is the unspecified constant in Proposition 2.3's bound on the norm of
    # the noise. We take C₀ = 3, as sbm/conditions.py does. n is huge so that p comes out below 1.
    n, k, c = 1e100, 2, 103
    # Lemma 3.3 asks for n ≥ C² k² p log¹²n / (p − q)². This p gives equality when q = p/2.
    p = (2 * k * c) ** 2 * np.log(n) ** 12 / n
    q = p / 2
    mu = (p - q) * n / k
    aq = q / ((n * q + mu) * mu)  # λ₁(G) = nq + μ for equal clusters
    printed = 1 / (n * c * np.sqrt(n) * np.log(n) ** 6)
    repaired = 1 / (n * c * np.sqrt(n * p) * np.log(n) ** 6)
    return bool(printed < aq <= repaired), (
        f"At n = {n:g}, k = {k}, p = {p:.2g} and q = p/2, |Aq| is {aq / printed:.1e} times the"
        f" bound with √n, and {aq / repaired:.2g} times the bound with √(np)."
    )


if __name__ == "__main__":
    print(counterexample()[1])
