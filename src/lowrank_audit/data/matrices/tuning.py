"""Choosing among penalised fits, and so the rank, by held-out entries."""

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
    descend,
    grow,
    pull,
)

FOLDS = 10
ENOUGH_HELD_OUT = 2_000  # no further fold is held out once this many entries have been
SHRINKAGES = (1e4, 100.0, 30.0, 10.0, 3.0, 1.0, 0.1)  # κ: entries at the mean added to each row
LOWER = 0.6  # each penalty is this share of the last
LOWEST = 1e-5  # as a share of the first
PATIENCE = 2  # penalties in a row that may fail to lower the held-out error
GAIN = 1e-3  # the share by which it must fall to count
AS_GOOD = 1.01  # a fit of lower rank is preferred up to this multiple of the least error
PARAMETERS_AN_ENTRY, FEW_PARAMETERS = 3, 50_000  # n × rank stays within the larger of these
MANY_ENTRIES = 300_000  # a larger rectangular matrix always gets offsets, to halve the time
PICKS = 10  # fits in an average, repeats included


@dataclass(frozen=True)
class Form:
    offsets: bool = False
    easing: bool = False  # see Penalty
    signed: bool = False  # negative components too
    diagonal: float = 0.0  # the share of each diagonal entry that is fitted; at 0 they are left out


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
    """One form at one penalty."""

    form: Form
    penalty: Penalty
    model: LowRank  # the first fold's
    errors: np.ndarray  # at the held-out entries of all the folds

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.errors))


@dataclass(frozen=True)
class Tuned:
    parts: list[tuple[float, LowRank]]  # the fits that are averaged, each with its share
    rank: int  # the lowest at which a single fit does about as well as any
    hidden: HeldOut
    means: LowRank  # shrunken row and column means alone
    mean_guesses: np.ndarray  # theirs, at the hidden entries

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
    tried = {kappa: [shrunken_means(fold.train, kappa) for fold in folds] for kappa in SHRINKAGES}
    kappa = min(tried, key=lambda each: float(np.linalg.norm(_errors(tried[each], folds))))
    means = tried[kappa]

    has_diagonal = bool(np.any(sample.rows == sample.cols))
    forms = SYMMETRIC + WITH_DIAGONAL * has_diagonal if symmetric else RECTANGULAR
    if not symmetric and len(sample.values) > MANY_ENTRIES:
        forms = WITH_OFFSETS
    parameters = max(PARAMETERS_AN_ENTRY * len(sample.values), FEW_PARAMETERS)
    most_rank = rank or min(MOST_RANK, sample.n, max(parameters // sample.n, 1))
    candidates = [
        candidate
        for form in forms
        for candidate in _path(folds, form, means, kappa, most_rank, rng)
    ]
    picks = _averaged(candidates, 1 if rank else PICKS)
    least = min(each.error for each in candidates)
    return Tuned(
        [(share, _refitted(sample, each).times(scale)) for each, share in picks.items()],
        min(each.model.rank for each in candidates if each.error <= AS_GOOD * least),
        HeldOut(
            scale * truth,
            scale * (truth + sum(share * each.errors for each, share in picks.items())),
            scale * (truth + _errors([LowRank.flat(sample.n, m.mean) for m in means], folds)),
        ),
        shrunken_means(sample, kappa).times(scale),
        scale * (truth + _errors(means, folds)),
    )


def shrunken_means(sample: Sample, shrinkage: float) -> LowRank:
    """The model of rank 0: the mean and offsets that best fit the entries off the diagonal."""
    sample = _fitted_part(sample, Form())
    mean = float(sample.values.mean())
    sums = sum(np.bincount(at, sample.values - mean, sample.n) for at in (sample.rows, sample.cols))
    offsets = cg(sample.pattern + sparse.diags_array(sample.counts + shrinkage), sums)[0]
    return replace(LowRank.flat(sample.n, mean), offsets=offsets)


def _path(
    folds: list[Fold],
    form: Form,
    means: list[LowRank],
    kappa: float,
    most_rank: int,
    rng: np.random.Generator,
) -> Iterator[Candidate]:
    """Lower the penalty, each fit starting from the last, until the held-out error stalls."""
    trains = [_fitted_part(fold.train, form) for fold in folds]
    models = means if form.offsets else [LowRank.flat(train.n) for train in trains]
    kappa = kappa if form.offsets else math.inf
    first = max(pull(trains[0], models[0], rng), 1e-12)
    latest = Candidate(form, Penalty(first, kappa, form.easing), models[0], _errors(models, folds))
    yield latest
    least, share, failures = latest.error, 1.0, 0
    while failures < PATIENCE and (share := share * LOWER) > LOWEST:
        # Far down the path there is little noise, and the offsets need as little shrinking.
        penalty = Penalty(share * first, kappa * min(1, 10 * share) ** 2, form.easing)
        models = [
            grow(train, model, penalty, form.signed, most_rank, rng)
            for train, model in zip(trains, models, strict=True)
        ]
        yield (latest := Candidate(form, penalty, models[0], _errors(models, folds)))
        if latest.error < (1 - GAIN) * least:
            failures = 0
        elif latest.error > (1 + 10 * GAIN) * least:
            failures += PATIENCE if len(latest.errors) >= ENOUGH_HELD_OUT else 1
        # Below a strong component, there may be a long way down before the next one grows.
        elif pull(trains[0], models[0], rng) > LOWER * penalty.factors:
            failures += 1
        least = min(least, latest.error)


def _averaged(candidates: list[Candidate], picks: int) -> dict[Candidate, float]:
    """Add the fit that most improves the average, again and again (Caruana and others, 2004)."""
    chosen, total = Counter[Candidate](), np.zeros_like(candidates[0].errors)
    for _ in range(picks):
        best = min(candidates, key=lambda each: float(np.linalg.norm(total + each.errors)))
        chosen[best] += 1
        total += best.errors
    return {each: count / picks for each, count in chosen.items()}


def _refitted(sample: Sample, candidate: Candidate) -> LowRank:
    """The candidate, carried on to every entry."""
    sample = _fitted_part(sample, candidate.form)
    return descend(sample, descend(sample, candidate.model, candidate.penalty), candidate.penalty)


def _folds(sample: Sample, rng: np.random.Generator) -> list[Fold]:
    """The diagonal is never held out, since it is often unlike the rest."""
    candidates = rng.permutation(np.flatnonzero(sample.rows != sample.cols))
    folds, held = [], 0
    for part in np.array_split(candidates, min(FOLDS, len(candidates))):
        hidden = np.zeros(len(sample.values), bool)
        hidden[part] = True
        folds.append(Fold(sample.only(~hidden), sample.only(hidden)))
        if (held := held + len(part)) >= ENOUGH_HELD_OUT:
            break
    return folds


def _fitted_part(sample: Sample, form: Form) -> Sample:
    on = sample.rows == sample.cols
    if not on.any():
        return sample
    if not form.diagonal:
        return sample.only(~on)
    return replace(sample, values=np.where(on, form.diagonal, 1) * sample.values)


def _errors(models: list[LowRank], folds: list[Fold]) -> np.ndarray:
    tests = (fold.test for fold in folds)
    return np.concatenate(
        [model.at(t.rows, t.cols) - t.values for model, t in zip(models, tests, strict=True)]
    )
