from lowrank_audit.report import layout
from lowrank_audit.report import steps as report_steps

AUDITED = [
    "results/claims.parquet",
    "results/errata.parquet",
    *PROOF_TABLES,
    *tables_of(PLAN.main()),
]
GALLERY = RUN.planned(report_steps.gallery_job)


rule report:
    """The HTML report. It shows a study that is a target, or whose trials are all cached."""
    input:
        AUDITED,
        "figures/claims.csv",
        "figures/errata.csv",
        "figures/proof_steps.csv",
        "results/evidence/plots.json",
        list(DATA_FILES.values()),
        lambda wildcards: tables_of(RUN.with_targets(Plan.shown)),
        lambda wildcards: report_steps.figure_files(PLAN, RUN.with_targets(Plan.shown)),
        RUN.if_changed(lambda: RUN.with_targets(report_steps.report_job, list(DATA_FILES))),
    output:
        captioned("results/report/claims.csv", "The ledger", "audit"),
        "results/report/index.html",
        [f"results/report/{name}" for name in layout.LATEX],
    log:
        "results/logs/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=GALLERY.mem_mb,
        runtime=GALLERY.runtime,
    params:
        command=command("report.py", "report"),
        caption="A row for each claim, with its verdict, estimate and interval.",
    shell:
        "{params.command:q} --input {input:q} --output {output:q} 2>&1 | tee {log:q} >&2"


rule gallery:
    """The findings, figures and ledger, for reading on a git host."""
    input:
        AUDITED,
        report_steps.figure_files(PLAN, PLAN.main()),
        RUN.if_changed(GALLERY),
    output:
        "figures/README.md",
    log:
        "results/logs/gallery.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=GALLERY.mem_mb,
        runtime=GALLERY.runtime,
    params:
        command=command("gallery.py", GALLERY.name),
    shell:
        "{params.command:q} --input {input:q} --output {output:q} 2>&1 | tee {log:q} >&2"


for study in PLAN.studies():
    job = RUN.planned(report_steps.gallery_job, study)

    rule:
        name:
            job.name
        input:
            report_steps.figure_files(PLAN, [study]),
            RUN.if_changed(job),
        output:
            f"figures/{study.key}/README.md",
        log:
            f"results/logs/{job.name}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=job.mem_mb,
            runtime=job.runtime,
        params:
            command=command("gallery.py", job.name),
        shell:
            "{params.command:q} --input {input:q} --output {output:q} 2>&1 | tee {log:q} >&2"
