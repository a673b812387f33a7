"""Checks the steps of a proof that compare orders of size, and maps what rests on what.

This module holds the two things that a paper declares, `Statement` and `Step`. Authors import them
from `lowrank_audit.paper`, so it loads nothing heavy. In the rest of the package:

    decide, solver/  decide one step for all large n
    wording          puts the answer in words
    graph            the proof map: which statement rests on which
    compose          gives each step the conclusions of what it cites
    least_power      how far the power of log n in a theorem's condition could be lowered
    tables           the tables in results/proofs/, from the four modules named *_table
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

from lowrank_audit.audit.conditions import Requirement
from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.formula.syntax import Node

__all__ = ["Statement", "Step"]

SOURCES = ("stated", "derived", "reconstructed", "unreadable")
Comparison = Requirement | str


@dataclass(frozen=True)
class Statement:
    """A theorem, lemma or section of a paper: what it assumes, concludes and uses.

    A comparison holds with its constants, unless it is written with ≲ or ≳ or is a `Requirement`
    with a hidden constant. Then it holds only up to a constant factor. A `Requirement` is a named
    inequality that the paper states as a condition.

    Parameters
    ----------
    id : as in the ids of its claims, such as "lemma-3.2".
    uses : the ids of the statements that its proof relies on, beside those that its steps cite.
    also : its other numbers, if the paper states it twice.
    title : its name for people; by default made from the id.
    says : what it asserts, in plain words.
    hypotheses : comparisons that its steps may assume, and that whatever uses it must meet.
    conclusions : comparisons that a step gets by citing it. Each is identified by its left side.
    where : abbreviations for its hypotheses, conclusions and steps, as name: formula.

    Examples
    --------
    >>> lemma = Statement("lemma-d.2", uses=["lemma-a.1"], hypotheses=["n * p ≳ log(n)"],
    ...                   conclusions=["error ≲ sqrt(log(n) / (n * p))"])
    >>> lemma.title
    'Lemma D.2'
    """

    id: str
    uses: Sequence[str] = ()
    _: KW_ONLY
    also: Sequence[str] = ()
    title: str = ""
    says: str = ""
    hypotheses: Sequence[Comparison] = ()
    conclusions: Sequence[Comparison] = ()
    where: Mapping[str, str | float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name in ("uses", "also", "hypotheses", "conclusions"):
            object.__setattr__(self, name, _as_tuple(getattr(self, name)))
        if not re.fullmatch(r"[a-z0-9_.-]+", self.id):
            raise InputError(f"the statement id {self.id!r} must look like lemma-3.2")
        object.__setattr__(self, "title", self.title or self.id.replace("-", " ").title())
        formulas = [*self.hypothesis_formulas, *self.conclusion_formulas]
        if not all(formula.relation for formula in formulas):
            raise InputError(f"each hypothesis and conclusion of {self.id} needs >=, <= or ==")

    @cached_property
    def hypothesis_formulas(self) -> list[Formula]:
        return [_to_formula(hypothesis, self.where) for hypothesis in self.hypotheses]

    @cached_property
    def conclusion_formulas(self) -> list[Formula]:
        return [_to_formula(conclusion, self.where) for conclusion in self.conclusions]


@dataclass(frozen=True, kw_only=True)
class Step:
    """One comparison in a proof, to be decided for all large n and up to a constant.

    It may assume the hypotheses of the statement that it is within, its `given`, and what it cites.

    Parameters
    ----------
    id : PAPER.step.NAME.
    within : the id of the statement in whose proof it stands.
    place : where a reader finds it.
    says : the step in plain words.
    inequality : a `Formula` with a comparison. Leave it out for a step that cannot be read.
    shows : in place of `inequality`, the left side of one of its statement's conclusions.
    cites : statements, whose conclusions it gets once it has met their hypotheses, and earlier
        steps of the same proof. What one citation gives may help to meet the next one's hypotheses.
    given : facts of its own: `Requirement`s, and comparisons such as "p <= 1".
    where : names in `inequality` and in `given` that stand for a formula.
    little_o : the smaller side must be of smaller order, not just within a constant.
    exact : the inequality must hold with its constants as written, not just up to a factor.
    large : the name that tends to infinity.
    constants : names that stay fixed as `large` grows.
    variables : names that may vary with `large`, though they look like constants: pi, e, C.
    source : "stated" by the paper, "derived" from what it states, or "reconstructed" by us.
        A reconstructed step that fails is never held against the paper.
    repairs : for a step of our own, the id of the step or claim that it repairs.
    restates : for a repair, new comparisons by statement. Each replaces the hypothesis or
        conclusion with the same left side, and every step is decided again with them.
    repeats_condition : the power of log n in this step is only copied from the main theorem's
        condition. The step is then left out when we ask how low that condition's power could be.
    note : anything else that a reader should know.

    Examples
    --------
    >>> from lowrank_audit.proofs.decide import decide_step
    >>> step = Step(
    ...     id="mine.step.error",
    ...     within="theorem-1",
    ...     inequality="sqrt(log(n) / (n * p)) <= 1 / log(n)",
    ...     given=["n * p >= log(n)**5"],
    ... )
    >>> answer = decide_step(step)
    >>> answer.holds, answer.spare_logs
    (True, 1.0)
    """

    id: str
    within: str
    place: str = ""
    says: str = ""
    inequality: str = ""
    shows: str = ""
    cites: Sequence[str] = ()
    given: Sequence[Comparison] = ()
    where: Mapping[str, str | float] = field(default_factory=dict, hash=False)
    little_o: bool = False
    exact: bool = False
    large: str = "n"
    constants: Sequence[str] = ()
    variables: Sequence[str] = ()
    source: Literal["stated", "derived", "reconstructed", "unreadable"] = "stated"
    repairs: str = ""
    restates: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    repeats_condition: bool = False
    note: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*(\.[a-z0-9_-]+)+", self.id):
            raise InputError(f"the step id {self.id!r} must look like mine.step.error")
        if self.source not in SOURCES:
            raise InputError(f"the source of the step {self.id} must be one of {SOURCES}")
        for name in ("given", "cites", "constants", "variables"):
            object.__setattr__(self, name, _as_tuple(getattr(self, name)))
        restates = {name: _as_tuple(comparisons) for name, comparisons in self.restates.items()}
        object.__setattr__(self, "restates", restates)
        if self.inequality and self.shows:
            raise InputError(f"the step {self.id} takes `inequality` or `shows`, not both")
        if self.restates and not self.repairs:
            raise InputError(f"the step {self.id} restates a statement, so it needs `repairs`")
        if not (self.inequality or self.shows):
            object.__setattr__(self, "source", "unreadable")
        formulas = [self.formula] if self.inequality else []
        formulas += self.given_formulas
        if not all(formula.relation for formula in formulas):
            raise InputError(f"the step {self.id} and each of its givens need >=, <= or ==")

    @cached_property
    def formula(self) -> Formula:
        return Formula(self.inequality, self.where)

    @cached_property
    def given_formulas(self) -> list[Formula]:
        return [_to_formula(given, self.where) for given in self.given]


def is_exact(formula: Formula) -> bool:
    """Whether a comparison holds with its constants, rather than up to a constant factor."""
    return not re.search("[≲≳]", formula.text)


def up_to_a_constant(formula: Formula) -> list[Formula]:
    """Rewrite a comparison with ≲ or ≳. An equation becomes two comparisons, one with each."""
    signs = {"<=": ["≲"], "<": ["≲"], ">=": ["≳"], ">": ["≳"], "==": ["≲", "≳"]}[formula.relation]
    return [Formula(re.sub("[<>=]=?|[≤≥]", sign, formula.text), formula.where) for sign in signs]


def left_side(formula: Formula) -> Node:
    """The syntax tree of a comparison's left side, which identifies a hypothesis or conclusion."""
    return formula.sides[0].tree


def _to_formula(comparison: Comparison, where: Mapping[str, str | float]) -> Formula:
    if isinstance(comparison, str):
        return Formula(comparison, where)
    if comparison.hidden_constant:
        return up_to_a_constant(comparison.formula)[0]
    return comparison.formula


def _as_tuple(values: Any) -> tuple[Any, ...]:
    """An author may give one value in place of a list. A string must not be split into letters."""
    return (values,) if isinstance(values, str | Requirement) else tuple(values)
