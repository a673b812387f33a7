"""The assumptions and the `step` helper that the modules of proofs/ share.

Comparisons are strings in the formula language. The graph has n vertices in k clusters, with edge
probability p inside a cluster and q across. `sigma` is σ, where σ² is the largest variance of an
entry of the adjacency matrix, and `mu` is (p − q)n/k. statements.py explains the other variables.
"""

from dataclasses import replace
from typing import Any

from lowrank_audit.paper import Step
from lowrank_audit.sbm.conditions import BY_NAME, C0

# These are the conditions of conditions.py, by name. There σ stands for a formula with a maximum,
# √max{p(1 − p), q(1 − q)}. In the proofs it stays a variable, and MODEL_FACTS gives the one fact
# about it that they need. So `where`, which says what the names in a condition stand for, is
# replaced by one that gives only the values of the paper's unspecified constants, C and C₀.
PROOF_CONDITIONS = {
    name: replace(condition, where={"C": 1, "C0": C0}) for name, condition in BY_NAME.items()
}
MODEL_FACTS = ["p <= 1", "k >= 1", "sigma**2 <= p"]

# When a step fails, the solver reports a family of parameters on which it does. Such steps also
# assume the facts below, so that the counterexample is not a degenerate block model.
TYPICAL_SETTING = ["k >= 2", "p <= 1 / 2", "2 * sigma**2 >= p"]
# `lam1` is the mean adjacency matrix's largest eigenvalue. It has this value if all clusters have
# the same size.
EQUAL_CLUSTERS = "lam1 == n * q + mu"


def step(name: str, **fields: Any) -> Step:
    """Make a `Step` of this paper. C₀, the constant in Proposition 2.3, does not grow with n.

    A step gives its comparison as `inequality`, or names in `shows` the conclusion of its statement
    that it proves. A step with neither is one whose formula our copy of the paper lacks.
    """
    return Step(id=f"sbm.step.{name}", constants=["C0"], **fields)
