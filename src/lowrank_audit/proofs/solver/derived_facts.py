"""What follows from the givens' constants, and from how log and exp grow.

Every fact here is true, but they are not all that is true. So they can prove a step and never
refute one.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import permutations
from typing import Any

import sympy

from lowrank_audit.proofs.solver.atoms import BUILT_IN, ONE, Atoms
from lowrank_audit.proofs.solver.bounds import Bounds, Known
from lowrank_audit.proofs.solver.orders import LOGS, REAL, TOLERANCE, Term, fraction, parts

Pair = tuple[Any, Any]  # u and exp(u)


def every_power(terms: Iterable[Term]) -> int:
    """A power that stands for "every power" beside those of these terms."""
    sizes = [Fraction(1), *(abs(by) for term in terms for by in term.powers.values())]
    return 10 ** min(math.ceil(math.log10(max(sizes) / min(sizes))) + 2, 6)


def of_differences(differences: Iterable[Any], bounds: Bounds) -> Iterator[Known]:
    """If b ≤ ca with c < 1, then a − b ≥ (1 − c)a."""
    for difference in differences:
        more, less = parts(difference)
        share, needs = bounds.ceiling((less, 1), (more, -1))
        if share < 1 - TOLERANCE:
            yield Known([(difference, 1), (more, -1), (_number(1 - share), -1)], True, needs)


def of_each(atoms: Atoms, differences: list[Any], steep: int) -> Iterator[Known]:
    """With B = exp(u): B ≥ 1, B outgrows every power of u, and 1 − 1/B ≤ u ≤ B − 1."""
    for power, value in atoms.exp_of.items():
        if power in BUILT_IN:
            continue
        yield Known([(value, 1)], True)
        yield Known([(value, 1), (power, -1)], True)
        yield Known([(value, 1), (power, -steep)], False)
        held = {abs(by) for each in differences for by in _powers_of(value, each)}
        for by in sorted(held | {ONE}):
            yield from _near_one(by * power, value**by, differences)


def _powers_of(value: Any, expr: Any) -> list[Any]:
    return [each.exp for each in expr.atoms(sympy.Pow) if each.base == value]


def _near_one(power: Any, value: Any, differences: list[Any]) -> Iterator[Known]:
    """Only if it brings in no difference that the question lacks."""
    for gap in (1 - 1 / value, (value - 1) / value):
        if all(each in differences or parts(each)[1] == 0 for each in gap.atoms(sympy.Add)):
            yield Known([(power, 1), (gap, -1)], True)
            yield Known([(gap, 1), (value, 1), (power, -1)], True)
            yield Known([(gap, 1), (1 + power, 1), (power, -1)], True)
            return


def between(atoms: Atoms, bounds: Bounds, steep: int) -> Iterator[Known]:
    """u ≥ cv says the same as exp(u) ≥ exp(v)^c. Each is sought, and turned into the other."""
    for (u, of_u), (v, of_v) in permutations(atoms.exp_of.items(), 2):
        if u in BUILT_IN and v in BUILT_IN:
            continue
        ratio, needs = bounds.ceiling((v, 1), (u, -1))
        if u == ONE and ratio < REAL.inf:
            yield Known([(of_v, -1)], False, needs)
        elif ratio <= steep:
            yield Known(
                [(of_u, 1), (of_v, -_at_most(min(1 / ratio, REAL.mpf(steep))))], True, needs
            )
        if ratio > 1 + TOLERANCE:
            yield from _logarithms((v, of_v), (u, of_u), bounds, 1 if ratio < REAL.inf else steep)
    for v, of_v in atoms.logs.items():  # log(ab) ≲ log a + log b
        others = {
            u: of_u
            for u, of_u in (atoms.logs | {LOGS[1]: LOGS[0]}).items()
            if u != v and of_u.free_symbols & of_v.free_symbols
        }
        if len(others) > 1:
            total, whole = sympy.Add(*others), sympy.Mul(*others.values())
            yield from _logarithms((v, of_v), (total, whole), bounds, steep)


def _logarithms(small: Pair, large: Pair, bounds: Bounds, steep: int) -> list[Known]:
    """From exp(v) ≤ K exp(u)^c to v ≤ cu + log K, for c = 1 and then for c = `steep`."""
    (v, of_v), (u, of_u) = small, large
    factor, needs = bounds.ceiling((of_v, 1), (of_u, -1))
    if factor <= 1 + TOLERANCE:
        return [Known([(u, 1), (v, -1)], True, needs)]
    if steep == 1:
        return []
    if factor == REAL.inf or v == ONE:
        factor, needs = bounds.ceiling((of_v, Fraction(1, steep)), (of_u, -1))
    if factor <= 1 + TOLERANCE:
        return [Known([(u, 1), (v, -1)], False, needs)]
    return [Known([(u + 1, 1), (v, -1)], False, needs)] * (factor < REAL.inf and v != ONE)


def _at_most(value: Any) -> Fraction:
    """A simple fraction that is no larger."""
    close = fraction(value)
    return close if close.denominator <= 10**6 else Fraction(int(close * 10**6), 10**6)


def _number(value: Any) -> Any:
    return sympy.Float(str(value), REAL.dps)
