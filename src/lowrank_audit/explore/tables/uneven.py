"""Tables of the study "Beyond the symmetric model", from the trials of `experiments/uneven.py`.

For each kind of unevenness and each clustering method, this finds the level at which the method
breaks, and fits a law to it. The paper's method is `mst`, a cut of the minimum spanning tree.

A level is a degree of unevenness, as `LEVELS` describes, and a method breaks where its accuracy
falls below `REQUIRED_ACCURACY`. That level is its threshold. The graph has n vertices in k
clusters. The signal is the clusters' strength, in multiples of the least at which exact recovery is
possible (`strength.py`).

A threshold is censored if it lies outside the range searched. It is then stored as 0 if the method
fails at every level, and as infinity if it fails at none. A law is a power law fitted to the cells'
median thresholds, and a `Term` is one of its regressors (`laws.py`). The `aggregate` stage calls
the `@table` functions.
"""

import numpy as np
import pandas as pd

from lowrank_audit.explore.estimates import CANNOT_TELL, exponential, span
from lowrank_audit.explore.laws import Law, Term, fit_law
from lowrank_audit.explore.search import on_ladder
from lowrank_audit.explore.tables.common import law_table, threshold_table
from lowrank_audit.explore.thresholds import cell_thresholds
from lowrank_audit.paper import Rules, intervals, table

REQUIRED_ACCURACY = 0.9  # From this accuracy on, a method counts as having found the clusters.
QUESTION = "Where does vanilla SVD break beyond the symmetric model, and what wins it back?"
HYPOTHESIS = (
    f"A method's accuracy falls below {REQUIRED_ACCURACY:g} at the unevenness C nᵃ sᵇ, where s is"
    " the even graph's signal in multiples of the information limit. We expect a near 0 and b above"
    " 0, mst to break first, and unit rows to help mainly against uneven degrees."
)
# What the setting `level` means for each kind of unevenness.
LEVELS = {
    "sizes": "ratio of cluster sizes",
    "densities": "ratio of the clusters' p",
    "degrees": "variation of propensities",
}
# A threshold is found for each combination of these columns, which this module calls a cell.
CELL = ["kind", "method", "n", "k", "signal"]


def _brackets(trials: pd.DataFrame) -> pd.DataFrame:
    """For each method and trial number, the two levels between which the method breaks."""
    rows = []
    # A ladder is the trials that share a trial number, one at each level. `on_ladder` uses only
    # the number of successes, as if they had all come at the lowest levels, so that one stray
    # result cannot decide where the method breaks.
    for _, ladder in trials.groupby([*CELL, "trial"], sort=False):
        successes = int((ladder.accuracy >= REQUIRED_ACCURACY).sum())
        bracket = on_ladder(sorted(ladder.level), successes)
        settings = {name: ladder[name].iloc[0] for name in CELL}
        rows.append(settings | bracket._asdict())
    return pd.DataFrame(rows)


def _fit_laws(trials: pd.DataFrame, rules: Rules) -> list[Law]:
    cells = cell_thresholds(_brackets(trials), CELL)
    laws = []
    for (kind, method), rows in cells.groupby(["kind", "method"], sort=False):
        name = f"{kind}, {method}: unevenness = C nᵃ sᵇ"
        terms = [
            Term("a, the power of n", np.log(rows.n)),
            Term("b, the power of the signal", np.log(rows.signal)),
        ]
        laws.append(fit_law(name, rows, terms, rules.confidence))
    return laws


def _finding(kind: str, cells: pd.DataFrame, confidence: float) -> str:
    """A sentence with mst's thresholds, and each other method's as a multiple of them."""
    thresholds = cells.pivot(index=["n", "signal"], columns="method", values="threshold")
    uncensored = thresholds.where((thresholds > 0) & np.isfinite(thresholds))

    phrases = _censoring_phrases(thresholds.mst)
    if uncensored.mst.notna().any():
        phrases.insert(0, f"breaks at {span(uncensored.mst)}")
    clauses = [f"mst {' and '.join(phrases)}"]
    for method in ("kmeans", "normalized"):
        gain = _gain_phrase(uncensored[method] / uncensored.mst, confidence)
        phrases = [gain, *_censoring_phrases(thresholds[method])]
        clauses.append(f"{method} {' and '.join(phrases)}")
    return f"By the {LEVELS[kind]}, over {len(thresholds)} settings: {'; '.join(clauses)}."


def _censoring_phrases(thresholds: pd.Series) -> list[str]:
    """Phrases that count the cells where a method fails at every level, and at none."""
    counts = {"always fails": (thresholds == 0).sum(), "never fails": np.isinf(thresholds).sum()}
    return [f"{outcome} in {count}" for outcome, count in counts.items() if count]


def _gain_phrase(ratios: pd.Series, confidence: float) -> str:
    """The geometric mean of the ratios of two methods' thresholds, in words."""
    log_ratios = np.log(ratios).dropna()
    if len(log_ratios) < 2:
        return f"has a gain that {CANNOT_TELL}"
    factor = exponential(intervals.mean_interval(log_ratios, 1 - confidence))
    return f"goes {factor} times as far in the {len(log_ratios)} where both break"


@table(of="uneven")
def uneven_rates(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Each method's success rate at each level, and the graphs' median measured unevenness."""
    by = [*CELL, "level"]
    trials = trials.assign(holds=trials.accuracy >= REQUIRED_ACCURACY)
    rates = intervals.success_rates(trials, by, "holds", rules.confidence)
    groups = trials.groupby(by, sort=False)
    return rates.assign(
        statistic=groups.statistic.median().to_numpy(),
        accuracy=groups.accuracy.mean().to_numpy(),
        holds_from=REQUIRED_ACCURACY,
    )


@table(of="uneven")
def uneven(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    return threshold_table(_fit_laws(trials, rules))


@table(of="uneven")
def uneven_law(trials: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    laws = _fit_laws(trials, rules)
    kinds = threshold_table(laws).groupby("kind", sort=False)
    answer = " ".join(_finding(kind, cells, rules.confidence) for kind, cells in kinds)
    return law_table(QUESTION, HYPOTHESIS, laws, answer)
