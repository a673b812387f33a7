"""Norms and top eigenpairs of the observed matrices, without forming an n × n array.

M° is the observed matrix of `model.py`. M⁽ˡ⁾ is M° with row and column l replaced by those of the
true matrix, and λ⁽ˡ⁾ and u⁽ˡ⁾ are its top eigenvalue and eigenvector. The experiments measure these
for the lemmas of Section 5 and of Appendices A and G.

Notation (`model.py` defines it in full):

- n is the size of the matrix, and p the probability that an entry is observed.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- Ω is the set of observed entries, and P_Ω sets all others to zero. With the noise E, the observed
  matrix is M° = P_Ω(M* + E)/p, and H = M° − M* is its error.
- In a `Problem`, `truth` is x*, and `seen` holds the observed entries, before the division by p.
"""

from collections.abc import Callable

import numpy as np

from lowrank_audit.completion.model import Problem

Product = Callable[[np.ndarray], np.ndarray]  # A matrix A, given as the function x ↦ Ax.

MAX_POWER_ITERATIONS = 3000
RESIDUAL_TOLERANCE = 1e-6  # Of the power iteration, relative to λ.


def spectral_norm(product: Product, start: np.ndarray, tolerance: float = 1e-2) -> float:
    """‖A‖ of a symmetric operator, by Lanczos iteration from the vector `start`.

    `tolerance` bounds the eigenvector's residual. The eigenvalue is far more accurate than that.
    """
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
    columns = np.arange(len(rows))
    # M⁽ˡ⁾ − M° is zero outside row and column l. Column k of `change` holds its row l.
    change = np.outer(problem.truth, problem.truth[rows])
    for k, row in enumerate(rows):
        entries = slice(seen.indptr[row], seen.indptr[row + 1])
        change[seen.indices[entries], k] -= seen.values[entries] / seen.p

    def product(vectors: np.ndarray) -> np.ndarray:
        # For each vector z, the correction is (M⁽ˡ⁾ − M°)z. Its entry l is the dot product of that
        # matrix's row l with z. Any other entry i is the matrix's entry (i, l) times zₗ.
        correction = change * vectors[rows, columns]
        correction[rows, columns] = np.einsum("ia,ia->a", change, vectors)
        return seen.times(vectors) + correction

    return product


def top_eigenpairs(
    product: Product, start: np.ndarray, lam: float
) -> tuple[np.ndarray, np.ndarray]:
    """The top eigenvalue and eigenvector of each column's operator, by power iteration.

    `product` multiplies each column of an array by an operator of its own, and `start` has a first
    vector for each. Adding λ/8 times the identity keeps a negative eigenvalue that is as large as
    the top one from dominating. All results are NaN if any column does not converge, as when its
    top two eigenvalues are too close. An eigenvalue that is not positive is returned as NaN too.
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
    image_of_v, image_of_w = product(v), product(w)
    # Entry l of Wₗv is (Wv)ₗ, and each other entry i is Wᵢₗvₗ.
    off_diagonal_squares = np.maximum(row_squares - diagonal**2, 0)  # Rounding could go below 0.
    lengths = np.sqrt(image_of_v**2 + v**2 * off_diagonal_squares)
    return lengths, np.abs(w * image_of_v + v * image_of_w - diagonal * v * w)
