"""Read crowdsourced labels for the `crowd` command. data/crowd.py calls `read_votes`.

A *worker* is a person who labels items, and a *vote* is one worker's label for one item. The
*classes* are the distinct labels. The file is an `item,worker,label` list, or has a column for each
worker (see wide_votes.py).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed
from lowrank_audit.data import limits
from lowrank_audit.data.readers.labels import encode_labels
from lowrank_audit.data.readers.records import Records, take_records
from lowrank_audit.data.readers.roles import ITEM, VOTE_ROLES, WORKER
from lowrank_audit.data.readers.sheet import read_sheet
from lowrank_audit.data.readers.table import Table, find_table
from lowrank_audit.data.readers.wide_votes import take_wide_votes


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
    """Read the votes, sorted by item and worker. Only a worker's last vote on an item is kept."""
    table = find_table(read_sheet(path), VOTE_ROLES, columns)
    records = take_wide_votes(table, columns)
    if records is None:
        records = take_records(table, VOTE_ROLES, columns)
    items, (item,) = records.encode_names("item")
    workers, (worker,) = records.encode_names("worker")
    if not columns:
        _refuse_if_swapped(table, records, items, workers)
    labels = encode_labels(path, records.columns["label"])
    limits.require(path, len(labels.classes), limits.CLASSES, "different labels")

    votes = pd.DataFrame({"item": item, "worker": worker, "label": labels.codes})
    votes = votes[labels.codes >= 0]  # An empty label has a negative code, and is no vote.
    if votes.empty:
        raise InputError(f"{path} has no votes: every label is empty")
    first = votes.iloc[0]
    shown = listed([items[first["item"]], workers[first["worker"]], labels.classes[first["label"]]])
    notes = [*labels.notes, *records.notes, f"The first vote's item, worker and label are {shown}."]

    last_votes = votes.drop_duplicates(["item", "worker"], keep="last")
    repeat_count = len(votes) - len(last_votes)
    if repeat_count:
        changed_count = len(votes.drop_duplicates()) - len(last_votes)
        dropped = f"{counted(repeat_count, 'repeated vote')} ({changed_count:,} with another label)"
        notes.append(f"Dropped {dropped}: a worker's last vote on an item counts.")
    item, worker, label = last_votes.sort_values(["item", "worker"]).to_numpy().T
    return Votes(items, workers, labels.classes, item, worker, label, notes)


def _refuse_if_swapped(table: Table, records: Records, items: pd.Index, workers: pd.Index) -> None:
    """Raise an error that asks for --columns, if no header tells and the workers seem to be first.

    Names such as `task1` and `w1` may tell. Failing that, items usually outnumber workers.
    """
    if ITEM.find(table.header) is not None or WORKER.find(table.header) is not None:
        return
    prefixes = [_name_prefix(items[0]), _name_prefix(workers[0])]
    # `ITEM.find` gives the position of the prefix that is a usual word for an item, such as `task`,
    # or None if neither is. `WORKER.find` does the same for a worker.
    item_position = ITEM.find(prefixes)
    worker_position = WORKER.find(prefixes)
    named_as_swapped = item_position == 1 or worker_position == 0
    named_as_read = item_position == 0 or worker_position == 1
    too_many_workers = len(items) > 1 and len(workers) >= len(items) + 2
    if named_as_swapped or (too_many_workers and not named_as_read):
        first, second, third = (position + 1 for position in records.positions)
        raise table.refusal(
            f"this gives {len(items):,} items and {len(workers):,} workers, which may be swapped",
            f"--columns {second},{first},{third} reads it as item,worker,label if they are; "
            f"if not, give --columns {first},{second},{third}",
        )


def _name_prefix(name: str) -> str:
    """Return `task` for `task_12`, and `worker` for `w3`."""
    prefix = name.rstrip("0123456789_- ")
    return "worker" if prefix == "w" else prefix
