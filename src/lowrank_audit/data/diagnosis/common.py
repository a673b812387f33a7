"""The `Diagnosis` that `cluster`, `complete` and `crowd` each return, and its text.

A theorem has *conditions*, which are inequalities between the model's parameters, and it also rests
on *assumptions* about the model itself, such as equal degrees. A diagnosis reports on both.

A condition's *margin* is the factor by which its inequality holds (above 1) or fails (below 1). The
theorems leave some constants unknown, and we take those to be 1. The modules `graphs` and
`matrices` build a `Diagnosis`, `result` prints it, and `plot` draws it.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from lowrank_audit.audit.conditions import Condition
from lowrank_audit.base.numerals import in_diagnosis
from lowrank_audit.data.diagnosis.placement import Placement

# `spread` calls counts uneven only if their variance is more than UNEVEN_RATIO times the model's,
# and also more than UNEVEN_STANDARD_ERRORS standard errors above the model's.
UNEVEN_RATIO = 2.0
UNEVEN_STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Assumption:
    name: str  # what is wrong if it is broken, such as "uneven degrees"
    broken: bool
    evidence: str  # a phrase with what was measured, which is printed if it is broken


@dataclass(frozen=True)
class Counts:
    """A count for each node or row of the data, and those of one sample from the fitted model."""

    quantity: str  # such as "degree"
    units: str  # what has a count, such as "nodes"
    data: np.ndarray
    model: np.ndarray


@dataclass(frozen=True)
class Diagnosis:
    fitted: dict[str, float]  # the model's parameters, by their symbols
    assumptions: list[Assumption]
    counts: Counts
    theorem: str  # its name, as it is printed
    conditions: list[Condition] = field(default_factory=list)
    placement: Placement | None = None  # how often the algorithm succeeds on similar data
    outside: str = ""  # why this kind of problem is outside the theorem's scope, if it is
    # The RMSE on held-out entries: first that of the fit, and then those of simple baselines.
    errors: dict[str, float] = field(default_factory=dict)

    @property
    def broken(self) -> list[str]:
        return [assumption.name for assumption in self.assumptions if assumption.broken]

    @property
    def lines(self) -> list[str]:
        fitted = ", ".join(f"{name} = {in_diagnosis(value)}" for name, value in self.fitted.items())
        lines = [f"Fitted: {fitted}."]
        for condition in self.conditions:
            verb = "Meets" if condition.met else "Fails"
            margin = in_diagnosis(condition.margin)
            lines.append(f"{verb} {condition.text} ({cite(condition)}): margin {margin}.")
        if self.placement:
            lines.append(f"{self.placement.title}: {self.placement.text}")
        unbroken = []
        for assumption in self.assumptions:
            if assumption.broken:
                lines.append(f"Breaks the model, {assumption.name}: {assumption.evidence}.")
            else:
                unbroken.append(assumption.name)
        if unbroken:
            lines.append(f"No sign of: {'; '.join(unbroken)}.")
        return [*lines, self.verdict]

    @property
    def verdict(self) -> str:
        if self.outside:
            return f"{self.theorem} does not cover this case: {self.outside}."
        # Only the theorem's own conditions decide the verdict. Any other condition is from another
        # paper, and is shown only for comparison.
        required = [c for c in self.conditions if c.statement.startswith("theorem")]
        if not required:
            return (
                f"{self.theorem} promises nothing here: its model cannot be fitted to these data."
            )
        reasons = []
        failed = sum(not condition.met for condition in required)
        if failed:
            reasons.append(
                f"the data fail {failed} of its {len(required)} conditions, with constants at 1"
            )
        if self.broken:
            reasons.append("the data break its model, which the simulations too assume")
        if not reasons:
            return f"{self.theorem} applies, if its unknown constants are 1."
        return f"{self.theorem} promises nothing here: {'; '.join(reasons)}."


def cite(condition: Condition) -> str:
    """Return 'Theorem 3.1' for theorem-3.1, and 'Abbe and Sandon 2015' for abbe-sandon-2015."""
    *names, number = condition.statement.title().split("-")
    return f"{' and '.join(names)} {number}".strip()


def spread(counts: np.ndarray, expected: np.ndarray, variance: np.ndarray) -> tuple[float, bool]:
    """Test counts for overdispersion, given the mean and the variance of each under the model.

    Return their variance as a multiple of the model's, and whether that is significantly large.
    """
    ratio = float(np.sum((counts - expected) ** 2) / max(np.sum(variance), 1e-9))
    # Under the model, the ratio is about a χ² variable divided by its degrees of freedom, of which
    # there is one for each count.
    standard_error = math.sqrt(2 / len(counts))
    return ratio, ratio > max(UNEVEN_RATIO, 1 + UNEVEN_STANDARD_ERRORS * standard_error)
