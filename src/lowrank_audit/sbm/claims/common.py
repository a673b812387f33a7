"""The hypotheses that the claims inherit."""

from collections.abc import Callable

import pandas as pd

from lowrank_audit.audit.regime import Hypotheses, Hypothesis, along_a_limit, at_every_setting
from lowrank_audit.conditions import Condition
from lowrank_audit.sbm import theory

MODEL = ["n", "k", "p", "q"]
ON_BALANCED = "On a balanced partition, with two of its sizes as far apart as that allows."


def _named(names: tuple[str, ...]) -> Callable[..., list[Condition]]:
    return lambda **setting: [c for c in theory.conditions(**setting) if c.name in names]


def needs(*names: str) -> Hypotheses:
    """The conditions of `theory.conditions` that have these names."""
    return at_every_setting(MODEL, _named(names))


def _is_balanced(n: float, imbalance: float) -> list[Condition]:
    text = "max |sᵢ k/n − 1| ≤ 1/(16 log n)"
    return [Condition("section-3", "balanced", text, imbalance, "<=", theory.balance_slack(n))]


def balanced_and(*names: str) -> Hypotheses:
    """Section 3's standing assumptions, a balanced partition and Proposition 2.3's σ, and more."""
    # In a random partition the imbalance shrinks as 1/√n.
    balanced = at_every_setting(
        ["n", "imbalance"],
        _is_balanced,
        lambda s, n: {"n": n, "imbalance": s["imbalance"] * (s["n"] / n) ** 0.5},
    )
    return lambda table: balanced(table) + needs("noise-norm", *names)(table)


def in_the_limit(*names: str) -> Hypotheses:
    """For a statement that p and q enter only by their ratio: n grows, at p = 1/2."""

    def hypotheses(table: pd.DataFrame) -> list[Hypothesis]:
        k, q = int(table.k.max()), table.get("q_over_p", pd.Series(0)).max() / 2
        path = f"k = {k}, p = 0.5, q = {q:g}"
        return along_a_limit(path, lambda n: _named(names)(n=n, k=k, p=0.5, q=q))(table)

    return hypotheses
