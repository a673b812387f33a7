"""Kim and Chung, Lemma B.2: two steps of the proof, and the probability that they lead to."""

from math import erf

import numpy as np


def counterexample() -> tuple[bool, str]:
    within = erf(0.5**0.5)  # P(|Z| < 1)
    below = (1 + within) / 2  # P(Z < 1)
    claimed = (2 * np.pi) ** -0.5
    n, mu = 1000, 2
    u = np.sqrt(np.append(mu / n, np.full(n - 1, (1 - mu / n) / (n - 1))))
    count = np.sum(u >= 1 / np.sqrt(n))
    return bool(claimed < within and count < n / mu), (
        f"P(Z < 1) = {below:.3f} and P(|Z| < 1) = {within:.3f}, both above 1/√(2π) = {claimed:.3f}."
        f" So at μ = 1 all entries of the start are below β₀/√n with probability"
        f" exp(−{-np.log(below):.3f} n), not at most exp(−n/2). At n = {n} and μ = {mu}, a u with"
        f" one large entry and the others equal has {count} entry that reaches 1/√n, not {n // mu}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
