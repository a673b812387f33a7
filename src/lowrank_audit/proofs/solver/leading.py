"""The leading term of a function of n alone, with its constant, found symbolically.

witness.py uses it to check a comparison for all large n along a *family*, which gives each variable
as a function of n. The expressions are in the symbols of `terms.LOGS`: n, log n, log log n and so
on. Whatever these rules cannot settle raises `Undecided`, and the search for a counterexample then
passes over that family.

A `Term` is a product of powers of *scales*, which are factors such as n, log n or eⁿ. Its `trend`
is 1 if it grows, −1 if it tends to 0, and 0 if it is 1. The scale `BOUNDED` is the number e.
A scale is stored as a tuple (a, b, c, …), which means exp(nᵃ (log n)ᵇ (log log n)ᶜ …),
so scales and terms compare by how fast they grow. `REAL` is our mpmath context for constants.

>>> n, log_n = LOGS[:2]
>>> constant, term = leading(3 * n / log_n - sympy.sqrt(n))
>>> float(constant), term.to_sympy() == n / log_n
(3.0, True)
>>> eventual_sign(log_n**100 - n)
-1
"""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.constants import REAL, TOLERANCE, to_fraction, to_real
from lowrank_audit.proofs.solver.terms import (
    BOUNDED,
    LOGS,
    ONE,
    SCALE_OF_SYMBOL,
    Scale,
    Term,
    log_of_scale,
    multiply,
)

# SymPy works out powers of numbers exactly, which takes too long beyond these limits.
MAX_EXPONENT = 1000
MAX_EXACT_ROOT = 100
MAX_LOG_OF_CONSTANT = 1e9

REMAINDER = sympy.Symbol("rest", positive=True)  # the unknown bounded factor in an O(x²) term
# The first takes SymPy's log(n) to our symbol for log n, and so on. The second takes that symbol
# back to n, its exponential.
SYMBOL_FOR_LOG = {sympy.log(symbol): log for symbol, log in pairwise(LOGS)}
SYMBOL_FOR_EXP = {log: symbol for symbol, log in pairwise(LOGS)}


class Leading(NamedTuple):
    """The function is asymptotic to constant × term. The constant is 0 only for 0 itself."""

    constant: Any
    term: Term


def eventual_sign(expr: Any) -> int:
    """The sign, −1, 0 or 1, that the expression has for all large n."""
    return int(REAL.sign(leading(expr).constant))


def apply(function: Any, args: list[Any]) -> Any:
    """Apply a SymPy function to functions of n, and keep the result in a form that `leading` reads.

    A maximum, minimum or absolute value is replaced by what it equals for large n.
    """
    if function in (sympy.Max, sympy.Min):
        better_sign = 1 if function == sympy.Max else -1
        best = args[0]
        for arg in args[1:]:
            if eventual_sign(arg - best) == better_sign:
                best = arg
        return best
    if function == sympy.Abs:
        return eventual_sign(args[0]) * args[0]
    if function == sympy.log:
        return apply_log(*args)
    if function == sympy.exp:
        return apply_exp(*args)
    if function == sympy.Pow:
        return apply_power(*args)
    return function(*args)


def apply_log(argument: Any) -> Any:
    _check_positive(argument)
    return sympy.expand_log(sympy.log(argument), force=True).xreplace(SYMBOL_FOR_LOG)


def apply_exp(exponent: Any) -> Any:
    _check_size(exponent)
    product = sympy.S.One
    for term in sympy.Add.make_args(sympy.expand_mul(exponent)):
        coefficient, rest = term.as_coeff_Mul()
        if rest in SYMBOL_FOR_EXP:  # For example, exp(2 log n) is n².
            product *= SYMBOL_FOR_EXP[rest] ** coefficient
        else:
            product *= sympy.exp(term)
    return product


def apply_power(base: Any, exponent: Any) -> Any:
    if not exponent.is_Integer:
        _check_positive(base)
    if not exponent.is_number:
        return apply_exp(exponent * apply_log(base))
    _check_size(exponent)
    if exponent.is_Rational and exponent.q > MAX_EXACT_ROOT:
        coefficient, rest = base.as_coeff_Mul()
        if coefficient != 1:
            return coefficient.evalf(REAL.dps) ** exponent * rest**exponent
    return sympy.Pow(base, exponent)


def _check_positive(expr: Any) -> None:
    if eventual_sign(expr) <= 0:
        raise Undecided("not positive")


def _check_size(exponent: Any) -> None:
    for term in sympy.Add.make_args(exponent):
        coefficient, _ = term.as_coeff_Mul()
        if abs(coefficient) > MAX_EXPONENT:
            raise Undecided("too large a power")


@lru_cache(maxsize=8192)
def leading(expr: Any) -> Leading:
    if expr.is_number:
        return Leading(to_real(expr), ONE)
    if expr in SCALE_OF_SYMBOL:
        return Leading(REAL.one, Term.of_symbol(expr))
    if expr.is_Mul:
        constants, terms = zip(*map(leading, expr.args), strict=True)
        return Leading(REAL.fprod(constants), _without_rounding_error(multiply(terms)))
    if expr.is_Add:
        return _leading_of_sum(expr)
    if isinstance(expr, sympy.exp):
        return _leading_of_exp(expr.args[0])
    if expr.is_Pow and expr.exp.is_number:
        constant, term = leading(expr.base)
        if constant > 0 or (constant < 0 and expr.exp.is_Integer):
            return Leading(constant ** to_real(expr.exp), term ** to_fraction(expr.exp))
    if isinstance(expr, sympy.log):
        inside = leading(expr.args[0])
        if inside.term == ONE and abs(inside.constant - 1) <= TOLERANCE:
            return leading(expr.args[0] - 1)  # As x tends to 1, log x ∼ x − 1.
        if inside.constant > 0:
            return leading(_log_of_leading(inside))
    raise Undecided("no leading term")


def _leading_of_sum(total: Any) -> Leading:
    summands = [summand for summand in map(leading, total.args) if summand.constant]
    top = max((summand.term for summand in summands), default=ONE)
    constants = [
        summand.constant
        for summand in summands
        if _without_rounding_error(summand.term / top) == ONE
    ]
    if summands and abs(sum(constants)) <= TOLERANCE * max(map(abs, constants)):
        return _leading_after_cancellation(total)
    return Leading(REAL.fsum(constants), top)


def _leading_after_cancellation(total: Any) -> Leading:
    """The largest terms of this sum cancel, so rewrite it to bring out what is left."""
    if len(total.args) == 2:
        first, second = total.args
        factors = sympy.Mul.make_args(-first / second)
        if all(isinstance(factor, sympy.exp) for factor in factors):
            # The sum is −second · (exp(x) − 1), where x tends to 0, and exp(x) − 1 ∼ x.
            x = sympy.Add(*(factor.args[0] for factor in factors))
            return leading(-second * x)
    numerator, denominator = sympy.together(total).as_numer_denom()
    numerator = sympy.expand(numerator, log=False)
    if numerator == total or denominator.has(total):  # Going on would recurse for ever.
        raise Undecided("the leading terms cancel")
    above = leading(numerator)
    below = leading(denominator)
    return Leading(above.constant / below.constant, above.term / below.term)


def _leading_of_exp(exponent: Any) -> Leading:
    """Find the leading term of exp(exponent).

    The exponent's own leading term is not enough: each summand that does not tend to 0 contributes
    a factor. So its logarithms are first expanded as series.
    """
    series = {log: _series_of_log(log) for log in exponent.atoms(sympy.log) if not log.is_number}
    constant = REAL.one
    term = ONE
    for summand in sympy.Add.make_args(sympy.expand_mul(exponent.xreplace(series))):
        coefficient, rest = summand.as_independent(*LOGS, REMAINDER, as_Add=False)
        scale = _scale_with_log(rest)
        if scale == BOUNDED and abs(to_real(coefficient)) < MAX_LOG_OF_CONSTANT:
            constant *= REAL.exp(to_real(coefficient))
        elif scale is not None and scale != BOUNDED:
            power = to_fraction(coefficient)
            if scale > BOUNDED:  # Otherwise the summand tends to 0.
                term *= Term({scale: power})
        elif leading(summand.xreplace({REMAINDER: sympy.S.One})).term.trend >= 0:
            raise Undecided("no leading term")
    return Leading(constant, term)


def _scale_with_log(expr: Any) -> Scale | None:
    """The scale of exp(expr), if `expr` is a product of rational powers of n and its logarithms."""
    powers = {} if expr == 1 else expr.as_powers_dict()
    if not all(base in LOGS and sympy.S(power).is_Rational for base, power in powers.items()):
        return None
    return tuple(to_fraction(sympy.S(powers.get(log, 0))) for log in LOGS)


def _series_of_log(log: Any) -> Any:
    """Write log(L · (1 + x)) as log L + x + O(x²), where L is the argument's leading term."""
    argument = log.args[0]
    inside = leading(argument)
    leading_part = sympy.Rational(to_fraction(inside.constant)) * inside.term.to_sympy()
    x = sympy.expand(argument / leading_part - 1, log=False)
    # x tends to 0, unless turning L's constant into a fraction has changed its value.
    if eventual_sign(x) != 0 and leading(x).term.trend >= 0:
        raise Undecided("an irrational constant")
    return _log_of_leading(inside) + x + REMAINDER * x**2


def _log_of_leading(inside: Leading) -> Any:
    constant, term = inside
    logs = [sympy.Rational(term[scale]) * log_of_scale(scale) for scale in term.scales]
    return sympy.Add(*logs) + sympy.log(sympy.Rational(to_fraction(constant)))


def _without_rounding_error(term: Term) -> Term:
    """Drop the tiny powers that rounding leaves in a product such as 2ⁿ·3ⁿ/6ⁿ."""
    tolerance = float(TOLERANCE)
    return Term({scale: power for scale, power in term.powers.items() if abs(power) > tolerance})
