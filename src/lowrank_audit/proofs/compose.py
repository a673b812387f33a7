"""Steps with what they may assume: a cited statement's conclusions, once its hypotheses are met."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.proofs import Statement, Step, is_exact, loosened
from lowrank_audit.proofs.decide import Answer, decide
from lowrank_audit.proofs.graph import Graph
from lowrank_audit.proofs.solver.orders import Undecided


class Given(NamedTuple):
    formula: Formula
    origin: str = ""  # the statement or step that it is taken from, if it is cited


@dataclass(frozen=True)
class Composed:
    """`step` has its comparison written out, whether it was declared or `shows` it."""

    step: Step
    givens: Sequence[Given] = ()
    answer: Answer | None = None
    reason: str = ""  # why a step that can be read has no answer
    hypothesis_of: str = ""  # for a step that only meets a cited statement's hypothesis
    unmet: Sequence[str] = ()  # the cited statements whose conclusions it does not get

    @property
    def verdict(self) -> str:
        if self.answer:
            return "holds" if self.answer.holds else "fails"
        return "undecided" if self.reason else "unreadable"


def key(formula: Formula) -> tuple[Any, ...]:
    """The same for two ways to type one comparison."""
    used = {name: formula.where[name] for name in formula.tree.names if name in formula.where}
    return formula.tree, is_exact(formula), tuple(used.items())


class Composer:
    """Decides one paper's steps, as printed or with every repair in place."""

    def __init__(self, graph: Graph, steps: Sequence[Step], variables: Collection[str]) -> None:
        self.graph, self.variables = graph, variables
        self.steps = [replace(each, within=graph.id_of(each.within)) for each in steps]
        self._answers: dict[Any, Answer | str] = {}

    def as_printed(self) -> list[Composed]:
        statements = {each.id: each for each in self.graph.statements}
        return self._all(statements, [each for each in self.steps if not each.repairs])

    def repaired(self) -> list[Composed]:
        statements = {each.id: each for each in self.graph.statements}
        for step in self.steps:
            for name, comparisons in step.restates.items():
                name = self.graph.id_of(name)
                statements[name] = _restated(statements[name], comparisons, step)
        return self._all(statements, self.steps)

    def _all(self, statements: dict[str, Statement], steps: list[Step]) -> list[Composed]:
        written = {each.id: _written_out(each, statements.get(each.within)) for each in steps}
        cited = dict(written)
        for step in reversed(written.values()):  # a repair stands in for the step that it mends
            if step.inequality and step.within == getattr(cited.get(step.repairs), "within", ""):
                cited[step.repairs] = step
        found, met = [], set()
        for step, declared in (
            *((each, True) for each in written.values()),
            *((each, False) for each in self._uses(statements, steps)),
        ):
            *hypotheses, own = self._compose(step, statements, cited)
            for each in hypotheses:
                if (seen := (step.within, key(each.step.formula), each.verdict)) not in met:
                    met.add(seen)
                    found.append(each)
            found += [own] * declared
        return found

    def _uses(self, statements: dict[str, Statement], steps: list[Step]) -> Iterator[Step]:
        """For each statement, a step that cites whatever it uses and no declared step cites."""
        for each in statements.values():
            own = [step for step in steps if step.within == each.id]
            done = self.graph.known(name for step in own for name in step.cites)
            rest = [name for name in self.graph.known(each.uses) if name not in done]
            if any(statements[name].hypotheses for name in rest):
                declared = ("large", "constants", "variables")
                like = {
                    name: getattr(step, name) for step in (own or steps)[:1] for name in declared
                }
                id, place = f"{self.graph.paper}.step.{each.id}", f"proof of {each.title}"
                yield Step(id=id, within=each.id, place=place, cites=rest, **like)

    def _compose(
        self, step: Step, statements: dict[str, Statement], steps: dict[str, Step]
    ) -> Iterator[Composed]:
        """A step for each hypothesis that it has to meet, and then the step itself."""
        own = statements[step.within].assumes if step.within in statements else []
        givens = [Given(each) for each in (*own, *step.assumptions)]
        unmet: dict[str, Composed] = {}
        for name in step.cites:
            if earlier := steps.get(name):
                if earlier.source == "reconstructed" and step.inequality:
                    step = replace(step, source="reconstructed")
                results = [earlier.formula] if earlier.exact else loosened(earlier.formula)
                givens += [Given(each, earlier.id) for each in results]
                continue
            statement = statements[self.graph.id_of(name)]
            for number, hypothesis in enumerate(statement.assumes, 1):
                if key(hypothesis) not in [key(each.formula) for each in givens]:
                    meeting = self._decide(_meeting(step, statement, number), givens, unmet)
                    yield replace(meeting, hypothesis_of=statement.id)
                    if meeting.verdict != "holds":
                        unmet[statement.id] = meeting
            if statement.id not in unmet:
                givens += [Given(each, statement.id) for each in statement.concludes]
        yield self._decide(step, givens, unmet) if step.inequality else Composed(step)

    def _decide(self, step: Step, givens: list[Given], unmet: dict[str, Composed]) -> Composed:
        givens = _bearing_on(step, givens)
        formulas = [each.formula for each in givens]
        options: dict[str, Any] = {
            "little_o": step.little_o,
            "exact": step.exact,
            "large": step.large,
            "constants": tuple(step.constants),
            "variables": (*step.variables, *self.variables),
        }
        asked = (*map(key, (step.formula, *formulas)), *options.values())
        if asked not in self._answers:
            try:
                self._answers[asked] = decide(step.formula, formulas, **options)
            except Undecided as reason:
                self._answers[asked] = str(reason)
        answer = self._answers[asked]
        open_ = [name for name, each in unmet.items() if each.verdict == "undecided"]
        if open_ and not (isinstance(answer, Answer) and answer.holds):
            answer = f"it cites {open_[0]}, and whether it meets the hypotheses is not decided"
        found = Composed(step, tuple(givens), unmet=tuple(unmet))
        if isinstance(answer, str):
            return replace(found, reason=answer)
        return replace(found, answer=answer)


def _bearing_on(step: Step, givens: list[Given]) -> list[Given]:
    """Without each bound on a name that nothing else holds, which can always be met."""
    while True:
        counts = Counter(
            name
            for formula in (step.formula, *(each.formula for each in givens))
            for side in formula.sides
            for name in side.names
        )
        spare = {name for name in counts if counts[name] == 1} - {step.large, *step.constants}
        kept = [each for each in givens if left_side(each.formula).name not in spare]
        if len(kept) == len(givens):
            return givens
        givens = kept


def _meeting(step: Step, statement: Statement, number: int) -> Step:
    hypothesis = statement.assumes[number - 1]
    return replace(
        step,
        id=f"{step.id}.meets-{statement.id}.{number}",
        says=f"A hypothesis of {statement.title} is met.",
        inequality=hypothesis.text,
        where=hypothesis.where,
        exact=is_exact(hypothesis),
        source="reconstructed" if step.source == "reconstructed" else "derived",
        given=(),
        cites=(),
        little_o=False,
        restates={},
        repeats_condition=False,
        note="",
    )


def _written_out(step: Step, statement: Statement | None) -> Step:
    where = {**(statement.where if statement else {}), **step.where}
    if not step.shows:
        return replace(step, where=where)
    for each in statement.concludes if statement else ():
        if left_side(each) == Formula(step.shows).tree:
            shown = replace(step, shows="", inequality=each.text, exact=is_exact(each))
            return replace(shown, where={**where, **each.where})
    raise InputError(
        f"the step {step.id} shows {step.shows}, of which {step.within} concludes nothing"
    )


def _restated(statement: Statement, comparisons: Sequence[str], repair: Step) -> Statement:
    hypotheses, conclusions = list(statement.hypotheses), list(statement.conclusions)
    old = [left_side(each) for each in (*statement.assumes, *statement.concludes)]
    for text in comparisons:
        if old.count(side := left_side(Formula(text))) != 1:
            raise InputError(
                f"the step {repair.id} restates {text!r}, but {statement.id} has"
                f" {old.count(side)} comparisons with that left side"
            )
        if (at := old.index(side)) < len(hypotheses):
            hypotheses[at] = text
        else:
            conclusions[at - len(hypotheses)] = text
    return replace(statement, hypotheses=hypotheses, conclusions=conclusions)


def left_side(formula: Formula) -> Any:
    return formula.sides[0].tree
