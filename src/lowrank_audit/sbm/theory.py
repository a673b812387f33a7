"""The paper's conditions at one setting, and one place to import all that needs no graph from."""

import math

from lowrank_audit.conditions import Condition, smallest_n
from lowrank_audit.sbm.balance import (
    balance_slack,
    balanced,
    balanced_probability,
    log_unbalanced_bounds,
)
from lowrank_audit.sbm.quantities import (
    C0,
    block_probabilities,
    check_setting,
    delta,
    information_ratio,
    mu,
    separation,
    variance,
)
from lowrank_audit.sbm.spectrum import Polynomial, f_blocks, mean_spectrum, polynomial

__all__ = [
    "C0",
    "Polynomial",
    "balance_slack",
    "balanced",
    "balanced_probability",
    "block_probabilities",
    "check_setting",
    "conditions",
    "delta",
    "f_blocks",
    "information_ratio",
    "log_unbalanced_bounds",
    "mean_spectrum",
    "mu",
    "polynomial",
    "proof_constant",
    "separation",
    "variance",
    "with_smallest_n",
]


def proof_constant(c0: float = C0, c1: float = 1.0) -> float:
    """The C that the proof of Theorem 1.1 ends with: (100 + 100C₀ + 100C₃)²."""
    return (100 + 100 * c0 + 100 * (1.4e7 + 3 + 3 * c1)) ** 2


def conditions(
    n: float, k: int, p: float, q: float, c: float = 1.0, c0: float = C0
) -> list[Condition]:
    """Every hypothesis at one setting, with the unknown constants C and C₀ set to c and c0.

    >>> [each.name for each in conditions(1000, 2, 0.5, 0.1) if each.met]
    ['variance', 'vu', 'information-limit', 'noise-norm']
    """
    check_setting(max(n, k) if n >= 1 else n, k, p, q)
    n, log, sigma2 = float(n), math.log(n), variance(p, q)

    def over_gap(x: float) -> float:
        ratio = x / (p - q)
        return ratio * ratio  # overflows to infinity, where ** would raise

    def size(statement: str, name: str, text: str, bound: float) -> Condition:
        return Condition(statement, name, f"n ≥ {text}", n, ">=", bound, True)

    noise_bound = (100 + c0) ** 2 * over_gap(k * math.sqrt(p) * log**6)
    noise_text = "(100 + C₀)² k² p log¹²n / (p − q)²"
    return [
        Condition("theorem-1.1", "variance", "σ² ≥ C log n / n", sigma2, ">=", c * log / n, True),
        size(
            "theorem-1.1",
            "size",
            "C k ((√(kp) log⁶n + √log n) / (p − q))²",
            c * k * over_gap(math.sqrt(k * p) * log**6 + math.sqrt(log)),
        ),
        size(
            "vu-2018",
            "vu",
            "C k ((σ√k + √log n) / (p − q))²",
            c * k * over_gap(math.sqrt(sigma2 * k) + math.sqrt(log)),
        ),
        Condition(
            "abbe-sandon-2015",
            "information-limit",
            "(√p − √q)² n / (k log n) > 1",
            information_ratio(n, k, p, q),
            ">",
            1.0,
        ),
        Condition(
            "proposition-2.3", "noise-norm", "σ² ≥ C₀ log n / n", sigma2, ">=", c0 * log / n, True
        ),
        size(
            "lemma-3.1",
            "deviation",
            "10⁴ C₀² k² σ² / (p − q)²",
            1e4 * c0**2 * over_gap(k * math.sqrt(sigma2)),
        ),
        size(
            "lemma-3.2",
            "polynomial",
            "10⁴ C₀² k² p log n / (p − q)²",
            1e4 * c0**2 * over_gap(k * math.sqrt(p * log)),
        ),
        size("lemma-3.3", "entrywise", noise_text, noise_bound),
        size("lemma-3.4", "noise", noise_text, noise_bound),
    ]


def with_smallest_n(n: float, k: int, p: float, q: float) -> list[tuple[Condition, float]]:
    """Each condition with the n from which it holds for good, at fixed k, p and q."""

    def holds_from(index: int) -> float:
        return smallest_n(lambda size: conditions(size, k, p, q)[index].met, start=max(int(k), 2))

    return [(each, holds_from(index)) for index, each in enumerate(conditions(n, k, p, q))]
