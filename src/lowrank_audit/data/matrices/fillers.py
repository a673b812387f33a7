"""The two ways in which `complete` fills a matrix, and which of them it takes.

The paper's plain descent serves a symmetric matrix of a given rank, and any matrix that it fits
exactly. All others get the penalised descent, tuned on held-out entries.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed
from lowrank_audit.data.estimators.filling.definiteness import Leftover
from lowrank_audit.data.estimators.filling.determinacy import Determinacy, determinacy
from lowrank_audit.data.estimators.filling.matrix_fit import (
    HeldOut,
    MatrixFit,
    fit_matrix,
    with_checks,
)
from lowrank_audit.data.estimators.fitting import Fit, fit, pairs, predict
from lowrank_audit.data.matrices.matrix import Matrix, Places
from lowrank_audit.data.matrices.penalised import MOST_RANK
from lowrank_audit.data.matrices.tuning import Tuned, tune

FEWEST_TO_TUNE = 10  # entries off the diagonal
PROBED_ENTRIES, PROBED_RANKS, PROBE_STEPS = 20_000, (1, 2, 3), 600
EXACT = 1e-5  # an error below this share of the entries' deviation is rounding
NEARLY_EXACT = 0.02
TESTED_WORK = 1_000_000  # entries × the rank at which a tuned fit's gaps are tested, at most


@dataclass(frozen=True)
class PlainFiller:
    """Leaves blank what the entries do not determine."""

    matrix: Matrix
    result: MatrixFit

    @property
    def rank(self) -> int:
        return self.result.fit.factors.shape[1]

    @property
    def hidden(self) -> HeldOut:
        return self.result.hidden

    @property
    def structure(self) -> Determinacy:
        return self.result.determinacy

    def at(self, places: Places) -> np.ndarray:
        return np.where(places.inside, self.result.at(places.rows, places.cols), np.nan)

    def notes(self) -> list[str]:
        fit, structure, names = self.result.fit, self.structure, self.matrix.names
        steps, empty = counted(fit.steps, "step"), np.diff(self.matrix.seen.indptr) == 0
        notes = [f"Fitted rank {self.rank} in {steps} from the {fit.start} start."]
        if not fit.converged:
            notes.append("Warning: the descent had not settled when it was stopped.")
        if empty.any():
            what = "it has no entry" if self.matrix.rectangular else "the row is empty"
            notes.append(f"Undetermined, as {what}: {listed(names[empty])}.")
        if (few := structure.starved & ~empty).any():
            notes.append(f"Undetermined, with too few entries for this rank: {listed(names[few])}.")
        if structure.bipartite.any() and not self.matrix.rectangular:
            sides = f"A component is bipartite (rows {listed(names[structure.bipartite])})"
            notes.append(f"{sides}, so the entries within each of its sides are undetermined.")
        return notes


@dataclass(frozen=True)
class TunedFiller:
    """Leans on the means for a row with few entries. Leaves blank what lies between blocks."""

    matrix: Matrix
    result: Tuned

    @property
    def rank(self) -> int:
        return self.result.rank

    @cached_property
    def structure(self) -> Determinacy:
        """At the highest rank, up to the fit's, that the entries could fix with no penalty."""
        ranks = range(min(self.rank, TESTED_WORK // len(self.matrix.sample.values)), 1, -1)
        ample = (rank for rank in ranks if _overdetermined(self.matrix, rank))
        return determinacy(self.matrix.seen, next(ample, 1))

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The range of the entries, if they lie on a scale of few levels, as ratings do."""
        levels = np.unique(self.matrix.sample.values)
        bounded = len(levels) <= min(101, len(self.matrix.sample.values) / 5)
        return (levels[0], levels[-1]) if bounded else (-np.inf, np.inf)

    @property
    def hidden(self) -> HeldOut:
        raw = self.result.hidden
        return HeldOut(raw.truth, raw.guesses.clip(*self.bounds), raw.trivial)

    def at(self, places: Places) -> np.ndarray:
        rows, cols, means, sample = places.rows, places.cols, self.result.means, self.matrix.sample
        has = np.append(sample.counts > 0, False)  # an index of −1 reads the last
        offsets = np.append(means.offsets, 0)
        values = np.where(
            has[rows] & has[cols],
            self.result.at(rows.clip(0), cols.clip(0)),
            means.mean + offsets[rows] + offsets[cols],
        )
        diagonal = sample.only(sample.rows == sample.cols)
        if (on := rows == cols).any() and len(given := diagonal.values):
            # The diagonal may have been left out of the fit, so it goes by its own entries.
            excess = given - self.result.at(diagonal.rows, diagonal.cols)
            on &= rows >= 0
            values[on] = given.mean() if given.std() < excess.std() else values[on] + excess.mean()
        ample = np.append(~self.structure.starved & (sample.counts > 2 * self.rank), False)
        apart = ample[rows] & ample[cols] & ~self.structure.known(rows, cols) & ~on
        return np.where(apart, np.nan, values.clip(*self.bounds))

    def notes(self) -> list[str]:
        models = [model for _, model in self.result.parts]
        low, high = min(model.rank for model in models), max(model.rank for model in models)
        notes = [f"Fitted rank {self.rank}, with a penalty chosen by held-out entries."]
        if len(models) > 1:
            notes.append(f"The filled values average {len(models)} fits, of rank {low} to {high}.")
        if any(model.offsets.any() for model in models):
            notes.append("Row and column offsets helped, and are included.")
        if any((model.signs < 0).any() for model in models):
            notes.append("Negative components helped, and are included.")
        if high >= MOST_RANK:
            notes.append(f"--rank auto goes no higher than {MOST_RANK}; a given rank can.")
        if np.isfinite(self.bounds[0]):
            notes.append("Kept the filled values between {:g} and {:g}.".format(*self.bounds))
        if (empty := self.matrix.sample.counts == 0).any():
            names = listed(self.matrix.names[empty])
            notes.append(f"Undetermined, with no entry, and filled from the means alone: {names}.")
        return notes


Filler = PlainFiller | TunedFiller


def plain_filler(matrix: Matrix, rank: int, rng: np.random.Generator) -> PlainFiller:
    """The paper's model, XXᵀ. The corner that holds a rectangular matrix can be any UVᵀ."""
    if not matrix.rectangular:
        return PlainFiller(matrix, fit_matrix(matrix.seen, rank, list(matrix.names), rng))
    return _checked(matrix, fit(matrix.seen, rank, rng), rng)


def best_filler(matrix: Matrix, rank: int | None, rng: np.random.Generator) -> Filler:
    """An exact fit if there is one, and otherwise a tuned one. With no rank, one is chosen."""
    # A penalty never quite lets go, and holding out needs many entries, so exactness comes first.
    few = len(matrix.sample.values) <= PROBED_ENTRIES
    if few and (exact := _exact_filler(matrix, [rank] if rank else PROBED_RANKS, True, rng)):
        return exact
    tuned = tuned_filler(matrix, rank, rng)
    if tuned is None:
        return plain_filler(matrix, rank or 1, rng)
    typical = np.median(np.abs(tuned.result.hidden.guesses - tuned.result.hidden.truth))
    if typical > NEARLY_EXACT * matrix.sample.values.std():
        return tuned
    # A mean and offsets count for up to two more components of a plain fit.
    ranks = [rank] if rank else range(max(tuned.rank - 1, 1), tuned.rank + 3)
    return _exact_filler(matrix, ranks, False, rng) or tuned


def tuned_filler(matrix: Matrix, rank: int | None, rng: np.random.Generator) -> TunedFiller | None:
    """None if there are too few entries to hold any out."""
    if np.sum(matrix.sample.rows != matrix.sample.cols) < FEWEST_TO_TUNE:
        return None
    return TunedFiller(matrix, tune(matrix.sample, not matrix.rectangular, rank, rng))


def _checked(matrix: Matrix, found: Fit, rng: np.random.Generator) -> PlainFiller:
    nothing = Leftover(found.factors.shape[1], "")
    return PlainFiller(matrix, with_checks(matrix.seen, found, nothing, rng))


def _overdetermined(matrix: Matrix, rank: int) -> bool:
    """Whether there are clearly more entries than parameters, so that an exact fit is evidence."""
    rows, cols, _ = pairs(matrix.seen)
    live = np.bincount(matrix.seen.rows, minlength=matrix.seen.n) >= rank
    symmetries = rank * rank if matrix.rectangular else rank * (rank - 1) // 2
    parameters = rank * int(live.sum()) - symmetries
    return rank < min(matrix.shape) and np.sum(live[rows] & live[cols]) > 1.1 * parameters > 0


def _exact_filler(
    matrix: Matrix, ranks: Iterable[int], quick: bool, rng: np.random.Generator
) -> PlainFiller | None:
    """The first of these rising ranks at which the plain descent fits every entry."""
    (rows, cols, values), last = pairs(matrix.seen), np.inf
    for rank in ranks:
        if not _overdetermined(matrix, rank):
            continue
        if quick:
            found = fit(matrix.seen, rank, rng, most_steps=PROBE_STEPS, start_size=1e-2)
        else:
            found = fit(matrix.seen, rank, rng, starts=["random"], most_steps=3 * PROBE_STEPS)
        error = np.sqrt(np.mean((predict(found.factors, rows, cols) - values) ** 2))
        if error <= EXACT * values.std() + 1e-9 * np.abs(values).max():
            return _checked(matrix, found, rng)
        if error > 0.9 * last:  # what is left is noise
            break
        last = error
    return None
