"""The leading term of a function of n alone, with its constant, found symbolically."""

from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver.orders import (
    BOUNDED,
    LOGS,
    ONE,
    REAL,
    SCALES,
    TOLERANCE,
    Term,
    Undecided,
    expression,
    fraction,
    multiply,
    of_scale,
    real,
)

REST = sympy.Symbol("rest", positive=True)  # a bounded factor that is not known


class Leading(NamedTuple):
    constant: Any
    term: Term


def combine(func: Any, args: list[Any]) -> Any:
    """A function of functions of n, in the forms that `leading` reads."""
    if func in (sympy.Max, sympy.Min):
        best, way = args[0], 1 if func == sympy.Max else -1
        for arg in args[1:]:
            best = arg if sign(arg - best) == way else best
        return best
    if func == sympy.Abs:
        return sign(args[0]) * args[0]
    if func == sympy.log or (func == sympy.Pow and not args[1].is_Integer):
        if sign(args[0]) <= 0:
            raise Undecided("not positive")
        if func == sympy.log:
            expanded = sympy.expand_log(sympy.log(args[0]), force=True)
            return expanded.xreplace({sympy.log(LOGS[i]): LOGS[i + 1] for i in range(3)})
        if not args[1].is_number:
            return combine(sympy.exp, [args[1] * combine(sympy.log, args[:1])])
    # SymPy would work out such a power in full.
    if func in (sympy.Pow, sympy.exp):
        for number in (term.as_coeff_Mul()[0] for term in sympy.Add.make_args(args[-1])):
            if abs(number) > 1000:
                raise Undecided("too large a power")
        if func == sympy.Pow and args[1].is_Rational and args[1].q > 100:
            constant, rest = args[0].as_coeff_Mul()
            return (1 if constant == 1 else constant.evalf(REAL.dps) ** args[1]) * rest ** args[1]
    if func == sympy.exp:
        below, found = dict(zip(LOGS[1:], LOGS, strict=False)), sympy.S.One
        for term in sympy.Add.make_args(sympy.expand_mul(args[0])):
            by, rest = term.as_coeff_Mul()
            found *= below[rest] ** by if rest in below else sympy.exp(term)
        return found
    return func(*args)


def sign(expr: Any) -> int:
    """For all large n."""
    return int(REAL.sign(leading(expr).constant))


@lru_cache(maxsize=8192)
def leading(expr: Any) -> Leading:
    """The constant is 0 only for 0 itself. Raises `Undecided` where it cannot be found."""
    if expr.is_number:
        return Leading(real(expr), ONE)
    if expr in SCALES:
        return Leading(REAL.one, Term({SCALES[expr]: 1}))
    if expr.is_Mul:
        constants, terms = zip(*map(leading, expr.args), strict=True)
        return Leading(REAL.fprod(constants), _rounded(multiply(terms)))
    if expr.is_Add:
        return _sum(expr)
    if isinstance(expr, sympy.exp):
        return _exponential(expr.args[0])
    if expr.is_Pow and expr.exp.is_number:
        constant, term = leading(expr.base)
        if constant > 0 or (constant and expr.exp.is_Integer):
            return Leading(constant ** real(expr.exp), term ** fraction(expr.exp))
    if isinstance(expr, sympy.log) and (inside := leading(expr.args[0])).constant > 0:
        if inside.term != ONE or abs(inside.constant - 1) > TOLERANCE:
            return leading(_logarithm(inside))
        return leading(expr.args[0] - 1)
    raise Undecided("no leading term")


def _sum(expr: Any) -> Leading:
    found = [each for each in map(leading, expr.args) if each.constant]
    top = max((each.term for each in found), default=ONE)
    constants = [each.constant for each in found if _rounded(each.term / top) == ONE]
    if not found or abs(sum(constants)) > TOLERANCE * max(map(abs, constants)):
        return Leading(REAL.fsum(constants), top)
    if len(expr.args) == 2:  # exp(x) − 1 ∼ x
        factors = sympy.Mul.make_args(-expr.args[0] / expr.args[1])
        if all(isinstance(each, sympy.exp) for each in factors):
            return leading(-expr.args[1] * sympy.Add(*(each.args[0] for each in factors)))
    above, below = sympy.together(expr).as_numer_denom()
    if (expanded := sympy.expand(above, log=False)) == expr or below.has(expr):
        raise Undecided("the leading terms cancel")
    constant, term = leading(expanded)
    return Leading(constant / leading(below).constant, term / leading(below).term)


def _rounded(term: Term) -> Term:
    """Without what is left of the powers in 2ⁿ·3ⁿ/6ⁿ."""
    return Term({scale: by for scale, by in term.powers.items() if abs(by) > float(TOLERANCE)})


def _logarithm(of: Leading) -> Any:
    scales = (sympy.Rational(of.term[scale]) * of_scale(scale) for scale in of.term.scales)
    return sympy.Add(*scales) + sympy.log(sympy.Rational(fraction(of.constant)))


def _exponential(exponent: Any) -> Leading:
    """Every term of the exponent counts, until they tend to 0."""

    def expanded(log: Any) -> Any:
        inside = leading(log.args[0])
        small = log.args[0] / (sympy.Rational(fraction(inside.constant)) * expression(inside.term))
        small = sympy.expand(small - 1, log=False)
        if sign(small) and leading(small).term.trend >= 0:
            raise Undecided("an irrational constant")
        return _logarithm(inside) + small + REST * small**2

    logs = {each: expanded(each) for each in exponent.atoms(sympy.log) if not each.is_number}
    constant, powers = REAL.one, ONE
    for part in sympy.Add.make_args(sympy.expand_mul(exponent.xreplace(logs))):
        by, rest = part.as_independent(*LOGS, REST, as_Add=False)
        factors = {} if rest == 1 else rest.as_powers_dict()
        if all(base in LOGS and sympy.S(each).is_Rational for base, each in factors.items()):
            scale = tuple(fraction(sympy.S(factors.get(each, 0))) for each in LOGS)
            if scale == BOUNDED and abs(real(by)) < 1e9:
                constant *= REAL.exp(real(by))
                continue
            if scale != BOUNDED:
                powers *= Term({scale: fraction(by) * (scale > BOUNDED)})
                continue
        if leading(part.xreplace({REST: sympy.S.One})).term.trend >= 0:
            raise Undecided("no leading term")
    return Leading(constant, powers)
