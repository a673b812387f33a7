"""The scalar recursion and the phase lengths. They need no vectors, so n may be 1e100."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

MAX_STEPS = 5_000_000


@dataclass(frozen=True)
class Setting:
    """One value for each of the paper's parameters; `lam` is λ."""

    n: float
    p: float
    mu: float
    sigma: float
    beta0: float
    eta: float
    lam: float

    def at(self, n: float) -> "Setting":
        """The same setting at another n, with β₀ and σ scaled as 1/n."""
        return replace(self, n=n, beta0=self.beta0 * (self.n / n), sigma=self.sigma * (self.n / n))


def scalar_form(
    alpha: float, gamma: float, eta: float, lam: float
) -> Iterator[tuple[float, float, float]]:
    """(α, β, γ) of Section 4: the fully observed sequence along u, in all, and across u."""
    while True:
        beta = math.hypot(alpha, gamma)
        yield alpha, beta, gamma
        shrink = 1 - eta * beta * beta
        alpha, gamma = abs(shrink + eta * lam) * alpha, abs(shrink) * gamma


def typical_start(n: float, beta0: float) -> tuple[float, float]:
    """(α₀, γ₀) with α₀ = β₀/√n."""
    return beta0 / math.sqrt(n), beta0 * math.sqrt(1 - 1 / n)


def phase_two_levels(n: float, lam: float) -> dict[str, float]:
    """The β² at which T2′ (Lemma 4.1) and T2 (Lemma 6.1) end."""
    return {"T2_prime": lam / (64 * math.log(n)), "T2": lam * (1 - 1 / math.log(n))}


def phase_one_levels(n: float, p: float, mu: float) -> dict[str, float]:
    """The log of the (1+ηλ)ᵗ at which each T1 ends: Lemma 5.1, Section 4 and Appendix F."""
    return {
        "T1": 2 * math.log(mu) + 10.5 * math.log(math.log(n)) - math.log(p) / 2,
        "T1_log_free": -math.log(p) / 2,
        "T1_fixed_start": math.log(n) / 2,
    }


def growth_time(n: float, beta0: float, eta: float, lam: float) -> float:
    """log(√(λn)/β₀) / log(1+ηλ): the steps that α needs to grow from β₀/√n to √λ."""
    return (math.log(lam * n) / 2 - math.log(beta0)) / math.log1p(eta * lam)


@dataclass(frozen=True)
class Phases:
    """Each length is the largest t that meets its inequality; `reasons` explains any None."""

    lengths: dict[str, int | None]
    T_star: float
    reasons: dict[str, str]

    @property
    def phase_two_is_empty(self) -> bool | None:
        """Whether Lemma 5.1's own T1 leaves no step for Phase II."""
        t1, t2 = self.lengths["T1"], self.lengths["T2"]
        return None if t1 is None or t2 is None else t1 >= t2


def phases(s: Setting, start: tuple[float, float] | None = None) -> Phases:
    """The phase lengths from (α₀, γ₀) = `start`, by default the typical one.

    >>> phases(Setting(n=5000, p=0.1, mu=1, sigma=0, beta0=1 / 5000, eta=0.1, lam=1)).lengths
    {'T1': 248, 'T1_log_free': 12, 'T1_fixed_start': 44, 'T2_prime': 100, 'T2': 143}
    """
    growth = math.log1p(s.eta * s.lam)
    lengths: dict[str, int | None] = {
        name: math.floor(level / growth + 1e-9) if level >= 0 else None
        for name, level in phase_one_levels(s.n, s.p, s.mu).items()
    }
    reasons = {name: "no t meets its inequality" for name, t in lengths.items() if t is None}
    levels = phase_two_levels(s.n, s.lam)
    last, trouble = _last_below(levels, start or typical_start(s.n, s.beta0), s)
    for name, level in levels.items():
        lengths[name] = None if trouble else last.get(name)
        if lengths[name] is None:
            reasons[name] = trouble or f"β² never is as low as {level:.3g}"
    t_star = growth_time(s.n, s.beta0, s.eta, s.lam) * growth / (s.eta * s.lam)
    return Phases(lengths, t_star, reasons)


def _last_below(
    levels: dict[str, float], start: tuple[float, float], s: Setting
) -> tuple[dict[str, int], str]:
    """The last t with β² at most each level, or why there is no last one.

    From a large start β first falls, so the search ends only once α² alone has passed the levels.
    """
    if s.eta * s.lam >= 1:
        return {}, "with ηλ ≥ 1 the sequence does not settle at √λ"
    if start[0] == 0:
        return {}, "α₀ = β₀/√n is zero in floating point"
    too_slow = f"it takes more than {MAX_STEPS:,} steps; raise η"
    if growth_time(s.n, s.beta0, s.eta, s.lam) > MAX_STEPS:
        return {}, too_slow
    last, top = {}, max(levels.values())
    for t, (alpha, beta, _) in enumerate(scalar_form(*start, s.eta, s.lam)):
        if not math.isfinite(beta):
            return {}, "the sequence diverges from this start"
        if alpha * alpha > top and beta * beta <= s.lam * (1 + 1e-9):
            break
        if t > MAX_STEPS:
            return {}, too_slow
        for name, level in levels.items():
            if beta * beta <= level:
                last[name] = t
    return last, ""
