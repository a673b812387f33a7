rule simulate:
    """One batch of trials. The file's name is a hash of all that its content depends on."""
    input:
        RUN.if_damaged,
    output:
        "results/raw/{paper}/{experiment}/{batch}.parquet",
    log:
        "results/logs/simulate_{paper}_{experiment}_{batch}.log",
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: RUN.batch(wildcards).mem_mb(wildcards, attempt),
        runtime=lambda wildcards, attempt: RUN.batch(wildcards).runtime(wildcards, attempt),
    params:
        command=command("simulate.py"),
    shell:
        "{params.command:q} 2>&1 >>{log:q} | tee -a {log:q} >&2"
