"""The claims of Section 4 and Appendix C, on the fully observed sequence, for the audit to judge.

That sequence x̃ is descent with every entry seen and no noise. α is the norm of its part along u, β
is its whole norm, and γ is the norm of the rest. The tables come from `experiments/scalar.py` and
`experiments/searches.py`.

`Exact(left, right)` checks that left ≤ right in every row of a table, or that they are equal if
`equal` is set. `Rate(measured, bound, axes)` checks that measured ≲ bound, by fitting the exponent
of their ratio in each axis. `completion/glossary.py` explains the columns in the formulas.
A claim's `where` selects the rows that it is judged on, and its `hypotheses` give the conditions
that the paper assumes. `GOOD_START` selects the starts that are not unusually close to being
orthogonal to u.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- T2 is the step by which the iterate has come near ±x*, and ends the proof's Phase II.
- T2′ (`T2_prime`) is the last step at which ‖x̃‖² is still below λ/(64 log n).
"""

from typing import Any

import pandas as pd

from lowrank_audit.completion.claims.common import (
    GOOD_START,
    NOTE_GOOD_STARTS,
    theorem_conditions,
    theorem_conditions_in_the_limit,
)
from lowrank_audit.completion.claims.symbols import SYMBOLS
from lowrank_audit.paper import GROWS, SHRINKS, Claim, Exact, Observation, Rate, evaluate

NOTE_STARTS = "From the scalar form, with α₀ across the range that Lemma B.1 leaves it."


def _claim(name: str, statement: str, formula: str, **fields: Any) -> Claim:
    """The claim `completion.NAME`. By default its formula is one that the paper states."""
    fields.setdefault("source", "stated")
    return Claim(
        id=f"completion.{name}", statement=statement, formula=formula, symbols=SYMBOLS, **fields
    )


def _on_recursion(name: str, statement: str, formula: str = "", **fields: Any) -> Claim:
    """A claim that is tested on the recursion in α and γ, which runs at any n."""
    fields.setdefault("table", "limits_trials")
    fields.setdefault("note", NOTE_STARTS)
    return _claim(name, statement, formula, hypotheses=theorem_conditions_in_the_limit, **fields)


def _on_vectors(name: str, statement: str, formula: str = "", **fields: Any) -> Claim:
    """A claim that is tested by computing x̃ itself, a vector of length n (the paper's eq. 2)."""
    return _claim(name, statement, formula, table="fully_observed_trials", **fields)


def _near_one(expression: str, measures: str) -> Observation:
    """The check that an expression is near 1. `measures` is its name in the report."""

    def values(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(value=evaluate(expression, table))

    return Observation(values, measures, near=1)


def _lemma_c1(part: str, *, norm: str, scale: str, column: str, words: str) -> Claim:
    """Lemma C.1, on the size of x̃ up to T2′, in one norm.

    `norm` is the LaTeX of the norm's subscript, and `scale` that of a factor in the bound. `column`
    names the measurement, and `words` goes into the middle of the claim's sentence.
    """
    return _on_vectors(
        f"lemma-c.1.{part}",
        f"Up to T2′, {words} the start plus a signal that grows by 1+ηλ a step.",
        rf"\|\tilde x\|_{norm} \asymp {scale}\left(1 +"
        r" \frac{(1+\eta\lambda)^t}{\sqrt{n}}\right)\beta_0",
        source="reconstructed",
        where=GOOD_START,
        check=Rate(column, "sqrt(log(n))", {"n": GROWS, "beta0": SHRINKS}),
        hypotheses=theorem_conditions,
        note=(
            "The measured value is the worst factor between the two sides, either way; Lemma B.1"
            f" allows it √log n. {NOTE_GOOD_STARTS}"
        ),
    )


CLAIMS = [
    _on_vectors(
        "section-4.scalar-form",
        "Three numbers follow the fully observed sequence exactly.",
        r"\alpha^+ = (1 - \eta\beta^2 + \eta\lambda)\alpha, \quad \gamma^+ = (1 -"
        r" \eta\beta^2)\gamma, \quad \beta^2 = \alpha^2 + \gamma^2",
        source="derived",
        check=Exact("scalar_form_gap", 0.0, equal=True, scale=1.0),
    ),
    _on_vectors(
        "section-4.alpha-grows",
        "At first α grows by 1+ηλ a step.",
        r"\alpha_{t+1} \approx (1+\eta\lambda)\alpha_t",
        check=_near_one("alpha_growth / eta / lam", "(α₁/α₀ − 1) / ηλ"),
        hypotheses=theorem_conditions,
    ),
    _on_vectors(
        "section-4.alpha-settles",
        "Then α settles, at √λ.",
        r"\alpha_t \to \sqrt{\lambda}",
        source="derived",
        about="repair",
        check=_near_one("last_alpha / sqrt(lam)", "last α / √λ"),
        hypotheses=theorem_conditions,
    ),
    _on_recursion(
        "section-4.limit-as-printed",
        "α tends to λ.",
        where="n >= 1e10",
        check=Exact("last_alpha", "lam", equal=True, along="lam"),
        note="A misprint for √λ, which the rest of the paper has. The two agree at λ = 1.",
    ),
    _on_vectors(
        "section-4.gamma-flat",
        "Until T2′, γ hardly moves.",
        r"\gamma_t \approx \gamma_0",
        check=_near_one("gamma_kept", "γ at T2′ / γ₀"),
        hypotheses=theorem_conditions,
    ),
    _on_vectors(
        "section-4.gamma-falls",
        "At the end γ falls by 1−ηλ a step.",
        r"\gamma_{t+1} \approx (1-\eta\lambda)\gamma_t",
        check=_near_one("gamma_decay / eta / lam", "(1 − γ⁺/γ) / ηλ"),
        hypotheses=theorem_conditions,
    ),
    _on_recursion(
        "lemma-4.1",
        "From T2′, a further 6 log log n / log(1+ηλ) steps bring β² to λ(1 − 1/log n).",
        r"T_2 - T_2' \le \frac{6\log\log n}{\log(1+\eta\lambda)}",
        where="T2_prime >= 0",
        check=Exact("T2 + 1 - T2_prime", "6 * log(log(n)) / log(1 + eta_lam)", for_large_n=True),
        note=f"{NOTE_STARTS} The count includes the step that crosses the level.",
        restated_as="lemma-c.2",
    ),
    _on_vectors(
        "appendix-c.span",
        "The fully observed sequence stays in the plane of its start and u.",
        r"\tilde x^{(t)} = A^{(t)} x^{(0)} + B^{(t)} u",
        check=Exact("outside_span", 0.0, equal=True, scale=1.0),
    ),
    _on_recursion(
        "appendix-c.t2-prime",
        "T2′ is at most logarithmic in n.",
        where="T2_prime >= 0",
        check=Exact("T2_prime", "64 * log(n) / eta_lam", for_large_n=True),
    ),
    _on_recursion(
        "appendix-c.t2",
        "T2 is at most the time of growth plus Lemma 4.1's steps.",
        r"T_2 \le \frac{\log(\sqrt{\lambda n}/\beta_0) + 6\log\log n}{\log(1+\eta\lambda)}",
        where="T2 >= 0",
        check=Exact("T2", "growth_time + 6 * log(log(n)) / log(1 + eta_lam)", for_large_n=True),
    ),
    _on_recursion(
        "appendix-e.growth",
        "In the proof of Lemma E.1: by T2 the growth factor is of the order that takes the start's"
        " signal to √λ.",
        r"(1+\eta\lambda)^{T_2} \lesssim \frac{\sqrt{\lambda n}}{\beta_0}",
        where="(n >= 1e10) & (alignment_power == 0)",
        check=Rate("(1 + eta_lam) ** (T2 - growth_time)", 1.0, {"log_n": GROWS}),
        note="From the scalar form, at α₀ = β₀/√n. The exponent is that of log n.",
    ),
    _lemma_c1(
        "l2",
        norm="2",
        scale="",
        column="norm_factor",
        words="the fully observed sequence is as large as",
    ),
    _lemma_c1(
        "linf",
        norm=r"\infty",
        scale=r"\frac{1}{\sqrt{n}}",
        column="entry_factor",
        words="its largest entry is √n times smaller than",
    ),
    _on_recursion(
        "corollary-c.3.l2",
        "At T2 the fully observed sequence is near ±x* in the ℓ₂ norm.",
        source="reconstructed",
        where="n >= 100",
        check=Rate(
            "error_at_T2", "1 / sqrt(log(n))", {"log_n": GROWS}, falls_with="log_n", trivial=1.0
        ),
        note=f"{NOTE_STARTS} The range of n is wide enough to fit the power of log n itself.",
    ),
    _on_vectors(
        "corollary-c.3.linf",
        "At T2 the fully observed sequence is near ±x* in every entry.",
        source="reconstructed",
        check=Rate(
            "error_inf_at_T2",
            "1 / sqrt(log(n))",
            {"n": GROWS, "beta0": SHRINKS},
            falls_with="n",
            trivial=1.0,
        ),
        hypotheses=theorem_conditions,
    ),
]


def _searched(name: str, inequality: str) -> Claim:
    """A claim above, tested again at the worst input that the search `worst_start` found.

    `inequality` is that search's name for the claim's bound.
    """
    original = next(claim for claim in CLAIMS if claim.id == f"completion.{name}")
    return _on_recursion(
        f"{name}.searched",
        f"{original.statement.removesuffix('.')}, at the worst start found.",
        original.latex,
        table="worst_start_trials",
        where=f"inequality == '{inequality}'",
        check=Exact("left", "right"),
        note=(
            f"{NOTE_STARTS} Over n from 10³ to 10³⁰, ηλ from 0.02 to 0.1, and β₀ from n⁻² to n^−¼."
        ),
    )


CLAIMS += [
    _searched("lemma-4.1", "lemma"),
    _searched("appendix-c.t2-prime", "t2-prime"),
    _searched("appendix-c.t2", "t2"),
]
