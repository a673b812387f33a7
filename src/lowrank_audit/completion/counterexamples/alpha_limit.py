"""Kim and Chung, Section 4: α = |uᵀx| tends to √λ, where one sentence has λ."""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n, eta, lam = 1000, 0.01, 4
    u = np.ones(n) / np.sqrt(n)
    x = np.random.default_rng(0).normal(0, n**-1.5, n)  # β₀ = 1/n
    for _ in range(3000):
        x = x - eta * (x @ x) * x + eta * lam * (u @ x) * u  # equation (2)
    alpha = abs(u @ x)
    return bool(abs(alpha - lam) > 1e-6), f"At λ = {lam}, α settles at {alpha:.6f}."


if __name__ == "__main__":
    print(counterexample()[1])
