"""The one expression language, in which authors write claims, conditions and proof steps.

A `Formula` is written once, as Python arithmetic, and every other form comes from that text:

    syntax       parses it into a tree, without executing it
    evaluation   gives its value, for one set of values or for each row of a table
    typeset      writes it as LaTeX or Unicode, for figures and the report
    translation  turns it into SymPy for the proof solver, and JavaScript for the report's explorer

NumPy, pandas and SymPy are imported only when they are needed, so that commands start quickly.
"""

import math
from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import evaluation, syntax, translation, typeset
from lowrank_audit.formula.evaluation import Number
from lowrank_audit.formula.syntax import Node

if TYPE_CHECKING:
    import pandas as pd


class Formula:
    """Python arithmetic over names, with log, sqrt, exp, abs, max, min and comparisons.

    Comparisons can be chained, and joined by `&`, `|` and `~`, or `and`, `or` and `not`. `&` and
    `|` bind more loosely than a comparison. `==`, `!=` and `in [...]` also take quoted text. In
    arithmetic a comparison counts as 0 or 1. It also evaluates `%`, `//`, sin, cos, tan, arctan,
    tanh, log2, log10, log1p, expm1, floor and ceil. Only arithmetic without those, and with at most
    one >=, >, <=, < or == around it, can be typeset or used in a condition or a proof step.

    The text is parsed at once and never executed; anything else in it raises `InputError`.

    Parameters
    ----------
    text : such as "lam * mu * sqrt(log(n) / np)" or "n * p >= log(n)**2".
    where : names that stand for a number or for another formula, such as {"C": 1}. They keep
        their own symbol when typeset, and a value given for one of them takes precedence.

    Examples
    --------
    >>> bound = Formula("n**-10 * sqrt(lam)")
    >>> bound({"n": 10, "lam": 4})
    2e-10
    >>> f"{bound.precise({'n': 1e100, 'lam': 4}):.2e}"
    '2.00e-1000'
    >>> bound.unicode(), bound.latex()
    ('n⁻¹⁰ √λ', 'n^{-10} \\\\sqrt{\\\\lambda}')
    >>> bound.exponents()
    {'lam': 0.5, 'n': -10.0}
    >>> Formula("t > 0 & plane == 'line'")({"t": 3, "plane": "line"})
    True
    """

    def __init__(self, text: str, where: Mapping[str, str | float] | None = None) -> None:
        self.text = text
        self.where = dict(where or {})
        self.tree = syntax.parse(text)
        self._definitions = {name: Formula(str(value)) for name, value in self.where.items()}
        if _count_digits(self.tree, text) > syntax.MAX_DIGITS:
            raise InputError(f"the numbers in {text!r} have more than {syntax.MAX_DIGITS} digits")

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the text, since the cached evaluator is a closure."""
        return Formula, (self.text, self.where)

    @cached_property
    def is_arithmetic(self) -> bool:
        """Whether it is arithmetic alone, or one of >=, >, <=, < and == between two such sides."""
        is_comparison = self.tree.op in evaluation.COMPARISONS
        parts = self.tree.args if is_comparison else [self.tree]
        forbidden = (*syntax.BOOLEAN_OPS, *syntax.NUMPY_ONLY, "text")
        return not any(node.op in forbidden for part in parts for node in part.walk())

    @property
    def relation(self) -> str:
        """One of >=, >, <=, < and ==; empty unless it is one comparison of two numbers."""
        if self.tree.op in evaluation.COMPARISONS and self.is_arithmetic:
            return self.tree.op
        return ""

    @cached_property
    def sides(self) -> tuple["Formula", "Formula"]:
        """The left and the right side of a comparison."""
        self._check_arithmetic()
        if self.tree.op not in evaluation.COMPARISONS:
            raise InputError(f"{self.text!r} compares nothing: it needs one of >=, <=, > and <")
        left, right = syntax.split_sides(self.text)
        return Formula(left, self.where), Formula(right, self.where)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names that need a value, in the order written."""
        return self._expand_definitions().names

    def __call__(self, values: Mapping[str, Any]) -> float:
        """The value as a float, or as a bool for a comparison.

        A final result beyond 1e±308 becomes 0 or inf, but intermediate values may be beyond it.
        """
        value = self.precise(values)
        return value if isinstance(value, bool) else float(value)

    def precise(self, values: Mapping[str, Any]) -> Number:
        """The value: a float, or a Decimal if it is too large or too small for one."""
        arguments = {}
        for name in self._written_names:
            if name in values:
                value = values[name]
                arguments[name] = value if type(value) in (Decimal, str) else float(value)
            elif name in self._definitions:
                arguments[name] = self._definitions[name].precise(values)
            else:
                raise InputError(f"the formula {self.text!r} needs a value for {name}")
        return self._evaluate(arguments)

    def over(self, table: "pd.DataFrame") -> "pd.Series":
        """The value in each row of a table whose columns are the names."""
        import pandas as pd

        return pd.Series(self.array(table), index=table.index)

    def array(self, values: Any) -> Any:
        """The value, element by element, for a mapping from the names to arrays or numbers."""
        import numpy as np

        tree = self._expand_definitions(keep=set(values))
        for name in tree.names:
            if name not in values:
                raise InputError(f"the formula {self.text!r} needs a value for {name}")

        def column(name: str) -> Any:
            array = np.asarray(values[name])
            is_text = array.dtype.kind in "OU" and any(isinstance(x, str) for x in array.flat)
            return array.astype(object) if is_text else np.asarray(values[name], float)

        try:
            arrays = np.broadcast_arrays(*map(column, tree.names))
            return evaluation.evaluate_columns(tree, dict(zip(tree.names, arrays, strict=True)))
        except TypeError:
            raise InputError(f"the formula {self.text!r} uses text as a number") from None

    def latex(self, symbols: Mapping[str, str] | None = None, hidden_constant: bool = False) -> str:
        """Write it as LaTeX. `symbols` maps names to LaTeX; `hidden_constant` writes ≲ for ≤."""
        self._check_arithmetic()
        return typeset.LatexWriter(symbols or {}, hidden_constant).write(self.tree)

    def unicode(
        self, symbols: Mapping[str, str] | None = None, hidden_constant: bool = False
    ) -> str:
        """Plain text, with the arguments of `latex`."""
        self._check_arithmetic()
        return typeset.UnicodeWriter(symbols or {}, hidden_constant).write(self.tree)

    def javascript(self, log10: bool = False) -> str:
        """Write it as a JavaScript expression that takes the names' values from an object `s`.

        With `log10`, the expression gives log₁₀ of the value, so that it cannot overflow.
        """
        self._check_arithmetic()
        write = translation.to_javascript_log10 if log10 else translation.to_javascript
        return write(self._expand_definitions())

    @cached_property
    def expr(self) -> Any:
        """The SymPy expression, as written: the names in `where` stay symbols."""
        self._check_arithmetic()
        return translation.to_sympy(self.tree)

    @cached_property
    def written_out(self) -> Any:
        """The SymPy expression with the definitions in `where` put in."""
        self._check_arithmetic()
        return translation.to_sympy(self._expand_definitions())

    def exponents(self) -> dict[str, float]:
        """The constant power of each factor, such as {"log(n)": 0.5, "n": -1.0, "p - q": 2.0}."""
        import sympy

        powers = sympy.expand_power_base(self.expr, force=True).as_powers_dict()
        exponents: dict[str, float] = {}
        for base, power in powers.items():
            if not sympy.S(power).is_number:  # A factor such as (1 + eta)**t is kept whole.
                exponents[str(base**power)] = 1.0
            elif not base.is_number:
                exponents[str(base)] = float(power)
        return dict(sorted(exponents.items()))

    @cached_property
    def _written_names(self) -> tuple[str, ...]:
        """The names in the text itself. They are cached because `precise` is called in loops."""
        return self.tree.names

    @cached_property
    def _evaluate(self) -> evaluation.Evaluator:
        return evaluation.compile_tree(self.tree)

    def _check_arithmetic(self) -> None:
        for formula in (self, *self._definitions.values()):
            if not formula.is_arithmetic:
                raise InputError(
                    f"{formula.text!r} must be arithmetic with at most one >=, >, <=, < or ==;"
                    " write a chain of comparisons, or several, as separate ones"
                )

    def _expand_definitions(self, keep: Collection[str] = ()) -> Node:
        """Return the tree with each name in `where` replaced, unless it is in `keep`."""

        def expand(node: Node) -> Node:
            if node.name in self._definitions and node.name not in keep:
                return self._definitions[node.name].tree
            return node._replace(args=tuple(map(expand, node.args)))

        return expand(self.tree)


def _count_digits(node: Node, text: str, outer_power: float = 1.0) -> float:
    """Estimate how many digits the numbers have once they are raised to their powers.

    SymPy works out even 9**9**9 in full, so such a formula must be refused before SymPy sees it.
    `outer_power` is the power to which the rest of the formula raises this node.
    """
    if node.op == "number":
        return outer_power * abs(math.log10(node.value)) if node.value else 0.0
    if node.op not in ("**", "exp") or node.args[-1].names:
        return sum(_count_digits(arg, text, outer_power) for arg in node.args)
    exponent = float(evaluation.compile_tree(node.args[-1])({}))
    power = outer_power * max(abs(exponent), 1.0)
    if math.isnan(power) or power > syntax.MAX_POWER:
        raise InputError(f"the formula {text!r} has a power above {syntax.MAX_POWER}")
    digits = _count_digits(node.args[0], text, power)
    if node.op == "**":
        digits += _count_digits(node.args[1], text, outer_power)
    return digits
