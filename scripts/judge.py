"""Judge one paper's own claims."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import judge

perform(judge.run, snakemake)
