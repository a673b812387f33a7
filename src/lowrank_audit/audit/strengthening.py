"""False claims made mechanically, by strengthening true ones where they have no room."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.exact import Exact
from lowrank_audit.audit.hypotheses import requires
from lowrank_audit.audit.probability import Probability
from lowrank_audit.audit.rate import Rate
from lowrank_audit.audit.statistics.exponents import SHRINKS
from lowrank_audit.audit.values import Value, evaluate, names_in, spoken
from lowrank_audit.audit.verdict import PASSING

# The power by which a bound is made stronger in each variable, and in any other.
POWERS = {"n": 0.1, "log_n": 1.0, "np": 0.15, "mu": 0.5, "k": 0.5}
OTHER_POWER = 0.15


class Stronger(NamedTuple):
    claim: Claim
    of: str  # the id of the true claim
    how: str  # such as "n^0.1"


def stronger_forms(claim: Claim, row: Any) -> list[Stronger]:
    """The false claims that a claim gives, going by its `row` of the ledger.

    Only a row that passes gives any, and only where it is tight: a loose bound made stronger may
    well be true. A rate is tight in a variable whose fitted exponent is within the slack of the
    claimed one. If it is tight in all that it fits, it is also strengthened in those of `POWERS`
    that its bound names and it does not fit, since it claims them without a test. An explicit
    constant is tight if the trials contradict half of it.
    """
    check, changes = claim.check, {}
    if row.verdict not in PASSING:
        return []
    if isinstance(check, Rate):
        changes = {
            how: {"bound": _times(check.bound, factor)} for how, factor in _factors(check, row)
        }
    elif isinstance(check, Exact | Probability) and str(row.tight) == "True":
        changes = {"half the constant": {"rhs": _times(check.rhs, "0.5")}}
    base = replace(claim, hypotheses=requires())  # they never decide whether a row passes
    return [
        Stronger(
            replace(base, id=f"{claim.id}.stronger-{index}", check=replace(check, **fields)),  # type: ignore[type-var]
            claim.id,
            how,
        )
        for index, (how, fields) in enumerate(changes.items())
    ]


def _factors(check: Rate, row: Any) -> Iterator[tuple[str, str]]:
    """Words for each strengthening, and the factor by which it multiplies the bound."""
    exponents, axes = json.loads(row.exponents), {"delta": SHRINKS} | dict(check.axes)
    logarithms = [part["variable"] for part in json.loads(row.power)]
    fitted = {_variable(e["variable"]) for e in exponents}
    tight = [e["variable"] for e in exponents if e["tight"]]
    if len(tight) == len(exponents):
        untested = POWERS.keys() - {"n", "log_n", *fitted}
        tight += [name for name in names_in(check.bound) if name in untested]
    for axis in tight:
        name = _variable(axis)
        power = POWERS.get(name, OTHER_POWER)
        how = "log n" if name == "log_n" else f"{spoken(name)}^{power:g}"
        sign = (1 if axes.get(axis) == SHRINKS else -1) * (-1 if check.lower else 1)
        yield how, f"({axis}) ** {sign * power}"
        if f"log {axis}" in logarithms:
            yield f"log {axis}", f"log({axis}) ** {sign}"


def _variable(axis: str) -> str:
    """What an axis varies: np for "np / log(n)**2"."""
    named = [name for name in names_in(axis) if name in POWERS and name != "n"]
    return named[0] if named else axis


def _times(value: Value, factor: str) -> Value:
    return lambda table: evaluate(value, table) * evaluate(factor, table)
