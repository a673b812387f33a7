"""Sections 5 and 6, and their formal versions in Appendices D and E: Phases I and II.

Each bound is the main text's leading order, with the powers of μ that the proof's steps give and
√log n for each maximum over n terms. Any further logarithms of the paper only make its own weaker.
"""

from dataclasses import replace
from typing import NamedTuple

from lowrank_audit.completion.claims.common import (
    ALONG_LOG_SQUARED,
    GROWTH,
    LOG_FREE,
    NP_GROWS,
    SPARSE,
    VARIANCE,
    WORST_ROWS,
    samples_of,
    standing,
)
from lowrank_audit.completion.claims.symbols import SYMBOLS
from lowrank_audit.paper import GROWS, SHRINKS, Claim, Exact, Rate

_AXES = ALONG_LOG_SQUARED | {"beta0": SHRINKS, "mu": GROWS}
ONE_POWER = "The paper's logarithms include a factor t ≤ T1, which we write out."
STRONGER = "The proof allows a second power of t; the bound tested here is the stronger one."
_SAMPLING = "beta0 * sqrt((1 - p) / np)"
_SUMMED = "The proof's recursion adds a term and multiplies by 1+ηλ, which sums to (1+ηλ)ᵗ − 1."
_NO_ROOM = (
    "Our factor T1² leaves no room for Phase II to lengthen as β₀ falls, which the proof allows for"
    " with T2 − T1 ≲ log n; own-entry-loosened does."
)


class _Gap(NamedTuple):
    column: str
    size: str  # the bound, without its growth in t
    why: str


_GAPS = {
    "l2": _Gap(
        "deviation",
        f"mu * {_SAMPLING}",
        "μ comes from Lemma A.1; leaving out that lemma's √log n makes ours the stronger bound.",
    ),
    "linf": _Gap(
        "deviation_inf",
        f"mu ** (3/2) * {_SAMPLING} * sqrt(log(n) / n)",
        f"By (18) it is the sum of Lemma 5.4's two gaps, whence μ^(3/2) and √log n. {STRONGER}",
    ),
    "leave-one-out": _Gap(
        "left_out_gap",
        f"mu * {_SAMPLING} * sqrt(log(n) / n)",
        f"μ and the √log n of the worst l come from Lemma G.11. {WORST_ROWS}",
    ),
    "own-entry": _Gap(
        "left_out_entry",
        f"mu ** (3/2) * {_SAMPLING} / sqrt(n)",
        f"The proof sums Lemma 5.1's ℓ₂ bound times ‖u‖∞ over the steps. {WORST_ROWS}",
    ),
}
WORDS = {
    "l2": "the ℓ₂ distance from the fully observed sequence",
    "linf": "the largest entry of the distance from the fully observed sequence",
    "leave-one-out": "the distance to a leave-one-out sequence",
    "own-entry": (
        "the l-th entry's gap between the l-th leave-one-out and the fully observed sequence"
    ),
}


def _phase_one(id: str, statement: str, check: Rate, note: str) -> Claim:
    return Claim(
        id=f"completion.{id}",
        statement=statement,
        symbols=SYMBOLS,
        source="reconstructed",
        table="phase_one_trials",
        where=f"(t > 0) & ({SPARSE})",
        check=check,
        hypotheses=samples_of("lemma-d.1") if id == "lemma-5.2" else standing,
        note=f"{note} Each trial counts by its worst step. {VARIANCE} {NP_GROWS} {LOG_FREE}",
        restated_as="lemma-d.1" if id == "lemma-5.2" else "lemma-d.2",
    )


def _linear(lemma: str, part: str) -> Claim:
    column, size, why = _GAPS[part]
    return _phase_one(
        f"{lemma}.{part}",
        f"In Phase I, {WORDS[part]} grows only linearly.",
        Rate(column, size, _AXES, growth="eta * lam * t"),
        f"{why} {ONE_POWER}",
    )


def _phase_two(part: str) -> Claim:
    column, size, why = _GAPS[part]
    time = "eta * lam * T1"
    if part == "own-entry":
        time, why = f"({time}) ** 2", f"{why} {_NO_ROOM}"
    return Claim(
        id=f"completion.lemma-6.1.{part}",
        statement=f"In Phase II, the bound on {WORDS[part]} grows no faster than the signal.",
        symbols=SYMBOLS,
        source="reconstructed",
        table="phase_two_trials",
        where=f"(T1 > 0) & (T2 > T1) & ({SPARSE})",
        check=Rate(f"{column}_over_growth", size, _AXES, growth=time),
        hypotheses=standing,
        note=f"It starts from Phase I's bound at t = T1. {why} {VARIANCE} {NP_GROWS} {LOG_FREE}",
        restated_as="lemma-e.1",
    )


def _loosened(claim: Claim) -> Claim:
    assert isinstance(claim.check, Rate)
    return replace(
        claim,
        id=f"{claim.id}-loosened",
        statement=f"{claim.statement[:-1]}, with our factor T2² for T1².",
        about="repair",
        check=replace(claim.check, growth="(eta * lam * T2) ** 2"),
        note=(
            "We chose T2² after a pilot run in which T1² did not pass. It asks no less than the"
            f" lemma does, whose own T1 comes after T2 at these sizes. {WORST_ROWS}"
        ),
    )


CLAIMS = [
    Claim(
        id="completion.section-2.symmetric",
        statement="The observed matrix is symmetric.",
        formula=r"M^\circ = M^{\circ\top}",
        about="implementation",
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
        about="implementation",
        source="derived",
        table="phase_one_trials",
        where="t > 0",
        check=Exact("own_entry_residual", 0.0, equal=True, scale="beta0 / sqrt(n)"),
        note="It follows from the definition; the row guards our leave-one-out code.",
    ),
    _linear("lemma-5.1", "l2"),
    _linear("lemma-5.1", "linf"),
    _phase_one(
        "lemma-5.2",
        "In Phase I, the proxy leaves the fully observed sequence only linearly in t.",
        Rate("proxy_to_full", _GAPS["l2"].size, _AXES, growth="eta * lam * t"),
        _GAPS["l2"].why,
    ),
    _phase_one(
        "lemma-5.3",
        "In Phase I, descent leaves the proxy by an amount of order β₀³ that grows by 1+ηλ a step.",
        Rate(
            "descent_to_proxy",
            "mu ** (3/2) * beta0 ** 3 / lam * sqrt((1 - p) / np)",
            _AXES,
            growth=f"{GROWTH} - 1",
        ),
        f"The text after the lemma gives it √μ more than Lemma 5.2. {_SUMMED}",
    ),
    _linear("lemma-5.4", "leave-one-out"),
    _phase_one(
        "lemma-5.4.own-entry",
        f"In Phase I, {WORDS['own-entry']} grows only polynomially.",
        Rate("left_out_entry", _GAPS["own-entry"].size, _AXES, growth="(eta * lam * t) ** 2"),
        f"{_GAPS['own-entry'].why} The bound has much room: this gap is exactly 0 after one step.",
    ),
    _phase_one(
        "lemma-5.5",
        "In Phase I, the gap to a leave-one-out sequence is nearly orthogonal to that sequence's"
        " top eigenvector.",
        Rate(
            "left_out_signal",
            f"mu ** (3/2) * {_SAMPLING} * log(n) / n",
            _AXES,
            growth=f"{GROWTH} - 1",
        ),
        f"{_SUMMED} Lemma G.12 gives μ^(3/2) and √log n, and the start's largest entry another"
        f" √log n. {WORST_ROWS}",
    ),
    *map(_phase_two, _GAPS),
    _loosened(_phase_two("own-entry")),
]
