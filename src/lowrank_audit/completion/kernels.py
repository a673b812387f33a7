"""The compiled loops of gradient descent. `algorithm` is their readable front.

They stay in one file because numba's cache does not notice an edit in another.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

VECTOR = 4  # doubles in one SIMD vector; LLVM splits it on a CPU with narrower registers
MAX_LANES = 16


@intrinsic(prefer_literal=True)
def _row_step(
    typing: Any,
    width: Any,
    x: Any,
    out: Any,
    i: Any,
    indptr: Any,
    indices: Any,
    values: Any,
    h: Any,
) -> Any:
    """out[i] = x[i] − h Σⱼ (x[i] x[j] − Mᵢⱼ) x[j] in the first `width` lanes, as explicit vectors.

    Lanes never mix, so a lane's result is the same to the bit whatever runs beside it.
    """
    if not isinstance(width, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, out, indptr, indices, values = (
            context.make_array(signature.args[k])(context, builder, args[k])
            for k in (1, 2, 4, 5, 6)
        )
        word, vector = ir.IntType(64), ir.VectorType(ir.DoubleType(), VECTOR)
        fma = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{VECTOR}f64"
        )
        stride = builder.extract_value(x.shape, 1)

        def item(array: Any, index: Any) -> Any:
            return builder.load(builder.gep(array.data, [index]))

        def spread(scalar: Any) -> Any:
            first = builder.insert_element(vector(None), scalar, word(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), VECTOR)(None))

        def row(array: Any, index: Any) -> list[Any]:
            start = builder.gep(array.data, [builder.mul(index, stride)])
            return [
                builder.bitcast(builder.gep(start, [word(lane)]), vector.as_pointer())
                for lane in range(0, width.literal_value, VECTOR)
            ]

        i = args[3]
        own = [builder.load(pointer, align=8) for pointer in row(x, i)]
        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in own]
        first, last = item(indptr, i), item(indptr, builder.add(i, word(1)))
        with cgutils.for_range(builder, last, start=first) as loop:
            j = builder.zext(item(indices, loop.index), word)
            observed = builder.fneg(spread(item(values, loop.index)))
            for xi, pointer, total in zip(own, row(x, j), totals, strict=True):
                xj = builder.load(pointer, align=8)
                residual = builder.call(fma, [xi, xj, observed])
                builder.store(builder.call(fma, [residual, xj, builder.load(total)]), total)
        step = builder.fneg(spread(args[7]))
        for xi, pointer, total in zip(own, row(out, i), totals, strict=True):
            builder.store(builder.call(fma, [step, builder.load(total), xi]), pointer, align=8)
        return context.get_dummy_value()

    return types.none(width, x, out, types.int64, indptr, indices, values, types.float64), emit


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
                _row_step(4, x, spare, i, indptr, indices, values, h)
        elif lanes <= 8:
            for i in order:
                _row_step(8, x, spare, i, indptr, indices, values, h)
        elif lanes <= 12:
            for i in order:
                _row_step(12, x, spare, i, indptr, indices, values, h)
        else:
            for i in order:
                _row_step(16, x, spare, i, indptr, indices, values, h)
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
def residual_sums_upper(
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


@njit(cache=True, fastmath={"contract"})
def residual_sums(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    columns: tuple[int, ...],
    x: np.ndarray,
) -> np.ndarray:
    """Σⱼ wᵢⱼ (xᵢ·xⱼ − Mᵢⱼ) xⱼ at any rank; empty `weights` stand for ones.

    The rank comes as the length of the tuple `columns`, so its loops are unrolled when compiled.
    """
    rank, weighted = len(columns), len(weights) > 0
    out, own, total = np.empty((len(x), rank)), np.empty(rank), np.empty(rank)
    flat = x.ravel()
    for i in range(len(x)):
        for c in range(rank):
            own[c], total[c] = x[i, c], 0.0
        for e in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j = np.uint64(np.uint32(indices[e])) * np.uint64(rank)
            residual = -values[e]
            for c in range(rank):
                residual += own[c] * flat[j + np.uint64(c)]
            if weighted:
                residual *= weights[e]
            for c in range(rank):
                total[c] += residual * flat[j + np.uint64(c)]
        for c in range(rank):
            out[i, c] = total[c]
    return out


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
