"""Section 3 and Appendix F: the main results."""

import numpy as np

from lowrank_audit.audit.checks import Exact, Probability
from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.rate import EITHER, GROWS, Rate
from lowrank_audit.completion.claims.common import (
    AXES,
    GOOD_START,
    GOOD_STARTS_ONLY,
    SOME_ROWS,
    for_a_fixed_start,
    standing,
    standing_in_the_limit,
)

SMALL = "1 / sqrt(log(n))"
FIXED_NP = (
    "These runs raise n at a fixed np, where the sampling noise has ever more steps to grow in; the"
    " theorem raises np with n."
)
NOISE_AXES = {"n": GROWS, "np": GROWS, "n_sigma": EITHER}


def _small(id: str, statement: str, size: str, scale: str, column: str, note: str = "") -> Claim:
    """A relative error of at most a constant over √log n."""
    return Claim(
        id=f"completion.{id}",
        statement=statement,
        formula=rf"{size} \lesssim \frac{{{scale}}}{{\sqrt{{\log n}}}}",
        source="reconstructed",
        table="phase_two_trials",
        where=GOOD_START,
        check=Rate(column, SMALL, AXES, falls_with="np"),
        hypotheses=standing,
        note=f"{GOOD_STARTS_ONLY} The row theorem-3.1.probability counts all. {note}".strip(),
    )


CLAIMS = [
    _small(
        "theorem-3.1.l2",
        "At T2, descent is near ±x* in the ℓ₂ norm.",
        r"\|x \pm x^\star\|_2",
        r"\|x^\star\|_2",
        "error",
    ),
    _small(
        "theorem-3.1.linf",
        "At T2, descent is near ±x* in every entry.",
        r"\|x \pm x^\star\|_\infty",
        r"\|x^\star\|_\infty",
        "error_inf",
    ),
    _small(
        "theorem-3.1.leave-one-out",
        "At T2, each leave-one-out sequence is near descent.",
        r"\max_l \|x - x^{(l)}\|_2",
        r"\|x^\star\|_\infty",
        "left_out_error",
        SOME_ROWS,
    ),
    _small(
        "theorem-3.1.own-entry",
        "At T2, the l-th leave-one-out sequence has its l-th entry nearly right.",
        r"\max_l |(x^{(l)} \pm x^\star)_l|",
        r"\|x^\star\|_\infty",
        "left_out_entry_error",
        "Row l is fully observed in that sequence, so this error need not fall with np."
        f" {SOME_ROWS}",
    ),
    Claim(
        id="completion.theorem-3.1.probability",
        statement="The ℓ₂ bound at T2 fails less often than once in √log n runs.",
        formula=(
            r"\Pr\left[\|x \pm x^\star\|_2 > \frac{\|x^\star\|_2}{\sqrt{\log n}}\right] ="
            r" o\left(\frac{1}{\sqrt{\log n}}\right)"
        ),
        source="reconstructed",
        table="phase_two_trials",
        check=Probability("error", SMALL, allowed=SMALL, hidden_constant=True),
        hypotheses=standing,
        note="Both hidden constants are set to 1. No finite n can tell o(·) from O(·).",
    ),
    Claim(
        id="completion.theorem-3.1.time",
        statement=(
            "At a fixed step size, the time to reach the local region has the printed leading term."
        ),
        formula=r"T_2 = (1 + o(1)) \frac{1}{\eta\lambda} \log\frac{\sqrt{\lambda n}}{\beta_0}",
        source="stated",
        table="limits_trials",
        where="n >= 1e10",
        check=Exact("eta_lam / log(fastest_growth)", 1.0, along="eta_lam"),
        hypotheses=standing_in_the_limit,
        note=(
            "The left side is a floor under the limit of T2 over the printed leading term: ηλ over"
            " the log of the most that α grows in any step. The formula is right if η also tends to"
            " 0; time-repaired has the one for a fixed η."
        ),
    ),
    Claim(
        id="completion.theorem-3.1.time-repaired",
        statement=(
            "With log(1+ηλ) in place of ηλ, as in Section 6, the time is right up to O(log log n)"
            " steps."
        ),
        formula=r"T_2 = \frac{\log(\sqrt{\lambda n}/\beta_0)}{\log(1+\eta\lambda)} + O(\log\log n)",
        source="stated",
        table="limits_trials",
        where="n >= 100",
        check=Rate(
            lambda t: (t.T2 - t.growth_time).abs() + 1,
            "log(log(n))",
            {"log_n": GROWS},
            growth="1 / eta_lam",
        ),
        hypotheses=standing_in_the_limit,
    ),
    Claim(
        id="completion.corollary-3.2.error",
        statement="After T2 the error falls geometrically until it meets the noise.",
        formula=(
            r"\frac{\|x \pm x^\star\|_2}{\|x^\star\|_2} \lesssim \frac{\rho^{t - T_2}}{\sqrt{\log"
            r" n}} + \frac{\sigma}{\lambda}\sqrt{\frac{n}{p}}"
        ),
        source="reconstructed",
        table="convergence_trials",
        check=Rate(
            "error_over_envelope / sqrt(log(n))", SMALL, {"n": GROWS, "np": GROWS}, falls_with="np"
        ),
        hypotheses=standing,
        note=(
            "The worst step from T2 to the end of the run, not to n⁵, with ρ = 1 − ηλ/10: the"
            " paper's ρ at λ = 1."
        ),
    ),
    Claim(
        id="completion.corollary-3.2.floor",
        statement="The error ends at a level in proportion to the noise.",
        formula=(
            r"\lim_t \frac{\|x \pm x^\star\|_2}{\|x^\star\|_2} \lesssim"
            r" \frac{\sigma}{\lambda}\sqrt{\frac{n}{p}}"
        ),
        source="reconstructed",
        table="convergence_trials",
        check=Rate("last_error", "floor", NOISE_AXES),
        hypotheses=standing,
    ),
    Claim(
        id="completion.corollary-3.2.rho",
        statement="The error contracts by 1 − η/10 a step, whatever the scale λ of the matrix.",
        formula=r"\rho = 1 - \frac{\eta}{10}",
        source="stated",
        table="limits_trials",
        where="n >= 1e10",
        check=Exact("contraction", "1 - eta / 10", along="eta"),
        hypotheses=standing_in_the_limit,
        note=(
            "Measured at p = 1 and σ = 0, where descent is the fully observed sequence. It holds at"
            " λ = 1."
        ),
    ),
    Claim(
        id="completion.corollary-3.2.rho-repaired",
        statement="With every entry seen and no noise, the error contracts by 1 − ηλ/10 a step.",
        formula=r"\rho = 1 - \frac{\eta\lambda}{10}",
        source="derived",
        table="limits_trials",
        where="n >= 1e10",
        check=Exact("contraction", "1 - eta_lam / 10", along="eta"),
        hypotheses=standing_in_the_limit,
        note="The paper's ρ, carried from λ = 1 to other scales. Measured at p = 1 and σ = 0.",
    ),
    _small(
        "theorem-3.3.l2",
        "Up to T2, descent stays near the fully observed sequence in the ℓ₂ norm.",
        r"\|x - \tilde x\|_2",
        r"\|\tilde x\|_2",
        "relative_deviation",
        FIXED_NP,
    ),
    _small(
        "theorem-3.3.linf",
        "Up to T2, descent stays near the fully observed sequence in every entry.",
        r"\|x - \tilde x\|_\infty",
        r"\|\tilde x\|_\infty",
        "relative_deviation_inf",
        FIXED_NP,
    ),
    Claim(
        id="completion.appendix-f",
        statement="From a start of size n^−¼, the relative deviation up to T2 falls as 1/√(np).",
        formula=(
            r"\frac{\|x - \tilde x\|_2}{\|\tilde x\|_2} \lesssim \frac{1}{\sqrt{np}} +"
            r" \frac{\sigma}{\lambda}\sqrt{\frac{n}{p}}"
        ),
        source="stated",
        table="convergence_trials",
        check=Rate(
            "relative_deviation",
            lambda t: 1 / np.sqrt(t.np) + t.floor,
            {"n": GROWS, "np": GROWS},
            growth="log(n)",
        ),
        hypotheses=for_a_fixed_start,
        note="The appendix ignores logarithms; we allow one, for the length of its Phase I.",
    ),
]
