"""Run one batch of an experiment's trials, and write them to a raw parquet file."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import simulate

perform(simulate.run, snakemake)
