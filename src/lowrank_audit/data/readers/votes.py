"""Crowd labels: an `item,worker,label` table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.data import limits
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.grid import read_grid
from lowrank_audit.data.readers.records import Role, read_records
from lowrank_audit.data.wording import counted, listed
from lowrank_audit.errors import InputError

ITEM = "task question example instance object image doc document hit unit orig sample"
ROLES = (
    Role("item", ITEM),
    Role("worker", "annotator rater labell?er judge coder user voter turker amtworkers?(ids)?"),
    Role("label", "answer response vote class category rating annotation judge?ment", gaps=True),
)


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


def class_key(label: str) -> str:
    """What two spellings of one class share.

    >>> class_key("Yes") == class_key("yes"), class_key("2.0"), class_key("007")
    (True, '2', '007')
    """
    whole, point, fraction = label.partition(".")
    return (
        whole if point and cells.is_number(whole) and not fraction.strip("0") else label.casefold()
    )


def read_votes(path: Path, columns: Sequence[str] = ()) -> Votes:
    records = read_records(read_grid(path), ROLES, columns)
    items, (item,) = records.names("item")
    workers, (worker,) = records.names("worker")
    notes = records.notes

    cast = ~cells.matching(records.columns["label"], "")
    if not cast.any():
        raise InputError(f"{path} has no votes: every label is empty")
    if not cast.all():
        notes.append(f"Skipped {counted(int((~cast).sum()), 'row')} with an empty label.")
    spellings, (spelled,) = cells.names(records.columns["label"].filter(pa.array(cast)))
    limits.require(path, len(spellings), limits.CLASSES, "different labels")
    usual: dict[str, str] = {}
    for spelling in spellings[np.argsort(-np.bincount(spelled), kind="stable")]:
        usual.setdefault(class_key(spelling), spelling)
    classes, (merged,) = cells.names(pa.array([usual[class_key(s)] for s in spellings]))
    if len(classes) < len(spellings):
        others = spellings.difference(list(usual.values()))
        notes.append(f"Read {listed(others)} as other spellings of a label.")

    votes = pd.DataFrame({"item": item[cast], "worker": worker[cast], "label": merged[spelled]})
    last = votes.drop_duplicates(["item", "worker"], keep="last")
    if repeats := len(votes) - len(last):
        changed = len(votes.drop_duplicates()) - len(last)
        notes.append(
            f"Dropped {counted(repeats, 'repeated vote')} ({changed:,} with another label): "
            "a worker's last vote on an item counts."
        )
    if len(classes) > max(len(workers), 10):
        notes.append(
            "There are more labels than workers. If the columns are not item, worker, label, "
            "give their order with --columns."
        )
    item, worker, label = last.sort_values(["item", "worker"]).to_numpy().T
    return Votes(items, workers, classes, item, worker, label, notes)
