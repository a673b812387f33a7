"""When a run counts as diverged."""

from typing import Any

import numpy as np

FAR = 100


def diverged(size: Any, beta0: Any, lam: Any) -> Any:
    """Whether an error or a norm is not a number, or is FAR times beyond both x* and the start.

    Testing for infinity is not enough: a run that ends while blowing up is huge but still finite.

    >>> diverged(np.array([1.4, 4e45, np.inf, np.nan]), beta0=1, lam=1).tolist()
    [False, True, True, True]
    """
    return np.logical_not(size <= FAR * np.fmax(np.sqrt(lam), beta0))
