"""Workers who copy one another. Every model of the votes would take them for experts.

Experts seldom differ either. But they are seldom wrong, so they explain why the other workers
agree among themselves. Where copies are wrong, the others agree against them.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtr

from lowrank_audit.data.crowds.skills import agreements
from lowrank_audit.data.readers.votes import Votes

CLOSER = 2  # copies differ this many times less often than independent workers would
UNUSUAL = 0.01  # the chance that a typical pair differs so seldom
DOUBT = 2  # differences added to a group's, since it was picked for having few
SURE = 3  # standard errors


def without_copies(votes: Votes) -> tuple[Votes, np.ndarray]:
    """The votes with each ring of copies as one worker, and who stands for each worker."""
    merged, leader = votes, np.arange(len(votes.workers))
    # One ring at a time, the surest first: while it stands, experts seem to explain too little.
    while found := [(_evidence(merged, group), list(group)) for group in _close_groups(merged)]:
        evidence, ring = max(found)
        if evidence <= SURE:
            break
        leader[np.isin(leader, ring)] = ring[0]
        cast = pd.DataFrame({"item": votes.item, "by": leader[votes.worker], "label": votes.label})
        commonest = cast.value_counts().reset_index().drop_duplicates(["item", "by"])
        item, worker, label, _ = commonest.to_numpy().T
        merged = replace(votes, item=item, worker=worker, label=label)
    return merged, leader


def _close_groups(votes: Votes) -> Iterator[np.ndarray]:
    """Groups in which each worker differs from the others far less often than is usual."""
    seen, overlap = agreements(votes)
    differences = np.rint(overlap * (1 - seen.values) * (1 - 1 / len(votes.classes)))
    if not (usual := differences.sum() / max(overlap.sum(), 1)):
        return

    def close(differ: np.ndarray, of: np.ndarray) -> np.ndarray:
        chance = bdtr(differ, np.rint(of).astype(int), usual)
        return (CLOSER * differ < usual * of) & (chance < UNUSUAL)

    def table(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (seen.rows, seen.indices)), shape=(seen.n, seen.n))

    part = connected_components(table(close(differences, overlap)) > 0)[1]
    starts = [np.flatnonzero(part == each) for each in np.flatnonzero(np.bincount(part) > 1)]
    tables = table(differences), table(overlap)
    # With few votes each, no pair stands out, but a large ring is left when the crowd is peeled.
    for group in [*starts, np.arange(seen.n)]:
        while len(group) > 1:
            differ, of = (each[group][:, group].sum(axis=1) for each in tables)
            if not len(far := np.flatnonzero(~close(differ, of))):
                yield group
                break
            worst = np.argsort(-(differ[far] + 1) / (of[far] + 1), kind="stable")
            group = np.delete(group, far[worst[: 1 + len(far) // 10]])


def _evidence(votes: Votes, group: np.ndarray) -> float:
    """The standard errors by which the group agrees more than its skill allows.

    If independent members share a part r of their variance, then one member's vote explains that
    same part of the others' covariance. A liking for one label raises no covariance.
    """
    member, k = np.isin(votes.worker, group), len(votes.classes)
    theirs = np.full(len(votes.items), -1)
    theirs[votes.item[member]] = votes.label[member]
    shared = theirs[votes.item] >= 0
    item, worker, label = votes.item[shared], votes.worker[shared], votes.label[shared]
    member, cell = member[shared], np.unique(worker * k + theirs[item], return_inverse=True)[1]

    def mean(values: np.ndarray, by: np.ndarray) -> np.ndarray:
        return np.bincount(by, values)[by] / np.bincount(by)[by]

    def others(values: np.ndarray) -> np.ndarray:
        """For each vote, the sum over the other votes on its item."""
        return np.bincount(item, values)[item] - values

    variance, inside, outside, explained = np.zeros((4, len(item)))
    for each in np.unique(label):
        centred = (label == each) - mean(label == each, worker)
        ours, rest = centred * member, centred * ~member
        variance += ours**2 * others(member)
        inside += ours * others(ours)
        outside += rest * others(rest)
        beside = others(fitted := mean(rest, cell))
        # The last term sums to 0. It gives each item its part in the error of `fitted`.
        explained += fitted * beside + 2 * mean(beside, cell) * (rest - fitted)
    unshared = (variance.sum() - inside.sum() + 2 * DOUBT) / max(variance.sum(), 1)
    least = 1 - CLOSER * unshared  # they are copies if the others put r below this
    excess = np.bincount(item, least * outside - explained)[theirs[: item.max() + 1] >= 0]
    return float((least > 0) * excess.sum() / max(excess.std() * np.sqrt(len(excess)), 1e-9))
