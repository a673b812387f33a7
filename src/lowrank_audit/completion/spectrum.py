"""Eigenvalues and eigenvectors of M° and M⁽ˡ⁾, without forming an n × n matrix."""

from collections.abc import Callable

import numpy as np

from lowrank_audit.completion.model import Problem

Product = Callable[[np.ndarray], np.ndarray]


def spectral_norm(product: Product, start: np.ndarray, tolerance: float = 1e-2) -> float:
    """‖A‖ of a symmetric operator. The value is far more accurate than its residual `tolerance`."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    if not product(start).any():
        return 0.0
    operator = LinearOperator((len(start), len(start)), matvec=product, dtype=float)
    return float(abs(eigsh(operator, k=1, v0=start, tol=tolerance, return_eigenvectors=False)[0]))


def leave_one_out_product(problem: Problem, rows: np.ndarray) -> Product:
    """V ↦ the columns M⁽ˡ⁾V[:, a] with l = rows[a]."""
    seen, lanes = problem.seen, np.arange(len(rows))
    # Row l of M⁽ˡ⁾ − M°, which is zero outside row and column l.
    change = np.outer(problem.truth, problem.truth[rows])
    for lane, row in enumerate(rows):
        own = slice(seen.indptr[row], seen.indptr[row + 1])
        change[seen.indices[own], lane] -= seen.values[own] / seen.p

    def product(vectors: np.ndarray) -> np.ndarray:
        shift = change * vectors[rows, lanes]
        shift[rows, lanes] = np.einsum("ia,ia->a", change, vectors)
        return seen.times(vectors) + shift

    return product


def top_eigenpairs(
    product: Product, start: np.ndarray, lam: float
) -> tuple[np.ndarray, np.ndarray]:
    """The top eigenvalue and eigenvector of each column's operator, by power iteration.

    Adding λ/8 to the operator keeps a negative eigenvalue of the same size from winning. The
    results are NaN if the top eigenvalue is too close to the next for the iteration to settle.
    """
    vectors = start
    for _ in range(3000):
        image = product(vectors)
        values = np.einsum("ia,ia->a", vectors, image)
        if np.linalg.norm(image - values * vectors, axis=0).max() < 1e-6 * lam:
            return np.where(values > 0, values, np.nan), vectors
        image += lam / 8 * vectors
        vectors = image / np.linalg.norm(image, axis=0)
    return np.full(start.shape[1], np.nan), vectors * np.nan


def leave_one_out_eigenpairs(problem: Problem, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """λ⁽ˡ⁾, and u⁽ˡ⁾ as columns."""
    start = np.repeat(problem.u[:, None], len(rows), axis=1)
    return top_eigenpairs(leave_one_out_product(problem, rows), start, problem.lam)


def one_row_terms(
    product: Product, row_squares: np.ndarray, diagonal: np.ndarray, v: np.ndarray, w: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """‖Wₗv‖ and |wᵀWₗv| for every l, where Wₗ keeps only row and column l of a symmetric W.

    W is given by its `product` with a vector, the squared norms of its rows, and its diagonal.
    """
    wv, ww = product(v), product(w)
    lengths = np.sqrt(wv**2 + v**2 * np.maximum(row_squares - diagonal**2, 0))
    return lengths, np.abs(w * wv + v * ww - diagonal * v * w)
