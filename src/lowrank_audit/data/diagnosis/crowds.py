"""Test whether the one-coin model, with one skill for each worker, describes the votes.

The `crowd` task adds these two tests to its diagnosis. Neither needs the true labels.
`crowds.skills` explains the model, the matrix of agreements and the overlaps.
"""

import numpy as np
from scipy.special import chdtrc as chi2_upper_tail

from lowrank_audit.completion.model import Observations
from lowrank_audit.data.crowds.skills import Skills, weigh_by_overlap
from lowrank_audit.data.diagnosis.common import Assumption
from lowrank_audit.data.estimators.fitting import predict

MISFIT_RATIO = 2.0  # A fit is bad only if its residuals have this many times the model's variance.
SIGNIFICANCE = 1e-3
# The skills s and −s fit equally well. If more than this share of the total skill is negative,
# the choice between them is too close to trust.
MOST_NEGATIVE_SHARE = 1 / 3
OPPOSED_CAMPS = "two opposed camps"


def check_one_coin_model(
    k: int, agreements: Observations, overlap: np.ndarray, skills: Skills
) -> list[Assumption]:
    """Look for two camps that contradict each other, and for agreements that rank 1 cannot fit."""
    weighted = weigh_by_overlap(skills.values, agreements, overlap)
    negative_share = float(-weighted[weighted < 0].sum() / max(np.abs(weighted).sum(), 1e-9))
    camps = Assumption(
        OPPOSED_CAMPS,
        negative_share > MOST_NEGATIVE_SHARE,
        f"{negative_share:.0%} of the skill is against the rest, and the larger camp is believed",
    )
    ratio, freedom = _reduced_chi2(k, agreements, overlap, skills)
    misfit = Assumption(
        "agreements that are not of rank 1",
        ratio > MISFIT_RATIO and bool(chi2_upper_tail(freedom, ratio * freedom) < SIGNIFICANCE),
        f"they stray from the fit with {ratio:.3g} times the variance of chance",
    )
    return [camps, misfit]


def _reduced_chi2(
    k: int, agreements: Observations, overlap: np.ndarray, skills: Skills
) -> tuple[float, int]:
    """Return Pearson's χ² per degree of freedom for the pairs' agreements, and those degrees."""
    pair_count = len(overlap) // 2  # Each pair is stored twice, as (i, j) and as (j, i).
    freedom = pair_count - agreements.n
    if k < 2 or freedom < 1:
        return 0.0, 0
    fitted = predict(skills.fit.factors, agreements.rows, agreements.indices)
    # Undo the scaling, to get the share of their items on which each pair agrees.
    expected = (1 + (k - 1) * fitted) / k
    observed = (1 + (k - 1) * agreements.values) / k
    chance = np.clip(expected, 0.1 / k, 0.95)  # This keeps the binomial variance away from 0.
    chi2 = np.sum(overlap * (observed - expected) ** 2 / (chance * (1 - chance))) / 2
    return float(chi2 / freedom), freedom
