"""Kim and Chung, Theorem 3.1: at a fixed step size, T* needs log(1+ηλ) in place of ηλ.

Gradient descent with step size η seeks x* = √λ u, where the n × n true matrix is λuuᵀ and u is a
unit vector. It begins at a random start of norm β₀. The theorem claims that it is near ±x* after
T* = (1 + o(1)) log(√(λn)/β₀)/(ηλ) steps.

With every entry observed and no noise, Section 4 follows descent with two numbers: α, the norm of
the iterate's part along u, and γ, the norm of the rest. T2 is the last step with
α² + γ² ≤ λ(1 − 1/log n), when the iterate has nearly reached the length of x*. While the iterate is
short, α grows by the factor 1 + ηλ in each step, which is less than the exp(ηλ) that T* assumes.
Here λ = 1.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the erratum stands, and a sentence with the numbers.

    It stands if the iterate is still far shorter than x* at 1.01 times the printed T*, and T2
    exceeds that T* by more than the factor ηλ/log(1+ηλ), to which their ratio tends as n grows. The
    audit calls this, through completion/errata.py.
    """
    n, eta = 1e100, 0.05
    alpha, gamma = n**-1.5, 1 / n  # the start's parts along u and across it, for β₀ = 1/n
    printed = np.log(n**1.5) / eta  # the leading term of T*
    norms = []
    while (square := alpha**2 + gamma**2) <= 1 - 1 / np.log(n):
        norms.append(np.sqrt(square))
        alpha, gamma = (1 - eta * square + eta) * alpha, (1 - eta * square) * gamma
    ratio = (len(norms) - 1) / printed  # T2 over that term
    limit = eta / np.log1p(eta)
    size = norms[round(1.01 * printed)]
    return bool(size < 0.5 and ratio > limit), (
        f"At n = 1e100, ηλ = {eta} and β₀ = 1/n, T2 is {ratio:.3f} times the printed leading term,"
        f" and the limit is {limit:.3f}. At 1.01 times the printed leading term the iterate has"
        f" only {size:.1g} of the length of x*."
    )


if __name__ == "__main__":
    print(counterexample()[1])
