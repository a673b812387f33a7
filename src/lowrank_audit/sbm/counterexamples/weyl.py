"""Mao and Zhang (arXiv:2309.15322), Proposition 2.2: Weyl's inequality needs symmetric matrices.

The proposition claims, for all square matrices A and E, that adding E to A moves no eigenvalue by
more than the spectral norm ‖E‖. Here neither is symmetric, and the largest eigenvalue moves ten
times that far. Every eigenvalue is real, before and after.

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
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
