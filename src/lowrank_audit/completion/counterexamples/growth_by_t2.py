"""Kim and Chung, Appendix E: (1+ηλ)^T2 is about √log n times the claimed √(λn)/β₀.

T2 comes from Section 4's recursion, with λ = 1, β₀ = 1/n and α₀ = β₀/√n.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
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
