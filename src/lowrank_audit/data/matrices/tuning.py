"""Choosing the penalty, the form of the model and so the rank, by cross-validation.

`complete` calls `tune` for noisy and rectangular data. For each form of the model in `penalised.py`
it follows a regularisation path, and then averages the fits that predict held-out entries best.

The model of entry (i, j) is a mean, plus offsets bᵢ + bⱼ, plus a sum of rank-one *components*.
Component k adds sₖ xᵢₖ xⱼₖ, where x is fitted and the sign sₖ is +1 or −1. The rows and columns of
a rectangular matrix are numbered one after the other, and n counts them all.

There are two ridge penalties: λ (`Penalty.factors`) on the components, and κ (`kappa`) on the
offsets. A component grows only if λ is below the largest singular value of the remaining errors,
which `critical_penalty` estimates. The *path* lowers λ by degrees, and so raises the rank.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from lowrank_audit.data.estimators.filling.matrix_fit import HeldOut
from lowrank_audit.data.matrices.penalised import (
    MOST_RANK,
    LowRank,
    Penalty,
    Sample,
    critical_penalty,
    descend,
    grow,
)

FOLDS = 10
ENOUGH_HELD_OUT = 2_000  # no further fold is held out once this many entries have been
# The values of κ to try. It shrinks an offset as if its row had κ more entries, all at the mean.
SHRINKAGES = (1e4, 100.0, 30.0, 10.0, 3.0, 1.0, 0.1)

# The regularisation path.
PENALTY_RATIO = 0.6  # each λ is this multiple of the one before
LOWEST_PENALTY = 1e-5  # the path ends when λ falls to this multiple of its first value
PATIENCE = 2  # penalties in a row that may fail to lower the held-out error
LEAST_GAIN = 1e-3  # the fraction by which that error must fall to count

# With no rank given, n × rank stays within the larger of these two numbers of parameters.
PARAMETERS_PER_ENTRY = 3
ALWAYS_ALLOWED_PARAMETERS = 50_000

AS_GOOD = 1.01  # a fit of lower rank is preferred up to this multiple of the least error
# For a rectangular matrix with more observed entries than this, only the two forms with offsets are
# tried. Skipping the two without offsets saves about half of the time.
MANY_ENTRIES = 300_000
PICKS = 10  # fits in an average, repeats included


@dataclass(frozen=True)
class Form:
    """One variant of the model."""

    offsets: bool = False  # whether it has a mean, and an offset for each row and column
    # With easing, a component's penalty is λ / (1 + its strength) instead of λ, so large components
    # are hardly shrunk. The strength is its size divided by the amount by which λ would shrink it.
    easing: bool = False
    # Whether a component may have the sign sₖ = −1. Otherwise the components of a symmetric matrix
    # add up to a positive semidefinite one, which cannot fit negative eigenvalues.
    signed: bool = False
    diagonal: float = 0.0  # diagonal entries are multiplied by this before fitting; 0 omits them


WITH_OFFSETS = (Form(offsets=True), Form(offsets=True, easing=True))
RECTANGULAR = (*WITH_OFFSETS, Form(), Form(easing=True))
SYMMETRIC = (*RECTANGULAR, Form(easing=True, signed=True))
# A covariance's diagonal also holds each variable's own noise, which no common component explains.
WITH_DIAGONAL = (Form(diagonal=1), Form(diagonal=0.5), Form(easing=True, diagonal=0.5))


@dataclass(frozen=True)
class Fold:
    train: Sample
    test: Sample


@dataclass(frozen=True, eq=False)
class Candidate:
    """The fit of one form at one penalty."""

    form: Form
    penalty: Penalty
    model: LowRank  # the model fitted to the first fold's training entries
    errors: np.ndarray  # at the held-out entries of all the folds

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.errors))


@dataclass(frozen=True)
class Tuned:
    """The chosen average of fits, and the baseline of row and column means."""

    parts: list[tuple[float, LowRank]]  # the fits that are averaged, each with its weight
    rank: int  # the lowest at which a single fit does about as well as any
    held_out: HeldOut
    means: LowRank  # shrunken row and column means alone
    mean_guesses: np.ndarray  # what those means give at the held-out entries

    def at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        total = np.zeros(len(rows))
        for share, model in self.parts:
            total += share * model.at(rows, cols)
        return total


def tune(sample: Sample, symmetric: bool, rank: int | None, rng: np.random.Generator) -> Tuned:
    """The best fit of at most this rank, or with no rank the best average of fits.

    The sample needs at least two entries off the diagonal.
    """
    scale = float(np.abs(sample.values).max()) or 1.0
    sample = replace(sample, values=sample.values / scale)
    folds = _folds(sample, rng)
    truth = np.concatenate([fold.test.values for fold in folds])
    kappa, fold_means = _best_means(folds)
    most_rank = rank or _highest_rank(sample)
    candidates: list[Candidate] = []
    for form in _forms(sample, symmetric):
        candidates += _follow_path(folds, form, fold_means, kappa, most_rank, rng)

    shares = _choose_average(candidates, 1 if rank else PICKS)
    least_error = min(candidate.error for candidate in candidates)
    good_ranks = [fit.model.rank for fit in candidates if fit.error <= AS_GOOD * least_error]
    average_errors = sum(share * fit.errors for fit, share in shares.items())
    constants = [LowRank.constant(sample.n, means.mean) for means in fold_means]
    return Tuned(
        parts=[(share, _refit(sample, fit).times(scale)) for fit, share in shares.items()],
        rank=min(good_ranks),
        held_out=HeldOut(
            truth=scale * truth,
            guesses=scale * (truth + average_errors),
            trivial=scale * (truth + _errors(constants, folds)),
        ),
        means=shrunken_means(sample, kappa).times(scale),
        mean_guesses=scale * (truth + _errors(fold_means, folds)),
    )


def shrunken_means(sample: Sample, shrinkage: float) -> LowRank:
    """The model of rank 0: the mean and offsets that best fit the entries off the diagonal."""
    sample = _fitted_part(sample, Form())
    mean = float(sample.values.mean())
    centred = sample.values - mean
    sums = np.bincount(sample.rows, centred, sample.n) + np.bincount(sample.cols, centred, sample.n)
    # These are the normal equations of the ridge regression, solved by conjugate gradients.
    offsets = cg(sample.pattern + sparse.diags_array(sample.counts + shrinkage), sums)[0]
    return replace(LowRank.constant(sample.n, mean), offsets=offsets)


def _best_means(folds: list[Fold]) -> tuple[float, list[LowRank]]:
    """The κ at which the shrunken means predict best, and those means for each fold."""
    means = {kappa: [shrunken_means(fold.train, kappa) for fold in folds] for kappa in SHRINKAGES}
    best = min(means, key=lambda kappa: float(np.linalg.norm(_errors(means[kappa], folds))))
    return best, means[best]


def _forms(sample: Sample, symmetric: bool) -> tuple[Form, ...]:
    if not symmetric:
        return WITH_OFFSETS if len(sample.values) > MANY_ENTRIES else RECTANGULAR
    if np.any(sample.rows == sample.cols):
        return SYMMETRIC + WITH_DIAGONAL
    return SYMMETRIC


def _highest_rank(sample: Sample) -> int:
    parameters = max(PARAMETERS_PER_ENTRY * len(sample.values), ALWAYS_ALLOWED_PARAMETERS)
    return min(MOST_RANK, sample.n, max(parameters // sample.n, 1))


def _follow_path(
    folds: list[Fold],
    form: Form,
    fold_means: list[LowRank],
    kappa: float,
    most_rank: int,
    rng: np.random.Generator,
) -> Iterator[Candidate]:
    """Lower the penalty, each fit starting from the last, until the held-out error stalls."""
    trains = [_fitted_part(fold.train, form) for fold in folds]
    if form.offsets:
        models = fold_means
    else:
        models = [LowRank.constant(train.n) for train in trains]
        kappa = math.inf
    first_lambda = max(critical_penalty(trains[0], models[0], rng), 1e-12)
    penalty = Penalty(first_lambda, kappa, form.easing)
    latest = Candidate(form, penalty, models[0], _errors(models, folds))
    yield latest

    least_error = latest.error
    share = PENALTY_RATIO  # the next λ, as a fraction of `first_lambda`
    failures = 0
    while failures < PATIENCE and share > LOWEST_PENALTY:
        # The path gets far only if the data have little noise, and the offsets then need less
        # shrinking too. So once λ is below a tenth of its first value, κ falls as λ² does.
        penalty = Penalty(share * first_lambda, kappa * min(1, 10 * share) ** 2, form.easing)
        models = [
            grow(train, model, penalty, form.signed, most_rank, rng)
            for train, model in zip(trains, models, strict=True)
        ]
        latest = Candidate(form, penalty, models[0], _errors(models, folds))
        yield latest

        if latest.error < (1 - LEAST_GAIN) * least_error:
            failures = 0
        elif latest.error > (1 + 10 * LEAST_GAIN) * least_error:
            # With enough held-out entries, a clear rise is not chance, and ends the path at once.
            failures += PATIENCE if len(latest.errors) >= ENOUGH_HELD_OUT else 1
        elif critical_penalty(trains[0], models[0], rng) > PENALTY_RATIO * penalty.factors:
            # The error has barely changed. That counts as a failure only if a new component would
            # grow at the next λ. Otherwise λ may just be in a wide gap between the strengths of two
            # components, and the weaker one could still improve the fit.
            failures += 1
        least_error = min(least_error, latest.error)
        share *= PENALTY_RATIO


def _choose_average(candidates: list[Candidate], picks: int) -> dict[Candidate, float]:
    """Each chosen fit's weight in the average. The weights sum to 1.

    The fit that most improves the average is added, again and again (Caruana and others, 2004).
    """
    times_picked = Counter[Candidate]()
    summed_errors = np.zeros_like(candidates[0].errors)
    for _ in range(picks):
        best = min(candidates, key=lambda fit: float(np.linalg.norm(summed_errors + fit.errors)))
        times_picked[best] += 1
        summed_errors += best.errors
    return {fit: count / picks for fit, count in times_picked.items()}


def _refit(sample: Sample, candidate: Candidate) -> LowRank:
    """Continue the candidate's descent on every entry, the held-out ones included."""
    sample = _fitted_part(sample, candidate.form)
    # `descend` takes a fixed number of gradient steps and does not test for convergence. A second
    # call doubles the steps, and recomputes the step scales and eased penalties from the new fit.
    return descend(sample, descend(sample, candidate.model, candidate.penalty), candidate.penalty)


def _folds(sample: Sample, rng: np.random.Generator) -> list[Fold]:
    """Split the entries at random. The diagonal, which is often special, is never held out."""
    off_diagonal = rng.permutation(np.flatnonzero(sample.rows != sample.cols))
    folds = []
    held_out_count = 0
    for part in np.array_split(off_diagonal, min(FOLDS, len(off_diagonal))):
        hidden = np.zeros(len(sample.values), bool)
        hidden[part] = True
        folds.append(Fold(sample.only(~hidden), sample.only(hidden)))
        held_out_count += len(part)
        if held_out_count >= ENOUGH_HELD_OUT:
            break
    return folds


def _fitted_part(sample: Sample, form: Form) -> Sample:
    """The sample with its diagonal scaled or left out, as this form asks."""
    on_diagonal = sample.rows == sample.cols
    if not on_diagonal.any():
        return sample
    if not form.diagonal:
        return sample.only(~on_diagonal)
    return replace(sample, values=np.where(on_diagonal, form.diagonal, 1) * sample.values)


def _errors(models: list[LowRank], folds: list[Fold]) -> np.ndarray:
    """The errors of each fold's model at that fold's held-out entries, joined in one array."""
    errors = []
    for model, fold in zip(models, folds, strict=True):
        errors.append(model.at(fold.test.rows, fold.test.cols) - fold.test.values)
    return np.concatenate(errors)
