"""Crowd labels: an `item,worker,label` table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.cells import class_key as class_key
from lowrank_audit.data.readers.grid import read_grid
from lowrank_audit.data.readers.records import Records, pick, take
from lowrank_audit.data.readers.table import Role, Table, find_table
from lowrank_audit.data.wording import counted, listed, quoted
from lowrank_audit.errors import InputError

ITEM = "task question example instance object image doc document hit unit orig sample"
# `$` allows no suffix: an annotation_id numbers the rows.
LABEL = "choices? answer$ response$ vote$ class category rating$ annotation$ judge?ment$ answer"
ROLES = (
    Role("item", ITEM),
    Role("worker", "annotator rater labell?er judge coder user voter turker amtworkers?(ids)?"),
    Role("label", LABEL, gaps=True),
)
GOLD = Role("gold", ".*(gold|truth|true|majority|consensus).*")


@dataclass(frozen=True)
class Votes:
    """Vote v gives `classes[label[v]]` to `items[item[v]]`, from `workers[worker[v]]`."""

    items: pd.Index
    workers: pd.Index
    classes: pd.Index
    item: np.ndarray
    worker: np.ndarray
    label: np.ndarray
    notes: list[str]


def read_votes(path: Path, columns: Sequence[str] = ()) -> Votes:
    table = find_table(read_grid(path), ROLES, columns)
    records = _by_rater(table, columns) or take(table, ROLES, columns)
    (items, (item,)), (workers, (worker,)) = records.names("item"), records.names("worker")
    classes, label, notes = cells.classes(records.columns["label"])
    limits.require(path, len(classes), limits.CLASSES, "different labels")
    votes = pd.DataFrame({"item": item, "worker": worker, "label": label})[label >= 0]
    if votes.empty:
        raise InputError(f"{path} has no votes: every label is empty")
    on, by, of = (
        quoted(n[i]) for n, i in zip((items, workers, classes), votes.iloc[0], strict=True)
    )
    notes = [
        f"The first vote is {of}, by the worker {by} on the item {on}.",
        *records.notes,
        *notes,
    ]
    last = votes.drop_duplicates(["item", "worker"], keep="last")
    if repeats := len(votes) - len(last):
        changed = len(votes.drop_duplicates()) - len(last)
        dropped = f"{counted(repeats, 'repeated vote')} ({changed:,} with another label)"
        notes.append(f"Dropped {dropped}: a worker's last vote on an item counts.")
    if len(classes) > max(len(workers), 10):
        notes.append("There are more labels than workers; if that is wrong, give --columns.")
    item, worker, label = last.sort_values(["item", "worker"]).to_numpy().T
    return Votes(items, workers, classes, item, worker, label, notes)


def _by_rater(table: Table, chosen: Sequence[str]) -> Records | None:
    """The votes of a table with a row an item and a column a rater, if it is one."""
    grid, rows, header = table.grid, table.rows, table.header
    side, *raters = pick(table, chosen) if chosen else range(table.width)
    if (
        len(raters) < 2
        or max(side, *raters) >= len(table.sample) > len(raters)
        or (not chosen and ROLES[1].find(header) is not None)
    ):
        return None
    if not header and not grid.recurs(rows[0], grid.row(rows[0])[1:]) and len(rows) > 1:
        header, rows = grid.row(rows[0]), rows[1:]
    used = [
        set(column[table.rows[:: 1 + len(table.rows) // 100_000] >= rows[0]]) - set(cells.GAPS)
        for column in (table.sample[i] for i in raters if i < len(table.sample))
    ]
    voters = Counter(label for labels in used for label in labels)
    shared = all(2 * sum(voters[label] > 1 for label in labels) >= len(labels) for labels in used)
    if len(chosen) <= 3:
        if not (shared and len(header) == table.width and len(voters) <= max(len(rows) // 3, 3)):
            return None
        if not table.sample[side].is_unique or (not chosen and GOLD.find(header) is not None):
            why = "this seems to have a column a rater, but needs one of items and none of answers"
            raise grid.error(
                rows[0], f"{why}; --columns ITEM,RATER,RATER,… chooses among {listed(header, 12)}"
            )
    names = [header[i] if header else str(i + 1) for i in raters]
    columns = {
        "item": grid.column(side, np.tile(rows, len(raters))),
        "worker": pa.array(np.repeat(names, len(rows))),
        "label": pa.concat_arrays([grid.column(i, rows) for i in raters]),
    }
    notes = [*table.notes, f"Read a column for each rater: {listed(names, 12)}."]
    return Records(grid.path, np.tile(grid.lines[rows], len(raters)), columns, notes)
