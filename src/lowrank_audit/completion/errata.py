"""Slips in the paper, each with a counterexample that runs."""

import math
from itertools import islice

from lowrank_audit.audit.claim import Counterexample, Erratum
from lowrank_audit.completion import theory
from lowrank_audit.completion.claims import start
from lowrank_audit.completion.theory import Setting


def _setting(n: float, eta: float, lam: float = 1, shrink: float = 1) -> Setting:
    return Setting(n=n, p=1, mu=1, sigma=0, beta0=math.sqrt(lam) / n / shrink, eta=eta, lam=lam)


def _path(s: Setting, last: int) -> list[tuple[float, float, float]]:
    return list(
        islice(theory.scalar_form(*theory.typical_start(s.n, s.beta0), s.eta, s.lam), last + 1)
    )


def _t2(s: Setting) -> int:
    return theory.phases(s).lengths["T2"] or 0


def _time() -> Counterexample:
    s = _setting(1e100, 0.05)
    t_star, limit = theory.phases(s).T_star, s.eta / math.log1p(s.eta)
    size = _path(s, round(1.01 * t_star))[-1][1]
    return Counterexample(
        size < 0.5 and _t2(s) > limit * t_star,
        f"At n = 1e100, ηλ = {s.eta} and β₀ = 1/n, T2 is {_t2(s) / t_star:.3f} times the printed"
        f" leading term, and the limit is {limit:.3f}. At 1.01 times the printed leading term the"
        f" iterate has only {size:.1g} of the length of x*.",
    )


def _rho() -> Counterexample:
    s = _setting(1e100, 9, lam=0.01)
    before, after = (gamma for _, _, gamma in _path(s, _t2(s) + 200)[-2:])
    allowed = 1 - s.eta / 10
    return Counterexample(
        after / before > allowed,
        f"At λ = {s.lam} and η = {s.eta}, so that ηλ = {s.eta * s.lam:g}, with p = 1 and σ = 0, the"
        f" corollary allows ρ = {allowed:.1f}; the error across u contracts by only"
        f" {after / before:.2f} a step.",
    )


def _limit() -> Counterexample:
    s = _setting(1000, 0.01, lam=4)
    alpha = _path(s, 3000)[-1][0]
    return Counterexample(abs(alpha - s.lam) > 1e-6, f"At λ = {s.lam}, α settles at {alpha:.6f}.")


def _growth_by_t2() -> Counterexample:
    settings = [_setting(n, 0.05) for n in (1e10, 1e50, 1e100)]
    ratios = [
        (1 + s.eta) ** (_t2(s) - theory.growth_time(s.n, s.beta0, s.eta, s.lam)) for s in settings
    ]
    return Counterexample(
        ratios[2] > 2 * ratios[0],
        f"At ηλ = 0.05 and β₀ = 1/n, the left side over the right is {ratios[0]:.1f},"
        f" {ratios[1]:.1f} and {ratios[2]:.1f} at n = 1e10, 1e50 and 1e100, in step with √log n.",
    )


def _inverse() -> Counterexample:
    first, second = _t2(_setting(5000, 0.05)), _t2(_setting(5000, 0.05, shrink=10))
    return Counterexample(
        second < 5 * first,
        f"At n = 5000 and ηλ = 0.05, a start ten times smaller than 1/n takes T2 from {first} to"
        f" {second}.",
    )


def _little_o() -> Counterexample:
    scaled = [
        start.chance_of_little_signal(n) * math.sqrt(math.log(n)) for n in (1e10, 1e100, 1e300)
    ]
    return Counterexample(
        scaled[-1] >= scaled[0],
        "With the threshold β₀/√(n log n), the failure probability times √log n is"
        f" {scaled[0]:.3f}, {scaled[1]:.3f} and {scaled[2]:.3f} at n = 1e10, 1e100 and 1e300: it"
        " does not tend to 0.",
    )


def _large_entries() -> Counterexample:
    n, mu, claimed = 1000, 2, 1 / math.sqrt(2 * math.pi)
    count = start.entries_above_average(n, mu)
    return Counterexample(
        claimed < start.BELOW_ONE and count < n / mu,
        f"P(Z < 1) = {start.BELOW_ONE:.3f}, above 1/√(2π) = {claimed:.3f}. At n = {n} and μ = {mu},"
        f" a u with one large entry and the others equal has {count} entry that reaches 1/√n, not"
        f" {n // mu}.",
    )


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
        counterexample=_time,
        repair="Write the time as (1+o(1)) log(√(λn)/β₀) / log(1+ηλ), as Sections 4 and 6 do.",
        main_result="It survives: convergence still takes O(log n) steps.",
    ),
    Erratum(
        id="completion.rho",
        claims=("completion.corollary-3.2.rho",),
        title="The rate ρ lacks a factor λ",
        problem=(
            "Descent depends on η only through ηλ, but Corollary 3.2 allows ρ = 1 − η/10, which"
            " changes when the matrix is rescaled."
        ),
        counterexample=_rho,
        repair="Ask for 1 − ηλ/10 ≤ ρ < 1.",
        main_result="It survives: the two agree at λ = 1, and convergence is still linear.",
    ),
    Erratum(
        id="completion.alpha-limit",
        claims=("completion.section-4.limit-as-printed",),
        title="α tends to √λ, not to λ",
        problem="One sentence of Section 4 has α approach λ.",
        counterexample=_limit,
        repair="Read √λ, as Section 7 and Appendix C do.",
        main_result="It survives: this is a misprint, and no proof uses it.",
    ),
    Erratum(
        id="completion.growth-by-t2",
        claims=("completion.appendix-e.growth",),
        title="The growth up to T2 has a factor √log n more",
        problem=(
            "Appendix E bounds (1+ηλ)^T2 by a constant times √(λn)/β₀. Getting to within 1/log n of"
            " λ takes a further factor √log n, and more from a start with little signal."
        ),
        counterexample=_growth_by_t2,
        repair="Keep the powers of log n that Lemma C.2 gives.",
        main_result="It survives, at worst with a higher power of log n in its conditions.",
    ),
    Erratum(
        id="completion.inverse-time",
        claims=("completion.theorem-3.1.time-repaired",),
        title="The time is logarithmic in 1/β₀",
        problem="A remark in Section 3 calls the convergence time inversely proportional to β₀.",
        counterexample=_inverse,
        repair="Say that it grows with log(1/β₀), as the formula for T* does.",
        main_result="It survives: this is loose wording, and the truth is kinder to small starts.",
    ),
    Erratum(
        id="completion.little-o",
        claims=("completion.lemma-b.1.signal", "completion.theorem-3.1.probability"),
        title="The proof gives O(1/√log n), not o(1/√log n)",
        problem=(
            "Every later proof assumes Lemma B.1, whose last part the paper itself allows to fail"
            " with probability 1/(2√log n). The theorems claim a failure probability of smaller"
            " order. The constant in the counterexample rests on our reconstruction of the"
            " threshold; the mismatch of orders does not."
        ),
        counterexample=_little_o,
        repair=(
            "State the probability as 1 − O(1/√log n), or lower the threshold on |uᵀx₀| by a slowly"
            " growing factor."
        ),
        main_result="It survives: the probability of success still tends to 1.",
    ),
    Erratum(
        id="completion.lemma-b.2-proof",
        claims=(
            "completion.lemma-b.2.gaussian-step",
            "completion.lemma-b.2.counting-step",
            "completion.lemma-b.2.probability",
        ),
        title="Two steps in the proof of Lemma B.2 fail",
        problem="The proof bounds P(Z < 1) by 1/√(2π), and counts n/μ entries of u above 1/√n.",
        counterexample=_large_entries,
        repair=(
            "At least n/(2μ) entries of u reach 1/√(2n). That gives the bound with |b|/√2 for |b|,"
            " failing with probability at most 2 exp(−n/(12μ))."
        ),
        main_result=(
            "It survives: only constants change, and the failure probability is still below any"
            " power of 1/n."
        ),
    ),
]
