"""An answer in words: how much is to spare, and the reason that a reader can check."""

from collections.abc import Iterable
from fractions import Fraction

import sympy

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.proofs.decide import Answer
from lowrank_audit.proofs.solver.cases import Case, Powers
from lowrank_audit.proofs.solver.orders import LOG_N, ONE, N, Order, Term, as_formula, expression


def comparison(formula: Formula, exact: bool, little_o: bool = False, latex: bool = False) -> str:
    text = (formula.latex if latex else formula.unicode)(hidden_constant=little_o or not exact)
    for weak, strong in (("≲", "≪"), ("≳", "≫"), (r"\lesssim", r"\ll"), (r"\gtrsim", r"\gg")):
        text = text.replace(weak, strong) if little_o else text
    return text


def definitions(formulas: Iterable[Formula]) -> list[Formula]:
    """`name == formula` for each name in these that stands for a formula."""
    used = {
        name: each.where[name]
        for each in formulas
        for name in each.tree.names
        if isinstance(each.where.get(name), str)
    }
    return [Formula(f"{name} == {text}") for name, text in used.items()]


def spare(answer: Answer) -> str:
    margin, n = answer.margin or ONE, answer.large
    if margin == ONE and answer.holds:
        return "nothing to spare" if answer.sharp else "nothing known to spare"
    if margin == ONE:
        return "of the same order, which is not enough"
    lead = margin.scales[0]
    if lead == N:
        size = f"a power of {n}"
    elif lead > LOG_N:
        size = "more than any power of " + (n if lead > N else f"log {n}")
    else:
        size = "at least " * (not answer.sharp) + product(margin**margin.trend, n)
    return f"{size} to spare" if margin.trend > 0 else f"short by {size}"


def certificate(answer: Answer) -> list[str]:
    """For a yes, an identity for each case. For a no, the family and the margin along it."""
    n, lines = answer.large, []
    if answer.positive:
        lines.append(f"Taken to be positive: {', '.join(_text(x, n) for x in answer.positive)}.")
    lines += [
        f"{_text(name, n)} is the number; declare it a variable if it is not."
        for name in answer.reading.numbers
    ]
    if answer.witness:
        if "np" in answer.witness.family:
            lines.append("Here np is one name; write n*p for the product.")
        members = ", ".join(f"{_text(x, n)} = {_text(f, n)}" for x, f in family(answer).items())
        along = f"Along {members} every given holds as typed, for large {n}. " if members else ""
        constant, term = answer.witness.margin
        size = [f"{float(constant):.3g}"] * (term == ONE or abs(constant - 1) > 1e-9)
        margin = " · ".join(size + [product(term, n)] * (term != ONE))
        return [*lines, f"{along}The side that should be larger, over the other, is ∼ {margin}."]
    if answer.ceiling:
        most = f"{float(answer.ceiling.value):.4g}"
        return [
            *lines,
            f"With the givens' constants, the smaller side over the larger is ≤ {most}.",
        ]
    used = [fact for case in answer.cases for fact, _ in case.used]
    if by_cases := any(fact.chosen for fact in used):
        used += [fact for pairs in answer.impossible for fact, _ in pairs]
    if derived := dict.fromkeys(_order(f.premise.order, n) for f in used if f.premise.derived):
        reasons = "the givens' constants" + ", and from log and exp" * (not answer.reading.plain)
        lines.append(f"From {reasons}: {'; '.join(f'{each} ≳ 1' for each in derived)}.")
    lines += ["Against each term of the smaller side in turn:"] * (len(answer.question.step) > 1)
    lines += dict.fromkeys(_identity(case, n) for case in answer.cases)
    if by_cases:
        lines += dict.fromkeys(
            f"Another case cannot arise, since {_bracketed(_terms(pairs), n)} tends to 0."
            for pairs in answer.impossible
        )
    return lines


def family(answer: Answer) -> dict[str, str]:
    members = answer.witness.family if answer.witness else {}
    euler = {sympy.E: sympy.Symbol("exp(1)")}  # SymPy prints E
    return {name: as_formula(str(f.xreplace(euler)), answer.large) for name, f in members.items()}


def product(term: Term, n: str) -> str:
    """A term as a fraction with positive powers. `n` is the name that grows."""
    above, below = (
        Term({key: sign * power for key, power in term.powers.items() if sign * power > 0})
        for sign in (1, -1)
    )

    def written(part: Term) -> str:
        factors = [_power(name, part[name]) for name in sorted(part.names, key=_last_if_bracketed)]
        of_n = [str(expression(Term({scale: _short(part[scale])}))) for scale in part.scales]
        return " * ".join(of_n[: bool(part[N])] + factors + of_n[bool(part[N]) :]) or "1"

    return _text(written(above) + (f" / ({written(below)})" if below != ONE else ""), n)


def _short(power: Fraction) -> Fraction:
    """Three digits of an irrational power."""
    return power if power.denominator <= 10**9 else Fraction(f"{float(power):.3g}")


def _last_if_bracketed(name: str) -> tuple[bool, str]:
    return "(" in name, name


def _power(base: str, power: Fraction) -> str:
    if power == Fraction(1, 2):
        return f"sqrt({base})"
    return base if power == 1 else f"{base}**({power})"


def _identity(case: Case, n: str) -> str:
    assert case.proof
    goals = [pair for pair in zip(case.goals, case.proof.weights, strict=True) if pair[1]]
    left = product(goals[0][0], n) if len(goals) == 1 else _bracketed(goals, n)
    rest = product(case.proof.rest, n)
    if not case.used:
        return f"The margin is ≳ {left}." if left == rest else f"The margin is ≳ {left} = {rest}."
    chosen = " and ".join(f"{product(fact.term, n)} ≳ 1" for fact, _ in case.used if fact.chosen)
    start = f"Where {chosen}, the" if chosen else "The"
    right = _bracketed(_terms(case.used), n) + ("" if case.proof.rest == ONE else f" · {rest}")
    return f"{start} margin is ≳ {left} = {right}, and each bracket is ≳ 1."


def _order(order: Order, n: str) -> str:
    def of(word: str, texts: list[str]) -> str:
        return texts[0] if len(texts) == 1 else f"{word}({', '.join(texts)})"

    return of("max", [of("min", [product(term, n) for term in terms]) for terms in order])


def _terms(pairs: Powers) -> list[tuple[Term, Fraction]]:
    return [(fact.term, power) for fact, power in pairs]


def _bracketed(pairs: Iterable[tuple[Term, Fraction]], n: str) -> str:
    return " · ".join(
        f"[{product(term, n)}]" + ("" if power == 1 else f"^({power})") for term, power in pairs
    )


def _text(source: str, n: str) -> str:
    try:
        return Formula(as_formula(source, n)).unicode()
    except InputError:  # a product of the user's formulas can pass the limits on one formula
        return as_formula(source, n)
