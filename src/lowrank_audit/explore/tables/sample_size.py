"""Tables of the study "How many samples are really needed?".

From the trials of `experiments/sample_size.py`, this fits a law for each kind of start, and
compares its powers with those that Kim and Chung's Theorem 3.1 asks for. The problem is to complete
a rank-1 matrix from a sample of its entries, each of which is observed with probability p.

The threshold is the np, the mean number of samples in a row of the n × n matrix, from which
gradient descent gets every entry right. Descent starts from a small random vector or from the
spectral estimate. μ (`mu`) is the incoherence n‖u‖∞² of the matrix's unit eigenvector u, which is 1
if all entries of u have the same size.

A threshold is censored if it lies outside the range searched. A law is a power law fitted to the
cells' median thresholds, and a `Term` is one of its regressors (`laws.py`). The `aggregate` stage
calls the `@table` functions.
"""

import numpy as np
import pandas as pd

from lowrank_audit.explore.estimates import CANNOT_TELL, span
from lowrank_audit.explore.laws import Law, Term, fit_law
from lowrank_audit.explore.tables.common import law_table, threshold_table
from lowrank_audit.explore.thresholds import cell_thresholds
from lowrank_audit.paper import Rules, table

QUESTION = "How many samples are really needed?"
HYPOTHESIS = (
    "Descent gets every entry right from np = C (log n)ᵃ μᵇ. Theorem 3.1 asks for a = 22 and b = 5;"
    " we expect both near 1, since every row is seen from about np = log n."
)
THEOREM_POWER_OF_LOG = 22
THEOREM_POWER_OF_MU = 5


def coverage_limit(n: pd.Series) -> pd.Series:
    """The np at which, with probability 1/2, every row has a sample. Rows count as independent."""
    # `empty_row` is the probability that one row has no sample. Solve (1 − empty_row)ⁿ = 1/2 for
    # it, and then (1 − p)ⁿ = empty_row for the sampling rate p.
    empty_row = -np.expm1(-np.log(2) / n)
    return -n * np.expm1(np.log(empty_row) / n)


def _fit_laws(trials: pd.DataFrame, rules: Rules) -> list[Law]:
    cells = cell_thresholds(trials, ["start", "n", "mu"])
    cells["coverage_limit"] = coverage_limit(cells.n)
    laws = []
    for start, rows in cells.groupby("start"):
        in_theorem = start == "random"  # The theorem says nothing about the spectral start.
        reference_a = THEOREM_POWER_OF_LOG if in_theorem else np.nan
        reference_b = THEOREM_POWER_OF_MU if in_theorem else np.nan
        terms = [
            Term("a, the power of log n", np.log(np.log(rows.n)), reference_a),
            Term("b, the power of μ", np.log(rows.mu), reference_b),
        ]
        laws.append(fit_law(f"{start} start: np = C (log n)ᵃ μᵇ", rows, terms, rules.confidence))
    return laws


def _finding(law: Law) -> str:
    a, b = law.exponents
    start = law.cells.start.iloc[0]
    if np.isnan(a.value):
        return f"From the {start} start {CANNOT_TELL} the exponents."
    if start == "random":
        a_against = a.against(THEOREM_POWER_OF_LOG, str(THEOREM_POWER_OF_LOG))
        b_against = b.against(THEOREM_POWER_OF_MU, str(THEOREM_POWER_OF_MU))
        powers = f"the power of log n is {a}, {a_against}, and that of μ is {b}, {b_against}"
    else:
        powers = f"the power of log n is {a} and that of μ is {b}"
    uncensored = law.cells[law.cells.censored == "no"]
    ratios = uncensored.threshold / uncensored.coverage_limit
    return (
        f"From the {start} start {powers}; the threshold is {span(ratios)} times the np at which"
        " every row is seen."
    )


@table(of="sample_size")
def sample_size(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    return threshold_table(_fit_laws(trials, rules))


@table(of="sample_size")
def sample_size_law(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    laws = _fit_laws(trials, rules)
    return law_table(QUESTION, HYPOTHESIS, laws, " ".join(map(_finding, laws)))
