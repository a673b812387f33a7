"""Translates the tree of a `Formula` into SymPy and into JavaScript.

The proof solver works on the SymPy expression. The report's explorer runs the JavaScript in the
reader's browser, where the object `s` holds the value of each name.

>>> from lowrank_audit.formula.syntax import parse
>>> to_sympy(parse("0.5 * log(n)")), to_javascript(parse("0.5 * log(n)"))
(log(n)/2, '(0.5 * Math.log(s["n"]))')
"""

import json
import operator
from functools import partial
from typing import Any

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula.evaluation import COMPARISONS
from lowrank_audit.formula.syntax import FUNCTIONS, MAX_POWER, Node

ROOT_DIGITS = 30  # the digits kept when `_power` works in floating point

# A JavaScript function that gives log10 of a sum, from a and b, the log10 of its two terms. Equal
# values are a case of their own, since a − b is NaN if both are the same infinity.
_LOG_SUM = (
    "((a, b) => a === b ? a + Math.log10(2)"
    " : Math.max(a, b) + Math.log10(1 + 10 ** -Math.abs(a - b)))"
)


def to_sympy(node: Node) -> Any:
    """Every name is a positive symbol, and every decimal the fraction that it spells."""
    import sympy

    if node.op == "number":
        return sympy.Rational(repr(node.value))
    if node.op == "name":
        return sympy.Symbol(node.name, positive=True)
    args = [to_sympy(arg) for arg in node.args]
    if node.op in COMPARISONS:
        return sympy.Rel(*args, node.op, evaluate=False)
    # Symbols can cancel, as in 2**(n - n + 1e99), and SymPy would then try to compute an enormous
    # number exactly. So the exponent is checked here, after any cancellation.
    if node.op in ("**", "exp") and args[-1].is_number and abs(args[-1].evalf()) > MAX_POWER:
        raise InputError(f"a formula's powers may be at most {MAX_POWER}")
    if node.op == "sqrt":
        return _power(args[0], sympy.S.Half)
    operations = {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": operator.truediv,
        "**": _power,
        "neg": operator.neg,
        "abs": sympy.Abs,
        "log": sympy.log,
        "exp": sympy.exp,
        # Left to simplify these, SymPy compares every pair of arguments, which is slow.
        "max": partial(sympy.Max, evaluate=False),
        "min": partial(sympy.Min, evaluate=False),
    }
    return operations[node.op](*args)


def _power(base: Any, exponent: Any) -> Any:
    """Raise to a power, using floating point for the base's constant factor if need be.

    SymPy would keep 18**0.333333333 exact, by way of integers of a billion digits.
    """
    if base.is_number:
        constant, rest = base, 1
    else:
        constant, rest = base.as_independent(*base.free_symbols, as_Add=False)
    # SymPy is quick with a whole power, and with a whole power of a fraction's square root.
    is_cheap = exponent.is_Integer or (constant.is_Rational and (2 * exponent).is_Integer)
    if exponent.is_number and constant.is_positive and constant != 1 and not is_cheap:
        return constant.evalf(ROOT_DIGITS) ** exponent * rest**exponent
    return base**exponent


def to_javascript(node: Node) -> str:
    if node.op == "number":
        return repr(node.value).removesuffix(".0")
    if node.op == "name":
        return f"s[{json.dumps(node.name)}]"
    args = [to_javascript(arg) for arg in node.args]
    if node.op in FUNCTIONS:
        return f"Math.{node.op}({', '.join(args)})"
    if node.op == "neg":
        return f"(-{args[0]})"
    return f"({args[0]} {node.op} {args[1]})"


def to_javascript_log10(node: Node) -> str:
    """Write JavaScript for log10 of the formula's value.

    The logarithm is taken factor by factor, so that a value such as 1e-1000, which would underflow
    to 0, comes out as -1000.
    """
    direct = f"Math.log10({to_javascript(node)})"
    if node.op in ("number", "name", "-", "neg", "log"):
        return direct
    if node.op == "exp":
        return f"({to_javascript(node.args[0])} * Math.LOG10E)"
    logs = [to_javascript_log10(arg) for arg in node.args]
    if node.op in COMPARISONS:
        return f"({logs[0]} {node.op} {logs[1]})"
    by_parts = _combine_logs(node, logs)
    if any(part.op in ("-", "neg") for part in node.walk()):
        # A negative part has no logarithm, though the whole may have one.
        return f"(x => Number.isNaN(x) ? {direct} : x)({by_parts})"
    return f"({by_parts})"


def _combine_logs(node: Node, logs: list[str]) -> str:
    """Write log10 of an operation's result, given log10 of each of its arguments."""
    match node.op:
        case "+":
            return f"{_LOG_SUM}({', '.join(logs)})"
        case "*":
            return " + ".join(logs)
        case "/":
            return " - ".join(logs)
        case "**":
            return f"{logs[0]} * {to_javascript(node.args[1])}"
        case "sqrt":
            return f"{logs[0]} / 2"
        case "abs":
            return logs[0]
        case _:  # A logarithm keeps the order of its arguments, so max and min pass through.
            return f"Math.{node.op}({', '.join(logs)})"
