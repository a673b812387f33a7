"""Read the *truth*: the true classes of nodes or items, against which a result is scored.

The `cluster` and `crowd` tasks call this for --truth. Each function returns a label for every node
or item, in the data's order and missing where the truth has none, and a list of notes.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.graphs import Graph, detect_graph_format, read_graph
from lowrank_audit.data.readers.labels import encode_labels
from lowrank_audit.data.readers.names import normalise_unicode
from lowrank_audit.data.readers.records import read_records
from lowrank_audit.data.readers.roles import TRUE_LABEL, TRUTH_ROLES
from lowrank_audit.data.readers.sheet import Sheet, read_sheet


def graph_truth(graph: Graph, truth: str | Path) -> tuple[pd.Series, list[str]]:
    """Read the nodes' classes from an attribute of theirs, a table, or another graph file."""
    path = Path(truth)
    attributes = graph.attributes
    if str(truth) in attributes and not path.is_file():
        labels = attributes[str(truth)].set_axis(graph.names)
        return _align_with_data(path, labels, [graph.names], [])
    if not attributes.empty and not path.exists():
        raise InputError(
            f"the truth {quoted(truth)} is neither a file nor an attribute of the nodes, "
            f"which have {listed(attributes.columns, 12)}"
        )
    if detect_graph_format(path) not in ("gml", "xml"):
        namings = [graph.names]
        if "id" in attributes:
            namings.append(pd.Index(attributes["id"]))
        return read_truth(path, namings)

    labelled_graph = read_graph(path, weighted=False)
    titles = list(labelled_graph.attributes)
    # In a graph file, `label` is a node's name and not its class.
    position = TRUE_LABEL.find([title.replace("label", "") for title in titles])
    if position is None:
        raise InputError(f"{truth}: none of the attributes {listed(titles, 12)} names a class")
    labels = labelled_graph.attributes[titles[position]].set_axis(labelled_graph.names)
    note = f"Took the truth from the attribute {quoted(titles[position])}."
    return _align_with_data(path, labels, [graph.names], [note])


def read_truth(path: Path, namings: Sequence[pd.Index]) -> tuple[pd.Series, list[str]]:
    """Read a `name,label` table, or a file with one label on each line.

    `namings[0]` has the names of the nodes or items. Any further namings are other names for the
    same things, such as their ids, which the file may use instead.
    """
    sheet = read_sheet(path)
    rows = np.flatnonzero(sheet.widths)
    rows_below_any_heading = rows[1:] if len(rows) > 1 else rows
    if sheet.widths[rows_below_any_heading].max() == 1:
        return _read_labels_in_order(sheet, rows, namings[0])

    records = read_records(sheet, TRUTH_ROLES, chosen=None)
    names, (name_codes,) = records.encode_names("name")
    label_codes = encode_labels(path, records.columns["label"]).codes
    pairs = pd.DataFrame({"name": name_codes, "label": label_codes})
    pairs = pairs[label_codes >= 0].drop_duplicates()
    conflicts = pairs.index[pairs.duplicated("name")]
    if len(conflicts):
        name = quoted(names[name_codes[conflicts[0]]])
        raise records.error(conflicts[0], f"{name} has a second, different label")
    labels = records.columns["label"].to_pandas().set_axis(names[name_codes])
    notes = [f"In {path.name}: {note}" for note in records.notes]
    return _align_with_data(path, labels, namings, notes)


def _read_labels_in_order(
    sheet: Sheet, rows: np.ndarray, names: pd.Index
) -> tuple[pd.Series, list[str]]:
    path, n = sheet.path, len(names)
    # The labels may have a heading: a word, pandas' 0, or `*Vertices n` in Pajek's .clu files.
    first_cell = sheet.row(rows[0])[0]
    if len(rows) == n + 1 and (cells.is_word(first_cell) or first_cell == "0"):
        rows = rows[1:]
    labels = sheet.column(0, rows).to_pandas()
    advice = "give two columns, the name and its label"
    if len(rows) != n:
        problem = f"one column of {len(rows):,} labels where {n:,} are needed"
        raise InputError(f"{path} has {problem}; {advice}")
    if n > 2 and labels.is_unique:
        raise InputError(f"{path} has names but no labels; {advice}")
    note = f"{path.name} has labels only, taken to be in the order {listed(names, 3)}."
    return _align_with_data(path, labels.set_axis(names), [names], [note])


def _align_with_data(
    path: Path, raw_labels: pd.Series, namings: Sequence[pd.Index], earlier_notes: list[str]
) -> tuple[pd.Series, list[str]]:
    """Put the labels, which are indexed by the truth's names, in the order of the data."""
    labels = encode_labels(path, pa.array(raw_labels.fillna(""), pa.string()))
    notes = earlier_notes + [f"In the truth: {note}" for note in labels.notes]
    truth = pd.Series(labels.classes).reindex(labels.codes).set_axis(_normalise(raw_labels.index))
    truth = truth.groupby(level=0, sort=False).first()  # A name may be listed more than once.
    names = max(map(_normalise, namings), key=lambda naming: naming.isin(truth.index).sum())

    # One side may number its nodes from 0 and the other from 1.
    for truth_start, data_start in ((0, 1), (1, 0)):
        truth_numbers = cells.numbered(len(names), truth_start)
        data_numbers = cells.numbered(len(names), data_start)
        if (
            len(truth) == len(names)
            and truth.index.isin(truth_numbers).all()
            and names.isin(data_numbers).all()
        ):
            truth = truth[truth_numbers].set_axis(data_numbers)
            notes.append(
                f"{path.name} counts from {truth_start} and the data from {data_start}; "
                "matched them in order."
            )

    if not names.isin(truth.index).any():
        raise InputError(
            f"{path} has no name in common with the data: "
            f"it has {listed(truth.index, 3)}, and the data have {listed(names, 3)}"
        )
    extra = truth.index.difference(names)
    if len(extra):
        count = counted(len(extra), "name")
        notes.append(f"{path.name} has {count} not in the data: {listed(extra)}.")
    aligned = truth.reindex(names).reset_index(drop=True)
    first = aligned.first_valid_index()
    if first is not None:
        label, name = quoted(aligned[first]), quoted(names[first])
        notes.append(f"The first true label is {label}, for {name}.")
    return aligned, notes


def _normalise(names: pd.Index) -> pd.Index:
    return pd.Index(normalise_unicode(pa.array(names)))
