"""Mao and Zhang (arXiv:2309.15322), Lemma 4.2: its proof needs more than Lemma D.1 gives.

The noise E is the adjacency matrix of a graph on n vertices, minus its mean. Lemma D.1 covers the
powers of E up to log n. The proof of Lemma 4.2 applies that lemma to ERᵗ for t up to log n − 1,
where R = AE² + BE for two numbers A and B.

Multiply out ERᵗ as a polynomial in E, for the last t. Its degree does not depend on A and B, so
both are set to 1.

`counterexample()` returns whether the mistake shows, and a sentence with the numbers. lowrank-audit
calls it in each run, through sbm/errata.py.
"""

import numpy as np


def counterexample() -> tuple[bool, str]:
    r = 50  # log n
    e = np.polynomial.Polynomial([0, 1])
    highest = (e * (e**2 + e) ** (r - 1)).degree()
    return bool(highest > r), (
        f"At log n = {r} and t = {r - 1}, ERᵗ holds E to the power {highest}, and Lemma D.1 stops"
        f" at {r}."
    )


if __name__ == "__main__":
    print(counterexample()[1])
