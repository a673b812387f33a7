"""The compiled loops of gradient descent. `algorithm` is their readable front.

They stay in one file because numba's cache does not notice an edit in another.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

VECTOR = 4  # doubles in one SIMD vector; LLVM splits it on a CPU with narrower registers
MAX_LANES = 16


_WORD, _VECTOR = ir.IntType(64), ir.VectorType(ir.DoubleType(), VECTOR)


class _Row:
    """Emits the loop over one row of a CSR matrix, on rows of x and out held as explicit vectors.

    Both intrinsics take (vectors, x, out, i, indptr, indices, values, one more argument), where
    the length of the tuple `vectors` says, when compiling, how many vectors make a row.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.builder, self.vectors, self.i = builder, len(signature.args[0]), args[3]
        self.x, self.out, self.indptr, self.indices, self.values = (
            context.make_array(signature.args[k])(context, builder, args[k])
            for k in (1, 2, 4, 5, 6)
        )
        self.own = self.load(self.x, self.i)
        self.totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in self.own]

    def item(self, array: Any, index: Any) -> Any:
        return self.builder.load(self.builder.gep(array.data, [index]))

    def _pointers(self, array: Any, row: Any) -> list[Any]:
        b = self.builder
        start = b.gep(array.data, [b.mul(row, b.extract_value(self.x.shape, 1))])
        places = (b.gep(start, [_WORD(VECTOR * k)]) for k in range(self.vectors))
        return [b.bitcast(place, _VECTOR.as_pointer()) for place in places]

    def load(self, array: Any, row: Any) -> list[Any]:
        return [self.builder.load(pointer, align=8) for pointer in self._pointers(array, row)]

    def shuffle(self, vector: Any, places: list[int]) -> Any:
        return self.builder.shuffle_vector(
            vector, vector, ir.VectorType(ir.IntType(32), VECTOR)(places)
        )

    def spread(self, scalar: Any) -> Any:
        return self.shuffle(
            self.builder.insert_element(_VECTOR(None), scalar, _WORD(0)), [0] * VECTOR
        )

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{VECTOR}f64"
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, kind, name), [a, b, c]
        )

    @contextmanager
    def entries(self) -> Iterator[tuple[Any, Any, Any]]:
        """The body of the loop, given the entry's place, its column j, and −Mᵢⱼ in every lane."""
        b = self.builder
        first, last = (self.item(self.indptr, b.add(self.i, _WORD(k))) for k in (0, 1))
        with cgutils.for_range(b, last, start=first) as loop:
            j = b.zext(self.item(self.indices, loop.index), _WORD)
            yield loop.index, j, b.fneg(self.spread(self.item(self.values, loop.index)))

    def add_to_totals(self, residuals: list[Any], other: list[Any]) -> None:
        for residual, xj, total in zip(residuals, other, self.totals, strict=True):
            self.builder.store(self.fma(residual, xj, self.builder.load(total)), total)

    def write(self, row: Any, factor: Any, terms: list[Any], bases: list[Any]) -> None:
        """out[row] = bases + factor · terms."""
        for pointer, term, base in zip(self._pointers(self.out, row), terms, bases, strict=True):
            self.builder.store(self.fma(factor, term, base), pointer, align=8)


def _emit_lane_step(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """out[i] = x[i] − h Σⱼ (x[i] x[j] − Mᵢⱼ) x[j], in each lane apart.

    Lanes never mix, so a lane's result is the same to the bit whatever runs beside it.
    """
    row = _Row(context, builder, signature, args)
    with row.entries() as (_, j, minus_value):
        other = row.load(row.x, j)
        row.add_to_totals(
            [row.fma(xi, xj, minus_value) for xi, xj in zip(row.own, other, strict=True)], other
        )
    row.write(
        row.i, builder.fneg(row.spread(args[7])), list(map(builder.load, row.totals)), row.own
    )


def _emit_pair_sums(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """With r = wᵢⱼ (x[i]·x[j] − Mᵢⱼ): out[i] += r x[j], and if j ≠ i, out[j] += r x[i]."""
    row, weights = _Row(context, builder, signature, args), signature.args[7]
    with row.entries() as (entry, j, minus_value):
        other, dot = row.load(row.x, j), _VECTOR(None)
        for xi, xj in zip(row.own, other, strict=True):
            dot = row.fma(xi, xj, dot)
        for partners in ([1, 0, 3, 2], [2, 3, 0, 1]):
            dot = builder.fadd(dot, row.shuffle(dot, partners))
        residual = builder.fadd(dot, minus_value)
        if weights != types.none:
            weight = row.item(context.make_array(weights)(context, builder, args[7]), entry)
            residual = builder.fmul(residual, row.spread(weight))
        row.add_to_totals([residual] * row.vectors, other)
        with builder.if_then(builder.icmp_unsigned("!=", j, row.i), likely=True):
            row.write(j, residual, row.own, row.load(row.out, j))
    row.write(
        row.i,
        _VECTOR([1.0] * VECTOR),
        list(map(builder.load, row.totals)),
        row.load(row.out, row.i),
    )


def _row_intrinsic(emit: Callable[..., None]) -> Any:
    def define(
        typing: Any,
        vectors: Any,
        x: Any,
        out: Any,
        i: Any,
        indptr: Any,
        indices: Any,
        values: Any,
        last: Any,
    ) -> Any:
        return types.void(vectors, x, out, types.int64, indptr, indices, values, last), emit

    return intrinsic(define)


_lane_step, _pair_sums = _row_intrinsic(_emit_lane_step), _row_intrinsic(_emit_pair_sums)


@njit(cache=True)
def step_lanes(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    h: float,
    x: np.ndarray,
    spare: np.ndarray,
    lanes: int,
    steps: int,
) -> None:
    """Take `steps` steps of size h = η/p in the first `lanes` columns of x, rows in `order`.

    The two arrays take turns: after an odd number of steps the result is in `spare`.
    """
    for _ in range(steps):
        if lanes <= 4:
            for i in order:
                _lane_step((0,), x, spare, i, indptr, indices, values, h)
        elif lanes <= 8:
            for i in order:
                _lane_step((0, 0), x, spare, i, indptr, indices, values, h)
        elif lanes <= 12:
            for i in order:
                _lane_step((0, 0, 0), x, spare, i, indptr, indices, values, h)
        else:
            for i in order:
                _lane_step((0, 0, 0, 0), x, spare, i, indptr, indices, values, h)
        x, spare = spare, x


@njit(cache=True)
def leave_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    p: float,
    eta: float,
    truth: np.ndarray,
    rows: np.ndarray,
    x: np.ndarray,
    stepped: np.ndarray,
) -> None:
    """Turn a step of (1) into one of (3): in lane a, row and column rows[a] become exact."""
    lanes = len(rows)
    own, target, total = np.empty(lanes), np.empty(lanes), np.zeros(lanes)
    for a in range(lanes):
        own[a], target[a] = x[rows[a], a], truth[rows[a]]
        for e in range(indptr[rows[a]], indptr[rows[a] + 1]):
            i = indices[e]
            stepped[i, a] += eta / p * (x[i, a] * own[a] - values[e]) * own[a]
    for i in range(len(truth)):
        for a in range(lanes):
            residual = x[i, a] * own[a] - truth[i] * target[a]
            stepped[i, a] -= eta * residual * own[a]
            total[a] += residual * x[i, a]
    for a in range(lanes):
        stepped[rows[a], a] = own[a] - eta * total[a]


@njit(cache=True, fastmath={"contract"})
def rank_one_sums(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """Σⱼ (xᵢxⱼ − Mᵢⱼ) xⱼ from the upper triangle: each pair is read once and serves both rows."""
    n = len(x)
    both = np.zeros((n, 2))  # xⱼ beside its sum, so that a pair touches one cache line
    for i in range(n):
        both[i, 0] = x[i]
    one = np.uint64(1)
    for i in range(n):
        xi, even, odd = x[i], 0.0, 0.0
        e, end = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        if e < end and indices[e] == i:
            even = (xi * xi - values[e]) * xi
            e += one
        while e + one < end:
            j, k = np.uint32(indices[e]), np.uint32(indices[e + one])
            xj, xk = both[j, 0], both[k, 0]
            rj, rk = xi * xj - values[e], xi * xk - values[e + one]
            even += rj * xj
            odd += rk * xk
            both[j, 1] += rj * xi
            both[k, 1] += rk * xi
            e += one + one
        if e < end:
            j = np.uint32(indices[e])
            rj = xi * both[j, 0] - values[e]
            even += rj * both[j, 0]
            both[j, 1] += rj * xi
        both[i, 1] += even + odd
    return both[:, 1]


@njit(cache=True)
def add_residual_sums(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray | None,
    vectors: tuple[int, ...],
    x: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add Σⱼ wᵢⱼ (xᵢ·xⱼ − Mᵢⱼ) xⱼ to `out` at any rank, from the upper triangle."""
    for i in range(len(x)):
        _pair_sums(vectors, x, out, i, indptr, indices, values, weights)


@njit(cache=True)
def mirror(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The symmetric CSR matrix of an upper triangle, with sorted rows and stored zeros kept."""
    n = len(indptr) - 1
    start = np.zeros(n + 1, np.int64)
    for i in range(n):
        for e in range(indptr[i], indptr[i + 1]):
            start[i + 1] += 1
            if indices[e] != i:
                start[indices[e] + 1] += 1
    cursor = np.empty(n, np.int64)
    for i in range(n):
        cursor[i] = start[i]
        start[i + 1] += start[i]
    columns, entries = np.empty(start[n], np.int32), np.empty(start[n])
    for i in range(n):
        for e in range(indptr[i], indptr[i + 1]):
            j = indices[e]
            columns[cursor[i]], entries[cursor[i]] = j, values[e]
            cursor[i] += 1
            if j != i:
                columns[cursor[j]], entries[cursor[j]] = i, values[e]
                cursor[j] += 1
    return start, columns, entries
