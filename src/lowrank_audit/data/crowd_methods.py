"""Three ways from votes to answers, and the choice among them.

Each is a model of how votes arise: with one accuracy for all (`majority`), one for each worker
(`rank1`), or a confusion matrix for each (`dawid-skene`). So each can be scored without the truth,
by how well it predicts the votes on items that it was not fitted to.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from lowrank_audit.completion.model import Observations
from lowrank_audit.data import limits
from lowrank_audit.data.dawid_skene import CLEAR_LEAD, ballots_of, fit_confusions
from lowrank_audit.data.readers.votes import Votes
from lowrank_audit.data.skills import (
    UNKNOWN_SKILL,
    Answers,
    Skills,
    accuracies,
    agreements,
    best_classes,
    estimate_skills,
    moderated,
    tally,
    vote_weights,
    weighted_vote,
)

METHODS = ("majority", "rank1", "dawid-skene")  # simplest first
FOLDS = 5
ENOUGH_VOTES = 50_000  # no further fold is held out once this many votes have been


@dataclass(frozen=True)
class CrowdModel:
    answers: Answers
    accuracy: np.ndarray  # of each worker, as the model has it
    log_likelihood: Callable[[Votes], np.ndarray]  # of each item's votes, by the same workers


@dataclass
class Panel:
    """Some votes, and the fit of each method to them."""

    votes: Votes
    rng: np.random.Generator
    quick: bool = False

    @cached_property
    def agreements(self) -> tuple[Observations, np.ndarray]:
        return agreements(self.votes, evenly=True)

    @cached_property
    def skills(self) -> Skills:
        return estimate_skills(*self.agreements, self.rng, self.quick)

    def fit(self, method: str) -> CrowdModel:
        votes = self.votes
        if method == "majority":
            seen, overlap = self.agreements
            mean = np.average(seen.values, weights=overlap) if len(overlap) else 0
            # The mean agreement is s². It sets the confidences, and never the answers.
            skill = math.sqrt(mean) if mean > 1e-4 else 0.01 if len(overlap) else UNKNOWN_SKILL
            return _one_skill_each(votes, np.full(len(votes.workers), skill))
        skills = moderated(self.skills.values, votes)
        if method == "rank1":
            return _one_skill_each(votes, skills)
        limits.require("the votes", confusion_cells(votes), limits.CONFUSION_CELLS, "parameters")
        # Workers who always give one label agree, and look skilled. So equal weights are tried too.
        starts = vote_weights(skills, len(votes.classes)), np.ones(len(skills))
        found = fit_confusions(votes, *(tally(votes, each).toarray() for each in starts))
        return CrowdModel(
            best_classes(votes, found.log_joint(ballots_of(votes))),
            found.accuracy,
            lambda other: logsumexp(found.log_joint(ballots_of(other)), axis=1),
        )


def confusion_cells(votes: Votes) -> int:
    """The size of Dawid–Skene's matrices and beliefs."""
    return (len(votes.workers) * len(votes.classes) + len(votes.items)) * len(votes.classes)


def choose(votes: Votes) -> tuple[str, str]:
    """The simplest method that no other clearly beats on held-out items, and the reason.

    The folds and their starts are fixed, so the choice depends on the votes alone.
    """
    compared = np.flatnonzero(np.bincount(votes.item) > 1)
    if len(votes.classes) < 2 or len(compared) < FOLDS:
        return "majority", "there are too few votes to compare the workers by"
    too_large = confusion_cells(votes) > limits.CONFUSION_CELLS
    scores = _held_out(votes, compared, METHODS[:2] if too_large else METHODS)
    best = max(scores, key=lambda method: scores[method].sum())
    chosen = next(method for method in scores if not _clearly_above(scores[best], scores[method]))
    losses = ", ".join(f"{method} {-each.mean():.3f}" for method, each in scores.items())
    held = f"the votes on {len(scores[best]):,} held-out items"
    why = f"it best predicts {held}"
    if chosen != best:
        why = f"it is simpler than {best}, and predicts {held} about as well"
    why += f" (log loss an item: {losses})"
    return chosen, why + "; dawid-skene would have too many parameters" * too_large


def _held_out(votes: Votes, items: np.ndarray, methods: Sequence[str]) -> dict[str, np.ndarray]:
    """Each method's log-likelihood of these items' votes, when fitted without them."""
    rng, held = np.random.default_rng(0), 0
    scores: dict[str, list[np.ndarray]] = {method: [] for method in methods}
    for fold in np.array_split(rng.permutation(items), FOLDS):
        hidden = np.isin(votes.item, fold)
        panel, test = Panel(_only(votes, ~hidden), rng, quick=True), _only(votes, hidden)
        for method in methods:
            scores[method].append(panel.fit(method).log_likelihood(test)[fold])
        if (held := held + len(test.item)) >= ENOUGH_VOTES:
            break
    return {method: np.concatenate(each) for method, each in scores.items()}


def _clearly_above(one: np.ndarray, other: np.ndarray) -> bool:
    """By more than a standard error, and by enough to matter among few items."""
    lead = one - other
    error = math.sqrt(len(lead)) * float(lead.std())
    return bool(lead.sum() > max(CLEAR_LEAD, error))


def _only(votes: Votes, kept: np.ndarray) -> Votes:
    return replace(votes, item=votes.item[kept], worker=votes.worker[kept], label=votes.label[kept])


def _one_skill_each(votes: Votes, skills: np.ndarray) -> CrowdModel:
    """Classes are equally likely, and so are a worker's wrong votes."""
    k = len(votes.classes)
    weights, accuracy = vote_weights(skills, k), accuracies(skills, k)

    def log_likelihood(other: Votes) -> np.ndarray:
        # P(votes) = P(votes and the answer) / P(the answer, given the votes).
        answers, a = weighted_vote(other, weights), accuracy[other.worker]
        chance = np.where(other.label == answers.label[other.item], a, (1 - a) / (k - 1))
        joint = np.bincount(other.item, np.log(chance), len(other.items)) - math.log(k)
        return joint - np.log(answers.confidence)

    return CrowdModel(weighted_vote(votes, weights), accuracy, log_likelihood)
