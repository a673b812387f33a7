"""The paper's conditions and the quantities that need no graph, at any n."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lowrank_audit.conditions import Condition, smallest_n
from lowrank_audit.errors import InputError

# Proposition 2.3 leaves C₀ open. ‖E‖/(σ√n) tends to at most 2, so 3 serves for large n.
C0 = 3.0


def check_setting(n: float, k: int, p: float, q: float) -> None:
    if not 1 <= n < math.inf:
        raise InputError(f"n must be a finite number, 1 or more, not {n}")
    if not 1 <= k <= n or k != int(k):
        raise InputError(f"k must be a whole number from 1 to n = {n:g}, not {k}")
    if not 0 < p <= 1:
        raise InputError(f"p must lie in (0, 1], not {p}")
    if not 0 <= q < p:
        raise InputError(f"q must be at least 0 and below p = {p}, not {q}")


def variance(p: float, q: float) -> float:
    """σ², the largest variance of an entry."""
    return max(p * (1 - p), q * (1 - q))


def mu(n: float, k: int, p: float, q: float) -> float:
    """μ = (p − q)n/k, near which the eigenvalues 2 to k of G lie."""
    return (p - q) * n / k


def separation(n: float, k: int, p: float, q: float) -> float:
    """(p − q)√(n/k), the unit in which the paper measures the embedding."""
    return (p - q) * math.sqrt(n / k)


def delta(n: float, k: int, p: float, q: float) -> float:
    """Δ of Section 1.4: a clear-cut embedding has distances ≤ Δ/4 inside and ≥ Δ across."""
    return 0.8 * separation(n, k, p, q)


def information_ratio(n: float, k: int, p: float, q: float) -> float:
    """(√p − √q)² n / (k log n): at logarithmic degrees, exact recovery needs it above 1."""
    return (math.sqrt(p) - math.sqrt(q)) ** 2 * n / (k * math.log(n)) if n > 1 else math.inf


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


def block_probabilities(k: int, p: float, q: float) -> np.ndarray:
    """The k × k table with p on the diagonal and q elsewhere."""
    table = np.full((k, k), float(q))
    np.fill_diagonal(table, p)
    return table


def mean_spectrum(sizes: ArrayLike, p: float, q: float) -> tuple[np.ndarray, np.ndarray]:
    """The k leading eigenvalues of G, largest first, and their eigenvectors as a k × k table.

    The eigenvector i of G has the entry table[a, i] / √sₐ at each vertex of cluster a.

    >>> mean_spectrum([50, 50], 0.5, 0.1)[0].round(9).tolist()
    [30.0, 20.0]
    """
    roots = np.sqrt(np.asarray(sizes, dtype=float))
    values, vectors = np.linalg.eigh(block_probabilities(len(roots), p, q) * np.outer(roots, roots))
    return values[::-1], vectors[:, ::-1]


@dataclass(frozen=True)
class Polynomial:
    """Section 3.1's ψ(t) = At² + Bt, with ψ(λ₁) = ψ(μ) = 1, and φ = ψʳ."""

    lambda1: float
    mu: float
    r: int

    @property
    def a(self) -> float:
        return -1 / self.lambda1 / self.mu

    @property
    def b(self) -> float:
        return 1 / self.lambda1 + 1 / self.mu

    def psi(self, t: ArrayLike) -> np.ndarray:
        t = np.asarray(t, dtype=float)
        return t / self.lambda1 + t / self.mu * (1 - t / self.lambda1)

    def phi(self, t: ArrayLike) -> np.ndarray:
        return self.psi(t) ** self.r


def polynomial(sizes: ArrayLike, p: float, q: float) -> Polynomial:
    """ψ and φ for clusters of these sizes, with r = log n rounded up."""
    sizes = np.asarray(sizes, dtype=float)
    n = float(sizes.sum())
    largest = float(mean_spectrum(sizes, p, q)[0][0])
    return Polynomial(largest, mu(n, len(sizes), p, q), math.ceil(math.log(n)))


def f_blocks(sizes: ArrayLike, p: float, q: float, power: int = 1) -> np.ndarray:
    """Fᵖᵒʷᵉʳ for F = ψ(G), as k × k: its entry (u, v) is table[label u, label v].

    With power = r this is φ(G).
    """
    sizes = np.asarray(sizes, dtype=float)
    psi = polynomial(sizes, p, q)
    g = block_probabilities(len(sizes), p, q)
    f = psi.b * g - (g * sizes / psi.lambda1) @ g / psi.mu
    return np.linalg.matrix_power(f * sizes, power - 1) @ f


def balance_slack(n: float) -> float:
    """The share, 1/(16 log n), by which a balanced partition's sizes may differ from n/k."""
    return 1 / (16 * math.log(n)) if n > 1 else math.inf


def balanced(sizes: ArrayLike) -> bool:
    """Whether every size is within (1 ± 1/(16 log n)) n/k."""
    sizes = np.asarray(sizes, dtype=float)
    n, k = float(sizes.sum()), len(sizes)
    return bool((np.abs(sizes - n / k) <= balance_slack(n) * n / k).all())


def balanced_probability(n: float, k: int) -> float:
    """P(balanced) for a uniformly random partition, exact up to a rounding error near 1e-12.

    Multinomial sizes are independent Poisson sizes given that they sum to n, so this is a ratio
    of two convolutions. For the size of a tiny 1 − P, use `log_unbalanced_bounds`.

    >>> round(balanced_probability(1000, 2), 3)
    0.224
    """
    if k == 1 or log_unbalanced_bounds(n, k)[1] < -40:
        return 1.0
    mean, slack = n / k, balance_slack(n) * n / k
    low, high = math.ceil(mean - slack), math.floor(mean + slack)
    if not k * low <= n <= k * high:
        return 0.0
    steps = np.log(mean / np.arange(low + 1, high + 1))
    shape = np.exp(np.concatenate([[0.0], np.cumsum(steps)]))
    mass = shape * math.exp(_log_poisson(low, mean))
    length = 1 << (k * (high - low)).bit_length()
    total = mass.sum()
    at_n = np.fft.irfft(np.fft.rfft(mass / total, length) ** k, length)[int(n) - k * low]
    return float(np.clip(at_n * total**k / math.exp(_log_poisson(n, n)), 0, 1))


def log_unbalanced_bounds(n: float, k: int) -> tuple[float, float]:
    """A lower and an upper bound on log P(not balanced), for k ≥ 2 and any n.

    With T the chance that one given cluster is out of range, the upper bound is kT, and the lower
    1 − (1 − T₊)ᵏ for the larger one-sided tail T₊, since multinomial sizes are negatively
    associated. They are about a factor 2 apart where P is small.
    """
    mean, slack = n / k, balance_slack(n) * n / k
    if n < 2**53:
        offsets = (math.floor(mean + slack) + 1 - mean, math.ceil(mean - slack) - 1 - mean)
    else:
        offsets = (slack, -slack)
    tails = [_log_tail_bounds(n, k, offset) for offset in offsets]
    upper = math.log(k) + float(np.logaddexp(tails[0][1], tails[1][1]))
    side = max(tails[0][0], tails[1][0])
    lower = math.log(k) + side if side < -60 else _log_any(side, k)
    return lower, min(upper, 0.0)


def _log_any(log_each: float, k: int) -> float:
    return math.log(-math.expm1(k * math.log1p(-math.exp(log_each))))


def _log_tail_bounds(n: float, k: int, offset: float) -> tuple[float, float]:
    """Bounds on log P(Binomial(n, 1/k) is `offset` or further from its mean, on that side)."""
    mean, rest = n / k, n - n / k
    if not -mean - 0.5 < offset < rest + 0.5:
        return -math.inf, -math.inf

    def log_normal_bound(x: float) -> float:
        # Zubkov and Serov (2013): a binomial tail lies between this at x and one step nearer.
        root = math.sqrt(2 * (_deviance(mean, x) + _deviance(rest, -x)))
        return _log_normal_tail(math.copysign(root, x * offset))

    return log_normal_bound(offset), log_normal_bound(offset - math.copysign(1, offset))


def _deviance(mean: float, offset: float) -> float:
    """x log(x/mean) − offset at x = mean + offset, without cancellation."""
    t = offset / mean
    if abs(t) < 0.01:
        return mean * sum((-t) ** j / (j * (j - 1)) for j in range(2, 12))
    return mean * ((1 + t) * math.log1p(t) - t) if t > -1 else mean


def _log_normal_tail(z: float) -> float:
    if z < 35:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    w = 1 / (z * z)
    return (
        -z * z / 2 - math.log(z * math.sqrt(2 * math.pi)) + math.log1p(w * (w * (3 - 15 * w) - 1))
    )


def _log_poisson(x: float, mean: float) -> float:
    if x < 100:
        return x * math.log(mean) - mean - math.lgamma(x + 1)
    stirling = 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)
    return -_deviance(mean, x - mean) - math.log(2 * math.pi * x) / 2 - stirling
