"""Fitting a power law to a study's thresholds. Every module in `tables/` calls `fit_law`.

The log of each cell's median threshold is fitted by least squares, so the confidence intervals
reflect both sampling noise and the law's lack of fit. The cells with the largest n are held out of
the fit. `validation.py` then tests the law on the cells fitted, and on those held out.

A threshold is the value, such as a number of samples, at which an algorithm begins to succeed. n is
the size of the problem. The column `left_out` marks the cells that are held out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.explore.estimates import CANNOT_TELL, Estimate, exponential
from lowrank_audit.explore.misfit import lack_of_fit
from lowrank_audit.explore.validation import judge_fit, judge_prediction
from lowrank_audit.paper import fits

PASSES = "passes"
UNTESTED = "cannot be fitted"
NO_RESIDUAL = 1e-12  # A residual variance below this is only rounding error.


class Term(NamedTuple):
    """One regressor of a law. For a factor nᵃ, its values are log n and its coefficient is a."""

    name: str
    values: pd.Series  # One for each cell.
    reference: float = math.nan  # The coefficient in the paper's theorem, if it has one.


@dataclass(frozen=True)
class Law:
    """A fitted law, and the results of its two tests."""

    name: str
    terms: Sequence[Term]
    constant: Estimate  # The factor C in front of the powers.
    exponents: list[Estimate]  # The coefficient of each term.
    cells: pd.DataFrame  # The thresholds, plus `law`, `left_out`, `predicted` and `verdict`.
    held_out: str  # In words, how it predicts the cells that were held out.
    fit: str  # In words, how it fits the other cells.
    held_out_ok: bool = False
    fit_ok: bool = False
    fit_p: float = math.nan  # The p-value of the lack-of-fit test.
    verdict: str = UNTESTED  # PASSES, or in a few words why it does not pass.

    @property
    def passes(self) -> bool:
        return self.fit_ok and self.held_out_ok


def fit_law(name: str, cells: pd.DataFrame, terms: Sequence[Term], confidence: float) -> Law:
    """Fit threshold = C exp(Σ coefficient × term), and test it.

    `cells` comes from `thresholds.cell_thresholds`. Its censored cells, whose median is outside the
    range searched, are not fitted.
    """
    alpha = 1 - confidence
    left_out = (cells.n == cells.n.max()).to_numpy()
    uncensored = (cells.censored == "no").to_numpy()
    fitted = uncensored & ~left_out
    x = np.column_stack([term.values for term in terms])
    y = np.log(cells.threshold.where(uncensored).to_numpy())
    fit = fits.least_squares(x[fitted], y[fitted])
    cells = cells.assign(law=name, left_out=left_out, predicted=math.nan, verdict=UNTESTED)
    # The fit needs more cells than coefficients, and some residual from which to estimate its
    # error. There is no residual if, for example, the search gave every cell the same threshold.
    if fit is None or fit.degrees < 1 or fit.residual_variance < NO_RESIDUAL:
        return _unfitted_law(name, terms, cells)

    log_constant, *exponents = (
        Estimate(float(value), *fit.interval(index, alpha))
        for index, value in enumerate(fit.coefficients)
    )
    cells["predicted"] = np.exp(fit.predict(x, alpha)[0])  # Without its interval.
    p_value = lack_of_fit(cells[fitted], x[fitted])
    on_fitted = judge_fit(cells[~left_out], p_value, alpha)
    on_held_out = judge_prediction(fit, x[left_out], cells[left_out], alpha)
    faults = [outcome.fault for outcome in (on_fitted, on_held_out) if outcome.fault]
    verdict = " and ".join(faults) if faults else PASSES
    return Law(
        name,
        terms,
        constant=exponential(log_constant),
        exponents=exponents,
        cells=cells.assign(verdict=verdict),
        held_out=on_held_out.text + _censoring_note(cells),
        held_out_ok=not on_held_out.fault,
        fit=on_fitted.text,
        fit_ok=not on_fitted.fault,
        fit_p=p_value,
        verdict=verdict,
    )


def _unfitted_law(name: str, terms: Sequence[Term], cells: pd.DataFrame) -> Law:
    text = f"Too few distinct thresholds were found to fit the law: {CANNOT_TELL}."
    return Law(
        name,
        terms,
        constant=Estimate(),
        exponents=[Estimate() for _ in terms],
        cells=cells,
        held_out=text + _censoring_note(cells),
        fit=text,
    )


def _censoring_note(cells: pd.DataFrame) -> str:
    censored = (cells.censored != "no").sum()
    if censored == 0:
        return ""
    return (
        f" In {censored} of the {len(cells)} cells the median is outside the range searched; those"
        " are not fitted."
    )
