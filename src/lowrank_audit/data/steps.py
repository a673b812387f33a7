"""The workflow's step for each file in the config. It runs what the commands run."""

from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lowrank_audit.data import KARATE_CLUB, limits
from lowrank_audit.data.settings import Cluster, rule_name
from lowrank_audit.errors import InputError
from lowrank_audit.explore import lookup
from lowrank_audit.files import write_text
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.fingerprint import file_digest
from lowrank_audit.pipeline.step import Step

if TYPE_CHECKING:
    from lowrank_audit.pipeline.plan import Plan

FOLDER = paths.RESULTS / "data"
FILES = ("diagnosis.png", "result.csv", "summary.json")


def add_steps(plan: Plan) -> list[Step]:
    """A step a file, keyed by the file's content, and placed on this run's own diagram."""
    made = {output for step in plan.steps for output in step.outputs}
    steps = []
    for name, entry in plan.config.data.items():
        if entry is None:
            continue
        files = {} if entry.path == KARATE_CLUB else {"path": Path(entry.path)}
        # A graph's truth may be an attribute of its nodes instead of a file.
        if entry.truth and (not isinstance(entry, Cluster) or Path(entry.truth).is_file()):
            files["truth"] = Path(entry.truth)
        digests = [_digest(f"data.{name}.{key}", file) for key, file in files.items()]
        if isinstance(entry, Cluster) and lookup.SHIPPED_STUDY.is_file():
            digests.append(file_digest(lookup.SHIPPED_STUDY))  # the diagnosis quotes it
        megabytes = sum(file.stat().st_size for file in files.values()) / 1e6
        diagram = paths.figure(f"{entry.paper}/recovery", "csv")
        step = plan.add(
            rule_name(name),
            "lowrank_audit.data.steps:run",
            inputs=[diagram] if str(diagram) in made else [],
            outputs=[FOLDER / name / file for file in FILES],
            args={
                "task": entry.task,
                "path": entry.path,
                "label": entry.label or name,
                "options": entry.options() | {"seed": plan.config.seed},
            },
            depends=digests,
            modules=[f"lowrank_audit.data.{entry.task}"],
            seconds=15 + 2 * megabytes,
            megabytes=300 + 15 * megabytes,
        )
        steps.append(step)
    return steps


def run(step: Step) -> None:
    import pandas as pd

    plot, table, summary = map(Path, step.outputs)
    task, label = import_module(f"lowrank_audit.data.{step.args['task']}"), step.args["label"]
    diagram = pd.read_csv(step.inputs[0]) if step.inputs else None
    result = task.run(Path(step.args["path"]), diagram=diagram, **step.args["options"])
    result.write(table, plot, label)
    write_text(summary, json.dumps(result.summary(label), indent=2, ensure_ascii=False) + "\n")


def _digest(key: str, file: Path) -> str:
    try:
        if not file.is_file():
            raise InputError(f"bad config:\n  {key}: there is no file {file.resolve()}")
        limits.require(file, file.stat().st_size, limits.FILE_BYTES, "bytes")
        return file_digest(file)
    except OSError as error:
        raise InputError(f"bad config:\n  {key}: cannot read {file}: {error.strerror}") from error
