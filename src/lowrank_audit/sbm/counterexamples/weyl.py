"""Mao and Zhang (arXiv:2309.15322), Proposition 2.2: Weyl's inequality needs symmetric matrices.

It is stated for all square A and E. Here every eigenvalue is real, before and after.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    a, e = np.array([[0, 1], [0, 0]]), np.array([[0, 0], [0.01, 0]])
    before, after = (np.linalg.eigvals(m).real.max() for m in (a, a + e))
    size = np.linalg.norm(e, 2)
    return bool(after - before > size), (
        f"With A = {a.tolist()} and E = {e.tolist()}, the largest eigenvalue moves by"
        f" {after - before:.2g}, and ‖E‖ = {size:.2g}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
