"""Slips in the paper, each with a counterexample that runs."""

import math

import numpy as np

from lowrank_audit.audit.claim import Counterexample, Erratum
from lowrank_audit.sbm import theory


def _weyl() -> Counterexample:
    a, e = np.array([[0, 1], [0, 0]]), np.array([[0, 0], [0.01, 0]])
    before, after = (np.linalg.eigvals(m).real.max() for m in (a, a + e))
    size = np.linalg.norm(e, 2)
    return Counterexample(
        after - before > size,
        f"With A = {a.tolist()} and E = {e.tolist()}, the largest eigenvalue moves by"
        f" {after - before:.2g}, and ‖E‖ = {size:.2g}.",
    )


def _log_squared() -> Counterexample:
    n, k, p, q = 1e8, 2, 0.1, 0.0
    (bound_on_n,) = (c for c in theory.conditions(n, k, p, q) if c.statement == "lemma-3.2")
    mu = theory.mu(n, k, p, q)
    wanted = 100 * theory.C0 * math.sqrt(theory.variance(p, q) * n) * math.log(n)
    return Counterexample(
        bound_on_n.met and mu < wanted,
        f"At n = {n:g}, k = {k}, p = {p}, q = {q:g} and C₀ = {theory.C0:g}, the bound on n holds"
        f" with a margin of {bound_on_n.margin:.2f}, but μ = {mu:.3g} is under the {wanted:.3g}"
        " that the proof takes from it.",
    )


ERRATA = [
    Erratum(
        id="sbm.weyl",
        claims=("sbm.proposition-2.2.as-printed",),
        title="Weyl's inequality needs symmetric matrices",
        problem="Proposition 2.2 is stated for all square matrices.",
        counterexample=_weyl,
        repair="Ask that A and E be symmetric.",
        main_result="It survives: the paper applies the inequality only to G and E, which are.",
    ),
    Erratum(
        id="sbm.log-squared",
        claims=("sbm.claim-3.1.proof-step",),
        title="Lemma 3.2 assumes log n where its proof needs log²n",
        problem=(
            "The lemma's bound on n keeps ‖E‖/μ under 1/(100√log n). The proof of Claim 3.1 reads"
            " it as 1/(100 log n), and needs a bound of that order, since φ is a power log n of ψ."
            " The constant 100 hides the difference at every size that this audit tries."
        ),
        counterexample=_log_squared,
        repair="Assume n ≥ 10⁴ C₀² k² p log²n / (p − q)² in Lemma 3.2.",
        main_result="It survives: Theorem 1.1 assumes log¹²n, which covers the repair.",
    ),
]
