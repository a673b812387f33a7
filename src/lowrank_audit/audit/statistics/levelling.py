"""Whether a ratio that rises with a variable keeps rising, or levels off.

A bounded ratio nears its limit as A − B/xᵃ, so its rise for each doubling of x shrinks as 1/xᵃ.
That of a power of x or of log x hardly shrinks. We compare the rises in the range's two halves.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.audit.statistics.design import middle_level
from lowrank_audit.audit.statistics.fits import Fit, least_squares

# A ratio can rise steadily over a short range and be bounded, or bend and rise again. So only this
# factor or more of a variable refutes, or shows that a ratio levels off.
DECIDING_RANGE = 8
# A rise weaker than this power of log x is often a transient.
WEAK_IN_LOGS = 0.75


class Pace(NamedTuple):
    """How fast the rises of a ratio shrink."""

    power: float  # a
    in_logs: float  # or this over log x, if that is less; √log x has 0.5, and 1 − 1/log x has 2
    geometric: float  # the late slope as a share of the early one, where x is a power of a step


# To keep rising, a ratio must be shown to be slower than FAST, and seem slower than SLOW. Over
# levels four times apart, those are rises of 0.5 and 0.66 of the one before. A weak rise must also
# be shown slower than SLOWISH, as surely as any failure must be shown.
SLOW, SLOWISH, FAST = Pace(0.3, 0.6, 0.75), Pace(0.3, 0.75, 0.75), Pace(0.5, np.inf, 0.5)


@dataclass(frozen=True)
class Halves:
    """The slopes of the log of a ratio, early and late on the way to the limit; up is worse."""

    fit: Fit
    weights: np.ndarray  # the two slopes, as combinations of the fit's coefficients
    solver: np.ndarray  # the two slopes, as combinations of the rows
    widths: np.ndarray  # of the halves, in the log of the variable
    middle: float
    geometric: bool  # the variable is a power of the step, and a slope that fades is enough

    @property
    def slopes(self) -> np.ndarray:
        return self.weights @ self.fit.coefficients

    def combined(self, early: Any, late: Any, slopes: np.ndarray | None = None) -> tuple[Any, Any]:
        """The value of early × (early slope) + late × (late slope), and its standard error."""
        a, b = self.slopes if slopes is None else slopes
        (aa, ab), (_, bb) = self.weights @ self.fit.covariance @ self.weights.T
        variance = early**2 * aa + 2 * early * late * ab + late**2 * bb
        return early * a + late * b, np.sqrt(np.maximum(variance, 0))

    def beyond(self, pace: Pace, slopes: np.ndarray | None = None) -> tuple[Any, Any]:
        """By how much the late rise is beyond that of a ratio which levels off at this pace."""
        if self.geometric:
            return self.combined(-pace.geometric, 1, slopes)
        power = min(pace.power, pace.in_logs / max(self.middle, 1))
        grown = self.widths @ (self.slopes if slopes is None else slopes) / 2
        shrunk = np.exp(np.clip(-power * self.widths.sum() / 2 - grown, -50, 50))
        return self.combined(-shrunk, 1, slopes)

    def keeps_rising(
        self, slack: float, usual: float, wide: float, luck: float = 0, slopes: Any = None
    ) -> Any:
        """In standard errors: the usual interval, the ledger's, and what each test must spare."""
        late, error = self.combined(0, 1, slopes)
        early_share, late_share = self.widths / self.widths.sum()
        whole, spread = self.combined(early_share, late_share, slopes)
        weak = ((whole - luck * spread) * max(self.middle, 1) < WEAK_IN_LOGS) & (not self.geometric)

        def slower(pace: Pace, errors: float) -> Any:
            beyond, error = self.beyond(pace, slopes)
            return beyond - (errors + luck) * error >= 0

        rising = (late - luck * error > slack) & slower(SLOW, 0) & slower(FAST, usual)
        return rising & (~weak | slower(SLOWISH, wide))


def halves(
    x: np.ndarray,
    y: np.ndarray,
    draws: np.ndarray,
    axis: int,
    way: int,
    worse: int,
    geometric: bool,
) -> Halves | None:
    """The two halves of one column of x; None with fewer than three levels.

    `way` is the sign with which that column goes to the limit, and `worse` that of a worse y.
    """
    along = way * x[:, axis]
    levels = np.unique(along)
    if len(levels) < 3:
        return None
    middle = (levels[0] + levels[-1]) / 2
    bend = levels[middle_level(levels)]
    # A line for each half. The middle level is in both, and the jackknife knows that.
    rows = np.append(np.flatnonzero(along <= bend), np.flatnonzero(along >= bend))
    late = np.arange(len(rows)) >= np.sum(along <= bend)
    design = np.column_stack([x[rows], late, late * (along[rows] - bend)])
    if (fit := least_squares(design, y[rows], draws[rows])) is None:
        return None
    weights = np.zeros((2, len(fit.coefficients)))
    weights[:, axis + 1], weights[1, -1] = way * worse, worse
    solver = np.zeros((len(y), 2))
    np.add.at(solver, rows, (weights[:, 1:] @ np.linalg.pinv(design - design.mean(axis=0))).T)
    widths = np.array([bend - levels[0], levels[-1] - bend])
    return Halves(fit, weights, solver.T, widths, float(middle), geometric)
