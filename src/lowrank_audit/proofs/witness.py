"""A failing family, put into the formulas as they were written and checked in numbers."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.orders import SIZE, Reader, Term, Undecided, expression, parts

DIGITS = 250
# Values of log₁₀n. The first are shown. The last two decide, being past any written constant.
SIZES = (10**2, 10**4, 10**8, 10**32, 10**64)
# exp(n) at such sizes would not fit in memory.
SMALL_SIZES = (2, 4, 8, 16, 32)


class Witness(NamedTuple):
    family: dict[str, Any]  # each name as a SymPy function of n
    margins: list[tuple[int, Any]]  # log₁₀n, and the step's larger side over its smaller


def witness(
    orders: Mapping[str, Term], reader: Reader, step: Any, givens: Sequence[Any], falls: bool
) -> Witness:
    """Check that along the family no given's margin falls, and that the step's does.

    Each of `step` and `givens` is a margin. Without `falls`, the step's must just not grow.
    """
    family = _with_differences(orders, reader)
    put = {sympy.Symbol(name, positive=True): value for name, value in family.items()}
    positive = [each.xreplace(put) for each in (*reader.differences.values(), *put)]
    step, *givens = (each.xreplace(put) for each in (step, *givens))
    powers = [
        power for each in (step, *givens, *positive) for power in each.atoms(sympy.Pow, sympy.exp)
    ]
    steep = any(_holds_bare_n(power.as_base_exp()[1]) for power in powers)
    sizes = SMALL_SIZES if steep else SIZES

    def at(expr: Any, size: int) -> Any:
        value = expr.xreplace({SIZE: sympy.Float(10, DIGITS) ** size}).evalf(DIGITS)
        return value if value.is_Float and value > 0 else None

    def change(expr: Any) -> Any:
        before, after = (at(expr, size) for size in sizes[-2:])
        return sympy.nan if before is None or after is None else after / before

    kept, lost = [change(each) for each in givens], change(step)
    if (
        any(each is sympy.nan for each in (lost, *kept, *map(change, positive)))
        or any(each < 0.999 for each in kept)
        or lost > (0.999 if falls else 1.001)
    ):
        raise Undecided(
            "no proof was found, but the family that should refute the step does not do so in"
            " numbers. Differences, such as p - q beside 1 - p, can cause this;"
            " give each a name, and say what is known of it"
        )
    margins = [(size, value) for size in sizes if (value := at(step, size)) is not None]
    settled = all(b <= a for (_, a), (_, b) in pairwise(margins))
    return Witness(family, margins[:3] if settled or not falls else margins[-2:])


def _holds_bare_n(exponent: Any) -> bool:
    return bool(exponent.replace(sympy.log, lambda _: sympy.S.One).has(SIZE))


def _with_differences(orders: Mapping[str, Term], reader: Reader) -> dict[str, Any]:
    """Values for the names that also give each difference its order: p = q + (p − q)."""
    family = {
        name: expression(order) for name, order in orders.items() if name not in reader.differences
    }

    def order(expr: Any) -> Term:
        return max(min(term.along(orders) for term in terms) for terms in reader.order(expr))

    def value(expr: Any) -> Any:
        return expr.xreplace({each: family.get(each.name, each) for each in expr.free_symbols})

    free = set(family)
    for name, difference in reader.differences.items():
        more, less = parts(difference)
        if order(less) < order(more):
            continue
        gap = expression(orders[name])
        if less.is_Symbol and less.name in free:
            cancels = orders[name] < order(more)
            family[less.name] = value(more) - gap if cancels else value(more) / 2
            free.remove(less.name)
        elif more.is_Symbol and more.name in free:
            family[more.name] = value(less) + gap
            free.remove(more.name)
    return family
