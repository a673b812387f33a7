"""Splits a question about orders of size into cases, each of which is one linear program.

A premise such as max(x, y) ≳ 1 is not linear, but it says that x ≳ 1 or y ≳ 1. There is a case for
each such choice, and for each term of the step's smaller side. The step holds if it holds in every
case that can arise. `proofs.decide` takes its answer from the weakest case.

x ≳ 1 means that x stays above a positive constant as n grows. A `Term` is a product of powers, and
an `Order` is a maximum of minima of terms. A case's *margin* is its lower bound, as a function of
n, on the step's larger side over its smaller. The *givens* are the comparisons that the step may
assume.

A case is proved by multiplying powers of its facts, each of which is ≳ 1, so that all variables but
n cancel against the goal. `Multipliers` holds those powers, which the linear program finds.

Given max(x, y) ≳ 1, does 1/x ≲ 1? There is no proof in the case that only y is large:

>>> x, y = Term({"x": 1}), Term({"y": 1})
>>> cases, _ = OrderQuestion(step=[(x**-1,)], premises=[Premise([(x,), (y,)])]).solve()
>>> [(case.facts[0].term.names, case.proof is not None) for case in cases]
[(['y'], False), (['x'], True)]
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.linear_programs import (
    Multipliers,
    find_contradiction,
    find_multipliers,
)
from lowrank_audit.proofs.solver.orders import Order
from lowrank_audit.proofs.solver.terms import ONE, Term

MAX_CASES = 256


class Premise(NamedTuple):
    """The assumption that `order` ≳ 1."""

    order: Order
    needs: frozenset[int] = frozenset()  # the indices of the givens that it comes from
    derived: bool = False  # whether derived_facts.py deduced it, as orders alone would miss it


class Fact(NamedTuple):
    """The assumption that `term` ≳ 1, which one case takes from a premise."""

    term: Term
    premise: Premise

    @property
    def is_case_assumption(self) -> bool:
        """Whether it is one of several alternatives, so that it holds only in some cases."""
        return len(self.premise.order) > 1


FactProduct = list[tuple[Fact, Fraction]]  # facts, each with a positive power


class Case(NamedTuple):
    facts: tuple[Fact, ...]
    goals: tuple[Term, ...]  # the step holds if any of them is ≳ 1
    proof: Multipliers | None  # None if the goals can be arbitrarily small

    @property
    def margin(self) -> Term | None:
        return self.proof.margin if self.proof else None

    @property
    def used(self) -> FactProduct:
        """The facts that the proof multiplies together."""
        return _fact_product(self.facts, self.proof.powers) if self.proof else []


class OrderQuestion(NamedTuple):
    """Is `step` ≲ 1 whenever every premise holds?"""

    step: Order  # the order of the smaller side over the larger
    premises: Sequence[Premise]

    @property
    def case_count(self) -> int:
        return len(self.step) * math.prod(len(premise.order) for premise in self.premises)

    def solve(self) -> tuple[list[Case], list[FactProduct]]:
        """Return the cases that can arise, weakest first, and why the others cannot.

        Each case that cannot arise has a contradiction: a product of powers of its facts that tends
        to 0, although every fact is ≳ 1.
        """
        if self.case_count > MAX_CASES:
            raise Undecided(f"the sums in it make more than {MAX_CASES} cases; give one a name")
        cases = []
        contradictions = []
        for facts in self._choices_of_facts():
            terms = [fact.term for fact in facts]
            powers = find_contradiction(terms)
            if powers is not None:
                contradictions.append(_fact_product(facts, powers))
                continue
            # The step is a maximum of minima, so it is ≲ 1 if every minimum is. A minimum is ≲ 1 if
            # the reciprocal of any one of its terms is ≳ 1.
            for minimum in self.step:
                goals = tuple(term**-1 for term in minimum)
                cases.append(Case(facts, goals, find_multipliers(terms, goals)))
        if not cases:
            raise Undecided(
                "the givens contradict each other for large n, so anything would follow"
            )
        return sorted(cases, key=_strength), contradictions

    def _choices_of_facts(self) -> Iterator[tuple[Fact, ...]]:
        """Choose one minimum from each premise in every way. All of its terms are then ≳ 1."""
        for minima in itertools.product(*(premise.order for premise in self.premises)):
            facts = []
            for premise, terms in zip(self.premises, minima, strict=True):
                facts += [Fact(term, premise) for term in terms]
            yield tuple(facts)


def _strength(case: Case) -> tuple[bool, Term]:
    """A key that sorts the cases with no proof first, and the others by their margins."""
    if case.proof is None:
        return False, ONE
    return True, case.proof.margin


def _fact_product(facts: Sequence[Fact], powers: Sequence[Fraction]) -> FactProduct:
    return [(fact, power) for fact, power in zip(facts, powers, strict=True) if power]
