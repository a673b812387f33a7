"""The checks of exact statements, probabilities and observations. Rates are in `rate`.

A claim passes on an interval at `rules.confidence`, and only if it passes at every setting. It
fails only on the far wider interval that holds for the whole ledger at once.
"""

from lowrank_audit.audit.exact import Exact
from lowrank_audit.audit.observation import Observation
from lowrank_audit.audit.probability import Probability

__all__ = ["Exact", "Observation", "Probability"]
