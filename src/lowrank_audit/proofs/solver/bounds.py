"""Bounds with their constants: how large can a product be, for all large n?

It is the linear program of `solver`, with the logarithm of the constant as one more scale below
all others. A sum is a name of its own there, and is also bounded term by term.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver import linear_programs
from lowrank_audit.proofs.solver.orders import (
    BOUNDED,
    REAL,
    SCALES,
    Term,
    Undecided,
    fraction,
    multiply,
    parts,
    real,
)

Factors = Sequence[tuple[Any, Fraction | int]]  # expressions, each with its power

# Added to the logarithm of a fact's constant: past any written one if the constant is hidden, and
# otherwise past its rounding.
HIDDEN, ROUNDING = Fraction(10**30), Fraction(1, 10**27)
SMALL = REAL.mpf(10) ** -6  # what tends to 0 is below this for large n


class Known(NamedTuple):
    """The product of `factors` is at least 1, or if not `exact` at least some constant."""

    factors: Factors
    exact: bool
    needs: frozenset[int] = frozenset()  # the givens that it comes from


class Bound(NamedTuple):
    value: Any
    needs: frozenset[int] = frozenset()


class Bounds:
    def __init__(self, known: Iterable[Known]) -> None:
        self._facts: dict[Term, frozenset[int]] = {}
        self._joined: dict[str, tuple[Any, list[tuple[int, Term]]]] = {}  # sums, max and min
        for each in known:
            self.add(each)

    def add(self, known: Known) -> None:
        slack = Term({BOUNDED: ROUNDING if known.exact else HIDDEN})
        self._facts.setdefault(self._product(known.factors) * slack, known.needs)

    def ceiling(self, *factors: tuple[Any, Fraction | int]) -> Bound:
        """A number that the product stays under; infinite if none is found."""
        return self._ceiling(self._product(factors))

    def chained_ceiling(self, *factors: tuple[Any, Fraction | int]) -> Bound:
        """Also by way of each fact such as x ≤ a + b, whose terms are then bounded one by one."""
        term = self._product(factors)
        found = [self._ceiling(term)]
        for fact, needs in list(self._facts.items()):
            if any(fact[name] > 0 for name in self._joined):
                for name in (each for each in term.names if term[each] * fact[each] < 0):
                    bound = self._ceiling(term * fact ** -(term[name] / fact[name]))
                    found.append(Bound(bound.value, bound.needs | needs))
        return min(found, key=lambda each: each.value)

    def _product(self, factors: Factors) -> Term:
        return multiply(self._term(expr) ** by for expr, by in factors)

    def _term(self, expr: Any) -> Term:
        if expr.is_number:
            if real(expr) <= 0:
                raise Undecided(
                    "a term is not positive; move it across, and write log(1/x) for x < 1"
                )
            return Term({BOUNDED: Fraction(str(REAL.log(real(expr))))})
        if expr.is_Symbol:
            return Term({SCALES.get(expr, expr.name): 1})
        if expr.is_Mul:
            return multiply(map(self._term, expr.args))
        if expr.is_Pow:
            return self._term(expr.base) ** fraction(expr.exp)
        if expr.is_Add and (split := expr.as_content_primitive())[0] != 1:
            return self._term(split[0]) * self._term(split[1])
        if (name := f"[{expr}]") not in self._joined:
            signs = [
                -1 if expr.is_Add and arg.could_extract_minus_sign() else 1 for arg in expr.args
            ]
            terms = [(s, self._term(s * arg)) for s, arg in zip(signs, expr.args, strict=True)]
            self._joined[name] = {sympy.Max: max, sympy.Min: min}.get(expr.func, sum), terms
            if min(signs) < 0:
                more, less = parts(expr)
                ordered = [(more, expr), (more, less)]
            else:
                ordered = [(expr, arg)[:: -1 if expr.func == sympy.Min else 1] for arg in expr.args]
            for large, small in ordered:
                self.add(Known([(large, 1), (small, -1)], True))
        return Term({name: 1})

    def _ceiling(self, term: Term) -> Bound:
        whole = self._solved(term)
        name = next((each for each in term.names if each in self._joined), None)
        if name is None or whole.value <= SMALL:
            return whole
        # The term is a power of (sum × rest). A negative one needs a floor under that.
        by, (join, terms) = term[name], self._joined[name]
        rest, way = term ** (1 / by) / Term({name: 1}), 1 if by > 0 else -1
        values, needs = [], frozenset[int]()
        for sign, each in terms:
            bound = self._ceiling((each * rest) ** (way * sign))
            values.append(sign * bound.value ** (way * sign))
            needs |= bound.needs
        if not (total := join(values)) > 0:
            return whole
        return min(whole, Bound(total ** real(sympy.Rational(by)), needs), key=lambda b: b.value)

    def _solved(self, term: Term) -> Bound:
        facts, goal = tuple(self._facts), term**-1
        if (proof := linear_programs.multipliers(facts, (goal,))) is None:
            return Bound(REAL.inf)
        rest = proof.rest
        if (growth := (rest / Term({BOUNDED: rest[BOUNDED]})).trend) < 0:
            return Bound(REAL.inf)
        used = zip(facts, proof.powers, strict=True)
        needs = frozenset[int]().union(*(self._facts[fact] for fact, by in used if by))
        return Bound(SMALL if growth else REAL.exp(-real(sympy.Rational(rest[BOUNDED]))), needs)
