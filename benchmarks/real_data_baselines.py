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
OVERALL_MEAN_ONLY = 1e9  # a shrinkage so strong that no row or column keeps an offset
FOLDS = 10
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

    @property
    def on_diagonal(self) -> np.ndarray:
        """A mask of the diagonal entries. A matrix that is not symmetric has none."""
        return (self.rows == self.cols) & self.symmetric

    def mirrored(self) -> "Known":
        """List both (i, j) and (j, i) of a symmetric matrix."""
        if not self.symmetric:
            return self
        off_diagonal = self.only(~self.on_diagonal)
        rows = np.r_[self.rows, off_diagonal.cols]
        cols = np.r_[self.cols, off_diagonal.rows]
        values = np.r_[self.values, off_diagonal.values]
        return Known(self.shape, self.symmetric, rows, cols, values)


# A method gives its guesses at the wanted entries for each of its settings in turn.
Method = Callable[[Known, Known], Iterator[np.ndarray]]


def means(train: Known, wanted: Known) -> Iterator[np.ndarray]:
    for shrinkage in SHRINKAGES:
        yield _offsets(train, shrinkage)(wanted)


def _offsets(train: Known, shrinkage: float) -> Callable[[Known], np.ndarray]:
    """Fit the mean plus a shrunken offset for each row and column, and return the predictor."""
    train = train.only(~train.on_diagonal).mirrored()
    m, n = train.shape
    rows, cols = train.rows, train.cols
    mean = train.values.mean()
    residuals = train.values - mean
    row_weights = np.bincount(rows, minlength=m) + shrinkage
    col_weights = np.bincount(cols, minlength=n) + shrinkage
    col_offsets = np.zeros(n)
    for _ in range(20):
        row_offsets = np.bincount(rows, residuals - col_offsets[cols], m) / row_weights
        col_offsets = np.bincount(cols, residuals - row_offsets[rows], n) / col_weights
    return lambda entries: mean + row_offsets[entries.rows] + col_offsets[entries.cols]


def _zeros(entries: Known) -> np.ndarray:
    return np.zeros(len(entries.rows))


def soft_impute(train: Known, wanted: Known, shrinkage: float | None) -> Iterator[np.ndarray]:
    """Yield guesses at falling thresholds. With a shrinkage, subtract the shrunken means first."""
    centre = _zeros if shrinkage is None else _offsets(train, shrinkage)
    train = train.mirrored()
    centred = train.values - centre(train)
    observed = sparse.coo_array((centred, (train.rows, train.cols)), train.shape)
    path = _dense_path if train.symmetric else _sparse_path
    for u, v in path(observed):
        yield centre(wanted) + np.sum(u[wanted.rows] * v[wanted.cols], axis=1)


def _dense_path(observed: sparse.coo_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the factors u and v of the estimate u vᵀ at each threshold."""
    estimate = np.zeros(observed.shape)
    for threshold in np.linalg.norm(observed.toarray(), 2) * np.geomspace(0.7, 0.002, 14):
        for _ in range(300):
            previous = estimate
            filled = estimate.copy()
            filled[observed.row, observed.col] = observed.data
            values, v = np.linalg.eigh(filled)
            u = v * np.sign(values) * np.maximum(np.abs(values) - threshold, 0)
            estimate = u @ v.T
            if np.linalg.norm(estimate - previous) < 1e-3 * threshold:
                break
        yield u, v


def _sparse_path(observed: sparse.coo_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The same with Nesterov's momentum, and a round of subspace iteration in place of each SVD."""
    m, n = observed.shape
    rows, cols = observed.row, observed.col
    basis = np.random.default_rng(0).standard_normal((n, MOST_RANK))
    u, v = np.zeros((m, 0)), np.zeros((n, 0))
    fitted = np.zeros(observed.nnz)
    _, [top_singular_value], _ = sparse.linalg.svds(observed, 1, rng=0)
    for threshold in top_singular_value * np.geomspace(0.7, 0.2, 7):
        old_u, old_v, old_fitted = u, v, fitted
        for t in range(40):
            # The matrix to be thresholded is a bᵀ, the estimate with momentum, plus its errors.
            momentum = t / (t + 3)
            a = np.hstack([(1 + momentum) * u, -momentum * old_u])
            b = np.hstack([v, old_v])
            residuals = observed.data - (1 + momentum) * fitted + momentum * old_fitted
            errors = sparse.csr_array((residuals, (rows, cols)), observed.shape)
            q, _ = np.linalg.qr(errors @ basis + a @ (b.T @ basis))
            basis = errors.T @ q + b @ (a.T @ q)
            squares, rotation = np.linalg.eigh(basis.T @ basis)
            kept = squares > threshold**2
            old_u, old_v, old_fitted = u, v, fitted
            u = q @ rotation[:, kept]
            v = basis @ rotation[:, kept] * (1 - threshold / squares[kept] ** 0.5)
            fitted = np.einsum("ek,ek->e", u[rows], v[cols])
        yield u, v


def baselines(train: Known, test: Known, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The guesses at `test` of shrunken means and of soft-impute, with or without centring.

    A small matrix is tuned by ten-fold cross-validation, and a large one on one such fold.
    """
    fold = rng.permutation(len(train.values)) % FOLDS
    fold[train.on_diagonal] = -1  # The diagonal is never held out.
    folds_used = range(FOLDS if train.symmetric else 1)

    def validation_errors(method: Method) -> np.ndarray:
        """The held-out sum of squared errors at each of the method's settings."""
        errors = []
        for k in folds_used:
            held_out = train.only(fold == k)
            guesses = method(train.only(fold != k), held_out)
            errors.append([np.sum((guess - held_out.values) ** 2) for guess in guesses])
        return np.sum(errors, axis=0)

    def tune(*methods: Method) -> tuple[int, np.ndarray]:
        """Return the index of the best method's best setting, and its guesses at `test`."""
        errors = [validation_errors(method) for method in methods]
        best, setting = np.unravel_index(np.argmin(errors), np.shape(errors))
        return int(setting), next(islice(methods[best](train, test), setting, None))

    setting, by_means = tune(means)
    shrinkages = (SHRINKAGES[setting], None if train.symmetric else OVERALL_MEAN_ONLY)
    _, by_soft_impute = tune(*(partial(soft_impute, shrinkage=value) for value in shrinkages))
    return by_means, by_soft_impute
