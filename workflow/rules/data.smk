from lowrank_audit.config.data import rule_name
from lowrank_audit.home import PUBLISHED
from lowrank_audit.stages import data

DATA = RUN.planned(data.entries)
DATA_FILES = ["diagnosis.png", "result.csv", "summary.json"]

# data_NAME for each entry under `data`.
for name, entry in DATA.items():
    files = RUN.planned(data.files, name)
    megabytes = sum(file.stat().st_size for file in files) / 1e6

    rule:
        name:
            rule_name(name)
        input:
            files=RUN.source_files(files),
            # The recovery rates that the data are placed among: this run's, and the published.
            diagram=[f"figures/{entry.paper}/recovery.csv"] if entry.paper in KEYS else [],
            published=RUN.source_files(sorted(PUBLISHED.glob("*/*.csv"))),
            style=STYLE_FILE,
            marker=RUN.marker(rule_name(name)),
        output:
            [f"results/data/{name}/{file}" for file in DATA_FILES],
            [f"results/data/{name}/workers.csv"] if getattr(entry, "workers", False) else [],
        log:
            f"results/logs/{rule_name(name)}.log",
        resources:
            **needs(300 + 15 * megabytes, 15 + 2 * megabytes),
        params:
            task=entry.task,
            path=verbatim(entry.path),
            label=verbatim(entry.label or name),
            options=entry.options() | {"seed": config["seed"]},
            style=config["style"],
        script:
            "../../scripts/data.py"
