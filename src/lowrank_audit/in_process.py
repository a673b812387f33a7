"""Making tables without Snakemake, for notebooks, `settle`, the selftest and the tests.

`settle` and `selftest` are commands, in cli/maintenance/. Three types are used here:

- A *source* describes one experiment's trials (or the list of a paper's cells), and names under
  "makes" the tables that are made from it.
- A `Chunk` is a group of finished trials, as the loop over trials or a worker process yields them.
- A `Piece` is the rows and metadata of one raw file, or the same held only in memory. The aggregate
  stage makes tables from pieces.
"""

from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial

import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import loading
from lowrank_audit.pipeline import run_folder, table_sources
from lowrank_audit.pipeline.cache import raw_files
from lowrank_audit.pipeline.cache.trials import Wanted
from lowrank_audit.pipeline.execution import batch, trial_loop, workers
from lowrank_audit.pipeline.execution.memory_limit import MemoryLimit
from lowrank_audit.pipeline.execution.messages import Chunk
from lowrank_audit.pipeline.plan import Plan, make_plan
from lowrank_audit.stages import aggregate


def compute_tables(
    config: Config, table_ids: Iterable[str], cached: bool = False, isolated: bool = False
) -> dict[str, pd.DataFrame]:
    """Compute the tables with these ids, each of the form PAPER/NAME, at this config.

    With `cached`, trials are read from and added to results/raw under the current folder, and new
    ones run in a worker process. Without `cached`, nothing is stored. The trials then run in this
    process, so that a bug which the selftest plants here on purpose affects them. `isolated` moves
    them to a worker process instead.
    """
    plan = make_plan(config)
    table_ids = list(table_ids)
    sources = [source for folder in plan.folders for source in table_sources.of_paper(plan, folder)]
    known = [table for source in sources for table in source["makes"]]
    if unknown := [table for table in table_ids if table not in known]:
        raise InputError(f"there is no table {unknown[0]}; there are {', '.join(known)}")
    sources = [source for source in sources if set(source["makes"]).intersection(table_ids)]

    if cached:
        # Replay a cached trial of each user's experiment, and stop using the files that differ.
        plan.verify_cache(
            name for source in sources for name in table_sources.experiments_of(source)
        )
        run_folder.mark_rejected(plan.rejected_files())
        pieces = partial(_cached_pieces, plan)
    else:
        pieces = partial(_fresh_pieces, plan, isolated)
    computed = {}
    with loading.users_code():
        for source in sources:
            tables = aggregate.Tables(source, pieces)
            for table_id in source["makes"]:
                if table_id in table_ids:
                    computed[table_id] = tables.compute(table_id, config.audit)
    return {table_id: computed[table_id] for table_id in table_ids}


def _cached_pieces(plan: Plan, experiment: str) -> Iterable[raw_files.Piece]:
    for planned in plan.batches(experiment):
        if not planned.cached:
            batch.write(planned.path, plan.order_for(planned), workers.Options())
    return (raw_files.read(planned.path) for planned in plan.batches(experiment))


def _fresh_pieces(plan: Plan, isolated: bool, experiment: str) -> Iterable[raw_files.Piece]:
    wanted = plan.wanted[experiment]
    limit = MemoryLimit(plan.order(wanted, wanted.work()))
    chunks = []
    if isolated:
        options = workers.Options(uses_cache=False)
        stream = workers.only_chunks(
            workers.run(wanted.target, wanted.seed, wanted.work(), options)
        )
    else:
        stream = _run_here(wanted)
    with closing(stream):
        for chunk in stream:
            limit.check(chunk)
            chunks.append(chunk)
    return [raw_files.Contents(chunks).piece()]


def _run_here(wanted: Wanted) -> Generator[Chunk, None, None]:
    try:
        yield from trial_loop.chunks(wanted.experiment, wanted.seed, wanted.work())
    except trial_loop.TrialError as error:
        raise workers.error_for(wanted.target, wanted.seed, error.failure) from None
