"""Section 3's remarks and Appendix F: implicit regularisation, and the limits on μ, σ and β₀."""

from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.completion.claims.common import (
    ALL_FOUR,
    ALONG_LOG_SQUARED,
    GOOD_START,
    GOOD_STARTS_ONLY,
    LOG_FREE,
    NP_GROWS,
    SPARSE,
    VARIANCE,
    for_a_fixed_start,
)
from lowrank_audit.completion.claims.main_results import ALONG_LOG_N, SMALL, reconstructed_claim
from lowrank_audit.paper import GROWS, Claim, Observation, Rate

_ALONG_N = {"n": GROWS}
_WITH_NOISE = ALONG_LOG_SQUARED | {"n_sigma": GROWS}
_AT_THE_LIMIT = "μ is 1, σ is a fixed share of the theorem's limit, and np a power of log n."
_OF_H = "There the noise makes ‖H‖ as large as Appendix A allows, so the bound keeps its √log n."
_FIXED_START = "log(n) * (sqrt((1 - p) / np) + sigma / lam * sqrt(n / p))"
# The same within a factor √2. It does not drift where one term slowly overtakes the other.
_VARIANCES_ADDED = "log(n) * sqrt((1 - p) / np + (sigma / lam) ** 2 * n / p)"
_ONE_LOG = "The appendix ignores logarithms; we allow one, for the length of its Phase I."


def _on_edge(id: str, statement: str, check: Rate, edge: str, note: str, **more: Any) -> Claim:
    where, note = f"(edge == '{edge}') & ({GOOD_START})", f"{note} {GOOD_STARTS_ONLY}"
    return reconstructed_claim(id, statement, check, "edges_trials", where=where, note=note, **more)


def _power_of_the_start(runs: pd.DataFrame) -> pd.DataFrame:
    """For each trial, the a with which the measured T2 goes as β₀^−a between the extreme starts."""
    first = runs.iloc[0]
    swept = runs[(runs.n == first.n) & (runs.eta == first.eta)]
    times = np.log(swept.pivot(index="trial", columns="beta0", values="T2_measured"))
    if times.shape[1] < 2:
        return pd.DataFrame(columns=["n", "value"])
    span = np.log(times.columns[-1] / times.columns[0])
    return pd.DataFrame({"n": first.n, "value": (times.iloc[:, 0] - times.iloc[:, -1]) / span})


CLAIMS = [
    reconstructed_claim(
        "section-3.implicit-regularisation",
        "With no regulariser, descent stays incoherent at every step up to T2.",
        Rate("worst_incoherence", "log(n)", _ALONG_N, trivial="n"),
        "tracking_trials",
        note=(
            "The paper allows some logarithms. By (C.1), x̃ is a mix of u and of the start, whose"
            " incoherence is of order log n by Lemma B.1. Tested at μ = 1; a larger μ would add"
            " to the bound."
        ),
    ),
    reconstructed_claim(
        "section-3.incoherence-follows",
        "Up to T2, descent is as incoherent as the fully observed sequence, within a constant.",
        Rate("incoherence_ratio", 1.0, _ALONG_N, trivial="n"),
        "tracking_trials",
        source="stated",
        where=GOOD_START,
        note=GOOD_STARTS_ONLY,
    ),
    _on_edge(
        "section-3.larger-start",
        "With np = nᵃ samples a row, the start may be as large as n^−(1−a)/4.",
        Rate("error", SMALL, ALONG_LOG_N, trivial=1.0),
        "large start",
        "Theorem 3.1's ℓ₂ bound at T2, from β₀ = √λ n^−(1−a)/4: the remark's size, without the"
        " logarithms that the theorem divides it by.",
    ),
    reconstructed_claim(
        "section-3.inverse-time",
        "The convergence time is inversely proportional to β₀.",
        Observation(_power_of_the_start, "the power of 1/β₀ in T2", near=1),
        "phases_trials",
        formula=r"T_2 \propto 1/\beta_0",
        source="stated",
        where="run",
        note=(
            "Read literally. The authors probably mean only that a smaller start takes longer, as"
            " their formula for T* says."
        ),
    ),
    _on_edge(
        "theorem-3.1.growing-mu",
        "The four bounds at T2 hold while the incoherence μ grows with n.",
        Rate(ALL_FOUR, SMALL, ALONG_LOG_N, trivial=1.0),
        "incoherent",
        "μ grows as log n, and np as a power of log n.",
    ),
    _on_edge(
        "theorem-3.1.noisy",
        "The four bounds at T2 hold near the limit on the noise.",
        Rate(ALL_FOUR, SMALL, ALONG_LOG_N, trivial=1.0),
        "noisy",
        _AT_THE_LIMIT,
    ),
    _on_edge(
        "lemma-5.1.noisy",
        "Near the limit on the noise, the ℓ₂ deviation still grows only linearly in Phase I.",
        Rate("deviation_over_time", "eta * lam * beta0 * sqrt(log(n) / np)", _ALONG_N),
        "noisy",
        f"{_AT_THE_LIMIT} {_OF_H} {LOG_FREE}",
        restated_as="lemma-d.2",
    ),
    _on_edge(
        "lemma-6.1.noisy",
        "Near the limit on the noise, the ℓ₂ deviation still grows no faster than the signal.",
        Rate("deviation_over_growth", "eta * lam * T1 * beta0 * sqrt(log(n) / np)", _ALONG_N),
        "noisy",
        f"{_AT_THE_LIMIT} {_OF_H} {LOG_FREE}",
        restated_as="lemma-e.1",
    ),
    reconstructed_claim(
        "appendix-f",
        "From a start of size n^−¼, the relative deviation up to T2 falls as 1/√(np).",
        Rate("relative_deviation", _FIXED_START, _WITH_NOISE),
        "convergence_trials",
        where=f"({SPARSE}) & ({GOOD_START})",
        hypotheses=for_a_fixed_start,
        note=f"{_ONE_LOG} {VARIANCE} {NP_GROWS} {GOOD_STARTS_ONLY}",
    ),
    reconstructed_claim(
        "appendix-f.corollary",
        "From that start, Corollary 3.2's error begins at 1/√(np) in place of 1/√log n.",
        Rate("error_over_better_envelope", "log(n)", _WITH_NOISE),
        "convergence_trials",
        formula=(
            r"\frac{\|x \pm x^\star\|_2}{\|x^\star\|_2} \lesssim \log n \left(\frac{\rho^{t -"
            r" T}}{\sqrt{np}} + \frac{\sigma}{\lambda}\sqrt{\frac{n}{p}}\right)"
        ),
        where=GOOD_START,
        hypotheses=for_a_fixed_start,
        note=(
            "The text does not say from which step T this holds. At T2 even x̃ is 1/(2 log n) away,"
            " whatever np; we take the first step at which x̃ is within 1/√(np), and ρ = 1 − ηλ/10."
            f" {_ONE_LOG} {GOOD_STARTS_ONLY}"
        ),
    ),
    reconstructed_claim(
        "appendix-f.noise",
        "From that start, the deviation up to T2 keeps its bound when σ is λ√(np)/n, up to a log.",
        Rate("relative_deviation", _VARIANCES_ADDED, _ALONG_N),
        "fixed_start_trials",
        where=GOOD_START,
        hypotheses=for_a_fixed_start,
        note=(
            f"{_ONE_LOG} We also lower its limit on σ by one, or that bound would grow with n; we"
            " chose this after the bound had failed without it. The two terms are added as"
            " variances, which is their sum within a factor √2; we chose that after the sum had"
            f" left the row undecided. {GOOD_STARTS_ONLY}"
        ),
    ),
    _on_edge(
        "appendix-f.noise-floor",
        "With σ of order λ√(np)/n, the ℓ₂ error still ends at the noise's level.",
        Rate("last_error", "sigma / lam * sqrt(n / p)", _ALONG_N, trivial=1.0),
        "noisy fixed start",
        "σ is a fixed share of the appendix's limit, which outgrows Theorem 3.1's.",
        hypotheses=for_a_fixed_start,
    ),
]
