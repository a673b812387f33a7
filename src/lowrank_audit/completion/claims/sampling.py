"""The claims of Appendices A and G: concentration bounds for a sampled or noisy matrix.

The audit tests each lemma on the table of `experiments/sampling.py`, by fitting how a measured
quantity grows with n, np, μ and σ. The textbook inequalities are listed, but not tested.

`Rate(measured, bound, axes)` checks that measured ≲ bound, by fitting the exponent of their ratio
in each axis. An axis marked GROWS tends to infinity in the claim's limit, so the ratio must not
grow with it. Along one marked EITHER, the ratio must neither grow nor fall. `n_sigma` is nσ, and
`completion/glossary.py` explains the other columns in the formulas.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- μ (`mu`) is the incoherence n‖u‖∞², which is 1 if all entries of the true unit vector u have one
  size.
- σ (`sigma`) is the standard deviation of the noise in an entry.
- M° is the observed matrix: the noisy entries that were sampled, divided by p, and 0 elsewhere.
- M⁽ˡ⁾ is M° with row and column l replaced by those of M*.
"""

from typing import Literal

from lowrank_audit.completion.claims.common import NOTE_VARIANCE, SPARSE, join_notes, samples_of
from lowrank_audit.completion.claims.symbols import SYMBOLS
from lowrank_audit.paper import EITHER, GROWS, Claim, Formula, Rate, requires

_SIZE_AXES = {"n": GROWS, "np": GROWS}
# Lemma A.2 assumes np ≳ μ log n, which a larger n or μ at the same np would break. So its axis is
# the ratio of those two sides, which stays fixed while the exponent of n or μ is measured.
_LEMMA_A2_AXES = {"n": GROWS, "np / (mu * log(n))": GROWS}

# The error in estimating the mean of n terms of size 1 from a sample that keeps each with
# probability p. This is the leading term of the bound that Bernstein's inequality gives.
_MEAN_ERROR = "sqrt((1 - p) * log(n) / np)"
# Lemma A.1's bound on the norm of the sampling error, divided by λ.
_SPECTRAL_ERROR = f"mu * {_MEAN_ERROR}"

# These two columns depend on both the signal and the noise. In every other column, a μ or σ that
# the bound does not name plays no part in the measurement either. There, cells that differ only in
# such a μ or σ are pooled, as repetitions of one another.
_UNPOOLED_COLUMNS = ("eigenvalue_gap", "eigenvector_gap")

NOTE_NP_FOLLOWS_MU = "n and μ are raised with np ∝ μ log n, as the lemma assumes."
NOTE_LEADING_TERM = "We keep the term that is largest when np ≳ log n."
NOTE_POOLED = (
    "Settings that differ only in a μ or σ which the quantity does not involve count as"
    " repetitions; we chose that after judging them apart had left rows undecided."
)
NOTE_FLAT_VECTORS = "For vectors with entries ±1/√n; the bound follows the steps of the proof."
NOTE_LARGER_TERM = (
    "The larger of the two terms stands for their sum, which is at most twice as much."
)
NOTE_RANDOM_ROWS = "The worst l is taken among a few rows drawn at random in each trial."


def _lemma(
    number: str,
    statement: str,
    column: str,
    bound: str,
    *,
    samples: str | None = "lemma-a.1",
    source: Literal["derived", "reconstructed"] = "derived",
    note: str = "",
) -> Claim:
    """The claim of Lemma `number`, that `column` ≲ `bound`.

    `samples` is the id of the lemma whose condition on np this one assumes, or None if it has none.
    """
    notes = [note]
    if samples == "lemma-a.2":
        axes = dict(_LEMMA_A2_AXES)
        notes.append(NOTE_NP_FOLLOWS_MU)
    else:
        axes = dict(_SIZE_AXES)

    names_in_bound = Formula(bound).names
    if "mu" in names_in_bound:
        axes["mu"] = GROWS
    if "sigma" in names_in_bound:
        axes["n_sigma"] = EITHER

    where: str | bool = True
    if "(1 - p)" in bound:
        # Near p = 1 the sampling error vanishes, so only the rows with p ≤ 1/2 are used.
        where = SPARSE
        notes.append(NOTE_VARIANCE)

    if column in _UNPOOLED_COLUMNS:
        check = Rate(column, bound, axes)
    else:
        check = Rate(column, bound, axes, settings=())  # This pools the cells.
        notes.append(NOTE_POOLED)

    return Claim(
        id=f"completion.lemma-{number}",
        statement=statement,
        symbols=SYMBOLS,
        table="sampling_trials",
        check=check,
        hypotheses=samples_of(samples) if samples else requires(),
        note=join_notes(*notes),
        source=source,
        where=where,
    )


def _at_two_vectors(number: str, statement: str, column: str) -> list[Claim]:
    """Two claims for one of Lemmas G.8 to G.10: one at x = y, and one at an x near y.

    These lemmas compare a sampled quantity at any x with the exact one at a fixed y.
    """
    at_y = _lemma(
        number,
        f"{statement}.",
        column,
        _MEAN_ERROR,
        source="reconstructed",
        note=(
            "At x = y, with entries ±1/√n, which leaves only the proof's second term."
            f" {NOTE_LEADING_TERM}"
        ),
    )
    near_y = _lemma(
        f"{number}.two-vectors",
        f"{statement}, also if the sample is taken at a nearby vector.",
        f"{column}_apart",
        f"(1 + np ** (-1/4)) ** 2 - 1 + {_MEAN_ERROR}",
        source="reconstructed",
        note=(
            "x is y stretched by 1 + (np)^−¼, which moves every entry of xxᵀ as far as ‖x − y‖∞"
            " allows. The proof's first term, n‖x − y‖∞(‖x‖∞ + ‖y‖∞), is then the larger."
        ),
    )
    return [at_y, near_y]


def _textbook_result(name: str, statement: str, formula: str) -> Claim:
    """A standard result that the paper quotes. It has no check, so it is only listed."""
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
        f"lam * {_SPECTRAL_ERROR}",
    ),
    _lemma(
        "a.2",
        "Making one row and column exact changes the sampled matrix little.",
        "one_row_norm",
        "lam * sqrt((1 - p) * mu / np)",
        samples="lemma-a.2",
        note="We first fitted μ at a fixed np, which left this row undecided.",
    ),
    _lemma(
        "a.3",
        "The sampled noise is small in norm.",
        "noise_norm",
        "sigma * sqrt(n / p)",
        samples="lemma-g.13",
        note="Its hypothesis is lost in our copy; we take that of Lemma G.13.",
    ),
    _lemma(
        "a.4",
        "Sampling, with or without row l, moves the largest eigenvalue little.",
        "eigenvalue_gap",
        f"lam * {_SPECTRAL_ERROR}",
        source="reconstructed",
        samples="lemma-a.2",
        note=(
            "Weyl's inequality gives it Lemma A.1's bound, which has room: the shift is of second"
            f" order, near λμ/np. {NOTE_RANDOM_ROWS}"
        ),
    ),
    _lemma(
        "a.5",
        "The top eigenvector of M⁽ˡ⁾ is near u.",
        "eigenvector_gap",
        _SPECTRAL_ERROR,
        source="reconstructed",
        samples="lemma-a.2",
        note=f"The Davis–Kahan theorem gives it Lemma A.1's bound over λ. {NOTE_RANDOM_ROWS}",
    ),
    _textbook_result(
        "theorem-g.1",
        "The matrix Bernstein inequality.",
        r"\Pr\left[\left\|\sum_i X_i\right\| \ge \tau\right] \le 2n\exp\left(-\frac{\tau^2/2}{V +"
        r" L\tau/3}\right)",
    ),
    _textbook_result(
        "corollary-g.2",
        "The matrix Bernstein inequality, as a bound that holds with high probability.",
        r"\left\|\sum_i X_i\right\| \lesssim \sqrt{V\log n} + L\log n",
    ),
    _lemma(
        "g.3",
        "Sampling any fixed matrix changes it little in norm.",
        "ones_norm",
        "max(sqrt((1 - p) * n * log(n) / p), log(n) / p)",
        samples=None,
        note=(
            "For the matrix of ones, which has the largest variance that ‖M‖∞ allows."
            f" {NOTE_LARGER_TERM}"
        ),
    ),
    _textbook_result(
        "theorem-g.4",
        "Bernstein's inequality.",
        r"\Pr\left[\left|\sum_i X_i\right| \ge \tau\right] \le 2\exp\left(-\frac{\tau^2/2}{V +"
        r" L\tau/3}\right)",
    ),
    _textbook_result(
        "corollary-g.5",
        "Bernstein's inequality, as a bound that holds with high probability.",
        r"\left|\sum_i X_i\right| \lesssim \sqrt{V\log n} + L\log n",
    ),
    _lemma(
        "g.6",
        "A sampled sum is near the whole sum.",
        "sampled_sum",
        "max(sqrt((1 - p) * log(n) / p), log(n) / (p * sqrt(n)))",
        samples=None,
        note=f"The worst of n samples, for a v with entries ±1/√n. {NOTE_LARGER_TERM}",
    ),
    _lemma(
        "g.7",
        "Every row of the sampled matrix is short.",
        "row_norm",
        "lam * sqrt(mu / np)",
        samples="lemma-a.2",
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
    _lemma(
        "g.11",
        "The sampling error of one row and column moves a fixed vector little.",
        "row_times_vector",
        f"lam * mu / sqrt(n) * {_MEAN_ERROR}",
        source="reconstructed",
        note=f"{NOTE_FLAT_VECTORS} {NOTE_LEADING_TERM}",
    ),
    _lemma(
        "g.12",
        "The same error is smaller still between two fixed vectors.",
        "row_form",
        f"lam * mu / n * {_MEAN_ERROR}",
        source="reconstructed",
        note=f"{NOTE_FLAT_VECTORS} {NOTE_LEADING_TERM}",
    ),
    _lemma(
        "g.13",
        "The noise in one row and column moves a fixed vector little.",
        "noise_row_times_vector",
        "sigma * sqrt(log(n) / p)",
        source="reconstructed",
        samples="lemma-g.13",
        note=f"{NOTE_FLAT_VECTORS} We keep the term that is largest under the lemma's np ≳ log²n.",
    ),
    _lemma(
        "g.14",
        "The same noise is smaller still between two fixed vectors.",
        "noise_row_form",
        "sigma * sqrt(log(n) / np)",
        source="reconstructed",
        note=(
            f"{NOTE_FLAT_VECTORS} We leave out a second term, which matters only for np ≲ log²n;"
            " that makes ours the stronger bound."
        ),
    ),
]
