"""Fitting a law to thresholds, and testing it at the largest n, which the fit never sees.

Every study uses this one rule. The log of each cell's median threshold is fitted by least squares,
so the intervals take in both chance and the law's misfit. At the size left out, the geometric mean
of measured over predicted must be within TOLERATED of 1, and its interval must contain 1. A law
whose interval reaches further than VAGUE each way could hardly have failed, and does not pass.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lowrank_audit.audit.fits import Fit, least_squares
from lowrank_audit.audit.intervals import student_quantile

TOLERATED = 1.5
VAGUE = 2.0
CANNOT_TELL = "these sizes cannot tell"


class Term(NamedTuple):
    name: str
    values: pd.Series  # what the coefficient multiplies in the log of the threshold
    reference: float = math.nan


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "not measured"
        return f"{figures(self.value)} ({figures(self.low)} to {figures(self.high)})"

    def against(self, value: float, name: str) -> str:
        """
        >>> Estimate(1, 0.5, 1.5).against(6, "the theorem's 6")
        "below the theorem's 6"
        >>> Estimate().against(6, "6")
        'which these sizes cannot tell from 6'
        """
        if self.high < value:
            return f"below {name}"
        return f"above {name}" if self.low > value else f"which {CANNOT_TELL} from {name}"


@dataclass(frozen=True)
class Law:
    name: str
    terms: Sequence[Term]
    constant: Estimate
    exponents: list[Estimate]
    cells: pd.DataFrame  # the thresholds, with `law`, `left_out` and `predicted`
    held_out: str
    held_out_ok: bool


def figures(value: float) -> str:
    """
    >>> figures(-0.25049), figures(12345.6), figures(math.inf)
    ('−0.25', '12,346', '∞')
    """
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
    return text.replace("inf", "∞").replace("-", "−").replace("e−", "e-")


def fit_law(name: str, cells: pd.DataFrame, terms: Sequence[Term], confidence: float) -> Law:
    """Fit threshold = C exp(Σ coefficient × term) to the cells that are not censored."""
    alpha = 1 - confidence
    x = np.column_stack([term.values for term in terms])
    left_out, known = (cells.n == cells.n.max()).to_numpy(), (cells.censored == "no").to_numpy()
    y = np.log(cells.threshold.where(known).to_numpy())
    fit = least_squares(x[known & ~left_out], y[known & ~left_out])
    cells = cells.assign(law=name, left_out=left_out, predicted=math.nan)
    gaps = ""
    if not known.all():
        gaps = (
            f" In {np.sum(~known)} of the {len(cells)} cells the median is outside the range"
            " searched; those are neither fitted nor tested."
        )
    # With no residual there is no measure of error, as when all thresholds share one bracket.
    if fit is None or fit.degrees < 1 or fit.residual_variance < 1e-12:
        text = f"Too few distinct thresholds were found to fit the law: {CANNOT_TELL}.{gaps}"
        return Law(name, terms, Estimate(), [Estimate()] * len(terms), cells, text, False)
    constant, *exponents = (
        Estimate(float(value), *fit.interval(index, alpha))
        for index, value in enumerate(fit.coefficients)
    )
    cells["predicted"] = np.exp(fit.predict(x, alpha)[0])
    text, ok = _test(fit, x[known & left_out], y[known & left_out], cells.n.max(), alpha)
    return Law(name, terms, exponential(constant), exponents, cells, text + gaps, ok)


def exponential(logarithms: Iterable[float]) -> Estimate:
    return Estimate(*(math.inf if value > 700 else math.exp(value) for value in logarithms))


def _test(fit: Fit, x: np.ndarray, y: np.ndarray, n: int, alpha: float) -> tuple[str, bool]:
    if not len(y):
        return f"No threshold was found at n = {n:,}, so the law is untested.", False
    predicted = fit.predict(x, alpha)[0]
    centre = np.concatenate([[1], x.mean(axis=0)])
    variance = centre @ fit.covariance @ centre + fit.residual_variance / len(y)
    miss, half = np.mean(y - predicted), student_quantile(fit.degrees, alpha) * math.sqrt(variance)
    if abs(miss) > min(half, math.log(TOLERATED)):
        verdict = "it fails"
    else:
        verdict = "it passes" if half <= math.log(VAGUE) else f"{CANNOT_TELL} whether it holds"
    text = (
        f"At n = {n:,}, left out of the fit, the law predicts {figures(np.exp(predicted.mean()))}"
        f" and {figures(np.exp(y.mean()))} is measured, a ratio of"
        f" {exponential([miss, miss - half, miss + half])}: {verdict}."
    )
    if len(y) > 1:
        worst = figures(np.exp(np.abs(y - predicted).max()))
        text += f" These are geometric means of {len(y)} cells; the worst is off {worst}-fold."
    return text, verdict == "it passes"


def points(laws: Iterable[Law]) -> pd.DataFrame:
    """The cells of each law in turn."""
    return pd.concat([law.cells for law in laws], ignore_index=True)


def law_table(question: str, hypothesis: str, laws: Sequence[Law], answer: str) -> pd.DataFrame:
    """A row for each fitted term. The answer ends with how the laws fared at the size left out."""
    passed = sum(law.held_out_ok for law in laws)
    answer += f" Laws that pass their held-out test: {passed} of {len(laws)}."
    rows = []
    for law in laws:
        named = [(term.name, term.reference) for term in law.terms] + [("C", math.nan)]
        for (term, reference), found in zip(named, [*law.exponents, law.constant], strict=True):
            rows.append(
                {"question": question, "hypothesis": hypothesis, "law": law.name, "term": term}
                | {"estimate": found.value, "ci_low": found.low, "ci_high": found.high}
                | {"reference": reference, "held_out": law.held_out}
                | {"held_out_ok": law.held_out_ok, "answer": answer}
            )
    return pd.DataFrame(rows)


def span(values: pd.Series) -> str:
    """
    >>> span(pd.Series([2.0, math.nan, 0.5]))
    '0.5 to 2'
    """
    return f"{figures(values.min())} to {figures(values.max())}"
