"""Write the steps and the proof maps."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import prove

perform(prove.run, snakemake)
