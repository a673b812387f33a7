"""The rules `data_NAME`: run `cluster`, `complete` or `crowd` on one of the config's data files.

Each does what the command of that name does, and writes under results/data/NAME.

workflow/rules/data.smk calls `entries` and `files` to make the rules, and `scripts/data.py` calls
`run`.
"""

from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.files import write_text
from lowrank_audit.config.data import Cluster, DataFile
from lowrank_audit.data import KARATE_CLUB, limits
from lowrank_audit.paper import style as styles

if TYPE_CHECKING:
    from lowrank_audit.pipeline.job import Job
    from lowrank_audit.pipeline.plan import Plan


def entries(plan: Plan) -> dict[str, DataFile]:
    """The entries of the config's `data` that get a rule, by name.

    An entry that a config has set to null is left out. The default config has an example, the
    karate club. Unless the user has changed it, that runs only if the paper whose theory it uses is
    among the config's papers.
    """
    listed = {folder.key for folder in plan.folders}
    return {
        name: entry
        for name, entry in plan.config.data.items()
        if entry and (entry.paper in listed or entry != plan.default.data.get(name))
    }


def files(plan: Plan, name: str) -> list[Path]:
    """The user's files that an entry reads."""
    entry = entries(plan)[name]
    named = entry.model_dump(include={"path", "truth", "predict"}, exclude_none=True)
    # A graph's truth may be an attribute of its nodes instead of a file.
    if isinstance(entry, Cluster) and not Path(named.get("truth", "")).is_file():
        named.pop("truth", None)
    input_files = []
    for key, path in named.items():
        if path in ("", KARATE_CLUB):
            continue
        file = Path(path).resolve()
        if not file.is_file():
            raise InputError(f"bad config:\n  data.{name}.{key}: there is no file {file}")
        limits.require(file, file.stat().st_size, limits.FILE_BYTES, "bytes")
        input_files.append(file)
    return input_files


def run(job: Job, task: str, path: str, label: str, options: dict[str, Any], style: Any) -> None:
    """Run the task on the file at `path`. `label` names the data in the plot and the report."""
    from lowrank_audit.data.result import write_table

    styles.use(style)
    # There is a fourth output, the table of workers, only for a `crowd` entry that asks for it.
    plot, table, summary, *workers = job.outputs
    # `diagram` is a table of simulated recovery rates, from the paper whose theory the task uses.
    # The task compares the user's data with them. It is None if this run does not include that
    # paper.
    diagram = next(map(pd.read_csv, job.inputs["diagram"]), None)
    result = import_module(f"lowrank_audit.data.{task}").run(Path(path), diagram=diagram, **options)
    result.write(table, plot, label)
    write_text(summary, json.dumps(result.summary(label), indent=2, ensure_ascii=False) + "\n")
    for file in workers:
        write_table([result.workers], file)
