"""Plans over trials that were made earlier, perhaps by other code: a last run's, or an archive's.

Such a plan is *frozen*: it takes the stored trials as they are, and does not check whether their
code or other dependencies have changed. The command `pack` uses one to find the trials that it puts
in an archive, and the command `rebuild` runs the workflow on one.

`plan.wanted` gives, by experiment id, the cells and the number of trials that the config asks for.
`migrations.as_stored` narrows such a request to the cells that the cache holds. `code` gives, by
experiment id, the hashes of the code that made the trials, by which their raw files are found.
"""

import json
from dataclasses import replace
from typing import Any

from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import migrations
from lowrank_audit.pipeline.plan import Plan, make_plan


def plan_of_run(record: dict[str, Any]) -> Plan:
    """The plan of a finished run, from its record of its config, code hashes and raw files."""
    plan = _frozen_plan(Config.load(record["config"]), record["code"], record["trials"])
    for name, wanted in plan.wanted.items():
        is_newer_than_the_run = name not in record["code"]
        # `cells_may_differ` says that the config may list other cells than those that the run used,
        # as when the run was itself rebuilt from an archive.
        if record["cells_may_differ"] or is_newer_than_the_run:
            plan.wanted[name] = migrations.as_stored(wanted)
    return plan


def plan_of_archive(config: Config) -> Plan:
    """The plan that uses the trials of an unpacked archive.

    An experiment is narrowed to its stored cells only if `config` gives it the same cells and seed
    as the archive's own config. If the user changed those, the plan asks for what the user wrote.
    """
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
