"""Does a step follow from what is given, for all large n and up to a constant?

Every name is positive, n tends to infinity and outgrows every power of log n, and a difference
such as p − q or a logarithm such as log d is taken to be positive. Nothing else is assumed.
A *name* is a variable or a constant in the formulas, such as p or mu.

`decide` looks for a proof, and failing that for a counterexample, as the `solver` package explains.
`lowrank-audit implies` calls it for one step, and `compose` for each step of a paper.

The step's *margin* is the side that should be larger over the other, as a function of n. A margin's
`trend` is 1 if it grows, 0 if it is constant and −1 if it tends to 0. Its `scales` are the factors
in it, such as n and log n, from the one that grows fastest. A *family* gives each name as a
function of n, and a counterexample is a family along which the givens hold and the step fails.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.proofs import Step
from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.bounds import Bound
from lowrank_audit.proofs.solver.cases import Case, FactProduct, OrderQuestion
from lowrank_audit.proofs.solver.constants import TOLERANCE
from lowrank_audit.proofs.solver.premises import ParsedQuestion
from lowrank_audit.proofs.solver.refutation import find_witness
from lowrank_audit.proofs.solver.terms import LARGE, LOG_N, ONE, Term, as_formula
from lowrank_audit.proofs.solver.witness import Witness

MAX_GIVENS = 40
MAX_ROUNDS = 3  # of deriving new facts and trying again
LOOKS_CONSTANT = re.compile(r"[Cc]_?\d*")  # names such as C, c1 and C_2


@dataclass(frozen=True)
class Answer:
    """A yes or a no, with its evidence. `proofs.wording` puts it in words.

    Attributes
    ----------
    holds : whether the step follows.
    margin : the order of the side that should be larger over the other, as a function of n.
    sharp : whether `margin` is known to be the worst that the givens allow. If not, a step that
        holds may have more to spare, and one that fails may fall further short.
    question : the step and the premises, as orders of size.
    cases : the linear program of each case that can arise, the one with the least margin first. A
        given such as max(x, y) ≳ 1 is split into the cases x ≳ 1 and y ≳ 1.
    contradictions : for each other case, why it cannot arise.
    parsed : the question in the solver's forms.
    large : the name that tends to infinity.
    ratio_bound : for a yes that depends on constants, a bound on the smaller side over the larger.
    witness : for a no, the family along which the step fails.
    """

    holds: bool
    margin: Term | None  # None while no lower bound is known
    sharp: bool
    question: OrderQuestion
    cases: list[Case]
    contradictions: list[FactProduct]
    parsed: ParsedQuestion
    large: str
    ratio_bound: Bound | None = None
    witness: Witness | None = None

    @property
    def spare_logs(self) -> float | None:
        """The power of log n to spare, which is negative if the step falls short.

        It is None if the margin is not known, or has a factor that outgrows log n, such as n.
        """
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
        # An equation that was substituted into the other formulas always counts as used.
        indices = set(self.parsed.defining_givens)
        if self.ratio_bound:
            return sorted(indices | self.ratio_bound.needs)
        for product in [*self.contradictions, *(case.used for case in self.cases)]:
            for fact, _ in product:
                indices |= fact.premise.needs
        return sorted(indices)

    @property
    def positive(self) -> list[str]:
        """The differences and logarithms that were taken to be positive."""
        differences = [name[1:-1] for name in self.parsed.reader.differences]  # without brackets
        logs = [atom.name for atom in self.parsed.atoms.assumed_positive]
        return [as_formula(text, self.large) for text in differences + logs]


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
    if isinstance(constants, str):
        constants = [constants]
    if isinstance(variables, str):
        variables = [variables]
    if not large.isidentifier() or large in constants:
        raise InputError(f"what grows must be one name, and no constant; {large!r} is not")
    step = _as_formula(step)
    givens = [_as_formula(comparison) for comparison in given]
    try:
        parsed = ParsedQuestion(step, givens, large, constants, variables)
        answer = _try_to_prove(parsed, large, little_o, exact)
        if answer.holds:
            return answer

        # A no that comes only from letting C vary would mislead, so ask what was meant.
        maybe_constant = [
            symbol.name
            for symbol in parsed.names
            if LOOKS_CONSTANT.fullmatch(symbol.name) and symbol.name not in (*constants, *variables)
        ]
        if maybe_constant:
            fixed = ParsedQuestion(step, givens, large, [*constants, *maybe_constant], variables)
            if _can_prove(fixed, large, little_o, exact):
                example = maybe_constant[0]
                raise Undecided(
                    f"it holds if {' and '.join(maybe_constant)} does not vary; declare a constant"
                    f" (--constant {example}) or a variable (--variable {example})"
                )
        return _refute(answer, little_o, exact)
    except Undecided as reason:
        raise Undecided(str(reason).replace(LARGE, large)) from None


def decide_step(step: Step) -> Answer:
    """Decide a step from its own `given` alone. The docstring of `Step` has an example."""
    return decide(
        step.formula,
        step.given_formulas,
        step.little_o,
        exact=step.exact,
        large=step.large,
        constants=step.constants,
        variables=step.variables,
    )


def _as_formula(comparison: str | Formula) -> Formula:
    return Formula(comparison) if isinstance(comparison, str) else comparison


def _try_to_prove(parsed: ParsedQuestion, large: str, little_o: bool, exact: bool) -> Answer:
    """If the answer does not hold, that means only that no proof was found."""
    # A constant margin is enough for a step that is read up to a constant. A little-o step needs a
    # margin that grows. So does an exact step, if orders of size alone are to prove it, since only
    # a growing margin outweighs any constant.
    least_trend = 1 if little_o or exact else 0
    parsed.derive_more_facts()
    for _ in range(MAX_ROUNDS):
        question = parsed.order_question()
        cases, contradictions = question.solve()
        margin = cases[0].margin
        answer = Answer(
            holds=margin is not None and margin.trend >= least_trend,
            margin=margin,
            # An "atom" is a new symbol that stands for a logarithm or an exponential. The linear
            # programs know only some facts about it, so their margin may then be too low.
            sharp=parsed.atom_free,
            question=question,
            cases=cases,
            contradictions=contradictions,
            parsed=parsed,
            large=large,
        )
        if answer.holds:
            break
        if exact and not little_o:
            bound = _bound_on_ratio(parsed)
            if bound.value <= 1 + TOLERANCE:
                return replace(answer, holds=True, margin=ONE, ratio_bound=bound)
        if not parsed.derive_more_facts():
            break
    return answer


def _can_prove(parsed: ParsedQuestion, large: str, little_o: bool, exact: bool) -> bool:
    try:
        return _try_to_prove(parsed, large, little_o, exact).holds
    except Undecided:
        return False


def _bound_on_ratio(parsed: ParsedQuestion) -> Bound:
    """Bound the step's smaller side over its larger, using the givens' constants."""
    bounds = [parsed.bounds.chained_upper_bound(goal) for goal in parsed.goals]
    needs = frozenset[int]().union(*(bound.needs for bound in bounds))
    return Bound(max(bound.value for bound in bounds), needs)


def _refute(unproved: Answer, little_o: bool, exact: bool) -> Answer:
    witness = find_witness(unproved.parsed, unproved.cases, little_o, exact)
    if witness is None:
        raise Undecided(
            "no proof was found, and no family that meets each given as typed and fails the step."
            " Write out a given's constant if it matters, split the step in two, or give a"
            " logarithm, exponential or difference in it a name and say what is known of it"
        )
    margin = witness.margin.term
    # The shortfall is known as well as it can be if the witness reaches the linear programs' lower
    # bound on the margin, or if it already falls short by more than any power of log n.
    is_worst_family = margin == unproved.margin
    short_beyond_logs = margin.trend < 0 and margin.scales[0] > LOG_N
    sharp = is_worst_family or short_beyond_logs
    return replace(unproved, margin=margin, sharp=sharp, witness=witness)
