"""Kim and Chung, Lemma D.1: it assumes np ≳ μ⁴ log²¹n, but its proof ends with np ≳ μ⁴ log²²n.

n is the size of the matrix, p the probability that an entry is observed, and μ ≥ 1 the incoherence
of the true vector. At μ = 1 and np = log²¹n the lemma's condition holds, and the proof's falls
short by more than any constant.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    """Return whether the erratum stands, and a sentence with the numbers.

    It stands if p is a valid probability at each n, and the shortfall grows with n. The audit calls
    this, through completion/errata.py.
    """
    n = np.array([1e50, 1e100, 1e300])
    p = np.log(n) ** 21 / n
    shortfall = np.log(n) ** 22 / (n * p)
    return bool(np.all(p <= 1) and np.all(np.diff(shortfall) > 0)), (
        "At μ = 1 and np = log²¹n the lemma's condition holds, while the proof's falls short by"
        f" factors of {shortfall[0]:.0f}, {shortfall[1]:.0f} and {shortfall[2]:.0f} at n = 1e50,"
        " 1e100 and 1e300."
    )


if __name__ == "__main__":
    print(counterexample()[1])
