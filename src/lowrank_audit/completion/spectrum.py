"""Norms and top eigenpairs of the observed matrices, without forming an n × n array.

M° is the observed matrix of `model.py`. M⁽ˡ⁾ is M° with row and column l replaced by those of the
true matrix, and λ⁽ˡ⁾ and u⁽ˡ⁾ are its top eigenvalue and eigenvector. The experiments measure these
for the lemmas of Section 5 and of Appendices A and G.
"""

from collections.abc import Callable

import numpy as np

from lowrank_audit.completion.model import Problem

Product = Callable[[np.ndarray], np.ndarray]  # A matrix A, given as the function x ↦ Ax.

MAX_POWER_ITERATIONS = 3000
RESIDUAL_TOLERANCE = 1e-6  # Of the power iteration, relative to λ.


def spectral_norm(product: Product, start: np.ndarray, tolerance: float = 1e-2) -> float:
    """‖A‖ of a symmetric operator. The value is far more accurate than its residual `tolerance`."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    if not product(start).any():
        return 0.0
    operator = LinearOperator((len(start), len(start)), matvec=product, dtype=float)
    (eigenvalue,) = eigsh(operator, k=1, v0=start, tol=tolerance, return_eigenvectors=False)
    return float(abs(eigenvalue))


def perturbation_product(problem: Problem) -> Product:
    """The function z ↦ Hz, where H = M° − M* at rank 1."""
    observed, truth = problem.seen.product(), problem.truth
    return lambda z: observed(z) - truth * (truth @ z)


def leave_one_out_product(problem: Problem, rows: np.ndarray) -> Product:
    """The function that multiplies each column k of an array by M⁽ˡ⁾, where l = rows[k]."""
    seen = problem.seen
    lanes = np.arange(len(rows))
    # M⁽ˡ⁾ − M° is zero outside row and column l. Column k of `change` holds that row.
    change = np.outer(problem.truth, problem.truth[rows])
    for lane, row in enumerate(rows):
        entries = slice(seen.indptr[row], seen.indptr[row + 1])
        change[seen.indices[entries], lane] -= seen.values[entries] / seen.p

    def product(vectors: np.ndarray) -> np.ndarray:
        correction = change * vectors[rows, lanes]
        correction[rows, lanes] = np.einsum("ia,ia->a", change, vectors)
        return seen.times(vectors) + correction

    return product


def top_eigenpairs(
    product: Product, start: np.ndarray, lam: float
) -> tuple[np.ndarray, np.ndarray]:
    """The top eigenvalue and eigenvector of each column's operator, by power iteration.

    Shifting the operator by λ/8 times the identity keeps a negative eigenvalue of the same size
    from dominating. The results are NaN if the top eigenvalue is too close to the next for the
    iteration to converge.
    """
    vectors = start
    for _ in range(MAX_POWER_ITERATIONS):
        image = product(vectors)
        values = np.einsum("ia,ia->a", vectors, image)
        if np.linalg.norm(image - values * vectors, axis=0).max() < RESIDUAL_TOLERANCE * lam:
            return np.where(values > 0, values, np.nan), vectors
        image += lam / 8 * vectors
        vectors = image / np.linalg.norm(image, axis=0)
    return np.full(start.shape[1], np.nan), vectors * np.nan


def leave_one_out_eigenpairs(problem: Problem, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """λ⁽ˡ⁾ for each l in `rows`, and an array whose columns are the u⁽ˡ⁾."""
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
