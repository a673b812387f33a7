"""The two loops of gradient descent that use explicit SIMD vectors. `algorithm.py` calls both.

- `step_lanes` advances several rank-1 runs in one pass over the observed entries. Each run is a
  column of one array, and is called a lane because it occupies one lane of a SIMD vector.
- `add_residual_sums` computes the gradient of one run at any rank.

numba has no vector types, so the body of each loop is an intrinsic: a Python function that runs at
compile time and emits LLVM instructions. The two share their code generator, and so one file.

An intrinsic must know at compile time how many vectors make a row of x. A tuple's length is part
of its numba type, so that number is passed as the length of a tuple of zeros, `vectors_per_row`.

x holds the iterates, with a row for each row of the matrix, and M has the observed values. h is the
step size η divided by the sampling rate p. A slice is a group of SLICE matrix rows whose entries
are stored interleaved (see `interleave`). Each `_define_` function gives numba an intrinsic's
signature, and the `_emit_` function that writes its body. `indptr`, `indices` and `values` are the
arrays of SciPy's compressed sparse row (CSR) format.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lowrank_audit.paper import jit

VECTOR = 4  # Doubles in one SIMD vector. On a CPU with shorter vectors, LLVM uses two for it.
MAX_LANES = 16  # The most runs that `step_lanes` can advance together: four vectors' worth.
SLICE = 4  # Rows that are summed at once, so that an addition need not wait for the previous one.

_INT64 = ir.IntType(64)

Row = list[Any]  # One row of x, as a list of LLVM vectors.


class _RowEmitter:
    """Emits LLVM instructions that work on whole rows of arrays shaped like x.

    A row is held as a list of vectors, and `widths` gives the number of doubles in each. Calling an
    LLVM vector type with None, as in `kind(None)`, gives a vector of zeros.
    """

    def __init__(self, builder: Any, x: Any, widths: list[int]) -> None:
        self.builder = builder
        self.row_length = builder.extract_value(x.shape, 1)
        self.vector_types = [ir.VectorType(ir.DoubleType(), width) for width in widths]

    def item(self, array: Any, index: Any) -> Any:
        """array[index], for a one-dimensional array."""
        return self.builder.load(self.builder.gep(array.data, [index]))

    def column(self, indices: Any, position: Any) -> Any:
        """indices[position], widened to 64 bits."""
        return self.builder.zext(self.item(indices, position), _INT64)

    def loop(self, indptr: Any, i: Any) -> Any:
        """A context manager whose body is emitted inside a loop from indptr[i] to indptr[i + 1]."""
        start = self.item(indptr, i)
        stop = self.item(indptr, self.builder.add(i, _INT64(1)))
        return cgutils.for_range(self.builder, stop, start=start)

    def _pointers(self, array: Any, i: Any) -> Iterator[Any]:
        """The address of each vector in row i."""
        address = self.builder.gep(array.data, [self.builder.mul(i, self.row_length)])
        for vector_type in self.vector_types:
            yield self.builder.bitcast(address, vector_type.as_pointer())
            address = self.builder.gep(address, [_INT64(vector_type.count)])

    def load(self, array: Any, i: Any) -> Row:
        return [self.builder.load(pointer, align=8) for pointer in self._pointers(array, i)]

    def store(self, array: Any, i: Any, row: Row) -> None:
        for pointer, vector in zip(self._pointers(array, i), row, strict=True):
            self.builder.store(vector, pointer, align=8)

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        """vector[lanes], in NumPy's notation."""
        mask = ir.VectorType(ir.IntType(32), len(lanes))(lanes)
        return self.builder.shuffle_vector(vector, vector, mask)

    def broadcast(self, scalar: Any) -> Row:
        """A row with `scalar` in every lane."""
        zeros = self.vector_types[0](None)
        in_first_lane = self.builder.insert_element(zeros, scalar, _INT64(0))
        return [self.shuffle(in_first_lane, [0] * kind.count) for kind in self.vector_types]

    def _fma(self, a: Any, b: Any, c: Any) -> Any:
        """a·b + c for three vectors, as a fused multiply-add if the CPU has one."""
        function_type = ir.FunctionType(a.type, [a.type, a.type, a.type])
        name = f"llvm.fmuladd.v{a.type.count}f64"
        function = cgutils.get_or_insert_function(self.builder.module, function_type, name)
        return self.builder.call(function, [a, b, c])

    def multiply_add(self, a: Row, b: Row, c: Row) -> Row:
        """a·b + c, lane by lane."""
        return [self._fma(*vectors) for vectors in zip(a, b, c, strict=True)]

    def dot(self, a: Row, b: Row) -> Any:
        """One vector with the dot product of two rows in every lane. All widths must be 4."""
        total = self.vector_types[0](None)
        for a_vector, b_vector in zip(a, b, strict=True):
            total = self._fma(a_vector, b_vector, total)
        # Add neighbouring lanes, and then the two halves.
        total = self.builder.fadd(total, self.shuffle(total, [1, 0, 3, 2]))
        return self.builder.fadd(total, self.shuffle(total, [2, 3, 0, 1]))

    def new_accumulator(self) -> list[Any]:
        """Variables that hold a row of running sums, which start at zero."""
        return [cgutils.alloca_once_value(self.builder, kind(None)) for kind in self.vector_types]

    def read(self, accumulator: list[Any]) -> Row:
        return [self.builder.load(variable) for variable in accumulator]

    def accumulate(self, accumulator: list[Any], a: Row, b: Row) -> None:
        """accumulator += a·b, lane by lane."""
        sums = self.multiply_add(a, b, self.read(accumulator))
        for variable, vector in zip(accumulator, sums, strict=True):
            self.builder.store(vector, variable)


def _unpack_arguments(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """An intrinsic's arguments, with each array wrapped so that it has `data` and `shape`."""
    unpacked = []
    for numba_type, value in zip(signature.args, args, strict=True):
        if isinstance(numba_type, types.Array):
            value = context.make_array(numba_type)(context, builder, value)
        unpacked.append(value)
    return unpacked


def _emit_step_slice(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """Emit out[i] = x[i] − h Σⱼ (x[i] x[j] − Mᵢⱼ) x[j], lane by lane, for the rows of one slice.

    The sum is over the observed entries of row i. Lanes never mix, so a run's result is the same,
    bit for bit, whichever runs occupy the other lanes.
    """
    arguments = _unpack_arguments(context, builder, signature, args)
    _, x, out, slice_index, starts, columns, entries, order, h = arguments
    # Two vectors are joined into one of double width, which AVX-512 handles in one instruction.
    wide_count, narrow_count = divmod(len(signature.args[0]), 2)
    widths = [2 * VECTOR] * wide_count + [VECTOR] * narrow_count
    emit = _RowEmitter(builder, x, widths)
    minus_h = emit.broadcast(builder.fneg(h))

    def interleaved(index: Any, member: int) -> Any:
        """SLICE · index + member, where `member` is a row's position within its slice."""
        return builder.add(builder.mul(index, _INT64(SLICE)), _INT64(member))

    # Wider rows are summed fewer at a time, so that their running sums all fit in registers.
    rows_at_once = SLICE // len(widths)
    for first in range(0, SLICE, rows_at_once):
        members = range(first, first + rows_at_once)
        i = {member: emit.item(order, interleaved(slice_index, member)) for member in members}
        x_i = {member: emit.load(x, i[member]) for member in members}
        sums = {member: emit.new_accumulator() for member in members}
        with emit.loop(starts, slice_index) as loop:
            for member in members:
                position = interleaved(loop.index, member)
                x_j = emit.load(x, emit.column(columns, position))
                minus_entry = emit.broadcast(builder.fneg(emit.item(entries, position)))
                residual = emit.multiply_add(x_i[member], x_j, minus_entry)
                emit.accumulate(sums[member], residual, x_j)
        for member in members:
            stepped = emit.multiply_add(minus_h, emit.read(sums[member]), x_i[member])
            emit.store(out, i[member], stepped)


def _define_step_slice(
    typing_context: Any,
    vectors_per_row: Any,
    x: Any,
    out: Any,
    slice_index: Any,
    starts: Any,
    columns: Any,
    entries: Any,
    order: Any,
    h: Any,
) -> Any:
    signature = types.void(vectors_per_row, x, out, types.int64, starts, columns, entries, order, h)
    return signature, _emit_step_slice


# numba supplies `typing_context`, and a caller passes the other arguments.
_step_slice: Any = intrinsic(_define_step_slice)


def _emit_add_row_sums(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """Emit what row i of the upper triangle adds to the gradient.

    Each entry has the residual r = wᵢⱼ (x[i]·x[j] − Mᵢⱼ), where wᵢⱼ is its weight, or 1 without
    weights. It adds r x[j] to out[i], and if j ≠ i it adds r x[i] to out[j].
    """
    arguments = _unpack_arguments(context, builder, signature, args)
    _, x, out, i, indptr, indices, values, weights = arguments
    vector_count = len(signature.args[0])
    is_weighted = signature.args[-1] != types.none
    emit = _RowEmitter(builder, x, [VECTOR] * vector_count)

    x_i = emit.load(x, i)
    sums = emit.new_accumulator()
    with emit.loop(indptr, i) as loop:
        j = emit.column(indices, loop.index)
        x_j = emit.load(x, j)
        minus_entry = emit.broadcast(builder.fneg(emit.item(values, loop.index)))[0]
        residual = builder.fadd(emit.dot(x_i, x_j), minus_entry)
        if is_weighted:
            weight = emit.broadcast(emit.item(weights, loop.index))[0]
            residual = builder.fmul(residual, weight)
        residual_row = [residual] * vector_count
        emit.accumulate(sums, residual_row, x_j)
        with builder.if_then(builder.icmp_unsigned("!=", j, i), likely=True):
            emit.store(out, j, emit.multiply_add(residual_row, x_i, emit.load(out, j)))
    ones = emit.broadcast(ir.DoubleType()(1.0))
    emit.store(out, i, emit.multiply_add(ones, emit.read(sums), emit.load(out, i)))


def _define_add_row_sums(
    typing_context: Any,
    vectors_per_row: Any,
    x: Any,
    out: Any,
    i: Any,
    indptr: Any,
    indices: Any,
    values: Any,
    weights: Any,
) -> Any:
    signature = types.void(vectors_per_row, x, out, types.int64, indptr, indices, values, weights)
    return signature, _emit_add_row_sums


_add_row_sums: Any = intrinsic(_define_add_row_sums)


@jit
def interleave(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Convert CSR to the sliced ELLPACK format that `step_lanes` reads.

    Each SLICE consecutive rows of `order` form a slice, which stores their first entries, then
    their second entries, and so on. Short rows are padded with zeros in column n, and `order` is
    padded with the row number n. Returns where each slice starts, in units of SLICE entries, and
    the entries' columns and values.
    """
    n = len(indptr) - 1
    slice_count = len(order) // SLICE
    starts = np.zeros(slice_count + 1, np.int64)
    for slice_index in range(slice_count):
        longest = 0
        for i in order[SLICE * slice_index : SLICE * (slice_index + 1)]:
            if i < n:
                longest = max(longest, indptr[i + 1] - indptr[i])
        starts[slice_index + 1] = starts[slice_index] + longest

    columns = np.full(SLICE * starts[-1], n, np.int32)
    entries = np.zeros(SLICE * starts[-1])
    for k, i in enumerate(order):
        if i < n:
            for source in range(indptr[i], indptr[i + 1]):
                # Row i is member k % SLICE of slice k // SLICE, and this is entry number
                # source − indptr[i] of the row.
                target = SLICE * (starts[k // SLICE] + source - indptr[i]) + k % SLICE
                columns[target] = indices[source]
                entries[target] = values[source]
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
    """Take `steps` steps of size h = η/p in the first `lanes` columns of x.

    The matrix comes from `interleave`, and x has an extra row n of zeros for its padding. Each step
    reads one of `x` and `spare` and writes the other, so an odd number of steps ends in `spare`.
    """
    slice_count = len(starts) - 1
    for _ in range(steps):
        # The branches differ only in the tuple's length, which must be known at compile time.
        if lanes <= VECTOR:
            for k in range(slice_count):
                _step_slice((0,), x, spare, k, starts, columns, entries, order, h)
        elif lanes <= 2 * VECTOR:
            for k in range(slice_count):
                _step_slice((0, 0), x, spare, k, starts, columns, entries, order, h)
        elif lanes <= 3 * VECTOR:
            for k in range(slice_count):
                _step_slice((0, 0, 0), x, spare, k, starts, columns, entries, order, h)
        else:
            for k in range(slice_count):
                _step_slice((0, 0, 0, 0), x, spare, k, starts, columns, entries, order, h)
        x, spare = spare, x


@jit
def add_residual_sums(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray | None,
    vectors_per_row: tuple[int, ...],
    x: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add Σⱼ wᵢⱼ (xᵢ·xⱼ − Mᵢⱼ) xⱼ to each row i of `out`, from M's upper triangle in CSR form."""
    for i in range(len(x)):
        _add_row_sums(vectors_per_row, x, out, i, indptr, indices, values, weights)
