"""A formula's order of size: the largest of several smallest products of powers.

Up to a constant a sum is its largest term, and in logarithms a product of powers is linear. So an
order is a maximum of minima of linear forms, which a solver can compare.
"""

import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import Any

import mpmath
import sympy

from lowrank_audit.base.errors import InputError

MAX_TERMS = 64
ZERO = Fraction(0)

# The logarithm of a function of n alone is a sum of scales. A scale is a product of powers of n,
# log n, log log n and log log log n, kept as those four powers; so scales sort by their growth.
Scale = tuple[Fraction | int, ...]
BOUNDED: Scale = (0, 0, 0, 0)
N, LOG_N, LOG_LOG_N = (tuple(int(i == j) for j in range(4)) for i in (1, 2, 3))

# Whatever the name that grows is called, it is n in these modules and SIZE in their expressions.
LARGE = "LARGE_"
LOGS = [sympy.Symbol("log(" * i + LARGE + ")" * i, positive=True) for i in range(4)]
SIZE = LOGS[0]
SCALES: dict[Any, Scale] = dict(zip(LOGS, (N, LOG_N, LOG_LOG_N), strict=False))

# Constants are worked out to 40 digits, and two that agree to 20 are taken to be equal.
REAL = mpmath.mp.clone()
REAL.dps = 40
TOLERANCE = REAL.mpf(10) ** -20


class Undecided(InputError):
    """The question lies outside what can be decided here. It is neither a yes nor a no."""


class Term:
    """A product of powers, such as n p / log²n. Its keys are names, and scales for the rest."""

    def __init__(self, powers: Mapping[Any, Fraction | int] | None = None) -> None:
        self.powers = {
            key: power if type(power) is Fraction else Fraction(power)
            for key, power in (powers or {}).items()
            if power
        }

    @cached_property
    def _key(self) -> frozenset[Any]:
        return frozenset(self.powers.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __getitem__(self, key: Any) -> Fraction:
        return self.powers.get(key, ZERO)

    def __mul__(self, other: "Term") -> "Term":
        both = {key: by + other[key] for key, by in self.powers.items() if key in other.powers}
        return Term(self.powers | other.powers | both)

    def __pow__(self, power: Fraction | int) -> "Term":
        return Term({key: each * power for key, each in self.powers.items()})

    def __truediv__(self, other: "Term") -> "Term":
        return self * other**-1

    def __lt__(self, other: "Term") -> bool:
        """Of smaller order; for two functions of n alone."""
        return (self / other).trend < 0

    @property
    def names(self) -> list[str]:
        return [key for key in self.powers if isinstance(key, str)]

    @property
    def scales(self) -> list[Scale]:
        return sorted((key for key in self.powers if not isinstance(key, str)), reverse=True)

    @property
    def trend(self) -> int:
        """1 if this function of n grows without bound, −1 if it tends to 0, and 0 if it is 1."""
        return 0 if not self.scales else 1 if self[self.scales[0]] > 0 else -1

    def along(self, family: Mapping[str, "Term"]) -> "Term":
        """The function of n that it becomes when each name is one."""
        rest = Term({scale: self[scale] for scale in self.scales})
        return multiply([rest, *(family[name] ** self[name] for name in self.names)])


Order = list[tuple[Term, ...]]  # the largest of these minima
ONE = Term()


def multiply(terms: Iterable[Term]) -> Term:
    return reduce(Term.__mul__, terms, ONE)


def times(a: Order, b: Order) -> Order:
    return _tidy(tuple(x * y for x in xs for y in ys) for xs in a for ys in b)


def power(order: Order, exponent: Fraction) -> Order:
    raised = [tuple(term**exponent for term in terms) for terms in order]
    if exponent >= 0:
        return _tidy(raised)
    _limit(math.prod(map(len, raised)))
    return _tidy(product(*raised))  # a negative power turns a maximum into a minimum


def _tidy(order: Iterable[tuple[Term, ...]]) -> Order:
    tidy = list(dict.fromkeys(tuple(dict.fromkeys(terms)) for terms in order))
    _limit(sum(map(len, tidy)))
    return tidy


def _limit(terms: int) -> None:
    if terms > MAX_TERMS:
        raise Undecided(
            f"multiplied out, a formula has more than {MAX_TERMS} terms; give a part of it a name"
        )


class Reader:
    """Finds the orders of expressions whose logarithms and exponentials have been given names.

    A difference such as p − q may be of any order up to p's, so it becomes a name of its own.
    """

    def __init__(self) -> None:
        self.differences: dict[str, Any] = {}

    def order(self, expr: Any) -> Order:
        if expr.is_number:
            if not (expr.is_positive and expr.is_finite):
                raise Undecided(
                    f"only positive quantities have an order of size, and {expr} is not;"
                    " move each negative term to the other side, and write log(1/x) for x < 1"
                )
            return [(ONE,)]
        if expr.is_Symbol:
            return [(Term({SCALES.get(expr, expr.name): 1}),)]
        if expr.is_Mul:
            return reduce(times, map(self.order, expr.args))
        if expr.is_Pow:
            return power(self.order(expr.base), fraction(expr.exp))
        if expr.is_Add and parts(expr)[1] != 0:
            return self._difference(expr.as_content_primitive()[1])
        if isinstance(expr, sympy.Min):
            return reduce(
                lambda a, b: _tidy(xs + ys for xs in a for ys in b), map(self.order, expr.args)
            )
        return _tidy(terms for arg in expr.args for terms in self.order(arg))

    def product(self, factors: Iterable[tuple[Any, Fraction | int]]) -> Order:
        return reduce(times, (power(self.order(expr), Fraction(by)) for expr, by in factors))

    def _difference(self, expr: Any) -> Order:
        more, less = parts(expr)
        of_n = expr.free_symbols <= set(SCALES)
        if more != 0 and of_n and max(map(min, self.order(less))) < max(map(min, self.order(more))):
            return self.order(more)
        if more == 0 or of_n:
            raise Undecided(
                f"{expr} is negative, or its size depends on constants; multiply it out, or move"
                " each negative term to the other side"
            )
        if -expr in self.differences.values():
            raise Undecided(f"{expr} and {-expr} cannot both be positive; ask about each sign")
        name = f"({more} - ({less}))" if less.is_Add else f"({more} - {less})"
        self.differences[name] = expr
        return [(Term({name: 1}),)]


def parts(difference: Any) -> tuple[Any, Any]:
    """(a, b) for a − b."""
    less = -sympy.Add(*(arg for arg in difference.args if arg.could_extract_minus_sign()))
    return difference + less, less


@lru_cache(maxsize=1024)
def real(number: Any) -> Any:
    """A SymPy number as one of REAL's."""
    value = number.evalf(REAL.dps)
    if not (value.is_Number and value.is_finite):
        raise Undecided(f"{number} is not a real number")
    if value.is_Float and value._prec < 20:  # no digit is left, as in log 4 − 2 log 2
        return REAL.zero
    return REAL.mpf(sympy.Float(value, REAL.dps)._mpf_)


def fraction(number: Any) -> Fraction:
    """A number of SymPy's or of REAL's; as a simple fraction if it is within TOLERANCE of one."""
    if getattr(number, "is_Rational", False):
        return Fraction(int(number.p), int(number.q))
    close = Fraction(str(real(number) if isinstance(number, sympy.Basic) else number))
    simple = close.limit_denominator(10**6)
    return simple if abs(simple - close) < float(TOLERANCE) else close


def expression(term: Term) -> Any:
    """A function of n alone, back in SymPy."""
    known = {scale: symbol for symbol, scale in SCALES.items()}
    return sympy.Mul(
        *(
            known[scale] ** sympy.Rational(term[scale])
            if scale in known
            else sympy.exp(sympy.Rational(term[scale]) * of_scale(scale))
            for scale in term.scales
        )
    )


def of_scale(scale: Scale) -> Any:
    return sympy.Mul(*(log ** sympy.Rational(each) for log, each in zip(LOGS, scale, strict=True)))


def as_formula(text: str, n: str) -> str:
    """What SymPy prints, as a formula."""
    return re.sub(r"\b(Max|Min|Abs)\(", lambda m: m[0].lower(), text.replace(LARGE, n))
