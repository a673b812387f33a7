"""Tables of the study "Is the log⁶n real?", from the trials of `experiments/log_factor.py`.

Mao and Zhang's Theorem 1.1 needs a gap between p and q that grows as log⁶n. This fits the power of
log n at which recovery really starts, and compares the threshold with three known conditions.

The graph has n vertices in k clusters. An edge has the probability p inside a cluster and q across
two, and `q_over_p` is q/p. The three conditions are the theorem's, Vu's earlier bound, and the
information limit, below which no method recovers the clusters exactly.

A trial's threshold is the p from which it recovers the clusters exactly. It is censored if it lies
outside the range searched. A law is a power law fitted to the cells' median thresholds, and a
`Term` is one of its regressors, with the exponent that the theorem gives it (`laws.py`). The
`aggregate` stage calls the `@table` functions.
"""

import math

import numpy as np
import pandas as pd

from lowrank_audit.explore.estimates import CANNOT_TELL, span
from lowrank_audit.explore.laws import Law, Term, fit_law
from lowrank_audit.explore.tables.common import law_table, threshold_table
from lowrank_audit.explore.thresholds import cell_thresholds
from lowrank_audit.paper import Rules, numerals, table
from lowrank_audit.sbm.conditions import conditions_at

QUESTION = "Is the log⁶n in the block model's theorem real?"
HYPOTHESIS = (
    "At a fixed q/p, exact recovery starts at the gap (p − q)√(n/p) = C (log n)ᵃ kᵇ. The leading"
    " term of Theorem 1.1 has a = 6 and b = 1, and the information limit has a = b = 1/2. Vu's"
    " bound has a = 0 and b = 1 in dense graphs, and grows as √n in ones as sparse as these. We"
    " expect a near 1/2."
)
THEOREM_POWER_OF_LOG = 6
LIMIT_POWER_OF_LOG = 0.5  # That of the information limit.
# Each column of margins, and the name of its condition in sbm/conditions.py.
MARGINS = {"theorem_margin": "size", "vu_margin": "vu", "information_margin": "information-limit"}


def _margins(n: int, k: int, p: float, q_over_p: float) -> dict[str, float]:
    """The factor by which each condition is met at the threshold p.

    If a condition scales as the true threshold does, this factor is the same in every cell.
    """
    # A censored threshold gives a p of 0 or infinity.
    if not 0 < p <= 1:
        return dict.fromkeys(MARGINS, math.nan)
    conditions = conditions_at(n, k, p, p * q_over_p)
    margins = {condition.name: condition.margin for condition in conditions}
    return {column: margins[name] for column, name in MARGINS.items()}


def _gap_thresholds(trials: pd.DataFrame) -> pd.DataFrame:
    """Each cell's threshold as the gap (p − q)√(n/p), with the p and the margins there."""
    # A trial's `low` and `high` bracket its threshold of p. Since q/p is fixed, the gap is
    # (1 − q/p)√(np).
    gaps = trials.assign(
        low=(1 - trials.q_over_p) * np.sqrt(trials.n * trials.low),
        high=(1 - trials.q_over_p) * np.sqrt(trials.n * trials.high),
    )
    cells = cell_thresholds(gaps, ["n", "k", "q_over_p"])
    # Turn the median gap back into a p.
    cells["p"] = (cells.threshold / (1 - cells.q_over_p)) ** 2 / cells.n
    margins = [_margins(cell.n, cell.k, cell.p, cell.q_over_p) for cell in cells.itertuples()]
    return cells.join(pd.DataFrame(margins))


def _log_n_term(cells: pd.DataFrame) -> Term:
    return Term("a, the power of log n", np.log(np.log(cells.n)), THEOREM_POWER_OF_LOG)


def _fit_laws(trials: pd.DataFrame, rules: Rules) -> list[Law]:
    """A law in n at the smallest k, which has the most values of n, and a law in both n and k."""
    cells = _gap_thresholds(trials)
    # The column `swept` tells the two laws' cells apart in the table. The second law uses only
    # the values of n that were run at every k.
    smallest_k = cells[cells.k == cells.k.min()].assign(swept="n")
    n_has_every_k = cells.groupby("n").k.transform("size") == cells.k.nunique()
    every_k = cells[n_has_every_k].assign(swept="k")
    return [
        fit_law(
            f"k = {cells.k.min()}: (p − q)√(n/p) = C (log n)ᵃ",
            smallest_k,
            [_log_n_term(smallest_k)],
            rules.confidence,
        ),
        fit_law(
            "every k: (p − q)√(n/p) = C (log n)ᵃ kᵇ",
            every_k,
            [_log_n_term(every_k), Term("b, the power of k", np.log(every_k.k), reference=1)],
            rules.confidence,
        ),
    ]


def _answer(smallest_k: Law, every_k: Law) -> str:
    (a_smallest_k,) = smallest_k.exponents
    a_every_k, b = every_k.exponents
    powers = [a_smallest_k, a_every_k]
    if all(a.high < THEOREM_POWER_OF_LOG for a in powers):
        verdict = "Not at these sizes"
    elif all(a.low > LIMIT_POWER_OF_LOG and a.high >= THEOREM_POWER_OF_LOG for a in powers):
        verdict = "It may be"
    else:
        verdict = CANNOT_TELL.capitalize()
    against_limit = a_smallest_k.against(LIMIT_POWER_OF_LOG, "the information limit's 1/2")
    answer = (
        f"{verdict}: the power of log n is {a_smallest_k} at k = {smallest_k.cells.k.iloc[0]},"
        f" {against_limit}, and {a_every_k} over every k, where the power of k is {b}."
    )
    cells = threshold_table([smallest_k, every_k]).dropna(subset=list(MARGINS))
    if len(cells) > 1:
        answer += (
            f" The threshold lies at {span(cells.information_margin)} times the information limit;"
            " the constant that would make a condition sharp varies"
            f" {_variation(cells.theorem_margin)} for Theorem 1.1,"
            f" {_variation(cells.vu_margin)} for Vu's bound"
            f" and {_variation(cells.information_margin)} for that limit."
        )
    return answer


def _variation(margins: pd.Series) -> str:
    return f"{numerals.in_study(margins.max() / margins.min())}-fold"


@table(of="log_factor")
def log_factor(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    return threshold_table(_fit_laws(trials, rules))


@table(of="log_factor")
def log_factor_law(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    laws = _fit_laws(trials, rules)
    return law_table(QUESTION, HYPOTHESIS, laws, _answer(*laws))
