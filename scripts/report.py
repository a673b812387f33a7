"""Write the HTML report and the LaTeX tables."""

from lowrank_audit.pipeline.job import perform
from lowrank_audit.stages import report

perform(report.run, snakemake)
