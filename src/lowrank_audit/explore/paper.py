"""The studies of what the two papers leave open. `snakemake explore` builds them."""

from lowrank_audit.explore.settings import ExploreSettings
from lowrank_audit.paper import Paper

PAPER = Paper(title="Open questions", settings=ExploreSettings, main_job=False)
