"""The largest eigenvalues of a symmetric operator, repeated ones included.

Thick-restart Lanczos (Wu and Simon, 2000) sees one copy of each eigenvalue. A second, short run
outside the vectors found then either rules out further copies or sends the search after them.
"""

import math
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from lowrank_audit.paper import InputError
from lowrank_audit.sbm.kernels.matvec import Multiplier

TOLERANCE = 1e-10  # ‖Av − λv‖ relative to ‖A‖
_DENSE_UP_TO = 128
_MOST_STEPS = 200_000
_MISS = 1e-6  # the chance of overlooking a copy of an eigenvalue, if there is one


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """BLAS on one thread, so that sums are taken in the same order on any number of cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


def largest_eigenpairs(
    multiply: Multiplier,
    n: int,
    k: int,
    rng: np.random.Generator,
    tolerance: float = TOLERANCE,
    floor: float = -math.inf,
) -> tuple[np.ndarray, np.ndarray]:
    """The k largest eigenvalues by value, largest first, and their eigenvectors as columns.

    Further copies of an eigenvalue below `floor` are not looked for.
    """
    with one_thread():
        if n <= max(_DENSE_UP_TO, 2 * _basis_size(k)):
            values, vectors = np.linalg.eigh(multiply(np.eye(n)))
            values, rows = values[::-1][:k], vectors.T[::-1][:k]
        else:
            values, rows = _with_copies(multiply, n, k, rng, tolerance, floor)
    signs = [math.copysign(1, row[np.abs(row).argmax()]) for row in rows]
    return values.copy(), np.multiply(rows.T, signs, order="C")


def spectral_norm(
    multiply: Multiplier, n: int, rng: np.random.Generator, tolerance: float = 1e-6
) -> float:
    """‖A‖₂ of a symmetric operator. The error in a value is about the residual's square."""
    squared = largest_eigenpairs(lambda x: multiply(multiply(x)), n, 1, rng, tolerance)[0]
    return math.sqrt(max(squared[0], 0.0))


def _basis_size(k: int) -> int:
    return 2 * k + 24


def _with_copies(
    multiply: Multiplier, n: int, k: int, rng: np.random.Generator, tolerance: float, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    values, rows, norm = _lanczos(multiply, k, np.empty((0, n)), rng, tolerance, 0.0)
    tie = 4 * tolerance * norm
    # A missed copy of an eigenvalue matters only if it would displace the k-th one.
    while (above := values[values > max(values[-1] + tie, floor)]).size:
        if _nothing_from(above[-1] - tie / 2, multiply, rows, rng):
            break
        more, more_rows, _ = _lanczos(multiply, len(above), rows, rng, tolerance, norm)
        if more[0] <= values[-1] + tie:
            break
        values = np.concatenate([values, more])
        best = np.argsort(-values, kind="stable")[:k]
        values, rows = values[best], np.concatenate([rows, more_rows])[best]
    return values, rows


def _random_direction(outside: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    x = rng.standard_normal(int(outside.shape[1]))
    for _ in range(2):
        x -= (outside @ x) @ outside
    return x / math.sqrt(x @ x)


def _lanczos(
    multiply: Multiplier,
    k: int,
    locked: np.ndarray,
    rng: np.random.Generator,
    tolerance: float,
    norm: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """The top k Ritz pairs outside the rows of `locked`, and an estimate of the operator's norm."""
    held, n = locked.shape
    size = _basis_size(k)
    space = np.empty((held + size + 1, n))
    space[:held] = locked
    basis = space[held:]
    basis[0] = _random_direction(locked, rng)
    projected = np.zeros((size + 1, size + 1))
    # Steps between tests for convergence. On a small graph a test costs as much as several steps.
    interval = 8 if n < 4000 else 2
    j = kept = 0
    for _ in range(_MOST_STEPS):
        w = multiply(basis[j])
        projected[j, j] = w @ basis[j]
        coupled = 0 if j == kept else j - 1
        w -= projected[j, coupled : j + 1] @ basis[coupled : j + 1]
        earlier = space[: held + j + 1]
        overlap = earlier @ w
        w -= overlap @ earlier
        beta = math.sqrt(w @ w)
        if overlap @ overlap > beta * beta:
            w -= (earlier @ w) @ earlier
            beta = math.sqrt(w @ w)
        norm = max(norm, abs(projected[j, j]), beta)
        j += 1
        if beta > 1e-3 * tolerance * norm:
            np.multiply(w, 1 / beta, out=basis[j])
        else:
            basis[j], beta = _random_direction(earlier, rng), 0.0
        projected[j, j - 1] = beta
        if j < size and (j < k + 8 or (size - j) % interval or (kept and interval > 2)):
            continue
        values, vectors = np.linalg.eigh(projected[:j, :j])
        norm = max(norm, -values[0], values[-1])
        values, mixes = values[::-1], np.ascontiguousarray(vectors.T[::-1])
        residuals = beta * mixes[:, -1]
        if np.abs(residuals[:k]).max() <= tolerance * norm:
            return values[:k], mixes[:k] @ basis[:j], norm
        if j == size:
            j = kept = k + (size - k) // 4
            basis[:kept] = mixes[:kept] @ basis[:size]
            basis[kept] = basis[size]
            projected[:] = 0
            np.fill_diagonal(projected[:kept, :kept], values[:kept])
            projected[kept, :kept] = residuals[:kept]
    raise InputError(
        f"the {k} largest eigenvalues are too close to the next to tell apart in {_MOST_STEPS} "
        "steps, as in a long chain or ring: the graph has no such clusters"
    )


def _nothing_from(
    level: float, multiply: Multiplier, locked: np.ndarray, rng: np.random.Generator
) -> bool:
    """Whether no eigenvalue outside `locked` reaches `level`; False also if that stays unclear.

    Lanczos vector j is pⱼ(A)x and has length 1. While the pⱼ(level) are positive they grow to the
    right of it, so x has a share of at most 1/Σpⱼ(level)² on eigenvalues there. A random x has a
    share of about 1/n on each.
    """
    x = _random_direction(locked, rng)
    previous = np.zeros_like(x)
    beta, p, p_previous, total = 0.0, 1.0, 0.0, 1.0
    for _ in range(2000):
        w = multiply(x)
        alpha = w @ x
        w -= alpha * x
        w -= beta * previous
        w -= (locked @ w) @ locked
        scaled = (level - alpha) * p - beta * p_previous
        if scaled <= 0:
            return False
        beta = math.sqrt(w @ w)
        if total * beta**2 + scaled**2 >= beta**2 * len(x) / _MISS**2:
            return True
        previous, x, p_previous, p = x, w / beta, p, scaled / beta
        total += p * p
    return False
