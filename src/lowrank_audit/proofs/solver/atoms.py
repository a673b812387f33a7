"""Replaces each logarithm and exponential by a new symbol, so that only sums and powers are left.

Such a symbol is called an atom. The solver decides a proof step by linear programs in the
exponents of the symbols. premises.py makes this replacement in every formula, and derived_facts.py
then tells the linear programs how the atoms are related. A *question* is one step with its givens.
`Undecided` is raised for a formula that the solver cannot handle.

`SIZE` is the symbol for n, the variable that grows, and `LOGS[k]` is n with k logarithms taken. The
*givens* are the comparisons that a step may assume.

>>> d, x = sympy.symbols("d x", positive=True)
>>> atoms = Atoms(is_at_most_one=lambda expr: False)
>>> sorted(atoms.substitute(sympy.log(d) * sympy.exp(-2 * x)).free_symbols, key=str)
[exp(x), log(d)]
>>> atoms.assumed_positive
[log(d)]
"""

import itertools
from collections.abc import Callable
from typing import Any

import sympy

from lowrank_audit.proofs.solver import Undecided
from lowrank_audit.proofs.solver.constants import to_real
from lowrank_audit.proofs.solver.terms import LOGS, SIZE

# These exponentials are known in every question: exp(log n) = n, exp(log log n) = log n and
# exp(1) = e. Each key is u, and its value is exp(u).
BUILT_IN = {LOGS[1]: SIZE, LOGS[2]: LOGS[1], sympy.S.One: sympy.E}


class Atoms:
    """The atoms of one question. Like every other symbol, each must be positive.

    `is_at_most_one(x)` says whether the givens show that x ≤ 1. If they do, log x is written as
    −log(1/x). If they show neither that nor x ≥ 1, log x is assumed to be positive.
    """

    def __init__(self, is_at_most_one: Callable[[Any], bool]) -> None:
        self.is_at_most_one = is_at_most_one
        self.exp_of: dict[Any, Any] = dict(BUILT_IN)  # from each positive u to exp(u)
        self.logs: dict[Any, Any] = {}  # from each atom log(x) to x
        self.assumed_positive: list[Any] = []  # the atoms log(x) whose sign is not known

    def substitute(self, expr: Any) -> Any:
        """Rewrite the expression in terms of atoms, making new ones as needed."""
        if expr.is_number or expr.is_Symbol:
            return expr
        if isinstance(expr, sympy.log):
            return self._log(self.substitute(expr.args[0]))
        base, exponent = expr.as_base_exp()
        if not exponent.is_Rational:
            return self._power(self.substitute(base), self.substitute(exponent))
        args = [self.substitute(arg) for arg in expr.args]
        if isinstance(expr, sympy.Max | sympy.Min):
            return expr.func(*args, evaluate=False)
        if isinstance(expr, sympy.Abs):  # SymPy writes √(log²n) as |log n|.
            if not args[0].is_positive:
                raise Undecided(f"the sign of {args[0]} is not known; give its size a name")
            return args[0]
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
            raise Undecided(f"{expr} has no rule here; give it a name, and say what is known of it")
        return expr.func(*args)

    def add_sum(self, total: Any) -> None:
        """Record that exp(a + b) = exp(a) exp(b), if both factors are already known."""
        terms = [term.as_coeff_Mul(rational=True) for term in total.args]
        if all(u in self.exp_of for _, u in terms):
            factors = [self.exp_of[u] ** coefficient for coefficient, u in terms]
            self.exp_of[total] = sympy.Mul(*factors)

    def _log(self, argument: Any, may_assume_positive: bool = True) -> Any:
        if argument.is_number:
            return _log_of_number(argument)
        # If the argument is a known exp(u) or its reciprocal, the logarithm is ±u, with no new
        # atom.
        for u, exp_u in self.exp_of.items():
            for sign in (1, -1):
                if argument == exp_u**sign:
                    return sign * u
        base, exponent = argument.as_base_exp()
        if exponent != 1 and (base.is_Symbol or base.is_Add) and exponent > 0:
            return exponent * self._log(base, may_assume_positive)

        if self.is_at_most_one(argument):
            return -self._new_log(argument**-1)
        if self.is_at_most_one(1 / argument):
            return self._new_log(argument)
        if not may_assume_positive:
            raise Undecided(
                f"a power of {argument} grows or shrinks as that is above or below 1;"
                " give which it is"
            )
        atom = self._new_log(argument)
        self.assumed_positive.append(atom)
        return atom

    def _new_log(self, argument: Any) -> Any:
        atom = sympy.Symbol(f"log({argument})", positive=True)
        self.exp_of[atom] = argument
        self.logs[atom] = argument
        return atom

    def _power(self, base: Any, exponent: Any) -> Any:
        """Write base^exponent as a product, with a factor for each term of exponent · log(base)."""
        is_rational = all(leaf.is_Rational for leaf in exponent.atoms() if leaf.is_number)
        if is_rational and len(exponent.free_symbols) == 1 and exponent.is_rational_function():
            exponent = sympy.apart(exponent)  # For example, 2s/(2s + 1) becomes 1 − 1/(2s + 1).
        # Split the base into its factors only if each of its symbols has a known logarithm already.
        logs_are_known = base.free_symbols <= {*LOGS, *self.exp_of.values()}
        factors = sympy.Mul.make_args(base) if logs_are_known else [base]
        product = sympy.S.One
        for factor, term in itertools.product(factors, sympy.Add.make_args(exponent)):
            if term.is_Rational:
                product *= factor**term
            else:
                product *= self._exp(term * self._log(factor, may_assume_positive=False))
        return product

    def _exp(self, exponent: Any) -> Any:
        """Write exp(r·u) as the atom exp(u) to the power r, for a positive u and a rational r."""
        r, u = exponent.as_coeff_Mul(rational=True)
        if u.is_negative:
            r, u = -r, -u
        if u.is_number:
            return sympy.exp(r * u)
        return self.exp_of.setdefault(u, sympy.Symbol(f"exp({u})", positive=True)) ** r


def _log_of_number(number: Any) -> Any:
    """The logarithm of a positive number.

    For x < 1 it is written as −log(1/x), so that the negative term is visible in any sum that has
    it.
    """
    if to_real(number) <= 0:
        raise Undecided(f"{number} has no logarithm")
    return -sympy.log(1 / number) if to_real(number) < 1 else sympy.log(number)


def needs_no_atoms(expr: Any) -> bool:
    """Whether an expression can be used as it is, with no new atoms.

    It can if its only logarithms of symbols are log n and log log n, and no exponent has a symbol.
    """
    logs_of_n = (sympy.log(SIZE), sympy.log(sympy.log(SIZE)))
    if not all(call.is_number or call in logs_of_n for call in expr.atoms(sympy.log, sympy.exp)):
        return False
    return all(power.is_number or power.exp.is_Rational for power in expr.atoms(sympy.Pow))
