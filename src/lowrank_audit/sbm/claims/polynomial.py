"""Sections 3.1 to 4 and Appendix D: G's spectrum, the polynomial φ and the entrywise bounds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.audit.checks import Exact, Probability
from lowrank_audit.audit.claim import Claim, Source
from lowrank_audit.audit.rate import GROWS, Rate
from lowrank_audit.audit.regime import Hypothesis
from lowrank_audit.sbm.claims.common import ON_BALANCED, balanced_and, in_the_limit, needs
from lowrank_audit.sbm.claims.tools import identity

TINY = "n ** -log(log(n))"
AT_THE_EDGE = "From the k × k problem, on random partitions that are only just balanced."
BY_WEYL = (
    "No graph is drawn: each eigenvalue of G moves as far as ‖E‖ = C₀σ√n allows, at the least p"
    " that meets Lemma 3.2's bound on n. It does not hold for every n: see the erratum."
)


def _off_one(t: pd.DataFrame) -> pd.Series:
    return np.maximum(t.top_high - 1, 1 - t.top_low)


def _norm_excess(t: pd.DataFrame) -> pd.Series:
    """At most 1 exactly when Lemma 3.2's two bounds hold for every x."""
    tiny = t.eval(TINY)
    sides = [0.5 / t.top_low.clip(lower=0), t.top_high / (1.5 + tiny), t.rest / tiny]
    return pd.concat(sides, axis=1).max(axis=1)


def _for_any_c0(table: pd.DataFrame) -> list[Hypothesis]:
    """Lemma 3.2's bound on n, for a step in which C₀ stands on both sides and so cancels."""
    found = needs("polynomial")(table)
    return [replace(h, condition=replace(h.condition, hidden_constant=False)) for h in found]


def _on_graphs(
    id: str,
    statement: str,
    formula: str,
    check: Any,
    bound_on_n: str,
    source: Source = "stated",
    note: str = "",
) -> Claim:
    return Claim(
        id=f"sbm.{id}",
        statement=statement,
        formula=formula,
        source=source,
        table="polynomial_trials",
        check=check,
        hypotheses=balanced_and(bound_on_n),
        note=f"{ON_BALANCED} We round r = log n up. {note}".strip(),
    )


def _at_any_n(id: str, statement: str, formula: str, check: Exact, **more: Any) -> Claim:
    more.setdefault("hypotheses", in_the_limit("noise-norm", "polynomial"))
    more.setdefault("note", AT_THE_EDGE)
    more.setdefault("source", "stated")
    return Claim(
        id=f"sbm.{id}",
        statement=statement,
        formula=formula,
        table="limits_trials",
        check=check,
        **more,
    )


def _likely(lhs: Any, rhs: Any) -> Probability:
    return Probability(lhs, rhs, allowed=lambda t: t.n**-3.0, for_large_n=True)


CLAIMS = [
    identity(
        "theorem-3.1.shifts",
        "Each eigenvalue of G is at least that of its cluster alone.",
        r"\delta_i = \lambda_i(G) - (p - q) s_i \ge 0",
        Exact(0.0, "least_shift", scale="lambda1"),
    ),
    identity(
        "theorem-3.1.sum",
        "Those shifts add up to nq.",
        r"\sum_{i=1}^k \delta_i = nq",
        Exact("shift_sum", "nq", equal=True, scale="lambda1"),
    ),
    identity(
        "theorem-3.1.largest",
        "The largest eigenvalue is at least the mean degree of equal clusters.",
        r"\lambda_1(G) \ge nq + (p - q)\frac{n}{k}",
        Exact("nq + mu", "lambda1"),
    ),
    identity(
        "theorem-3.1.others",
        "The other eigenvalues shift little if the largest cluster is near n/k.",
        r"\sum_{i=2}^k \delta_i \le (p - q)\left(s_1 - \frac{n}{k}\right)",
        Exact("later_shifts", "later_shifts_bound", scale="lambda1"),
    ),
    _on_graphs(
        "claim-3.1.top",
        "φ is near 1 on the k largest eigenvalues of the graph.",
        r"|\varphi(\hat\lambda_i) - 1| < \tfrac{1}{2},\quad i \le k",
        _likely(_off_one, 0.5),
        "polynomial",
    ),
    _on_graphs(
        "claim-3.1.rest",
        "φ is tiny on all the other eigenvalues of the graph.",
        r"|\varphi(\hat\lambda_i)| < n^{-\log\log n},\quad i > k",
        _likely("rest", TINY),
        "polynomial",
    ),
    _at_any_n(
        "claim-3.1.mean",
        "φ is near 1 on the k eigenvalues of G.",
        r"|\varphi(\lambda_i) - 1| < \tfrac{1}{2},\quad i \le k",
        Exact(_off_one, 0.5),
    ),
    _at_any_n(
        "claim-3.1.at-the-bound",
        "Up to the largest n tried, both bounds on φ hold where Lemma 3.2's bound on n only just"
        " does.",
        r"\|E\|_2 \le C_0\sigma\sqrt{n} \Rightarrow |\varphi(\hat\lambda_i) - 1| < \tfrac{1}{2},\ "
        r"|\varphi(\hat\lambda_j)| < n^{-\log\log n},\quad i \le k < j",
        # r-th roots, since n^(−log log n) underflows.
        Exact(
            lambda t: np.maximum(
                2 * t.worst_top, t.eval("worst_rest_psi * log(n) ** (log(n) / r)")
            ),
            1.0,
        ),
        where="possible",
        hypotheses=needs("polynomial"),
        note=BY_WEYL,
    ),
    _at_any_n(
        "claim-3.1.proof-step",
        "In the proof: Lemma 3.2's bound on n and the bound on ‖E‖ keep ψ small on the bulk.",
        r"|t| \le C_0\sigma\sqrt{n} \Rightarrow |\psi(t)| < \frac{1}{4\log n}",
        Exact("worst_rest_psi", "1 / (4 * log(n))"),
        source="derived",
        where="possible",
        hypotheses=_for_any_c0,
        note="At the least p that meets that bound. C₀ cancels, so its value does not matter.",
    ),
    _on_graphs(
        "lemma-3.2.graph",
        "φ(Ĝ) changes every vector's length about as the projection does.",
        r"\tfrac{1}{2}\|Px\| \le \|\varphi(\hat G)x\| \le \tfrac{3}{2}\|Px\| +"
        r" \frac{\|x\|}{n^{\log\log n}}",
        _likely(_norm_excess, 1.0),
        "polynomial",
        note="For all x at once: the worst is an eigenvector.",
    ),
    _at_any_n(
        "lemma-3.2.mean",
        "φ(G) changes every vector's length about as the projection on G's range does.",
        r"\tfrac{1}{2}\|P_G x\| \le \|\varphi(G)x\| \le \tfrac{3}{2}\|P_G x\|",
        Exact(lambda t: np.maximum(0.5 / t.top_low.clip(lower=0), t.top_high / 1.5), 1.0),
    ),
    _on_graphs(
        "lemma-3.3",
        "φ(Ĝ) and φ(G) do nearly the same to each column of noise.",
        r"\|(\varphi(\hat G) - \varphi(G))E_u\| \le 7\cdot 10^6\left(\sqrt{kp}\,\log^2 n +"
        r" \frac{1}{\log n}\right)",
        Probability(
            "e_phi_gap",
            "7e6 * (sqrt(k * p) * log(n) ** 2 + 1 / log(n))",
            allowed=lambda t: t.n**-2.0,
            hidden_constant=True,
        ),
        "entrywise",
        "derived",
        "The constant that the data need is 7·10⁶ times the worst ratio.",
    ),
    _on_graphs(
        "lemma-4.1",
        "Every row of EF is short.",
        r"\|EF\|_{2\to\infty} \le 10\left(\sqrt{kp\log n} + \sqrt{\log n}\right)",
        Probability(
            "ef", "10 * (sqrt(k * p * log(n)) + sqrt(log(n)))", allowed=lambda t: 2 * t.n**-2.0
        ),
        "entrywise",
        "derived",
    ),
    _on_graphs(
        "lemma-4.2",
        "Every row of EM′ is short, where M′ has the terms of φ(Ĝ) − φ(G) that start with D.",
        r"\|EM'\|_{2\to\infty} \le 6\cdot 10^6\sqrt{kp}\,\log^2 n,\quad M' = \sum_{t=1}^{r-1} D^t F"
        r" \hat F^{r-1-t}",
        Rate("e_m_prime", "sqrt(k * p) * log(n) ** 2", {"n": GROWS}),
        "entrywise",
        "reconstructed",
        "The bound is the paper's and M′ is ours. The hidden constant stands for 6·10⁶.",
    ),
    _at_any_n(
        "claim-d.1.inside",
        "Inside a cluster, the entries of F = ψ(G) are of order k/n and not negative.",
        r"0 \le F_{uv} \le \frac{5k}{n}",
        Exact(lambda t: t.f_inside_high.where(t.f_inside_low >= 0, np.inf), "5 * k / n"),
        hypotheses=in_the_limit("entrywise"),
    ),
    _at_any_n(
        "claim-d.1.across",
        "Across clusters, the entries of F are of order 1/n.",
        r"|F_{uv}| \le \frac{10}{n}",
        Exact("f_across", "10 / n"),
        hypotheses=in_the_limit("entrywise"),
    ),
]
