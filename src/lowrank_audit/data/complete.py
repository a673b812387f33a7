"""The `complete` task: from a matrix with gaps to the filled matrix, a diagnosis and scores."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.completion.filling.matrix_fit import MatrixFit, fit_matrix, relative_error
from lowrank_audit.completion.filling.symmetry import observations
from lowrank_audit.completion.fitting import pairs, predict
from lowrank_audit.completion.model import Observations
from lowrank_audit.data.diagnosis import Assumption
from lowrank_audit.data.matrix_diagnosis import diagnose_matrix
from lowrank_audit.data.readers.entries import read_entries
from lowrank_audit.data.result import Result
from lowrank_audit.data.wording import counted, listed
from lowrank_audit.errors import InputError

BLOCK_ENTRIES = 500_000
POOR_FIT = 0.5  # a relative error at which the filled values say little; a fifth of it if untested


def run(
    path: Path,
    *,
    rank: int = 1,
    allow_indefinite: bool = False,
    columns: Sequence[str] = (),
    truth: str | Path | None = None,
    seed: int = 0,
    diagram: pd.DataFrame | None = None,
) -> Result:
    """`truth` is a file with more of the matrix. `diagram` is a measured recovery table."""
    names, seen, notes = _read(path, columns)
    entries = counted(len(seen.upper[2]), "entry", "entries")
    notes.insert(0, f"Read a {seen.n:,} × {seen.n:,} matrix with {entries}, mirror images aside.")
    known = None if truth is None else _truth(Path(truth), names)
    rng = np.random.default_rng(seed)
    result = fit_matrix(seen, rank, list(names), rng)
    left = result.leftover
    if left.indefinite and not allow_indefinite:
        raise InputError(
            f"{path}: the matrix is not positive semidefinite: {left.indefinite}. The method fills "
            "in XXᵀ, so its answer would be wrong; --allow-indefinite fits its positive part"
        )
    notes += _fit_notes(result) + _gap_notes(result, names)

    rows, cols, values = pairs(seen)
    error = relative_error(predict(result.fit.factors, rows, cols), values)
    scores: dict[str, float] = {"relative error on observed entries": error}
    if result.held_out:
        scores["relative error on held-out entries"] = error = result.held_out_error
        scores["entries held out"] = result.held_out
    else:
        notes.append("There are too few entries to hold any out, so no held-out error is given.")
    if error > (POOR_FIT if result.held_out else POOR_FIT / 5):
        notes.append(
            f"Warning: the relative error is {error:.2g}; do not rely on the filled values."
        )
    if known is not None:
        scores |= _truth_scores(result, *known)
    assumptions = [
        Assumption("further components", left.rank > rank, f"try --rank {left.rank}"),
        Assumption(
            "a matrix that is not positive semidefinite", bool(left.indefinite), left.indefinite
        ),
    ]
    diagnosis = diagnose_matrix(seen, result.fit, assumptions, diagram, rng)
    return Result("complete", lambda: _blocks(result, names), notes, diagnosis, scores)


def _read(path: Path, columns: Sequence[str] = ()) -> tuple[pd.Index, Observations, list[str]]:
    entries = read_entries(path, columns)
    try:
        seen = observations(list(entries.names), entries.rows, entries.cols, entries.values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return entries.names, seen, entries.notes


def _truth(path: Path, names: pd.Index) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The true entries, at the data's own positions."""
    theirs, seen, _ = _read(path)
    counting = [[str(i + one) for i in range(len(names))] for one in (0, 1)]
    in_order = list(theirs) in counting and list(names) in counting
    position = np.arange(len(names)) if in_order else names.get_indexer(theirs)
    if (position < 0).all():
        raise InputError(
            f"{path} has no row in common with the data: it has {listed(theirs, 3)}, "
            f"and the data have {listed(names, 3)}"
        )
    rows, cols, values = pairs(seen)
    shared = (position[rows] >= 0) & (position[cols] >= 0)
    return position[rows[shared]], position[cols[shared]], values[shared]


def _truth_scores(
    result: MatrixFit, rows: np.ndarray, cols: np.ndarray, values: np.ndarray
) -> dict[str, float]:
    filled, observed = result.filled()
    scored = ~observed[rows, cols] & ~np.isnan(filled[rows, cols])
    if not scored.any():
        return {"filled entries scored": 0}
    error = relative_error(filled[rows, cols][scored], values[scored])
    return {"relative error against the truth": error, "filled entries scored": int(scored.sum())}


def _fit_notes(result: MatrixFit) -> list[str]:
    fit = result.fit
    rank, steps = fit.factors.shape[1], counted(fit.steps, "step")
    notes = [f"Fitted rank {rank} in {steps} from the {fit.start} start."]
    if fit.start != "random":
        notes.append("The paper's small random start was tried first, and ended at a higher loss.")
    if not fit.converged:
        notes.append("Warning: the descent had not settled when it was stopped.")
    return notes


def _gap_notes(result: MatrixFit, names: pd.Index) -> list[str]:
    blank = sum(int(np.isnan(result.filled(*span)[0]).sum()) for span in _spans(len(names)))
    if not blank:
        return []
    structure, empty = result.determinacy, np.diff(result.seen.indptr) == 0
    notes = [f"Left {counted(blank, 'undetermined entry', 'undetermined entries')} blank."]
    if empty.any():
        notes.append(f"Undetermined, as the row is empty: {listed(names[empty])}.")
    if (few := structure.starved & ~empty).any():
        notes.append(f"Undetermined, with too few entries for this rank: {listed(names[few])}.")
    if structure.parts > 1:
        notes.append(
            f"The entries form {structure.parts:,} separate components, "
            "and what lies between them is undetermined."
        )
    if structure.bipartite.any():
        notes.append(
            f"A component is bipartite (rows {listed(names[structure.bipartite])}): its entries "
            "join two sides, so those within a side are undetermined."
        )
    return notes


def _spans(n: int) -> list[tuple[int, int]]:
    height = max(1, BLOCK_ENTRIES // n)
    return [(start, min(start + height, n)) for start in range(0, n, height)]


def _rounded(values: np.ndarray) -> np.ndarray:
    """To nine digits, past which the descent's own error shows."""
    unit = 10 ** np.floor(np.log10(np.maximum(np.abs(values), 1e-300)))
    return np.round(values / unit, 8) * unit


def _blocks(result: MatrixFit, names: pd.Index) -> Iterator[pd.DataFrame]:
    n = len(names)
    for start, stop in _spans(n):
        values, observed = result.filled(start, stop)
        rows, cols = np.divmod(np.arange(start * n, stop * n), n)
        yield pd.DataFrame(
            {
                "row": pd.Categorical.from_codes(rows, names),
                "col": pd.Categorical.from_codes(cols, names),
                "value": np.where(observed, values, _rounded(values)).ravel(),
                "observed": observed.ravel(),
            }
        )
