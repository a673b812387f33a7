"""Appendices A and G: concentration under sampling and noise."""

from dataclasses import replace
from typing import Any

from lowrank_audit.completion.claims.common import SOME_ROWS, SPARSE, VARIANCE, samples_of
from lowrank_audit.completion.claims.symbols import SYMBOLS
from lowrank_audit.paper import EITHER, GROWS, Claim, Formula, Rate, requires

SIZES = {"n": GROWS, "np": GROWS}
# Under np ≳ μ log n, a larger n or μ at the same np would lead out of the hypothesis.
_WITH_SAMPLES = {"n": GROWS, "np / (mu * log(n))": GROWS}
_NP_GROWS = "n and μ are raised with np ∝ μ log n, as the lemma assumes."
# Bernstein's leading term for a sampled mean of n terms of size 1.
_MEAN = "sqrt((1 - p) * log(n) / np)"
_SPECTRAL = f"mu * {_MEAN}"
_LEADING = "We keep the term that is largest when np ≳ log n."
AT_Y = f"At x = y, with entries ±1/√n, which leaves only the proof's second term. {_LEADING}"
_POOLED = (
    "Settings that differ only in a μ or σ which the quantity does not involve count as"
    " repetitions; we chose that after judging them apart had left rows undecided."
)
FLAT = "For vectors with entries ±1/√n; the bound follows the steps of the proof."
_LARGER = "The larger of the two terms stands for their sum, which is at most twice as much."
# These involve both the signal and the noise. Each other quantity is computed without the μ or σ
# that its bound lacks, so the settings that differ in those are repetitions of one another.
_OF_ALL = ("eigenvalue_gap", "eigenvector_gap")


def _lemma(
    name: str,
    statement: str,
    column: str,
    bound: str,
    needs: str | None = "a.1",
    note: str = "",
) -> Claim:
    """`needs` names the lemma whose sample size it asks for. μ and σ are fitted if in the bound."""
    names, has_variance = Formula(bound).names, "(1 - p)" in bound
    np_grows, pooled = needs == "a.2", column not in _OF_ALL
    axes = dict(_WITH_SAMPLES if np_grows else SIZES)
    if "mu" in names:
        axes["mu"] = GROWS
    if "sigma" in names:
        axes["n_sigma"] = EITHER
    notes = [note, _NP_GROWS * np_grows, VARIANCE * has_variance, _POOLED * pooled]
    return Claim(
        id=f"completion.lemma-{name}",
        statement=statement,
        symbols=SYMBOLS,
        table="sampling_trials",
        check=Rate(column, bound, axes, settings=() if pooled else None),
        hypotheses=samples_of(f"lemma-{needs}") if needs else requires(),
        note=" ".join(filter(None, notes)),
        source="derived",
        where=SPARSE if has_variance else True,
    )


def _reconstructed(*args: Any, **more: Any) -> Claim:
    return replace(_lemma(*args, **more), source="reconstructed")


def _at_two_vectors(name: str, statement: str, column: str) -> list[Claim]:
    """Lemmas G.8 to G.10 compare the sampled quantity at any x with the whole one at y."""
    note = (
        "x is y stretched by 1 + (np)^−¼, which moves every entry of xxᵀ as far as ‖x − y‖∞ allows."
        " The proof's first term, n‖x − y‖∞(‖x‖∞ + ‖y‖∞), is then the larger."
    )
    return [
        _reconstructed(name, f"{statement}.", column, _MEAN, note=AT_Y),
        _reconstructed(
            f"{name}.two-vectors",
            f"{statement}, also if the sample is taken at a nearby vector.",
            f"{column}_apart",
            f"(1 + np ** (-1/4)) ** 2 - 1 + {_MEAN}",
            note=note,
        ),
    ]


def _tool(name: str, statement: str, formula: str) -> Claim:
    return Claim(
        id=f"completion.{name}",
        statement=statement,
        formula=formula,
        source="reconstructed",
        note="A textbook tool.",
    )


CLAIMS = [
    _lemma(
        "a.1",
        "The sampled matrix is near the true one in norm.",
        "sampling_norm",
        f"lam * {_SPECTRAL}",
    ),
    _lemma(
        "a.2",
        "Making one row and column exact changes the sampled matrix little.",
        "one_row_norm",
        "lam * sqrt((1 - p) * mu / np)",
        "a.2",
        "We first fitted μ at a fixed np, which left this row undecided.",
    ),
    _lemma(
        "a.3",
        "The sampled noise is small in norm.",
        "noise_norm",
        "sigma * sqrt(n / p)",
        "g.13",
        "Its hypothesis is lost in our copy; we take that of Lemma G.13.",
    ),
    _reconstructed(
        "a.4",
        "Sampling, with or without row l, moves the largest eigenvalue little.",
        "eigenvalue_gap",
        f"lam * {_SPECTRAL}",
        "a.2",
        "Weyl's inequality gives it Lemma A.1's bound, which has room: the shift is of second"
        f" order, near λμ/np. {SOME_ROWS}",
    ),
    _reconstructed(
        "a.5",
        "The top eigenvector of M⁽ˡ⁾ is near u.",
        "eigenvector_gap",
        _SPECTRAL,
        "a.2",
        f"The Davis–Kahan theorem gives it Lemma A.1's bound over λ. {SOME_ROWS}",
    ),
    _tool(
        "theorem-g.1",
        "The matrix Bernstein inequality.",
        r"\Pr\left[\left\|\sum_i X_i\right\| \ge \tau\right] \le 2n\exp\left(-\frac{\tau^2/2}{V +"
        r" L\tau/3}\right)",
    ),
    _tool(
        "corollary-g.2",
        "The matrix Bernstein inequality, as a bound that holds with high probability.",
        r"\left\|\sum_i X_i\right\| \lesssim \sqrt{V\log n} + L\log n",
    ),
    _lemma(
        "g.3",
        "Sampling any fixed matrix changes it little in norm.",
        "ones_norm",
        "max(sqrt((1 - p) * n * log(n) / p), log(n) / p)",
        None,
        f"For the matrix of ones, which has the largest variance that ‖M‖∞ allows. {_LARGER}",
    ),
    _tool(
        "theorem-g.4",
        "Bernstein's inequality.",
        r"\Pr\left[\left|\sum_i X_i\right| \ge \tau\right] \le 2\exp\left(-\frac{\tau^2/2}{V +"
        r" L\tau/3}\right)",
    ),
    _tool(
        "corollary-g.5",
        "Bernstein's inequality, as a bound that holds with high probability.",
        r"\left|\sum_i X_i\right| \lesssim \sqrt{V\log n} + L\log n",
    ),
    _lemma(
        "g.6",
        "A sampled sum is near the whole sum.",
        "sampled_sum",
        "max(sqrt((1 - p) * log(n) / p), log(n) / (p * sqrt(n)))",
        None,
        f"The worst of n samples, for a v with entries ±1/√n. {_LARGER}",
    ),
    _lemma(
        "g.7",
        "Every row of the sampled matrix is short.",
        "row_norm",
        "lam * sqrt(mu / np)",
        "a.2",
        note="The lemma names M°. We test its rows without the noise, as its proof does.",
    ),
    *_at_two_vectors(
        "g.8", "Every row's sample gives a vector's squared length nearly right", "sampled_square"
    ),
    *_at_two_vectors("g.9", "A sampled outer product is near the whole one", "outer_norm"),
    *_at_two_vectors(
        "g.10",
        "The Hessian of the sampled quartic term is near the fully observed one",
        "hessian_gap",
    ),
    _reconstructed(
        "g.11",
        "The sampling error of one row and column moves a fixed vector little.",
        "row_times_vector",
        f"lam * mu / sqrt(n) * {_MEAN}",
        note=f"{FLAT} {_LEADING}",
    ),
    _reconstructed(
        "g.12",
        "The same error is smaller still between two fixed vectors.",
        "row_form",
        f"lam * mu / n * {_MEAN}",
        note=f"{FLAT} {_LEADING}",
    ),
    _reconstructed(
        "g.13",
        "The noise in one row and column moves a fixed vector little.",
        "noise_row_times_vector",
        "sigma * sqrt(log(n) / p)",
        "g.13",
        f"{FLAT} We keep the term that is largest under the lemma's np ≳ log²n.",
    ),
    _reconstructed(
        "g.14",
        "The same noise is smaller still between two fixed vectors.",
        "noise_row_form",
        "sigma * sqrt(log(n) / np)",
        note=(
            f"{FLAT} We leave out a second term, which matters only for np ≲ log²n; that makes ours"
            " the stronger bound."
        ),
    ),
]
