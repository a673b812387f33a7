"""What the Snakefile asks of the package: lock the folder, plan, and place the orders."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from filelock import FileLock, Timeout

from lowrank_audit.errors import InputError
from lowrank_audit.files import write_text
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.step import Step

# The kernel drops this lock when its process dies, so nothing is left to unlock after kill -9.
_held: list[FileLock] = []


@dataclass(frozen=True)
class Jobs:
    simulations: list[Step]
    steps: list[Step]

    def outputs(self, explore: bool) -> list[str]:
        every = [*self.simulations, *self.steps]
        return [path for step in every if step.explore == explore for path in step.outputs]

    def simulation(self, batch: str) -> Step:
        return next(step for step in self.simulations if step.name == f"simulate_{batch}")


def lock_folder() -> None:
    """Keep other runs out of the current folder for as long as this process lives."""
    paths.STATE.mkdir(parents=True, exist_ok=True)
    lock = FileLock(paths.LOCK.resolve(), is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another run is using {paths.RESULTS.resolve().parent}. "
            "Wait for it to end, or choose another folder with --directory."
        ) from None
    _held.append(lock)


def begin(overlay: Mapping[str, Any], explore: bool, dry_run: bool = False) -> Jobs:
    """Plan a run in the current folder, with `overlay` laid over the default config."""
    from lowrank_audit.config import load
    from lowrank_audit.pipeline.plan import make_plan

    overlay = dict(overlay)
    from_archive = overlay.pop("from_archive", False)
    config = load(overlay)
    lock_folder()
    frozen = json.loads(paths.FROZEN.read_bytes()) if from_archive else None
    plan = make_plan(config, explore, frozen)
    if from_archive and (lacking := plan.lacking(False) or (explore and plan.lacking(True))):
        raise InputError(f"refusing to simulate: the archive lacks trials of {lacking}")
    for folder in (paths.RESULTS, paths.FIGURES):
        for partial in folder.rglob(".*.partial"):  # left by a job that was killed
            partial.unlink(missing_ok=True)
    jobs = Jobs(plan.simulations, plan.steps)
    for step in [*jobs.simulations, *jobs.steps]:
        step.place_order()
    if not dry_run:
        code = {wanted.experiment.id: wanted.code for wanted in plan.wanted}
        write_text(
            paths.LAST_RUN, json.dumps({"config": config.model_dump(mode="json"), "code": code})
        )
    write_text(paths.PLAN, json.dumps(asdict(jobs)))
    return jobs


def join() -> Jobs:
    """The plan of the run that sent this process to a cluster node."""
    saved = json.loads(paths.PLAN.read_bytes())
    return Jobs(**{part: [Step(**step) for step in steps] for part, steps in saved.items()})
