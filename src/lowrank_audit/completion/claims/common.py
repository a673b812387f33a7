"""The hypotheses that the claims inherit, and shorthand for their bounds."""

import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from lowrank_audit.audit.rate import GROWS, SHRINKS
from lowrank_audit.audit.regime import Hypotheses, Hypothesis, along_a_limit, at_every_setting
from lowrank_audit.completion.theory import Setting, conditions, lemma_conditions
from lowrank_audit.conditions import Condition

AXES = {"n": GROWS, "np": GROWS, "beta0": SHRINKS}
SETTING = ["n", "p", "mu", "sigma", "beta0", "eta", "lam"]
GROWTH = "(1 + eta * lam) ** t"
LOG_FREE = (
    "Audited with the T1 without logarithms, since the lemma's own T1 comes after T2 at these"
    " sizes."
)
GOOD_START = "alignment >= 1 / sqrt(log(n))"
GOOD_STARTS_ONLY = "Only starts that meet Lemma B.1 count, as in the proof."
SOME_ROWS = "The worst l is taken among rows drawn at random in each trial; Figure 2 takes all l."


def _scaled(setting: dict[str, Any], n: float) -> dict[str, Any]:
    return asdict(Setting(**setting).at(n))


def standing(table: pd.DataFrame) -> list[Hypothesis]:
    """Theorem 3.1's conditions. A table of the fully observed case has p = 1, σ = 0 and μ = 1."""
    lacking = {
        name: value for name, value in {"p": 1, "sigma": 0, "mu": 1}.items() if name not in table
    }
    return at_every_setting(SETTING, lambda **s: conditions(Setting(**s)), _scaled)(
        table.assign(**lacking)
    )


def for_a_fixed_start(table: pd.DataFrame) -> list[Hypothesis]:
    """Appendix F keeps Theorem 3.1's step and sample size, fixes β₀, and allows more noise."""

    def at(**setting: float) -> list[Condition]:
        s = Setting(**setting)
        text, most = "σ ≲ (λμ/n) √(np)", s.lam * s.mu * math.sqrt(s.p / s.n)
        kept = [c for c in conditions(s) if c.name in ("step", "samples")]
        return [*kept, Condition("appendix-f", "noise", text, s.sigma, "<=", most, True)]

    return at_every_setting(SETTING, at, _scaled)(table)


def standing_in_the_limit(table: pd.DataFrame) -> list[Hypothesis]:
    """Theorem 3.1's conditions as n grows, for the scalar form's largest step and largest start."""
    eta, power = table.eta_lam.max(), table.start_power.min()

    def at(n: float) -> list[Condition]:
        return conditions(Setting(n, 1, 1, 0, math.exp(-min(power * math.log(n), 700)), eta, 1))

    return along_a_limit(f"p = 1, σ = 0, β₀ = √λ n^−{power:g}", at)(table)


def samples_of(lemma: str) -> Hypotheses:
    """The sample size that one of the appendix's lemmas asks for."""

    def at(n: float, p: float, mu: float) -> list[Condition]:
        return [c for c in lemma_conditions(Setting(n, p, mu, 0, 1, 1, 1)) if c.statement == lemma]

    return at_every_setting(["n", "p", "mu"], at)
