"""Write the ledger and the errata."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import audit

perform(audit.run, snakemake)
