"""The mistakes that we found in the paper, each with its repair and its effect on the main result.

The audit runs each erratum's script from counterexamples/, and the report prints the script and its
output. `shown_by` names the claims (in claims/) or proof steps (in proofs/) whose failure shows the
mistake, and `repaired_by` those that test the repair.

Of an erratum's other fields, `claims` lists the claims that it concerns, `within` the statements in
which it lies, and `main_result` says what it does to the main theorem. `one_symbol` marks one that
rests on a single symbol, which our text copy of the paper could have lost or changed.

The paper recovers an n × n matrix λuuᵀ, each of whose entries is observed with probability p. The
incoherence μ is larger the more uneven the unit vector u is. Gradient descent has the step size η,
and starts from a random x₀ of norm about β₀. α is the iterate's component along u. The proof's two
phases end at the iterations T1 and T2, and T* is the theorem's formula for T2 to leading order.
"""

from lowrank_audit.completion.counterexamples import (
    alpha_limit,
    convergence_time,
    d1_power,
    growth_by_t2,
    inverse_time,
    large_entries,
    little_o,
    rho,
)
from lowrank_audit.paper import Erratum

ERRATA = [
    Erratum(
        id="completion.time",
        claims=("completion.theorem-3.1.time", "completion.appendix-c.t2"),
        title="T* needs log(1+ηλ), not ηλ",
        problem=(
            "Theorem 3.1 and Appendix C treat log(1+ηλ) as (1+o(1))ηλ, which needs η to tend to 0."
            " At a fixed step the two differ by a constant factor, of up to 5% for the steps that"
            " the theorem allows."
        ),
        script=convergence_time,
        severity="constant",
        within=("theorem-3.1", "appendix-c.t2"),
        shown_by=("completion.theorem-3.1.time",),
        repaired_by=("completion.theorem-3.1.time-repaired", "completion.appendix-c.t2"),
        repair="Write the time as (1+o(1)) log(√(λn)/β₀) / log(1+ηλ), as Sections 4 and 6 do.",
        main_result="T* grows by under 5%, and is still O(log n).",
    ),
    Erratum(
        id="completion.rho",
        claims=("completion.corollary-3.2.rho",),
        title="The rate ρ lacks a factor λ",
        problem=(
            "Descent depends on η only through ηλ, but Corollary 3.2 allows ρ = 1 − η/10, which"
            " changes when the matrix is rescaled."
        ),
        script=rho,
        severity="misprint",
        within=("corollary-3.2",),
        shown_by=("completion.corollary-3.2.rho",),
        repaired_by=("completion.corollary-3.2.rho-repaired",),
        one_symbol=True,
        repair="Ask for 1 − ηλ/10 ≤ ρ < 1.",
        main_result="The two agree at λ = 1, and convergence is still linear.",
    ),
    Erratum(
        id="completion.alpha-limit",
        claims=("completion.section-4.limit-as-printed",),
        title="α tends to √λ, not to λ",
        problem="One sentence of Section 4 has α approach λ.",
        script=alpha_limit,
        severity="misprint",
        within=("section-4",),
        shown_by=("completion.section-4.limit-as-printed",),
        repaired_by=("completion.section-4.alpha-settles",),
        one_symbol=True,
        repair="Read √λ, as Section 7 and Appendix C do.",
        main_result="This is a misprint, and no proof uses it.",
    ),
    Erratum(
        id="completion.growth-by-t2",
        claims=("completion.appendix-e.growth",),
        title="Appendix E drops a factor of nearly √log n from the growth up to T2",
        problem=(
            "Appendix E bounds (1+ηλ)^T2 by a constant times √(λn)/β₀. Getting to within 1/log n of"
            " λ takes a further factor of nearly √log n, and more from a start with little signal."
            " The appendix's closing argument keeps such a factor; only its bound on the Hessian"
            " drops it."
        ),
        script=growth_by_t2,
        severity="gap",
        within=("appendix-e",),
        shown_by=("completion.appendix-e.growth", "completion.step.growth-by-t2"),
        repaired_by=("completion.appendix-c.t2",),
        repair=(
            "Keep the powers of log n that Lemma C.2 gives. More samples alone cannot pay for them,"
            " since np cancels between Phase I's bound and the definition of T1. So the power 21 in"
            " T1 must rise, and with it the 22 and 26 in the theorem's conditions. The displays"
            " that would say how far are lost from our copy."
        ),
        main_result="With our repair the power 21 in T1 must rise, and so must the theorem's 22.",
    ),
    Erratum(
        id="completion.inverse-time",
        claims=("completion.section-3.inverse-time", "completion.theorem-3.1.time-repaired"),
        title="The time is logarithmic in 1/β₀",
        problem="A remark in Section 3 calls the convergence time inversely proportional to β₀.",
        script=inverse_time,
        severity="wording",
        within=("section-3",),
        shown_by=("completion.section-3.inverse-time",),
        repaired_by=("completion.theorem-3.1.time-repaired",),
        repair="Say that it grows with log(1/β₀), as the formula for T* does.",
        main_result="This is loose wording, and the truth is kinder to small starts.",
    ),
    Erratum(
        id="completion.little-o",
        claims=("completion.lemma-b.1.signal", "completion.theorem-3.1.probability"),
        title="The proof gives a failure probability of O(1/√log n), not o(1/√log n)",
        problem=(
            "Every later proof assumes Lemma B.1, whose last part the paper itself allows to fail"
            " with probability 1/(2√log n). The theorems claim a failure probability of smaller"
            " order. The constant in the counterexample rests on our reconstruction of the"
            " threshold; the mismatch of orders does not."
        ),
        script=little_o,
        severity="gap",
        within=(
            "theorem-3.1",
            "corollary-3.2",
            "theorem-3.3",
            "lemma-5.1",
            "lemma-5.2",
            "lemma-5.3",
            "lemma-5.4",
            "lemma-5.5",
            "lemma-6.1",
        ),
        shown_by=("completion.step.failure-probability",),
        repaired_by=("completion.lemma-b.1.signal-repaired",),
        repair=(
            "State the probability as 1 − O(1/√log n). Lowering the threshold on |uᵀx₀| by a slowly"
            " growing factor may keep the o, but we have not checked the later steps with it."
        ),
        main_result=(
            "What is proved is weaker than what is printed, though the chance of failure still"
            " tends to 0."
        ),
    ),
    Erratum(
        id="completion.lemma-b.2-proof",
        claims=(
            "completion.lemma-b.2.gaussian-step",
            "completion.lemma-b.2.counting-step",
            "completion.lemma-b.2.event-step",
            "completion.lemma-b.2.probability",
        ),
        title="Two steps in the proof of Lemma B.2 fail",
        problem="The proof bounds P(Z < 1) by 1/√(2π), and counts n/μ entries of u above 1/√n.",
        script=large_entries,
        severity="constant",
        within=("lemma-b.2",),
        shown_by=(
            "completion.lemma-b.2.gaussian-step",
            "completion.lemma-b.2.counting-step",
            "completion.lemma-b.2.event-step",
        ),
        repaired_by=(
            "completion.lemma-b.2.counting-repaired",
            "completion.lemma-b.2.probability-repaired",
        ),
        repair=(
            "The entries of u below 1/√(2n) hold under half of its squared length, so at least"
            " n/(2μ) reach that size. That gives the bound with |b|/√2 for |b|, failing with"
            " probability at most 2 exp(−n/(12μ))."
        ),
        main_result=(
            "Only constants change, and the failure probability is still below any power of 1/n."
        ),
    ),
    Erratum(
        id="completion.lemma-d.1-power",
        claims=("completion.lemma-5.2",),
        title="Lemma D.1 assumes log²¹n, and its proof ends by asking for log²²n",
        problem=(
            "The lemma is stated for np ≳ μ⁴ log²¹n, but the last line of its proof draws the"
            " conclusion only for np ≳ μ⁴ log²²n. This is a mismatch between statement and proof;"
            " we do not claim that the lemma is false. Its informal form, Lemma 5.2, names no"
            " sample size."
        ),
        script=d1_power,
        severity="misprint",
        within=("lemma-5.2",),
        shown_by=("completion.step.d1-last-line",),
        one_symbol=True,
        repair="Assume np ≳ μ⁴ log²²n in Lemma D.1.",
        main_result="Theorem 3.1 assumes μ⁵ log²²n, which covers the repair.",
    ),
]
