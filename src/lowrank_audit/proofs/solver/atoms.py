"""Gives each logarithm and exponential a name, so that what is left is sums and powers."""

from collections.abc import Callable
from typing import Any

import sympy

from lowrank_audit.proofs.solver.orders import LOGS, SIZE, Undecided, real

ONE = sympy.S.One
BUILT_IN = {LOGS[1]: SIZE, LOGS[2]: LOGS[1], ONE: sympy.E}


class Atoms:
    """`at_most_one` says whether a plain expression is known to be ≤ 1.

    The logarithm of any other is taken to be positive, as a difference is.
    """

    def __init__(self, at_most_one: Callable[[Any], bool]) -> None:
        self.at_most_one = at_most_one
        self.exp_of: dict[Any, Any] = dict(BUILT_IN)  # from each positive u to exp(u)
        self.logs: dict[Any, Any] = {}  # from each new name to what it is the logarithm of
        self.assumed: list[Any] = []  # the logarithms that are taken to be positive

    def named(self, expr: Any) -> Any:
        if expr.is_number or expr.is_Symbol:
            return expr
        if isinstance(expr, sympy.log):
            return self._log(self.named(expr.args[0]))
        base, exponent = expr.as_base_exp()
        if not exponent.is_Rational:
            return self._power(self.named(base), self.named(exponent))
        args = [self.named(arg) for arg in expr.args]
        if isinstance(expr, sympy.Max | sympy.Min):
            return expr.func(*args, evaluate=False)
        if isinstance(expr, sympy.Abs):  # SymPy writes √(log²n) as |log n|
            if not args[0].is_positive:
                raise Undecided(f"the sign of {args[0]} is not known; give its size a name")
            return args[0]
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
            raise Undecided(f"{expr} has no rule here; give it a name, and say what is known of it")
        return expr.func(*args)

    def add_sum(self, total: Any) -> None:
        """Record exp(a + b) = exp(a) exp(b), if both of those have names."""
        terms = [term.as_coeff_Mul(rational=True) for term in total.args]
        if all(rest in self.exp_of for _, rest in terms):
            self.exp_of[total] = sympy.Mul(*(self.exp_of[rest] ** by for by, rest in terms))

    def _log(self, of: Any, assume: bool = True) -> Any:
        if of.is_number:
            if real(of) <= 0:
                raise Undecided(f"{of} has no logarithm")
            return -sympy.log(1 / of) if real(of) < 1 else sympy.log(of)
        for power, value in self.exp_of.items():
            for sign in (1, -1):
                if of == value**sign:
                    return sign * power
        base, by = of.as_base_exp()
        if by != 1 and (base.is_Symbol or base.is_Add) and by > 0:
            return by * self._log(base, assume)
        sign = -1 if self.at_most_one(of) else 1
        known = sign < 0 or self.at_most_one(1 / of)
        if not (known or assume):
            raise Undecided(
                f"a power of {of} grows or shrinks as that is above or below 1; give which it is"
            )
        name = sympy.Symbol(f"log({of**sign})", positive=True)
        self.exp_of[name] = self.logs[name] = of**sign
        self.assumed += [name] * (not known)
        return sign * name

    def _power(self, base: Any, exponent: Any) -> Any:
        """A product with one factor exp(u)^r for each term r·u of its logarithm."""
        simple = all(each.is_Rational for each in exponent.atoms() if each.is_number)
        if simple and len(exponent.free_symbols) == 1 and exponent.is_rational_function():
            exponent = sympy.apart(exponent)  # so that 2s/(2s + 1) is 1 − 1/(2s + 1)
        split = base.free_symbols <= {*LOGS, *self.exp_of.values()}  # each has a known logarithm
        factors = sympy.Mul.make_args(base) if split else [base]
        found = ONE
        for factor, term in ((f, t) for f in factors for t in sympy.Add.make_args(exponent)):
            if term.is_Rational:
                found *= factor**term
                continue
            by, power = (term * self._log(factor, assume=False)).as_coeff_Mul(rational=True)
            if power.is_negative:
                by, power = -by, -power
            if power.is_number:
                found *= sympy.exp(by * power)
            else:
                name = sympy.Symbol(f"exp({power})", positive=True)
                found *= self.exp_of.setdefault(power, name) ** by
        return found


def is_plain(expr: Any) -> bool:
    """Whether it has no logarithm but those of n, and no name in an exponent."""
    return all(
        each.is_number or each in (sympy.log(SIZE), sympy.log(sympy.log(SIZE)))
        for each in expr.atoms(sympy.log, sympy.exp)
    ) and all(each.is_number or each.exp.is_Rational for each in expr.atoms(sympy.Pow))
