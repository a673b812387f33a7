"""Turn a column of labels into classes, for the readers of votes and of true labels.

Unlike the names of items and voters, labels are typed by many people, so `Yes`, `yes` and `yes.`
are one class. A label may also be a list, which is read as a set, so `cat;dog` and `dog;cat` are
one class too.

A *cell* here is one field of the user's table. *Notes* are sentences that the command prints, to
tell the user what was guessed.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.label_lists import split_members
from lowrank_audit.data.readers.names import encode_names


@dataclass(frozen=True)
class Labels:
    classes: pd.Index  # each in its commonest spelling
    codes: np.ndarray  # each cell's position in `classes`, or −1 if it has no label
    notes: list[str]


def class_key(label: str) -> tuple[str, ...]:
    """Return a key that is equal for all spellings of one class.

    It ignores letter case, a final full stop, the `.0` of a whole number, and the order of a list.
    A list that repeats a member, such as the vector [0, 0, 1], is no set, and keeps its order.

    >>> class_key("Yes.") == class_key("yes"), class_key("2.0"), class_key("007")
    (True, ('2',), ('007',))
    >>> class_key("['dog', 'Cat']"), class_key("[0, 1, 0]")
    (('cat', 'dog'), ('0', '1', '0'))
    """
    members = _members(label)
    return members if _has_repeats(members) else tuple(sorted(members))


def _members(label: str) -> tuple[str, ...]:
    """Return a label's members in the order written, each in its standard spelling."""
    return tuple(_standard_spelling(member) for member in split_members(_standard_spelling(label)))


def _standard_spelling(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Drop the .0 of a whole number, or else a final full stop.
    return re.sub(r"^([-+]?\d+)\.0*$|\.$", r"\1", folded)


def _has_repeats(members: tuple[str, ...]) -> bool:
    return len(set(members)) < len(members)


def encode_labels(path: Path, column: pa.Array) -> Labels:
    """Return the classes in a column of the file `path`, and the class of each cell."""
    spellings, (spelling_of_cell,) = encode_names(column)
    counts = np.bincount(spelling_of_cell)
    notes = []

    # A gap is a cell that says "no label", such as an empty one or NA.
    is_gap = cells.mask_gaps(spellings)
    is_answer = spellings.isin(_markers_that_are_answers(spellings[~is_gap]))
    if is_answer.any():
        notes.append(f"Took {listed(spellings[is_answer])} for a label, not a gap.")
    is_gap &= ~is_answer
    if is_gap.any():
        markers = listed(spellings[is_gap])
        notes.append(f"Read {markers} as no label ({counts[is_gap].sum():,} in all).")

    labels = spellings[~is_gap]
    notes += check_list_order(path, labels) + _notes_on_decimal_commas(labels)
    # Go through the spellings from the most frequent down, so that each class keeps its commonest.
    commonest: dict[tuple[str, ...], str] = {}
    for label in labels[np.argsort(-counts[~is_gap], kind="stable")]:
        commonest.setdefault(class_key(label), label)
    rarer = labels.difference(list(commonest.values()))
    if len(rarer):
        notes.append(f"Read {listed(rarer)} as other spellings of a label.")

    respelled = pa.array([commonest[class_key(label)] for label in labels], pa.string())
    classes, (class_of_label,) = encode_names(respelled)
    class_of_spelling = np.full(len(spellings), -1)
    class_of_spelling[~is_gap] = class_of_label
    return Labels(classes, class_of_spelling[spelling_of_cell], notes)


def check_list_order(path: Path, labels: Collection[str]) -> list[str]:
    """If two labels differ only in order, return a note that they are one class, or refuse them.

    They are refused if the order may carry meaning. Sets of ticked boxes vary in size and repeat
    nothing, whereas rankings and coordinates have one length, and sequences of tags have repeats.
    """
    label_of = {_members(label): label for label in labels}
    first_of_class: dict[tuple[str, ...], str] = {}
    for label in label_of.values():
        first = first_of_class.setdefault(class_key(label), label)
        if first == label:
            continue
        pair = f"{quoted(first)} and {quoted(label)}"
        have_one_length = len({len(members) for members in label_of}) == 1
        if have_one_length or any(_has_repeats(members) for members in label_of):
            raise InputError(
                f"{path}: the labels {pair} differ only in order, and may be one set or two "
                "sequences. If order does not count, sort each list; if it does, join the "
                "members with > in place of the separator"
            )
        return [f"Read lists as sets, so {pair} are one label."]
    return []


def _notes_on_decimal_commas(labels: pd.Index) -> list[str]:
    """Point out labels such as 1,2 and 2,1: they are read as 1.2 and 2.1, but may be one list."""
    for label in labels[cells.mask_matching(labels, r"\d+,\d+")]:
        left, right = label.split(",")
        if left != right and f"{right},{left}" in labels:
            return [
                f"Read '{left},{right}' and '{right},{left}' as two numbers. "
                "If they are lists, put them in brackets."
            ]
    return []


def _markers_that_are_answers(labels: pd.Index) -> list[str]:
    """Return the markers of a missing value that would be real answers beside these labels.

    `-` is an answer if `+` is a label. `none` is an answer if another label is in lower case, and
    `None` is one if another label is capitalised.
    """
    markers = []
    if "+" in labels:
        markers.append("-")
    if labels.str.islower().any():
        markers.append("none")
    if labels.str.istitle().any():
        markers.append("None")
    return markers
