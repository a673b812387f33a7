"""The two tests that a fitted law must pass. `laws.fit_law` applies both.

1. It must fit the cells that it was fitted on: within their noise, and with no censored cell off
   by more than a factor WORST_MISS.
2. It must predict the cells with the largest n, which were held out. It fails if the geometric mean
   of measured over predicted is not within a factor MEAN_MISS of 1, if the confidence interval of
   that mean excludes 1, or if any one cell, censored or not, is off by more than WORST_MISS. A law
   whose interval reaches further than WORST_MISS each way is too vague to pass.

A trial's *threshold* is the value of one parameter, such as the number of samples, at which an
algorithm turns from failing to succeeding, or the reverse. A cell is *censored* if the median of
its trials' thresholds is outside the range searched. Its column `censored` is then "below" or
"above", and otherwise "no".

A law is a power law fitted to the cells' median thresholds, and n is the size of the problem. Each
cell has the measured `threshold` and the law's `predicted` one. If it is censored, `bound` is the
end of the range beyond which it lies. `alpha` is the significance level of the tests.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.explore.estimates import CANNOT_TELL, exponential
from lowrank_audit.paper import fits, intervals, numerals

MEAN_MISS = 1.5
WORST_MISS = 2.0
MISFITS = "misfits its cells"


class Outcome(NamedTuple):
    text: str  # The test's result, as a sentence.
    fault: str = ""  # In a few words, why the law does not pass. Empty if it passes.


def judge_fit(cells: pd.DataFrame, p_value: float, alpha: float) -> Outcome:
    """The first test. `p_value` is that of `misfit.lack_of_fit` on the uncensored cells."""
    errors = _log_errors(cells).abs()
    uncensored = cells.censored == "no"
    in_quartiles = cells.predicted.between(cells.lower_quartile, cells.upper_quartile)[uncensored]
    text = (
        f"The law is outside the quartiles in {(~in_quartiles).sum()} of the {len(in_quartiles)}"
        f" cells fitted, and off by up to {_fold(errors[uncensored].max())}"
    )
    p_text = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if p_value < alpha:
        return Outcome(f"{text}, more than their noise explains ({p_text}): it misfits.", MISFITS)
    worst_censored = errors[~uncensored].max()
    if worst_censored > math.log(WORST_MISS):
        text += f"; a censored cell is off at least {_fold(worst_censored)}: it misfits."
        return Outcome(text, MISFITS)
    if math.isnan(p_value):
        text += "; these trials cannot tell whether that is noise."
        return Outcome(text, "has too few trials to test its fit")
    return Outcome(f"{text}, which their noise can explain ({p_text}): it fits.")


def judge_prediction(fit: fits.Fit, x: np.ndarray, cells: pd.DataFrame, alpha: float) -> Outcome:
    """The second test. `cells` are those held out, and `x` has their regressors."""
    errors = _log_errors(cells)
    uncensored = (cells.censored == "no").to_numpy()
    worst = errors.abs().max()
    mean_is_off = False
    is_precise = False
    text = f"At n = {cells.n.iloc[0]:,}, left out of the fit,"
    if uncensored.any():
        mean_error = errors[uncensored].mean()
        half_width = _half_width_of_mean_error(fit, x[uncensored], alpha)
        mean_is_off = abs(mean_error) > min(half_width, math.log(MEAN_MISS))
        is_precise = half_width <= math.log(WORST_MISS)
        ratio = exponential([mean_error, mean_error - half_width, mean_error + half_width])
        text += f" {_predicted_and_measured(cells[uncensored])}, a ratio of {ratio}"
    else:
        text += " no threshold is inside the range searched"

    # With one uncensored cell, the ratio in the text is already the worst cell's error.
    ratio_says_it_all = len(cells) == 1 and uncensored.all()
    if worst > 0 and not ratio_says_it_all:
        at_least = "" if uncensored.all() else "at least "
        text += f"; the worst cell is off {at_least}{_fold(worst)}"
    if mean_is_off or worst > math.log(WORST_MISS):
        return Outcome(f"{text}: it fails.", "fails at the size left out")
    if not is_precise:
        return Outcome(f"{text}: {CANNOT_TELL} whether it holds.", "is too vague to test")
    return Outcome(f"{text}: it passes this test.")


def _log_errors(cells: pd.DataFrame) -> pd.Series:
    """log(measured / predicted). For a censored cell, the value nearest to 0 that it can have."""
    measured = cells.threshold.where(cells.censored == "no")
    at_bound = np.log(cells.bound / cells.predicted)
    # A censored cell has no error if the prediction lies beyond the same end of the range.
    if_above = at_bound.clip(lower=0)
    if_below = at_bound.clip(upper=0)
    if_censored = if_above.where(cells.censored == "above", if_below)
    return np.log(measured / cells.predicted).fillna(if_censored)


def _half_width_of_mean_error(fit: fits.Fit, x: np.ndarray, alpha: float) -> float:
    """Half the prediction interval for the mean log threshold of new cells with regressors x."""
    centre = np.concatenate([[1], x.mean(axis=0)])  # The 1 multiplies the intercept.
    variance = centre @ fit.covariance @ centre + fit.residual_variance / len(x)
    return intervals.student_quantile(fit.degrees, alpha) * math.sqrt(variance)


def _predicted_and_measured(cells: pd.DataFrame) -> str:
    predicted, measured = np.exp(np.log(cells[["predicted", "threshold"]]).mean())
    text = (
        f"the law predicts {numerals.in_study(predicted)}"
        f" and {numerals.in_study(measured)} is measured"
    )
    if len(cells) > 1:
        text += f" (geometric means of {len(cells)} cells)"
    return text


def _fold(log_ratio: float) -> str:
    """A ratio, given by its logarithm, as text such as "2-fold"."""
    return f"{numerals.in_study(np.exp(log_ratio))}-fold"
