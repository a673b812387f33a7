"""Draw one figure from its tables: a PNG, a PDF, and a CSV of the numbers drawn."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import plot

perform(plot.run, snakemake)
