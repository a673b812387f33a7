"""`SmallInitCompletion`: the completion paper's gradient descent as a scikit-learn estimator.

Users import it from `lowrank_audit`. It reads their input, and `filling/matrix_fit.py` fits it.
"""

import warnings
from typing import Any, Self

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.estimators.filling.matrix_fit import fit_matrix
from lowrank_audit.data.estimators.filling.symmetry import symmetric_observations
from lowrank_audit.data.estimators.inputs import (
    column_order,
    is_frame,
    is_graph,
    make_generator,
    with_nan_for_gaps,
)


class SmallInitCompletion(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Complete a positive semidefinite matrix by Kim and Chung's descent from a small start.

    If the entries are exactly of the given rank, a gap is filled only if they determine it.

    Parameters
    ----------
    rank : int
        The number of columns of X in the model XXᵀ.
    random_state : int, Generator, RandomState or None
        None draws from NumPy's global state.
    allow_indefinite : bool
        Fit the positive part of a matrix that is not positive semidefinite, instead of raising.

    Attributes
    ----------
    factors_ : (n, rank) X, with orthogonal columns, longest first.
    undetermined_rows_ : the positions of rows with too few entries to be completed.
    held_out_error_ : the relative error of a second fit on a tenth of the entries, hidden from
        it; NaN if there are too few.
    suggested_rank_ : above `rank` if further components stand out from the noise.
    n_iter_ : the steps that the descent took.

    Examples
    --------
    >>> import numpy as np
    >>> gaps = np.array([[1, 2, np.nan], [2, 4, 6], [np.nan, 6, 9]])
    >>> model = SmallInitCompletion(rank=1, random_state=0)
    >>> model.fit_transform(gaps).round(6)
    array([[1., 2., 3.],
           [2., 4., 6.],
           [3., 6., 9.]])
    >>> model.factors_.ravel().round(6)
    array([1., 2., 3.])

    New rows are completed from the fitted factors:

    >>> model.transform([[5, np.nan, np.nan]]).round(6)
    array([[ 5., 10., 15.]])

    What the data cannot determine stays NaN:

    >>> gaps[2] = gaps[:, 2] = np.nan
    >>> model.fit_transform(gaps)[2], model.undetermined_rows_
    (array([nan, nan, nan]), array([2]))
    """

    def __init__(
        self, rank: int = 1, random_state: Any = None, allow_indefinite: bool = False
    ) -> None:
        self.rank = rank
        self.random_state = random_state
        self.allow_indefinite = allow_indefinite

    def fit(self, X: Any, y: Any = None) -> Self:
        """X has NaN for gaps; or is sparse, or a networkx graph, and stores what was observed.

        One triangle is enough. Where both are given they must agree.
        """
        rng = make_generator(self.random_state)
        matrix, names, order = self._read(X, reset=True)
        n = matrix.shape[0]
        if n != matrix.shape[1]:
            raise InputError(f"the matrix must be square and symmetric, not {matrix.shape}")
        # A frame may list its columns in another order than its rows.
        row_of_column = np.arange(n) if order is None else np.argsort(order)
        rows, cols, values = _entries(matrix)
        names = names or list(range(n))
        seen = symmetric_observations(names, rows, row_of_column[cols], values)
        result = fit_matrix(seen, self.rank, names, rng)
        if result.leftover.indefinite and not self.allow_indefinite:
            raise InputError(
                f"the matrix is not positive semidefinite: {result.leftover.indefinite}. "
                "allow_indefinite=True fits its positive part"
            )
        if not result.fit.converged:
            message = f"the descent had not settled after {result.fit.steps} steps"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.factors_ = result.fit.factors
        self.undetermined_rows_ = np.flatnonzero(result.determinacy.starved)
        self.held_out_error_ = result.held_out.error
        self.suggested_rank_ = result.leftover.rank
        self.n_iter_ = result.fit.steps
        self._result = result
        self._row_of_column = row_of_column
        self._fingerprint = _fingerprint(matrix)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The dense matrix: observed entries as given, gaps filled, and NaN where undetermined.

        X is the matrix that was fitted, or any number of rows over its columns, in the same order.
        Each such row is completed by itself, by least squares on `factors_`.
        """
        check_is_fitted(self)
        matrix = self._read(X, reset=False)[0]
        if _fingerprint(matrix) == self._fingerprint:
            # In the fitted matrix, an entry given in one triangle also stands for the other's.
            return self._result.filled()[:, self._row_of_column]
        rows, cols, values = _entries(matrix)
        new_rows = np.full(matrix.shape, np.nan)
        new_rows[rows, self._row_of_column[cols]] = values
        filled = np.array([self._result.fill_new_row(row) for row in new_rows])
        return filled[:, self._row_of_column]

    def _read(self, X: Any, reset: bool) -> tuple[Any, list[object], np.ndarray | None]:
        """Return the matrix, its rows' names if it has any, and the order of its columns.

        For a frame that is being fitted, the order gives the position of the column that has each
        row's name. It is None if there are no such names to match. As in scikit-learn, `reset` is
        True in `fit`, which records the input's columns, and False when they are to be checked.
        """
        names: list[object] = []
        order = None
        if is_graph(X):
            import networkx

            if not X.number_of_edges():
                raise InputError("the matrix has no observed entry")
            names = list(X)
            X = networkx.to_scipy_sparse_array(X, dtype=float)
        elif is_frame(X) and reset:
            names = list(X.index)
            order = column_order(X)
            if order is None and X.index.dtype == X.columns.dtype and not X.index.equals(X.columns):
                raise InputError(
                    "the frame's rows and columns have different names; after a pivot, reindex "
                    "both to the same names"
                )
        try:
            matrix = validate_data(
                self,
                with_nan_for_gaps(X),
                reset=reset,
                accept_sparse=("coo", "csr", "csc"),
                dtype=np.float64,
                ensure_all_finite="allow-nan",
            )
        except ValueError as error:
            raise InputError(str(error)) from error
        return matrix, names, order

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags


def _entries(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and values of what was observed."""
    if sparse.issparse(matrix):
        stored = matrix.tocoo()
        observed = ~np.isnan(stored.data)
        return stored.row[observed], stored.col[observed], stored.data[observed]
    rows, cols = np.nonzero(~np.isnan(matrix))
    return rows, cols, matrix[rows, cols]


def _fingerprint(matrix: Any) -> str:
    """A hash of the observed entries, which is the same however they are stored."""
    rows, cols, values = _entries(matrix)
    places = rows.astype(np.int64) * matrix.shape[1] + cols
    order = np.argsort(places, kind="stable")
    return joblib.hash((matrix.shape, places[order], values[order]))
