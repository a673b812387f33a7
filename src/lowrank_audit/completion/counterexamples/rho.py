"""Kim and Chung, Corollary 3.2: the rate ρ = 1 − η/10 should be 1 − ηλ/10.

Gradient descent with step size η seeks x* = √λ u, where the n × n true matrix is λuuᵀ and u is a
unit vector. It begins at a random start of norm β₀. The corollary claims that, once it is near ±x*,
its error shrinks by the factor ρ at each step.

With every entry observed and no noise, Section 4 follows descent with two numbers: α, the norm of
the iterate's part along u, and γ, the norm of the rest. In the sentence below, p is the share of
entries observed and σ is the size of the noise.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the erratum stands, and a sentence with the numbers.

    It stands if γ shrinks more slowly than ρ allows. The audit calls this, through
    completion/errata.py.
    """
    # Descent depends on η only through ηλ, so a small λ with a large η exposes the missing factor.
    n, eta, lam = 1e100, 9, 0.01
    # The start has the norm β₀ = √λ/n. A random start has about 1/√n of its norm along u.
    alpha, gamma = np.sqrt(lam) * n**-1.5, np.sqrt(lam) / n  # along u and across it
    while abs(alpha**2 - lam) > 1e-9 * lam:  # until α has settled at √λ
        factor = 1 - eta * (alpha**2 + gamma**2)  # γ is multiplied by this factor in this step
        alpha, gamma = (factor + eta * lam) * alpha, factor * gamma
    allowed = 1 - eta / 10
    return bool(factor > allowed), (
        f"At λ = {lam} and η = {eta}, so that ηλ = {eta * lam:g}, with p = 1 and σ = 0, the"
        f" corollary allows ρ = {allowed:.1f}; the error across u contracts by only {factor:.2f} a"
        " step."
    )


if __name__ == "__main__":
    print(counterexample()[1])
