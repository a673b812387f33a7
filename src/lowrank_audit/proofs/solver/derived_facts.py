"""What follows from the givens' constants, and from how log and exp grow.

The solver takes logarithms of products of powers, and so decides a step by linear programs. To
those, p − q, log d and exp(x) are names unrelated to p, q, d and x. `premises` adds the
inequalities from this module, which relate them. These are all true, but they are not all that is
true, so they can prove a step and can never refute one.

Each function yields one inequality at a time. The caller adds it to `bounds` at once, so it can
help to find the next.

An *atom* is a symbol that stands for a logarithm or an exponential (atoms.py). The *givens* are the
comparisons that a step may assume, and `needs` says which of them an inequality comes from. An
`Inequality` says that a product is at least 1 if it is `exact`, and otherwise at least some
constant. In the comments, u and v are positive quantities, and c is a constant.

A product is a list of (factor, power) pairs, and `quotient(a, b)` makes that list for a/b.
`bounds.upper_bound` returns a constant that the known inequalities put above a product, or infinity
if there is none, together with its `needs`. `SIZE` is the n that tends to infinity, `LOGS[1]` is
log n, and `BUILT_IN` holds log n, log log n and 1, whose exponentials every question already has.
The sign ≲ means "at most a constant times".

From q ≤ p/2 it follows that p − q ≥ p/2, or (p − q) · p⁻¹ · 0.5⁻¹ ≥ 1:

>>> p, q = sympy.symbols("p q", positive=True)
>>> bounds = Bounds([Inequality(quotient(p / 2, q), exact=True)])
>>> [fact] = about_differences([p - q], bounds)
>>> [(factor.evalf(2), power) for factor, power in fact.factors]
[(p - q, 1), (p, -1), (0.50, -1)]
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver.atoms import BUILT_IN, Atoms
from lowrank_audit.proofs.solver.bounds import Bounds, Inequality
from lowrank_audit.proofs.solver.constants import REAL, SIMPLE_DENOMINATOR, TOLERANCE, to_fraction
from lowrank_audit.proofs.solver.orders import is_difference, quotient, split_difference
from lowrank_audit.proofs.solver.terms import LOGS, SIZE, Term

MAX_HUGE_POWER = 10**6


class _ExpPair(NamedTuple):
    """A positive quantity and its exponential."""

    log: Any
    exp: Any


def choose_huge_power(terms: Iterable[Term]) -> int:
    """Choose a power that can stand for "every power" in a question with these terms.

    A linear program cannot say that exp(u) outgrows every power of u. It is given one power
    instead, at least 100 times the ratio of the largest exponent in the question to the smallest,
    but no more than `MAX_HUGE_POWER`.
    """
    sizes = [Fraction(1)]
    for term in terms:
        sizes += [abs(power) for power in term.powers.values()]
    digits = math.ceil(math.log10(max(sizes) / min(sizes)))
    return min(100 * 10**digits, MAX_HUGE_POWER)


def about_differences(differences: Iterable[Any], bounds: Bounds) -> Iterator[Inequality]:
    """If b ≤ ca with c < 1, then a − b ≥ (1 − c)a."""
    for difference in differences:
        a, b = split_difference(difference)
        c, needs = bounds.upper_bound(quotient(b, a))
        if c < 1 - TOLERANCE:
            share_left = sympy.Float(str(1 - c), REAL.dps)
            yield Inequality([(difference, 1), (a, -1), (share_left, -1)], exact=True, needs=needs)


def about_each_atom(atoms: Atoms, differences: list[Any], huge_power: int) -> Iterator[Inequality]:
    """For u > 0, exp(u) is at least 1, is at least u, and outgrows every power of u."""
    for u, exp_u in atoms.exp_of.items():
        if u in BUILT_IN:
            continue
        yield Inequality([(exp_u, 1)], exact=True)
        yield Inequality(quotient(exp_u, u), exact=True)
        yield Inequality([(exp_u, 1), (u, -huge_power)], exact=False)
        # A difference such as 1 − exp(−2u) calls for the same bounds on 2u.
        multiples = {sympy.S.One}
        for difference in differences:
            powers = difference.atoms(sympy.Pow)
            multiples.update(abs(power.exp) for power in powers if power.base == exp_u)
        for multiple in sorted(multiples):
            yield from _about_one_minus_exp(multiple * u, exp_u**multiple, differences)


def _about_one_minus_exp(u: Any, exp_u: Any, differences: list[Any]) -> Iterator[Inequality]:
    """With gap = 1 − exp(−u): gap ≤ u, u ≤ gap · exp(u), and u ≤ gap · (1 + u).

    The gap can be written as 1 − 1/exp(u) or as (exp(u) − 1)/exp(u). This uses the first form whose
    difference is already among `differences`, and yields nothing if neither is.
    """
    for gap in (1 - 1 / exp_u, (exp_u - 1) / exp_u):
        if all(total in differences for total in gap.atoms(sympy.Add) if is_difference(total)):
            yield Inequality(quotient(u, gap), exact=True)
            yield Inequality([(gap, 1), (exp_u, 1), (u, -1)], exact=True)
            yield Inequality([(gap, 1), (1 + u, 1), (u, -1)], exact=True)
            return


def between_atoms(atoms: Atoms, bounds: Bounds, huge_power: int) -> Iterator[Inequality]:
    """u ≥ cv says the same as exp(u) ≥ exp(v)^c. Look for each form, and derive the other."""
    pairs = [_ExpPair(u, exp_u) for u, exp_u in atoms.exp_of.items()]
    for larger, smaller in permutations(pairs, 2):
        if larger.log in BUILT_IN and smaller.log in BUILT_IN:
            continue
        ratio, needs = bounds.upper_bound(quotient(smaller.log, larger.log))
        if larger.log == sympy.S.One and ratio < REAL.inf:
            # A bounded quantity has a bounded exponential.
            yield Inequality([(smaller.exp, -1)], exact=False, needs=needs)
        elif ratio <= huge_power:
            c = _round_down(min(1 / ratio, REAL.mpf(huge_power)))
            yield Inequality([(larger.exp, 1), (smaller.exp, -c)], exact=True, needs=needs)
        if ratio > 1 + TOLERANCE:
            # Try the other direction, from the exponentials to their logarithms. If the ratio of
            # the logarithms is already known to be bounded, that can only help by showing that it
            # is at most 1.
            highest_power = 1 if ratio < REAL.inf else huge_power
            yield from _take_logarithms(smaller, larger, bounds, highest_power)
    yield from _about_logs_of_products(atoms, bounds, huge_power)


def _about_logs_of_products(atoms: Atoms, bounds: Bounds, huge_power: int) -> Iterator[Inequality]:
    """Bound a logarithm by a sum of other logarithms, as in log(ab) ≲ log a + log b.

    The sum is over the logarithms whose arguments share a variable with its own argument.
    """
    all_logs = atoms.logs | {LOGS[1]: SIZE}
    for log, argument in atoms.logs.items():
        related = {
            other_log: other_argument
            for other_log, other_argument in all_logs.items()
            if other_log != log and other_argument.free_symbols & argument.free_symbols
        }
        if len(related) > 1:
            combined = _ExpPair(sympy.Add(*related), sympy.Mul(*related.values()))
            yield from _take_logarithms(_ExpPair(log, argument), combined, bounds, huge_power)


def _take_logarithms(
    smaller: _ExpPair, larger: _ExpPair, bounds: Bounds, highest_power: int
) -> Iterator[Inequality]:
    """From exp(v) ≤ constant · exp(u)^c, derive v ≤ cu + log(constant).

    Try c = 1 first, and then c = `highest_power`.
    """
    v, exp_v = smaller
    u, exp_u = larger
    constant, needs = bounds.upper_bound(quotient(exp_v, exp_u))
    if constant <= 1 + TOLERANCE:
        yield Inequality(quotient(u, v), exact=True, needs=needs)
        return
    if highest_power == 1:
        return
    v_is_constant = v == sympy.S.One  # Then v ≲ u + 1 would say nothing.
    if constant == REAL.inf or v_is_constant:
        constant, needs = bounds.upper_bound([(exp_v, Fraction(1, highest_power)), (exp_u, -1)])
    if constant <= 1 + TOLERANCE:
        yield Inequality(quotient(u, v), exact=False, needs=needs)
    elif constant < REAL.inf and not v_is_constant:
        yield Inequality(quotient(u + 1, v), exact=False, needs=needs)


def _round_down(value: Any) -> Fraction:
    """Return a simple fraction that is no larger."""
    precise = to_fraction(value)
    if precise.denominator <= SIMPLE_DENOMINATOR:
        return precise
    return Fraction(int(precise * SIMPLE_DENOMINATOR), SIMPLE_DENOMINATOR)
