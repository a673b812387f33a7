"""Tables of the study "How small must the start be?".

From the trials of `experiments/start_size.py`, this fits laws to the largest start β₀ from which
descent succeeds, and compares them with the bound in Kim and Chung's Theorem 3.1.

β₀ is about the norm of descent's first iterate, and η (`eta`) is its step size. n is the size of
the matrix, np the mean number of samples in a row, and μ (`mu`) the incoherence of the true vector.
The incoherence is n times the largest squared entry of that vector, scaled to length 1.

A trial's threshold, or boundary, is its largest β₀ that succeeds. It is censored if it lies outside
the range searched. A law is a power law fitted to the cells' median thresholds, and a `Term` is one
of its regressors (`laws.py`). The `aggregate` stage calls the `@table` functions.
"""

import numpy as np
import pandas as pd

from lowrank_audit.explore.estimates import CANNOT_TELL, span
from lowrank_audit.explore.laws import Law, Term, fit_law
from lowrank_audit.explore.tables.common import law_table, threshold_table
from lowrank_audit.explore.thresholds import cell_thresholds
from lowrank_audit.paper import Rules, table

QUESTION = "How small must the start be?"
HYPOTHESIS = (
    "If Theorem 3.1's bound is sharp, the largest β₀ from which descent succeeds is C nᵃ (np)ᵇ with"
    " a = −1/4 and b = 1/4, at each μ. We expect instead a steeper boundary where samples are"
    " scarce (the lower half of the np), and a flat one, set by the step size, where they are"
    " ample."
)
THEOREM_POWER_OF_N = -0.25
THEOREM_POWER_OF_NP = 0.25
CELL = ["mu", "n", "np", "eta"]


def _start_thresholds(trials: pd.DataFrame) -> pd.DataFrame:
    """Each cell's largest β₀ that succeeds, beside the two limits that could explain it."""
    trials = trials.assign(
        np=(trials.n * trials.p).round(9),  # Rounding gives back the config's np at every n.
        # True if some start fails, and the largest that succeeds is also the largest that does not
        # diverge. `low` and `high` bracket the trial's threshold, and `high` is infinite if every
        # start succeeds.
        ends_by_diverging=(trials.low == trials.largest_stable) & np.isfinite(trials.high),
    )
    cells = cell_thresholds(trials, CELL)
    diverging = trials.groupby(CELL, sort=False).ends_by_diverging.sum()
    cells["ends_by_diverging"] = diverging.to_numpy()
    # This is Theorem 3.1's largest β₀, without its constant, its logarithms and μ.
    cells["theorem"] = (cells.np / cells.n) ** 0.25
    # With every entry observed, the first step multiplies the start by about 1 − ηβ₀². Beyond this
    # β₀ that factor is below −1, so the step overshoots.
    cells["step_limit"] = np.sqrt(2 / cells.eta)
    cells["samples"] = np.where(cells.np < np.median(cells.np.unique()), "scarce", "ample")
    return cells


def _fit_laws(trials: pd.DataFrame, rules: Rules) -> list[Law]:
    """At each μ, a law for the lower half of the values of np, and another for the upper half."""
    cells = _start_thresholds(trials).sort_values(CELL)
    laws = []
    for (mu, samples), rows in cells.groupby(["mu", "samples"], sort=False):
        name = f"μ = {mu:g}, {samples} samples: β₀ = C nᵃ (np)ᵇ"
        terms = [
            Term("a, the power of n", np.log(rows.n), THEOREM_POWER_OF_N),
            Term("b, the power of np", np.log(rows.np), THEOREM_POWER_OF_NP),
        ]
        laws.append(fit_law(name, rows, terms, rules.confidence))
    return laws


def _finding(law: Law) -> str:
    a, b = law.exponents
    cells = law.cells
    scope = f"At μ = {cells.mu.iloc[0]:g} and np from {span(cells.np)},"
    if np.isnan(a.value):
        return f"{scope} {CANNOT_TELL} the exponents."
    ratios = (cells.threshold / cells.theorem)[cells.censored == "no"]
    return (
        f"{scope} the power of n is {a}, {a.against(THEOREM_POWER_OF_N, '−1/4')},"
        f" and that of np is {b}, {b.against(THEOREM_POWER_OF_NP, '1/4')};"
        f" the boundary is {span(ratios)} times n^(−1/4) (np)^(1/4),"
        f" and in {cells.ends_by_diverging.sum()} of {cells.trials.sum()} trials"
        " the only starts that fail are those that diverge."
    )


@table(of="start_size")
def start_size(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    return threshold_table(_fit_laws(trials, rules))


@table(of="start_size")
def start_size_law(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    laws = _fit_laws(trials, rules)
    return law_table(QUESTION, HYPOTHESIS, laws, " ".join(map(_finding, laws)))
