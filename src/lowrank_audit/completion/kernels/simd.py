"""The loops that are written with explicit SIMD vectors, which share one code generator."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lowrank_audit.paper import jit

VECTOR = 4  # lanes in one SIMD vector; on a CPU with shorter vectors LLVM uses two for it
MAX_LANES = 16
SLICE = 4  # rows whose entries are interleaved, so that their sums do not wait for one another

_WORD = ir.IntType(64)


class _Emitter:
    """Emits arithmetic on rows of x and out, each held as explicit vectors of the given widths.

    Both intrinsics take (shape, x, out, i, indptr, indices, values, one more argument), where the
    length of the tuple `shape` says, when compiling, how many times VECTOR doubles make a row.
    """

    def __init__(
        self, context: Any, builder: Any, signature: Any, args: Any, widths: list[int]
    ) -> None:
        self.builder, self.i = builder, args[3]
        self.kinds = [ir.VectorType(ir.DoubleType(), width) for width in widths]
        self.x, self.out, self.indptr, self.indices, self.values = (
            context.make_array(signature.args[k])(context, builder, args[k])
            for k in (1, 2, 4, 5, 6)
        )

    def item(self, array: Any, index: Any) -> Any:
        return self.builder.load(self.builder.gep(array.data, [index]))

    def _pointers(self, array: Any, row: Any) -> Iterator[Any]:
        b = self.builder
        place = b.gep(array.data, [b.mul(row, b.extract_value(self.x.shape, 1))])
        for kind in self.kinds:
            yield b.bitcast(place, kind.as_pointer())
            place = b.gep(place, [_WORD(kind.count)])

    def load(self, array: Any, row: Any) -> list[Any]:
        return [self.builder.load(pointer, align=8) for pointer in self._pointers(array, row)]

    def shuffle(self, vector: Any, places: list[int]) -> Any:
        mask = ir.VectorType(ir.IntType(32), len(places))(places)
        return self.builder.shuffle_vector(vector, vector, mask)

    def spread(self, scalar: Any) -> list[Any]:
        """A row with `scalar` in every lane."""
        first = self.builder.insert_element(self.kinds[0](None), scalar, _WORD(0))
        return [self.shuffle(first, [0] * kind.count) for kind in self.kinds]

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        kind, name = ir.FunctionType(a.type, [a.type] * 3), f"llvm.fmuladd.v{a.type.count}f64"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, [a, b, c])

    def loop(self) -> Any:
        """From indptr[i] to indptr[i + 1]."""
        b = self.builder
        first, last = (self.item(self.indptr, b.add(self.i, _WORD(k))) for k in (0, 1))
        return cgutils.for_range(b, last, start=first)

    def entry(self, place: Any) -> tuple[Any, Any]:
        """An entry's column j, and −Mᵢⱼ."""
        j = self.builder.zext(self.item(self.indices, place), _WORD)
        return j, self.builder.fneg(self.item(self.values, place))

    def zeros(self) -> list[Any]:
        return [cgutils.alloca_once_value(self.builder, kind(None)) for kind in self.kinds]

    def accumulate(self, totals: list[Any], factors: list[Any], terms: list[Any]) -> None:
        for total, factor, term in zip(totals, factors, terms, strict=True):
            self.builder.store(self.fma(factor, term, self.builder.load(total)), total)

    def write(self, row: Any, factors: list[Any], terms: list[Any], bases: list[Any]) -> None:
        """out[row] = bases + factors · terms."""
        sums = map(self.fma, factors, terms, bases)
        for pointer, value in zip(self._pointers(self.out, row), sums, strict=True):
            self.builder.store(value, pointer, align=8)


def _emit_slice_step(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """out[i] = x[i] − h Σⱼ (x[i] x[j] − Mᵢⱼ) x[j], in each lane apart, for the rows of one slice.

    Lanes and rows never mix, so a result is the same to the bit whatever runs beside it.
    """
    pairs, odd = divmod(len(signature.args[0]), 2)
    emit = _Emitter(context, builder, signature, args, [2 * VECTOR] * pairs + [VECTOR] * odd)
    order = context.make_array(signature.args[7][0])(
        context, builder, builder.extract_value(args[7], 0)
    )
    minus_h = emit.spread(builder.fneg(builder.extract_value(args[7], 1)))

    def place(group: Any, member: int) -> Any:
        return builder.add(builder.mul(group, _WORD(SLICE)), _WORD(member))

    # Wider rows go fewer at a time, so that their running sums all fit in registers.
    together = SLICE // len(emit.kinds)
    for first in range(0, SLICE, together):
        rows = {m: emit.item(order, place(emit.i, m)) for m in range(first, first + together)}
        own = {m: emit.load(emit.x, row) for m, row in rows.items()}
        totals = {m: emit.zeros() for m in rows}
        with emit.loop() as loop:
            for m in rows:
                j, minus_value = emit.entry(place(loop.index, m))
                other = emit.load(emit.x, j)
                residuals = list(map(emit.fma, own[m], other, emit.spread(minus_value)))
                emit.accumulate(totals[m], residuals, other)
        for m, row in rows.items():
            emit.write(row, minus_h, list(map(builder.load, totals[m])), own[m])


def _emit_pair_sums(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """With r = wᵢⱼ (x[i]·x[j] − Mᵢⱼ): out[i] += r x[j], and if j ≠ i, out[j] += r x[i]."""
    vectors, weights = len(signature.args[0]), signature.args[7]
    emit = _Emitter(context, builder, signature, args, [VECTOR] * vectors)
    own, totals = emit.load(emit.x, emit.i), emit.zeros()
    with emit.loop() as loop:
        j, minus_value = emit.entry(loop.index)
        other, dot = emit.load(emit.x, j), emit.kinds[0](None)
        for xi, xj in zip(own, other, strict=True):
            dot = emit.fma(xi, xj, dot)
        for partners in ([1, 0, 3, 2], [2, 3, 0, 1]):
            dot = builder.fadd(dot, emit.shuffle(dot, partners))
        residual = builder.fadd(dot, emit.spread(minus_value)[0])
        if weights != types.none:
            weight = emit.item(context.make_array(weights)(context, builder, args[7]), loop.index)
            residual = builder.fmul(residual, emit.spread(weight)[0])
        emit.accumulate(totals, [residual] * vectors, other)
        with builder.if_then(builder.icmp_unsigned("!=", j, emit.i), likely=True):
            emit.write(j, [residual] * vectors, own, emit.load(emit.out, j))
    ones = emit.spread(ir.DoubleType()(1.0))
    emit.write(emit.i, ones, list(map(builder.load, totals)), emit.load(emit.out, emit.i))


def _row_intrinsic(emit: Callable[..., None]) -> Any:
    def define(
        typing: Any,
        shape: Any,
        x: Any,
        out: Any,
        i: Any,
        indptr: Any,
        indices: Any,
        values: Any,
        last: Any,
    ) -> Any:
        return types.void(shape, x, out, types.int64, indptr, indices, values, last), emit

    return intrinsic(define)


_slice_step, _pair_sums = _row_intrinsic(_emit_slice_step), _row_intrinsic(_emit_pair_sums)


@jit
def interleave(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CSR as sliced ELLPACK: each SLICE rows of `order` take turns, entry by entry.

    Short rows are padded with zeros in column n, and `order` may name the empty row n.
    """
    n = len(indptr) - 1
    starts = np.zeros(len(order) // SLICE + 1, np.int64)
    for group in range(len(starts) - 1):
        longest = 0
        for i in order[SLICE * group : SLICE * (group + 1)]:
            if i < n:
                longest = max(longest, indptr[i + 1] - indptr[i])
        starts[group + 1] = starts[group] + longest
    columns, entries = np.full(SLICE * starts[-1], n, np.int32), np.zeros(SLICE * starts[-1])
    for k, i in enumerate(order):
        if i < n:
            for e in range(indptr[i], indptr[i + 1]):
                place = SLICE * (starts[k // SLICE] + e - indptr[i]) + k % SLICE
                columns[place], entries[place] = indices[e], values[e]
    return starts, columns, entries


@jit
def step_lanes(
    starts: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
    order: np.ndarray,
    h: float,
    x: np.ndarray,
    spare: np.ndarray,
    lanes: int,
    steps: int,
) -> None:
    """Take `steps` steps of size h = η/p in the first `lanes` columns of x, whose row n is zero.

    The two arrays take turns: after an odd number of steps the result is in `spare`.
    """
    groups, last = range(len(starts) - 1), (order, h)
    for _ in range(steps):
        if lanes <= 4:
            for i in groups:
                _slice_step((0,), x, spare, i, starts, columns, entries, last)
        elif lanes <= 8:
            for i in groups:
                _slice_step((0, 0), x, spare, i, starts, columns, entries, last)
        elif lanes <= 12:
            for i in groups:
                _slice_step((0, 0, 0), x, spare, i, starts, columns, entries, last)
        else:
            for i in groups:
                _slice_step((0, 0, 0, 0), x, spare, i, starts, columns, entries, last)
        x, spare = spare, x


@jit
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
