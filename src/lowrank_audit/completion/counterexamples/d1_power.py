"""Kim and Chung, Lemma D.1: it assumes np ≳ μ⁴ log²¹n, but its proof ends with np ≳ μ⁴ log²²n.

At μ = 1 and np = log²¹n the first holds, and the second falls short by more than any constant.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n = np.array([1e50, 1e100, 1e300])
    p = np.log(n) ** 21 / n
    short = np.log(n) ** 22 / (n * p)
    return bool(np.all(p <= 1) and np.all(np.diff(short) > 0)), (
        "At μ = 1 and np = log²¹n the lemma's condition holds, while the proof's falls short by"
        f" factors of {short[0]:.0f}, {short[1]:.0f} and {short[2]:.0f} at n = 1e50, 1e100 and"
        " 1e300."
    )


if __name__ == "__main__":
    print(counterexample()[1])
