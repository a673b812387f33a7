"""How high a power of log n does a theorem's condition need, for the steps that we can read?"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lowrank_audit.audit.conditions import Requirement
from lowrank_audit.proofs.decide import decide
from lowrank_audit.proofs.solver.cases import Question
from lowrank_audit.proofs.solver.orders import LOG_N, Order, Term, Undecided

PARTS = 4  # powers are tried in quarters


class Logarithm(NamedTuple):
    """A condition's term with the highest power of log n: `term` ≳ 1."""

    requirement: Requirement
    term: Term

    @property
    def printed(self) -> Fraction:
        return -self.term[LOG_N]


def highest(requirements: Sequence[Requirement]) -> Logarithm | None:
    found = []
    for each in requirements:
        try:
            premises = decide("1 >= 1", [each.formula]).question.premises
        except Undecided:
            continue
        terms = (term for one in premises[:1] for row in one.order for term in row)
        found += [Logarithm(each, term) for term in terms if term[LOG_N] < 0]
    return max(found, key=lambda each: each.printed, default=None)


def needed(question: Question, logarithm: Logarithm, is_hypothesis: bool) -> float:
    """The least power with which a step that holds still does; NaN if it never meets that term.

    A lemma's hypothesis that only repeats the term is lowered too, both where it is assumed and
    where it is met. The result is rounded down to a quarter.
    """

    def lowered(order: Order, power: Fraction) -> Order:
        by = Term({LOG_N: logarithm.printed - power})
        return [tuple(t * by ** _multiple(t, logarithm.term) for t in terms) for terms in order]

    def margin(power: Fraction) -> int:
        premises = [each._replace(order=lowered(each.order, power)) for each in question.premises]
        step = lowered(question.step, power) if is_hypothesis else question.step
        proof = Question(step, premises).cases()[0][0].proof
        return proof.rest.trend if proof else -1

    if all(lowered(each.order, Fraction(0)) == each.order for each in question.premises):
        return math.nan
    if margin(Fraction(0)) >= 0:
        return 0.0
    powers = [Fraction(i, PARTS) for i in range(int(logarithm.printed * PARTS) + 1)]
    first = bisect_left(powers, 0, key=margin)
    exact = first < len(powers) and margin(powers[first]) == 0
    return float(powers[first if exact else first - 1])


def _multiple(term: Term, of: Term) -> Fraction:
    """The r for which term = of**r, or else 0."""
    ratio = term[LOG_N] / of[LOG_N]
    return ratio if term == of**ratio else Fraction(0)
