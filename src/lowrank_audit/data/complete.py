"""The `complete` task: from a matrix with gaps to the filled matrix, a diagnosis and scores.

The `complete` command and the workflow's `data` entries call `run`, and so can a user's program.

A *filler* (matrices/fillers.py) is a fitted model that gives the missing values. The *plain* one is
the paper's gradient descent on XXᵀ, and the *tuned* one adds a penalty that is chosen on held-out
entries. `Places` are positions in the matrix. A plain fit's `leftover` is what its residuals show:
the rank that the matrix seems to have, and any evidence that it is not positive semidefinite.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data import limits
from lowrank_audit.data.diagnosis.common import Assumption, Diagnosis
from lowrank_audit.data.diagnosis.matrices import diagnose_matrix, diagnose_uncovered
from lowrank_audit.data.estimators.filling.matrix_fit import check_rank
from lowrank_audit.data.matrices import scores as scoring
from lowrank_audit.data.matrices.fillers import (
    Filler,
    PlainFiller,
    best_filler,
    plain_filler,
    tuned_filler,
)
from lowrank_audit.data.matrices.matrix import (
    Matrix,
    Places,
    read_matrix,
    read_places,
    read_true_entries,
)
from lowrank_audit.data.readers.gaps import gap_codes
from lowrank_audit.data.readers.text import encoded
from lowrank_audit.data.result import Result

BLOCK_ENTRIES = 500_000  # the result is computed and written about this many entries at a time
# A tuned fit replaces a poor plain one if its held-out error is below this share of that one's.
CLEARLY_LOWER = 0.9
NAMED_BLANKS = 3  # how many of the blank entries a note names


def run(
    path: Path,
    *,
    rank: int | Literal["auto"] | None = None,
    allow_indefinite: bool = False,
    rectangular: bool = False,
    ignore_diagonal: bool = False,
    predict: str | Path | None = None,
    gap: str | float | Sequence[str | float] = (),
    columns: Sequence[str] = (),
    encoding: str | None = None,
    truth: str | Path | None = None,
    seed: int = 0,
    diagram: pd.DataFrame | None = None,
) -> Result:
    """Fill in the matrix in `path`.

    Parameters
    ----------
    path : a `row,col,value` table, a table with gaps, or a Matrix Market file.
    rank : by default 1 if that explains a symmetric matrix, and otherwise "auto".
    allow_indefinite : fit the positive part of a matrix that is not positive semidefinite.
    rectangular : whether rows and columns are different things.
    ignore_diagonal : take the diagonal to be gaps.
    predict : a `row,col` table of the only entries to give.
    gap : a value, or several, that marks a gap.
    columns : the names of the table's row, column and value columns.
    encoding : that of the files.
    truth : a file with more of the matrix, to score the result against.
    seed : for the descent's start and the choice of held-out entries.
    diagram : a table of simulated recovery rates, in which the diagnosis places the data.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "gaps.csv")
    ...     np.savetxt(path, [[1, 2], [2, np.nan]], delimiter=",")
    ...     result = run(path)
    >>> result.table()["value"].round(6).tolist()
    [1.0, 2.0, 2.0, 4.0]
    """
    if isinstance(rank, str) and rank != "auto":
        raise InputError(f"the rank must be auto or a whole number from 1, not {quoted(rank)}")
    codes = gap_codes(gap)
    wanted = true_entries = None
    with encoded(encoding):
        matrix, notes = read_matrix(path, columns, rectangular, ignore_diagonal, codes)
        if predict is not None:
            wanted, predict_notes = read_places(Path(predict), matrix)
            notes += predict_notes
        if truth is not None:
            true_entries, truth_note = read_true_entries(Path(truth), matrix, codes)
            notes.append(truth_note)
    if rank is not None and rank != "auto":
        check_rank(rank, min(matrix.shape))
    if predict is None:
        what = "entries to write (use --predict for some)"
        limits.require(path, math.prod(matrix.shape), limits.MATRIX_CELLS, what)

    rng = np.random.default_rng(seed)
    if rank == "auto" or rectangular:
        filler = best_filler(matrix, None if rank == "auto" else rank, rng)
    else:
        filler = plain_filler(matrix, rank or 1, rng)
    if isinstance(filler, PlainFiller):
        if not allow_indefinite:
            _refuse_if_indefinite(path, filler)
        filler, change_notes = _replace_if_poor(filler, rank is None and not rectangular, rng)
        notes += change_notes

    notes += filler.notes() + _blank_notes(filler, wanted)
    notes = scoring.warnings(filler, advise_auto=rank not in (None, "auto")) + notes
    scores = scoring.fit_scores(filler)
    if true_entries is not None:
        scores |= scoring.truth_scores(filler, true_entries, ignore_diagonal)
    diagnosis = replace(_diagnose(filler, diagram, rng), errors=scoring.held_out_errors(filler))

    def tables() -> Iterator[pd.DataFrame]:
        for places in _blocks(matrix, wanted):
            yield _table(filler, places)

    return Result("complete", tables, notes, diagnosis, scores)


def _refuse_if_indefinite(path: Path, filler: PlainFiller) -> None:
    evidence = filler.result.leftover.indefinite
    if evidence:
        raise InputError(
            f"{path}: the matrix is not positive semidefinite: {evidence}. The method "
            "fills in XXᵀ, so its answer would be wrong; --allow-indefinite fits its positive "
            "part, and --rank auto can fit a negative part too if there are enough entries"
        )


def _replace_if_poor(
    plain: PlainFiller, rank_is_default: bool, rng: np.random.Generator
) -> tuple[Filler, list[str]]:
    """The plain fit or a better one, and a note if it was replaced."""
    leftover, error = plain.result.leftover, plain.held_out.error
    if leftover.indefinite:  # the user has asked for the positive part, however poorly it fits
        return plain, []
    is_poor = error > scoring.POOR_FIT or scoring.loses_to_mean(plain)
    if rank_is_default and (is_poor or leftover.rank > 1):
        note = "Rank 1 leaves much unexplained, so --rank auto took its place."
        return best_filler(plain.matrix, None, rng), [note]
    if is_poor and not plain.result.exact:
        tuned = tuned_filler(plain.matrix, plain.rank, rng)
        if tuned and tuned.held_out.error < CLEARLY_LOWER * error:
            reason = f"The paper's plain descent had a relative held-out error of {error:.2g}"
            return tuned, [f"{reason}, so a penalised one took its place."]
    return plain, []


def _diagnose(filler: Filler, diagram: pd.DataFrame | None, rng: np.random.Generator) -> Diagnosis:
    if not isinstance(filler, PlainFiller) or filler.matrix.rectangular:
        penalised = not isinstance(filler, PlainFiller)
        return diagnose_uncovered(filler.matrix, filler.rank, penalised, rng)
    leftover = filler.result.leftover
    evidence = leftover.indefinite
    assumptions = [
        Assumption(
            "further components", leftover.rank > filler.rank, f"try --rank {leftover.rank}"
        ),
        Assumption("a matrix that is not positive semidefinite", bool(evidence), evidence),
    ]
    return diagnose_matrix(filler.matrix.seen, filler.result.fit, assumptions, diagram, rng)


def _blocks(matrix: Matrix, wanted: Places | None) -> Iterator[Places]:
    """The places to write: the wanted ones, or else all, some rows at a time."""
    if wanted is not None:
        yield wanted
        return
    height, width = matrix.shape
    block_height = max(1, BLOCK_ENTRIES // width)
    for start in range(0, height, block_height):
        yield matrix.block(start, min(start + block_height, height))


def _blank_notes(filler: Filler, wanted: Places | None) -> list[str]:
    """Notes on the entries that could not be filled from the data."""
    notes = []
    if wanted is not None and not wanted.inside.all():
        new_pairs = counted(int(np.sum(~wanted.inside)), "pair")
        fate = "left blank" if isinstance(filler, PlainFiller) else "filled from the means alone"
        notes.append(f"New names in {new_pairs} to predict, {fate}.")
    parts = filler.structure.parts
    if parts > 1:
        notes.append(f"The entries form {parts:,} separate components, with none between them.")

    blank_count = 0
    examples: list[str] = []
    for places in _blocks(filler.matrix, wanted):
        is_gap = np.isnan(filler.matrix.observed(places))
        blanks = np.flatnonzero(is_gap & np.isnan(filler.at(places)))
        blank_count += len(blanks)
        for at in blanks[: NAMED_BLANKS - len(examples)]:
            examples.append(f"({listed([places.row_names[at], places.col_names[at]])})")
    if blank_count:
        count = counted(blank_count, "undetermined entry", "undetermined entries")
        notes.append(f"Left {count} blank, starting with {', '.join(examples)}.")
    return notes


def _table(filler: Filler, places: Places) -> pd.DataFrame:
    """The result's rows for these places.

    Filled values are rounded to nine significant digits, since later ones show only the descent's
    numerical error.
    """
    observed = filler.matrix.observed(places)
    filled = filler.at(places)
    unit = 10 ** np.floor(np.log10(np.maximum(np.abs(filled), 1e-300)))
    value = np.where(np.isnan(observed), np.round(filled / unit, 8) * unit, observed)
    columns = {"row": places.row_names, "col": places.col_names, "value": value}
    return pd.DataFrame(columns).assign(observed=~np.isnan(observed))
