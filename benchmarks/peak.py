"""The processor's arithmetic limit: multiply-adds that touch no memory and wait for nothing.

The benchmark `arithmetic` compares the descent kernel with this.
"""

from typing import Any

from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8 if binding.get_host_cpu_features().get("avx512f") else 4  # numbers in a register
REGISTERS = 12  # enough to keep two multiply-add units busy
WIDTH = LANES * REGISTERS


def _emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Write the LLVM IR for `args[0]` rounds of one multiply-add on each register."""
    vector = ir.VectorType(ir.DoubleType(), LANES)
    fma = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{LANES}f64"
    )
    # Each number starts elsewhere, or the compiler would do the work once for all.
    states = [
        cgutils.alloca_once_value(builder, vector([2.0 + first + i for i in range(LANES)]))
        for first in range(0, WIDTH, LANES)
    ]
    half = vector([0.5] * LANES)
    total = ir.DoubleType()(0.0)
    with cgutils.for_range(builder, args[0]):
        for state in states:
            builder.store(builder.call(fma, [builder.load(state), half, half]), state)
    for last in map(builder.load, states):
        for lane in range(LANES):
            total = builder.fadd(total, builder.extract_element(last, ir.IntType(32)(lane)))
    return total


@intrinsic
def _rounds(typing: Any, count: Any) -> Any:
    return types.float64(types.int64), _emit


@njit
def multiply_adds(count: int) -> float:
    """Do `count` times x ← x/2 + 1/2, over WIDTH numbers. Their mean ends at 1."""
    return _rounds(count // WIDTH) / WIDTH
