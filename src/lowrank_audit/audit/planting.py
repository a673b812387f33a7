"""What is planted to test the auditor: false claims, and faults in the algorithms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from lowrank_audit.audit.claim import Claim, evaluate


@dataclass(frozen=True)
class Fault:
    name: str
    target: str  # `module:attribute` to replace; callers must reach it through the module
    broken: Callable[[Any], Any]  # from the sound function to the faulty one
    must_change: tuple[str, ...]  # claims that pass without the fault and must not with it


def falsified(claim: Claim, how: str, **changes: Any) -> Claim:
    """`claim` under the id `….how`, with some fields of its check changed."""
    return replace(claim, id=f"{claim.id}.{how}", check=replace(claim.check, **changes))  # type: ignore[type-var]


def too_strong(claim: Claim, axis: str) -> Claim:
    """A rate claim with its exponent in `axis` made stronger by 1/2."""
    check: Any = claim.check
    power = -0.5 * (check.axes[axis] or 1)
    return falsified(
        claim, f"too-strong-in-{axis}", bound=lambda t: evaluate(check.bound, t) * t[axis] ** power
    )


def constant_too_small(claim: Claim, factor: float) -> Claim:
    """An exact or probability claim with its right side multiplied by `factor`."""
    check: Any = claim.check
    return falsified(claim, "constant-too-small", rhs=lambda t: evaluate(check.rhs, t) * factor)


def reversed_sides(claim: Claim) -> Claim:
    check: Any = claim.check
    return falsified(claim, "reversed", lhs=check.rhs, rhs=check.lhs)
