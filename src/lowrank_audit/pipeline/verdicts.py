"""Some rows of a config's ledger, without Snakemake."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.ledger import judge
from lowrank_audit.fields import Once
from lowrank_audit.paper.products import SETTINGS
from lowrank_audit.pipeline import catalogue, outside
from lowrank_audit.pipeline.direct import compute_tables
from lowrank_audit.pipeline.judge import all_claims
from lowrank_audit.pipeline.plan import table_ids
from lowrank_audit.pipeline.settings import Settings


def deterministic_tables(config: Settings) -> list[str]:
    """The ids of the tables in which nothing is random."""
    found = []
    for folder in catalogue.find(config.papers):
        names = [one.name for one in folder.experiments if not one.of]
        once = [n for n in names if isinstance(config.variants(folder.key, n)[0].grid, Once)]
        found += [table for name in [*once, SETTINGS] for table in table_ids(folder, name)]
    return found


def ledger_of(claims: Sequence[Claim], config: Settings, cached: bool = False) -> pd.DataFrame:
    """These claims' rows by id, judged as strictly as in the whole ledger.

    Only what they read is simulated. With `cached`, trials are read from and added to the
    current folder's cache.
    """
    tables = compute_tables(config, sorted({c.table_id for c in claims if c.check}), cached)
    size, fixed = len(all_claims(config.plugins, config.papers)), deterministic_tables(config)
    with outside.users_code(*map(Path, config.plugins)):
        ledger, _ = judge(claims, tables.__getitem__, config.audit, size, deterministic=fixed)
    return ledger.set_index("id")
