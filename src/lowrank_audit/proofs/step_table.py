"""A row for each step of a paper's proof. This is the slow part, and it needs no ledger."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lowrank_audit.audit.conditions import Requirement
from lowrank_audit.base.errors import InputError
from lowrank_audit.proofs import Statement, Step, is_exact, logarithms, wording
from lowrank_audit.proofs.columns import COLUMNS
from lowrank_audit.proofs.compose import Composed, Composer, key, left_side
from lowrank_audit.proofs.graph import Graph
from lowrank_audit.proofs.solver.orders import ONE

Row = dict[str, Any]


class Proof(NamedTuple):
    """What one paper declares."""

    paper: str
    theorem: str  # the id of its main statement
    steps: Sequence[Step] = ()
    statements: Sequence[Statement] = ()
    conditions: Sequence[Requirement] = ()
    parameters: Sequence[str] = ()  # their names

    @property
    def graph(self) -> Graph:
        return Graph(self.paper, self.statements, self.steps)

    @property
    def logarithm(self) -> logarithms.Logarithm | None:
        own = [each for each in self.conditions if each.statement == self.theorem and self.steps]
        return logarithms.highest(own)


def decisions(proof: Proof) -> list[Row]:
    """The steps as printed, each with how it fares after the repairs; and the repairs."""
    graph, logarithm = proof.graph, proof.logarithm
    _check(proof, graph)
    composer = Composer(graph, proof.steps, proof.parameters)
    printed = {_place(each): each for each in composer.as_printed()}
    repaired = {_place(each): each for each in composer.repaired()}
    mended = {each.repairs for each in proof.steps}
    shows = {each.id: each.shows for each in proof.steps}
    # With no map, every step is taken to be a part of the main theorem's proof.
    needed = graph.rests_on.get(
        graph.id_of(proof.theorem), {each.within for each in composer.steps}
    )
    rows, asked = [], set[Any]()
    for place in dict.fromkeys([*printed, *repaired]):
        after = repaired.get(place)
        first = printed.get(place) or _as_repair(repaired[place], composer)
        row = _row(first, graph) | {"shows": shows.get(first.step.id, "")}
        row["kind"] = _kind(first, asked)
        if after and first.step.id not in mended:
            row["after_repairs"] = after.verdict
            if (answer := after.answer) and answer.holds:
                row["spare_after_repairs"] = wording.spare(answer)
                if logarithm and after.step.source != "reconstructed" and row["within"] in needed:
                    row["needs_power"] = _needed(after, logarithm)
        rows.append(row)
    at = {each.id: index for index, each in enumerate(proof.steps)}
    return sorted(rows, key=lambda row: at.get(row["id"].partition(".meets-")[0], len(at)))


def _check(proof: Proof, graph: Graph) -> None:
    counts, earlier = Counter(step.id for step in proof.steps), set[tuple[str, str, bool]]()
    for step in proof.steps:
        if counts[step.id] > 1:
            raise InputError(f"two steps have the id {step.id}")
        named = {"is within": [step.within] if proof.statements else [], "restates": step.restates}
        for verb, names in named.items():
            if lacking := [name for name in names if name not in graph]:
                raise InputError(
                    f"the step {step.id} {verb} {lacking[0]}, which is not in STATEMENTS"
                )
        within = graph.id_of(step.within)
        for name in step.cites:
            usable = {(name, within, False), (name, within, bool(step.repairs))} & earlier
            if name not in graph and not usable:
                raise InputError(
                    f"the step {step.id} cites {name}, which is neither in STATEMENTS nor an"
                    " earlier step of the same proof that can be read"
                )
        if step.source != "unreadable":
            earlier.add((step.id, within, bool(step.repairs)))


def _place(each: Composed) -> Any:
    """What a step has in common with itself after the repairs."""
    return (
        (each.step.within, key(each.step.formula), each.verdict)
        if each.hypothesis_of
        else each.step.id
    )


def _as_repair(each: Composed, composer: Composer) -> Composed:
    """A hypothesis that has to be met only after a repair is a part of that repair."""
    if each.step.repairs:
        return each

    def blame(step: Step) -> tuple[bool, bool]:
        """First the repair that wrote this hypothesis, then one that changed where it is met."""
        wrote = any(each.step.inequality in texts for texts in step.restates.values())
        return wrote, each.step.within in composer.graph.known(step.restates)

    repairs = max((step for step in composer.steps if step.repairs), key=blame).repairs
    says = each.step.says.replace("A hypothesis", "The repaired hypothesis")
    step = replace(each.step, id=f"{each.step.id}.repaired", says=says, repairs=repairs)
    return replace(each, step=step)


def _needed(each: Composed, logarithm: logarithms.Logarithm) -> float:
    assert each.answer
    if each.step.repeats_condition or each.answer.ceiling or each.step.large != "n":
        return math.nan
    return logarithms.needed(each.answer.question, logarithm, bool(each.hypothesis_of))


def _kind(each: Composed, asked: set[Any]) -> str:
    """How much an answer shows. `asked` collects the questions that have been put."""
    if not (answer := each.answer):
        return "not-checked"
    step, order = each.step, answer.question.step
    needs = [each.givens[index].formula for index in answer.needs]
    question = (tuple(order), step.little_o, step.exact, frozenset(map(key, needs)))
    copied = any(given.tree == step.formula.tree for given in needs)
    trivial = answer.holds and not step.exact and (copied or order == [(ONE,)])
    if trivial or question in asked:
        return "repeat"
    asked.add(question)
    if step.source == "reconstructed":
        return "reconstructed"
    # A bound on one name by a number, such as μ ≥ 1, adds nothing to a comparison of exponents.
    others = [given for given in needs if len(given.names) > 1]
    alike = len(others) < 2 and all(left_side(x) == left_side(step.formula) for x in others)
    powers = len(order) == len(order[0]) == 1 and answer.reading.plain and not answer.ceiling
    return "exponents" if powers and alike and answer.cases[0].proof else "test"


def _row(each: Composed, graph: Graph) -> Row:
    step, answer = each.step, each.answer
    row: Row = dict.fromkeys(COLUMNS["steps"], "") | {
        name: getattr(step, name)
        for name in ("id", "within", "place", "says", "source", "repairs", "note")
    }
    row |= {
        "paper": graph.paper,
        "about": "repair" if step.repairs else "paper",
        "cites": each.hypothesis_of or " ".join(step.cites),
        "restates": " ".join(graph.known(step.restates)),
        "given_latex": "[]",
        "given_from": "[]",
        "verdict": each.verdict,
        "holds": answer.holds if answer else None,
        "spare_logs": math.nan,
        "any_constant": False,
        "needs_power": math.nan,
    }
    if not step.inequality:
        return row
    formulas = [given.formula for given in each.givens]
    givens = [wording.comparison(given, is_exact(given)) for given in formulas]
    defined = wording.definitions([step.formula, *formulas])
    row |= {
        "step": step.inequality,
        "step_text": wording.comparison(step.formula, step.exact, step.little_o),
        "step_latex": wording.comparison(step.formula, step.exact, step.little_o, latex=True),
        "given": "; ".join([*givens, *(one.unicode() for one in defined)]),
        "given_latex": json.dumps(
            [wording.comparison(one, is_exact(one), latex=True) for one in formulas]
            + [one.latex() for one in defined]
        ),
        "given_from": json.dumps([given.origin for given in each.givens] + [""] * len(defined)),
    }
    if not answer:
        return row | {"certificate": f"Not decided: {each.reason}."}
    if step.source == "reconstructed":
        caveat = "It rests on a formula that we reconstructed, so it is not held against the paper."
        row["note"] = f"{step.note} {caveat}".strip()
    lines = [
        f"It does not meet the hypotheses of {Statement(name).title}, so it gets nothing from it."
        for name in each.unmet
    ]
    return row | {
        "spare_logs": math.nan if answer.spare_logs is None else answer.spare_logs,
        "spare": wording.spare(answer),
        "any_constant": answer.any_constant,
        "needs": "; ".join(givens[index] for index in answer.needs) if answer.holds else "",
        "certificate": "\n".join(lines + wording.certificate(answer)),
    }
