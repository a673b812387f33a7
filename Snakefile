# config → simulate → raw parquet → aggregate → tables → figures, verdicts and report.
# The papers' declarations say which experiments, tables and figures there are.
from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/plot.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/prove.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/report.smk"


rule all:
    """Every figure, table and verdict, and the report."""
    default_target: True
    input:
        raw_files_of(PLAN.main()),
        tables_of(PLAN.main()),
        "figures/proof_steps.csv",
        "figures/README.md",
        "results/report/index.html",


# A target for each paper outside the main job, such as `explore`.
for study in PLAN.studies():

    rule:
        name:
            study.key
        input:
            raw_files_of([study]),
            tables_of([study]),
            f"figures/{study.key}/README.md",
            "results/report/index.html",
