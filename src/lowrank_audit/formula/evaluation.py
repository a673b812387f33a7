"""Evaluates a `Formula`, for one value of each name or for whole columns at once.

`Formula` calls `compile_tree` for the first, and `evaluate_columns` for the second. Both take its
syntax tree, in which each `Node` has an operation `op` and the operands `args` (syntax.py).

A paper's conditions are also evaluated at sizes such as n = 10¹⁰⁰, where n⁻¹⁰ is too small for a
float. So each scalar operation works in floats while it can, and otherwise in Decimals:

>>> SCALAR["**"](10.0, -2.0), f"{SCALAR['**'](1e100, -10.0):.0e}"
(0.01, '1e-1000')
"""

import decimal
import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial, reduce
from typing import Any

from lowrank_audit.formula.syntax import BOOLEAN_OPS, NUMPY_ONLY, Node

Number = float | Decimal
Operation = Callable[..., Any]
Evaluator = Callable[[Mapping[str, Any]], Any]  # from the values of the names to the result

# A result is kept as a float between these sizes, which are safely inside the range of floats.
FLOAT_DECADES = 305
SMALLEST_FLOAT = 1e-305
LARGEST_FLOAT = 1e305
# With no traps, an invalid operation gives NaN or an infinity, as it does in NumPy.
DECIMALS = decimal.Context(prec=20, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])
ROUNDING_ERROR = 1e-14  # the relative difference up to which two columns compare as equal

COMPARISONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
}


def _is_true(value: Any) -> Any:
    """Zero is false, and so is NaN, which is the one value that does not equal itself."""
    return (value != 0) & (value == value)


def _is_false(value: Any) -> Any:
    """`^ True` negates a Python boolean and a NumPy array alike, as neither `not` nor `~` does."""
    return _is_true(value) ^ True


# These use bitwise operators, which work on Python's booleans and on NumPy's arrays alike.
LOGIC: dict[str, Operation] = {
    "and": lambda *args: reduce(operator.and_, map(_is_true, args)),
    "or": lambda *args: reduce(operator.or_, map(_is_true, args)),
    "not": _is_false,
}


def _without_overflow(on_floats: Operation, on_decimals: Operation) -> Callable[..., Number]:
    """Make an operation of one or two arguments that turns to Decimals when floats will not do."""

    def operation(*args: Any) -> Number:
        if type(args[0]) is float and type(args[-1]) is float:
            try:
                result = on_floats(*args)
                if SMALLEST_FLOAT < abs(result) < LARGEST_FLOAT:
                    return result
            except (ArithmeticError, ValueError):
                pass
        result = on_decimals(*map(DECIMALS.create_decimal, args))
        # `adjusted` is the number's power of ten. Keep the Decimal only if a float is not safe for
        # it.
        if result.is_finite() and result != 0 and abs(result.adjusted()) >= FLOAT_DECADES:
            return result
        return float(result)

    return operation


def _guard_nan(operation: Operation, result_for_nan: Any) -> Operation:
    """Make the operation return `result_for_nan` if any argument is NaN.

    Python's max and min can lose a NaN, and comparing a NaN with a Decimal can raise an error.
    """

    def guarded(*args: Any) -> Any:
        # Only a NaN differs from itself.
        if all(arg == arg for arg in args):
            return operation(*args)
        return result_for_nan

    return guarded


def _call_numpy(ufunc: str, *args: Number) -> float:
    import numpy as np

    return float(getattr(np, ufunc)(*map(float, args)))


# Each operation on single values, by the `op` of its node.
SCALAR: dict[str, Operation] = {
    "+": _without_overflow(operator.add, DECIMALS.add),
    "-": _without_overflow(operator.sub, DECIMALS.subtract),
    "*": _without_overflow(operator.mul, DECIMALS.multiply),
    "/": _without_overflow(operator.truediv, DECIMALS.divide),
    "**": _without_overflow(math.pow, DECIMALS.power),
    "neg": _without_overflow(operator.neg, DECIMALS.minus),
    "abs": _without_overflow(abs, DECIMALS.abs),
    "log": _without_overflow(math.log, DECIMALS.ln),
    "sqrt": _without_overflow(math.sqrt, DECIMALS.sqrt),
    "exp": _without_overflow(math.exp, DECIMALS.exp),
    "max": _guard_nan(max, math.nan),
    "min": _guard_nan(min, math.nan),
    "!=": operator.ne,
    **{sign: _guard_nan(compare, False) for sign, compare in COMPARISONS.items()},
    **LOGIC,
    **{name: partial(_call_numpy, ufunc) for name, ufunc in NUMPY_ONLY.items()},
}


def compile_tree(node: Node, operations: Mapping[str, Operation] = SCALAR) -> Evaluator:
    """Turn the tree into nested closures, which are several times faster than walking it."""
    if node.op in ("number", "text"):
        literal = node.value if node.op == "number" else node.text
        return lambda values: literal
    if node.op == "name":
        return operator.itemgetter(node.name)
    operation = operations[node.op]
    operands = [compile_tree(arg, operations) for arg in node.args]
    if len(operands) == 2:  # This is the usual case, and is faster without a list.
        left, right = operands
        return lambda values: operation(left(values), right(values))
    return lambda values: operation(*[operand(values) for operand in operands])


def evaluate_columns(node: Node, columns: Mapping[str, Any]) -> Any:
    """Evaluate the tree element by element, for arrays of one shape."""
    import numpy as np

    try:
        with np.errstate(over="raise", under="raise", divide="ignore", invalid="ignore"):
            result = compile_tree(node, _array_operations())(columns)
    except FloatingPointError:
        return _evaluate_row_by_row(node, columns)
    return result != 0 if node.op in BOOLEAN_OPS else result


def _evaluate_row_by_row(node: Node, columns: Mapping[str, Any]) -> Any:
    """Use the scalar operations, which are slow but survive overflow and underflow on the way."""
    import numpy as np

    evaluate = compile_tree(node)
    result_type = bool if node.op in BOOLEAN_OPS else float

    def evaluate_row(*row: Any) -> Any:
        # NumPy's floats are a subclass of Python's, and the scalar operations want Python's own.
        values = [float(value) if isinstance(value, float) else value for value in row]
        return result_type(evaluate(dict(zip(columns, values, strict=True))))

    with np.errstate(all="ignore"):
        return np.vectorize(evaluate_row, otypes=[result_type])(*columns.values())


def _array_operations() -> dict[str, Operation]:
    """The counterpart of `SCALAR` for NumPy's arrays."""
    import numpy as np

    operations: dict[str, Operation] = {
        "+": np.add,
        "-": np.subtract,
        "*": np.multiply,
        "/": np.divide,
        "**": np.power,
        "neg": np.negative,
        "abs": np.abs,
        "log": np.log,
        "sqrt": np.sqrt,
        "exp": np.exp,
        "max": lambda *args: reduce(np.maximum, args),
        "min": lambda *args: reduce(np.minimum, args),
    }
    for name, ufunc in NUMPY_ONLY.items():
        operations[name] = getattr(np, ufunc)
    for word, operation in LOGIC.items():
        operations[word] = _as_zero_or_one(operation)
    for sign, compare in {**COMPARISONS, "!=": operator.ne}.items():
        operations[sign] = _as_zero_or_one(_ignoring_rounding(compare))
    return operations


def _as_zero_or_one(test: Operation) -> Operation:
    """A comparison may be used as a number, but NumPy cannot do arithmetic with booleans alone."""
    return lambda *args: test(*args) * 1.0


def _ignoring_rounding(compare: Operation) -> Operation:
    """Make a comparison for which numbers such as 0.1 * 3 and 0.3 are equal."""
    import numpy as np

    def tolerant(left: Any, right: Any) -> Any:
        if all(np.asarray(side).dtype.kind == "f" for side in (left, right)):
            with np.errstate(all="ignore"):
                is_close = np.isclose(left, right, rtol=ROUNDING_ERROR, atol=0)
            left = np.where(is_close, right, left)
        return compare(left, right)

    return tolerant
