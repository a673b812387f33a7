"""What the modules in claims/ share: formulas, row filters, notes and hypotheses.

A formula or a filter is text in the names of a table's columns. A note is a sentence that is shown
with a claim's verdict. A function of hypotheses evaluates a statement's conditions on a table.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- μ (`mu`) is the incoherence n‖u‖∞², which is 1 if all entries of u have the same absolute value.
- σ (`sigma`) is the standard deviation of the noise in an entry.
- H is the error of the observed matrix: that matrix, divided by p, minus M*.
- η (`eta`) is the step size of gradient descent, and t counts its iterations.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- The proof splits descent into two phases, which end at the iterations T1 and T2.
"""

import math
from functools import cache
from typing import Any

import pandas as pd

from lowrank_audit.completion.claims.symbols import SYMBOLS
from lowrank_audit.completion.conditions import FIXED_START, LEMMAS, PARAMETERS, THEOREM
from lowrank_audit.paper import GROWS, Claim, Condition, Hypotheses, along_a_limit, requires

# Theorem 3.1 bounds four errors, each by a multiple of 1/√log n: those of descent in the ℓ₂ and the
# ℓ∞ norm, and two of the leave-one-out sequences. There is one such sequence for each row l. It is
# descent in which row and column l of the data are replaced by their true values.
ALL_FOUR = "max(error, error_inf, left_out_error, left_out_entry_error)"
ONE_OVER_ROOT_LOG = "1 / sqrt(log(n))"

# Lemma B.1's condition that the start is not too nearly orthogonal to u. The column `alignment` is
# |uᵀx₀| √n / β₀, which is of order 1 for a typical random start.
GOOD_START = "alignment >= 1 / sqrt(log(n))"
# Near p = 1 the sampling error vanishes, and only the noise is left to measure. So claims about the
# sampling error keep only the rows that pass this filter.
SPARSE = "p <= 0.5"

# A `Rate` check fits an exponent along each of its axes, and GROWS marks an axis that tends to
# infinity in the claim's limit. With these two axes, np grows as log²n or faster.
ALONG_LOG_SQUARED = {"n": GROWS, "np / log(n) ** 2": GROWS}
# As a power of n, 1/√log n is so near a constant that a fit in n would pass with no decay at all.
# So claims with that bound fit the exponent of log n instead.
ALONG_LOG_N = {"log_n": GROWS}

NOTE_GOOD_STARTS = "Only starts that meet Lemma B.1 count, as in the proof."
NOTE_LOG_FREE_T1 = (
    "Audited with the T1 without logarithms, since the lemma's own T1 comes after T2 at these"
    " sizes."
)
NOTE_NP_GROWS = (
    "n is raised with np ∝ log²n: Lemma D.1's proof needs ηt‖H‖ to stay small for about log n"
    " steps."
)
NOTE_VARIANCE = "The factor √(1 − p) comes from the variance in Lemma G.6's proof."
NOTE_WORST_ROWS = "The worst l is sought among a few rows, picked from all n as the likeliest."


def join_notes(*notes: str) -> str:
    """Join the notes that are not empty."""
    return " ".join(note for note in notes if note)


def theorem_conditions(table: pd.DataFrame) -> list[Condition]:
    """Theorem 3.1's conditions, at the cells of a table.

    A table without p is of the fully observed case, so p = 1. Where μ is not given we put 1, which
    favours the theorem most.
    """
    defaults = {name: 1 for name in ("p", "mu") if name not in table}
    return requires(*THEOREM, parameters=PARAMETERS)(table.assign(**defaults).fillna({"mu": 1}))


def fixed_start_conditions(table: pd.DataFrame) -> list[Condition]:
    """The conditions of Appendix F, which treats a start whose size β₀ is fixed.

    They are Theorem 3.1's conditions on the step size and the sample size, and allow more noise.
    """
    return requires(*FIXED_START, parameters=PARAMETERS)(table)


def theorem_conditions_in_the_limit(table: pd.DataFrame) -> list[Condition]:
    """Theorem 3.1's conditions as n grows, at the largest step size and start in `table`.

    This is for the table `limits`. Its column `eta_lam` is ηλ, and its start has the size
    β₀ = √λ / n^start_power, so the smallest `start_power` gives the largest start.
    """
    return _conditions_as_n_grows(table.eta_lam.max(), table.start_power.min())(table)


@cache
def _conditions_as_n_grows(eta: float, start_power: float) -> Hypotheses:
    def setting_at(n: float) -> dict[str, float]:
        # This is n^−start_power, but at least e⁻⁷⁰⁰ so that it does not underflow.
        beta0 = math.exp(-min(start_power * math.log(n), 700))
        return {"n": n, "p": 1, "mu": 1, "sigma": 0, "beta0": beta0, "eta": eta, "lam": 1}

    path = f"p = 1, σ = 0, β₀ = √λ n^−{start_power:g}"
    return along_a_limit(*THEOREM, path=path, setting=setting_at)


def samples_of(lemma: str) -> Hypotheses:
    """The sample size that one of the appendix's lemmas asks for, as a claim's `hypotheses`.

    Parameters
    ----------
    lemma : "lemma-a.1", "lemma-a.2", "lemma-d.1" or "lemma-g.13".

    Examples
    --------
    >>> (condition,) = samples_of("lemma-a.1")(pd.DataFrame({"n": [1000], "p": [0.1]}))
    >>> bool(condition.met)
    True
    """
    requirements = [requirement for requirement in LEMMAS if requirement.statement == lemma]
    return requires(*requirements, parameters=PARAMETERS)


def reconstructed_claim(name: str, statement: str, check: Any, table: str, **fields: Any) -> Claim:
    """The claim `completion.NAME`, with any further `fields` of a `Claim`.

    Unless those say otherwise, it assumes Theorem 3.1's conditions, and its formula is our
    reconstruction of a displayed equation that our copy of the paper lacks.
    """
    fields.setdefault("source", "reconstructed")
    fields.setdefault("hypotheses", theorem_conditions)
    return Claim(
        id=f"completion.{name}",
        statement=statement,
        symbols=SYMBOLS,
        check=check,
        table=table,
        **fields,
    )
