"""Sections 5 and 6, and their formal versions in Appendices D and E: Phases I and II."""

from lowrank_audit.audit.checks import Exact
from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.rate import GROWS, Rate
from lowrank_audit.completion.claims.common import (
    AXES,
    GROWTH,
    LOG_FREE,
    SOME_ROWS,
    samples_of,
    standing,
)

WITH_TIME = AXES | {"t": GROWS}
ONE_POWER = "The paper's logarithms include a factor t ≤ T1, which we write out."
STRONGER = "The proof allows a second power of t; the bound tested here is the stronger one."

# A gap: its column, its LaTeX, and its size before growth as an expression and as LaTeX.
_WHOLE = "beta0 / sqrt(np)", r"\frac{\beta_0}{\sqrt{np}}"
_ENTRY = "beta0 / sqrt(np * n)", r"\frac{\beta_0}{\sqrt{np}\sqrt{n}}"
GAPS = {
    "l2": ("deviation", r"\|x - \tilde x\|_2", *_WHOLE),
    "linf": ("deviation_inf", r"\|x - \tilde x\|_\infty", *_ENTRY),
    "leave-one-out": ("left_out_gap", r"\|x - x^{(l)}\|_2", *_ENTRY),
    "own-entry": ("left_out_entry", r"|(x^{(l)} - \tilde x)_l|", *_ENTRY),
}
WORDS = {
    "l2": "the ℓ₂ distance from the fully observed sequence",
    "linf": "the largest entry of the distance from the fully observed sequence",
    "leave-one-out": "the distance to a leave-one-out sequence",
    "own-entry": (
        "the l-th entry's gap between the l-th leave-one-out and the fully observed sequence"
    ),
}


def _phase_one(id: str, statement: str, formula: str, check: Rate, note: str = "") -> Claim:
    return Claim(
        id=f"completion.{id}",
        statement=statement,
        formula=formula,
        source="reconstructed",
        table="phase_one_trials",
        where="t > 0",
        check=check,
        hypotheses=samples_of("lemma-d.1") if id == "lemma-5.2" else standing,
        note=f"{LOG_FREE} {note}".strip(),
        restated_as="lemma-d.1" if id == "lemma-5.2" else "lemma-d.2",
    )


def _linear(lemma: str, part: str, note: str) -> Claim:
    column, gap, size, size_tex = GAPS[part]
    statement = f"In Phase I, {WORDS[part]} grows only linearly."
    check = Rate(column, f"t * {size}", WITH_TIME)
    return _phase_one(f"{lemma}.{part}", statement, rf"{gap} \lesssim t\,{size_tex}", check, note)


def _phase_two(part: str) -> Claim:
    column, gap, size, size_tex = GAPS[part]
    power, t1 = (2, "T_1^2") if part == "own-entry" else (1, "T_1")
    return Claim(
        id=f"completion.lemma-6.1.{part}",
        statement=f"In Phase II, the bound on {WORDS[part]} grows no faster than the signal.",
        formula=rf"{gap} \lesssim (1+\eta\lambda)^{{t - T_1}}\,{t1}\,{size_tex}",
        source="reconstructed",
        table="phase_two_trials",
        where="(T1 > 0) & (T2 > T1)",
        check=Rate(f"{column}_over_growth", size, AXES, growth=f"T1 ** {power}"),
        hypotheses=standing,
        note=" ".join(
            [LOG_FREE, *[SOME_ROWS] * ("left_out" in column), *[STRONGER] * (part == "linf")]
        ),
        restated_as="lemma-e.1",
    )


CLAIMS = [
    Claim(
        id="completion.section-2.symmetric",
        statement="The observed matrix is symmetric.",
        formula=r"M^\circ = M^{\circ\top}",
        source="stated",
        table="phase_one_trials",
        where="t == 0",
        check=Exact("asymmetry", 0.0, equal=True, scale=1.0),
        note="Part of the model; the row guards our sampler, since the bounds would not notice.",
    ),
    Claim(
        id="completion.section-5.own-entry-step",
        statement=(
            "The l-th entry of the l-th leave-one-out sequence takes the fully observed step."
        ),
        formula=(
            r"x^{(t+1,l)}_l = \left(1 - \eta\|x^{(t,l)}\|_2^2\right) x^{(t,l)}_l + \eta\,(M^\star"
            r" x^{(t,l)})_l"
        ),
        source="derived",
        table="phase_one_trials",
        where="t > 0",
        check=Exact("own_entry_residual", 0.0, equal=True, scale="beta0 / sqrt(n)"),
    ),
    _linear("lemma-5.1", "l2", ONE_POWER),
    _linear("lemma-5.1", "linf", STRONGER),
    _phase_one(
        "lemma-5.2",
        "In Phase I, the proxy leaves the fully observed sequence only linearly in t.",
        r"\|\hat x - \tilde x\|_2 \lesssim t\,\frac{\beta_0}{\sqrt{np}}",
        Rate("proxy_to_full", "t * beta0 / sqrt(np)", WITH_TIME),
    ),
    _phase_one(
        "lemma-5.3",
        "In Phase I, descent leaves the proxy by an amount of order β₀³ that grows by 1+ηλ a step.",
        r"\|x - \hat x\|_2 \lesssim (1+\eta\lambda)^t \frac{\beta_0^3}{\lambda\sqrt{np}}",
        Rate("descent_to_proxy", "beta0 ** 3 / lam / sqrt(np)", AXES, growth=GROWTH),
    ),
    _linear("lemma-5.4", "leave-one-out", SOME_ROWS),
    _phase_one(
        "lemma-5.4.own-entry",
        f"In Phase I, {WORDS['own-entry']} grows only polynomially.",
        rf"|(x^{{(l)}} - \tilde x)_l| \lesssim t^2\,{_ENTRY[1]}",
        Rate("left_out_entry", _ENTRY[0], AXES, growth="t ** 2"),
        "The proof sums a linear bound over the steps, which gives t². The gap is exactly 0 after"
        " one step, so a power of t cannot be fitted: each trial counts by its worst step. "
        + SOME_ROWS,
    ),
    _phase_one(
        "lemma-5.5",
        "In Phase I, the gap to a leave-one-out sequence is nearly orthogonal to that sequence's"
        " top eigenvector.",
        r"|u^{(l)\top}(x - x^{(l)})| \lesssim (1+\eta\lambda)^t \frac{\beta_0}{n\sqrt{np}}",
        Rate("left_out_signal", "beta0 / n / sqrt(np)", AXES, growth=GROWTH),
        SOME_ROWS,
    ),
    *map(_phase_two, GAPS),
]
