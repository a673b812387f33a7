"""The matrix that `complete` fills, and the places in it that `--predict` and `--truth` name.

The readers parse the files. This module turns their row and column names into indices.
`data/complete.py` calls the three `read_` functions.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.filling.symmetry import symmetric_observations
from lowrank_audit.data.estimators.fitting import pairs
from lowrank_audit.data.matrices.penalised import Sample
from lowrank_audit.data.readers.cells import is_counting
from lowrank_audit.data.readers.entries import read_entries, read_pairs
from lowrank_audit.data.readers.gaps import require_no_code
from lowrank_audit.data.readers.records import Chosen

NOT_SYMMETRIC = ". If its rows and columns are different things, give --rectangular"


@dataclass(frozen=True)
class Places:
    """Positions of entries, by name and by index in a Matrix. A name that it lacks has index −1."""

    row_names: pd.Categorical
    col_names: pd.Categorical
    rows: np.ndarray
    cols: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        """Whether the matrix has both the row and the column of each place."""
        return (self.rows >= 0) & (self.cols >= 0)


@dataclass(frozen=True)
class TrueEntries:
    """The entries of the `--truth` file, against which the filled values are scored."""

    places: Places
    values: np.ndarray


@dataclass(frozen=True)
class Matrix:
    """The observed entries of a matrix, with the names of its rows and columns.

    A rectangular matrix is held as the off-diagonal block of a symmetric one, whose indices count
    first its rows and then its columns.
    """

    row_names: pd.Index
    col_names: pd.Index
    seen: Observations
    rectangular: bool

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_names), len(self.col_names)

    @property
    def first_col(self) -> int:
        """The index that the first column has in the symmetric matrix `seen`."""
        return len(self.row_names) if self.rectangular else 0

    @cached_property
    def names(self) -> pd.Index:
        """The name of each index, for messages."""
        if not self.rectangular:
            return self.row_names
        return ("row " + self.row_names).append("column " + self.col_names)

    @cached_property
    def sample(self) -> Sample:
        """The observed entries (i, j) with i ≤ j, as the fit in `penalised.py` takes them."""
        return Sample(self.seen.n, *pairs(self.seen))

    def observed(self, places: Places) -> np.ndarray:
        """The values given at these places, with NaN for a gap."""
        # Number the entry (i, j) of the upper triangle as i · n + j. The sample is sorted by row
        # and then by column, so a binary search on these numbers finds each place.
        low, high = np.minimum(places.rows, places.cols), np.maximum(places.rows, places.cols)
        keys = low.astype(np.int64) * self.seen.n + high
        sorted_keys = self.sample.rows.astype(np.int64) * self.seen.n + self.sample.cols
        at = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
        return np.where(sorted_keys[at] == keys, self.sample.values[at], np.nan)

    def block(self, start: int, stop: int) -> Places:
        """Every place in the rows from `start` up to `stop`."""
        width = self.shape[1]
        rows, cols = np.divmod(np.arange(start * width, stop * width), width)
        row_names = pd.Categorical.from_codes(rows, self.row_names)
        col_names = pd.Categorical.from_codes(cols, self.col_names)
        return Places(row_names, col_names, rows, cols + self.first_col)

    def find(
        self, path: Path, row_names: pd.Categorical, col_names: pd.Categorical, allow_shift: bool
    ) -> Places:
        """The places with these names, which were read from `path`.

        With `allow_shift`, that file may count from 1 where the matrix counts from 0.
        """
        rows = _indices(row_names, self.row_names, allow_shift)
        cols = _indices(col_names, self.col_names, allow_shift)
        if (rows < 0).all() and (cols < 0).all():
            raise InputError(
                f"{path} has no row in common with the data: "
                f"it has {listed(row_names.categories, 3)}, and they {listed(self.row_names, 3)}"
            )
        return Places(row_names, col_names, rows, np.where(cols < 0, -1, cols + self.first_col))


def _indices(wanted: pd.Categorical, names: pd.Index, allow_shift: bool) -> np.ndarray:
    """The position in `names` of each wanted name, or −1 if it is not there.

    With `allow_shift`, two equally long lists of names that each count up from 0 or from 1 are
    matched by position.
    """
    may_be_shifted = allow_shift and len(names) == len(wanted.categories)
    if may_be_shifted and is_counting(list(names)) and is_counting(list(wanted.categories)):
        return wanted.codes.astype(np.intp)
    return names.get_indexer(wanted.categories)[wanted.codes]


def read_matrix(
    path: Path, columns: Chosen, rectangular: bool, ignore_diagonal: bool, codes: np.ndarray
) -> tuple[Matrix, list[str]]:
    """The matrix in `path`, and notes on how it was read. `codes` are values that mark a gap."""
    entries = read_entries(path, columns, rectangular)
    notes = entries.notes
    values = np.where(np.isin(entries.values, codes), np.nan, entries.values)
    names = list(entries.names)
    cols = entries.cols
    if rectangular:
        cols = cols + len(names)
        names += list(entries.col_names)
    if ignore_diagonal:
        on_diagonal = entries.col_names.get_indexer(entries.names)[entries.rows] == entries.cols
        ignored = counted(int(np.sum(on_diagonal & ~np.isnan(values))), "entry", "entries")
        notes.append(f"Took the diagonal to be gaps, and so ignored {ignored}.")
        values = np.where(on_diagonal, np.nan, values)
    if not np.isnan(codes).any():  # `--gap none` gives the code NaN, and turns this check off
        # Refuse a value that looks like an undeclared code for a gap, being far from the others.
        # The diagonal is left out, since it is often on a scale of its own.
        require_no_code(path, values if rectangular else values[entries.rows != entries.cols])
    try:
        seen = symmetric_observations(names, entries.rows, cols, values, NOT_SYMMETRIC)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    matrix = Matrix(entries.names, entries.col_names, seen, rectangular)
    size = "{:,} × {:,}".format(*matrix.shape)
    count = counted(len(matrix.sample.values), "entry", "entries")
    aside = "" if rectangular else ", mirror images aside"
    return matrix, [f"Read a {size} matrix with {count}{aside}.", *notes]


def read_places(path: Path, matrix: Matrix) -> tuple[Places, list[str]]:
    """The places in a `row,col` table, in its order, and notes on how it was read."""
    wanted = read_pairs(path)
    rows = pd.Categorical.from_codes(wanted.rows, wanted.names)
    cols = pd.Categorical.from_codes(wanted.cols, wanted.col_names)
    places = matrix.find(path, rows, cols, allow_shift=False)
    return places, [f"In {path.name}: {note}" for note in wanted.notes]


def read_true_entries(path: Path, matrix: Matrix, codes: np.ndarray) -> tuple[TrueEntries, str]:
    """Read the `--truth` file, in any format of a matrix. Return its entries and a note on it."""
    truth, notes = read_matrix(path, None, matrix.rectangular, ignore_diagonal=False, codes=codes)
    rows, cols, values = pairs(truth.seen)
    row_names = pd.Categorical.from_codes(rows, truth.row_names)
    col_names = pd.Categorical.from_codes(cols - truth.first_col, truth.col_names)
    places = matrix.find(path, row_names, col_names, allow_shift=True)
    return TrueEntries(places, values), f"In {path.name}: {notes[-1]}"
