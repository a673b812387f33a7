"""A formula's order of size, which is what is left of it when constant factors are ignored.

Up to a constant, a sum is its largest term, and the reciprocal of a sum is the smallest of the
reciprocals. So every order can be written as a maximum of minima of terms: a list of tuples.
`premises` turns the step and each given into one, for the linear programs of `cases`.

A *term* is a product of powers, such as n·p/log²n (terms.py). A *given* is a comparison that the
step may assume, and a *name* is one of the user's variables.

>>> x, y = sympy.symbols("x y", positive=True)
>>> OrderReader().order(3 * x + y) == [(Term({"y": 1}),), (Term({"x": 1}),)]  # max(y, x)
True
>>> OrderReader().order(1 / (x + y)) == [(Term({"x": -1}), Term({"y": -1}))]  # min(1/x, 1/y)
True
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.constants import to_fraction
from lowrank_audit.proofs.solver.terms import ONE, SCALE_OF_SYMBOL, Term

MAX_TERMS = 64

Order = list[tuple[Term, ...]]  # the maximum, over the list, of the minimum of each tuple
Factors = Sequence[tuple[Any, Fraction | int]]  # a product, as SymPy expressions and their powers


def quotient(numerator: Any, denominator: Any) -> Factors:
    """numerator / denominator as two factors, so that SymPy cannot cancel or rearrange them."""
    return [(numerator, 1), (denominator, -1)]


def split_difference(total: Any) -> tuple[Any, Any]:
    """Write a sum as a − b, where b collects its negative terms, and return (a, b)."""
    subtracted = -sympy.Add(*(arg for arg in total.args if arg.could_extract_minus_sign()))
    return total + subtracted, subtracted


def is_difference(expr: Any) -> bool:
    """Whether it is a sum with a negative term."""
    if not expr.is_Add:
        return False
    _, subtracted = split_difference(expr)
    return subtracted != 0


def without_common_factor(total: Any) -> Any:
    """Turn 2p − 2q into p − q, so that the two are seen to be one difference."""
    _, primitive = total.as_content_primitive()
    return primitive


class OrderReader:
    """Finds the orders of expressions in which atoms.py has replaced each log and exp by a symbol.

    A difference such as p − q may be of any order up to that of p, so it becomes a new name.
    `differences` maps each such name, as in "(p - q)", to its expression.
    """

    def __init__(self) -> None:
        self.differences: dict[str, Any] = {}

    def order(self, expr: Any) -> Order:
        if expr.is_number:
            if not (expr.is_positive and expr.is_finite):
                raise Undecided(
                    f"only positive quantities have an order of size, and {expr} is not;"
                    " move each negative term to the other side, and write log(1/x) for x < 1"
                )
            return [(ONE,)]
        if expr.is_Symbol:
            return [(Term.of_symbol(expr),)]
        if expr.is_Mul:
            return reduce(_product, map(self.order, expr.args))
        if expr.is_Pow:
            return _power(self.order(expr.base), to_fraction(expr.exp))
        if is_difference(expr):
            return self._order_of_difference(without_common_factor(expr))
        if isinstance(expr, sympy.Min):
            return reduce(_minimum, map(self.order, expr.args))
        # Only a maximum or a sum is left, and they have the same order.
        return _without_repeats(minimum for arg in expr.args for minimum in self.order(arg))

    def order_of_product(self, factors: Factors) -> Order:
        orders = (_power(self.order(expr), Fraction(power)) for expr, power in factors)
        return reduce(_product, orders)

    def _order_of_difference(self, difference: Any) -> Order:
        added, subtracted = split_difference(difference)
        # n is the variable that tends to infinity. SCALE_OF_SYMBOL has the symbols for n and its
        # repeated logarithms.
        of_n_alone = difference.free_symbols <= set(SCALE_OF_SYMBOL)
        if added != 0 and of_n_alone and self._growth(subtracted) < self._growth(added):
            return self.order(added)  # For example, n − log n is of order n.
        if added == 0 or of_n_alone:
            raise Undecided(
                f"{difference} is negative, or its size depends on constants; multiply it out, or"
                " move each negative term to the other side"
            )
        if -difference in self.differences.values():
            raise Undecided(
                f"{difference} and {-difference} cannot both be positive; ask about each sign"
            )
        name = f"({added} - ({subtracted}))" if subtracted.is_Add else f"({added} - {subtracted})"
        self.differences[name] = difference
        return [(Term({name: 1}),)]

    def _growth(self, function_of_n: Any) -> Term:
        """Functions of n alone can always be compared, so their order is a single term."""
        return max(min(terms) for terms in self.order(function_of_n))


def _product(left: Order, right: Order) -> Order:
    return _without_repeats(
        tuple(a * b for a, b in itertools.product(left_terms, right_terms))
        for left_terms, right_terms in itertools.product(left, right)
    )


def _minimum(left: Order, right: Order) -> Order:
    """min(max(a, b), c) is max(min(a, c), min(b, c))."""
    return _without_repeats(
        left_terms + right_terms for left_terms, right_terms in itertools.product(left, right)
    )


def _power(order: Order, exponent: Fraction) -> Order:
    raised = [tuple(term**exponent for term in terms) for terms in order]
    if exponent >= 0:
        return _without_repeats(raised)
    # A negative power gives a minimum of maxima, which is multiplied out as in `_minimum`.
    _check_size(math.prod(map(len, raised)))
    return _without_repeats(itertools.product(*raised))


def _without_repeats(minima: Iterable[tuple[Term, ...]]) -> Order:
    order = list(dict.fromkeys(tuple(dict.fromkeys(terms)) for terms in minima))
    _check_size(sum(map(len, order)))
    return order


def _check_size(term_count: int) -> None:
    if term_count > MAX_TERMS:
        raise Undecided(
            f"multiplied out, a formula has more than {MAX_TERMS} terms; give a part of it a name"
        )
