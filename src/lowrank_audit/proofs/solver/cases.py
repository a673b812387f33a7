"""A question about orders, split into a linear program for each choice of the largest terms."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from lowrank_audit.proofs.solver import linear_programs
from lowrank_audit.proofs.solver.orders import ONE, Order, Term, Undecided

MAX_CASES = 256


class Premise(NamedTuple):
    """`order` ≳ 1."""

    order: Order
    needs: frozenset[int] = frozenset()  # the indices of the givens that it comes from
    derived: bool = False  # it is no given as it stands


class Fact(NamedTuple):
    """`term` ≳ 1."""

    term: Term
    premise: Premise

    @property
    def chosen(self) -> bool:
        """Whether it holds in this case only."""
        return len(self.premise.order) > 1


Powers = list[tuple[Fact, Fraction]]


class Case(NamedTuple):
    facts: tuple[Fact, ...]
    goals: tuple[Term, ...]  # the step holds if any of them is ≳ 1
    proof: linear_programs.Multipliers | None  # None: the goals can be as small as one likes

    @property
    def used(self) -> Powers:
        return _used(self.facts, self.proof.powers if self.proof else ())


class Question(NamedTuple):
    step: Order  # of the smaller side over the larger
    premises: Sequence[Premise]

    @property
    def size(self) -> int:
        return len(self.step) * math.prod(len(each.order) for each in self.premises)

    def cases(self) -> tuple[list[Case], list[Powers]]:
        """The cases, the weakest first; and why the other choices are impossible."""
        if self.size > MAX_CASES:
            raise Undecided(f"the sums in it make more than {MAX_CASES} cases; give one a name")
        cases, impossible = [], []
        for facts in self._choices():
            terms = tuple(fact.term for fact in facts)
            if (powers := linear_programs.contradiction(terms)) is not None:
                impossible.append(_used(facts, powers))
                continue
            for small in self.step:
                goals = tuple(term**-1 for term in small)
                cases.append(Case(facts, goals, linear_programs.multipliers(terms, goals)))
        if not cases:
            raise Undecided(
                "the givens contradict each other for large n, so anything would follow"
            )
        cases.sort(key=lambda case: (bool(case.proof), case.proof.rest if case.proof else ONE))
        return cases, impossible

    def _choices(self) -> Iterator[tuple[Fact, ...]]:
        for choice in product(*(each.order for each in self.premises)):
            pairs = zip(choice, self.premises, strict=True)
            yield tuple(Fact(term, premise) for terms, premise in pairs for term in terms)


def _used(facts: Sequence[Fact], powers: Sequence[Fraction]) -> Powers:
    return [(fact, power) for fact, power in zip(facts, powers, strict=False) if power]
