"""False claims and faulty algorithms that the auditor must catch."""

from collections.abc import Callable
from typing import Any

from lowrank_audit.paper import Claim, Fault, evaluate, falsified, reversed_sides
from lowrank_audit.sbm.claims import main_result, polynomial, section_4, tools


def constant_too_small(claim: Claim, factor: float) -> Claim:
    """An exact or probability claim with its right side multiplied by `factor`."""
    check: Any = claim.check
    return falsified(claim, "constant-too-small", rhs=lambda t: evaluate(check.rhs, t) * factor)


_TRUE = {
    claim.id.removeprefix("sbm."): claim
    for module in (main_result, polynomial, section_4, tools)
    for claim in module.CLAIMS
}

# The selftest strengthens every tight bound by itself. These are the kinds that it cannot make:
# a loose bound pushed past the truth, and a statement changed in form.
FALSE_CLAIMS = [
    falsified(_TRUE["lemma-3.4"], "falls-as-root-n", bound="sqrt(k * p / n)"),
    constant_too_small(_TRUE["claim-d.1.inside"], 1 / 10),
    constant_too_small(_TRUE["lemma-3.1"], 1 / 100),
    constant_too_small(_TRUE["lemma-4.1"], 1 / 100),
    constant_too_small(_TRUE["section-1.4.deviation"], 1 / 10),
    reversed_sides(_TRUE["theorem-3.1.largest"]),
    reversed_sides(_TRUE["proposition-2.1.product"]),
    falsified(_TRUE["section-3"], "overstated", for_large_n=False),
    falsified(_TRUE["claim-3.1.rest"], "overstated", rhs="n ** -log(n)"),
    falsified(_TRUE["section-1.3"], "one-more", values=lambda t: t.assign(value=t.guessed_k > t.k)),
]

Function = Callable[..., Any]


def _one_fewer(function: Function) -> Function:
    return lambda data, k, *rest: function(data, k - 1, *rest)


FAULTS = [
    Fault(
        "k − 1 eigenvectors",
        "lowrank_audit.sbm.algorithm:embed",
        _one_fewer,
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
        _one_fewer,
        ("sbm.section-1.2.mst",),
    ),
]
