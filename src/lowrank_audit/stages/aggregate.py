"""Raw parquet files to tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import Cell
from lowrank_audit.config import variants
from lowrank_audit.paper import catalogue
from lowrank_audit.paper.catalogue import Folder, address, resolve
from lowrank_audit.paper.tables_and_figures import SETTINGS
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache import provenance
from lowrank_audit.pipeline.cache.hashing import digest, versions
from lowrank_audit.pipeline.execution import repeats, rows
from lowrank_audit.pipeline.plan import table_ids

if TYPE_CHECKING:
    from lowrank_audit.pipeline.job import Job
    from lowrank_audit.pipeline.plan import Plan

# What tables are made of, as JSON: an experiment's trials, or a paper's list of settings.
Source = dict[str, Any]
Piece = tuple[pd.DataFrame, dict[str, Any]]  # a raw file's rows and metadata
Pieces = Callable[[str], Iterable[Piece]]  # from an experiment's id to its raw rows


def sources(plan: Plan, folder: Folder) -> Iterator[Source]:
    settings, own = [], plan.wanted_of([folder])
    for one in (one for one in own if not one.experiment.of):
        name, added = one.experiment.name, dict(one.experiment.added)
        place = {digest(cell): index for index, cell in enumerate(one.cells)}
        settings += [{"experiment": name, **added, **cell} for cell in one.cells]
        yield _tables_of(folder, name) | {
            "seed": one.seed,
            "code": one.code,
            "cells": one.cells,
            "trials": one.trials,
            "added": added,
            "skipped": one.experiment.skipped,
            "variants": [[v, [place[digest(c)] for c in cells]] for v, cells in one.variants],
            "quantities": {
                q.experiment.id: q.code for q in own if q.experiment.of == name and q.cells
            },
        }
    yield _tables_of(folder, SETTINGS) | {
        "seed": None,
        "code": {},
        "cells": settings,
        "trials": 1,
        "papers": [part.entry for part in [folder, *folder.additions]],
    }


def _tables_of(folder: Folder, name: str) -> Source:
    functions = {table.id: address(table.function) for table in folder.tables if table.of == name}
    made = table_ids(folder, name)
    return {"experiment": f"{folder.key}/{name}", "makes": made, "functions": functions}


def groups(plan: Plan) -> dict[str, list[Source]]:
    """By rule: one for each experiment that a figure shows, and one a paper for all the others."""
    shown = {name for plot in plan.figures(plan.folders) for name in plot.table_ids}
    found = defaultdict(list)
    for folder in plan.folders:
        for source in (source for source in sources(plan, folder) if source["makes"]):
            alone = not folder.paper.main_job or shown.intersection(source["makes"])
            name = source["experiment"].partition("/")[2] if alone else "evidence"
            found[f"aggregate_{folder.key}_{name}"].append(source)
    return found


def raw_files(plan: Plan, group: list[Source]) -> list[str]:
    """The files that a rule reads. A study counts towards the limits only once it is needed."""
    for study in plan.studies():
        if group[0]["experiment"].startswith(f"{study.key}/"):
            plan.check([*plan.main(), study])
    simulated = (source for source in group if source["seed"] is not None)
    return plan.raw_files(name for s in simulated for name in (s["experiment"], *s["quantities"]))


def gather(name: str, pieces: Iterable[Piece], cells: list[Cell], trials: int) -> pd.DataFrame:
    """The wanted trials, once each and in the config's order, however they were split."""
    place, settings = {digest(cell): i for i, cell in enumerate(cells)}, rows.settings(cells)
    parts, runs, made, offset = defaultdict(list), [], list[Any](), 0
    for index, (piece, about) in enumerate(pieces):
        # A run is the rows of one trial, which lie together.
        cell, trial = piece.pop("cell").astype("category").cat, piece.pop("trial").to_numpy()
        codes, wanted = cell.codes.to_numpy(), [key for key in cell.categories if key in place]
        starts = np.flatnonzero(np.r_[True, (codes[1:] != codes[:-1]) | (trial[1:] != trial[:-1])])
        owners = np.array([place.get(key, -1) for key in cell.categories])[codes[starts]]
        sizes = np.diff(starts, append=len(trial))
        found = np.array([owners * trials + trial[starts], offset + starts, sizes])
        runs.append(found[:, (owners >= 0) & (trial[starts] < trials)])
        for column in list(piece):
            values, own = piece.pop(column).to_numpy(), about.get("types", {}).get(column, {})
            parts[column].append((values, [own.get(key, values.dtype) for key in wanted]))
        if odd := [column for column in parts if len(parts[column]) != index + 1]:
            raise InputError(
                f"{name} must return the same columns in every cell, unlike {odd[0]!r}"
            )
        made, offset = made + about.get("origins", []), offset + len(trial)
        del piece, cell, trial, codes
    provenance.require_one_version(name, made)
    keys, starts, sizes = np.concatenate(runs, axis=1)
    keys, first = np.unique(keys, return_index=True)
    if len(keys) != len(cells) * trials:
        raise InputError(f"the cache holds {len(keys)} of {len(cells) * trials} trials")
    starts, sizes = starts[first], sizes[first]
    order: Any = slice(None)
    if sizes.sum() < offset or (np.diff(starts) < 0).any():
        order = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        order += np.arange(len(order))
    measured = {}
    for column in list(parts):
        kind = np.result_type(*{kind for _, kinds in parts[column] for kind in kinds})
        whole = rows.joined([values for values, _ in parts.pop(column)])[order]
        if whole.dtype == object and kind == np.bool_:
            whole = whole == "True"
        measured[column] = whole if whole.dtype == kind else rows.joined([whole.astype(kind)])
    order = values = whole = None
    lengths = sizes.reshape(len(cells), trials).sum(axis=1)
    labels = pd.DataFrame({"cell": np.arange(len(cells))} | settings)
    columns = {
        column: labels[column].array.repeat(lengths) for column in labels if column not in measured
    }
    table = pd.DataFrame(
        dict.fromkeys(labels) | columns | {"trial": np.repeat(keys % trials, sizes)} | measured,
        copy=False,
    )
    if made and all(origin["seeded"] is not None for origin in made):
        repeats.refuse(name, table, list(measured), made[-1]["seeded"])
    return table


def _rows(source: Source, pieces: Pieces) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The trials, and what the checks must know of their design: a table's `attrs`."""
    name, cells, trials = source["experiment"], source["cells"], source["trials"]
    if source["seed"] is None or not cells:
        texts = {k for cell in cells for k, value in cell.items() if isinstance(value, str | dict)}
        labels = {k: values for k, values in rows.settings(cells).items() if k in texts}
        return pd.DataFrame(cells).assign(**labels), {}
    table, skipped = gather(name, pieces(name), cells, trials), []
    if (column := source["skipped"]) in table:
        left_out = table.pop(column).astype(bool)
        settings = pd.DataFrame(rows.settings(cells), range(len(cells))).to_dict("index")
        for cell, own in table[left_out].groupby("cell").trial:
            skipped.append([settings[cell] | {"cell": cell}, own.unique().tolist()])
        table = table[~left_out].reset_index(drop=True)
    for column, (value,) in rows.settings([source["added"]]).items():
        if column not in table:
            table[column] = value
    for other in source["quantities"]:
        more = gather(other, pieces(other), cells, trials).drop(columns=list(cells[0]))
        if taken := list(more.columns.intersection(table.columns).drop(["cell", "trial"])):
            raise InputError(f"{other} returns {taken[0]}, which {name} has already")
        table = table.merge(more, on=["cell", "trial"])
    return table, {"settings": list(cells[0] | source["added"]), "skipped": skipped}


def tables(source: Source, pieces: Pieces, rules: Rules) -> Iterator[tuple[str, Any]]:
    """Each table's id, with a function that computes it. Without trials it is empty."""
    every, design = _rows(source, pieces)
    parts = [(v, every[every.cell.isin(cells)]) for v, cells in source.get("variants", []) if cells]

    def compute(table_id: str) -> pd.DataFrame:
        if every.empty and source["seed"] is not None:
            return every
        if table_id in source["functions"]:
            make = partial(_declared, resolve(source["functions"][table_id]), rules)
        else:
            make = partial(_conditions, source["papers"]) if "papers" in source else pd.DataFrame
        each = ((values, make(own.reset_index(drop=True))) for values, own in parts)
        table = variants.stacked(each) if parts else make(every)
        table.attrs = design
        return table

    return ((table_id, partial(compute, table_id)) for table_id in source["makes"])


def _declared(table: Any, rules: Rules, trials: pd.DataFrame) -> pd.DataFrame:
    # From version 3, pandas copies a column only when it is written to.
    return table.frame(trials.copy(deep=pd.__version__ < "3"), rules)


def _conditions(papers: list[str], cells: pd.DataFrame) -> pd.DataFrame:
    """The table of a paper that declares its conditions, and no table of that name."""
    from lowrank_audit.audit.hypotheses import conditions_table

    (folder,) = catalogue.find(papers)
    declared = (folder.listed("conditions", name) for name in ("CONDITIONS", "PARAMETERS"))
    return conditions_table(cells, *declared)


def read_raw(path: Path) -> Piece:
    """Without the settings, which its metadata has."""
    try:
        made = store.metadata(path)
        with store.opened(path, read_dictionary=["cell"]) as file:
            names = (
                name for name in file.schema_arrow.names if name not in made.get("settings", ())
            )
            columns = {name: file.read([name]).column(0).to_pandas() for name in names}
        return pd.DataFrame(columns, copy=False), made
    except store.DamagedFileError as error:
        if path.exists():
            path.replace(path.with_suffix(".damaged"))
        raise InputError(f"{error}\nIt has been set aside: run again to rebuild it.") from error


def run(job: Job, sources: list[Source], raw: list[str]) -> None:
    def pieces(experiment: str) -> Iterable[Piece]:
        return (read_raw(p) for p in map(Path, raw) if p.parent == paths.RAW / experiment)

    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps what has been freed
    asked: set[str] = set()

    class Noted(Rules):
        """Notes which thresholds a table reads, so that changing another leaves it up to date."""

        def __getattribute__(self, name: str) -> Any:
            everything = name in ("__dict__", "model_dump", "model_copy")
            asked.update(job.thresholds if everything else job.thresholds.keys() & {name})
            return super().__getattribute__(name)

    for source in sources:
        made = {key: source[key] for key in ("experiment", "seed", "cells", "trials", "code")}
        made["libraries"] = versions() | source["code"].get("libraries", {})
        for table_id, compute in tables(source, pieces, Noted(**job.thresholds)):
            asked.clear()
            table = compute()
            job.asked |= asked
            rules = {name: job.thresholds[name] for name in asked}
            store.write(
                table, paths.table(table_id), made | {"rules": rules, "design": table.attrs}
            )
