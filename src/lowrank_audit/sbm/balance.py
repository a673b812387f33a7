"""Section 3: when a partition is balanced, and how likely a random one is to be, at any n."""

import math

import numpy as np
from numpy.typing import ArrayLike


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
    tails = [_log_binomial_tail(n, n / k, offset) for offset in offsets]
    upper = math.log(k) + float(np.logaddexp(tails[0][1], tails[1][1]))
    side = max(tails[0][0], tails[1][0])
    lower = math.log(k) + side if side < -60 else _log_any(side, k)
    return lower, min(upper, 0.0)


def _log_any(log_each: float, k: int) -> float:
    return math.log(-math.expm1(k * math.log1p(-math.exp(log_each))))


def _log_binomial_tail(n: float, mean: float, offset: float) -> tuple[float, float]:
    """Lower and upper bounds on the log of a tail of the binomial with n trials and this mean.

    The tail is the chance of a count at `mean + offset` or further from the mean, on that side.
    """
    rest = n - mean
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
