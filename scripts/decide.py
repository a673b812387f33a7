"""Decide the steps of each paper's proof."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import decide

perform(decide.run, snakemake)
