"""The two baselines for `complete`, each tuned on held-out training entries and then refitted.

They share no code with the package. Soft-impute is that of Mazumder, Hastie and Tibshirani (2010).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from scipy import sparse

SHRINKAGES = (0.1, 1, 2, 5, 10, 25, 100, 1e4)
MOST_RANK = 60  # of soft-impute on a large matrix


@dataclass(frozen=True)
class Known:
    """Entries of a matrix. Of a symmetric one, each pair is listed once."""

    shape: tuple[int, int]
    symmetric: bool
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray

    def only(self, kept: np.ndarray) -> "Known":
        return Known(
            self.shape, self.symmetric, self.rows[kept], self.cols[kept], self.values[kept]
        )

    def mirrored(self) -> "Known":
        other = self.only((self.rows != self.cols) & self.symmetric)
        rows, cols = np.r_[self.rows, other.cols], np.r_[self.cols, other.rows]
        return Known(self.shape, self.symmetric, rows, cols, np.r_[self.values, other.values])


# A method gives its guesses at the wanted entries for each of its settings in turn.
Method = Callable[[Known, Known], Iterator[np.ndarray]]


def means(train: Known, wanted: Known) -> Iterator[np.ndarray]:
    for shrinkage in SHRINKAGES:
        yield _offsets(train, shrinkage)(wanted)


def _offsets(train: Known, shrinkage: float) -> Callable[[Known], np.ndarray]:
    train = train.only((train.rows != train.cols) | (not train.symmetric)).mirrored()
    (m, n), rows, cols, mean = train.shape, train.rows, train.cols, train.values.mean()
    left, across = train.values - mean, np.zeros(n)
    for _ in range(20):
        down = np.bincount(rows, left - across[cols], m) / (np.bincount(rows, None, m) + shrinkage)
        across = np.bincount(cols, left - down[rows], n) / (np.bincount(cols, None, n) + shrinkage)
    return lambda at: mean + down[at.rows] + across[at.cols]


def soft_impute(train: Known, wanted: Known, shrinkage: float | None) -> Iterator[np.ndarray]:
    """Down a path of thresholds, on what shrunken means leave, or with None on the raw entries."""
    centre = _offsets(train, shrinkage) if shrinkage else lambda at: np.zeros(len(at.rows))
    train = train.mirrored()
    left = sparse.coo_array((train.values - centre(train), (train.rows, train.cols)), train.shape)
    for u, v in _dense_path(left) if train.symmetric else _sparse_path(left):
        yield centre(wanted) + np.sum(u[wanted.rows] * v[wanted.cols], axis=1)


def _dense_path(given: sparse.coo_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    filled = np.zeros(given.shape)
    for threshold in np.linalg.norm(given.toarray(), 2) * np.geomspace(0.7, 0.002, 14):
        for _ in range(300):
            last, filled = filled, filled.copy()
            filled[given.row, given.col] = given.data
            values, v = np.linalg.eigh(filled)
            u = v * np.sign(values) * np.maximum(np.abs(values) - threshold, 0)
            if np.linalg.norm((filled := u @ v.T) - last) < 1e-3 * threshold:
                break
        yield u, v


def _sparse_path(given: sparse.coo_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """With Nesterov's momentum, and one round of subspace iteration in place of each SVD."""
    (m, n), rows, cols = given.shape, given.row, given.col
    basis = np.random.default_rng(0).standard_normal((n, MOST_RANK))
    u, v, fitted = np.zeros((m, 0)), np.zeros((n, 0)), np.zeros(given.nnz)
    for threshold in sparse.linalg.svds(given, 1, rng=0)[1][0] * np.geomspace(0.7, 0.2, 7):
        old_u, old_v, old_fitted = u, v, fitted
        for t in range(40):
            push = t / (t + 3)
            a, b = np.hstack([(1 + push) * u, -push * old_u]), np.hstack([v, old_v])
            left = given.data - (1 + push) * fitted + push * old_fitted
            errors = sparse.csr_array((left, (rows, cols)), given.shape)
            q = np.linalg.qr(errors @ basis + a @ (b.T @ basis))[0]
            basis = errors.T @ q + b @ (a.T @ q)
            squares, turn = np.linalg.eigh(basis.T @ basis)
            kept = squares > threshold**2
            old_u, old_v, old_fitted = u, v, fitted
            u, v = q @ turn[:, kept], basis @ turn[:, kept] * (1 - threshold / squares[kept] ** 0.5)
            fitted = np.einsum("ek,ek->e", u[rows], v[cols])
        yield u, v


def baselines(train: Known, test: Known, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The guesses at `test` of shrunken means and of soft-impute, with or without centring.

    A small matrix is tuned by ten-fold cross-validation, and a large one on one such fold.
    """
    fold = rng.permutation(len(train.values)) % 10
    fold[(train.rows == train.cols) & train.symmetric] = -1
    folds = [(train.only(fold != k), train.only(fold == k)) for k in range(10)]
    folds = folds if train.symmetric else folds[:1]

    def tuned(*methods: Method) -> tuple[int, np.ndarray]:
        errors = [
            np.sum([[np.sum((g - b.values) ** 2) for g in method(a, b)] for a, b in folds], axis=0)
            for method in methods
        ]
        method, setting = np.unravel_index(np.argmin(errors), np.shape(errors))
        return int(setting), next(islice(methods[method](train, test), setting, None))

    setting, by_means = tuned(means)
    centrings = (SHRINKAGES[setting], None if train.symmetric else 1e9)
    return by_means, tuned(*(partial(soft_impute, shrinkage=each) for each in centrings))[1]
