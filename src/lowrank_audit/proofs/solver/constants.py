"""How the solver works with constants such as log 2, which are not exact fractions.

They are worked out to 40 digits, and two that agree to 20 are taken to be equal. The spare digits
absorb the rounding errors of a calculation.

Most modules of the solver call this one. They use `to_real` to compare or combine constants, and
`to_fraction` for exponents, since the linear programs work in exact fractions. For example,
log 8 / log 4 is recognised as exactly 3/2:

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
REAL.dps = 40  # the number of significant decimal digits
TOLERANCE = REAL.mpf(10) ** -20  # two constants that differ by less than this count as equal

# A fraction is *simple* if its denominator is at most this. Two such fractions differ by at least
# 10⁻¹², far more than TOLERANCE, so a number can be taken for at most one of them.
SIMPLE_DENOMINATOR = 10**6
# SymPy records in a float's `_prec` how many of its bits are accurate. A result with fewer than
# this is taken to be nothing but rounding error.
MIN_BITS = 20


@lru_cache(maxsize=1024)
def to_real(number: Any) -> Any:
    """Convert a SymPy number to an mpmath one.

    If it is infinite or not real, raise `Undecided`, the solver's way to answer neither yes nor no.
    """
    value = number.evalf(REAL.dps)
    if not (value.is_Number and value.is_finite):
        raise Undecided(f"{number} is not a real number")
    # When every digit cancels, as in log 4 − 2 log 2, SymPy returns a tiny inaccurate float for 0.
    if value.is_Float and value._prec < MIN_BITS:
        return REAL.zero
    return REAL.mpf(sympy.Float(value, REAL.dps)._mpf_)


def to_fraction(number: Any) -> Fraction:
    """Convert a SymPy or mpmath number to a fraction.

    A SymPy rational is converted exactly. Any other number becomes the simple fraction that is
    within TOLERANCE of it, or, if there is none, the fraction that its decimal digits spell.
    """
    if getattr(number, "is_Rational", False):
        return Fraction(int(number.p), int(number.q))  # SymPy's numerator and denominator
    if isinstance(number, sympy.Basic):
        number = to_real(number)
    precise = Fraction(str(number))
    simple = precise.limit_denominator(SIMPLE_DENOMINATOR)
    return simple if abs(simple - precise) < float(TOLERANCE) else precise
