"""The linear programs of one case, solved in exact fractions and then checked apart from that.

A case assumes that each of some terms is ≳ 1, and asks how small the largest of some other terms,
its goals, can be. Multipliers bound that from below, and a family of settings from above.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import z3

from lowrank_audit.proofs.solver import simplex
from lowrank_audit.proofs.solver.orders import LOG_N, N, Scale, Term, Undecided, multiply

# In Z3's own units of work, so that an answer does not depend on the machine's speed.
EFFORT = 2_000_000


class Multipliers(NamedTuple):
    """∏ goalᵢ^weightᵢ = ∏ factⱼ^powerⱼ × rest, where `rest` is a function of n alone."""

    weights: tuple[Fraction, ...]
    powers: tuple[Fraction, ...]
    rest: Term


def contradiction(facts: Sequence[Term]) -> tuple[Fraction, ...] | None:
    """Powers of the facts whose product tends to 0, if there are any."""
    found = multipliers((), [fact**-1 for fact in facts])
    return found.weights if found and found.rest.trend > 0 else None


def multipliers(facts: Sequence[Term], goals: Sequence[Term]) -> Multipliers | None:
    """Those with the largest rest; None if the goals can be as small as one likes."""
    terms = [*goals, *(fact**-1 for fact in facts)]
    weights = dict.fromkeys(range(len(goals)), Fraction(1))

    def row(key: str | Scale) -> simplex.Row:
        return {index: term[key] for index, term in enumerate(terms) if key in term.powers}

    fewest = dict.fromkeys(range(len(terms)), Fraction(-1))
    aims = [weights, *map(row, _scales(terms)), fewest]
    if (best := simplex.maximise(list(map(row, _names(terms))), weights, aims)) is None:
        raise Undecided(
            "the givens contradict each other as typed, with every logarithm and difference"
            " positive; write ≲ or ≳ in one that holds only up to a constant"
        )
    found = tuple(best.get(index, Fraction(0)) for index in range(len(terms)))
    if not any(found[: len(goals)]):
        return None
    rest = multiply(term**power for term, power in zip(terms, found, strict=True) if power)
    _confirm(not rest.names and min(found) >= 0 and sum(found[: len(goals)]) == 1)
    return Multipliers(found[: len(goals)], found[len(goals) :], rest)


def family(facts: Sequence[Term]) -> dict[str, Term]:
    """Each name as a function of n, such that every fact is ≳ 1. There must be one.

    First look for the one with the smallest powers, in quarters or twelfths.
    """
    names, scales = _names(facts), _scales(facts)
    unknown = {
        (name, scale): f"x{i}_{j}" for i, name in enumerate(names) for j, scale in enumerate(scales)
    }
    levels = [
        [
            f"(+ {_number(fact[scale])}"
            f" {_sum([fact[name] for name in names], [unknown[name, scale] for name in names])})"
            for scale in scales
        ]
        for fact in facts
    ]
    unknowns, found = list(unknown.values()), None
    sizes = [f"size_{each}" for each in unknowns]
    for parts in (4, 12) if unknowns else ():
        rules = [_ahead(each) for each in levels]
        rules += [f"(and (>= size_{x} {x}) (>= size_{x} (- {x})))" for x in unknowns]
        rules += [f"(is_int (* {parts} {x}))" for x in unknowns + sizes]
        with suppress(Undecided):
            smallest = [_sum([Fraction(-1)] * len(sizes), sizes)]
            found = found or _solve(unknowns + sizes, rules, smallest)
    found = found or _solve(unknowns, [_ahead(each) for each in levels])
    _confirm(found is not None)
    powers = dict(zip(unknown, found or (), strict=False))
    members = {name: Term({scale: powers[name, scale] for scale in scales}) for name in names}
    _confirm(all(fact.along(members).trend >= 0 for fact in facts))
    return members


def _solve(
    unknowns: Sequence[str], rules: Sequence[str], aims: Sequence[str] = ()
) -> tuple[Fraction, ...] | None:
    """Values that meet the rules and make each aim in turn largest. The text is SMT-LIB."""
    context = z3.Context()  # in a shared one, the values would depend on earlier questions
    solver = z3.Optimize(ctx=context) if aims else z3.SimpleSolver(ctx=context)
    solver.set(rlimit=EFFORT)
    solver.from_string(
        "".join(f"(declare-const {each} Real)" for each in unknowns)
        + "".join(f"(assert {rule})" for rule in rules)
        + "".join(f"(maximize {aim})" for aim in aims)
    )
    outcome = solver.check()
    if outcome == z3.unsat:
        return None
    if outcome != z3.sat:
        raise Undecided("it is too large for the solver; split the step in two")
    model: Any = solver.model()
    values = {each.name(): Fraction(model[each].as_string()) for each in model.decls()}
    return tuple(values.get(each, Fraction(0)) for each in unknowns)


def _ahead(levels: Sequence[str]) -> str:
    """The first of these that is not 0, if there is one, is positive."""
    rule = "true"
    for level in reversed(levels):
        rule = f"(or (> {level} 0) (and (= {level} 0) {rule}))"
    return rule


def _sum(factors: Sequence[Fraction], unknowns: Sequence[str]) -> str:
    pairs = zip(factors, unknowns, strict=True)
    return f"(+ 0.0 0.0 {' '.join(f'(* {_number(c)} {x})' for c, x in pairs if c)})"


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


def _names(terms: Sequence[Term]) -> list[str]:
    return sorted({name for term in terms for name in term.names})


def _scales(terms: Sequence[Term]) -> list[Scale]:
    return sorted({N, LOG_N, *(scale for term in terms for scale in term.scales)}, reverse=True)


def _confirm(checked: bool) -> None:
    if not checked:
        raise Undecided("the solver's answer did not pass the exact check")
