"""Kim and Chung, Corollary 3.2: the rate ρ = 1 − η/10 should be 1 − ηλ/10.

This runs Section 4's recursion, which is gradient descent itself when p = 1 and σ = 0.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n, eta, lam = 1e100, 9, 0.01
    alpha, gamma = np.sqrt(lam) * n**-1.5, np.sqrt(lam) / n  # along u and across it
    while abs(alpha**2 - lam) > 1e-9 * lam:  # until well after T2
        factor = 1 - eta * (alpha**2 + gamma**2)
        alpha, gamma = (factor + eta * lam) * alpha, factor * gamma
    allowed = 1 - eta / 10
    return bool(factor > allowed), (
        f"At λ = {lam} and η = {eta}, so that ηλ = {eta * lam:g}, with p = 1 and σ = 0, the"
        f" corollary allows ρ = {allowed:.1f}; the error across u contracts by only {factor:.2f} a"
        " step."
    )


if __name__ == "__main__":
    print(counterexample()[1])
