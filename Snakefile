# config → simulate → raw parquet → aggregate → tables → figures, verdicts and report.
# The papers' declarations say which experiments, tables and figures there are.
# Each rule's input `marker` is newer than its outputs when its receipt no longer holds.
from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


# This comes first, since its output tells common.smk where a module's prefix puts the run.
rule record:
    """The config and the plan, for `claims`, `settle`, `pack`, `diff` and `prune`.

    `onstart` writes the same. It is not called in a module, nor when there is nothing to be done.
    """
    input:
        marker=lambda wildcards: RUN.marker("record")(wildcards),
    output:
        "results/state/last-run.json",
    log:
        "results/logs/record.log",
    localrule: True
    params:
        record=lambda wildcards: RUN.record,
    script:
        "scripts/record.py"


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
        "results/state/last-run.json",
        TABLES,
        "figures/proof_steps.csv",
        "figures/README.md",
        expand("results/data/{name}/{file}", name=DATA, file=DATA_FILES),
        "results/report/index.html",


# A target for each paper outside the main job, such as `explore`.
for study in PLAN.studies():

    rule:
        name:
            study.key
        input:
            lambda wildcards, study=study: table_files(PLAN.ask_for(study)),
            f"figures/{study.key}/README.md",
            "results/report/index.html",


onstart:
    RUN.start()


onsuccess:
    RUN.end()


onerror:
    RUN.end()
