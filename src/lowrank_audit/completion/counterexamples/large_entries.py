"""Kim and Chung, Lemma B.2: two steps of the proof, and the probability that they lead to.

The lemma concerns two vectors of length n. One is the start, the random first iterate of gradient
descent, whose entries are β₀/√n times independent standard normal variables Z. The other is the
true unit vector u, whose incoherence μ is n times its largest squared entry. The proof claims:

- that an entry of the start is below β₀/√n with probability at most 1/√(2π);
- that at least n/μ entries of u are as large as 1/√n;
- and so, that the start is below β₀/√n at all those entries with probability at most exp(−n/(2μ)).

The first claim is false whether it means Z < 1 or |Z| < 1, and the second is false for the u below.
"""

from math import erf

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the erratum stands, and a sentence with the numbers.

    It stands if both of the first two claims fail. The audit calls this, through
    completion/errata.py.
    """
    within = erf(0.5**0.5)  # P(|Z| < 1)
    below = (1 + within) / 2  # P(Z < 1)
    claimed = (2 * np.pi) ** -0.5  # the proof's bound on that probability

    # One squared entry of u is μ/n. The others share the rest of its unit length equally, which
    # leaves each of them just under 1/n.
    n, mu = 1000, 2
    other_squares = np.full(n - 1, (1 - mu / n) / (n - 1))
    u = np.sqrt(np.append(mu / n, other_squares))
    count = np.sum(u >= 1 / np.sqrt(n))  # the proof claims at least n/μ
    return bool(claimed < within and count < n / mu), (
        f"P(Z < 1) = {below:.3f} and P(|Z| < 1) = {within:.3f}, both above 1/√(2π) = {claimed:.3f}."
        f" So at μ = 1 all entries of the start are below β₀/√n with probability"
        f" exp(−{-np.log(below):.3f} n), not at most exp(−n/2). At n = {n} and μ = {mu}, a u with"
        f" one large entry and the others equal has {count} entry that reaches 1/√n, not {n // mu}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
