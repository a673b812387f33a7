"""Balanced partitions (Section 3), and the probability that a random partition is one.

The paper calls a partition of n vertices into k clusters balanced if every size is within a factor
1 ± 1/(16 log n) of n/k, and its lemmas assume this. The experiments use the definition to build
such partitions. tables.py uses the probabilities, which must stay accurate up to n = 10¹⁰⁰.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# A probability under e⁻⁴⁰ is lost to rounding when it is subtracted from 1.
_LOG_NEGLIGIBLE = -40
_LARGEST_EXACT_INTEGER = 2**53  # in a float


class Bounds(NamedTuple):
    lower: float
    upper: float


def balance_slack(n: float) -> float:
    """The share, 1/(16 log n), by which a balanced partition's sizes may differ from n/k."""
    return 1 / (16 * math.log(n)) if n > 1 else math.inf


def balanced(sizes: ArrayLike) -> bool:
    """Whether every size is within (1 ± 1/(16 log n)) n/k."""
    sizes = np.asarray(sizes, dtype=float)
    n = float(sizes.sum())
    k = len(sizes)
    return bool((np.abs(sizes - n / k) <= balance_slack(n) * n / k).all())


def balanced_probability(n: float, k: int) -> float:
    """P(balanced) for a uniformly random partition, exact up to a rounding error near 1e-12.

    Multinomial sizes are independent Poisson sizes given that they sum to n, so this is
    P(all Poisson sizes are in range and sum to n) / P(they sum to n). If P(not balanced) is tiny,
    it is lost to rounding here, so use `log_unbalanced_bounds` for it.

    >>> round(balanced_probability(1000, 2), 3)
    0.224
    """
    if k == 1 or log_unbalanced_bounds(n, k).upper < _LOG_NEGLIGIBLE:
        return 1.0
    mean = n / k
    slack = balance_slack(n) * n / k
    smallest, largest = math.ceil(mean - slack), math.floor(mean + slack)
    if not k * smallest <= n <= k * largest:
        return 0.0

    # Find the Poisson probability of each allowed size, by P(s) = P(s − 1) · mean/s.
    log_ratios = np.log(mean / np.arange(smallest + 1, largest + 1))
    relative_to_smallest = np.exp(np.concatenate([[0.0], np.cumsum(log_ratios)]))
    probabilities = relative_to_smallest * math.exp(_log_poisson(smallest, mean))
    p_allowed = probabilities.sum()

    # Convolve k copies by FFT, for the distribution of the sum of k sizes that are all allowed.
    fft_length = 2 ** (k * (largest - smallest)).bit_length()
    transform = np.fft.rfft(probabilities / p_allowed, fft_length)
    sum_distribution = np.fft.irfft(transform**k, fft_length)
    p_allowed_and_sum_n = sum_distribution[int(n) - k * smallest] * p_allowed**k
    p_sum_n = math.exp(_log_poisson(n, n))
    return float(np.clip(p_allowed_and_sum_n / p_sum_n, 0, 1))


def log_unbalanced_bounds(n: float, k: int) -> Bounds:
    """A lower and an upper bound on log P(not balanced), for k ≥ 2 and any n.

    With T the chance that one given cluster is out of range, the upper bound is kT, and the lower
    1 − (1 − T₊)ᵏ for the larger one-sided tail T₊, since multinomial sizes are negatively
    associated: one cluster being large makes the others less likely to be, and likewise for small.
    The two bounds are about a factor 2 apart where P(not balanced) is small.
    """
    mean = n / k
    slack = balance_slack(n) * n / k
    if n < _LARGEST_EXACT_INTEGER:
        # Each offset is the signed distance from the mean to the nearest whole size that is out of
        # range on that side.
        offset_up = math.floor(mean + slack) + 1 - mean
        offset_down = math.ceil(mean - slack) - 1 - mean
    else:
        # A float this large cannot tell neighbouring whole numbers apart, so nothing is rounded.
        offset_up, offset_down = slack, -slack
    too_large = _log_binomial_tail(n, mean, offset_up)
    too_small = _log_binomial_tail(n, mean, offset_down)
    upper = math.log(k) + float(np.logaddexp(too_large.upper, too_small.upper))
    lower = _log_at_least_one(max(too_large.lower, too_small.lower), k)
    return Bounds(lower, min(upper, 0.0))


def _log_at_least_one(log_probability: float, k: int) -> float:
    """Return log(1 − (1 − T)ᵏ) from log T: the chance that one of k independent events occurs."""
    if log_probability < -60:  # T itself could underflow, and the chance is kT to full precision.
        return math.log(k) + log_probability
    return math.log(-math.expm1(k * math.log1p(-math.exp(log_probability))))


def _log_binomial_tail(n: float, mean: float, offset: float) -> Bounds:
    """Bound the log of a tail of the binomial distribution with n trials and this mean.

    The tail is the chance of a count at `mean + offset` or further from the mean, on that side.
    By Zubkov and Serov (2013), it lies between the normal tails at the signed root deviance of
    that count and of the next count towards the mean. The signed root deviance is the square root
    of twice the log likelihood ratio, and plays the part of a z-score.
    """
    mean_failures = n - mean
    if not -mean - 0.5 < offset < mean_failures + 0.5:  # The count is below 0 or above n.
        return Bounds(-math.inf, -math.inf)

    def log_normal_bound(x: float) -> float:
        z = math.sqrt(2 * (_deviance(mean, x) + _deviance(mean_failures, -x)))
        # z is negative if x lies on the other side of the mean from the tail.
        return _log_normal_tail(math.copysign(z, x * offset))

    one_step_nearer = offset - math.copysign(1, offset)
    return Bounds(log_normal_bound(offset), log_normal_bound(one_step_nearer))


def _deviance(mean: float, offset: float) -> float:
    """Return x log(x/mean) − offset at x = mean + offset.

    This is half the Poisson deviance, a measure of how far the count x lies from its mean.
    """
    t = offset / mean
    if abs(t) < 0.01:  # The two terms nearly cancel, so use the Taylor series of their difference.
        return mean * sum((-t) ** j / (j * (j - 1)) for j in range(2, 12))
    if t <= -1:  # Here x = 0, where x log x is 0.
        return mean
    return mean * ((1 + t) * math.log1p(t) - t)


def _log_normal_tail(z: float) -> float:
    """Return log P(Z ≥ z) for a standard normal Z."""
    if z < 35:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    # Further out, erfc underflows. Use the asymptotic series 1 − w + 3w² − 15w³ of Mills's ratio.
    w = 1 / (z * z)
    leading_term = -z * z / 2 - math.log(z * math.sqrt(2 * math.pi))
    return leading_term + math.log1p(w * (w * (3 - 15 * w) - 1))


def _log_poisson(x: float, mean: float) -> float:
    """Return log P(X = x) for a Poisson X with this mean."""
    if x < 100:
        return x * math.log(mean) - mean - math.lgamma(x + 1)
    # For large x those terms nearly cancel, so use Stirling's series for log x!.
    stirling = 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)
    return -_deviance(mean, x - mean) - math.log(2 * math.pi * x) / 2 - stirling
