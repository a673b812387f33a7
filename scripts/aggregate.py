"""Gather experiments' raw files, and write their tables."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import aggregate

perform(aggregate.run, snakemake)
