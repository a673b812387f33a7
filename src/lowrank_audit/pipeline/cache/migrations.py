"""Plans over trials that were made earlier, perhaps by other code: a last run's, an archive's."""

import json
from dataclasses import replace
from typing import Any

from lowrank_audit.base.fields import Cell
from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import trials
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.cache.trials import Wanted
from lowrank_audit.pipeline.plan import Plan, make_plan


def of_run(run: dict[str, Any]) -> Plan:
    """The plan of a recorded run, with the code that it had."""
    plan = make_plan(Config.load(run["config"]), run["code"] | {"trials": run.get("trials", [])})
    archived = run.get("from_archive", True)  # a record that does not say is an earlier release's
    for name, one in plan.wanted.items():
        if archived or name not in run["code"]:  # or the paper has gained the experiment since
            plan.wanted[name] = _as_stored(one)
    return plan


def of_archive(config: Config) -> Plan:
    """The plan that uses the unpacked trials. Settings that the user changed are taken as asked."""
    plan = make_plan(config, json.loads(paths.FROZEN.read_bytes()))
    packed = make_plan(config.load(paths.ARCHIVE_CONFIG, {"papers": config.papers}))
    for folder in plan.folders:
        own = plan.wanted_of([folder])
        stored = list(map(_as_stored, own))
        for one, found in zip(own, stored, strict=True):
            before = packed.wanted[one.experiment.id]
            same = (one.cells, one.seed) == (before.cells, before.seed)
            if same and any(other.cells for other in stored):
                plan.wanted[one.experiment.id] = found
    plan.archived = True
    return plan


def _as_stored(wanted: Wanted) -> Wanted:
    """Only the cells that the cache holds, in the form that the version which ran them had.

    An earlier version lacked some settings, cells and experiments, and its config cannot say so.
    """
    held = {
        digest(c) for _, work in trials.stored(wanted) for item in work or () for c in item.cells
    }
    lacked = () if held.intersection(map(digest, wanted.cells)) else wanted.experiment.added

    def kept(cells: list[Cell]) -> list[Cell]:
        earlier = ({k: v for k, v in cell.items() if k not in lacked} for cell in cells)
        return [cell for cell in earlier if digest(cell) in held]

    variants = [(values, kept(cells)) for values, cells in wanted.variants]
    return replace(wanted, cells=kept(wanted.cells), variants=variants)
