"""Deliberate errors that test the audit itself: false claims, and bugs in the algorithms.

A paper lists them in its planted.py, as `FALSE_CLAIMS` and `FAULTS`. `lowrank-audit selftest` then
checks that none of them goes unnoticed, as in mutation testing.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from lowrank_audit.audit.claim import Claim


@dataclass(frozen=True)
class Fault:
    """A bug to plant in an algorithm, which some rows of the ledger must notice.

    Parameters
    ----------
    name : the bug in a few words.
    target : `module:attribute` to replace; callers must reach it through the module.
    broken : a function that takes the sound function and returns the faulty one.
    must_change : ids of claims that pass without the fault and must not with it.

    Examples
    --------
    >>> fault = Fault("twice the root", "math:sqrt", lambda f: lambda x: 2 * f(x), ("mine.root",))
    >>> fault.broken(lambda x: x**0.5)(9)
    6.0
    """

    name: str
    target: str
    broken: Callable[[Any], Any]
    must_change: tuple[str, ...]


def falsified(claim: Claim, how: str, **changes: Any) -> Claim:
    """A false form of a true claim, for a paper's FALSE_CLAIMS.

    Parameters
    ----------
    claim : the true claim.
    how : a word for the change, which is added to the claim's id.
    changes : new values for fields of its check.

    Examples
    --------
    >>> from lowrank_audit.paper import Exact
    >>> true = Claim(id="mine.small", statement="", source="stated", table="t", check=Exact("x", 1))
    >>> falsified(true, "zero", rhs=0).id
    'mine.small.zero'
    """
    check: Any = claim.check
    return replace(claim, id=f"{claim.id}.{how}", check=replace(check, **changes))


def reversed_sides(claim: Claim) -> Claim:
    """An `Exact` or `Probability` claim with its inequality's sides swapped, for FALSE_CLAIMS.

    Parameters
    ----------
    claim : the true claim.

    Examples
    --------
    >>> from lowrank_audit.paper import Exact
    >>> true = Claim(id="mine.small", statement="", source="stated", table="t", check=Exact("x", 1))
    >>> reversed_sides(true).check.rhs
    'x'
    """
    check: Any = claim.check
    return falsified(claim, "reversed", lhs=check.rhs, rhs=check.lhs)
