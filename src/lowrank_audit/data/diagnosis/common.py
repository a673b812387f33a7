"""Whether a paper's theory applies to a data set: the parts that all three tasks share."""

import math
from dataclasses import dataclass, field

import numpy as np

from lowrank_audit.audit.conditions import Condition
from lowrank_audit.base.numerals import in_diagnosis
from lowrank_audit.data.diagnosis.placement import Placement

UNEVEN = 2.0  # counts are uneven if their variance is this many times the model's


@dataclass(frozen=True)
class Assumption:
    name: str  # what is wrong if it is broken, such as "uneven degrees"
    broken: bool
    evidence: str


@dataclass(frozen=True)
class Counts:
    """A count for each node or row, beside one draw of the same from the fitted model."""

    what: str
    each: str
    data: np.ndarray
    model: np.ndarray


@dataclass(frozen=True)
class Diagnosis:
    fitted: dict[str, float]
    assumptions: list[Assumption]
    counts: Counts
    theorem: str
    conditions: list[Condition] = field(default_factory=list)
    placement: Placement | None = None
    outside: str = ""  # why the theorem does not speak of this kind of problem at all
    errors: dict[str, float] = field(default_factory=dict)  # held-out RMSE: the fit's, then others'

    @property
    def broken(self) -> list[str]:
        return [assumption.name for assumption in self.assumptions if assumption.broken]

    @property
    def lines(self) -> list[str]:
        fitted = ", ".join(f"{name} = {in_diagnosis(value)}" for name, value in self.fitted.items())
        lines = [f"Fitted: {fitted}."]
        lines += [
            f"{'Meets' if c.met else 'Fails'} {c.text} ({source(c)}):"
            f" margin {in_diagnosis(c.margin)}."
            for c in self.conditions
        ]
        if self.placement:
            lines.append(f"{self.placement.title}: {self.placement.text}")
        lines += [
            f"Breaks the model, {a.name}: {a.evidence}." for a in self.assumptions if a.broken
        ]
        if kept := [assumption.name for assumption in self.assumptions if not assumption.broken]:
            lines.append(f"No sign of: {'; '.join(kept)}.")
        return [*lines, self.verdict]

    @property
    def verdict(self) -> str:
        if self.outside:
            return f"{self.theorem} does not cover this case: {self.outside}."
        own = [c for c in self.conditions if c.statement.startswith("theorem")]
        reasons = []
        if failed := sum(not condition.met for condition in own):
            reasons.append(
                f"the data fail {failed} of its {len(own)} conditions, with constants at 1"
            )
        if self.broken:
            reasons.append("the data break its model, which the simulations too assume")
        if not own:
            reasons = ["its model cannot be fitted to these data"]
        if not reasons:
            return f"{self.theorem} applies, if its unknown constants are 1."
        return f"{self.theorem} promises nothing here: {'; '.join(reasons)}."


def source(condition: Condition) -> str:
    """'Theorem 3.1' for theorem-3.1, and 'Abbe and Sandon 2015' for abbe-sandon-2015."""
    *names, last = condition.statement.title().split("-")
    return f"{' and '.join(names)} {last}".strip()


def spread(counts: np.ndarray, expected: np.ndarray, variance: np.ndarray) -> tuple[float, bool]:
    """The counts' variance as a multiple of the model's, and whether chance cannot explain it."""
    ratio = float(np.sum((counts - expected) ** 2) / max(np.sum(variance), 1e-9))
    return ratio, ratio > max(UNEVEN, 1 + 4 * math.sqrt(2 / len(counts)))
