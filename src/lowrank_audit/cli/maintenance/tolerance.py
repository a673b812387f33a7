"""The tolerance within which the commands `compare` and `diff` treat two numbers as equal."""

import math
import re

# Another CPU may round each operation differently, by about 1e-16 of its result. A few hundred
# steps of an iteration amplify that, so the relative tolerance is much wider.
RELATIVE = 1e-6
NOISE = 1e-12  # Smaller numbers, such as the residual of an identity, are only rounding error.
TOLERANCE = f"{RELATIVE:g} relative, or between numbers both under {NOISE:g}"

_NUMBER = re.compile(r"([-+]?\d+\.?\d*(?:e[-+]?\d+)?)")


def same(old: str, new: str) -> bool:
    """Whether two texts have the same words, and numbers that agree to the tolerance.

    >>> same("rate 0.5", "rate 0.50000001"), same("rate 0.5", "rate 0.51"), same("yes", "no")
    (True, False, False)
    """
    old_words, old_numbers = _words_and_numbers(old)
    new_words, new_numbers = _words_and_numbers(new)
    return old_words == new_words and all(map(_close, old_numbers, new_numbers))


def _words_and_numbers(text: str) -> tuple[list[str], list[float]]:
    pieces = _NUMBER.split(text)  # The pieces alternate: words, a number, words, and so on.
    return pieces[::2], [float(number) for number in pieces[1::2]]


def _close(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=RELATIVE) or max(abs(x), abs(y)) < NOISE
