"""How the solver works with constants such as log 2, which are not exact fractions.

They are worked out to 40 digits, and two that agree to 20 are taken to be equal.

>>> to_fraction(sympy.log(8) / sympy.log(4))
Fraction(3, 2)
"""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import sympy

from lowrank_audit.proofs.solver import Undecided

# An mpmath context of our own, so that the user's precision is left alone.
REAL = mpmath.mp.clone()
REAL.dps = 40
TOLERANCE = REAL.mpf(10) ** -20

SIMPLE_DENOMINATOR = 10**6  # the largest that a fraction may have and count as simple
MIN_BITS = 20  # of precision; with fewer, a SymPy float is only rounding error


@lru_cache(maxsize=1024)
def to_real(number: Any) -> Any:
    """Convert a SymPy number to an mpmath one."""
    value = number.evalf(REAL.dps)
    if not (value.is_Number and value.is_finite):
        raise Undecided(f"{number} is not a real number")
    if value.is_Float and value._prec < MIN_BITS:  # Every digit cancelled, as in log 4 − 2 log 2.
        return REAL.zero
    return REAL.mpf(sympy.Float(value, REAL.dps)._mpf_)


def to_fraction(number: Any) -> Fraction:
    """Convert a SymPy or mpmath number, to a simple fraction if one is within the tolerance."""
    if getattr(number, "is_Rational", False):
        return Fraction(int(number.p), int(number.q))
    if isinstance(number, sympy.Basic):
        number = to_real(number)
    precise = Fraction(str(number))
    simple = precise.limit_denominator(SIMPLE_DENOMINATOR)
    return simple if abs(simple - precise) < float(TOLERANCE) else precise
