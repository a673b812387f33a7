"""The largest eigenvalues of a symmetric operator, with their multiplicities.

algorithm.py embeds graphs with this solver, and the experiments use it for spectral norms.

It is thick-restart Lanczos (Wu and Simon, 2000). Like SciPy's `eigsh`, one run finds only one copy
of a repeated eigenvalue, which a graph with identical components has. So a second, short run in
the orthogonal complement of the vectors found tests for further copies. If it cannot rule them
out, the full search is repeated there. Vectors that a run stays orthogonal to are called *locked*.

A is the n × n operator, and k the number of eigenpairs wanted. A *Ritz pair* is an approximate
eigenvalue and eigenvector, found within the span of the Lanczos vectors so far. α and β are the
diagonal and off-diagonal entries of A in the basis of those vectors.

The private functions store vectors as rows.
"""

import math
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from lowrank_audit.paper import InputError
from lowrank_audit.sbm.kernels.matvec import Multiplier

TOLERANCE = 1e-10  # for the residual ‖Av − λv‖, relative to ‖A‖
_MAX_DENSE_SIZE = 128  # Up to this n, a dense solver is faster.
_MAX_STEPS = 200_000
_MAX_STEPS_TO_RULE_OUT = 2000
_MISS_PROBABILITY = 1e-6  # the chance of overlooking a copy of an eigenvalue, if there is one


class _RitzPairs(NamedTuple):
    """Approximate eigenpairs, largest first."""

    values: np.ndarray
    rows: np.ndarray
    operator_norm: float  # the best lower bound on ‖A‖ seen so far


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread, so that it adds in the same order on any number of cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


def largest_eigenpairs(
    multiply: Multiplier,
    n: int,
    k: int,
    rng: np.random.Generator,
    tolerance: float = TOLERANCE,
    floor: float = -math.inf,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the k largest eigenvalues by value, largest first, and their eigenvectors as columns.

    `multiply` is the n × n operator. Repeats of an eigenvalue below `floor` are not looked for.
    """
    with one_thread():
        if n <= max(_MAX_DENSE_SIZE, 2 * _basis_size(k)):
            all_values, all_vectors = np.linalg.eigh(multiply(np.eye(n)))
            values = all_values[::-1][:k]
            rows = all_vectors.T[::-1][:k]
        else:
            values, rows = _solve_with_repeats(multiply, n, k, rng, tolerance, floor)
    # An eigenvector's sign is arbitrary. Make its largest entry positive, whatever the start was.
    signs = [math.copysign(1, row[np.abs(row).argmax()]) for row in rows]
    return values.copy(), np.multiply(rows.T, signs, order="C")


def spectral_norm(
    multiply: Multiplier, n: int, rng: np.random.Generator, tolerance: float = 1e-6
) -> float:
    """Return ‖A‖₂ for a symmetric operator, as the root of the largest eigenvalue of A².

    A loose tolerance is enough, because an eigenvalue's error is about the residual squared.
    """
    values, _ = largest_eigenpairs(lambda x: multiply(multiply(x)), n, 1, rng, tolerance)
    return math.sqrt(max(values[0], 0.0))


def _basis_size(k: int) -> int:
    """Return the number of Lanczos vectors at which a search for k eigenpairs restarts.

    The vectors beyond k speed up convergence. Their number is a matter of speed, not of accuracy.
    """
    return 2 * k + 24


def _solve_with_repeats(
    multiply: Multiplier, n: int, k: int, rng: np.random.Generator, tolerance: float, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the top k eigenvalues, and their eigenvectors as rows, with no repeat missed."""
    nothing_locked = np.empty((0, n))
    values, rows, operator_norm = _run_lanczos(multiply, k, nothing_locked, rng, tolerance, 0.0)
    tie = 4 * tolerance * operator_norm  # Eigenvalues that are closer than this count as equal.
    while True:
        # A missed copy of an eigenvalue matters only if it would displace the k-th one. The
        # `suspects` are the eigenvalues that are large enough for that.
        suspects = values[values > max(values[-1] + tie, floor)]
        if suspects.size == 0 or _is_spectrum_below(suspects[-1] - tie / 2, multiply, rows, rng):
            return values, rows
        extra = _run_lanczos(multiply, len(suspects), rows, rng, tolerance, operator_norm)
        if extra.values[0] <= values[-1] + tie:
            return values, rows
        values = np.concatenate([values, extra.values])
        largest = np.argsort(-values, kind="stable")[:k]
        values = values[largest]
        rows = np.concatenate([rows, extra.rows])[largest]


def _random_orthogonal_to(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a unit vector that is orthogonal to these orthonormal rows."""
    x = rng.standard_normal(int(rows.shape[1]))
    for _ in range(2):  # The second pass removes the rounding error of the first.
        x -= (rows @ x) @ rows
    return x / math.sqrt(x @ x)


def _orthogonalise(w: np.ndarray, rows: np.ndarray) -> float:
    """Make w orthogonal to the orthonormal rows, in place, and return its remaining length."""
    overlap = rows @ w
    w -= overlap @ rows
    length = math.sqrt(w @ w)
    if overlap @ overlap > length * length:
        # Most of w cancelled, so rounding error is a large part of the rest. Remove that too.
        w -= (rows @ w) @ rows
        length = math.sqrt(w @ w)
    return length


def _should_test_convergence(j: int, k: int, n: int, has_restarted: bool) -> bool:
    """Decide whether to compute the Ritz pairs now that the basis has j vectors."""
    steps_to_restart = _basis_size(k) - j
    if steps_to_restart == 0:
        return True
    if j < k + 8:  # So few vectors are unlikely to be enough.
        return False
    # On a large graph, a test is cheap beside a step, so test at every second step.
    if n >= 4000:
        return steps_to_restart % 2 == 0
    # On a small graph, a test costs as much as several steps. So test only at every eighth step,
    # and after the first restart only when the basis is full.
    return not has_restarted and steps_to_restart % 8 == 0


def _run_lanczos(
    multiply: Multiplier,
    k: int,
    locked: np.ndarray,
    rng: np.random.Generator,
    tolerance: float,
    operator_norm: float,
) -> _RitzPairs:
    """Find the top k eigenpairs in the orthogonal complement of the rows of `locked`."""
    n_locked, n = locked.shape
    size = _basis_size(k)
    # The basis follows the locked vectors in one array, so one product orthogonalises against both.
    locked_and_basis = np.empty((n_locked + size + 1, n))
    locked_and_basis[:n_locked] = locked
    basis = locked_and_basis[n_locked:]
    basis[0] = _random_orthogonal_to(locked, rng)
    projected = np.zeros((size + 1, size + 1))  # the lower triangle of the operator in that basis
    n_kept = 0  # how many Ritz vectors the last restart kept
    j = 0
    for _ in range(_MAX_STEPS):
        # Extend the basis by the three-term recurrence. Just after a restart, the recurrence
        # involves all the vectors that were kept.
        w = multiply(basis[j])
        projected[j, j] = w @ basis[j]
        first_term = 0 if j == n_kept else j - 1
        w -= projected[j, first_term : j + 1] @ basis[first_term : j + 1]
        earlier = locked_and_basis[: n_locked + j + 1]
        beta = _orthogonalise(w, earlier)
        operator_norm = max(operator_norm, abs(projected[j, j]), beta)
        j += 1
        if beta > 1e-3 * tolerance * operator_norm:
            np.multiply(w, 1 / beta, out=basis[j])
        else:
            # Nothing is left of w: the basis spans an invariant subspace. Continue outside it.
            basis[j] = _random_orthogonal_to(earlier, rng)
            beta = 0.0
        projected[j, j - 1] = beta
        if not _should_test_convergence(j, k, n, has_restarted=n_kept > 0):
            continue

        # Each row of `coefficients` gives a Ritz vector in terms of the basis.
        ascending, eigenvectors = np.linalg.eigh(projected[:j, :j])
        operator_norm = max(operator_norm, -ascending[0], ascending[-1])
        values = ascending[::-1]
        coefficients = np.ascontiguousarray(eigenvectors.T[::-1])
        # A Ritz pair's residual ‖Av − λv‖ is β times its last coefficient, up to the sign.
        residuals = beta * coefficients[:, -1]
        if np.abs(residuals[:k]).max() <= tolerance * operator_norm:
            return _RitzPairs(values[:k], coefficients[:k] @ basis[:j], operator_norm)

        if j == size:
            # The basis is full. Restart from the newest Lanczos vector and the best Ritz vectors:
            # the k that are wanted, and a quarter of the others.
            n_kept = k + (size - k) // 4
            basis[:n_kept] = coefficients[:n_kept] @ basis[:size]
            basis[n_kept] = basis[size]
            projected[:] = 0
            np.fill_diagonal(projected[:n_kept, :n_kept], values[:n_kept])
            projected[n_kept, :n_kept] = residuals[:n_kept]
            j = n_kept
    raise InputError(
        f"the {k} largest eigenvalues are too close to the next to tell apart in {_MAX_STEPS} "
        "steps, as in a long chain or ring: the graph has no such clusters"
    )


def _is_spectrum_below(
    level: float, multiply: Multiplier, locked: np.ndarray, rng: np.random.Generator
) -> bool:
    """Return True if Lanczos steps show that all eigenvalues outside `locked` are below `level`.

    From a random unit vector x, Lanczos vector j is pⱼ(A)x for a polynomial pⱼ, and has length 1.
    While all pⱼ(level) are positive, the pⱼ increase to the right of `level`. So the squared length
    of x's part in the eigenspaces there is at most 1/Σpⱼ(level)². A random x has about 1/n in each
    eigenspace, so a far smaller bound shows that there is none.
    """
    x = _random_orthogonal_to(locked, rng)
    x_previous = np.zeros_like(x)
    beta = 0.0
    p, p_previous = 1.0, 0.0  # pⱼ(level) and pⱼ₋₁(level)
    sum_of_squares = 1.0
    for _ in range(_MAX_STEPS_TO_RULE_OUT):
        w = multiply(x)
        alpha = w @ x
        w -= alpha * x
        w -= beta * x_previous
        w -= (locked @ w) @ locked
        beta_times_next_p = (level - alpha) * p - beta * p_previous
        if beta_times_next_p <= 0:
            return False
        beta = math.sqrt(w @ w)
        # In a given direction, a random unit vector has a squared length under ε²/n with a
        # probability of less than ε. That is why the probability is squared here.
        # Test Σpⱼ² ≥ n / _MISS_PROBABILITY². Both sides are multiplied by β², which may be zero.
        scaled_sum = sum_of_squares * beta**2 + beta_times_next_p**2
        if scaled_sum >= beta**2 * len(x) / _MISS_PROBABILITY**2:
            return True
        x_previous, x = x, w / beta
        p_previous, p = p, beta_times_next_p / beta
        sum_of_squares += p * p
    return False
