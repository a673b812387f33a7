"""Some rows of a config's ledger, without Snakemake."""

from collections.abc import Sequence

import pandas as pd

from lowrank_audit.audit.claim import Claim
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper.claims import all_claims, papers_claims, placed
from lowrank_audit.pipeline.plan import make_plan
from lowrank_audit.stages.judge import among


def ledger_of(claims: Sequence[Claim], config: Config, cached: bool = False) -> pd.DataFrame:
    """These claims' rows by id, judged as strictly as in the whole ledger.

    Only what they read is simulated. With `cached`, trials are read from and added to the
    current folder's cache.
    """
    tables = compute_tables(config, sorted({c.table_id for c in claims if c.check}), cached)
    plan, size = make_plan(config), len(all_claims(config.plugins, config.papers))
    own, fixed = papers_claims(plan.main()), plan.deterministic()
    with placed(claims, plan.main()):
        rows, _ = among(claims, own, size, tables.__getitem__, config.audit, deterministic=fixed)
    return rows.set_index("id")
