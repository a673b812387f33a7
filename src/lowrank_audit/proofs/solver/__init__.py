"""The decision procedure behind `proofs.decide`: orders of growth as linear programs.

A question is a step, such as n·p ≳ log²n, and some givens, such as n·p ≥ log⁵n. The step's margin
is the side that should be larger over the other, and the step holds if that stays above a positive
constant as n grows. In logarithms a product of powers is linear, so this is a linear program.

A yes comes with multipliers, which are exponents for the givens. Write each given as a ratio that
is ≳ 1, and raise it to its multiplier: the margin is the product of these, times a factor that does
not tend to 0. A no comes with a witness: a family of values, in which each name is a function of n,
that meets the givens and along which the step fails.

The modules, in an order in which they can be read:

    constants        numbers to 40 digits, and when two count as equal
    terms            a product of powers, such as n·p/log²n
    orders           a formula's order of size, as a maximum of minima of terms
    simplex          the simplex method in exact fractions
    linear_programs  the multipliers for a set of terms
    cases            a linear program for each choice of the largest term of each sum
    atoms            a symbol for each logarithm and exponential
    bounds           upper bounds that keep their constants
    derived_facts    what follows from those constants, and from how log and exp grow
    premises         turns the formulas, as typed, into all that may be assumed

These are needed only for a no:

    leading          the leading term of a function of n
    starting_orders  a first guess at a family, from the SMT solver Z3
    witness          the search from there for a family that meets the givens as typed
    refutation       sets up that search for a question that has no proof

Throughout, x ≳ y means that x ≥ cy for some constant c > 0 and all large n. A *name* is a variable
in the user's formulas, such as p, and every name is positive.
"""

from lowrank_audit.base.errors import InputError


class Undecided(InputError):
    """The question lies outside what can be decided here. It is neither a yes nor a no."""
