"""Turn a proof step and its givens into the premises from which the solver tries to prove it.

`proofs.decide` calls this. The solver (`cases`) compares orders of size, that is, sizes up to a
constant factor. Their logarithms are linear in the exponents, so it can use linear programs.

The formulas pass through three forms: SymPy comparisons as they were typed; inequalities in which
each logarithm and exponential is a symbol (see `atoms`); and orders of size (see `orders`).

A *question* is a step to decide and its *givens*, the comparisons that it may assume. An *atom* is
the symbol that stands for one logarithm or exponential. `large` is the user's name for the variable
that grows, and `SIZE` is the solver's symbol for it. x ≳ y means x ≥ cy for some constant c > 0.

An `Inequality` says that a product of factors is at least 1, or at least some constant. An `Order`
is an order of size, written as a maximum of minima of `Term`s, which are products of powers. A
`Premise` says that an `Order` is ≳ 1. The last field given to an `Inequality` or a `Premise` here,
`needs`, has the indices of the givens that it comes from. A premise max(x, y) ≳ 1 splits the
question into the *cases* x ≳ 1 and y ≳ 1, each with its own linear program. A *derived fact* is a
premise that follows from the givens, but that their orders alone would not show.

The step p − q ≳ p cannot be proved from orders alone. It follows once the constant in q ≤ p/2 has
been used:

>>> parsed = ParsedQuestion(Formula("p - q >= p"), [Formula("q <= p / 2")], "n", [], [])
>>> def is_proved():
...     cases, _ = parsed.order_question().solve()
...     return all(case.proof for case in cases)
>>> is_proved()
False
>>> parsed.derive_more_facts()
True
>>> is_proved()
True
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from lowrank_audit.formula import Formula
from lowrank_audit.proofs import is_exact
from lowrank_audit.proofs.solver import Undecided, derived_facts
from lowrank_audit.proofs.solver.atoms import BUILT_IN, Atoms, needs_no_atoms
from lowrank_audit.proofs.solver.bounds import Bounds, Inequality
from lowrank_audit.proofs.solver.cases import OrderQuestion, Premise
from lowrank_audit.proofs.solver.constants import TOLERANCE
from lowrank_audit.proofs.solver.orders import (
    Order,
    OrderReader,
    is_difference,
    quotient,
    split_difference,
)
from lowrank_audit.proofs.solver.terms import SIZE, Term
from lowrank_audit.proofs.solver.witness import AT_LEAST, EQUAL, GREATER, Comparison

NUMBERS = {"pi": sympy.pi, "e": sympy.E}
MAX_ATOMS = 12
MAX_DERIVED_CASES = 16  # a derived fact is left out if it would raise the number of cases past this


class TypedGiven(NamedTuple):
    position: int  # its index among the givens; the two directions of an equation share one
    comparison: Comparison
    exact: bool  # True if it holds as written, and False if only up to a constant factor (≲ or ≳)


class ParsedQuestion:
    """A step and its givens in the solver's forms, with the facts derived from them so far.

    Attributes
    ----------
    numbers : the names, among "pi" and "e", that are read as the usual numbers, not as variables.
    names : the symbols of all other names, except the one that grows.
    constants : those of `names` that do not vary.
    step, givens : the comparisons as they were typed. An equation gives one in each direction.
    atom_free : whether it has no logarithm but log n and log log n, and no name in an exponent.
        The order of the step's larger side over its smaller, its *margin*, is then found exactly.
    defining_givens : the indices of the equations that were substituted into the other formulas.
    goals : the step's smaller side over its larger, in atoms; and for an equation the reverse too.
    bounds : the givens and the derived facts, with their constants.
    huge_power : a large exponent K. A linear program cannot say that exp(u) outgrows every power
        of u, so the derived facts say only that it outgrows the K-th power.
    """

    def __init__(
        self,
        step: Formula,
        givens: Sequence[Formula],
        large: str,
        constants: Collection[str],
        variables: Collection[str],
    ) -> None:
        formulas = [step, *givens]
        written = {name for formula in formulas for name in formula.names}
        # A name that stands alone on the left, as in e <= lam / 2, is surely meant as a variable.
        left_sides = [formula.sides[0].text for formula in formulas]
        declared = {large, *constants, *variables, *left_sides}
        self.numbers = sorted(name for name in NUMBERS if name in written and name not in declared)
        self.names = [_symbol(name) for name in sorted(written - {large, *self.numbers})]
        self.constants = [symbol for symbol in self.names if symbol.name in constants]

        replacements = {_symbol(name): NUMBERS[name] for name in self.numbers}
        replacements[_symbol(large)] = SIZE
        self.step = _comparisons(step, replacements)
        self.givens = [
            TypedGiven(position, comparison, is_exact(given))
            for position, given in enumerate(givens)
            for comparison in _comparisons(given, replacements)
        ]
        self.atom_free = all(needs_no_atoms(side) for side in self.typed_sides)
        self._definitions = {} if self.atom_free else self._find_definitions()
        self.defining_givens = frozenset(
            given.position
            for given in self.givens
            if given.comparison.signs == EQUAL and given.comparison.larger in self._definitions
        )

        self.reader = OrderReader()
        self.atoms = Atoms(self._is_at_most_one)
        self._inequalities: list[Inequality] = []
        self._read_givens()
        self.goals = [
            quotient(self.in_atoms(comparison.smaller), self.in_atoms(comparison.larger))
            for comparison in self.step
        ]

        self._step_order: Order = []
        for goal in self.goals:
            self._step_order += self.reader.order_of_product(goal)
        self._premises = [
            Premise(self.reader.order_of_product(inequality.factors), inequality.needs)
            for inequality in self._inequalities
        ]
        self._check_atoms()
        self._add_premises_for_differences()

        self.bounds = Bounds(self._inequalities)
        self.huge_power = derived_facts.choose_huge_power(self._all_terms())
        self._derived: list[Premise] = []
        if not self.atom_free:
            self._record_exponentials_of_sums()
            self._add_derived(
                derived_facts.about_each_atom(self.atoms, self._differences, self.huge_power)
            )

    @property
    def typed_sides(self) -> list[Any]:
        """Both sides of the step and of every given."""
        sides = []
        for comparison in [*self.step, *(given.comparison for given in self.givens)]:
            sides += [comparison.larger, comparison.smaller]
        return sides

    def in_atoms(self, typed: Any) -> Any:
        """Rewrite an expression with the definitions put in, and atoms in place of log and exp."""
        return self.atoms.substitute(typed.xreplace(self._definitions))

    def order_question(self) -> OrderQuestion:
        """The step and the premises, with the derived facts that keep the number of cases low.

        The facts are tried from the newest to the oldest, against `MAX_DERIVED_CASES`.
        """
        question = OrderQuestion(self._step_order, self._premises)
        for premise in reversed(self._derived):
            extended = OrderQuestion(self._step_order, [*question.premises, premise])
            if extended.case_count <= max(question.case_count, MAX_DERIVED_CASES):
                question = extended
        return question

    def derive_more_facts(self) -> bool:
        """Derive one more round of facts. Return True if any is new."""
        count_before = len(self._derived)
        self._add_derived(derived_facts.about_differences(self._differences, self.bounds))
        if not self.atom_free:
            self._add_derived(derived_facts.between_atoms(self.atoms, self.bounds, self.huge_power))
        return len(self._derived) > count_before

    @property
    def _differences(self) -> list[Any]:
        return list(self.reader.differences.values())

    def _find_definitions(self) -> dict[Any, Any]:
        """Map each name that an exact equation defines to its value.

        The value is then substituted, so that a power or logarithm of the name can be simplified.
        """
        definitions: dict[Any, Any] = {}
        for given in self.givens:
            name, value, signs = given.comparison
            if not given.exact or signs != EQUAL:
                continue
            if name not in self.names or name in self.constants or name in definitions:
                continue
            value = value.xreplace(definitions)
            if not value.has(name):
                definitions = {key: old.xreplace({name: value}) for key, old in definitions.items()}
                definitions[name] = value
        return definitions

    def _is_at_most_one(self, expr: Any) -> bool:
        """Whether expr ≤ 1 follows from the givens that have been read so far."""
        return Bounds(self._inequalities).upper_bound([(expr, 1)]).value <= 1 + TOLERANCE

    def _read_givens(self) -> None:
        for constant in self.constants:  # A constant C is described by C ≳ 1 and 1/C ≳ 1.
            self._inequalities += [Inequality([(constant, sign)], exact=False) for sign in (1, -1)]

        def needs_atoms(given: TypedGiven) -> bool:
            return not needs_no_atoms(given.comparison.larger + given.comparison.smaller)

        # Givens that need no atoms are read first, since they may tell the sign of a logarithm.
        for position, comparison, exact in sorted(self.givens, key=needs_atoms):
            larger = self.in_atoms(comparison.larger)
            smaller = self.in_atoms(comparison.smaller)
            if comparison.smaller == 0:
                # The solver takes every quantity to be positive, so "larger > 0" adds no premise.
                # Reading its order raises `Undecided` if it is a number that is not positive.
                self.reader.order(larger)
            else:
                needs = frozenset([position])
                self._inequalities.append(Inequality(quotient(larger, smaller), exact, needs))

    def _check_atoms(self) -> None:
        if len(self.atoms.exp_of) - len(BUILT_IN) > MAX_ATOMS:
            raise Undecided(f"it has over {MAX_ATOMS} logarithms and exponentials; name some")
        # `exp_of` maps each u to exp(u), in atoms. Finding their orders makes `self.reader` record
        # any difference inside an atom, as in log(p − q), so that it gets premises too.
        for u, exp_u in self.atoms.exp_of.items():
            self.reader.order_of_product([(u, 1), (exp_u, 1)])

    def _add_premises_for_differences(self) -> None:
        """For each difference d = a − b > 0, assume that a and b + d are of the same order.

        That is all that orders of size can say of a difference.
        """
        done: set[str] = set()
        # Reading a and b may reveal further differences inside them.
        while waiting := [name for name in self.reader.differences if name not in done]:
            for name in waiting:
                a, b = split_difference(self.reader.differences[name])
                for sign in (1, -1):
                    order = self.reader.order_of_product([(a, sign), (b + _symbol(name), -sign)])
                    self._premises.append(Premise(order))
                done.add(name)

    def _all_terms(self) -> Iterator[Term]:
        for order in [self._step_order, *(premise.order for premise in self._premises)]:
            for terms in order:
                yield from terms

    def _record_exponentials_of_sums(self) -> None:
        """For each sum a + b in the question, let the atoms know exp(a + b) = exp(a) exp(b)."""
        sums = set()
        for factors in [*self.goals, *(inequality.factors for inequality in self._inequalities)]:
            for expr, _ in factors:
                sums |= expr.atoms(sympy.Add)
        for total in sympy.ordered(sums):
            if not is_difference(total):
                self.atoms.add_sum(total)

    def _add_derived(self, facts: Iterable[Inequality]) -> None:
        for fact in facts:
            self.bounds.add(fact)
            order = self.reader.order_of_product(fact.factors)
            if all(order != premise.order for premise in self._derived):
                self._derived.append(Premise(order, fact.needs, derived=True))


def _symbol(name: str) -> Any:
    return sympy.Symbol(name, positive=True)


def _comparisons(formula: Formula, replacements: dict[Any, Any]) -> list[Comparison]:
    """Convert a formula to SymPy, larger side first. An equation gives both directions."""
    where = tuple(formula.where.items())
    left, right = (_to_sympy(side.text, where).xreplace(replacements) for side in formula.sides)
    if formula.relation == "==":
        return [Comparison(left, right, EQUAL), Comparison(right, left, EQUAL)]
    signs = AT_LEAST if formula.relation in (">=", "<=") else GREATER
    if formula.relation in (">=", ">"):
        return [Comparison(left, right, signs)]
    return [Comparison(right, left, signs)]


@lru_cache(maxsize=1024)
def _to_sympy(text: str, where: tuple[Any, ...]) -> Any:
    """This is cached because the steps of one proof share most of their givens."""
    return Formula(text, dict(where)).written_out
