"""Turn a column of labels into classes, for the readers of votes and of true labels.

Unlike names, labels are typed by many people, so `Yes`, `yes` and `yes.` are one class.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from lowrank_audit.base.quoting import listed
from lowrank_audit.data.readers import cells
from lowrank_audit.data.readers.names import encode_names


@dataclass(frozen=True)
class Labels:
    classes: pd.Index  # each in its commonest spelling
    codes: np.ndarray  # each cell's position in `classes`, or −1 if it has no label
    notes: list[str]


def class_key(label: str) -> str:
    """Return a key that is equal for all spellings of one class.

    It ignores letter case, a final full stop, and the `.0` of a whole number.

    >>> class_key("Yes") == class_key("yes"), class_key("2.0"), class_key("007")
    (True, '2', '007')
    """
    folded = unicodedata.normalize("NFKC", label).casefold()
    return re.sub(r"^([-+]?\d+)\.0*$|\.$", r"\1", folded)


def encode_labels(column: pa.Array) -> Labels:
    spellings, (spelling_of_cell,) = encode_names(column)
    counts = np.bincount(spelling_of_cell)
    notes = []

    is_gap = cells.mask_gaps(spellings)
    is_answer = spellings.isin(_markers_that_are_answers(spellings[~is_gap]))
    if is_answer.any():
        notes.append(f"Took {listed(spellings[is_answer])} for a label, not a gap.")
    is_gap &= ~is_answer
    if is_gap.any():
        markers = listed(spellings[is_gap])
        notes.append(f"Read {markers} as no label ({counts[is_gap].sum():,} in all).")

    labels = spellings[~is_gap]
    commonest: dict[str, str] = {}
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


def _markers_that_are_answers(labels: pd.Index) -> list[str]:
    """Return the markers of a missing value that would be real answers beside these labels.

    `-` is an answer beside `+`, and `none` is one if other labels are written in the same case.
    """
    markers = []
    if "+" in labels:
        markers.append("-")
    if labels.str.islower().any():
        markers.append("none")
    if labels.str.istitle().any():
        markers.append("None")
    return markers
