"""The two ways in which `complete` fills a matrix, and the choice between them.

A filler is a fitted model that gives a value, or NaN, for any place in the matrix. `PlainFiller`
holds the paper's descent, which serves a symmetric matrix of a given rank, and any matrix that it
fits exactly. `TunedFiller` holds the penalised descent, tuned on held-out entries, for all others.

data/complete.py calls this module. A fit is *exact* if it reproduces the observed entries up to
rounding. An entry is *determined* if the observed entries fix its value at the fitted rank. A
filler's `structure` says which are, and marks as `starved` the rows with too few entries.

A rectangular matrix is held as the off-diagonal block of a symmetric one, so its columns count as
further rows. `matrix.seen` holds the observed entries, and `matrix.sample` those with i ≤ j.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed
from lowrank_audit.data.estimators.filling.determinacy import Determinacy, determinacy
from lowrank_audit.data.estimators.filling.exact_fit import looks_exact
from lowrank_audit.data.estimators.filling.matrix_fit import (
    HeldOut,
    MatrixFit,
    fit_matrix,
    make_exact,
    with_checks,
)
from lowrank_audit.data.estimators.fitting import fit, pairs, predict
from lowrank_audit.data.matrices.matrix import Matrix, Places
from lowrank_audit.data.matrices.penalised import MOST_RANK
from lowrank_audit.data.matrices.tuning import Tuned, tune

FEWEST_TO_TUNE = 10  # tuning needs at least this many observed entries off the diagonal

# A matrix with few entries is first probed for an exact fit at low ranks, by short descents.
MOST_PROBED_ENTRIES = 20_000
PROBED_RANKS = (1, 2, 3)
PROBE_STEPS = 600

# These errors are shares of the entries' standard deviation. A descent within the first counts as
# exact. If a tuned fit's median held-out error is within the second, an exact fit is sought again.
ROUNDING_ERROR = 1e-5
NEARLY_EXACT = 0.02

# To limit the time that it takes, a tuned fit's test of which entries are determined uses a rank
# low enough that the number of observed entries times the rank is at most this.
MOST_TESTED_WORK = 1_000_000
MOST_LEVELS = 101  # a scale of ratings has at most this many distinct values


@dataclass(frozen=True)
class PlainFiller:
    """The fit with no penalty. It leaves blank whatever the entries do not determine."""

    matrix: Matrix
    result: MatrixFit

    @property
    def rank(self) -> int:
        return self.result.fit.rank

    @property
    def held_out(self) -> HeldOut:
        return self.result.held_out

    @property
    def structure(self) -> Determinacy:
        return self.result.determinacy

    def at(self, places: Places) -> np.ndarray:
        return np.where(places.inside, self.result.at(places.rows, places.cols), np.nan)

    def notes(self) -> list[str]:
        fit, structure, names = self.result.fit, self.structure, self.matrix.names
        steps = counted(fit.steps, "step")
        notes = [f"Fitted rank {self.rank} in {steps} from the {fit.start} start."]
        if fit.rescued:
            notes.append(
                "The descent stopped short of an exact fit, which Gauss–Newton then found."
            )
        if not fit.converged:
            notes.append("Warning: the descent had not settled when it was stopped.")
        empty = np.diff(self.matrix.seen.indptr) == 0
        if empty.any():
            reason = "it has no entry" if self.matrix.rectangular else "the row is empty"
            notes.append(f"Undetermined, as {reason}: {listed(names[empty])}.")
        starved = names[structure.starved & ~empty]
        if len(starved):
            notes.append(f"Undetermined, with too few entries for this rank: {listed(starved)}.")
        if structure.bipartite.any() and not self.matrix.rectangular:
            notes.append(
                f"A component is bipartite (rows {listed(names[structure.bipartite])}), "
                "so the entries within each of its sides are undetermined."
            )
        return notes


@dataclass(frozen=True)
class TunedFiller:
    """The penalised fit. It fills a row with few entries mostly from the row and column means.

    It leaves blank only the undetermined entries between well-observed rows, such as those
    between separate blocks.
    """

    matrix: Matrix
    result: Tuned

    @property
    def rank(self) -> int:
        return self.result.rank

    @cached_property
    def structure(self) -> Determinacy:
        """What is determined at the highest rank, up to the fit's, that has enough entries."""
        highest = min(self.rank, MOST_TESTED_WORK // len(self.matrix.sample.values))
        for rank in range(highest, 1, -1):
            if _is_overdetermined(self.matrix, rank):
                return determinacy(self.matrix.seen, rank)
        return determinacy(self.matrix.seen, 1)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The range of the entries, if they lie on a scale of few levels, as ratings do."""
        values = self.matrix.sample.values
        levels = np.unique(values)
        if len(levels) <= min(MOST_LEVELS, len(values) / 5):
            return levels[0], levels[-1]
        return -np.inf, np.inf

    @property
    def held_out(self) -> HeldOut:
        unclipped = self.result.held_out
        return HeldOut(unclipped.truth, unclipped.guesses.clip(*self.bounds), unclipped.trivial)

    def at(self, places: Places) -> np.ndarray:
        rows, cols, counts = places.rows, places.cols, self.matrix.sample.counts
        # A name that the matrix lacks has the index −1, which reads the element appended here.
        has_entries = np.append(counts > 0, False)
        offsets = np.append(self.result.means.offsets, 0)
        well_observed = np.append(~self.structure.starved & (counts > 2 * self.rank), False)

        values = np.where(
            has_entries[rows] & has_entries[cols],
            self.result.at(rows.clip(0), cols.clip(0)),
            self.result.means.mean + offsets[rows] + offsets[cols],
        )
        on_diagonal = (rows == cols) & (rows >= 0)
        if on_diagonal.any():
            values[on_diagonal] = self._corrected_diagonal(values[on_diagonal])
        undetermined = ~self.structure.known(rows, cols) & ~on_diagonal
        blank = undetermined & well_observed[rows] & well_observed[cols]
        return np.where(blank, np.nan, values.clip(*self.bounds))

    def _corrected_diagonal(self, predicted: np.ndarray) -> np.ndarray:
        """The diagonal may have been left out of the fit, so go by its own observed entries.

        Use their mean, or the prediction plus their mean residual: whichever varies less.
        """
        sample = self.matrix.sample
        diagonal = sample.only(sample.rows == sample.cols)
        if not len(diagonal.values):
            return predicted
        residuals = diagonal.values - self.result.at(diagonal.rows, diagonal.cols)
        if diagonal.values.std() < residuals.std():
            return np.full_like(predicted, diagonal.values.mean())
        return predicted + residuals.mean()

    def notes(self) -> list[str]:
        models = [model for _, model in self.result.parts]
        ranks = [model.rank for model in models]
        notes = [f"Fitted rank {self.rank}, with a penalty chosen by held-out entries."]
        if len(models) > 1:
            span = f"{min(ranks)} to {max(ranks)}"
            notes.append(f"The filled values average {len(models)} fits, of rank {span}.")
        if any(model.offsets.any() for model in models):
            notes.append("Row and column offsets helped, and are included.")
        if any((model.signs < 0).any() for model in models):
            notes.append("Negative components helped, and are included.")
        if max(ranks) >= MOST_RANK:
            notes.append(f"--rank auto goes no higher than {MOST_RANK}; a given rank can.")
        low, high = self.bounds
        if np.isfinite(low):
            notes.append(f"Kept the filled values between {low:g} and {high:g}.")
        empty = self.matrix.sample.counts == 0
        if empty.any():
            names = listed(self.matrix.names[empty])
            notes.append(f"Undetermined, with no entry, and filled from the means alone: {names}.")
        return notes


Filler = PlainFiller | TunedFiller


def plain_filler(matrix: Matrix, rank: int, rng: np.random.Generator) -> PlainFiller:
    """Fit the paper's model, XXᵀ.

    This serves a rectangular matrix too: if X stacks U on V, the off-diagonal block of XXᵀ is UVᵀ.
    """
    seen = matrix.seen
    if not matrix.rectangular:
        return PlainFiller(matrix, fit_matrix(seen, rank, list(matrix.names), rng))
    fitted, exact = make_exact(seen, fit(seen, rank, rng))
    return PlainFiller(matrix, with_checks(seen, fitted, exact, rng))


def tuned_filler(matrix: Matrix, rank: int | None, rng: np.random.Generator) -> TunedFiller | None:
    """Fit the penalised model, or return None if there are too few entries to hold any out."""
    if np.sum(matrix.sample.rows != matrix.sample.cols) < FEWEST_TO_TUNE:
        return None
    return TunedFiller(matrix, tune(matrix.sample, not matrix.rectangular, rank, rng))


def best_filler(matrix: Matrix, rank: int | None, rng: np.random.Generator) -> Filler:
    """An exact fit if there is one, and otherwise a tuned one. With no rank, one is chosen."""
    # A penalty always leaves some bias, and tuning needs many entries, so an exact fit comes first.
    if rank and looks_exact(matrix.seen, rank):
        # `looks_exact` tests only the best-observed rows, so this fit may still be discarded. It
        # uses a child generator, so that trying it does not change the random draws below.
        plain = plain_filler(matrix, rank, rng.spawn(1)[0])
        if plain.result.exact:
            return plain
    if len(matrix.sample.values) <= MOST_PROBED_ENTRIES:
        exact = _exact_filler(matrix, [rank] if rank else PROBED_RANKS, rng, quick=True)
        if exact:
            return exact
    tuned = tuned_filler(matrix, rank, rng)
    if tuned is None:
        return plain_filler(matrix, rank or 1, rng)
    held_out = tuned.result.held_out
    typical_error = np.median(np.abs(held_out.guesses - held_out.truth))
    if typical_error > NEARLY_EXACT * matrix.sample.values.std():
        return tuned
    # A mean and offsets count for up to two more components of a plain fit.
    ranks = [rank] if rank else range(max(tuned.rank - 1, 1), tuned.rank + 3)
    return _exact_filler(matrix, ranks, rng, quick=False) or tuned


def _is_overdetermined(matrix: Matrix, rank: int) -> bool:
    """Whether there are clearly more entries than parameters, so that an exact fit is evidence."""
    rows, cols, _ = pairs(matrix.seen)
    has_enough = np.bincount(matrix.seen.rows, minlength=matrix.seen.n) >= rank
    # Some changes of the factors leave their product as it is, and so are not free parameters: any
    # invertible rank × rank matrix for UVᵀ, and any rotation for XXᵀ.
    symmetries = rank * rank if matrix.rectangular else rank * (rank - 1) // 2
    parameters = rank * int(has_enough.sum()) - symmetries
    entries = np.sum(has_enough[rows] & has_enough[cols])
    return rank < min(matrix.shape) and parameters > 0 and entries > 1.1 * parameters


def _exact_filler(
    matrix: Matrix, ranks: Iterable[int], rng: np.random.Generator, *, quick: bool
) -> PlainFiller | None:
    """The plain fit at the first of these rising ranks at which the descent fits every entry."""
    seen = matrix.seen
    rows, cols, values = pairs(seen)
    previous_error = np.inf
    for rank in ranks:
        if not _is_overdetermined(matrix, rank):
            continue
        if quick:
            descent = fit(seen, rank, rng, most_steps=PROBE_STEPS, start_size=1e-2)
        else:
            descent = fit(seen, rank, rng, starts=["random"], most_steps=3 * PROBE_STEPS)
        error = np.sqrt(np.mean((predict(descent.factors, rows, cols) - values) ** 2))
        if error <= ROUNDING_ERROR * values.std() + 1e-9 * np.abs(values).max():
            fitted, exact = make_exact(seen, descent)
            return PlainFiller(matrix, with_checks(seen, fitted, exact, rng))
        if error > 0.9 * previous_error:  # a higher rank no longer helps, so what is left is noise
            break
        previous_error = error
    return None
