"""Draw the evidence of each claim in a ledger."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import plot_evidence

perform(plot_evidence.run, snakemake)
