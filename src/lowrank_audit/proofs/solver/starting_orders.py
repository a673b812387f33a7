"""Finds an order of size for each name, as a function of n, such that some terms are all ≳ 1.

refutation.py starts its search for a witness from these orders. A *scale* is a function of n, such
as n or log n, and an *order* is a product of powers of scales. The unknowns are the power of each
scale in each name's order. The SMT solver Z3 finds them, from constraints in SMT-LIB text.

A *name* is one of the user's variables, such as p. A `Term` is a product of powers of names and
scales, and it is ≳ 1 if it stays above a positive constant as n grows. A *fact* is a term that is
required to be ≳ 1. A *family* gives each name as a function of n, and a *witness* is a family that
is a counterexample to a step of a proof.

If p·n/log n ≳ 1 and 1/(p·√n) ≳ 1, the choice with the smallest powers is p = 1/√n:

>>> from lowrank_audit.proofs.solver.terms import LOG_N, N
>>> facts = [Term({"p": 1, N: 1, LOG_N: -1}), Term({"p": -1, N: Fraction(-1, 2)})]
>>> find_orders(facts) == {"p": Term({N: Fraction(-1, 2)})}
True
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import z3

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.linear_programs import confirm
from lowrank_audit.proofs.solver.terms import Term, names_in, scales_in

# The limit is in Z3's own units of work, so that an answer does not depend on the machine's speed.
EFFORT = 2_000_000
# A family is easier to read if its powers are quarters, or failing that twelfths.
PREFERRED_DENOMINATORS = (4, 12)

Solution = dict[str, Fraction]  # the value of each unknown


def find_orders(facts: Sequence[Term]) -> dict[str, Term]:
    """Each name's order, as a function of n. The facts must not contradict each other."""
    names = names_in(facts)
    scales = scales_in(facts)
    unknown_for = {
        (name, scale): f"x{i}_{j}" for i, name in enumerate(names) for j, scale in enumerate(scales)
    }

    def constraint(fact: Term) -> str:
        """Return the SMT-LIB constraint that this fact is ≳ 1.

        With each name replaced by its order, the fact is a product of powers of scales. It is ≳ 1
        if the fastest-growing scale with a non-zero power has a positive one, or if all the powers
        are 0. `scales` is sorted from the fastest-growing to the slowest.
        """
        coefficients = [fact[name] for name in names]
        powers = []
        for scale in scales:
            from_names = _dot(coefficients, [unknown_for[name, scale] for name in names])
            powers.append(f"(+ {_number(fact[scale])} {from_names})")
        return _first_nonzero_is_positive(powers)

    solution = _simplest_solution(list(unknown_for.values()), [constraint(fact) for fact in facts])
    # `confirm` raises `Undecided` if its argument is false.
    confirm(solution is not None)
    assert solution is not None
    orders = {}
    for name in names:
        orders[name] = Term({scale: solution[unknown_for[name, scale]] for scale in scales})
    # Check Z3's answer exactly: with these orders put in, no fact may tend to 0.
    confirm(all(fact.along(orders).trend >= 0 for fact in facts))
    return orders


def _simplest_solution(unknowns: list[str], constraints: list[str]) -> Solution | None:
    if unknowns:
        for denominator in PREFERRED_DENOMINATORS:
            with suppress(Undecided):
                if solution := _smallest_solution(unknowns, constraints, denominator):
                    return solution
    return _solve(unknowns, constraints)


def _smallest_solution(
    unknowns: list[str], constraints: list[str], denominator: int
) -> Solution | None:
    """Minimise the sum of the absolute values, among fractions with this denominator."""
    sizes = [f"size_{x}" for x in unknowns]
    size_bounds = [f"(and (>= size_{x} {x}) (>= size_{x} (- {x})))" for x in unknowns]
    on_grid = [f"(is_int (* {denominator} {x}))" for x in unknowns + sizes]
    minus_total_size = _dot([Fraction(-1)] * len(sizes), sizes)
    return _solve(unknowns + sizes, constraints + size_bounds + on_grid, minus_total_size)


def _solve(
    unknowns: Sequence[str], constraints: Sequence[str], maximise: str = ""
) -> Solution | None:
    context = z3.Context()  # In a shared context, the values would depend on earlier questions.
    commands = [f"(declare-const {x} Real)" for x in unknowns]
    commands += [f"(assert {constraint})" for constraint in constraints]
    if maximise:
        solver = z3.Optimize(ctx=context)
        commands.append(f"(maximize {maximise})")
    else:
        solver = z3.SimpleSolver(ctx=context)
    solver.set(rlimit=EFFORT)
    solver.from_string("".join(commands))
    outcome = solver.check()
    if outcome == z3.unsat:
        return None
    if outcome != z3.sat:
        raise Undecided("it is too large for the solver; split the step in two")
    model: Any = solver.model()
    values = {unknown.name(): Fraction(model[unknown].as_string()) for unknown in model.decls()}
    return {x: values.get(x, Fraction(0)) for x in unknowns}


def _first_nonzero_is_positive(values: Sequence[str]) -> str:
    """Return the constraint that the first non-zero value is positive, or that all are 0."""
    constraint = "true"
    for value in reversed(values):
        constraint = f"(or (> {value} 0) (and (= {value} 0) {constraint}))"
    return constraint


def _dot(coefficients: Sequence[Fraction], unknowns: Sequence[str]) -> str:
    products = [f"(* {_number(c)} {x})" for c, x in zip(coefficients, unknowns, strict=True) if c]
    return f"(+ 0.0 0.0 {' '.join(products)})"  # A sum in SMT-LIB needs at least two terms.


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"
