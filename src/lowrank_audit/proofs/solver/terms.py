"""A term is a product of powers, such as n·p/log²n. The whole solver computes with these.

The solver, which `proofs/decide.py` calls, compares orders of growth as n tends to infinity.

A term is stored as its logarithm, a linear form. That of n·p/log²n is log p + log n − 2 log log n,
so its coefficients are {"p": 1, N: 1, LOG_N: -2}. A key is either a *name*, which is any
variable of the author's other than n, or a *scale*, a tuple that stands for a factor that depends
on n alone.

>>> term = Term({"p": 1, N: 1, LOG_N: -2})
>>> term.along({"p": Term({N: -1})}) == Term({LOG_N: -2})  # with p = 1/n it is 1/log²n
True
>>> Term({N: 1, LOG_N: -100}).trend  # n outgrows every power of log n
1
"""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import sympy

ZERO = Fraction(0)

# The scale (a, b, c, d) is the factor exp(nᵃ (log n)ᵇ (log log n)ᶜ (log log log n)ᵈ). Thus n is
# (0, 1, 0, 0), and eⁿ is (1, 0, 0, 0). Compared as tuples, scales sort by how fast they grow.
Scale = tuple[Fraction | int, ...]
N: Scale = (0, 1, 0, 0)
LOG_N: Scale = (0, 0, 1, 0)
LOG_LOG_N: Scale = (0, 0, 0, 1)
BOUNDED: Scale = (0, 0, 0, 0)  # the number e, so that its power is the logarithm of a constant

# The author may choose which variable tends to infinity. Whatever its name, the comments call it n,
# and its SymPy symbol has this placeholder as its name.
LARGE = "LARGE_"
# The SymPy symbols for n, log n, log log n and log log log n. The index counts the logarithms.
LOGS = [sympy.Symbol("log(" * depth + LARGE + ")" * depth, positive=True) for depth in range(4)]
SIZE = LOGS[0]
SCALE_OF_SYMBOL: dict[Any, Scale] = {SIZE: N, LOGS[1]: LOG_N, LOGS[2]: LOG_LOG_N}
SYMBOL_OF_SCALE = {scale: symbol for symbol, scale in SCALE_OF_SYMBOL.items()}


class Term:
    """`powers` gives the exponent of each name and scale. It holds no zeros."""

    def __init__(self, powers: Mapping[Any, Fraction | int] | None = None) -> None:
        self.powers = {
            key: power if type(power) is Fraction else Fraction(power)
            for key, power in (powers or {}).items()
            if power
        }

    @classmethod
    def of_symbol(cls, symbol: Any) -> "Term":
        return cls({SCALE_OF_SYMBOL.get(symbol, symbol.name): 1})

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
        shared = {
            key: power + other[key] for key, power in self.powers.items() if key in other.powers
        }
        return Term(self.powers | other.powers | shared)

    def __pow__(self, exponent: Fraction | int) -> "Term":
        return Term({key: power * exponent for key, power in self.powers.items()})

    def __truediv__(self, other: "Term") -> "Term":
        return self * other**-1

    def __lt__(self, other: "Term") -> bool:
        """Whether this is of smaller order. Both must be functions of n alone."""
        return (self / other).trend < 0

    @property
    def names(self) -> list[str]:
        return [key for key in self.powers if isinstance(key, str)]

    @property
    def scales(self) -> list[Scale]:
        """Its scales, from the one that grows fastest."""
        return sorted((key for key in self.powers if not isinstance(key, str)), reverse=True)

    @property
    def trend(self) -> int:
        """1 if this function of n grows without bound, −1 if it tends to 0, and 0 if it is 1."""
        scales = self.scales
        if not scales:
            return 0
        return 1 if self[scales[0]] > 0 else -1

    def along(self, family: Mapping[str, "Term"]) -> "Term":
        """Replace each name by the function of n that `family` gives for it."""
        without_names = Term({scale: self[scale] for scale in self.scales})
        return multiply([without_names, *(family[name] ** self[name] for name in self.names)])

    def to_sympy(self) -> Any:
        """Write a function of n alone as a SymPy expression."""
        factors = []
        for scale in self.scales:
            power = sympy.Rational(self[scale])
            if scale in SYMBOL_OF_SCALE:
                factors.append(SYMBOL_OF_SCALE[scale] ** power)
            else:
                factors.append(sympy.exp(power * log_of_scale(scale)))
        return sympy.Mul(*factors)


ONE = Term()


def multiply(terms: Iterable[Term]) -> Term:
    return reduce(Term.__mul__, terms, ONE)


def names_in(terms: Iterable[Term]) -> list[str]:
    return sorted({name for term in terms for name in term.names})


def scales_in(terms: Iterable[Term]) -> list[Scale]:
    """Return the scales that occur in the terms, plus n and log n, the fastest growing first."""
    scales = {scale for term in terms for scale in term.scales}
    return sorted(scales | {N, LOG_N}, reverse=True)


def log_of_scale(scale: Scale) -> Any:
    """The logarithm of the factor that the scale stands for, in SymPy."""
    factors = (log ** sympy.Rational(power) for log, power in zip(LOGS, scale, strict=True))
    return sympy.Mul(*factors)


def as_formula(text: str, large: str) -> str:
    """Turn what SymPy prints into the text of a `Formula`.

    `large` is the author's name for the variable that tends to infinity.
    """
    text = text.replace(LARGE, large)
    return re.sub(r"\b(Max|Min|Abs)\(", lambda match: match[0].lower(), text)
