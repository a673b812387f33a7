# A rule for each step that only reads: aggregate_*, plot_*, audit, data_* and the report.
for step in JOBS.steps:

    rule:
        name:
            step.name
        input:
            step.inputs,
            order=str(step.order),
        output:
            outputs_of(step),
        log:
            f"results/logs/{step.name}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=step.mem_mb,
            runtime=step.runtime,
        params:
            python=PYTHON,
            job=JOB,
            caption=step.hints.get("caption", ""),
        shell:
            "{params.python:q} {params.job:q} {input.order:q} 2>&1 | tee {log:q} >&2"
