"""Mao and Zhang (arXiv:2309.15322), Section 1.4: √k need not be small beside Δ.

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across.
Δ = 0.8 (p − q)√(n/k) is the distance by which the proof separates the clusters. The deviation is
how far the algorithm's projection moves a column of the mean adjacency matrix.

The outline of the proof bounds the deviation by O(√k), and claims that this is small beside Δ. Here
Theorem 1.1's conditions hold, and yet √k > Δ. Lemma 3.1 has the bound σ√k, which is small beside Δ;
σ² is the largest variance of an entry of the adjacency matrix.

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n, k, p, q = 1e200, 1e56, 1e-50, 0.0
    log_n, variance = np.log(n), max(p * (1 - p), q * (1 - q))
    # Theorem 1.1 asks for n ≥ C · needed and σ² ≥ C log n / n, with an unspecified constant C.
    needed = k * ((np.sqrt(k * p) * log_n**6 + np.sqrt(log_n)) / (p - q)) ** 2
    margin = min(n / needed, variance * n / log_n)  # the largest C that Theorem 1.1 could have
    delta = 0.8 * (p - q) * np.sqrt(n / k)
    return bool(margin > 1 and np.sqrt(k) > delta), (
        f"At n = {n:g}, k = {k:g}, p = {p:g} and q = 0, Theorem 1.1's conditions hold with a"
        f" margin of {margin:.0e}, but √k = {np.sqrt(k):.0e} and Δ = {delta:.0e}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
