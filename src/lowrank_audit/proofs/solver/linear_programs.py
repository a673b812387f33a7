"""The linear program at the heart of the solver, which `cases` and `bounds` both call.

It assumes that each of some terms, the facts, is ≳ 1. It asks how small the largest of some other
terms, the goals, can be. A weighted geometric mean of the goals is at most the largest of them. So
it is enough to write such a mean as a product of powers of the facts, times a function of n alone.
That function is then a lower bound. This is the dual program, and the powers are its multipliers.

A term is a product of powers of *names*, which are the user's variables, and of *scales*, which are
functions of n such as n and log n. x ≳ 1 means that x stays above a positive constant as n grows.

From n·p/log⁵n ≳ 1 it follows that n·p/log²n ≳ log³n:

>>> from lowrank_audit.proofs.solver.terms import LOG_N, N
>>> fact, goal = Term({N: 1, "p": 1, LOG_N: -5}), Term({N: 1, "p": 1, LOG_N: -2})
>>> proof = find_multipliers([fact], [goal])
>>> proof.powers, proof.margin == Term({LOG_N: 3})
((Fraction(1, 1),), True)
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lowrank_audit.proofs.solver import Undecided, simplex
from lowrank_audit.proofs.solver.terms import Scale, Term, multiply, names_in, scales_in


class Multipliers(NamedTuple):
    """∏ goalᵢ^weightᵢ = ∏ factⱼ^powerⱼ × margin, where `margin` is a function of n alone."""

    weights: tuple[Fraction, ...]  # they sum to 1
    powers: tuple[Fraction, ...]
    margin: Term


def find_multipliers(facts: Sequence[Term], goals: Sequence[Term]) -> Multipliers | None:
    """Find the multipliers whose margin, the lower bound on the largest goal, grows fastest.

    Return None if the facts allow all the goals to be arbitrarily small.
    """
    # The margin is a product of powers of the goals and of the facts' reciprocals. Those powers are
    # the linear program's unknowns, and none may be negative.
    terms = [*goals, *(fact**-1 for fact in facts)]

    def power_in_product(key: str | Scale) -> simplex.Row:
        return {index: term[key] for index, term in enumerate(terms) if key in term.powers}

    names_cancel = [power_in_product(name) for name in names_in(terms)]
    total_weight = dict.fromkeys(range(len(goals)), Fraction(1))
    margin_by_scale = [power_in_product(scale) for scale in scales_in(terms)]
    small_powers = dict.fromkeys(range(len(terms)), Fraction(-1))
    # The names must cancel in the product. Subject to that, first bring the goals' total weight up
    # to 1. Then maximise the margin's power of each scale, from the one that grows fastest. Last,
    # keep the powers small, so that the proof is short to read.
    solution = simplex.maximise(
        names_cancel, total_weight, objectives=[total_weight, *margin_by_scale, small_powers]
    )
    # The program is unbounded only if the facts, which come from a step's givens, are inconsistent.
    if solution is None:
        raise Undecided(
            "the givens contradict each other as typed, with every logarithm and difference"
            " positive; write ≲ or ≳ in one that holds only up to a constant"
        )
    exponents = tuple(solution.get(index, Fraction(0)) for index in range(len(terms)))
    weights = exponents[: len(goals)]
    if not any(weights):
        return None
    margin = multiply(term**power for term, power in zip(terms, exponents, strict=True) if power)
    confirm(not margin.names and min(exponents) >= 0 and sum(weights) == 1)
    return Multipliers(weights, exponents[len(goals) :], margin)


def find_contradiction(facts: Sequence[Term]) -> tuple[Fraction, ...] | None:
    """Find powers of the facts whose product tends to 0, which shows that not all are ≳ 1."""
    # If a weighted mean of the facts' reciprocals grows without bound, which is what a positive
    # `trend` says, then the same mean of the facts tends to 0.
    proof = find_multipliers((), [fact**-1 for fact in facts])
    if proof is not None and proof.margin.trend > 0:
        return proof.weights
    return None


def confirm(passed: bool) -> None:
    """Each solution is checked afresh, so that a bug in a solver cannot give a wrong answer."""
    if not passed:
        raise Undecided("the solver's answer did not pass the exact check")
