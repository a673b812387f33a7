"""Gradient descent from a small start as a scikit-learn estimator."""

import sys
import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data

from lowrank_audit.data.matrix_fit import MatrixFit, fit_matrix
from lowrank_audit.data.symmetry import observations
from lowrank_audit.errors import InputError


class SmallInitCompletion(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Complete a positive semidefinite matrix by Kim and Chung's descent from a small start.

    Parameters
    ----------
    rank : int
        The number of columns of X in the model XXᵀ.
    random_state : int, Generator, RandomState or None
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
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The dense matrix: observed entries as given, gaps filled, and NaN where undetermined."""
        return self._fit(X).filled()[0]

    def _fit(self, X: Any) -> MatrixFit:
        matrix, names = _matrix_and_names(X)
        try:
            matrix = validate_data(
                self,
                matrix,
                accept_sparse=("coo", "csr", "csc"),
                dtype=np.float64,
                ensure_all_finite="allow-nan",
            )
            state = self.random_state
            if not isinstance(state, np.random.Generator | int):
                state = check_random_state(state).randint(2**31 - 1)
            rng = np.random.default_rng(state)
        except ValueError as error:
            raise InputError(str(error)) from error
        if matrix.shape[0] != matrix.shape[1]:
            raise InputError(
                f"the matrix must be square and symmetric, not of shape {matrix.shape}"
            )
        if sparse.issparse(matrix):
            stored = matrix.tocoo()
            rows, cols, values = stored.row, stored.col, stored.data
        else:
            rows, cols = np.nonzero(~np.isnan(matrix))
            values = matrix[rows, cols]
        names = names or list(range(matrix.shape[0]))
        result = fit_matrix(observations(names, rows, cols, values), self.rank, names, rng)
        if result.leftover.indefinite and not self.allow_indefinite:
            raise InputError(
                f"the matrix is not positive semidefinite: {result.leftover.indefinite}. "
                "allow_indefinite=True fits its positive part"
            )
        if not result.fit.converged:
            message = f"the descent had not settled after {result.fit.steps} steps"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.factors_ = result.fit.factors
        self.undetermined_rows_ = np.flatnonzero(result.determinacy.starved)
        self.held_out_error_ = result.held_out_error
        self.suggested_rank_ = result.leftover.rank
        self.n_iter_ = result.fit.steps
        return result

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _matrix_and_names(given: Any) -> tuple[Any, list[object]]:
    # An object of either library can exist only if that library has been imported.
    networkx, pandas = sys.modules.get("networkx"), sys.modules.get("pandas")
    if networkx and isinstance(given, networkx.Graph):
        if not given.number_of_edges():
            raise InputError("the matrix has no observed entry")
        return networkx.to_scipy_sparse_array(given, dtype=float), list(given)
    if pandas and isinstance(given, pandas.DataFrame):
        if given.index.is_unique and set(given.index) == set(given.columns):
            given = given[given.index]
        elif given.index.dtype == given.columns.dtype and not given.index.equals(given.columns):
            raise InputError(
                "the frame's rows and columns have different names; after a pivot, reindex both "
                "to the same names"
            )
        return given, list(given.index)
    if np.ma.isMaskedArray(given):
        return np.ma.filled(given.astype(float), np.nan), []
    return given, []
