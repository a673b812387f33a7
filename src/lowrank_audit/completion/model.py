"""The model of Section 2: M* = X*X*ᵀ, seen through a symmetric sample Ω with Gaussian noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lowrank_audit.completion.kernels import matvec, rank_one, simd, triangle

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Observations:
    """The observed entries of a symmetric matrix, and the rate p that scales the loss.

    `upper` holds i ≤ j as CSR arrays; `indptr`, `indices` and `values` hold both triangles.
    """

    upper: Csr
    p: float

    @classmethod
    def from_entries(
        cls, n: int, rows: np.ndarray, cols: np.ndarray, values: np.ndarray, p: float | None = None
    ) -> Observations:
        """From each unordered pair once. By default p is the share of pairs that are present."""
        low, high = np.minimum(rows, cols), np.maximum(rows, cols)
        order = np.lexsort((high, low))
        indptr = np.searchsorted(low[order], np.arange(n + 1)).astype(np.int64)
        upper = indptr, high[order].astype(np.int32), np.asarray(values, dtype=float)[order]
        return cls(upper, len(order) / (n * (n + 1) / 2) if p is None else p)

    @cached_property
    def both(self) -> Csr:
        return triangle.mirror(*self.upper)

    @cached_property
    def slices(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """`both` as simd.step_lanes reads it. Rows of like length share a slice."""
        by_length = np.argsort(np.diff(self.indptr), kind="stable")
        order = np.append(np.full(-self.n % simd.SLICE, self.n), by_length)
        starts, columns, entries = simd.interleave(*self.both, order)
        return starts, columns, entries, order

    @cached_property
    def tiles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, columns and values of `upper`, one tile of columns after another."""
        indptr, columns, values = self.upper
        tile = (columns // rank_one.TILE).astype(np.min_scalar_type(self.n // rank_one.TILE))
        order = np.argsort(tile, kind="stable")  # on small integers NumPy sorts in linear time
        rows = np.repeat(np.arange(self.n, dtype=np.int32), np.diff(indptr))[order]
        return rows, columns[order], values[order]

    @property
    def n(self) -> int:
        return len(self.upper[0]) - 1

    @property
    def indptr(self) -> np.ndarray:
        return self.both[0]

    @property
    def indices(self) -> np.ndarray:
        return self.both[1]

    @property
    def values(self) -> np.ndarray:
        return self.both[2]

    @property
    def rows(self) -> np.ndarray:
        """The row of each of `values`."""
        return np.repeat(np.arange(self.n, dtype=np.int32), np.diff(self.indptr))

    @cached_property
    def in_upper(self) -> np.ndarray:
        """Where `values` holds the entries of `upper`."""
        return np.flatnonzero(self.indices >= self.rows)

    def sampled(self, values: np.ndarray | None = None) -> csr_array:
        """P_Ω(·)/p of the given values; by default of the observed ones, which is M°."""
        from scipy.sparse import csr_array

        data = (self.values if values is None else values) / self.p
        # With 64-bit starts SciPy would also copy the columns to 64 bits.
        indptr = self.indptr.astype(np.int32 if len(data) < 2**31 else np.int64)
        return csr_array((data, self.indices, indptr), shape=(self.n, self.n))

    def product(self, values: np.ndarray | None = None) -> Callable[[np.ndarray], np.ndarray]:
        """x ↦ P_Ω(·) x / p for a vector x, where `values` go with `upper`; by default M°x."""
        indptr, indices, own = self.upper
        entries = own if values is None else values
        if len(entries) != len(own):
            raise ValueError("give one value for each entry of the upper triangle")

        def times(x: np.ndarray) -> np.ndarray:
            x = np.ascontiguousarray(x, dtype=float).reshape(self.n)
            return matvec.symmetric_product(indptr, indices, entries, x) / self.p

        return times

    def row_squares(self, values: np.ndarray | None = None) -> np.ndarray:
        """The squared norm of each row of the matrix of `product`."""
        entries = self.upper[2] if values is None else values
        return self.product(entries**2)(np.ones(self.n)) / self.p

    def diagonal(self, values: np.ndarray | None = None) -> np.ndarray:
        """The diagonal of the matrix of `product`."""
        indptr, indices, own = self.upper
        rows = np.flatnonzero(np.diff(indptr))
        rows = rows[indices[indptr[rows]] == rows]
        diagonal = np.zeros(self.n)
        diagonal[rows] = (own if values is None else values)[indptr[rows]] / self.p
        return diagonal

    def times(self, columns: np.ndarray) -> np.ndarray:
        """M° times each column of an array with n rows."""
        result = np.empty(columns.shape)
        four, out = np.zeros((self.n, 4)), np.empty((self.n, 4))
        for start in range(0, columns.shape[1], 4):
            count = min(4, columns.shape[1] - start)
            four[:, :count] = columns[:, start : start + count]
            matvec.four_products(*self.both, four, out)
            result[:, start : start + count] = out[:, :count]
        return result / self.p


@dataclass(frozen=True, eq=False)
class Problem:
    """What is seen, and the truth: x* of shape (n,) at rank 1, or X* of shape (n, r)."""

    seen: Observations
    truth: np.ndarray

    @property
    def lam(self) -> float:
        """λ at rank 1."""
        return float(self.truth @ self.truth)

    @cached_property
    def u(self) -> np.ndarray:
        return self.truth / np.linalg.norm(self.truth, axis=0)

    @property
    def mu(self) -> float:
        """The incoherence n‖u‖∞²."""
        return float(len(self.u) * np.max(self.u**2))


def gaussian_direction(n: int, rng: np.random.Generator) -> np.ndarray:
    """The u of Section 7, whose μ is near 2 log n."""
    u = rng.standard_normal(n)
    return u / np.linalg.norm(u)


def two_level_direction(n: int, mu: float, rng: np.random.Generator) -> np.ndarray:
    """A unit vector of random signs with incoherence μ; at μ = 1 it is ±1/√n.

    Up to n/(2μ) entries have size √(μ/n), and the others share the rest of the norm.
    """
    large = max(1, int(n / (2 * mu)))
    squares = np.full(n, (1 - large * mu / n) / (n - large))
    squares[:large] = mu / n
    return np.sqrt(squares) * rng.choice([-1.0, 1.0], n)


def gaussian_factors(n: int, eigenvalues: Sequence[float], rng: np.random.Generator) -> np.ndarray:
    """The X* = UΣ^½ of Section 8, with a uniformly random orthonormal U."""
    return np.linalg.qr(rng.standard_normal((n, len(eigenvalues))))[0] * np.sqrt(eigenvalues)


def sample_pairs(n: int, p: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Ω's pairs i ≤ j as CSR (indptr, indices), in time linear in their number.

    The gaps between observed pairs, counted row after row, are geometric.
    """
    row = np.arange(n + 1)
    row_start = row * n - row * (row - 1) // 2
    pairs, chunks, last = int(row_start[-1]), [], -1
    rate = math.inf if p == 1 else -math.log1p(-p)
    while last < pairs:
        expected = (pairs - last) * p
        gaps = rng.standard_exponential(int(expected + 4 * math.sqrt(expected)) + 1) / rate
        chunks.append(last + np.cumsum(np.minimum(gaps, pairs).astype(np.int64) + 1))
        last = int(chunks[-1][-1])
    position = np.concatenate(chunks)
    indptr = np.searchsorted(position, row_start)
    columns = position[: indptr[-1]] - np.repeat((row_start - row)[:-1], np.diff(indptr))
    return indptr, columns.astype(np.int32)


def observe(truth: np.ndarray, p: float, sigma: float, rng: np.random.Generator) -> Problem:
    """Reveal each entry i ≤ j of X*X*ᵀ + E with probability p, where Eᵢⱼ ~ N(0, σ²)."""
    n = len(truth)
    indptr, indices = sample_pairs(n, p, rng)
    values = sigma * rng.standard_normal(len(indices))
    for column in truth.reshape(n, -1).T:
        values += np.repeat(column, np.diff(indptr)) * column[indices]
    return Problem(Observations((indptr, indices, values), p), truth)


def unit_start(shape: int | tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """x₀/β₀, with entries N(0, 1/n)."""
    draw = rng.standard_normal(shape)
    return draw / math.sqrt(len(draw))


def distance(x: np.ndarray, truth: np.ndarray, norm: float = 2) -> float:
    """‖x ± x*‖, or at rank r the Frobenius distance under the best rotation. Infinite if x is."""
    if not np.isfinite(x).all():
        return math.inf
    if x.ndim == 1:
        return float(min(np.linalg.norm(x - truth, norm), np.linalg.norm(x + truth, norm)))
    left, _, right = np.linalg.svd(truth.T @ x, full_matrices=False)
    return float(np.linalg.norm(x - truth @ left @ right))
