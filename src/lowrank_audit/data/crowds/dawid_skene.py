"""Dawid and Skene's (1979) model: a confusion matrix for each worker, and a share for each class.

A worker with few votes would be overfitted, so each true class of each matrix also gets some
pseudo-votes. Many of them, with all errors alike, suit a crowd of similar workers. A few, spread as
the pooled votes on that class are, suit one that confuses some classes more, as with grades.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from lowrank_audit.data.readers.votes import Votes

PRIORS = ((100, False), (10, False), (3, True))  # pseudo-votes, and whether they are pooled
CLEAR_LEAD = math.log(20)  # a richer model must make the votes 20 times as likely
MOST_ROUNDS = 100
SETTLED = 1e-4  # the mean change of an item's belief in a round


@dataclass(frozen=True)
class Confusions:
    """Expected counts, with the pseudo-votes."""

    counts: np.ndarray  # worker × class said × true class
    sizes: np.ndarray  # items in each true class

    @property
    def matrices(self) -> np.ndarray:
        """The chance of each vote, given the worker and the true class."""
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    @property
    def accuracy(self) -> np.ndarray:
        return np.einsum("wkk,k->w", self.matrices, self.sizes / self.sizes.sum())

    def log_joint(self, ballots: sparse.csr_array) -> np.ndarray:
        """The log-probability of each item's votes together with each true class."""
        logs = np.log(self.matrices).reshape(-1, len(self.sizes))
        return ballots @ logs + np.log(self.sizes / self.sizes.sum())


def ballots_of(votes: Votes) -> sparse.csr_array:
    """A row for each item, and a column for each worker and class, with a 1 for each vote."""
    k = len(votes.classes)
    at = votes.item, votes.worker.astype(np.int64) * k + votes.label
    return sparse.csr_array((np.ones(len(at[0])), at), (len(votes.items), len(votes.workers) * k))


def first_good(scores: list[np.ndarray]) -> int:
    """The first that the best does not lead by a standard error, and by enough among few items."""
    leads = max(scores, key=np.sum) - np.array(scores)
    errors = math.sqrt(leads.shape[1]) * leads.std(axis=1)
    return int(np.argmax(leads.sum(axis=1) <= np.maximum(CLEAR_LEAD, errors)))


def fit_confusions(votes: Votes, *starts: np.ndarray) -> tuple[Confusions, np.ndarray]:
    """The fit, and each item's score when left out. Each start is log-odds, item × class.

    The first start is kept unless another scores clearly higher, and so is the strongest prior.
    """
    weak = [_expect_and_maximise(votes, start, *PRIORS[-1]) for start in starts]
    at = first_good([score for _, score in weak])
    fits = [*(_expect_and_maximise(votes, starts[at], *each) for each in PRIORS[:-1]), weak[at]]
    return fits[first_good([score for _, score in fits])]


def _expect_and_maximise(
    votes: Votes, log_odds: np.ndarray, pseudo_votes: float, pooled: bool
) -> tuple[Confusions, np.ndarray]:
    ballots = ballots_of(votes)
    k, voted = log_odds.shape[1], np.diff(ballots.indptr)[:, None] > 0
    updated = softmax(log_odds, axis=1) * voted
    for _ in range(MOST_ROUNDS):
        belief = updated
        counts = (ballots.T @ belief).reshape(-1, k, k)
        typical = counts.sum(axis=0) + np.eye(k) + 1 / k
        if not pooled or k == 2:  # two classes have no neighbours, and a rare one's pool drifts
            right = np.trace(typical)
            typical = np.where(np.eye(k), right, (typical.sum() - right) / max(k - 1, 1))
        found = Confusions(counts + pseudo_votes * typical / typical.sum(axis=0), belief.sum(0) + 1)
        updated = softmax(found.log_joint(ballots), axis=1) * voted
        if np.abs(updated - belief).sum() < SETTLED * voted.sum():
            break
    return found, _left_out_likelihood(votes, found, belief)


def _left_out_likelihood(votes: Votes, found: Confusions, belief: np.ndarray) -> np.ndarray:
    """The log-likelihood of each item's votes, under counts that leave its own out."""
    totals, joint = found.counts.sum(axis=1), np.log(found.sizes - belief)
    for k in range(len(found.sizes)):
        own = belief[votes.item, k]
        alike = found.counts[votes.worker, votes.label, k] - own
        chance = alike / (totals[votes.worker, k] - own)
        joint[:, k] += np.bincount(votes.item, np.log(chance), len(joint))
    return logsumexp(joint, axis=1) - np.log(found.sizes.sum() - belief.sum(axis=1))
