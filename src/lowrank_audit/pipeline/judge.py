"""The audit stage: tables to the ledger, the errata and each claim's evidence."""

import re
import runpy
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.ledger import examine_errata, judge
from lowrank_audit.audit.settings import Rules
from lowrank_audit.errors import InputError
from lowrank_audit.pipeline import catalogue, paths, store
from lowrank_audit.pipeline.step import Step

_NUMBER = re.compile(r"-([a-z]?)\.?(\d*)\.?(\d*)(?=\.|$)")


def all_claims(plugins: Sequence[str] = ()) -> list[Claim]:
    """The papers' claims in reading order, then those of the user's files."""
    claims = sorted(catalogue.listed("claims", "CLAIMS"), key=_reading_order)
    for plugin in plugins:
        try:
            own = list(runpy.run_path(plugin)["CLAIMS"])
        except Exception as error:
            raise InputError(f"{plugin} must define a list CLAIMS, but gave {error!r}") from error
        if not all(isinstance(claim, Claim) for claim in own):
            raise InputError(f"CLAIMS in {plugin} must hold only Claim objects")
        claims += own
    return claims


def _reading_order(claim: Claim) -> tuple[str, str, int, int]:
    found = _NUMBER.search(claim.id)
    letter, major, minor = found.groups() if found else ("z", "", "")
    return claim.paper, letter, int(major or 99), int(minor or 0)


def run(step: Step) -> list[Path]:
    @cache
    def table(table_id: str) -> pd.DataFrame:
        if str(paths.table(table_id)) not in step.inputs:
            names = (str(Path(p).relative_to(paths.TABLES).with_suffix("")) for p in step.inputs)
            raise InputError(f"there is no table {table_id}; there are {', '.join(names)}")
        return store.read(paths.table(table_id))

    ledger, evidence = judge(all_claims(step.args["plugins"]), table, Rules(**step.args["rules"]))
    errata = examine_errata(catalogue.listed("errata", "ERRATA"))
    standing = errata[errata.stands]
    ledger["errata"] = [
        " ".join(e.id for e in standing.itertuples() if claim in e.claims.split())
        for claim in ledger.id
    ]
    files = [paths.evidence(claim) for claim in ledger.id]
    ledger["evidence"] = [path.as_posix() for path in files]
    made = step.args | step.code
    for stale in set(paths.EVIDENCE.glob("*.parquet")) - set(files):
        stale.unlink()
    for claim, path in zip(ledger.id, files, strict=True):
        store.write(evidence[claim], path, made | {"claim": claim})
    store.write(ledger, paths.CLAIMS, made)
    store.write(errata, paths.ERRATA, made)
    store.write_csv(ledger.drop(columns="quantity"), paths.figure("claims", "csv"))
    store.write_csv(errata, paths.figure("errata", "csv"))
    return files
