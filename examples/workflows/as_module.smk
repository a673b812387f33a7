from lowrank_audit.home import HOME


module audit:
    snakefile:
        str(HOME / "Snakefile")
    config:
        {"papers": ["completion"], "completion": {"fig1": {"n": 500}}}
    prefix:
        "audit"


use rule * from audit as audit_*


rule mine:
    default_target: True
    input:
        "audit/figures/completion/fig1.pdf",
