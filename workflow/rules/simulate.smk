rule simulate:
    """One batch of trials. The file's name is a hash of all that its content depends on."""
    output:
        "results/raw/{paper}/{experiment}/{batch}.parquet",
    log:
        "results/logs/simulate_{paper}_{experiment}_{batch}.log",
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards: JOBS.simulation(wildcards.batch).mem_mb,
        runtime=lambda wildcards: JOBS.simulation(wildcards.batch).runtime,
    params:
        python=PYTHON,
        job=JOB,
        order=lambda wildcards: str(JOBS.simulation(wildcards.batch).order),
    shell:
        "{params.python:q} {params.job:q} {params.order:q} 2>&1 | tee {log:q} >&2"
