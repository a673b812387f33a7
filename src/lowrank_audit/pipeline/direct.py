"""Tables without Snakemake, for notebooks, tests and the auditor's own test."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lowrank_audit.config import Config
from lowrank_audit.pipeline import catalogue, simulate, store
from lowrank_audit.pipeline.aggregate import gather
from lowrank_audit.pipeline.plan import Plan, simulations, sources, wanted_by


def compute_tables(
    config: Config, table_ids: Iterable[str], cached: bool = False
) -> dict[str, pd.DataFrame]:
    """The tables PAPER/NAME at this config, simulated in this process.

    With `cached`, trials are read from and added to results/raw under the current folder.
    """
    plan, declared = (
        Plan(config, wanted_by(config)),
        {table.id: table for table in catalogue.tables()},
    )
    wanted = {one.experiment.id: one for one in plan.wanted}
    rows = {
        s["experiment"]: pd.DataFrame(s["cells"])
        for s, _ in sources(plan)
        if s["experiment"] not in wanted
    }
    tables = {}
    for table_id in table_ids:
        table = declared.get(table_id)
        source = f"{table.paper}/{table.of}" if table else table_id.removesuffix("_trials")
        if source not in rows:
            one = wanted[source]
            if cached:
                steps = simulations(one)
                for step in steps:
                    if not step.hints["cached"]:
                        simulate.run(step)
                pieces = [store.read(Path(step.outputs[0])) for step in steps]
            else:
                pieces = [simulate.simulate(one.experiment, one.seed, one.work())]
            rows[source] = gather(pieces, one.cells, one.trials)
        tables[table_id] = (
            table.function(rows[source].copy(), config.audit) if table else rows[source]
        )
    return tables
