"""Find workers who copy one another, and count each such group as one worker.

The `crowd` task does this before it fits a model, since every model would take copiers for experts.
A group of copiers seldom disagrees, and neither does a group of experts. The difference is that
experts are seldom wrong, so their vote explains why the workers outside the group (the *outsiders*)
agree on an item. Where copiers are wrong, the outsiders agree against them.

So `_close_groups` first finds the groups that seldom disagree, and `_copying_z_score` then tests
each. Here k is the number of classes, and the *overlap* of two workers is the number of items on
which their votes were compared.

A *worker* is a person who labels items. In `Votes`, the arrays `item`, `worker` and `label` have an
integer code for each vote, which indexes `items`, `workers` and `classes`.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtr as binomial_cdf

from lowrank_audit.data.crowds.skills import measure_agreements
from lowrank_audit.data.readers.votes import Votes

CLOSENESS = 2  # Copiers disagree at least this many times less often than independent workers.
# Workers count as close only if, at the whole crowd's rate of disagreement, the probability of
# disagreeing as seldom as they do is below this.
SIGNIFICANCE = 0.01
# This many disagreements are added to those of a group before it is tested. The group was selected
# for having few, so its own count is too low.
EXTRA_DISAGREEMENTS = 2
# A group is merged only if its `_copying_z_score` is above this.
LEAST_Z_SCORE = 3


def merge_copiers(votes: Votes) -> tuple[Votes, np.ndarray]:
    """Return the votes with each group of copiers as one worker, and each worker's representative.

    A group is represented by its first member, and any other worker by themselves.
    """
    merged = votes
    representative = np.arange(len(votes.workers))
    # Merge one group at a time, the one with the highest z-score first. Until copiers are merged,
    # their shared errors add to the outsiders' agreement, so a group of real experts would seem to
    # explain too little of it.
    while True:
        suspects = [
            (_copying_z_score(merged, group), list(group)) for group in _close_groups(merged)
        ]
        z_score, group = max(suspects, default=(0.0, []))
        if z_score <= LEAST_Z_SCORE:
            return merged, representative
        representative[np.isin(representative, group)] = group[0]
        merged = _vote_by_representative(votes, representative)


def _vote_by_representative(votes: Votes, representative: np.ndarray) -> Votes:
    """Give each representative one vote on an item: the commonest label in their group."""
    table = pd.DataFrame(
        {"item": votes.item, "worker": representative[votes.worker], "label": votes.label}
    )
    commonest = table.value_counts().reset_index().drop_duplicates(["item", "worker"])
    item, worker, label = commonest[["item", "worker", "label"]].to_numpy().T
    return replace(votes, item=item, worker=worker, label=label)


def _close_groups(votes: Votes) -> Iterator[np.ndarray]:
    """Yield groups in which each worker disagrees with the others far less often than the crowd."""
    agreements, overlap = measure_agreements(votes)
    # `agreements.values` holds (k · a − 1)/(k − 1), where a is the share of a pair's items on which
    # they agree. So 1 − a = (1 − value)(1 − 1/k), and times the overlap that counts the items on
    # which they disagree.
    disagreements = np.rint(overlap * (1 - agreements.values) * (1 - 1 / len(votes.classes)))
    # The share of all comparisons between two workers in which they disagree.
    crowd_rate = disagreements.sum() / max(overlap.sum(), 1)
    if crowd_rate == 0:
        return

    def as_matrix(pair_values: np.ndarray) -> sparse.csr_array:
        shape = agreements.n, agreements.n
        return sparse.csr_array((pair_values, (agreements.rows, agreements.indices)), shape=shape)

    # Each set of two or more workers that close pairs link together is a candidate group.
    close_pairs = as_matrix(_are_close(disagreements, overlap, crowd_rate)) > 0
    _, component = connected_components(close_pairs)
    candidates = [
        np.flatnonzero(component == i) for i in np.flatnonzero(np.bincount(component) > 1)
    ]
    # If each worker has few votes, no single pair is significantly close. So the whole crowd is a
    # candidate too: a large group of copiers is what remains once the distant workers are removed.
    candidates.append(np.arange(agreements.n))

    disagreement_matrix = as_matrix(disagreements)
    overlap_matrix = as_matrix(overlap)
    for candidate in candidates:
        group = _remove_distant_workers(candidate, disagreement_matrix, overlap_matrix, crowd_rate)
        if len(group) > 1:
            yield group


def _are_close(disagreements: np.ndarray, comparisons: np.ndarray, crowd_rate: float) -> np.ndarray:
    """Mark the counts of disagreements that are far, and significantly, below the crowd's rate."""
    p_values = binomial_cdf(disagreements, np.rint(comparisons).astype(int), crowd_rate)
    return (CLOSENESS * disagreements < crowd_rate * comparisons) & (p_values < SIGNIFICANCE)


def _remove_distant_workers(
    group: np.ndarray, disagreements: sparse.csr_array, overlap: sparse.csr_array, crowd_rate: float
) -> np.ndarray:
    """Remove workers from the group, the most distant first, until each is close to the rest."""
    while len(group) > 1:
        disagreed = disagreements[group][:, group].sum(axis=1)
        compared = overlap[group][:, group].sum(axis=1)
        distant = np.flatnonzero(~_are_close(disagreed, compared, crowd_rate))
        if not len(distant):
            break
        # Each distant worker's rate of disagreement with the group. The added 1s keep it defined
        # for a worker who shares no item with the others, and rank that worker as the most distant.
        rates = (disagreed[distant] + 1) / (compared[distant] + 1)
        worst_first = distant[np.argsort(-rates, kind="stable")]
        # A tenth of them go at a time, so that a large crowd takes few passes.
        group = np.delete(group, worst_first[: 1 + len(distant) // 10])
    return group


def _copying_z_score(votes: Votes, group: np.ndarray) -> float:
    """Return the standard errors by which the group agrees more than its skill can explain.

    Suppose that the members are independent, and that their votes have the correlation r. Then
    that correlation comes only from the true class, so one member's vote explains the same share r
    of the covariance between the outsiders' votes. A copier's vote explains less. The test is on
    covariances because a mere liking for one label does not raise them.
    """
    k = len(votes.classes)
    is_member = np.isin(votes.worker, group)
    group_label = np.full(len(votes.items), -1)  # one member's vote on each item
    group_label[votes.item[is_member]] = votes.label[is_member]

    # Only the items on which the group voted count. The arrays below have an element for each vote.
    is_relevant = group_label[votes.item] >= 0
    item = votes.item[is_relevant]
    worker = votes.worker[is_relevant]
    label = votes.label[is_relevant]
    is_member = is_member[is_relevant]
    # A stratum holds one worker's votes on the items to which the group gave one label.
    _, stratum = np.unique(worker * k + group_label[item], return_inverse=True)

    # Each sum below runs over the pairs of votes on one item, and over the classes. A vote enters
    # as its indicator of the class, minus its worker's mean of that indicator.
    member_variance = np.zeros(len(item))
    member_covariance = np.zeros(len(item))
    outsider_covariance = np.zeros(len(item))
    explained_covariance = np.zeros(len(item))
    for class_code in np.unique(label):
        indicator = label == class_code
        centred = indicator - _group_means(indicator, by=worker)
        members = np.where(is_member, centred, 0.0)
        outsiders = np.where(is_member, 0.0, centred)
        member_variance += members**2 * _sum_of_others(is_member, item)
        member_covariance += members * _sum_of_others(members, item)
        outsider_covariance += outsiders * _sum_of_others(outsiders, item)

        predicted = _group_means(outsiders, by=stratum)  # from the group's label
        others_predicted = _sum_of_others(predicted, item)
        # `predicted` is itself estimated from these votes. This term sums to 0 over all the votes,
        # so it leaves the total alone, but it adds the error of that estimate to the spread between
        # items, from which the standard error comes.
        estimation_error = 2 * _group_means(others_predicted, by=stratum) * (outsiders - predicted)
        explained_covariance += predicted * others_predicted + estimation_error

    # The null hypothesis is that the explained share is at least `least_share`. At that share,
    # independent members would disagree CLOSENESS times as often as these do.
    unshared_variance = member_variance.sum() - member_covariance.sum() + 2 * EXTRA_DISAGREEMENTS
    one_minus_r = unshared_variance / max(member_variance.sum(), 1)
    least_share = 1 - CLOSENESS * one_minus_r
    if least_share <= 0:
        return 0.0
    shortfall = np.bincount(item, least_share * outsider_covariance - explained_covariance)
    shortfall = shortfall[np.unique(item)]
    standard_error = shortfall.std() * np.sqrt(len(shortfall))
    return float(shortfall.sum() / max(standard_error, 1e-9))


def _group_means(values: np.ndarray, by: np.ndarray) -> np.ndarray:
    """Replace each value by the mean of those that have the same code in `by`."""
    return np.bincount(by, values)[by] / np.bincount(by)[by]


def _sum_of_others(values: np.ndarray, item: np.ndarray) -> np.ndarray:
    """For each vote, sum the values of the other votes on its item."""
    return np.bincount(item, values)[item] - values
