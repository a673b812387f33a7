"""Tables without Snakemake, for notebooks, `settle` and the selftest."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import loading
from lowrank_audit.pipeline.plan import Plan, make_plan
from lowrank_audit.stages import aggregate, simulate


def compute_tables(
    config: Config, table_ids: Iterable[str], cached: bool = False
) -> dict[str, pd.DataFrame]:
    """The tables PAPER/NAME at this config, simulated in this process.

    With `cached`, trials are read from and added to results/raw under the current folder.
    """
    plan, asked = make_plan(config), list(table_ids)
    found: dict[str, pd.DataFrame] = {}
    sources = [source for folder in plan.folders for source in aggregate.sources(plan, folder)]
    known = [name for source in sources for name in source["makes"]]
    if unknown := [name for name in asked if name not in known]:
        raise InputError(f"there is no table {unknown[0]}; there are {', '.join(known)}")
    with loading.users_code():
        for source in (source for source in sources if {*asked} & {*source["makes"]}):
            made = aggregate.tables(source, partial(_pieces, plan, cached), config.audit)
            found |= {name: compute() for name, compute in made if name in asked}
    return {name: found[name] for name in asked}


def _pieces(plan: Plan, cached: bool, experiment: str) -> Iterable[aggregate.Piece]:
    wanted = plan.wanted[experiment]
    room = plan.room(experiment)
    if not cached:
        return [simulate.simulate(wanted.experiment, wanted.seed, wanted.work(), room)]
    for batch in (batch for batch in plan.batches(experiment) if not batch.cached):
        simulate.write(batch.path, wanted.experiment, wanted.seed, wanted.code, batch.work, room)
    return (aggregate.read_raw(batch.path) for batch in plan.batches(experiment))
