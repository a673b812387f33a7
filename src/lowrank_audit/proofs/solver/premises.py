"""From the formulas of a question to all that the linear programs may assume."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

import sympy

from lowrank_audit.formula import Formula
from lowrank_audit.proofs import is_exact
from lowrank_audit.proofs.solver import derived_facts
from lowrank_audit.proofs.solver.atoms import BUILT_IN, Atoms, is_plain
from lowrank_audit.proofs.solver.bounds import Bounds, Known
from lowrank_audit.proofs.solver.cases import Premise, Question
from lowrank_audit.proofs.solver.orders import SIZE, TOLERANCE, Reader, Undecided, parts
from lowrank_audit.proofs.solver.witness import Comparison

NUMBERS = {"pi": sympy.pi, "e": sympy.E}
FEW_CASES = 16  # a derived fact that would make more is left out
MAX_ATOMS = 12


class Reading:
    """`step` and `givens` are as typed. `goals` and `known` have names for log and exp."""

    def __init__(
        self,
        step: Formula,
        givens: Sequence[Formula],
        large: str,
        constants: Collection[str],
        variables: Collection[str],
    ) -> None:
        alone = (each.sides[0].text for each in (step, *givens))  # e <= lam / 2 is about a name
        declared = {large, *constants, *variables, *alone}
        written = {name for each in (step, *givens) for name in each.names}
        self.numbers = sorted(written & set(NUMBERS) - declared)
        put = {_symbol(name): NUMBERS[name] for name in self.numbers} | {_symbol(large): SIZE}
        self.names = [_symbol(name) for name in sorted(written - {large, *self.numbers})]
        self.constants = [name for name in self.names if name.name in constants]
        self.step = _sides(step, put)
        self.givens = [(i, each) for i, given in enumerate(givens) for each in _sides(given, put)]
        exact = {i for i, given in enumerate(givens) if is_exact(given)}

        self.reader, self.known = Reader(), []
        self.known += [Known([(name, way)], False) for name in self.constants for way in (1, -1)]
        self.atoms = Atoms(lambda of: Bounds(self.known).ceiling((of, 1)).value <= 1 + TOLERANCE)
        self.plain = all(is_plain(side) for side in self.typed)
        self._defined = {} if self.plain else self._definitions(exact)
        self.defining = frozenset(
            i for i, each in self.givens if each.large in self._defined and each.signs == (0,)
        )

        # The plain givens come first, since they may tell the sign of a logarithm.
        for i, (more, less, _) in sorted(
            self.givens, key=lambda g: not is_plain(g[1][0] + g[1][1])
        ):
            factors = [(self.named(more), 1), (self.named(less), -1)]
            if less == 0:
                self.reader.order(factors[0][0])  # it is positive, as everything is
            else:
                self.known.append(Known(factors, i in exact, frozenset([i])))
        self.goals = [
            [(self.named(less), 1), (self.named(more), -1)] for more, less, _ in self.step
        ]
        self.order = [terms for goal in self.goals for terms in self.reader.product(goal)]
        self.premises = [Premise(self.reader.product(k.factors), k.needs) for k in self.known]
        self._derived: list[Premise] = []
        self._complete()

    @property
    def typed(self) -> list[Any]:
        return [
            side for each in (*self.step, *(each for _, each in self.givens)) for side in each[:2]
        ]

    def named(self, typed: Any) -> Any:
        return self.atoms.named(typed.xreplace(self._defined))

    def _definitions(self, exact: set[int]) -> dict[Any, Any]:
        """The names that an equation defines, so that a power or logarithm of one can be read."""
        defined: dict[Any, Any] = {}
        for i, (name, value, signs) in self.givens:
            free = name in self.names and name not in (*self.constants, *defined)
            if i in exact and signs == (0,) and free and not value.xreplace(defined).has(name):
                value = value.xreplace(defined)
                defined = {key: each.xreplace({name: value}) for key, each in defined.items()}
                defined[name] = value
        return defined

    def _complete(self) -> None:
        if len(self.atoms.exp_of) - len(BUILT_IN) > MAX_ATOMS:
            raise Undecided(f"it has over {MAX_ATOMS} logarithms and exponentials; name some")
        for pair in self.atoms.exp_of.items():
            self.reader.product((each, 1) for each in pair)
        done: set[str] = set()
        while waiting := [name for name in self.reader.differences if name not in done]:
            for name in waiting:  # all that orders can say of d = a − b > 0 is that a ≍ b + d
                more, less = parts(self.reader.differences[name])
                for way in (1, -1):
                    order = self.reader.product([(more, way), (less + _symbol(name), -way)])
                    self.premises.append(Premise(order))
                done.add(name)
        self.bounds = Bounds(self.known)
        orders = (self.order, *(each.order for each in self.premises))
        self.steep = derived_facts.every_power(
            term for order in orders for row in order for term in row
        )
        if not self.plain:
            sides = [
                side for each in (*self.goals, *(k.factors for k in self.known)) for side, _ in each
            ]
            for total in sympy.ordered(set().union(*(side.atoms(sympy.Add) for side in sides))):
                if parts(total)[1] == 0:
                    self.atoms.add_sum(total)
            self._learn(
                derived_facts.of_each(
                    self.atoms, list(self.reader.differences.values()), self.steep
                )
            )

    def question(self) -> Question:
        question = Question(self.order, self.premises)
        for each in reversed(self._derived):
            wider = Question(self.order, [*question.premises, each])
            question = wider if wider.size <= max(question.size, FEW_CASES) else question
        return question

    def deepen(self) -> bool:
        """Derive one more round of facts, and say whether any is new."""
        before = len(self._derived)
        self._learn(
            derived_facts.of_differences(list(self.reader.differences.values()), self.bounds)
        )
        if not self.plain:
            self._learn(derived_facts.between(self.atoms, self.bounds, self.steep))
        return len(self._derived) > before

    def _learn(self, facts: Iterable[Known]) -> None:
        for fact in facts:
            self.bounds.add(fact)
            order = self.reader.product(fact.factors)
            if all(order != each.order for each in self._derived):
                self._derived.append(Premise(order, fact.needs, derived=True))


def _symbol(name: str) -> Any:
    return sympy.Symbol(name, positive=True)


def _sides(formula: Formula, put: dict[Any, Any]) -> list[Comparison]:
    """For == both ways round."""
    where = tuple(formula.where.items())
    left, right = (_written_out(side.text, where).xreplace(put) for side in formula.sides)
    if formula.relation == "==":
        return [Comparison(left, right, (0,)), Comparison(right, left, (0,))]
    signs = (0, 1) if formula.relation.endswith("=") else (1,)
    return [Comparison(*((right, left) if formula.relation[0] == "<" else (left, right)), signs)]


@lru_cache(maxsize=1024)
def _written_out(text: str, where: tuple[Any, ...]) -> Any:
    return Formula(text, dict(where)).written_out
