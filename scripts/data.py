"""Run cluster, complete or crowd on one of the user's files."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import data

perform(data.run, snakemake)
