"""Workers' skills by rank-1 completion, and the answers that their weighted votes give.

With K classes, Cᵢⱼ = (K · agreement of i and j − 1)/(K − 1) has mean sᵢsⱼ off the diagonal (Ma,
Olshevsky, Szepesvári and Saligrama, 2018), where sᵢ is 1 for a perfect worker and 0 for a guesser.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lowrank_audit.completion.model import Observations
from lowrank_audit.data import limits
from lowrank_audit.data.estimators.filling.determinacy import determinacy
from lowrank_audit.data.estimators.fitting import Fit, fit
from lowrank_audit.data.readers.votes import Votes

ACCURACY_RANGE = (0.01, 0.99)  # so that no one vote has infinite weight
UNKNOWN_SKILL = 0.5  # given to everyone when no skill can be estimated: a plain majority vote
PRIOR_VOTES = 8  # a worker with this many votes is moved halfway to the mean skill
TIE = 1e-6  # in log-odds
ALL_PAIRS = 500_000  # with more pairs of workers than this, votes are compared in small panels
PANEL = 10


@dataclass(frozen=True)
class Skills:
    values: np.ndarray
    estimated: np.ndarray  # False where the overlaps do not determine a worker's skill
    common: float  # the one skill that fits best if all have it
    fit: Fit


@dataclass(frozen=True)
class Answers:
    label: np.ndarray  # −1 for an item with no vote
    confidence: np.ndarray  # the label's probability, if the model holds
    tied: np.ndarray


def agreements(votes: Votes, evenly: bool = False) -> tuple[Observations, np.ndarray]:
    """C, observed for the pairs who share an item, and the number that each pair shares.

    An item with m votes makes m − 1 pairs of each. `evenly` counts each of them as 1/(m − 1), so
    that a worker's one vote on an item that all answer does not outweigh their others.
    """
    workers, classes = len(votes.workers), len(votes.classes)
    panel = votes.item if _pairs(votes.item, workers) <= ALL_PAIRS else _small_panels(votes.item)
    limits.require("the votes", _pairs(panel, workers), limits.WORKER_PAIRS, "pairs of workers")
    share = 1 / np.maximum(np.bincount(panel)[panel] - 1, 1) if evenly else np.ones(len(panel))

    def shared(things: np.ndarray) -> sparse.csr_array:
        distinct, thing = np.unique(things, return_inverse=True)
        has = sparse.csr_array((np.sqrt(share), (votes.worker, thing)), (workers, len(distinct)))
        return has @ has.T

    overlap = sparse.triu(shared(panel), k=1)
    rows, cols = overlap.row, overlap.col
    same = shared(panel.astype(np.int64) * classes + votes.label)
    same.sort_indices()
    agreed = same[rows, cols] / overlap.data if len(rows) else np.empty(0)
    scaled = (classes * agreed - 1) / (classes - 1) if classes > 1 else agreed
    seen = Observations.from_entries(workers, rows, cols, scaled)
    return seen, Observations.from_entries(workers, rows, cols, overlap.data).values


def _pairs(panel: np.ndarray, workers: int) -> int:
    """At most how many pairs of workers meet, given the panel of each vote."""
    sizes = np.bincount(panel)
    return min(int(sizes @ (sizes - 1)), workers * (workers - 1)) // 2


def _small_panels(item: np.ndarray) -> np.ndarray:
    """Deal each item's votes into panels of at most PANEL, the same way at every seed."""
    panels = -(-np.bincount(item) // PANEL)
    turn = np.empty(len(item), np.int64)
    turn[np.lexsort((np.random.default_rng(0).random(len(item)), item))] = np.arange(len(item))
    return (np.cumsum(panels) - panels)[item] + turn % panels[item]


def estimate_skills(seen: Observations, overlap: np.ndarray, rng: np.random.Generator) -> Skills:
    """The s that fits C best. −s fits as well, so most of the work is taken to be honest."""
    found = fit(seen, 1, rng, overlap, ["positive", "spectral"])
    skills, everyone = found.factors[:, 0], np.arange(seen.n)
    structure = determinacy(seen, 1)
    work = np.bincount(seen.rows, overlap, seen.n)
    balance = np.bincount(structure.row_part, work * np.clip(skills, -1, 1))
    skills = np.where(balance[structure.row_part] < 0, -skills, skills)
    estimated = structure.known(everyone, everyone)
    typical = float(np.median(skills[estimated])) if estimated.any() else 0.0
    skills = np.where(estimated, skills, typical if typical > 1e-3 else UNKNOWN_SKILL)
    square = np.average(seen.values, weights=overlap) if len(overlap) else UNKNOWN_SKILL**2
    return Skills(skills, estimated, max(square, 1e-4) ** 0.5, found)


def moderated(skills: np.ndarray, votes: Votes) -> tuple[np.ndarray, float]:
    """Skills drawn towards their mean, lest luck make an expert; and their degrees of freedom."""
    compared = np.bincount(votes.worker, np.bincount(votes.item)[votes.item] > 1, len(skills))
    skills = np.clip(skills, -1 / max(len(votes.classes) - 1, 1), 1)
    mean = np.average(skills, weights=compared) if compared.any() else UNKNOWN_SKILL
    own = compared / (compared + PRIOR_VOTES)
    return own * skills + (1 - own) * mean, float(own.sum())


def vote_model(skills: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each worker's vote is right, and the log-odds that it adds to a class.

    >>> vote_model(np.array([0.0, 0.5]), classes=2)[1].round(4)
    array([0.    , 1.0986])
    """
    if classes == 1:
        return np.ones_like(skills), np.ones_like(skills)
    lowest = 2 * ACCURACY_RANGE[0] / classes  # always below chance, however many the classes
    accuracy = np.clip((1 + (classes - 1) * skills) / classes, lowest, ACCURACY_RANGE[1])
    return accuracy, np.log((classes - 1) * accuracy / (1 - accuracy))


def tally(votes: Votes, weights: np.ndarray) -> sparse.csr_array:
    """The weight that each item's votes give to each class."""
    shape = len(votes.items), len(votes.classes)
    return sparse.csr_array((weights[votes.worker], (votes.item, votes.label)), shape=shape)


def best_classes(votes: Votes, log_odds: sparse.csr_array | np.ndarray) -> Answers:
    """Each row's likeliest class. A tie goes to the first of the tied classes, and is flagged."""
    items, classes = log_odds.shape
    label, confidence, tied = np.empty(items, int), np.empty(items), np.empty(items, bool)
    block = max(1, 5_000_000 // classes)
    for start in range(0, items, block):
        rows = slice(start, start + block)
        scores = log_odds[rows] if isinstance(log_odds, np.ndarray) else log_odds[rows].toarray()
        scores = scores - scores.max(axis=1, keepdims=True)
        top = scores > -TIE
        label[rows], tied[rows] = top.argmax(axis=1), top.sum(axis=1) > 1
        confidence[rows] = 1 / np.exp(np.where(top, 0, scores)).sum(axis=1)
    silent = np.bincount(votes.item, minlength=items) == 0
    label[silent], confidence[silent], tied[silent] = -1, np.nan, False
    return Answers(label, confidence, tied)
