"""Write down the config and the plan of this run."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import record

perform(record.run, snakemake)
