"""How many steps each phase of descent takes, by the paper's definitions.

The proof splits descent into Phase I, which ends at T1, and Phase II, which ends near ±x* at T2.
T2′ is a step within Phase II, at which the iterate's norm is still small. The paper defines T1 in
three ways, and we compute all three. T2′ and T2 come from a recursion in two numbers (Section 4),
which needs no vectors, so n may be 1e100.

The experiments, the table `phase_lengths` and `lowrank-audit check completion` use this module.
`explorer.js` repeats it for the report's page.

Each of these lengths is the last step t at which some quantity is at most a threshold, which the
code calls its level. For T1 the quantity is (1+ηλ)ᵗ, and for T2′ and T2 it is β², defined below.

Notation (`model.py` and `algorithm.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- μ (`mu`) is the incoherence n‖u‖∞², which is 1 if all entries of the true unit vector u have one
  size.
- σ (`sigma`) is the standard deviation of the noise in an entry.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- x̃, the fully observed sequence, is descent with every entry observed and no noise.

The recursion follows x̃ with α, the norm of its part along u, and γ, the norm of the rest. β is its
whole norm, and α₀ and γ₀ are the values at the start.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

MAX_STEPS = 5_000_000  # The recursion is given up after this many steps.
ROUNDING_SLACK = 1e-9  # Keeps rounding error from deciding a comparison of equal numbers.


@dataclass(frozen=True)
class Setting:
    """One value for each of the paper's parameters, which `conditions.PARAMETERS` describes."""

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
    """Yield (α, β, γ) of Section 4 at each step of the fully observed sequence x̃.

    β is the norm of x̃, α that of its part along u, and γ that of the rest.
    """
    while True:
        beta = math.hypot(alpha, gamma)
        yield alpha, beta, gamma
        shrink = 1 - eta * beta * beta
        alpha = abs(shrink + eta * lam) * alpha
        gamma = abs(shrink) * gamma


def typical_start(n: float, beta0: float) -> tuple[float, float]:
    """(α₀, γ₀) with α₀ = β₀/√n, which is the standard deviation of a random start along u."""
    return beta0 / math.sqrt(n), beta0 * math.sqrt(1 - 1 / n)


def aligned_start(n: float, beta0: float, alignment_power: float) -> tuple[float, float]:
    """(α₀, γ₀) for a start that is more or less aligned with u than the typical one.

    Its α₀ is the typical β₀/√n, multiplied by (log n)^alignment_power.
    """
    cosine = math.log(n) ** alignment_power / math.sqrt(n)
    return beta0 * cosine, beta0 * math.sqrt(1 - cosine**2)


def phase_two_levels(n: float, lam: float) -> dict[str, float]:
    """The thresholds on β² that define T2′ (Lemma 4.1) and T2 (Lemma 6.1)."""
    return {"T2_prime": lam / (64 * math.log(n)), "T2": lam * (1 - 1 / math.log(n))}


def phase_one_levels(n: float, p: float, mu: float) -> dict[str, float]:
    """The thresholds on log (1+ηλ)ᵗ that define T1 in Lemma 5.1, Section 4 and Appendix F."""
    return {
        # This is the logarithm of √(μ⁴ log²¹n / p).
        "T1": 2 * math.log(mu) + 10.5 * math.log(math.log(n)) - math.log(p) / 2,
        "T1_log_free": -math.log(p) / 2,
        "T1_fixed_start": math.log(n) / 2,
    }


def growth_time(n: float, beta0: float, eta: float, lam: float) -> float:
    """log(√(λn)/β₀) / log(1+ηλ): the steps that α needs to grow from β₀/√n to √λ."""
    return (math.log(lam * n) / 2 - math.log(beta0)) / math.log1p(eta * lam)


@dataclass(frozen=True)
class Phases:
    """The phase lengths of one setting.

    Each of `lengths` is the last step that is within its threshold, or None, in which case
    `reasons` says why under the same name. `T_star` is Theorem 3.1's leading-order value of T2.
    """

    lengths: dict[str, int | None]
    T_star: float
    reasons: dict[str, str]

    @property
    def phase_two_is_empty(self) -> bool | None:
        """Whether Lemma 5.1's own T1 leaves no step for Phase II."""
        t1, t2 = self.lengths["T1"], self.lengths["T2"]
        if t1 is None or t2 is None:
            return None
        return t1 >= t2


def phases(setting: Setting, start: tuple[float, float] | None = None) -> Phases:
    """The phase lengths from (α₀, γ₀) = `start`, by default the typical one.

    >>> phases(Setting(n=5000, p=0.1, mu=1, sigma=0, beta0=1 / 5000, eta=0.1, lam=1)).lengths
    {'T1': 248, 'T1_log_free': 12, 'T1_fixed_start': 44, 'T2_prime': 100, 'T2': 143}
    """
    n, beta0, eta, lam = setting.n, setting.beta0, setting.eta, setting.lam
    log_growth = math.log1p(eta * lam)
    lengths: dict[str, int | None] = {}
    reasons = {}

    for name, level in phase_one_levels(n, setting.p, setting.mu).items():
        if level >= 0:
            lengths[name] = math.floor(level / log_growth + ROUNDING_SLACK)
        else:
            lengths[name] = None
            reasons[name] = "no t meets its inequality"

    if start is None:
        start = typical_start(n, beta0)
    levels = phase_two_levels(n, lam)
    last_steps, failure = _last_steps_below(levels, start, setting)
    for name, level in levels.items():
        lengths[name] = last_steps.get(name)
        if failure:
            reasons[name] = failure
        elif name not in last_steps:
            reasons[name] = f"β² never is as low as {level:.3g}"

    # This is log(√(λn)/β₀) / (ηλ): the theorem has ηλ in place of log(1+ηλ).
    t_star = growth_time(n, beta0, eta, lam) * log_growth / (eta * lam)
    return Phases(lengths, t_star, reasons)


def _last_steps_below(
    levels: dict[str, float], start: tuple[float, float], setting: Setting
) -> tuple[dict[str, int], str]:
    """Return the last t with β² at most each level, by name, and the reason for any failure.

    The reason is empty if the search succeeds, and the dict is empty if it fails. From a large
    start β first falls, and may yet drop below a level. So the search ends only once α² alone has
    passed all the levels, and β² is no longer above λ.
    """
    eta, lam = setting.eta, setting.lam
    alpha0, gamma0 = start
    too_slow = f"it takes more than {MAX_STEPS:,} steps; raise η"
    if eta * lam >= 1:
        return {}, "with ηλ ≥ 1 the sequence does not settle at √λ"
    if alpha0 == 0:
        return {}, "α₀ = β₀/√n is zero in floating point"
    if growth_time(setting.n, setting.beta0, eta, lam) > MAX_STEPS:
        return {}, too_slow

    last_steps = {}
    highest_level = max(levels.values())
    for t, (alpha, beta, _) in enumerate(scalar_form(alpha0, gamma0, eta, lam)):
        if not math.isfinite(beta):
            return {}, "the sequence diverges from this start"
        if alpha * alpha > highest_level and beta * beta <= lam * (1 + ROUNDING_SLACK):
            break
        if t > MAX_STEPS:
            return {}, too_slow
        for name, level in levels.items():
            if beta * beta <= level:
                last_steps[name] = t
    return last_steps, ""


def fully_observed_phases(
    n: float, beta0: float, eta: float, lam: float, start: tuple[float, float] | None = None
) -> Phases:
    """`phases` with every entry observed, no noise and μ = 1."""
    return phases(Setting(n=n, p=1, mu=1, sigma=0, beta0=beta0, eta=eta, lam=lam), start)
