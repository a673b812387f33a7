"""Read the *truth*: the true classes of nodes or items, against which a result is scored.

For --truth, the `cluster` task calls `graph_truth`, and the `crowd` task calls `read_truth`. "The
data" are the graph or the votes that the task works on. A *name* identifies a node or an item, and
a *label* is the text that gives its class.

Both functions return a pair. The first part is a Series with the true label of each node or item,
in the order that the data have them, and NaN where the truth gives none. The second is a list of
*notes*: sentences that tell the user how the truth was read.

A *naming* is a list with one name for each node or item of the data. A graph may have two, since
GML and GraphML give a node both a display name and an id, and the truth may use either.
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
    """Read the nodes' classes from an attribute of theirs, a table, or another graph file.

    `truth` is the value of --truth: the name of an attribute, or a path. If it could be either, the
    file wins.
    """
    path = Path(truth)
    attributes = graph.attributes
    # Case 1: the truth is an attribute that the graph's own nodes have, such as `club`.
    if str(truth) in attributes and not path.is_file():
        labels = attributes[str(truth)].set_axis(graph.names)
        return _align_with_data(path, labels, [graph.names], [])
    if not attributes.empty and not path.exists():
        raise InputError(
            f"the truth {quoted(truth)} is neither a file nor an attribute of the nodes, "
            f"which have {listed(attributes.columns, 12)}"
        )
    # Case 2: the truth is a text table. Of the graph formats, only GML and the XML ones (GraphML
    # and GEXF) can give a node's class, so any other file is read as a table.
    if detect_graph_format(path) not in ("gml", "xml"):
        namings = [graph.names]
        if "id" in attributes:
            namings.append(pd.Index(attributes["id"]))
        return read_truth(path, namings)

    # Case 3: the truth is another graph file, whose nodes have their class as an attribute.
    labelled_graph = read_graph(path, weighted=False)
    titles = list(labelled_graph.attributes)
    # `TRUE_LABEL.find` gives the position of a title that means a class, such as `community` or
    # `label`. But in a graph file the attribute `label` is a node's display name. So that word is
    # removed from the titles first: `label` then matches nothing, and `class_label` still matches.
    titles_without_label = [title.replace("label", "") for title in titles]
    position = TRUE_LABEL.find(titles_without_label)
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
    # A row's width is its number of fields, without any empty ones at its end.
    rows = np.flatnonzero(sheet.widths)  # the rows that are not empty
    # A file of labels alone has one field in each row. Its first row is left out of this test,
    # because it may be a heading of several words.
    rows_below_any_heading = rows[1:] if len(rows) > 1 else rows
    if sheet.widths[rows_below_any_heading].max() == 1:
        return _read_labels_in_order(sheet, rows, namings[0])

    # Find the columns of names and of labels. None says that --columns is not about this file.
    records = read_records(sheet, TRUTH_ROLES, user_columns=None)

    # Refuse a name that is listed with two different classes. The codes number the distinct names
    # and classes, so two spellings of a class have one code. A row with no label has the code −1.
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
    """Read a file of labels alone: the first label is for the first of `names`, and so on."""
    path, n = sheet.path, len(names)
    # If there is one row more than there are names, the first may be a heading, which is skipped. A
    # heading starts with a word, such as `class`, or the `*Vertices` with which the program Pajek
    # starts its .clu files of clusters. Or it is `0`, the title that pandas writes over an unnamed
    # column.
    first_cell = sheet.row(rows[0])[0]
    if len(rows) == n + 1 and (cells.is_word(first_cell) or first_cell == "0"):
        rows = rows[1:]
    labels = sheet.column(0, rows).to_pandas()
    advice = "give two columns, the name and its label"
    if len(rows) != n:
        problem = f"one column of {len(rows):,} labels where {n:,} are needed"
        raise InputError(f"{path} has {problem}; {advice}")
    # If no value repeats, every node would be a class of its own. The column more likely holds
    # names.
    if n > 2 and labels.is_unique:
        raise InputError(f"{path} has names but no labels; {advice}")
    note = f"{path.name} has labels only, taken to be in the order {listed(names, 3)}."
    return _align_with_data(path, labels.set_axis(names), [names], [note])


def _align_with_data(
    path: Path, raw_labels: pd.Series, namings: Sequence[pd.Index], earlier_notes: list[str]
) -> tuple[pd.Series, list[str]]:
    """Match the truth's labels with the data by name, and return them in the data's order.

    `raw_labels` has the labels as they were written, indexed by the names that the truth uses. The
    notes returned start with `earlier_notes`.
    """
    # Merge the spellings of each class, such as `Yes` and `yes`. `labels.codes` has each label's
    # position in `labels.classes`, or −1 for no label, which `reindex` turns into NaN.
    labels = encode_labels(path, pa.array(raw_labels.fillna(""), pa.string()))
    notes = earlier_notes + [f"In the truth: {note}" for note in labels.notes]
    class_of_row = pd.Series(labels.classes).reindex(labels.codes)
    truth = class_of_row.set_axis(_normalise(raw_labels.index))
    # A name may be listed more than once. Keep its first label that is not NaN.
    truth = truth.groupby(level=0, sort=False).first()

    # Of the data's namings, use the one that has the most names in common with the truth.
    normalised_namings = [_normalise(naming) for naming in namings]
    names = max(normalised_namings, key=lambda naming: naming.isin(truth.index).sum())

    # The truth may number the n nodes from 0 to n − 1 and the data from 1 to n, or the other way
    # round. If both use exactly those ranges, renumber the truth to match the data.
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
    # Show the user one matched pair, so that they can see whether the file was read as they meant.
    first = aligned.first_valid_index()
    if first is not None:
        label, name = quoted(aligned[first]), quoted(names[first])
        notes.append(f"The first true label is {label}, for {name}.")
    return aligned, notes


def _normalise(names: pd.Index) -> pd.Index:
    """Give one spelling to names that look identical but differ in their Unicode code points."""
    return pd.Index(normalise_unicode(pa.array(names)))
