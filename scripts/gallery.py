"""Write a README that shows the figures on a git host."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import gallery

perform(gallery.run, snakemake)
