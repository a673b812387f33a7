"""Kim and Chung, Appendix E: (1+ηλ)^T2 is about √log n times the claimed √(λn)/β₀.

Gradient descent with step size η seeks x* = √λ u, where the n × n true matrix is λuuᵀ and u is a
unit vector. It begins at a random start of norm β₀. With every entry observed and no noise,
Section 4 follows descent with two numbers: α, the norm of the iterate's part along u, and γ, the
norm of the rest. T2 is the last step with α² + γ² ≤ λ(1 − 1/log n). The appendix claims that
(1+ηλ)^T2 is at most a constant times √(λn)/β₀.

Here λ = 1 and β₀ = 1/n, and α begins at its typical value β₀/√n.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the erratum stands, and a sentence with the numbers.

    It stands if the ratio of the claim's two sides more than doubles from the least n to the
    largest. A ratio that grows as √log n rises by √10 over that range, whereas the claim says that
    it stays bounded. The audit calls this, through completion/errata.py.
    """
    eta = 0.05
    ratios = []
    for n in (1e10, 1e50, 1e100):
        alpha, gamma = n**-1.5, 1 / n
        t2 = -1
        while (square := alpha**2 + gamma**2) <= 1 - 1 / np.log(n):
            alpha, gamma = (1 - eta * square + eta) * alpha, (1 - eta * square) * gamma
            t2 += 1
        ratios.append((1 + eta) ** t2 / n**1.5)
    return bool(ratios[2] > 2 * ratios[0]), (
        f"At ηλ = {eta} and β₀ = 1/n, the left side over the right is {ratios[0]:.1f},"
        f" {ratios[1]:.1f} and {ratios[2]:.1f} at n = 1e10, 1e50 and 1e100, nearly as √log n."
    )


if __name__ == "__main__":
    print(counterexample()[1])
