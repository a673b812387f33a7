"""Decides the steps of a paper's proofs together, so that a gap between two lemmas shows.

A step may assume the hypotheses of the statement that it helps to prove, its own givens, and what
it cites. To cite a lemma it must first meet the lemma's hypotheses, so each of those becomes an
extra step. Only if they all hold does it get the lemma's conclusions. step_table.py runs the
`Composer`, and makes a row of each `Decision`.

A *given* is a comparison that a step may assume. A *repair* is a step of our own that mends a
faulty step or claim, and it may *restate* a statement's hypotheses or conclusions. *As printed*
means without any repair. A step is *reconstructed* if we had to guess its formula.

The `Graph` holds the paper's statements (its theorems and lemmas) and which uses which. Of a
step's fields, `within` is the statement whose proof it is in, and `large` is the variable that
tends to infinity. `where` defines names as formulas. An `exact` step must hold as written, and not
only up to a constant factor. A step without an `inequality` is *unreadable*, unless it has
`shows`, which picks one of its statement's conclusions by the left side.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.proofs import Statement, Step, is_exact, left_side, up_to_a_constant
from lowrank_audit.proofs.decide import Answer, decide
from lowrank_audit.proofs.graph import Graph
from lowrank_audit.proofs.solver import Undecided

MEETS = ".meets-"  # in an extra step's id, between the citing step and the cited statement


class Given(NamedTuple):
    formula: Formula
    origin: str = ""  # the statement or step that it is taken from, if it is cited


@dataclass(frozen=True)
class Decision:
    """A step, what it was allowed to assume, and the solver's answer."""

    step: Step  # with `inequality` filled in, even if it was declared by `shows`
    givens: Sequence[Given] = ()
    answer: Answer | None = None
    reason: str = ""  # why there is no answer, for a step that does have an inequality
    hypothesis_of: str = ""  # for an extra step, the statement whose hypothesis it is
    unmet: Sequence[str] = ()  # the cited statements whose conclusions it does not get

    @property
    def verdict(self) -> str:
        if self.answer:
            return "holds" if self.answer.holds else "fails"
        return "undecided" if self.reason else "unreadable"

    @property
    def identity(self) -> Hashable:
        """Two extra steps of a proof count as one if they have the same comparison and verdict."""
        if self.hypothesis_of:
            return self.step.within, comparison_key(self.step.formula), self.verdict
        return self.step.id


def comparison_key(formula: Formula) -> Hashable:
    """A key that is equal for two ways to type the same comparison."""
    where = formula.where
    definitions = tuple((name, where[name]) for name in formula.tree.names if name in where)
    return formula.tree, is_exact(formula), definitions


class Composer:
    """Decides one paper's steps, as printed or with every repair in place.

    `variables` are the paper's parameters. The solver treats them as varying, even if one has a
    name such as e or C, which would otherwise be read as a number or a constant.
    """

    def __init__(self, graph: Graph, steps: Sequence[Step], variables: Collection[str]) -> None:
        self.graph = graph
        self.variables = variables
        self.steps = [replace(step, within=graph.id_of(step.within)) for step in steps]
        # Most questions are the same before and after the repairs, so the answers are cached.
        self._answers: dict[Hashable, Answer | Undecided] = {}

    def decide_as_printed(self) -> list[Decision]:
        statements = {statement.id: statement for statement in self.graph.statements}
        return self._decide_all(statements, [step for step in self.steps if not step.repairs])

    def decide_with_repairs(self) -> list[Decision]:
        statements = {statement.id: statement for statement in self.graph.statements}
        for step in self.steps:
            for name, comparisons in step.restates.items():
                restated = self.graph.id_of(name)
                statements[restated] = _restate(statements[restated], comparisons, step)
        return self._decide_all(statements, self.steps)

    def _decide_all(self, statements: dict[str, Statement], steps: list[Step]) -> list[Decision]:
        steps = [_fill_in(step, statements.get(step.within)) for step in steps]
        citable = _citable_steps(steps)
        decisions: list[Decision] = []
        for step in steps:
            hypotheses, decision = self._decide_with_citations(step, statements, citable)
            decisions += [*hypotheses, decision]
        for step in self._implicit_citations(statements, steps):
            hypotheses, _ = self._decide_with_citations(step, statements, citable)
            decisions += hypotheses
        distinct: dict[Hashable, Decision] = {}
        for decision in decisions:
            distinct.setdefault(decision.identity, decision)
        return list(distinct.values())

    def _implicit_citations(
        self, statements: dict[str, Statement], steps: list[Step]
    ) -> Iterator[Step]:
        """Yield empty steps that cite whatever a statement uses and none of its steps cites.

        In this way the hypotheses of everything that is used get checked.
        """
        for statement in statements.values():
            proof = [step for step in steps if step.within == statement.id]
            cited = self.graph.ids_of(name for step in proof for name in step.cites)
            uncited = [name for name in self.graph.ids_of(statement.uses) if name not in cited]
            if not any(statements[name].hypotheses for name in uncited):
                continue
            citation = Step(
                id=f"{self.graph.paper}.step.{statement.id}",
                within=statement.id,
                place=f"proof of {statement.title}",
                cites=uncited,
            )
            if steps:  # Take what grows and what is constant from a declared step.
                model = proof[0] if proof else steps[0]
                citation = replace(
                    citation,
                    large=model.large,
                    constants=model.constants,
                    variables=model.variables,
                )
            yield citation

    def _decide_with_citations(
        self, step: Step, statements: dict[str, Statement], citable: dict[str, Step]
    ) -> tuple[list[Decision], Decision]:
        """Return a decision for each hypothesis that the step must meet, and one for the step."""
        assumed = statements[step.within].hypothesis_formulas if step.within in statements else []
        givens = [Given(formula) for formula in [*assumed, *step.given_formulas]]
        hypotheses = []
        unmet: dict[str, Decision] = {}  # for a cited statement, a hypothesis that is not met
        for name in step.cites:
            if name in citable:
                earlier = citable[name]
                # A step that rests on a reconstructed one counts as reconstructed too.
                if earlier.source == "reconstructed" and step.inequality:
                    step = replace(step, source="reconstructed")
                givens += _results_of(earlier)
                continue
            statement = statements[self.graph.id_of(name)]
            already_given = {comparison_key(given.formula) for given in givens}
            for number, hypothesis in enumerate(statement.hypothesis_formulas, 1):
                if comparison_key(hypothesis) in already_given:
                    continue
                decision = self._decide(_hypothesis_step(step, statement, number), givens, unmet)
                hypotheses.append(replace(decision, hypothesis_of=statement.id))
                if decision.verdict != "holds":
                    unmet[statement.id] = decision
            if statement.id not in unmet:
                givens += [Given(result, statement.id) for result in statement.conclusion_formulas]
        if not step.inequality:
            return hypotheses, Decision(step)
        return hypotheses, self._decide(step, givens, unmet)

    def _decide(self, step: Step, givens: list[Given], unmet: dict[str, Decision]) -> Decision:
        givens = _relevant_givens(step, givens)
        answer = self._ask_solver(step, [given.formula for given in givens])
        decision = Decision(step, tuple(givens), unmet=tuple(unmet))
        if isinstance(answer, Answer) and answer.holds:
            return replace(decision, answer=answer)
        # The step was not shown to hold. If a cited statement's conclusions were withheld because
        # one of its hypotheses is undecided, the step may yet be true, so it is undecided too.
        for name, hypothesis in unmet.items():
            if hypothesis.verdict == "undecided":
                reason = f"it cites {name}, and whether it meets the hypotheses is not decided"
                return replace(decision, reason=reason)
        if isinstance(answer, Undecided):
            return replace(decision, reason=str(answer))
        return replace(decision, answer=answer)

    def _ask_solver(self, step: Step, givens: list[Formula]) -> Answer | Undecided:
        options: dict[str, Any] = {
            "little_o": step.little_o,
            "exact": step.exact,
            "large": step.large,
            "constants": tuple(step.constants),
            "variables": (*step.variables, *self.variables),
        }
        key = (comparison_key(step.formula), *map(comparison_key, givens), *options.values())
        if key not in self._answers:
            try:
                self._answers[key] = decide(step.formula, givens, **options)
            except Undecided as refusal:
                self._answers[key] = refusal
        return self._answers[key]


def _citable_steps(steps: list[Step]) -> dict[str, Step]:
    """Map each step's id to the step whose result one gets by citing it.

    That is the step itself, unless it has repairs in the same proof. Then it is the first of those.
    """
    citable = {step.id: step for step in steps}
    for step in reversed(steps):
        repaired = citable.get(step.repairs)
        if step.inequality and repaired and repaired.within == step.within:
            citable[step.repairs] = step
    return citable


def _results_of(step: Step) -> list[Given]:
    """What a later step may assume by citing this one.

    It gets the comparison with its constant only if this step was checked with that constant.
    """
    formulas = [step.formula] if step.exact else up_to_a_constant(step.formula)
    return [Given(formula, step.id) for formula in formulas]


def _relevant_givens(step: Step, givens: list[Given]) -> list[Given]:
    """Drop each given whose left side is a variable that occurs in no other place.

    That variable can always be chosen to satisfy the given, which thus says nothing about the step.
    Dropping one given can isolate another variable, so this repeats.
    """
    while True:
        occurrences = Counter[str]()
        for formula in [step.formula, *(given.formula for given in givens)]:
            for side in formula.sides:
                occurrences.update(side.names)
        isolated = {name for name, count in occurrences.items() if count == 1}
        isolated -= {step.large, *step.constants}
        kept = [given for given in givens if left_side(given.formula).name not in isolated]
        if len(kept) == len(givens):
            return givens
        givens = kept


def _hypothesis_step(citing: Step, statement: Statement, number: int) -> Step:
    """Make the extra step that checks one hypothesis of a cited statement, counting from 1."""
    hypothesis = statement.hypothesis_formulas[number - 1]
    return replace(
        citing,
        id=f"{citing.id}{MEETS}{statement.id}.{number}",
        says=f"A hypothesis of {statement.title} is met.",
        inequality=hypothesis.text,
        where=hypothesis.where,
        exact=is_exact(hypothesis),
        source="reconstructed" if citing.source == "reconstructed" else "derived",
        given=(),
        cites=(),
        little_o=False,
        restates={},
        repeats_condition=False,
        note="",
    )


def _fill_in(step: Step, statement: Statement | None) -> Step:
    """Give a step its statement's definitions, and write out the conclusion that it `shows`."""
    where = {**statement.where, **step.where} if statement else step.where
    if not step.shows:
        return replace(step, where=where)
    conclusions = statement.conclusion_formulas if statement else []
    for conclusion in conclusions:
        if left_side(conclusion) == Formula(step.shows).tree:
            return replace(
                step,
                shows="",
                inequality=conclusion.text,
                exact=is_exact(conclusion),
                where={**where, **conclusion.where},
            )
    raise InputError(
        f"the step {step.id} shows {step.shows}, of which {step.within} concludes nothing"
    )


def _restate(statement: Statement, comparisons: Sequence[str], repair: Step) -> Statement:
    """Put each of the comparisons in place of the hypothesis or conclusion with its left side."""
    hypotheses = list(statement.hypotheses)
    conclusions = list(statement.conclusions)
    formulas = [*statement.hypothesis_formulas, *statement.conclusion_formulas]
    left_sides = [left_side(formula) for formula in formulas]
    for text in comparisons:
        side = left_side(Formula(text))
        if left_sides.count(side) != 1:
            raise InputError(
                f"the step {repair.id} restates {text!r}, but {statement.id} has"
                f" {left_sides.count(side)} comparisons with that left side"
            )
        index = left_sides.index(side)
        if index < len(hypotheses):
            hypotheses[index] = text
        else:
            conclusions[index - len(hypotheses)] = text
    return replace(statement, hypotheses=hypotheses, conclusions=conclusions)
