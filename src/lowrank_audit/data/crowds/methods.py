"""Three ways from votes to answers, and the choice among them.

Each is a model of how votes arise: with one accuracy for all (`majority`), one for each worker
(`rank1`), or a confusion matrix for each (`dawid-skene`). So each can be scored without the truth,
by how well it would predict an item's votes from the other items.
"""

from dataclasses import dataclass

import numpy as np

from lowrank_audit.data import limits
from lowrank_audit.data.crowds.dawid_skene import ballots_of, first_good, fit_confusions
from lowrank_audit.data.crowds.skills import (
    Answers,
    Skills,
    best_classes,
    moderated,
    tally,
    vote_model,
)
from lowrank_audit.data.readers.votes import Votes

METHODS = ("majority", "rank1", "dawid-skene")  # simplest first
FEWEST_ITEMS = 5  # with two votes or more, to compare the workers by


@dataclass(frozen=True)
class CrowdModel:
    answers: Answers
    accuracy: np.ndarray  # of each worker, as the model has it
    score: np.ndarray  # the log-likelihood of each item's votes, less the gain from fitting them


def fit_method(method: str, votes: Votes, skills: Skills) -> CrowdModel:
    if method == "majority":  # the common skill sets the confidences, and never the answers
        return _one_skill_each(votes, np.full(len(votes.workers), skills.common), 1)
    values, parameters = moderated(skills.values, votes)
    if method == "rank1":
        return _one_skill_each(votes, values, parameters)
    limits.require("the votes", _confusion_cells(votes), limits.CONFUSION_CELLS, "parameters")
    # Workers who always give one label look skilled, and a start from them can end with its
    # classes swapped, which scores as well. So equal weights come first.
    starts = np.ones(len(values)), vote_model(values, len(votes.classes))[1]
    found, score = fit_confusions(votes, *(tally(votes, each).toarray() for each in starts))
    answers = best_classes(votes, found.log_joint(ballots_of(votes)))
    return CrowdModel(answers, found.accuracy, score)


def choose(votes: Votes, skills: Skills) -> tuple[str, CrowdModel, str]:
    """The simplest method that no other clearly beats, its fit, and the reason."""
    if len(votes.classes) < 2 or np.sum(np.bincount(votes.item) > 1) < FEWEST_ITEMS:
        why = "there are too few votes to compare the workers by"
        return "majority", fit_method("majority", votes, skills), why
    too_large = _confusion_cells(votes) > limits.CONFUSION_CELLS
    models = {name: fit_method(name, votes, skills) for name in METHODS[: 3 - too_large]}
    chosen = METHODS[first_good([model.score for model in models.values()])]
    losses = ", ".join(f"{name} {-model.score.mean():.3f}" for name, model in models.items())
    why = f"it is the simplest that predicts the votes well (log loss an item: {losses})"
    return chosen, models[chosen], why + "; dawid-skene would have too many parameters" * too_large


def _confusion_cells(votes: Votes) -> int:
    """The size of Dawid–Skene's matrices and beliefs."""
    return (len(votes.workers) * len(votes.classes) + len(votes.items)) * len(votes.classes)


def _one_skill_each(votes: Votes, skills: np.ndarray, parameters: float) -> CrowdModel:
    """Classes are equally likely, and so are a worker's wrong votes."""
    k, items = len(votes.classes), len(votes.items)
    accuracy, weights = vote_model(skills, k)
    answers, own = best_classes(votes, tally(votes, weights)), accuracy[votes.worker]
    # P(votes) = P(votes and the answer) / P(the answer, given the votes).
    chance = np.where(votes.label == answers.label[votes.item], own, (1 - own) / max(k - 1, 1))
    score = np.bincount(votes.item, np.log(chance), items) - np.log(k * answers.confidence)
    return CrowdModel(answers, accuracy, np.nan_to_num(score) - parameters / items)  # Akaike's rule
