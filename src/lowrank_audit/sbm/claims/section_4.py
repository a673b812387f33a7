"""Lemma 3.3 and its proof, in Section 4 and Appendix D: the entrywise bounds.

Their explicit constants are so large that on graphs of our size the bounds are above the trivial
ones. So each lemma has a row for its bound as stated, and one for its exponents alone.
"""

from typing import Any

import numpy as np

from lowrank_audit.paper import GROWS, SHRINKS, Claim, Exact, Probability, Rate
from lowrank_audit.sbm.claims.common import (
    AT_FIXED_SIGNAL,
    ON_BALANCED,
    balanced_and,
    claim,
    in_the_limit,
    needs,
    with_p,
)
from lowrank_audit.sbm.claims.polynomial import at_any_n

LEMMA_33 = "sqrt(k * p) * log(n)**2 + 1 / log(n)"
LEMMA_41 = "sqrt(k * p * log(n)) + sqrt(log(n))"
LEMMA_42 = "sqrt(k * p) * log(n)**2"
OUR_M_PRIME = "The bound is the paper's. We take M′ = Σ Dᵗ F F̂^(r−1−t), over t from 1 to r − 1."

_HYPOTHESES = balanced_and("entrywise")
_ALONG_THE_HYPOTHESIS = {"n": GROWS, "k": GROWS, "signal": GROWS}


def _on_graphs(id: str, statement: str, check: Any, note: str = "", **more: Any) -> Claim:
    note = f"{ON_BALANCED} We round r = log n up. {note}".strip()
    return claim(
        id, statement, "polynomial_trials", check, hypotheses=_HYPOTHESES, note=note, **more
    )


CLAIMS = [
    _on_graphs(
        "lemma-3.3",
        "φ(Ĝ) and φ(G) do nearly the same to each column of noise.",
        Probability(
            "e_phi_gap",
            f"7e6 * ({LEMMA_33})",
            "n**-2",
            hidden_constant=True,
            trivial="e_rows * (f_hat_norm**r + f_norm**r)",
        ),
        source="derived",
    ),
    claim(
        "lemma-3.3.exponents",
        "That difference grows no faster than the lemma's bound.",
        "entrywise_trials",
        Rate("e_phi_gap", LEMMA_33, _ALONG_THE_HYPOTHESIS),
        source="derived",
        hypotheses=_HYPOTHESES,
        note=f"The hidden constant stands for 7·10⁶. {AT_FIXED_SIGNAL}",
    ),
    _on_graphs(
        "section-4.d-norm",
        "D = ψ(Ĝ) − ψ(G) is small when the noise is.",
        Exact("d_norm", "4 * noise_norm / mu", trivial="f_norm + f_hat_norm"),
    ),
    at_any_n(
        "section-4.f-norm",
        "F = ψ(G) has a norm barely above 1.",
        "f_norm - 1",
        "1 / (4 * log(n))",
        hypotheses=in_the_limit("entrywise"),
    ),
    at_any_n(
        "section-4.f-hat-norm",
        "So has F̂ = ψ(Ĝ).",
        "entrywise_worst_psi - 1",
        "1 / (4 * log(n))",
        where="entrywise_possible",
        hypotheses=with_p("entrywise_p", needs("entrywise")),
        note=(
            "No graph is drawn: each eigenvalue of G moves as far as ‖E‖ = C₀σ√n allows, at the"
            " least p that meets Lemma 3.3's bound on n."
        ),
    ),
    _on_graphs(
        "section-4.equation-4",
        "Equation (4): the rows of EM are short, where M has the terms that start with F.",
        Exact("e_m", "4 * log(n) * ef * d_norm", trivial="2 * e_rows"),
        "Our copy lacks the display. This is the chain that the text gives: under log n terms, with"
        " a factor 2 for the powers of F and another for those of F̂. It takes the measured ‖D‖,"
        " since the paper's ‖D‖ < 1/log³n needs a far larger n.",
        source="reconstructed",
    ),
    _on_graphs(
        "section-4.equation-5",
        "Equation (5): the rows of EDʳ are short.",
        Exact("e_d_power", "e_rows * d_norm**r", scale="e_rows"),
        "Our copy lacks the display. This is the step that the text gives, with the measured ‖D‖.",
        source="reconstructed",
    ),
    _on_graphs(
        "lemma-4.1",
        "Every row of EF is short.",
        Probability("ef", f"10 * ({LEMMA_41})", "2 * n**-2", trivial="e_rows * f_norm"),
        source="derived",
    ),
    claim(
        "lemma-4.1.exponents",
        "The longest row of EF grows no faster than the lemma's bound.",
        "ef_rows_trials",
        Rate("ef", LEMMA_41, {"n": GROWS, "k": GROWS, "p": SHRINKS}),
        source="derived",
        hypotheses=_HYPOTHESES,
        note=f"The hidden constant stands for 10. {ON_BALANCED}",
    ),
    claim(
        "lemma-4.1.computed",
        "At sizes too large to simulate, the bound holds with the probability claimed.",
        "ef_tail",
        Exact(
            "ef_bound",
            f"10 * ({LEMMA_41})",
            kind="probability",
            trivial="sqrt(n * p * (1 - p))",
            deterministic=True,
        ),
        source="derived",
        hypotheses=in_the_limit("entrywise"),
        note=(
            "No graph is drawn. At p = 1/2, the computed ‖F‖ and Bernstein's inequality give a"
            " level that the left side exceeds with probability at most 2n⁻². That level is what"
            " is compared with the bound."
        ),
    ),
    _on_graphs(
        "lemma-4.2",
        "Every row of EM′ is short, where M′ has the terms of φ(Ĝ) − φ(G) that start with D.",
        Probability(
            "e_m_prime",
            f"6e6 * {LEMMA_42}",
            "n**-2",
            hidden_constant=True,
            trivial="e_rows * r * max(d_norm, f_norm, f_hat_norm)**r",
        ),
        OUR_M_PRIME,
        source="reconstructed",
    ),
    claim(
        "lemma-4.2.exponents",
        "The longest row of EM′ grows no faster than the lemma's bound.",
        "entrywise_trials",
        Rate("e_m_prime", LEMMA_42, _ALONG_THE_HYPOTHESIS),
        source="reconstructed",
        hypotheses=_HYPOTHESES,
        note=f"{OUR_M_PRIME} The hidden constant stands for 6·10⁶. {AT_FIXED_SIGNAL}",
    ),
    at_any_n(
        "claim-d.1.inside",
        "Inside a cluster, the entries of F = ψ(G) are of order k/n and not negative.",
        lambda t: t.f_inside_high.where(t.f_inside_low >= 0, np.inf),
        "5 * k / n",
        formula=r"0 \le F_{uv} \le \frac{5k}{n}",
        hypotheses=in_the_limit("entrywise"),
    ),
    at_any_n(
        "claim-d.1.across",
        "Across clusters, the entries of F are of order 1/n.",
        "f_across",
        "10 / n",
        hypotheses=in_the_limit("entrywise"),
    ),
]
