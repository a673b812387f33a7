"""Looks for a counterexample to a step for which `proofs.decide` found no proof.

A missing proof is not yet a no, since the linear programs ignore constants and know only some facts
about log and exp. But their weakest cases suggest where the step may fail. This module turns those
cases into starting points for the search in `witness`, and tells that search what it must meet.

A *witness* is a *family*, which gives each variable as a function of n, along which the givens hold
and the step fails. The step's *margin* is the side that should be larger over the other. It fails
if that tends to 0. With `little_o` it also fails if the margin stays bounded, and with `exact` if
it tends to a constant below 1. A term's `trend` is negative if the term tends to 0.

>>> from lowrank_audit.formula import Formula
>>> parsed = ParsedQuestion(Formula("x <= 1"), [Formula("x <= log(n)")], "n", [], [])
>>> cases, _ = parsed.order_question().solve()
>>> find_witness(parsed, cases, little_o=False, exact=False).family == {"x": LOGS[1]}
True
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import sympy

from lowrank_audit.proofs.solver.cases import Case
from lowrank_audit.proofs.solver.orders import (
    is_difference,
    split_difference,
    without_common_factor,
)
from lowrank_audit.proofs.solver.premises import ParsedQuestion
from lowrank_audit.proofs.solver.starting_orders import find_orders
from lowrank_audit.proofs.solver.terms import LOGS, SIZE, N, Term
from lowrank_audit.proofs.solver.witness import (
    GREATER,
    Comparison,
    Family,
    Search,
    Witness,
    starting_family,
)

STARTING_CASES = 3  # how many of the weakest cases the search starts from
SMALL_POWER_OF_N = Fraction(-1, 8)  # `_target_margin` cuts a steeper power of n back to this


def find_witness(
    parsed: ParsedQuestion, cases: Sequence[Case], little_o: bool, exact: bool
) -> Witness | None:
    """Return a witness, or None. `cases` are those of the failed proof, the weakest first."""
    differences: set[Any] = set()
    logs: set[Any] = set()
    for side in parsed.typed_sides:
        differences.update(map(without_common_factor, _differences_in(side)))
        logs.update(log for log in side.atoms(sympy.log) if not log.is_number)
    as_typed = {parsed.in_atoms(expr): expr for expr in sympy.ordered(differences | logs)}

    # Besides the givens, a witness must keep positive whatever was taken to be positive.
    givens = [given.comparison for given in parsed.givens if given.comparison.smaller != 0]
    for difference in sympy.ordered(differences):
        givens.append(Comparison(*split_difference(difference), GREATER))
    for log in sympy.ordered(logs):
        if parsed.in_atoms(log).is_positive:
            givens.append(Comparison(log.args[0], sympy.S.One, GREATER))

    # List the margins for the search to aim at, in order. The last two, 1/log n and 1/n, are
    # fallbacks that make any step fail.
    target = _target_margin(cases[0].margin)
    target_margins = []
    if exact or little_o:  # Then even a constant margin can make the step fail.
        target_margins.append(sympy.S.Half)
    if target.trend < 0:
        target_margins.append(target.to_sympy())
    target_margins += [1 / LOGS[1], 1 / SIZE]

    margins = [comparison.larger / comparison.smaller for comparison in parsed.step]
    search = Search(givens, margins, target_margins, parsed.constants, little_o, exact)
    return search.run(_starting_families(parsed, cases, target, as_typed))


def _target_margin(least_margin: Term | None) -> Term:
    """The margin to aim for, given the least that the linear programs allow, if there is one."""
    if least_margin is None:
        return Term({N: -1})
    if least_margin.trend < 0 and least_margin.scales[0] == N:
        # Any power of n shows the failure, and asking for less leaves room for a simple family.
        return Term({N: max(least_margin[N] / 2, SMALL_POWER_OF_N)})
    return least_margin


def _starting_families(
    parsed: ParsedQuestion, cases: Sequence[Case], target: Term, as_typed: dict[Any, Any]
) -> list[Family]:
    """Make two families from each weak case: one fits its differences, and one its logs as well.

    `as_typed` maps a difference or logarithm, written in atoms, back to the user's expression.
    """
    differences = {
        name: as_typed[difference]
        for name, difference in parsed.reader.differences.items()
        if difference in as_typed
    }
    logs = {atom.name: as_typed[atom] for atom in parsed.atoms.logs if atom in as_typed}
    families = []
    for case in cases[:STARTING_CASES]:
        if case.margin is not None and target < case.margin:
            continue  # In this case the margin cannot be as small as the target.
        # Some derived facts say that exp(u) outgrows every power of u, with `huge_power` standing
        # for "every power". Taken literally they would make the orders absurd, so they are left
        # out.
        facts = [fact.term for fact in case.facts if _largest_power(fact.term) < parsed.huge_power]
        orders = find_orders([*facts, *(target / goal for goal in case.goals)])
        for parts in (differences, differences | logs):
            families.append(starting_family(orders, parsed.names, parts, parsed.constants))
    return families


def _differences_in(expr: Any) -> Iterator[Any]:
    """A difference that is itself an exponent is left out, since it may have either sign."""
    if not expr.is_number and is_difference(expr):
        yield expr
    base, exponent = expr.as_base_exp()
    children = expr.args if exponent == 1 else [base, *sympy.Add.make_args(exponent)]
    for child in children:
        yield from _differences_in(child)


def _largest_power(term: Term) -> Fraction:
    return max(map(abs, term.powers.values()), default=Fraction(0))
