"""Whether one skill per worker describes the votes."""

import numpy as np
from scipy.special import chdtrc

from lowrank_audit.completion.model import Observations
from lowrank_audit.data.crowds.skills import Skills
from lowrank_audit.data.diagnosis.common import Assumption
from lowrank_audit.data.estimators.fitting import predict

MISFIT = 2.0  # a variance this many times that of chance is a bad fit
SIGNIFICANCE = 1e-3
CONTRARY = 1 / 3  # with more of the skill than this against the rest, s or −s is a close call
CAMPS = "two opposed camps"


def one_skill_each(
    classes: int, seen: Observations, overlap: np.ndarray, skills: Skills
) -> list[Assumption]:
    """Two tests, neither of which needs the truth."""
    ratio, degrees = _pair_misfit(classes, seen, overlap, skills)
    work = np.bincount(seen.rows, overlap, seen.n) * np.clip(skills.values, -1, 1)
    contrary = float(-work[work < 0].sum() / max(np.abs(work).sum(), 1e-9))
    against = f"{contrary:.0%} of the skill is against the rest, and the larger camp is believed"
    stray = f"they stray from the fit with {ratio:.3g} times the variance of chance"
    bad = ratio > MISFIT and bool(chdtrc(degrees, ratio * degrees) < SIGNIFICANCE)
    return [
        Assumption(CAMPS, contrary > CONTRARY, against),
        Assumption("agreements that are not of rank 1", bad, stray),
    ]


def _pair_misfit(k: int, seen: Observations, overlap: np.ndarray, s: Skills) -> tuple[float, int]:
    """Pearson's χ² per degree of freedom for the pairs' agreements, and those degrees."""
    degrees = len(overlap) // 2 - seen.n
    if k < 2 or degrees < 1:
        return 0.0, 0
    fitted = predict(s.fit.factors, seen.rows, seen.indices)
    expected, found = (1 + (k - 1) * fitted) / k, (1 + (k - 1) * seen.values) / k
    chance = np.clip(expected, 0.1 / k, 0.95)
    chi2 = np.sum(overlap * (found - expected) ** 2 / (chance * (1 - chance))) / 2
    return float(chi2 / degrees), degrees
