"""False claims and faulty algorithms that the auditor must catch."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from lowrank_audit.completion import model
from lowrank_audit.completion.claims import (
    fully_observed,
    main_results,
    phases,
    sampling,
    simulations,
    start,
)
from lowrank_audit.paper import Claim, Fault, evaluate, falsified, reversed_sides


def too_strong(claim: Claim, axis: str) -> Claim:
    """A rate claim with its exponent in `axis` made stronger by 1/2."""
    check: Any = claim.check
    power = -0.5 * (check.axes[axis] or 1)
    how = "too-strong-in-" + re.sub(r"[^a-z0-9_]+", "-", axis.lower()).strip("-")
    return falsified(
        claim, how, bound=lambda t: evaluate(check.bound, t) * evaluate(axis, t) ** power
    )


_TRUE = {
    claim.id.removeprefix("completion."): claim
    for module in (fully_observed, main_results, phases, sampling, simulations, start)
    for claim in module.CLAIMS
}

# The selftest strengthens every tight bound by itself. These are false in other ways.
FALSE_CLAIMS = [
    falsified(_TRUE["lemma-5.2"], "constant-in-time", growth=1.0),
    too_strong(_TRUE["lemma-5.3"], "beta0"),
    too_strong(_TRUE["lemma-a.2"], "mu"),
    too_strong(_TRUE["corollary-3.2.floor"], "n_sigma"),
    reversed_sides(_TRUE["appendix-c.t2-prime"]),
    reversed_sides(_TRUE["lemma-b.2.bound"]),
    falsified(_TRUE["lemma-b.1.entries"], "overstated", rhs="1 / n ** 2"),
    falsified(_TRUE["lemma-b.1.norm"], "overstated", rhs="exp(-n / 2)"),
    falsified(_TRUE["section-4.gamma-falls"], "twice-as-fast", near=2),
    falsified(_TRUE["section-7.small-start-helps"], "reversed", above=-np.inf, below=0),
]

Function = Callable[..., Any]


def _without_one_over_p(gradient: Function) -> Function:
    return lambda seen, *rest: seen.p * gradient(seen, *rest)


def _lower_triangle_drawn_apart(observe: Function) -> Function:
    def faulty(
        truth: np.ndarray, p: float, sigma: float, rng: np.random.Generator
    ) -> model.Problem:
        from scipy import sparse

        problem, other = observe(truth, p, sigma, rng), observe(truth, p, sigma, rng)
        mixed = sparse.csr_array(
            p * (sparse.triu(problem.seen.sampled()) + sparse.tril(other.seen.sampled(), -1))
        )
        vars(problem.seen)["both"] = (
            mixed.indptr.astype(np.int64),
            mixed.indices.astype(np.int32),
            mixed.data,
        )
        return problem

    return faulty


def _next_row(leave_one_out: Function) -> Function:
    return lambda problem, x0, eta, rows: leave_one_out(problem, x0, eta, (rows + 1) % len(x0))


FAULTS = [
    Fault(
        "a missing 1/p",
        "lowrank_audit.completion.algorithm:gradient",
        _without_one_over_p,
        ("completion.theorem-3.1.together", "completion.corollary-3.2.floor"),
    ),
    Fault(
        "an Ω that is not symmetric",
        "lowrank_audit.completion.model:observe",
        _lower_triangle_drawn_apart,
        ("completion.section-2.symmetric", "completion.lemma-5.3"),
    ),
    Fault(
        "the wrong row left out",
        "lowrank_audit.completion.algorithm:leave_one_out",
        _next_row,
        ("completion.section-5.own-entry-step",),
    ),
]
