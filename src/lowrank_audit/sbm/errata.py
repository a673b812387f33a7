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
    """Two separate clusters at the least p allowed. Only np matters, so n can be any size."""
    log_n, k = 20_000, 2
    degree = 1e4 * (theory.C0 * k) ** 2 * log_n
    bulk_edge, mu = 2 * math.sqrt(degree / k), degree / k
    psi = float(theory.Polynomial(mu, mu, log_n).psi(bulk_edge))
    return Counterexample(
        psi > 1 / log_n,
        f"Take k = {k}, q = 0, C₀ = {theory.C0:g}, log n = {log_n:,} and the least p that the lemma"
        f" allows. At the edge of the bulk, 2√(np/k), ψ is {psi:.2g}, above 1/log n ="
        f" {1 / log_n:.2g}; so φ is above n^(−log log n) there.",
    )


def _sketch() -> Counterexample:
    n, k, p, q = 1e200, 10**56, 1e-50, 0.0
    margin = min(c.margin for c in theory.conditions(n, k, p, q) if c.statement == "theorem-1.1")
    delta = theory.delta(n, k, p, q)
    return Counterexample(
        margin > 1 and math.sqrt(k) > delta,
        f"At n = {n:g}, k = {k:.0e}, p = {p:g} and q = 0, Theorem 1.1's conditions hold with a"
        f" margin of {margin:.0e}, but √k = {math.sqrt(k):.0e} and Δ = {delta:.0e}.",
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
        claims=("sbm.claim-3.1.proof-step", "sbm.claim-3.1.at-the-bound"),
        title="Lemma 3.2 assumes log n where its proof needs log²n",
        problem=(
            "The lemma's bound on n keeps ‖E‖/μ under 1/(100√log n), but Claim 3.1 needs it to be"
            " of order 1/log n. The constant 100 hides the gap until n is astronomical: the proof's"
            " step gives way near n = 1e68, and the claim itself far later."
        ),
        counterexample=_log_squared,
        repair="Assume n ≥ 10⁴ C₀² k² p log²n / (p − q)² in Lemma 3.2.",
        main_result="It survives: Theorem 1.1 assumes log¹²n, which covers the repair.",
    ),
    Erratum(
        id="sbm.sketch",
        claims=("sbm.section-1.4.deviation",),
        title="The outline drops a factor σ",
        problem=(
            "Section 1.4 bounds the deviation by a multiple of √k and calls that small beside Δ. In"
            " sparse graphs with many clusters it is not."
        ),
        counterexample=_sketch,
        repair="Bound it by a multiple of σ√k, as Lemma 3.1 does.",
        main_result="It survives: the full proof keeps the factor.",
    ),
]
