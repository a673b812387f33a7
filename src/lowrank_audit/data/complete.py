"""The `complete` task: from a matrix with gaps to the filled matrix, a diagnosis and scores."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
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
from lowrank_audit.data.matrices.matrix import Places, read_matrix, read_places, read_true_entries
from lowrank_audit.data.readers.gaps import gap_codes
from lowrank_audit.data.readers.text import encoded
from lowrank_audit.data.result import Result

BLOCK_ENTRIES = 500_000
CLEARLY_LOWER = 0.9  # the share of a poor plain fit's error at which a penalised one replaces it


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

    `rank` is by default 1 if that explains a symmetric matrix, and otherwise "auto". `predict` is
    a `row,col` table of the only entries to give. `gap` is a value, or several, that marks a gap.
    `truth` is a file with more of the matrix. `diagram` is a measured recovery table.
    """
    if isinstance(rank, str) and rank != "auto":
        raise InputError(f"the rank must be auto or a whole number from 1, not {quoted(rank)}")
    codes, wanted, known = gap_codes(gap), None, None
    with encoded(encoding):
        matrix, notes = read_matrix(path, columns, rectangular, ignore_diagonal, codes)
        if predict is not None:
            wanted, more = read_places(Path(predict), matrix)
            notes += more
        if truth is not None:
            known, true, first = read_true_entries(Path(truth), matrix, codes)
            notes.append(first)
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
        left, error = filler.result.leftover, filler.hidden.error
        if left.indefinite and not allow_indefinite:
            raise InputError(
                f"{path}: the matrix is not positive semidefinite: {left.indefinite}. The method "
                "fills in XXᵀ, so its answer would be wrong; --allow-indefinite fits its positive "
                "part, and --rank auto can fit a negative part too if there are enough entries"
            )
        poor = not left.indefinite and (error > scoring.POOR_FIT or scoring.loses(filler))
        if rank is None and not (rectangular or left.indefinite) and (poor or left.rank > 1):
            notes.append("Rank 1 leaves much unexplained, so --rank auto took its place.")
            filler, poor = best_filler(matrix, None, rng), False
        tuned = tuned_filler(matrix, filler.rank, rng) if poor else None
        if tuned and tuned.hidden.error < CLEARLY_LOWER * error:
            why = f"The paper's plain descent had a relative held-out error of {error:.2g}"
            notes.append(f"{why}, so a penalised one took its place.")
            filler = tuned

    def blocks() -> Iterator[Places]:
        height, step = matrix.shape[0], max(1, BLOCK_ENTRIES // matrix.shape[1])
        if wanted is not None:
            return iter([wanted])
        return (matrix.block(at, min(at + step, height)) for at in range(0, height, step))

    notes += filler.notes() + _blank_notes(filler, wanted, blocks())
    scores = scoring.fit_scores(filler)
    notes = scoring.warnings(filler, advise_auto=rank not in (None, "auto")) + notes
    if known is not None:
        scores |= scoring.truth_scores(filler, known, true, ignore_diagonal)
    diagnosis = replace(_diagnosis(filler, diagram, rng), errors=scoring.held_out_errors(filler))
    table = partial(_table, filler)
    return Result("complete", lambda: map(table, blocks()), notes, diagnosis, scores)


def _diagnosis(filler: Filler, diagram: pd.DataFrame | None, rng: np.random.Generator) -> Diagnosis:
    if not isinstance(filler, PlainFiller) or filler.matrix.rectangular:
        penalised = not isinstance(filler, PlainFiller)
        return diagnose_uncovered(filler.matrix, filler.rank, penalised, rng)
    rank, why = filler.result.leftover.rank, filler.result.leftover.indefinite
    assumptions = [
        Assumption("further components", rank > filler.rank, f"try --rank {rank}"),
        Assumption("a matrix that is not positive semidefinite", bool(why), why),
    ]
    return diagnose_matrix(filler.matrix.seen, filler.result.fit, assumptions, diagram, rng)


def _blank_notes(filler: Filler, wanted: Places | None, blocks: Iterator[Places]) -> list[str]:
    notes, blank, first = [], 0, list[str]()
    if wanted is not None and (strange := int(np.sum(~wanted.inside))):
        fate = "left blank" if isinstance(filler, PlainFiller) else "filled from the means alone"
        notes.append(f"New names in {counted(strange, 'pair')} to predict, {fate}.")
    if (parts := filler.structure.parts) > 1:
        notes.append(f"The entries form {parts:,} separate components, with none between them.")
    for at in blocks:
        left = np.flatnonzero(np.isnan(filler.at(at)) & np.isnan(filler.matrix.observed(at)))
        first += [f"({listed([at.row_names[i], at.col_names[i]])})" for i in left[: 3 - len(first)]]
        blank += len(left)
    if blank:
        count = counted(blank, "undetermined entry", "undetermined entries")
        notes.append(f"Left {count} blank, starting with {', '.join(first)}.")
    return notes


def _table(filler: Filler, places: Places) -> pd.DataFrame:
    """Filled values have nine digits, past which the descent's own error shows."""
    given, filled = filler.matrix.observed(places), filler.at(places)
    unit = 10 ** np.floor(np.log10(np.maximum(np.abs(filled), 1e-300)))
    value = np.where(np.isnan(given), np.round(filled / unit, 8) * unit, given)
    columns = {"row": places.row_names, "col": places.col_names, "value": value}
    return pd.DataFrame(columns).assign(observed=~np.isnan(given))
