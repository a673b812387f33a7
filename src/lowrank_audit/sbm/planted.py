"""Deliberately false claims and buggy algorithms, with which the selftest tests the auditor.

No claim in FALSE_CLAIMS may pass. Each of the FAULTS replaces one function by a buggy version, and
lists the true claims that must then stop passing.

`lowrank-audit selftest` reads both lists. `falsified(claim, how, **changes)` copies a true claim
with some fields of its check changed, and `reversed_sides` swaps the two sides of its inequality. k
is the number of clusters.
"""

from collections.abc import Callable
from typing import Any

from lowrank_audit.paper import Claim, Fault, evaluate, falsified, reversed_sides
from lowrank_audit.sbm.claims import main_result, polynomial, section_4, tools


def constant_too_small(claim: Claim, factor: float) -> Claim:
    """Falsify a claim of the form lhs ≤ rhs, by multiplying its right side by `factor`."""
    check: Any = claim.check
    return falsified(
        claim, "constant-too-small", rhs=lambda table: evaluate(check.rhs, table) * factor
    )


_TRUE_CLAIMS = {
    claim.id.removeprefix("sbm."): claim
    for module in (main_result, polynomial, section_4, tools)
    for claim in module.CLAIMS
}

# Where a bound is tight, the selftest makes a false claim by itself, by strengthening it a little.
# Two kinds must be written out here: a loose bound, which takes a large change to become false, and
# a false statement of a different form from the true one.
FALSE_CLAIMS = [
    falsified(_TRUE_CLAIMS["lemma-3.4"], "falls-as-root-n", bound="sqrt(k * p / n)"),
    constant_too_small(_TRUE_CLAIMS["claim-d.1.inside"], 1 / 10),
    constant_too_small(_TRUE_CLAIMS["lemma-3.1"], 1 / 100),
    constant_too_small(_TRUE_CLAIMS["lemma-4.1"], 1 / 100),
    constant_too_small(_TRUE_CLAIMS["section-1.4.deviation"], 1 / 10),
    reversed_sides(_TRUE_CLAIMS["theorem-3.1.largest"]),
    reversed_sides(_TRUE_CLAIMS["proposition-2.1.product"]),
    falsified(_TRUE_CLAIMS["section-3"], "overstated", for_large_n=False),
    falsified(_TRUE_CLAIMS["claim-3.1.rest"], "overstated", rhs="n ** -log(n)"),
    falsified(
        _TRUE_CLAIMS["section-1.3"],
        "one-more",
        values=lambda table: table.assign(value=table.guessed_k > table.k),
    ),
]

Function = Callable[..., Any]


def _with_k_minus_one(function: Function) -> Function:
    """Wrap a function whose second argument is k, so that it is given k − 1."""
    return lambda data, k, *rest: function(data, k - 1, *rest)


FAULTS = [
    Fault(
        "k − 1 eigenvectors",
        "lowrank_audit.sbm.algorithm:embed",
        _with_k_minus_one,
        (
            "sbm.theorem-1.1.clear-cut",
            "sbm.theorem-1.1.constant",
            "sbm.lemma-3.1",
            "sbm.section-1.4.deviation",
        ),
    ),
    Fault(
        "one edge too few cut from the tree",
        "lowrank_audit.sbm.kernels.linkage:cut_tree",
        _with_k_minus_one,
        ("sbm.section-1.2.mst",),
    ),
]
