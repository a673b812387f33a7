"""The search for a witness, which is the evidence for a no. `refutation` sets it up.

A *family* gives each name (variable) as a function of n. A witness is a family that meets every
given as it was typed, constants included, and along which the step fails. The search is local:
while some comparison is not as it must be, solve it for one of its names. Whatever is returned has
been checked symbolically, by `leading`.

A *given* is a comparison that the step may assume. The step's *margin* is the side that should be
larger over the other. A family's *defects* are what keeps it from being a witness: each given that
it does not meet, and a margin that is not small enough. `SIZE` is the symbol for n, and `LOGS` has
those for n and its iterated logarithms. A `Term` is a product of powers, such as n/log²n, and a
`Leading` is a constant times a term. A term's `trend` is 1 if it grows without bound, −1 if it
tends to 0, and 0 if it is constant.

Given x ≥ 3, the step x ≲ 1 fails along x = n:

>>> x = sympy.Symbol("x", positive=True)
>>> search = Search(
...     givens=[Comparison(x, sympy.S(3), AT_LEAST)], margins=[1 / x], target_margins=[1 / SIZE]
... )
>>> search.run(starts=[{x: sympy.S.One}]).family == {"x": SIZE}
True
"""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.constants import TOLERANCE
from lowrank_audit.proofs.solver.leading import (
    Leading,
    apply,
    apply_exp,
    apply_log,
    apply_power,
    eventual_sign,
    leading,
)
from lowrank_audit.proofs.solver.terms import LOGS, SIZE, Term

# The search is limited by a count, so that an answer does not depend on the machine's speed.
MAX_FAMILIES = 80
# The search goes on from the family of least cost. A family costs this much for each of its
# defects, plus 1 for each change that led to it.
COST_OF_DEFECT = 3
MAX_OPERATIONS = 24  # a longer value for a name is replaced by its leading term
MAX_POWER_IN_EXPONENT = 3  # a value such as exp(n³) is tried, but not exp(n⁴)

Family = Mapping[Any, Any]  # from each name's symbol to a SymPy function of n

# The signs that larger − smaller may have in a comparison.
EQUAL = (0,)
AT_LEAST = (0, 1)
GREATER = (1,)


class Comparison(NamedTuple):
    larger: Any
    smaller: Any
    signs: tuple[int, ...]

    def holds_along(self, family: Family) -> bool:
        """Whether it can be shown to hold for all large n."""
        try:
            difference = along(self.larger, family) - along(self.smaller, family)
            return eventual_sign(difference) in self.signs
        except Undecided:
            return False


class Witness(NamedTuple):
    family: dict[str, Any]  # each name as a SymPy function of n
    margin: Leading  # the step's larger side over its smaller


class _Defect(NamedTuple):
    """A ratio that is not as it must be in a witness, and values of it that would do."""

    ratio: Any
    targets: Sequence[Any]


class _Branch(NamedTuple):
    """An entry of the search's priority queue, which is ordered by the first two fields."""

    cost: int
    serial_number: int  # breaks a tie in favour of the older entry
    depth: int  # how many changes lead from a starting family to these
    families: Iterator[Family]  # those that are still to be tried


class Search(NamedTuple):
    givens: Sequence[Comparison]
    margins: Sequence[Any]  # the step's larger side over its smaller, and for == also the reverse
    target_margins: Sequence[Any]  # values at which the step would fail, in the order to try them
    constants: Collection[Any] = ()  # the names that must not vary with n
    little_o: bool = False  # the step claims that the margin grows, so any constant one fails it
    exact: bool = False  # the step claims a margin of at least 1, so a constant below 1 fails it

    def run(self, starts: Sequence[Family]) -> Witness | None:
        """Search best first, going on from the family with the fewest defects."""
        queue = [_Branch(cost=0, serial_number=0, depth=0, families=iter(starts))]
        seen: set[frozenset[Any]] = set()
        while queue and len(seen) < MAX_FAMILIES:
            branch = queue[0]
            family = next(branch.families, None)
            if family is None:
                heapq.heappop(queue)
                continue
            if frozenset(family.items()) in seen:
                continue
            seen.add(frozenset(family.items()))

            defects = self._unmet_givens(family)
            margin = self._failing_margin(family)
            if margin is None:
                defects.append(_Defect(self.margins[0], self.target_margins))
            elif not defects:
                return Witness({symbol.name: value for symbol, value in family.items()}, margin)
            mended = _neighbours(family, defects[0].ratio, defects[0].targets, self.constants)
            cost = COST_OF_DEFECT * len(defects) + branch.depth
            heapq.heappush(queue, _Branch(cost, len(seen), branch.depth + 1, mended))
        return None

    def _unmet_givens(self, family: Family) -> list[_Defect]:
        """Return a defect for each given that the family does not meet.

        Givens with the fewest names come first, since there are the fewest ways to mend them.
        """
        defects = []
        for given in self.givens:
            if not given.holds_along(family):
                # Aim for larger / smaller = 1 if the sides may be equal (sign 0), and for 2 if the
                # larger side may be strictly greater (sign 1).
                targets = [sympy.S(1 + sign) for sign in given.signs]
                defects.append(_Defect(given.larger / given.smaller, targets))
        return sorted(defects, key=lambda defect: len(defect.ratio.free_symbols))

    def _failing_margin(self, family: Family) -> Leading | None:
        """The step's margin along the family, if the step can be shown to fail there."""
        for expr in self.margins:
            with suppress(Undecided):
                margin = leading(along(expr, family))
                if margin.constant > 0 and self._is_too_small(margin):
                    return margin
        return None

    def _is_too_small(self, margin: Leading) -> bool:
        if margin.term.trend != 0:
            return margin.term.trend < 0
        return self.little_o or (self.exact and margin.constant < 1 - TOLERANCE)


def starting_family(
    orders: Mapping[str, Term],
    names: Sequence[Any],
    parts: Mapping[str, Any],
    constants: Collection[Any],
) -> Family:
    """Give each name its order of growth in `orders`, then try to do the same for each of `parts`.

    A part is an expression, such as p − q, that the linear program treated as a name of its own.
    """
    family: Family = {symbol: orders.get(symbol.name, Term()).to_sympy() for symbol in names}
    for name, part in parts.items():
        order = orders.get(name, Term())
        if not _has_order(part, order, family):
            # Aim at half the order. If p − q is to have the order of p, then aiming at p − q = p
            # would make q zero, and every name must be positive.
            family = next(_neighbours(family, part, [order.to_sympy() / 2], constants), family)
    return family


def _has_order(expr: Any, order: Term, family: Family) -> bool:
    try:
        value = along(expr, family)
        return eventual_sign(value) > 0 and leading(value).term == order
    except Undecided:
        return False


def _neighbours(
    family: Family, expr: Any, targets: Sequence[Any], constants: Collection[Any]
) -> Iterator[Family]:
    """Yield families that differ in one name, changed to bring `expr` to one of the targets."""
    for target in targets:
        for name, solution in _solve_for_each_name(expr, target, family):
            value = _usable_value(solution)
            if value is not None and (value.is_number or name not in constants):
                yield {**family, name: value}


def _usable_value(value: Any) -> Any:
    """Return a value for a name, shortened to its leading term if it is long or has a float.

    Return None if it cannot be shown to be positive, or exceeds MAX_POWER_IN_EXPONENT.
    """
    try:
        constant, term = leading(value)
    except Undecided:
        return None
    if constant <= 0:
        return None
    powers = [Fraction(power) for scale in term.scales for power in scale]
    if any(abs(power) > MAX_POWER_IN_EXPONENT for power in powers):
        return None
    if sympy.count_ops(value) > MAX_OPERATIONS or value.has(sympy.Float):
        # Keep only the leading term, with its constant rounded to two digits.
        value = sympy.Rational(f"{float(constant):.2g}") * term.to_sympy()
    return None if value == 0 else value


def _solve_for_each_name(expr: Any, target: Any, family: Family) -> Iterator[tuple[Any, Any]]:
    """For each occurrence of a name, yield the name and the value there that makes expr = target.

    Everything else, even another occurrence of the same name, keeps its value in the family.
    """
    if expr in family:
        yield expr, target
    # In a difference such as p − q, try changing q first. The order of growth of the larger part,
    # p, is seldom free to change.
    for arg in sorted(expr.args, key=lambda arg: not arg.could_extract_minus_sign()):
        if arg.free_symbols - {SIZE}:
            with suppress(Undecided):
                yield from _solve_for_each_name(arg, _invert(expr, arg, target, family), family)


def _invert(expr: Any, arg: Any, target: Any, family: Family) -> Any:
    """The value that one argument of `expr` needs for `expr` to equal the target."""
    if expr.is_Add:
        return target - along(expr - arg, family)
    if expr.is_Mul:
        return target / along(expr / arg, family)
    if expr.is_Pow and arg == expr.base:
        return apply_power(target, 1 / along(expr.exp, family))
    if expr.is_Pow or isinstance(expr, sympy.exp):
        base, _ = expr.as_base_exp()
        base_value = along(base, family)
        return apply_log(target) / apply_log(base_value)
    if isinstance(expr, sympy.log):
        return apply_exp(target)
    return target  # It is a maximum, a minimum or an absolute value.


def along(expr: Any, family: Family) -> Any:
    """The function of n that the expression becomes along the family."""
    # Only the names that occur are in the cache's key, so that neighbouring families share entries.
    values = frozenset((name, family[name]) for name in expr.free_symbols - set(LOGS))
    return _cached_along(expr, values)


@lru_cache(maxsize=8192)
def _cached_along(expr: Any, values: frozenset[tuple[Any, Any]]) -> Any:
    family = dict(values)
    if expr.is_number or expr.is_Symbol:
        return family.get(expr, expr)
    return apply(expr.func, [along(arg, family) for arg in expr.args])
