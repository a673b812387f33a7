"""All the built-in kinds of check in one place. The ledger uses `BUILT_IN` to recognise them.

A check is called with a table of trials, the config's thresholds and `alpha`, the allowed
probability that a true claim fails, and it returns a `Finding`. A claim passes on a confidence
interval at `rules.confidence`, and only if it passes in every cell. It fails only on the far
wider interval at confidence 1 − `alpha`. In between it is inconclusive.
"""

from lowrank_audit.audit.contraction import Contraction
from lowrank_audit.audit.distribution import Distribution
from lowrank_audit.audit.exact import Exact
from lowrank_audit.audit.limit import Limit
from lowrank_audit.audit.mean import Mean
from lowrank_audit.audit.observation import Observation
from lowrank_audit.audit.probability import Probability
from lowrank_audit.audit.rate import Rate

BUILT_IN = (Contraction, Distribution, Exact, Limit, Mean, Observation, Probability, Rate)
