"""Does a step follow from what is given, for all large n and up to a constant?

Every name is positive, n tends to infinity and outgrows every power of log n, and a difference
such as p − q or a logarithm such as log d is taken to be positive. Nothing else is assumed.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.proofs import Step
from lowrank_audit.proofs.solver import linear_programs, witness
from lowrank_audit.proofs.solver.bounds import Bound
from lowrank_audit.proofs.solver.cases import Case, Powers, Question
from lowrank_audit.proofs.solver.orders import (
    LARGE,
    LOG_N,
    LOGS,
    ONE,
    SIZE,
    TOLERANCE,
    N,
    Term,
    Undecided,
    as_formula,
    expression,
    parts,
)
from lowrank_audit.proofs.solver.premises import Reading
from lowrank_audit.proofs.solver.witness import Comparison, Witness

MAX_GIVENS = 40
ROUNDS = 3  # of derived facts
STARTS = 3  # cases from which to look for a family


@dataclass(frozen=True)
class Answer:
    holds: bool
    margin: Term | None  # the order of the larger side over the smaller; None: it has no least
    sharp: bool  # if not, a yes may have more to spare, and a no may fall further short
    question: Question
    cases: list[Case]
    impossible: list[Powers]
    reading: Reading
    large: str
    ceiling: Bound | None = None  # of the smaller side over the larger, if a yes rests on it
    witness: Witness | None = None  # for a no

    @property
    def spare_logs(self) -> float | None:
        """The power of log n to spare, negative if short; None if a power of n is at stake."""
        if self.margin is None or any(scale > LOG_N for scale in self.margin.scales):
            return None
        return float(self.margin[LOG_N]) if self.holds or self.sharp else None

    @property
    def any_constant(self) -> bool:
        """Whether it holds for large n whatever the step's own constant is."""
        return self.margin is not None and self.margin.trend > 0

    @property
    def needs(self) -> list[int]:
        """The indices of the givens that the proof uses."""
        pairs = [
            pair for each in (*self.impossible, *(c.used for c in self.cases)) for pair in each
        ]
        used = [self.ceiling.needs] if self.ceiling else [fact.premise.needs for fact, _ in pairs]
        return sorted(self.reading.defining.union(*used))

    @property
    def positive(self) -> list[str]:
        """The differences and logarithms that were taken to be positive."""
        differences = [name[1:-1] for name in self.reading.reader.differences]
        logs = [name.name for name in self.reading.atoms.assumed]
        return [as_formula(each, self.large) for each in (*differences, *logs)]


def decide(
    step: str | Formula,
    given: Sequence[str | Formula] = (),
    little_o: bool = False,
    *,
    exact: bool = False,
    large: str = "n",
    constants: Collection[str] = (),
    variables: Collection[str] = (),
) -> Answer:
    """Decide a step, or raise `Undecided` with the reason.

    Parameters
    ----------
    step : a comparison, read up to a constant.
    given : comparisons, each read with its constants unless it is written with ≲ or ≳.
    little_o : ask for the step's smaller side to be of smaller order.
    exact : ask for the step with its constant.
    large : the name that tends to infinity.
    constants : names that do not vary with it.
    variables : names that do, though they look like a number or a constant: pi, e, C.

    Examples
    --------
    >>> decide("n * p >= log(n)**2", ["n * p >= mu * log(n)**5", "mu >= 1"]).spare_logs
    3.0
    >>> [decide("T * exp(-m) <= 1", [f"m >= {c} * log(T)"], large="T").holds for c in (1, 0.9)]
    [True, False]
    """
    if len(given) > MAX_GIVENS:
        raise Undecided(f"there may be {MAX_GIVENS} givens, not {len(given)}")
    constants, variables = ([x] if isinstance(x, str) else x for x in (constants, variables))
    if not large.isidentifier() or large in constants:
        raise InputError(f"what grows must be one name, and no constant; {large!r} is not")
    asked, *known = (Formula(each) if isinstance(each, str) else each for each in (step, *given))
    try:
        reading = Reading(asked, known, large, constants, variables)
        answer = _prove(reading, large, little_o, exact)
        if answer.holds:
            return answer
        unsure = [each.name for each in reading.names if re.fullmatch(r"[Cc]_?\d*", each.name)]
        if unsure := [name for name in unsure if name not in (*constants, *variables)]:
            fixed = Reading(asked, known, large, [*constants, *unsure], variables)
            if _holds(fixed, large, little_o, exact):
                raise Undecided(
                    f"it holds if {' and '.join(unsure)} does not vary; declare a constant"
                    f" (--constant {unsure[0]}) or a variable (--variable {unsure[0]})"
                )
        return _refute(answer, little_o, exact)
    except Undecided as reason:
        raise Undecided(str(reason).replace(LARGE, large)) from None


def decide_step(step: Step) -> Answer:
    """Decide a step from its own `given` alone."""
    options = {name: getattr(step, name) for name in ("exact", "large", "constants", "variables")}
    return decide(step.formula, step.assumptions, step.little_o, **options)


def _holds(reading: Reading, large: str, little_o: bool, exact: bool) -> bool:
    try:
        return _prove(reading, large, little_o, exact).holds
    except Undecided:
        return False


def _prove(reading: Reading, large: str, little_o: bool, exact: bool) -> Answer:
    """Where the answer does not hold, no more is known than that no proof was found."""
    reading.deepen()
    for _ in range(ROUNDS):
        question = reading.question()
        cases, impossible = question.cases()
        margin = cases[0].proof.rest if cases[0].proof else None
        holds = margin is not None and margin.trend >= (little_o or exact)
        answer = Answer(holds, margin, reading.plain, question, cases, impossible, reading, large)
        if exact and not (holds or little_o):
            bounds = [reading.bounds.chained_ceiling(*goal) for goal in reading.goals]
            values, needs = zip(*bounds, strict=True)
            if max(values) <= 1 + TOLERANCE:
                ceiling = Bound(max(values), frozenset().union(*needs))
                return replace(answer, holds=True, margin=ONE, ceiling=ceiling)
        if holds or not reading.deepen():
            break
    return answer


def _refute(answer: Answer, little_o: bool, exact: bool) -> Answer:
    reading, least = answer.reading, answer.margin
    differences = {each.as_content_primitive()[1] for s in reading.typed for each in _sums(s)}
    logs = {each for side in reading.typed for each in side.atoms(sympy.log) if not each.is_number}
    givens = [each for _, each in reading.givens if each.small != 0]
    givens += [Comparison(*parts(each), (1,)) for each in sympy.ordered(differences)]
    named = {reading.named(each): each for each in sympy.ordered(differences | logs)}
    givens += [
        Comparison(each.args[0], sympy.S.One, (1,))
        for each in sympy.ordered(logs)
        if reading.named(each).is_positive
    ]
    target = Term({N: -1}) if least is None else least
    if target.trend < 0 and target.scales[0] == N:
        # Any power of n shows it, and asking for less leaves room for a simple family.
        target = Term({N: max(target[N] / 2, Fraction(-1, 8))}) if least else target
    aims = [expression(target)] * (target.trend < 0) + [1 / LOGS[1], 1 / SIZE]
    search = witness.Search(
        givens,
        [large / small for large, small, _ in reading.step],
        little_o,
        exact,
        reading.constants,
        [sympy.S.Half] * (exact or little_o) + aims,
    )
    pieces = {n: named[d] for n, d in reading.reader.differences.items() if d in named}
    logged = {each.name: named[each] for each in reading.atoms.logs if each in named}
    starts = []
    for case in answer.cases[:STARTS]:
        if case.proof is None or not target < case.proof.rest:
            facts = [f.term for f in case.facts if not _steep(f.term, reading.steep)]
            orders = linear_programs.family([*facts, *(target / goal for goal in case.goals)])
            starts += [
                witness.start(orders, reading.names, each, reading.constants)
                for each in (pieces, pieces | logged)
            ]
    if not (found := witness.witness(search, starts)):
        raise Undecided(
            "no proof was found, and no family that meets each given as typed and fails the step."
            " Write out a given's constant if it matters, split the step in two, or give a"
            " logarithm, exponential or difference in it a name and say what is known of it"
        )
    reached = found.margin.term
    beyond = reached.trend < 0 and reached.scales[0] > LOG_N
    return replace(answer, margin=reached, sharp=beyond or reached == least, witness=found)


def _sums(expr: Any) -> list[Any]:
    """The differences in it, but for those that are exponents, which may have either sign."""
    base, exponent = expr.as_base_exp()
    below = [base, *sympy.Add.make_args(exponent)] if exponent != 1 else expr.args
    own = expr.is_Add and not expr.is_number and parts(expr)[1] != 0
    return [expr] * own + [each for arg in below for each in _sums(arg)]


def _steep(term: Term, steep: int) -> bool:
    return any(abs(power) >= steep for power in term.powers.values())
