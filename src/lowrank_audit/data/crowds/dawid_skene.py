"""Fit Dawid and Skene's (1979) model by expectation–maximisation (EM), for `methods`.

A *worker* is a person who labels items, and a *vote* is one worker's label for one item.

The model has a confusion matrix for each worker, and a share of the items for each class. A worker
with few votes would be overfitted, so each matrix has a Dirichlet prior, which acts as some extra
*pseudo-votes* on each true class. A strong prior, with all errors alike, suits a crowd of similar
workers. A weak one, spread as all the workers' votes on that class are, suits a crowd that confuses
some classes more than others, as with grades. Leave-one-out likelihood chooses among the priors.

Here k is the number of classes. An item's *posterior* is the probability of each true class, given
the item's votes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from lowrank_audit.data.crowds.selection import first_near_best
from lowrank_audit.data.readers.votes import Votes


class Prior(NamedTuple):
    pseudo_votes: float
    # True spreads the pseudo-votes over the wrong labels as all the workers together do. False
    # spreads them evenly over the wrong labels.
    pooled: bool


PRIORS = (Prior(100, pooled=False), Prior(10, pooled=False), Prior(3, pooled=True))
MOST_ITERATIONS = 100
TOLERANCE = 1e-4  # EM stops once an item's posterior changes by less than this, on average.


@dataclass(frozen=True)
class Confusions:
    """The fitted model, as expected counts that include the pseudo-votes."""

    counts: np.ndarray  # indexed by worker, label given and true class
    class_sizes: np.ndarray  # the number of items in each true class

    @property
    def matrices(self) -> np.ndarray:
        """The probability of each label, given the worker and the true class."""
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    @property
    def class_shares(self) -> np.ndarray:
        return self.class_sizes / self.class_sizes.sum()

    @property
    def accuracy(self) -> np.ndarray:
        """The probability that each worker is right about a random item."""
        return np.einsum("wkk,k->w", self.matrices, self.class_shares)

    def log_joint(self, one_hot: sparse.csr_array) -> np.ndarray:
        """Return log P(an item's votes and its true class), for each item and class."""
        log_matrices = np.log(self.matrices).reshape(-1, len(self.class_sizes))
        return one_hot @ log_matrices + np.log(self.class_shares)


def one_hot_votes(votes: Votes) -> sparse.csr_array:
    """Return a 1 for each vote, with a row for each item and a column for each worker and label."""
    k = len(votes.classes)
    columns = votes.worker.astype(np.int64) * k + votes.label
    shape = len(votes.items), len(votes.workers) * k
    return sparse.csr_array((np.ones(len(columns)), (votes.item, columns)), shape)


def fit_confusions(votes: Votes, starts: Sequence[np.ndarray]) -> tuple[Confusions, np.ndarray]:
    """Return the fitted model, and each item's leave-one-out log-likelihood under it.

    Each start gives log-odds for each item and class. The first start and the strongest prior are
    kept, unless another scores clearly higher. Starts are compared under the weakest prior.
    """
    *stronger_priors, weakest_prior = PRIORS
    fits_by_start = [_run_em(votes, start, weakest_prior) for start in starts]
    best = first_near_best([score for _, score in fits_by_start])
    fits_by_prior = [_run_em(votes, starts[best], prior) for prior in stronger_priors]
    fits_by_prior.append(fits_by_start[best])
    return fits_by_prior[first_near_best([score for _, score in fits_by_prior])]


def _run_em(votes: Votes, start: np.ndarray, prior: Prior) -> tuple[Confusions, np.ndarray]:
    one_hot = one_hot_votes(votes)
    k = len(votes.classes)
    has_votes = np.diff(one_hot.indptr) > 0

    def to_posterior(log_odds: np.ndarray) -> np.ndarray:
        posterior = softmax(log_odds, axis=1)
        posterior[~has_votes] = 0  # An item with no votes must not count in the class sizes.
        return posterior

    next_posterior = to_posterior(start)
    for _ in range(MOST_ITERATIONS):
        posterior = next_posterior
        # The M step counts each worker's labels by true class, with each item split among the
        # classes by its posterior. Every class gets one extra item, so that no class has a share of
        # 0.
        counts = (one_hot.T @ posterior).reshape(-1, k, k)
        confusions = Confusions(counts + _pseudo_counts(counts, prior), posterior.sum(axis=0) + 1)
        # The E step finds the posteriors under the new model.
        next_posterior = to_posterior(confusions.log_joint(one_hot))
        if np.abs(next_posterior - posterior).sum() < TOLERANCE * has_votes.sum():
            break
    return confusions, _leave_one_out_likelihood(votes, confusions, posterior)


def _pseudo_counts(counts: np.ndarray, prior: Prior) -> np.ndarray:
    """Spread the prior's pseudo-votes over the labels, for each true class.

    They are spread as the votes of a typical worker would be, estimated from all workers together.
    """
    k = counts.shape[1]
    typical = counts.sum(axis=0) + np.eye(k) + 1 / k  # The added terms keep all counts positive.
    # Give all classes the same accuracy, and all wrong labels the same share. This is done for two
    # classes even under a pooled prior: each then has only one wrong label, so there is no pattern
    # of errors to learn, and pooling would let the estimates for a rare class drift.
    if not prior.pooled or k == 2:
        right = np.trace(typical)
        typical = np.where(np.eye(k), right, (typical.sum() - right) / max(k - 1, 1))
    return prior.pseudo_votes * typical / typical.sum(axis=0)


def _leave_one_out_likelihood(
    votes: Votes, confusions: Confusions, posterior: np.ndarray
) -> np.ndarray:
    """Return the log-likelihood of each item's votes, under the model fitted to the other items.

    That model is not fitted afresh. What the item added to the counts, which is its posterior, is
    subtracted from them.
    """
    totals = confusions.counts.sum(axis=1)
    log_joint = np.log(confusions.class_sizes - posterior)
    for true_class in range(len(confusions.class_sizes)):
        item_share = posterior[votes.item, true_class]
        same_label = confusions.counts[votes.worker, votes.label, true_class] - item_share
        vote_probability = same_label / (totals[votes.worker, true_class] - item_share)
        log_joint[:, true_class] += np.bincount(
            votes.item, np.log(vote_probability), len(log_joint)
        )
    other_items = confusions.class_sizes.sum() - posterior.sum(axis=1)
    return logsumexp(log_joint, axis=1) - np.log(other_items)
