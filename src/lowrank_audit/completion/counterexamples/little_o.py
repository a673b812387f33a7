"""Kim and Chung, Lemma B.1: a weak start has a chance of order 1/√log n, not of smaller order.

The start x₀ of gradient descent has n independent entries N(0, β₀²/n), and u is the true unit
vector, so uᵀx₀ is N(0, β₀²/n) too. We call a start weak if |uᵀx₀| is below the threshold β₀/√(n
log n). The proofs exclude weak starts, yet the theorems claim a failure probability of o(1/√log n).
A constant factor in the threshold would not help: it would multiply the probability by about the
same factor at each of the three sizes n below.
"""

from math import erf, log, sqrt


def counterexample() -> tuple[bool, str]:
    """Return whether the erratum stands, and a sentence with the numbers.

    It stands if the probability of a weak start, times √log n, does not fall as n grows. The audit
    calls this, through completion/errata.py.
    """
    # P(|uᵀx₀| < β₀/√(n log n)), times √log n
    scaled = [erf(1 / sqrt(2 * log(n))) * sqrt(log(n)) for n in (1e10, 1e100, 1e300)]
    return scaled[-1] >= scaled[0], (
        "With the threshold β₀/√(n log n), the failure probability times √log n is"
        f" {scaled[0]:.3f}, {scaled[1]:.3f} and {scaled[2]:.3f} at n = 1e10, 1e100 and 1e300: it"
        " does not tend to 0."
    )


if __name__ == "__main__":
    print(counterexample()[1])
