"""Mao and Zhang (arXiv:2309.15322), Lemma D.1: log n events of chance n⁻² are not O(n⁻²) together.

This shows only that the stated probabilities do not imply the stated total. The true probabilities
of the paper's events may be far smaller.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n = np.array([1e10, 1e50, 1e100])
    events = np.floor(np.log(n))  # one for each η ≤ log n
    any_fails = -np.expm1(events * np.log1p(-(n**-2.0)))  # if they are independent
    ratios = any_fails * n**2
    found = ", ".join(f"{ratio:.0f} at n = {size:g}" for ratio, size in zip(ratios, n, strict=True))
    return bool((ratios > np.log(n) / 2).all()), (
        "If log n independent events each fail with probability n⁻², the chance that one of them"
        f" fails is n⁻² times {found}. No constant covers that."
    )


if __name__ == "__main__":
    print(counterexample()[1])
