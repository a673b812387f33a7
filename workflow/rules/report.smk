from lowrank_audit.report import layout, rule_inputs

LABEL = RUN.planned(rule_inputs.label)
TEMPLATES = RUN.source_files(rule_inputs.templates(PLAN))
PUBLISHED_DATA = [name for name, entry in DATA.items() if entry.publish]


rule report:
    """The HTML report. It shows a study that is a target, or whose trials are all cached."""
    input:
        audited=[*AUDITED, *PROOFS, "results/evidence/plots.json"],
        ledgers=expand("figures/{name}.csv", name=layout.LEDGERS),
        tables=lambda wildcards: table_files(tables_of(PLAN.shown())),
        figures=lambda wildcards: rule_inputs.figure_files(PLAN, PLAN.shown()),
        data=expand("results/data/{name}/{file}", name=PUBLISHED_DATA, file=DATA_FILES),
        templates=TEMPLATES,
        manuscripts=MANUSCRIPTS,
        marker=RUN.marker("report"),
    output:
        report(
            "results/report/claims.csv",
            caption=CAPTION,
            category="audit",
            labels={"title": "The ledger"},
        ),
        "results/report/index.html",
        expand("results/report/{name}", name=layout.LATEX),
    log:
        "results/logs/report.log",
    resources:
        **needs(),
    params:
        config=RUN.planned(rule_inputs.public_config),
        default_config=rule_inputs.is_default(PLAN),
        papers=verbatim(config["papers"]),
        label=verbatim(LABEL),
        tables=lambda wildcards: tables_of(PLAN.shown()),
        figures=lambda wildcards: rule_inputs.figures(PLAN, PLAN.shown()),
        data=PUBLISHED_DATA,
        from_archive=PLAN.archived,
        caption="A row for each claim, with its verdict, estimate and interval.",
    script:
        "../../scripts/report.py"


rule gallery:
    """The findings, figures, errata, proofs and ledger for a git host, and the LaTeX files."""
    input:
        audited=[*AUDITED, *PROOFS],
        tables=TABLES,
        figures=rule_inputs.figure_files(PLAN, PLAN.main()),
        templates=TEMPLATES,
        manuscripts=MANUSCRIPTS,
        marker=RUN.marker("gallery"),
    output:
        expand("figures/{page}.md", page=layout.PAGES),
        expand("figures/{name}", name=layout.LATEX),
    log:
        "results/logs/gallery.log",
    resources:
        **needs(),
    params:
        papers=verbatim(config["papers"]),
        label=verbatim(LABEL),
        seed=config["seed"],
        tables=tables_of(PLAN.main()),
        figures=rule_inputs.figures(PLAN, PLAN.main()),
    script:
        "../../scripts/gallery.py"


for study in PLAN.studies():

    rule:
        name:
            f"gallery_{study.key}"
        input:
            figures=rule_inputs.figure_files(PLAN, [study]),
            templates=TEMPLATES,
            marker=RUN.marker(f"gallery_{study.key}"),
        output:
            f"figures/{study.key}/README.md",
        log:
            f"results/logs/gallery_{study.key}.log",
        resources:
            **needs(),
        params:
            study=lambda wildcards, key=study.key: key,
            figures=rule_inputs.figures(PLAN, [study]),
        script:
            "../../scripts/gallery.py"
