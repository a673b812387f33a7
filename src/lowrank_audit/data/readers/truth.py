"""The true classes of nodes or items, to score a result against."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.graphs import Graph, graph_format, read_graph
from lowrank_audit.data.readers.grid import read_grid
from lowrank_audit.data.readers.records import Role, read_records
from lowrank_audit.data.readers.votes import ITEM
from lowrank_audit.data.wording import counted, listed, quoted
from lowrank_audit.errors import InputError

CLASS = (
    "truth gold groundtruth gt truelabel class cluster community group department answer club value"
)
ROLES = (Role("name", f"node vertex item {ITEM} id"), Role("label", CLASS, gaps=True))


def graph_truth(graph: Graph, truth: str | Path) -> tuple[pd.Series, list[str]]:
    """Each node's class, from one of the graph's own attributes or from a file."""
    if str(truth) in graph.attributes and not Path(truth).is_file():
        return graph.attributes[str(truth)], []
    if not graph.attributes.empty and not Path(truth).exists():
        raise InputError(
            f"the truth {quoted(truth)} is neither a file nor an attribute of the nodes, "
            f"which have {listed(graph.attributes.columns, 12)}"
        )
    if graph_format(Path(truth)) in ("gml", "graphml"):
        other = read_graph(Path(truth), weighted=False)
        header = list(other.attributes)
        if (place := ROLES[1].find([name.replace("label", "") for name in header])) is None:
            raise InputError(f"{truth}: none of the attributes {listed(header, 12)} names a class")
        labels = other.attributes[header[place]].set_axis(other.names).dropna()
        note = f"Took the truth from the attribute {quoted(header[place])}."
        return _matched(Path(truth), labels, [graph.names], [note])
    ids = [pd.Index(graph.attributes["id"])] if "id" in graph.attributes else []
    return read_truth(Path(truth), [graph.names, *ids])


def read_truth(path: Path, keys: Sequence[pd.Index]) -> tuple[pd.Series, list[str]]:
    """The label of each of `keys[0]`, missing where the file has none, and notes.

    The other `keys` are other names for the same things, such as ids beside labels.
    """
    grid = read_grid(path)
    rows = np.flatnonzero(grid.widths)
    n = len(keys[0])
    if len(rows) and grid.widths[rows[1:]].max(initial=grid.widths[rows[-1]]) == 1:
        # One label a line, under a heading or, as in Pajek's .clu, under '*Vertices n'.
        if len(rows) == n + 1 and cells.is_word(grid.row(rows[0])[0]):
            rows = rows[1:]
        if len(rows) != n:
            raise InputError(
                f"{path} has one column of {len(rows):,} labels where {n:,} are needed; "
                "give two columns, the name and its label"
            )
        labels = pd.Series(grid.column(0, rows).to_pylist())
        if n > 2 and labels.is_unique:
            raise InputError(f"{path} has names but no labels; give two columns, name and label")
        note = f"{path.name} has labels only, taken to be in the order {listed(keys[0], 3)}."
        return labels, [note]

    records = read_records(grid, ROLES)
    names, (name,) = records.names("name")
    classes, (label,) = cells.names(records.columns["label"])
    table = pd.DataFrame({"name": name, "label": label}).drop_duplicates()
    table = table[classes[table["label"]] != ""]
    if len(clash := table[table.duplicated("name")]):
        raise records.error(
            clash.index[0], f"{quoted(names[clash['name'].iloc[0]])} has a second, different label"
        )
    truth = pd.Series(classes[table["label"]], index=names[table["name"]])
    notes = [f"In {path.name}: {note}" for note in records.notes if not note.startswith("Took")]
    return _matched(path, truth, keys, notes)


def _matched(
    path: Path, truth: pd.Series, keys: Sequence[pd.Index], notes: list[str]
) -> tuple[pd.Series, list[str]]:
    truth.index, *keys = (pd.Index(cells.visible(pa.array(i))) for i in (truth.index, *keys))
    key = max(keys, key=lambda key: key.isin(truth.index).sum())
    if shift := _shift(truth.index, key):
        truth.index = (truth.index.astype(np.int64) + shift).astype(str)
        notes.append(
            f"{path.name} counts from {int(shift < 0)} and the data from {int(shift > 0)}; "
            "matched them in order."
        )
    found = truth.reindex(key).reset_index(drop=True)
    if not found.notna().any():
        raise InputError(
            f"{path} has no name in common with the data: it has {listed(truth.index, 3)}, "
            f"and the data have {listed(key, 3)}"
        )
    if len(extra := truth.index.difference(key)):
        notes.append(
            f"{path.name} has {counted(len(extra), 'name')} not in the data: {listed(extra)}."
        )
    return found, notes


def _shift(given: pd.Index, wanted: pd.Index) -> int:
    """±1 if one side is exactly 0 … n − 1 and the other exactly 1 … n."""
    if len(given) != len(wanted) or not all(
        re.fullmatch(r"\d{1,18}", name) for side in (given, wanted) for name in side
    ):
        return 0
    have, want = (np.sort(side.astype(np.int64)) for side in (given, wanted))
    runs = all(np.array_equal(side - side[0], np.arange(len(side))) for side in (have, want))
    return int(want[0] - have[0]) if runs and {have[0], want[0]} == {0, 1} else 0
