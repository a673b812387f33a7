"""Kim and Chung, Section 3: the time grows as log(1/β₀), not as 1/β₀.

Gradient descent with step size η seeks x* = √λ u, where the n × n true matrix is λuuᵀ and u is a
unit vector. It begins at a random start of norm β₀. A remark claims that the time to converge is
inversely proportional to β₀.

With every entry observed and no noise, Section 4 follows descent with two numbers: α, the norm of
the iterate's part along u, and γ, the norm of the rest. The time is T2, the last step with
α² + γ² ≤ λ(1 − 1/log n). Here λ = 1, and α begins at its typical value β₀/√n.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the paper's mistake shows, and a sentence with the numbers.

    By the claim, a start ten times smaller takes ten times as long. The mistake shows if it takes
    less than five times as long. The audit calls this, through completion/errata.py.
    """
    n, eta = 5000, 0.05
    times = []
    for beta0 in (1 / n, 0.1 / n):
        alpha, gamma = beta0 / np.sqrt(n), beta0
        t2 = -1
        while (square := alpha**2 + gamma**2) <= 1 - 1 / np.log(n):
            # This is one step of descent, x ← x − η(‖x‖² x − uuᵀx), along u and orthogonal to u.
            alpha, gamma = (1 - eta * square + eta) * alpha, (1 - eta * square) * gamma
            t2 += 1
        times.append(t2)
    return times[1] < 5 * times[0], (
        f"At n = {n} and ηλ = {eta}, a start ten times smaller than 1/n takes T2 from {times[0]} to"
        f" {times[1]}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
