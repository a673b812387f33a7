"""Parses the text of a `Formula` into a small syntax tree, which the rest of this package reads.

Python's parser does the work, but the text is never executed, and only what is listed here is let
through.

>>> tree = parse("n * p ≥ 1")
>>> tree.op, tree.args[0].op, tree.names
('>=', '*', ('n', 'p'))
"""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lowrank_audit.base.errors import InputError

# These limits keep a formula from taking too much time or memory, here or later in SymPy.
MAX_CHARACTERS = 1000
MAX_DEPTH = 50
MAX_POWER = 1000  # powers of powers multiply, so (x**40)**40 counts as 1600
# The most digits that all of a formula's numbers may have together, once raised to their powers.
MAX_DIGITS = 2000
MAX_NUMBER = 1e308

OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.Mod: "%",
    ast.FloorDiv: "//",
}
COMPARISON_SIGNS = {
    ast.GtE: ">=",
    ast.Gt: ">",
    ast.LtE: "<=",
    ast.Lt: "<",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "==",  # `x in [a, b]` becomes `x == a or x == b`
    ast.NotIn: "!=",
}
BOOLEAN_OPS = (*COMPARISON_SIGNS.values(), "and", "or", "not")  # those that give true or false
FUNCTIONS = ("log", "sqrt", "exp", "abs", "max", "min")
# These can be evaluated, by the NumPy function that is named. They cannot be typeset, nor
# translated into SymPy.
NUMPY_ONLY = {
    "%": "mod",
    "//": "floor_divide",
    **{name: name for name in ("sin", "cos", "tan", "arctan", "tanh", "floor", "ceil")},
    **{name: name for name in ("log2", "log10", "log1p", "expm1")},
}
# What people type, and what Python calls it. & and | become the words `and` and `or`, so that "a >
# 0 & b > 0" joins two comparisons. Python's own & would be applied to 0 and b first.
PYTHON_SPELLING = str.maketrans(
    {
        "≥": ">=",
        "≳": ">=",
        "≤": "<=",
        "≲": "<=",
        "−": "-",
        "·": "*",
        "^": "**",
        "&": " and ",
        "|": " or ",
    }
)


class Node(NamedTuple):
    """An operation on `args`, or a leaf.

    `op` is an operator's sign, a function's name, "neg", "and", "or" or "not". For a leaf it is
    "number", "name" or "text", and the leaf's content is in `value`, `name` or `text`.
    """

    op: str
    args: tuple["Node", ...] = ()
    value: float = 0.0
    name: str = ""
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.name for node in self.walk() if node.op == "name"))


def parse(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a formula may have {MAX_CHARACTERS} characters, not {len(text):,}")
    try:
        python_tree = _parse_python(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"cannot read the formula {text!r}: write Python arithmetic, such as"
            " n * p >= 2 * log(n)**2"
        ) from None
    try:
        return _convert(python_tree, depth=0)
    except InputError as error:
        raise InputError(f"cannot read the formula {text!r}: {error}") from None


def split_sides(text: str) -> tuple[str, str]:
    """Return the text of each side of a comparison."""
    comparison = _parse_python(text)
    assert isinstance(comparison, ast.Compare)
    return ast.unparse(comparison.left), ast.unparse(comparison.comparators[0])


def _parse_python(text: str) -> ast.expr:
    """Respell the text as Python, except inside quotes, and parse it."""
    single_quoted = r"'[^']*'"
    double_quoted = r'"[^"]*"'
    pieces = re.split(f"({single_quoted}|{double_quoted})", text)
    # The split leaves code at the even indices, and quoted text at the odd ones.
    for index in range(0, len(pieces), 2):
        code = pieces[index].translate(PYTHON_SPELLING)
        code = re.sub(r"\blambda\b", "lam", code)  # Python reserves the word lambda.
        pieces[index] = re.sub(r"\s+", " ", code)
    with warnings.catch_warnings(action="ignore"):
        return ast.parse("".join(pieces).strip(), mode="eval").body


def _convert(tree: ast.expr, depth: int) -> Node:
    """Turn Python's tree into ours, and refuse anything that is not in the language."""
    if depth > MAX_DEPTH:
        raise InputError(f"it is more than {MAX_DEPTH} operations deep")

    def operation(op: str, *operands: ast.expr) -> Node:
        return Node(op, tuple(_convert(operand, depth + 1) for operand in operands))

    match tree:
        case ast.Constant(value=int() | float() as number):
            if abs(number) >= MAX_NUMBER:
                raise InputError("a number must be below 1e308; write a larger one as 10**400")
            return Node("number", value=float(number))
        case ast.Name(id=name) if name not in FUNCTIONS:
            return Node("name", name=name)
        case ast.UnaryOp(op=ast.USub()):
            return operation("neg", tree.operand)
        case ast.UnaryOp(op=ast.UAdd()):
            return _convert(tree.operand, depth + 1)
        case ast.UnaryOp(op=ast.Not() | ast.Invert()):
            return operation("not", tree.operand)
        case ast.BoolOp():
            return operation("and" if isinstance(tree.op, ast.And) else "or", *tree.values)
        case ast.Compare() if all(type(op) in COMPARISON_SIGNS for op in tree.ops):
            links = zip(tree.ops, pairwise([tree.left, *tree.comparators]), strict=True)
            comparisons = [_comparison(op, left, right, depth + 1) for op, (left, right) in links]
            return _join("and", comparisons)
        case ast.BinOp() if type(tree.op) in OPERATORS:
            return operation(OPERATORS[type(tree.op)], tree.left, tree.right)
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in (*FUNCTIONS, *NUMPY_ONLY):
            _check_argument_count(name, len(tree.args))
            return operation(name, *tree.args)
    raise InputError(
        f"{ast.unparse(tree)!r} is not allowed; use numbers, names, + - * / **,"
        f" {', '.join(name + '()' for name in FUNCTIONS)}, comparisons, & | ~,"
        " and quoted text after ==, != or in"
    )


def _check_argument_count(function: str, count: int) -> None:
    if function in ("max", "min"):
        if count < 2:
            raise InputError(f"{function} takes two or more values")
    elif count != 1:
        raise InputError(f"{function} takes one value")


def _comparison(op: ast.cmpop, left: ast.expr, right: ast.expr, depth: int) -> Node:
    """`in` and `not in` become a comparison with each value in the list."""
    sign = COMPARISON_SIGNS[type(op)]

    def convert_side(tree: ast.expr) -> Node:
        if sign in ("==", "!=") and isinstance(tree, ast.Constant) and isinstance(tree.value, str):
            return Node("text", text=tree.value)
        return _convert(tree, depth)

    if not isinstance(op, ast.In | ast.NotIn):
        return Node(sign, (convert_side(left), convert_side(right)))
    if not isinstance(right, ast.List | ast.Tuple) or not right.elts:
        raise InputError("`in` takes a list of values, as in k in [2, 4]")
    subject = convert_side(left)
    comparisons = [Node(sign, (subject, convert_side(value))) for value in right.elts]
    return _join("or" if isinstance(op, ast.In) else "and", comparisons)


def _join(op: str, comparisons: list[Node]) -> Node:
    """Join the comparisons of a chain, or of an `in`, by `op`, which is "and" or "or"."""
    if len(comparisons) == 1:
        return comparisons[0]
    # a < b < c becomes (a < b) and (b < c), which has b twice. If b could hold a chain of its own,
    # the tree would double in size with each depth of nesting, so that is refused.
    sides = [side for comparison in comparisons for side in comparison.args]
    if any(node.op in BOOLEAN_OPS for side in sides for node in side.walk()):
        raise InputError("a chain of comparisons, or `in`, cannot hold another comparison")
    return Node(op, tuple(comparisons))
