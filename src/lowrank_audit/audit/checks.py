"""All the built-in kinds of check in one place. The ledger uses `BUILT_IN` to recognise them.

A check is called with a table of trials, the config's thresholds (`rules`) and `alpha`, the allowed
probability that a true claim fails, and it returns a `Finding`. A claim passes if, in every cell,
the confidence interval at the level `rules.confidence` bears it out. It fails only if the far wider
interval at the level 1 − `alpha` contradicts it. Otherwise it is inconclusive.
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
