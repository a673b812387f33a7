"""Weighted voting: add up the votes on each item, and pick its most probable class.

Each method of the `crowd` command (`methods.py`) ends with `pick_answers`. A vote is the class that
one worker, a person in the crowd, gave to one item. Items and classes are known here by their
positions in `Votes.items` and `Votes.classes`.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lowrank_audit.data.readers.votes import Votes

# Classes whose log-odds are closer than this count as tied.
TIE_TOLERANCE = 1e-6
BLOCK_CELLS = 5_000_000  # At most this many items × classes are made dense at a time.


@dataclass(frozen=True)
class Answers:
    """Each array has an element for each item."""

    label: np.ndarray  # −1 for an item with no vote
    confidence: np.ndarray  # the label's probability, if the method's model of the workers holds
    tied: np.ndarray  # True where another class is as likely as the label


def tally(votes: Votes, worker_weights: np.ndarray) -> sparse.csr_array:
    """Return the total weight of the votes for each item (a row) and class (a column)."""
    shape = len(votes.items), len(votes.classes)
    return sparse.csr_array((worker_weights[votes.worker], (votes.item, votes.label)), shape=shape)


def pick_answers(votes: Votes, log_odds: sparse.csr_array | np.ndarray) -> Answers:
    """Pick the likeliest class in each item's row. A tie goes to the first, and is flagged.

    `log_odds` has a row for each item and a column for each class. It holds the log of the class's
    probability, up to a constant in each row.
    """
    item_count, k = log_odds.shape
    label = np.empty(item_count, int)
    confidence = np.empty(item_count)
    tied = np.empty(item_count, bool)
    block_size = max(1, BLOCK_CELLS // k)
    for start in range(0, item_count, block_size):
        rows = slice(start, start + block_size)
        block = log_odds[rows] if isinstance(log_odds, np.ndarray) else log_odds[rows].toarray()
        against_best = block - block.max(axis=1, keepdims=True)
        is_best = against_best > -TIE_TOLERANCE
        label[rows] = is_best.argmax(axis=1)
        tied[rows] = is_best.sum(axis=1) > 1
        # The best class's probability is 1 / Σ exp(a class's log-odds − the best log-odds). A tied
        # class counts as exactly equal to the best, so that a tie of two alone gives exactly 1/2.
        confidence[rows] = 1 / np.exp(np.where(is_best, 0, against_best)).sum(axis=1)

    has_no_vote = np.bincount(votes.item, minlength=item_count) == 0
    label[has_no_vote] = -1
    confidence[has_no_vote] = np.nan
    tied[has_no_vote] = False
    return Answers(label, confidence, tied)
