"""Plans over trials that were made earlier, perhaps by other code: a last run's, or an archive's.

Such a plan takes the stored trials as they are, and asks nothing about their dependencies. `pack`
uses one to find a run's trials, and `rebuild` runs the workflow on one.
"""

import json
from dataclasses import replace
from typing import Any

from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import migrations
from lowrank_audit.pipeline.plan import Plan, make_plan


def plan_of_run(record: dict[str, Any]) -> Plan:
    """The plan of a recorded run, with the code that it had."""
    plan = _frozen_plan(Config.load(record["config"]), record["code"], record["trials"])
    for name, wanted in plan.wanted.items():
        is_newer_than_the_run = name not in record["code"]
        if record["cells_may_differ"] or is_newer_than_the_run:
            plan.wanted[name] = migrations.as_stored(wanted)
    return plan


def plan_of_archive(config: Config) -> Plan:
    """The plan that uses the unpacked trials. Settings that the user changed are taken as asked."""
    code = json.loads(paths.FROZEN.read_bytes())
    plan = _frozen_plan(config, code, code.pop("trials"))
    plan.archived = True
    as_packed = make_plan(config.load(paths.ARCHIVE_CONFIG, {"papers": config.papers}))
    for folder in plan.folders:
        stored = [migrations.as_stored(wanted) for wanted in plan.wanted_of([folder])]
        if not any(wanted.cells for wanted in stored):
            continue  # The archive has nothing of this paper, which `Plan.check` then reports.
        for wanted in stored:
            name = wanted.experiment.id
            asked, packed = plan.wanted[name], as_packed.wanted[name]
            if asked.cells == packed.cells and asked.seed == packed.seed:
                plan.wanted[name] = wanted
    return plan


def _frozen_plan(config: Config, code: dict[str, Any], files: list[str]) -> Plan:
    plan = make_plan(config)
    for name in plan.wanted.keys() & code.keys():
        wanted = plan.wanted[name]
        plan.wanted[name] = replace(wanted, frozen_code=code[name], frozen_files=set(files))
    return plan
