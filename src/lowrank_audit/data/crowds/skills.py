"""Estimate workers' skills by rank-1 completion of the matrix of their agreements.

A worker here is a person who votes on the class of some items. The agreement of two workers is the
share of their common items on which they cast the same vote.

In the *one-coin model*, each worker is right with a probability of their own, and otherwise picks
a wrong class at random. The *skill* sᵢ rescales that probability to be 1 for a perfect worker and
0 for a guesser. With k classes, Cᵢⱼ = (k · agreement of i and j − 1)/(k − 1) then has the mean
sᵢsⱼ off the diagonal (Ma, Olshevsky, Szepesvári and Saligrama, 2018). C is observed only where two
workers share an item, so finding s is the completion paper's problem.

The `crowd` task estimates the skills here, and `methods` turns them into the weights of votes.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lowrank_audit.completion.model import Observations
from lowrank_audit.data import limits
from lowrank_audit.data.estimators.filling.determinacy import determinacy
from lowrank_audit.data.estimators.fitting import Fit, fit
from lowrank_audit.data.readers.votes import Votes

ACCURACY_MARGIN = 0.01  # Accuracies stay away from 0 and 1, so that no vote has infinite weight.
# Every worker gets this skill if none can be estimated. Equal skills amount to a majority vote.
DEFAULT_SKILL = 0.5
PRIOR_VOTES = 8  # A worker with this many votes is shrunk halfway to the mean skill.
# A *panel* is a set of votes on one item that are all compared with each other. It is all of the
# item's votes, unless that would compare more than MOST_PAIRS pairs of workers in all. Then each
# item's votes are split at random into panels of at most SMALL_PANEL.
MOST_PAIRS = 500_000
SMALL_PANEL = 10


@dataclass(frozen=True)
class Skills:
    values: np.ndarray
    estimated: np.ndarray  # False where the shared items do not determine a worker's skill
    common: float  # the skill that fits best if all workers have the same
    fit: Fit  # the rank-1 fit to C, from which the skills come


def measure_agreements(
    votes: Votes, weigh_votes_equally: bool = False
) -> tuple[Observations, np.ndarray]:
    """Return C, and for each of its observed entries the *overlap*: the number of shared items.

    A vote on an item with m votes is in m − 1 pairs. `weigh_votes_equally` counts each of those as
    1/(m − 1), so that a worker's one vote on an item that all answer does not outweigh the rest.
    """
    n, k = len(votes.workers), len(votes.classes)
    panel = votes.item
    if _bound_pair_count(panel, n) > MOST_PAIRS:
        panel = _deal_into_small_panels(votes.item)
    limits.require(
        "the votes", _bound_pair_count(panel, n), limits.WORKER_PAIRS, "pairs of workers"
    )
    if weigh_votes_equally:
        pair_weight = 1 / np.maximum(np.bincount(panel)[panel] - 1, 1)
    else:
        pair_weight = np.ones(len(panel))

    def count_shared(key_of_vote: np.ndarray) -> sparse.csr_array:
        """For each pair of workers, add up the weights of their votes that have the same key."""
        keys, column = np.unique(key_of_vote, return_inverse=True)
        incidence = sparse.csr_array((np.sqrt(pair_weight), (votes.worker, column)), (n, len(keys)))
        return incidence @ incidence.T

    overlap = sparse.triu(count_shared(panel), k=1)
    rows, cols = overlap.row, overlap.col
    same_label = count_shared(panel.astype(np.int64) * k + votes.label)
    same_label.sort_indices()
    agreement = same_label[rows, cols] / overlap.data if len(rows) else np.empty(0)
    scaled = (k * agreement - 1) / (k - 1) if k > 1 else agreement
    # `from_entries` stores each pair twice, as (i, j) and (j, i). The overlaps go through it too,
    # so that they come in the same order as the agreements.
    agreements = Observations.from_entries(n, rows, cols, scaled)
    return agreements, Observations.from_entries(n, rows, cols, overlap.data).values


def _bound_pair_count(panel: np.ndarray, worker_count: int) -> int:
    """Bound the number of pairs of workers who meet in a panel, given the panel of each vote."""
    sizes = np.bincount(panel)
    return min(int(sizes @ (sizes - 1)), worker_count * (worker_count - 1)) // 2


def _deal_into_small_panels(item: np.ndarray) -> np.ndarray:
    """Shuffle each item's votes, and deal them out like cards. Return the panel of each vote."""
    panels_of_item = (np.bincount(item) + SMALL_PANEL - 1) // SMALL_PANEL
    first_panel = np.cumsum(panels_of_item) - panels_of_item
    # The seed is fixed, so that the agreements depend on the votes alone.
    shuffled = np.lexsort((np.random.default_rng(0).random(len(item)), item))
    # A vote's turn is its position once the votes are sorted by item, and shuffled within each
    # item.
    turn = np.empty(len(item), np.int64)
    turn[shuffled] = np.arange(len(item))
    return first_panel[item] + turn % panels_of_item[item]


def estimate_skills(
    agreements: Observations, overlap: np.ndarray, rng: np.random.Generator
) -> Skills:
    """Find the s for which ssᵀ fits C best, with each entry weighted by its overlap."""
    # Run gradient descent from two starts, a positive vector and the leading eigenvector, and keep
    # the better result.
    rank_one_fit = fit(agreements, 1, rng, overlap, ["positive", "spectral"])
    skills = rank_one_fit.factors[:, 0]
    structure = determinacy(agreements, 1)  # which entries of ssᵀ the observed ones determine

    # Workers who share items form connected components, and within each, −s fits as well as s. Take
    # the sign that makes the component's total skill positive, with each worker weighted by how
    # often their votes were compared.
    component = structure.row_part
    balance = np.bincount(component, weigh_by_overlap(skills, agreements, overlap))
    skills = np.where(balance[component] < 0, -skills, skills)

    # The agreements determine a worker's skill if they determine the diagonal entry sᵢ². Any other
    # worker gets the median of the determined skills, or DEFAULT_SKILL unless that median is
    # clearly above 0.
    workers = np.arange(agreements.n)
    estimated = structure.known(workers, workers)
    median = float(np.median(skills[estimated])) if estimated.any() else 0.0
    skills = np.where(estimated, skills, median if median > 1e-3 else DEFAULT_SKILL)

    # If all had the skill s, every entry would have the mean s². The floor keeps s positive.
    mean_entry = (
        np.average(agreements.values, weights=overlap) if len(overlap) else DEFAULT_SKILL**2
    )
    return Skills(skills, estimated, max(mean_entry, 1e-4) ** 0.5, rank_one_fit)


def weigh_by_overlap(
    skills: np.ndarray, agreements: Observations, overlap: np.ndarray
) -> np.ndarray:
    """Multiply each worker's skill by the number of times that their votes were compared."""
    return np.bincount(agreements.rows, overlap, agreements.n) * np.clip(skills, -1, 1)


def shrink_skills(skills: np.ndarray, votes: Votes) -> tuple[np.ndarray, float]:
    """Shrink the skills towards their mean, so that a few lucky votes do not make an expert.

    Also return the effective number of parameters after shrinking. Each worker counts for the
    weight, between 0 and 1, that their own estimate keeps against the mean.
    """
    # Only a vote on an item that has other votes says anything about its worker's skill.
    has_company = np.bincount(votes.item)[votes.item] > 1
    compared_votes = np.bincount(votes.worker, has_company, len(skills))
    always_wrong = -1 / max(len(votes.classes) - 1, 1)  # the skill at an accuracy of 0
    skills = np.clip(skills, always_wrong, 1)
    mean = np.average(skills, weights=compared_votes) if compared_votes.any() else DEFAULT_SKILL
    trust = compared_votes / (compared_votes + PRIOR_VOTES)
    return trust * skills + (1 - trust) * mean, float(trust.sum())


def accuracies_and_weights(skills: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each worker's accuracy, and the log-odds that their vote adds to its class.

    >>> accuracies, weights = accuracies_and_weights(np.array([0.0, 0.5]), k=2)
    >>> accuracies.tolist(), weights.round(4).tolist()
    ([0.5, 0.75], [0.0, 1.0986])
    """
    if k == 1:
        return np.ones_like(skills), np.ones_like(skills)
    # This floor is below a guesser's accuracy of 1/k, however many classes there are.
    lowest = 2 * ACCURACY_MARGIN / k
    accuracy = np.clip((1 + (k - 1) * skills) / k, lowest, 1 - ACCURACY_MARGIN)
    return accuracy, np.log((k - 1) * accuracy / (1 - accuracy))
