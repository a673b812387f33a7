"""Mao and Zhang (arXiv:2309.15322), Lemma 3.2: the bound on n needs log²n where it has log n.

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across. Lemma
3.2 assumes n ≥ 10⁴ C₀² k² p log n / (p − q)², where C₀ is a constant. The proof applies a
quadratic polynomial ψ, and its power φ = ψ^(log n), to the adjacency matrix. From the assumption,
Claim 3.1 concludes that φ is below n^(−log log n) on the bulk, which is all but the top k
eigenvalues of that matrix. That needs ψ < 1/log n there.

Take equal clusters with no edge between them, at the least p that the lemma allows. The proof's
polynomial is then ψ(t) = 2t/μ − (t/μ)², with μ = np/k. Only np and log n enter, so n can be far
larger than any float.

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    log_n, k, c0 = 20_000, 2, 3
    degree = 1e4 * c0**2 * k**2 * log_n  # np, from n = 10⁴ C₀² k² p log n / (p − q)² at q = 0
    mu = degree / k  # also the largest eigenvalue of the mean adjacency matrix
    edge = 2 * np.sqrt(degree / k)  # where each cluster's bulk of eigenvalues ends
    psi = 2 * edge / mu - (edge / mu) ** 2
    return bool(psi > 1 / log_n), (
        f"Take k = {k}, q = 0, C₀ = {c0}, log n = {log_n:,} and the least p that the lemma"
        f" allows. At the edge of the bulk, 2√(np/k), ψ is {psi:.2g}, above 1/log n ="
        f" {1 / log_n:.2g}; so φ is above n^(−log log n) there."
    )


if __name__ == "__main__":
    print(counterexample()[1])
