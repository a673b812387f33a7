"""Making false claims automatically, by strengthening true claims that have no room to spare.

`lowrank-audit selftest` judges these, and expects that hardly any of them passes.

A `Rate` check claims that a measurement is at most a constant times its `bound`, or at least that
if `lower` is set. It fits an exponent in each of its `axes`, which are columns or formulas that
either grow or tend to 0 (`SHRINKS`) in the claim's limit. `Exact` and `Probability` check an
inequality with an explicit constant, whose right side is `rhs`.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.exact import Exact
from lowrank_audit.audit.hypotheses import requires
from lowrank_audit.audit.planting import falsified
from lowrank_audit.audit.probability import Probability
from lowrank_audit.audit.rate import Rate
from lowrank_audit.audit.statistics.exponents import SHRINKS
from lowrank_audit.audit.values import Value, evaluate, names_in, spoken
from lowrank_audit.audit.verdict import PASSING

# The power of each variable by which a bound is made stronger. The names are those of the built-in
# papers: the size n, its logarithm, np = n × a sampling or edge probability, the incoherence mu,
# and the number of clusters k.
POWERS = {"n": 0.1, "log_n": 1.0, "np": 0.15, "mu": 0.5, "k": 0.5}
DEFAULT_POWER = 0.15


class StrongerClaim(NamedTuple):
    claim: Claim
    original_id: str
    how: str  # such as "n^0.1"


def stronger_forms(claim: Claim, row: Any) -> list[StrongerClaim]:
    """The false claims that can be made from a claim, given its `row` of the ledger.

    Only a row that passes gives any, and only where it is tight: a loose bound made stronger may
    well be true. A rate is tight in a variable whose fitted exponent is within `exponent_slack` of
    the claimed one. An explicit constant is tight if the trials contradict half of it.
    """
    if row.verdict not in PASSING:
        return []
    check = claim.check
    changes = {}  # the check's new fields, by the description of the strengthening
    if isinstance(check, Rate):
        for how, factor in _rate_factors(check, row):
            changes[how] = {"bound": _product(check.bound, factor)}
    # `tight` may be pandas' NA, which has no truth value.
    elif isinstance(check, Exact | Probability) and str(row.tight) == "True":
        changes["half the constant"] = {"rhs": _product(check.rhs, "0.5")}
    # The hypotheses never decide whether a row passes, so there is no need to examine them.
    unconditional = replace(claim, hypotheses=requires())
    return [
        StrongerClaim(falsified(unconditional, f"stronger-{index}", **fields), claim.id, how)
        for index, (how, fields) in enumerate(changes.items())
    ]


def _rate_factors(check: Rate, row: Any) -> Iterator[tuple[str, str]]:
    """Yield a description of each strengthening, and the factor that multiplies the bound."""
    directions = {"delta": SHRINKS} | dict(check.axes)
    # The ledger's column `power` lists the strengthenings that the check measured. It has an entry
    # such as "log n" only if the fitted exponents would show a factor of log n.
    resolved_variables = [part["variable"] for part in json.loads(row.power)]
    for axis in _tight_axes(check, json.loads(row.exponents)):
        name = _main_variable(axis)
        power = POWERS.get(name, DEFAULT_POWER)
        # An upper bound must get smaller in the claim's limit, and a lower bound larger.
        sign = 1 if directions.get(axis) == SHRINKS else -1
        if check.lower:
            sign = -sign
        how = "log n" if name == "log_n" else f"{spoken(name)}^{power:g}"
        yield how, f"({axis}) ** {sign * power}"
        if f"log {axis}" in resolved_variables:
            yield f"log {axis}", f"log({axis}) ** {sign}"


def _tight_axes(check: Rate, exponents: list[dict[str, Any]]) -> list[str]:
    """The variables in which to strengthen a rate.

    These are the fitted variables in which the rate is tight. If it is tight in all of them, we add
    the variables of `POWERS`, other than n and log n, that occur in the bound but were not fitted.
    The claim asserts their exponents too, although its check does not test them.
    """
    tight = [exponent["variable"] for exponent in exponents if exponent["tight"]]
    if len(tight) == len(exponents):
        fitted = {_main_variable(exponent["variable"]) for exponent in exponents}
        untested = set(POWERS) - {"n", "log_n"} - fitted
        tight += [name for name in names_in(check.bound) if name in untested]
    return tight


def _main_variable(axis: str) -> str:
    """The variable that an axis is meant to vary, such as np for "np / log(n)**2"."""
    names = [name for name in names_in(axis) if name in POWERS and name != "n"]
    return names[0] if names else axis


def _product(value: Value, factor: str) -> Value:
    return lambda table: evaluate(value, table) * evaluate(factor, table)
