"""Kim and Chung, Section 4: α = |uᵀx| tends to √λ, but one sentence of the paper says λ.

Gradient descent with step size η seeks x* = √λ u, where the n × n true matrix is λuuᵀ and u is a
unit vector. It begins at a random start of norm β₀. α is the norm of the part of its iterate x
along u. The sentence claims that α tends to λ when every entry is observed without noise. This runs
that case at λ = 4, where λ and √λ differ.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the paper's mistake shows, and a sentence with the numbers.

    It shows if α settles away from λ. The audit calls this, through completion/errata.py.
    """
    n, eta, lam = 1000, 0.01, 4
    u = np.ones(n) / np.sqrt(n)
    x = np.random.default_rng(0).normal(0, n**-1.5, n)  # β₀ = 1/n
    for _ in range(3000):  # long enough to settle
        x = x - eta * (x @ x) * x + eta * lam * (u @ x) * u  # the paper's equation (2)
    alpha = abs(u @ x)
    return bool(abs(alpha - lam) > 1e-6), f"At λ = {lam}, α settles at {alpha:.6f}."


if __name__ == "__main__":
    print(counterexample()[1])
