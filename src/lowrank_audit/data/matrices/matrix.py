"""The matrix that `complete` works on, and the places in it that other files name."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.estimators.filling.symmetry import observations
from lowrank_audit.data.estimators.fitting import pairs
from lowrank_audit.data.matrices.penalised import Sample
from lowrank_audit.data.readers.cells import is_counting
from lowrank_audit.data.readers.entries import read_entries, read_pairs
from lowrank_audit.data.readers.gaps import require_no_code
from lowrank_audit.data.readers.records import Chosen

NOT_SYMMETRIC = ". If its rows and columns are different things, give --rectangular"


@dataclass(frozen=True)
class Places:
    """Entries by name, and by their index in a Matrix: −1 for a name that it does not have."""

    row_names: pd.Categorical
    col_names: pd.Categorical
    rows: np.ndarray
    cols: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        return (self.rows >= 0) & (self.cols >= 0)


@dataclass(frozen=True)
class Matrix:
    """A rectangular matrix is held as the corner of a symmetric one: its rows, then its columns."""

    row_names: pd.Index
    col_names: pd.Index
    seen: Observations
    rectangular: bool

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_names), len(self.col_names)

    @property
    def first_col(self) -> int:
        return len(self.row_names) * self.rectangular

    @cached_property
    def names(self) -> pd.Index:
        """Of each index, for messages."""
        if not self.rectangular:
            return self.row_names
        return ("row " + self.row_names).append("column " + self.col_names)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.seen.n, *pairs(self.seen))

    def observed(self, places: Places) -> np.ndarray:
        """The values given at these places, with NaN for a gap."""
        low, high = np.minimum(places.rows, places.cols), np.maximum(places.rows, places.cols)
        keys = low.astype(np.int64) * self.seen.n + high
        ours = self.sample.rows.astype(np.int64) * self.seen.n + self.sample.cols
        at = np.minimum(np.searchsorted(ours, keys), len(ours) - 1)
        return np.where(ours[at] == keys, self.sample.values[at], np.nan)

    def block(self, start: int, stop: int) -> Places:
        """Every place in these rows."""
        width = self.shape[1]
        rows, cols = np.divmod(np.arange(start * width, stop * width), width)
        down = pd.Categorical.from_codes(rows, self.row_names)
        across = pd.Categorical.from_codes(cols, self.col_names)
        return Places(down, across, rows, cols + self.first_col)

    def find(self, path: Path, rows: pd.Categorical, cols: pd.Categorical, shift: bool) -> Places:
        """The places that `path` names. With `shift`, it may count from 1 where we count from 0."""

        def positions(theirs: pd.Categorical, ours: pd.Index) -> np.ndarray:
            alike = shift and len(ours) == len(theirs.categories)
            if alike and is_counting(list(ours)) and is_counting(list(theirs.categories)):
                return theirs.codes.astype(np.intp)
            return ours.get_indexer(theirs.categories)[theirs.codes]

        down, across = positions(rows, self.row_names), positions(cols, self.col_names)
        if (down < 0).all() and (across < 0).all():
            have = f"it has {listed(rows.categories, 3)}, and they {listed(self.row_names, 3)}"
            raise InputError(f"{path} has no row in common with the data: {have}")
        return Places(rows, cols, down, np.where(across < 0, -1, across + self.first_col))


def read_matrix(
    path: Path, columns: Chosen, rectangular: bool, ignore_diagonal: bool, codes: np.ndarray
) -> tuple[Matrix, list[str]]:
    entries = read_entries(path, columns, rectangular)
    values, notes = np.where(np.isin(entries.values, codes), np.nan, entries.values), entries.notes
    names, cols = list(entries.names), entries.cols
    if rectangular:
        names, cols = [*names, *entries.col_names], cols + len(names)
    if ignore_diagonal:
        own = entries.col_names.get_indexer(entries.names)[entries.rows] == entries.cols
        ignored = counted(int(np.sum(own & ~np.isnan(values))), "entry", "entries")
        notes.append(f"Took the diagonal to be gaps, and so ignored {ignored}.")
        values = np.where(own, np.nan, values)
    if not np.isnan(codes).any():  # a diagonal is often on a scale of its own
        require_no_code(path, values if rectangular else values[entries.rows != entries.cols])
    try:
        seen = observations(names, entries.rows, cols, values, NOT_SYMMETRIC)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    matrix = Matrix(entries.names, entries.col_names, seen, rectangular)
    size = "{:,} × {:,}".format(*matrix.shape)
    count = counted(len(seen.upper[2]), "entry", "entries")
    aside = "" if rectangular else ", mirror images aside"
    return matrix, [f"Read a {size} matrix with {count}{aside}.", *notes]


def read_places(path: Path, matrix: Matrix) -> tuple[Places, list[str]]:
    """A `row,col` table, in its own order."""
    wanted = read_pairs(path)
    rows = pd.Categorical.from_codes(wanted.rows, wanted.names)
    cols = pd.Categorical.from_codes(wanted.cols, wanted.col_names)
    places = matrix.find(path, rows, cols, shift=False)
    return places, [f"In {path.name}: {note}" for note in wanted.notes]


def read_true_entries(
    path: Path, matrix: Matrix, codes: np.ndarray
) -> tuple[Places, np.ndarray, str]:
    """More of the matrix, in any of its formats."""
    truth, notes = read_matrix(path, None, matrix.rectangular, False, codes)
    rows, cols, values = pairs(truth.seen)
    down = pd.Categorical.from_codes(rows, truth.row_names)
    across = pd.Categorical.from_codes(cols - truth.first_col, truth.col_names)
    places = matrix.find(path, down, across, shift=True)
    return places, values, f"In {path.name}: {notes[-1]}"
