"""Kim and Chung, Theorem 3.1: at a fixed step, T* needs log(1+ηλ) in place of ηλ.

This runs Section 4's recursion, which is gradient descent itself when p = 1 and σ = 0. Here λ = 1.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n, eta = 1e100, 0.05
    alpha, gamma = n**-1.5, 1 / n  # the start's parts along u and across it, for β₀ = 1/n
    printed = np.log(n**1.5) / eta
    norms = []
    while (square := alpha**2 + gamma**2) <= 1 - 1 / np.log(n):
        norms.append(np.sqrt(square))
        alpha, gamma = (1 - eta * square + eta) * alpha, (1 - eta * square) * gamma
    ratio = (len(norms) - 1) / printed
    limit = eta / np.log1p(eta)
    size = norms[round(1.01 * printed)]
    return bool(size < 0.5 and ratio > limit), (
        f"At n = 1e100, ηλ = {eta} and β₀ = 1/n, T2 is {ratio:.3f} times the printed leading term,"
        f" and the limit is {limit:.3f}. At 1.01 times the printed leading term the iterate has"
        f" only {size:.1g} of the length of x*."
    )


if __name__ == "__main__":
    print(counterexample()[1])
