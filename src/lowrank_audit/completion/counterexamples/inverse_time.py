"""Kim and Chung, Section 3: the time grows as log(1/β₀), not as 1/β₀.

T2 comes from Section 4's recursion, with λ = 1 and α₀ = β₀/√n.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n, eta = 5000, 0.05
    times = []
    for beta0 in (1 / n, 0.1 / n):
        alpha, gamma = beta0 / np.sqrt(n), beta0
        t2 = -1
        while (square := alpha**2 + gamma**2) <= 1 - 1 / np.log(n):
            alpha, gamma = (1 - eta * square + eta) * alpha, (1 - eta * square) * gamma
            t2 += 1
        times.append(t2)
    return times[1] < 5 * times[0], (
        f"At n = {n} and ηλ = {eta}, a start ten times smaller than 1/n takes T2 from {times[0]} to"
        f" {times[1]}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
