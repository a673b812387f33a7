"""Kim and Chung, Lemma B.1: a weak start has a chance of order 1/√log n, not of smaller order.

uᵀx₀ is N(0, β₀²/n). Any other constant in the threshold scales the three numbers alike.
"""

from math import erf, log, sqrt


def counterexample() -> tuple[bool, str]:
    # P(|uᵀx₀| < β₀/√(n log n)), times √log n
    scaled = [erf(1 / sqrt(2 * log(n))) * sqrt(log(n)) for n in (1e10, 1e100, 1e300)]
    return scaled[-1] >= scaled[0], (
        "With the threshold β₀/√(n log n), the failure probability times √log n is"
        f" {scaled[0]:.3f}, {scaled[1]:.3f} and {scaled[2]:.3f} at n = 1e10, 1e100 and 1e300: it"
        " does not tend to 0."
    )


if __name__ == "__main__":
    print(counterexample()[1])
