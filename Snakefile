# config → simulate → raw parquet → aggregate → tables → figures, verdicts and report.
# The package plans the jobs from its declarations; docs/architecture.md says how.
from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/derive.smk"


rule all:
    """Every figure, table and verdict, and the report."""
    default_target: True
    input:
        JOBS.outputs(explore=False),


rule explore:
    """The studies of what the papers leave open."""
    input:
        JOBS.outputs(explore=True),
        [path for path in JOBS.outputs(explore=False) if path == REPORT_PAGE],
