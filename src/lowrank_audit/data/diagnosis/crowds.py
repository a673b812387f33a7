"""Test whether the one-coin model, with one skill for each worker, describes the votes.

The `crowd` task calls `check_one_coin_model`, and adds its two tests to the diagnosis. Neither test
needs the true labels. A worker here is a person who votes on the classes of items. Each test gives
an `Assumption`, which is named after the defect that it looks for, and is `broken` if it finds it.

In the model, each worker is right with a probability of their own, and otherwise picks one of the
wrong classes at random. There are k classes. The *skill* sᵢ is 1 if worker i is always right, 0 if
they guess, and negative if they do worse than a guess. If two workers agree on the share a of the
items that they share, `agreements` holds (k · a − 1)/(k − 1) for them, and `overlap` holds the
number of those items. Under the model that entry has the mean sᵢsⱼ, so the matrix of agreements has
rank 1, apart from noise. `crowds.skills` measures the matrix and fits the skills.
"""

import numpy as np
from scipy.special import chdtrc as chi2_upper_tail

from lowrank_audit.completion.model import Observations
from lowrank_audit.data.crowds.skills import Skills, weigh_by_overlap
from lowrank_audit.data.diagnosis.common import Assumption
from lowrank_audit.data.estimators.fitting import predict

# The rank-1 fit counts as bad only if its residuals have more than MISFIT_RATIO times the variance
# that the model predicts, and the χ² test's p-value is also below SIGNIFICANCE.
MISFIT_RATIO = 2.0
SIGNIFICANCE = 1e-3
# Workers of positive skill and workers of negative skill form two camps that contradict each other.
# Changing every skill's sign fits equally well, so the votes cannot show which camp is right, and
# `crowds.skills` assumes that it is the one with more total skill. If the other camp has more than
# this share of the total, that assumption is too doubtful to trust.
MOST_NEGATIVE_SHARE = 1 / 3
OPPOSED_CAMPS = "two opposed camps"


def check_one_coin_model(
    k: int, agreements: Observations, overlap: np.ndarray, skills: Skills
) -> list[Assumption]:
    """Look for two camps that contradict each other, and for agreements that rank 1 cannot fit."""
    # A worker's skill counts once for each time that their vote was compared with another.
    weighted_skills = weigh_by_overlap(skills.values, agreements, overlap)
    negative_total = -weighted_skills[weighted_skills < 0].sum()
    total = max(np.abs(weighted_skills).sum(), 1e-9)  # The floor avoids a division by 0.
    negative_share = float(negative_total / total)
    camps = Assumption(
        name=OPPOSED_CAMPS,
        broken=negative_share > MOST_NEGATIVE_SHARE,
        evidence=(
            f"{negative_share:.0%} of the skill is against the rest, "
            "and the larger camp is believed"
        ),
    )
    # `ratio` is the residuals' variance, over the variance that random votes would give them if
    # the model held. It is near 1 for a good fit.
    ratio, freedom = _reduced_chi2(k, agreements, overlap, skills)
    misfit = Assumption(
        name="agreements that are not of rank 1",
        broken=ratio > MISFIT_RATIO
        and bool(chi2_upper_tail(freedom, ratio * freedom) < SIGNIFICANCE),
        evidence=f"they stray from the fit with {ratio:.3g} times the variance of chance",
    )
    return [camps, misfit]


def _reduced_chi2(
    k: int, agreements: Observations, overlap: np.ndarray, skills: Skills
) -> tuple[float, int]:
    """Return Pearson's χ² per degree of freedom for the pairs' agreements, and those degrees."""
    pair_count = len(overlap) // 2  # Each pair is stored twice, as (i, j) and as (j, i).
    # One skill was fitted for each of the n workers, and each takes a degree of freedom.
    freedom = pair_count - agreements.n
    if k < 2 or freedom < 1:
        return 0.0, 0
    fitted = predict(skills.fit.factors, agreements.rows, agreements.indices)
    # Solve entry = (k · a − 1)/(k − 1) for a, the share of its items on which a pair agrees: first
    # for the fitted entries, and then for the measured ones.
    expected = (1 + (k - 1) * fitted) / k
    observed = (1 + (k - 1) * agreements.values) / k
    # The fit can predict a share near or beyond 0 or 1, where the binomial variance vanishes and
    # one pair would swamp the sum. So the variance uses a share that is kept away from those ends.
    clipped = np.clip(expected, 0.1 / k, 0.95)
    variance_per_item = clipped * (1 - clipped)
    # The sum is halved because it has each pair twice.
    chi2 = np.sum(overlap * (observed - expected) ** 2 / variance_per_item) / 2
    return float(chi2 / freedom), freedom
