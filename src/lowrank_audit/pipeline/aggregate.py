"""The aggregate stage: raw parquet files to tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from lowrank_audit.audit.settings import Rules
from lowrank_audit.errors import InputError
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.catalogue import resolve
from lowrank_audit.pipeline.fingerprint import digest
from lowrank_audit.pipeline.step import Step


def gather(
    pieces: Iterable[pd.DataFrame], cells: list[dict[str, Any]], trials: int
) -> pd.DataFrame:
    """The wanted trials, once each and in the config's order, however they were split."""
    place = {digest(cell): index for index, cell in enumerate(cells)}
    rows = pd.concat([piece.assign(piece=i) for i, piece in enumerate(pieces)], ignore_index=True)
    rows = rows[rows.cell.isin(place) & (rows.trial < trials)]
    by_trial = rows.groupby(["cell", "trial"]).piece
    if by_trial.ngroups != len(cells) * trials:
        raise InputError(f"the cache holds {by_trial.ngroups} of {len(cells) * trials} trials")
    rows = rows[rows.piece == by_trial.transform("min")].assign(cell=lambda r: r.cell.map(place))
    columns = dict.fromkeys(["cell", *cells[0], *rows.columns.drop("piece")])
    return rows[list(columns)].sort_values(["cell", "trial"], kind="stable", ignore_index=True)


def _read_raw(path: Path) -> pd.DataFrame:
    try:
        return store.read(path)
    except store.DamagedFileError as error:
        path.unlink(missing_ok=True)
        raise InputError(f"{error}\nIt has been removed: run again to rebuild it.") from error


def run(step: Step) -> None:
    for source in step.args["sources"]:
        made = {key: source[key] for key in ("experiment", "seed", "cells", "trials", "code")}
        made["libraries"] = step.code["libraries"] | source["code"]["libraries"]
        if files := step.hints["files"].get(source["experiment"]):
            rows = gather(map(_read_raw, map(Path, files)), source["cells"], source["trials"])
            store.write(rows, paths.table(f"{source['experiment']}_trials"), made)
        else:
            rows = pd.DataFrame(source["cells"])
        for table in map(resolve, source["tables"]):
            result = table.function(rows.copy(), Rules(**step.args["rules"]))
            store.write(result, paths.table(table.id), made | {"rules": step.args["rules"]})
