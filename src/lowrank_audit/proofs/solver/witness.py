"""A family of settings that meets each given as it was typed, and along which the step fails.

The search starts from the orders that the linear program found. While some comparison is wrong, it
solves that one for one of its names. Whatever it returns has been checked by `leading`.
"""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver.leading import Leading, combine, leading, sign
from lowrank_audit.proofs.solver.orders import LOGS, SIZE, TOLERANCE, Term, Undecided, expression

TRIES = 80  # families; a count, so that an answer does not depend on the machine's speed
LONGEST = 24  # operations in one member

Family = Mapping[Any, Any]  # from each name to a function of n
Signs = Collection[int]


class Comparison(NamedTuple):
    large: Any
    small: Any
    signs: Signs  # those that large − small may have


class Search(NamedTuple):
    givens: Sequence[Comparison]
    step: Sequence[Any]  # its larger side over its smaller, and for == also the reverse
    little_o: bool
    exact: bool
    constants: Collection[Any]
    aims: Sequence[Any]  # margins to try for

    def fails_by(self, family: Family) -> Leading | None:
        for margin in self.step:
            with suppress(Undecided):
                constant, term = found = leading(at(margin, family))
                below = self.exact and term.trend == 0 and constant < 1 - TOLERANCE
                if constant > 0 and (term.trend < self.little_o or below):
                    return found
        return None

    def wrong(self, family: Family) -> list[tuple[Any, Sequence[Any]]]:
        """Each margin that is not as it must be, with values that would do."""
        found: list[tuple[Any, Sequence[Any]]] = [
            (each.large / each.small, [sympy.S(1 + way) for way in each.signs])
            for each in self.givens
            if not _met(each, family)
        ]
        found.sort(key=lambda pair: len(pair[0].free_symbols))
        return found if self.fails_by(family) else [*found, (self.step[0], self.aims)]


class Witness(NamedTuple):
    family: dict[str, Any]  # each name as a SymPy function of n
    margin: Leading  # the step's larger side over its smaller


def witness(search: Search, starts: Sequence[Family]) -> Witness | None:
    """Best first: it goes on from the family with the fewest comparisons wrong."""
    waiting = [(0, 0, 0, iter(starts))]  # a cost, an age, a depth, and the families to try
    seen: set[frozenset[Any]] = set()
    while waiting and len(seen) < TRIES:
        _, _, depth, families = waiting[0]
        if (family := next(families, None)) is None:
            heapq.heappop(waiting)
        elif (key := frozenset(family.items())) not in seen:
            seen.add(key)
            if not (wrong := search.wrong(family)) and (margin := search.fails_by(family)):
                return Witness({name.name: value for name, value in family.items()}, margin)
            following = moves(*wrong[0], family, search.constants)
            heapq.heappush(waiting, (3 * len(wrong) + depth, len(seen), depth + 1, following))
    return None


def start(
    orders: Mapping[str, Term], names: Sequence[Any], parts: Family, constants: Collection[Any]
) -> Family:
    """The names with these orders, changed to give `parts`, such as p − q, theirs too."""
    family = {name: expression(orders.get(name.name, Term())) for name in names}
    for name, part in parts.items():
        order = orders.get(name, Term())
        with suppress(Undecided):
            if sign(value := at(part, family)) > 0 and leading(value).term == order:
                continue
        changed = moves(part, [expression(order) / 2], family, constants)
        family = dict(next(changed, family))
    return family


def moves(
    expr: Any, aims: Sequence[Any], family: Family, constants: Collection[Any]
) -> Iterator[Family]:
    """The families that differ in one name, changed so that `expr` has one of these values."""
    for aim in aims:
        for name, value in _solutions(expr, aim, family):
            with suppress(Undecided):
                constant, term = leading(value)
                if constant <= 0 or any(not -3 <= by <= 3 for scale in term.scales for by in scale):
                    continue
                if sympy.count_ops(value) > LONGEST or value.has(sympy.Float):
                    value = sympy.Rational(f"{float(constant):.2g}") * expression(term)
                if value != 0 and (value.is_number or name not in constants):
                    yield {**family, name: value}


def _solutions(expr: Any, aim: Any, family: Family) -> Iterator[tuple[Any, Any]]:
    """For each place that holds a name, the value that it needs if all else stays as it is."""
    if expr in family:
        yield expr, aim
    # What is subtracted comes first, since the larger side's order is seldom free.
    for arg in sorted(expr.args, key=lambda each: not each.could_extract_minus_sign()):
        if not arg.free_symbols - {SIZE}:
            continue
        with suppress(Undecided):
            if expr.is_Add:
                inner = aim - at(expr - arg, family)
            elif expr.is_Mul:
                inner = aim / at(expr / arg, family)
            elif expr.is_Pow and arg == expr.base:
                inner = combine(sympy.Pow, [aim, 1 / at(expr.exp, family)])
            elif expr.is_Pow or isinstance(expr, sympy.exp):
                base = at(expr.as_base_exp()[0], family)
                inner = combine(sympy.log, [aim]) / combine(sympy.log, [base])
            else:
                inner = combine(sympy.exp, [aim]) if isinstance(expr, sympy.log) else aim
            yield from _solutions(arg, inner, family)


def at(expr: Any, family: Family) -> Any:
    return _at(expr, frozenset((name, family[name]) for name in expr.free_symbols - set(LOGS)))


@lru_cache(maxsize=8192)
def _at(expr: Any, members: frozenset[tuple[Any, Any]]) -> Any:
    family = dict(members)
    if expr.is_number or expr.is_Symbol:
        return family.get(expr, expr)
    return combine(expr.func, [at(arg, family) for arg in expr.args])


def _met(given: Comparison, family: Family) -> bool:
    try:
        return sign(at(given.large, family) - at(given.small, family)) in given.signs
    except Undecided:
        return False
