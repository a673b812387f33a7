"""Upper bounds that keep their constants: how large can a product be, for all large n?

`premises.py` builds a `Bounds` for each question. `derived_facts.py` uses it, and so does
`proofs/decide.py` for a step that must hold with its constant. The method is that of
`linear_programs.py`: multiply powers of the *facts*, the products known to be at least 1, so that
every variable but n cancels. Here constant factors are carried along, and not dropped.

A *name* is a variable other than n. A sum, maximum or minimum is called a *compound* here. It is
treated as a name of its own, and is also bounded part by part.

A `Term` is a product of powers (terms.py). Its *scales* are its factors that depend on n alone, and
the lowest, `BOUNDED`, is the number e, whose power is thus the logarithm of a constant factor. The
*givens* are the comparisons that a step may assume. `Factors` is a product as a list of pairs, each
a SymPy expression and its power.

If q ≤ p/2, then (p + q)/p is at most 1.5:

>>> p, q = sympy.symbols("p q", positive=True)
>>> bounds = Bounds([Inequality(quotient(p / 2, q), exact=True)])
>>> float(bounds.upper_bound(quotient(p + q, p)).value)
1.5
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.constants import REAL, to_fraction, to_real
from lowrank_audit.proofs.solver.linear_programs import find_multipliers
from lowrank_audit.proofs.solver.orders import Factors, is_difference, quotient, split_difference
from lowrank_audit.proofs.solver.terms import BOUNDED, Term, multiply

# Before it is used, each product that is claimed to be at least 1 is multiplied by one of these
# factors, which weakens the claim. For an exact inequality, exp(10⁻²⁷) covers the rounding of its
# constant. For one that holds only up to a constant, exp(10³⁰) stands for that unknown constant,
# and exceeds any that can be written in a formula.
ROUNDING_SLACK = Term({BOUNDED: Fraction(1, 10**27)})
HIDDEN_CONSTANT = Term({BOUNDED: Fraction(10**30)})

# A product that tends to 0 is eventually below any positive number, so any would do as its bound.
# We report this small one.
VANISHING = REAL.mpf(10) ** -6


class Inequality(NamedTuple):
    """The product of `factors` is at least 1 if `exact`, and otherwise at least some constant."""

    factors: Factors
    exact: bool
    needs: frozenset[int] = frozenset()  # the indices of the givens that it comes from


class Bound(NamedTuple):
    value: Any  # an mpmath number, which is infinite if no bound was found
    needs: frozenset[int] = frozenset()  # the indices of the givens that it comes from


class _Compound(NamedTuple):
    combine: Callable[[list[Any]], Any]  # sum, max or min
    signed_parts: list[tuple[int, Term]]  # the sign is −1 for a part that is subtracted


class Bounds:
    """A growing set of inequalities, and the upper bounds that follow from them."""

    def __init__(self, inequalities: Iterable[Inequality]) -> None:
        self._facts: dict[Term, frozenset[int]] = {}  # each term that is ≥ 1, with its `needs`
        self._compounds: dict[str, _Compound] = {}  # by the name that stands for it in a term
        for inequality in inequalities:
            self.add(inequality)

    def add(self, inequality: Inequality) -> None:
        slack = ROUNDING_SLACK if inequality.exact else HIDDEN_CONSTANT
        self._facts.setdefault(self._product(inequality.factors) * slack, inequality.needs)

    def upper_bound(self, factors: Factors) -> Bound:
        return self._bound(self._product(factors))

    def chained_upper_bound(self, factors: Factors) -> Bound:
        """Also try replacing x by a + b, for each fact such as x ≤ a + b. This is slower."""
        term = self._product(factors)
        candidates = [self._bound(term)]
        for fact, needs in list(self._facts.items()):
            if not any(fact[name] > 0 for name in self._compounds):
                continue
            for name in term.names:
                if term[name] * fact[name] < 0:  # A positive power of the fact cancels this name.
                    bound = self._bound(term * fact ** -(term[name] / fact[name]))
                    candidates.append(Bound(bound.value, bound.needs | needs))
        return _least(candidates)

    def _product(self, factors: Factors) -> Term:
        return multiply(self._to_term(expr) ** power for expr, power in factors)

    def _to_term(self, expr: Any) -> Term:
        if expr.is_number:
            if to_real(expr) <= 0:
                raise Undecided(
                    "a term is not positive; move it across, and write log(1/x) for x < 1"
                )
            return Term({BOUNDED: Fraction(str(REAL.log(to_real(expr))))})
        if expr.is_Symbol:
            return Term.of_symbol(expr)
        if expr.is_Mul:
            return multiply(map(self._to_term, expr.args))
        if expr.is_Pow:
            return self._to_term(expr.base) ** to_fraction(expr.exp)
        if expr.is_Add:
            common_factor, rest = expr.as_content_primitive()
            if common_factor != 1:
                return self._to_term(common_factor) * self._to_term(rest)
        name = f"[{expr}]"
        if name not in self._compounds:
            self._add_compound(name, expr)
        return Term({name: 1})

    def _add_compound(self, name: str, expr: Any) -> None:
        """Record the parts of the compound `expr`, and add the facts that relate it to them.

        A sum or maximum is at least each part, and a minimum at most each part. A difference a − b
        is taken to be positive, so a is at least a − b and at least b.
        """
        signed_parts = []
        for arg in expr.args:
            sign = -1 if expr.is_Add and arg.could_extract_minus_sign() else 1
            signed_parts.append((sign, self._to_term(sign * arg)))
        combine = {sympy.Max: max, sympy.Min: min}.get(expr.func, sum)
        self._compounds[name] = _Compound(combine, signed_parts)

        if is_difference(expr):
            added, subtracted = split_difference(expr)
            at_least_one = [quotient(added, expr), quotient(added, subtracted)]
        elif expr.func == sympy.Min:
            at_least_one = [quotient(arg, expr) for arg in expr.args]
        else:
            at_least_one = [quotient(expr, arg) for arg in expr.args]
        for factors in at_least_one:
            self.add(Inequality(factors, exact=True))

    def _bound(self, term: Term) -> Bound:
        as_a_whole = self._bound_by_linear_program(term)
        compounds = [name for name in term.names if name in self._compounds]
        if not compounds or as_a_whole.value <= VANISHING:
            return as_a_whole
        return _least([as_a_whole, self._bound_by_parts(term, compounds[0])])

    def _bound_by_parts(self, term: Term, name: str) -> Bound:
        """Write the term as (compound × cofactor)^power, and bound each part × cofactor."""
        compound = self._compounds[name]
        power = term[name]
        cofactor = term ** (1 / power) / Term({name: 1})
        values = []
        needs = frozenset[int]()
        for sign, part in compound.signed_parts:
            # Subtraction and a negative power each call for a lower bound in place of an upper
            # one. A lower bound is the reciprocal of an upper bound on the reciprocal.
            direction = sign if power > 0 else -sign
            bound = self._bound((part * cofactor) ** direction)
            values.append(sign * bound.value**direction)
            needs |= bound.needs
        total = compound.combine(values)
        if total > 0:
            return Bound(total ** to_real(sympy.Rational(power)), needs)
        return Bound(REAL.inf)

    def _bound_by_linear_program(self, term: Term) -> Bound:
        facts = tuple(self._facts)
        proof = find_multipliers(facts, goals=[term**-1])
        if proof is None:
            return Bound(REAL.inf)
        # The proof shows that term ≤ 1/margin, where the margin is a constant × a function of n.
        # `trend` is 1 if that function grows, −1 if it tends to 0, and 0 if it is constant.
        log_constant = proof.margin[BOUNDED]
        trend = (proof.margin / Term({BOUNDED: log_constant})).trend
        if trend < 0:
            return Bound(REAL.inf)
        needs = frozenset[int]()
        for fact, power in zip(facts, proof.powers, strict=True):
            if power:
                needs |= self._facts[fact]
        if trend > 0:
            return Bound(VANISHING, needs)
        return Bound(REAL.exp(-to_real(sympy.Rational(log_constant))), needs)


def _least(bounds: Iterable[Bound]) -> Bound:
    return min(bounds, key=lambda bound: bound.value)
