"""The title and the settings class of our own studies of what the two papers leave open.

The config loader and the report read `PAPER`, as they do in any paper's folder.
"""

from lowrank_audit.explore.settings import ExploreSettings
from lowrank_audit.paper import Paper

# With `main_job=False` a plain run of Snakemake leaves this folder out. `snakemake explore` builds
# it.
PAPER = Paper(title="Open questions", settings=ExploreSettings, main_job=False)
