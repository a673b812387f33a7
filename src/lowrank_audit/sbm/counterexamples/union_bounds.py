"""Mao and Zhang (arXiv:2309.15322), Lemma D.1: log n events of chance n⁻² are not O(n⁻²) together.

Lemma D.1 bounds the η-th power of a random n × n matrix, for each η ≤ log n. Each bound is stated
to fail with probability O(n⁻²), and the lemma claims the same probability for all of them at once.

This shows only that the stated probabilities do not imply the stated total. The true probabilities
of the paper's events may be far smaller.

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    n = np.array([1e10, 1e50, 1e100])
    events = np.floor(np.log(n))  # one for each η ≤ log n
    # This is 1 − (1 − n⁻²)^events, the chance that one of so many independent events fails.
    any_fails = -np.expm1(events * np.log1p(-(n**-2.0)))
    ratios = any_fails * n**2
    pairs = zip(ratios, n, strict=True)
    factors = ", ".join(f"{ratio:.0f} at n = {size:g}" for ratio, size in pairs)
    return bool((ratios > np.log(n) / 2).all()), (
        "If log n independent events each fail with probability n⁻², the chance that one of them"
        f" fails is n⁻² times {factors}. No constant covers that."
    )


if __name__ == "__main__":
    print(counterexample()[1])
