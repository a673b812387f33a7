"""Looks for a counterexample to a step for which `proofs.decide` found no proof.

The attempt at a proof splits the step into cases, each a linear program (cases.py). A failed
attempt does not show that the step is false, since those programs ignore constants and know only
some facts about log and exp. But the weakest cases, those with the least margin, suggest where the
step may fail. This module turns them into starting points for the search in witness.py, and gives
that search its constraints.

A *witness* is a *family*, which gives each variable as a function of n, along which the givens hold
and the step fails. The step's *margin* is the side that should be larger over the other. The step
fails if its margin tends to 0. With `little_o` it also fails if the margin stays bounded, and with
`exact` if the margin tends to a constant below 1.

A `Term` is a product of powers, such as n·p/log²n, so `Term({N: -1})` is 1/n. Its `trend` is
negative if it tends to 0, and `scales[0]` is the fastest-growing function of n in it. In SymPy,
`SIZE` is n and `LOGS[1]` is log n. An *atom* is a symbol that replaces a logarithm or exponential
for the linear programs. An expression is *typed* if it is as the user wrote it, without atoms.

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

    # Besides meeting the givens, a witness must keep positive the differences, such as p − q, and
    # the logarithms that the attempted proof took to be positive.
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
    """Make two starting families from each of the weakest cases.

    The linear programs treat each difference and logarithm as a variable of its own. The first
    family tries to give the differences the orders of growth that were found for those variables.
    The second tries to do so for the logarithms as well.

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
        # Find an order of growth for each variable, such that the case's assumptions (`facts`) hold
        # and none of its `goals`, the terms whose largest is the margin, outgrows the target.
        orders = find_orders([*facts, *(target / goal for goal in case.goals)])
        for parts in (differences, differences | logs):
            families.append(starting_family(orders, parsed.names, parts, parsed.constants))
    return families


def _differences_in(expr: Any) -> Iterator[Any]:
    """Yield each difference, such as p − q, within an expression.

    A difference that is itself an exponent is left out, since it may have either sign.
    """
    if not expr.is_number and is_difference(expr):
        yield expr
    base, exponent = expr.as_base_exp()
    children = expr.args if exponent == 1 else [base, *sympy.Add.make_args(exponent)]
    for child in children:
        yield from _differences_in(child)


def _largest_power(term: Term) -> Fraction:
    return max(map(abs, term.powers.values()), default=Fraction(0))
