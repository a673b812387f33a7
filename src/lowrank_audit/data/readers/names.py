"""Turn columns of names (of nodes, rows, items or workers) into integer codes.

The readers `records.py` and `labels.py` call this. Names are text, and are kept as the user wrote
them. A worker here is a person who votes in a crowd, and a cell is one field of the user's file.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lowrank_audit.data.readers import cells

INT64 = r"-?\d{1,18}"  # a whole number that surely fits in 64 bits
WHOLE_FLOAT = r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d+"  # such as 12.0 or 1.2e+01


def encode_names(*columns: pa.Array) -> tuple[pd.Index, list[np.ndarray]]:
    """Return the sorted distinct names in all the columns, and each column as positions in them.

    Names are text, so `007` is not `7`. Only a column that is all whole numbers written as floats,
    as `numpy.savetxt` leaves it, is read as those whole numbers.

    >>> names, (codes,) = encode_names(pa.array(["10", "007", "7", "10"]))
    >>> list(names), codes.tolist()
    (['007', '7', '10'], [2, 0, 1, 2])
    """
    # The work is done on each column's distinct cells, which are far fewer than its rows.
    encoded = [column.dictionary_encode() for column in columns]
    vocabularies = [floats_as_integers(column.dictionary) for column in encoded]
    names = pa.concat_arrays(vocabularies).unique().sort()

    if not pc.all(pc.string_is_ascii(names)).as_py():
        # Of several names that look identical, the first stands for all.
        normalised = normalise_unicode(names)
        vocabularies = [
            names.take(pc.index_in(normalise_unicode(vocabulary), normalised))
            for vocabulary in vocabularies
        ]
        names = pa.concat_arrays(vocabularies).unique().sort()

    if cells.mask_matching(names, INT64).all():  # Sort numerically, so that 9 comes before 10.
        names = names.take(pc.sort_indices(names.cast(pa.int64())))

    # Look up each column's distinct cells in `names`, and spread the positions over the column's
    # rows.
    codes = [
        pc.index_in(vocabulary, names).to_numpy()[column.indices.to_numpy()]
        for vocabulary, column in zip(vocabularies, encoded, strict=True)
    ]
    return pd.Index(names.to_pandas()), codes


def normalise_unicode(names: pa.Array) -> pa.Array:
    """Give one spelling to text that looks identical: é as one code point or two, or any space."""
    composed = pd.Index(names).str.normalize("NFC")
    return pa.array(composed.str.replace("\xa0", " "), pa.string())


def find_lookalikes(names: pd.Index) -> pd.Index:
    """Return the names that differ only in letter case, character width or final punctuation."""
    keys = names.str.normalize("NFKC").str.lower().str.rstrip(".,;")
    has_twin = keys.duplicated(keep=False)
    return names[has_twin][keys[has_twin].argsort()]


def floats_as_integers(names: pa.Array) -> pa.Array:
    """Rewrite 1.0, 2.0, … as 1, 2, …, if all names are such floats and they all stay distinct."""
    if not cells.mask_matching(names, WHOLE_FLOAT).all():
        return names
    values = names.cast(pa.float64()).to_numpy()
    # From 2⁵³ on, a float cannot hold every whole number, so the digits may not be the user's.
    are_exact = np.all(np.abs(values) < 2**53) and np.all(values == np.round(values))
    if not are_exact or len(np.unique(values)) < len(values):
        return names
    return pa.array(values.astype(np.int64)).cast(pa.string())
