"""Binomial limits, for tests of something that is true only with some probability.

Such a test repeats its draw and compares a count with these limits. It then passes at almost any
seed, and on any processor.
"""

from scipy import stats

FALSE_ALARM = 1e-3  # the greatest chance that correct code falls outside one limit


def most_by_chance(draws, probability):
    """The most times that an event of this probability may occur in so many independent draws."""
    return int(stats.binom.isf(FALSE_ALARM, draws, probability))


def fewest_by_chance(draws, probability):
    """The fewest times that it may occur."""
    return draws - most_by_chance(draws, 1 - probability)
