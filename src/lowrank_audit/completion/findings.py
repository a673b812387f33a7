"""This paper's own sentences in the report's findings, and its LaTeX table.

The report calls each function listed at the end with the paper's tables. A sentence is returned
with the numbers that fill its {Fields}, or as None if the tables cannot support it.
docs/report.md has the details.

`tables` gives a table by its name, and `tables.verdicts` a claim's verdict by its id. The sentence
of `HEADLINE` is the main finding, and those of `FINDINGS` are further ones.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- T1 is the last step of the proof's Phase I. T2 is the last step of Phase II, by which the iterate
  has come near ±x*.
"""

from typing import Any

import pandas as pd

from lowrank_audit.completion.claims.common import ALL_FOUR, GOOD_START, ONE_OVER_ROOT_LOG
from lowrank_audit.paper import evaluate

Sentence = tuple[str, dict[str, float]] | None

SETTING_HEADINGS = {"n": "$n$", "p": "$p$", "mu": r"$\mu$", "eta": r"$\eta$", "beta0": r"$\beta_0$"}
LENGTH_HEADINGS = {
    "T1": "$T_1$",
    "T1_log_free": "$T_1$, no logs",
    "T1_fixed_start": "$T_1$, fixed start",
    "T2_prime": "$T_2'$",
    "T2": "$T_2$",
}


def four_bounds(tables: Any) -> Sentence:
    """How the largest of Theorem 3.1's four errors compares with their bound 1/√log n.

    The claims `theorem-3.1.together` and `theorem-3.1.probability` judge the same measurements.
    """
    trials = tables["theorem_trials"]
    if trials.empty:
        return None
    ratio = evaluate(ALL_FOUR, trials) / evaluate(ONE_OVER_ROOT_LOG, trials)
    broke_a_bound = ~(ratio <= 1)  # Written this way, NaN counts as a failure.
    median = ratio.groupby(trials.n).median()
    failure_rate = broke_a_bound.groupby(trials.n).mean()
    shares = ", ".join(f"{share:.0%} at n = {n:,}" for n, share in failure_rate.items())
    is_supported = tables.verdicts["completion.theorem-3.1.together"] == "supported"
    fell = "fell" if is_supported else "was not shown to fall"
    sentence = (
        "In the median run, the largest of Theorem 3.1’s four errors at T2"
        f" {fell} as fast as the claimed 1/√log n: it was"
        " {FirstMedian} times that at n = {FirstSize}, and {LastMedian} times at n = {LastSize}"
        " ({TheoremTrials} runs, μ = 1, np = {FewestSamples} to {MostSamples}). With the hidden"
        " constant set to 1, which is our choice and not the paper’s, the share of runs that broke"
        f" at least one bound was {shares}. These figures count every start. Our checks of single"
        " bounds, and of larger μ and σ, keep only starts that meet Lemma B.1, as the proof does"
        " ({GoodStarts} of these runs)."
    )
    return sentence, {
        "TheoremTrials": len(trials),
        "GoodStarts": evaluate(GOOD_START, trials).sum(),
        "FewestSamples": round(trials.np.min()),
        "MostSamples": round(trials.np.max()),
        "FirstSize": median.index[0],
        "FirstMedian": median.iloc[0],
        "LastSize": median.index[-1],
        "LastMedian": median.iloc[-1],
        "FirstFailedPercent": round(100 * failure_rate.iloc[0]),
        "LastFailedPercent": round(100 * failure_rate.iloc[-1]),
    }


def small_start(tables: Any) -> Sentence:
    """Figure 3c's mean errors from the smallest and from the largest start, at the middle p."""
    cells = tables["fig3c"]
    if cells.empty:
        return None
    p = cells.p.drop_duplicates().quantile(0.5, interpolation="lower")
    line = cells[cells.p == p].sort_values("beta0")
    if len(line) < 2:
        return None
    small, large = line.iloc[0], line.iloc[-1]
    sentence = (
        "In Figure 3c, at p = {Rate}, the mean error is {LargeStartError} from β₀ = {LargeStart}"
        " and {SmallStartError} from β₀ = {SmallStart}."
    )
    return sentence, {
        "Rate": p,
        "LargeStart": large.beta0,
        "SmallStart": small.beta0,
        "LargeStartError": large.mean_error,
        "SmallStartError": small.mean_error,
    }


def empty_phase(tables: Any) -> Sentence:
    """How often Lemma 5.1's T1 leaves no step for Phase II, among the cells that were run."""
    lengths = tables["phase_lengths"]
    if lengths.empty:
        return None
    timed = lengths[lengths.trials > 0]
    empty_count = (timed.T1 >= timed.T2).sum()
    if empty_count == 0:
        return None
    return (
        "With T1 as Lemma 5.1 defines it, Phase II is empty at {EmptyPhase} of the {Timed} settings"
        " that we timed, so we test the lemmas with a T1 that has no logarithms.",
        {"EmptyPhase": empty_count, "Timed": len(timed)},
    )


def phase_lengths(tables: Any) -> pd.DataFrame:
    """The predicted phase lengths, each paired with its median in the measured runs.

    The LaTeX table shows that median in brackets. glossary.py defines each of the lengths.
    """
    rows = []
    for row in tables["phase_lengths"].to_dict("records"):
        setting = [row[key] for key in SETTING_HEADINGS]
        predicted_and_measured = [(row[key], row[f"{key}_measured"]) for key in LENGTH_HEADINGS]
        rows.append([*setting, *predicted_and_measured, row["T_star"]])
    headings = [*SETTING_HEADINGS.values(), *LENGTH_HEADINGS.values(), r"$T^\star$"]
    return pd.DataFrame(rows, columns=headings)


HEADLINE = [four_bounds]
FINDINGS = [small_start, empty_phase]
LATEX_TABLES = [phase_lengths]
