"""When two runs' numbers count as the same."""

import math
import re

# Another CPU rounds differently, by about 1e-16 an operation, and a few hundred steps amplify that.
RELATIVE = 1e-6
NOISE = 1e-12  # numbers this small, such as the residual of an identity, are all rounding
TOLERANCE = f"{RELATIVE:g} relative, or between numbers both under {NOISE:g}"

_NUMBER = re.compile(r"([-+]?\d+\.?\d*(?:e[-+]?\d+)?)")


def same(old: str, new: str) -> bool:
    """Whether two texts have the same words, and numbers that agree to the tolerance.

    >>> same("rate 0.5", "rate 0.50000001"), same("rate 0.5", "rate 0.51"), same("yes", "no")
    (True, False, False)
    """
    a, b = _NUMBER.split(old), _NUMBER.split(new)
    return a[::2] == b[::2] and all(
        math.isclose(x, y, rel_tol=RELATIVE) or max(abs(x), abs(y)) < NOISE
        for x, y in zip(map(float, a[1::2]), map(float, b[1::2]), strict=True)
    )
