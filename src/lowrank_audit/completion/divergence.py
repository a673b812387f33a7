"""Whether a run of gradient descent has diverged.

The experiments, tables and figures of `completion` all use this one test, so that they agree.
"""

from typing import Any

import numpy as np

DIVERGENCE_FACTOR = 100


def diverged(size: Any, beta0: Any, lam: Any) -> Any:
    """Whether an error or a norm is NaN, or far above both ‖x*‖ = √λ and the start's size β₀.

    x* is the true vector, λ the eigenvalue of the true matrix, and β₀ the first iterate's norm.
    Testing for infinity is not enough: a run that ends while blowing up is huge but still finite.

    >>> diverged(np.array([1.4, 4e45, np.inf, np.nan]), beta0=1, lam=1).tolist()
    [False, True, True, True]
    """
    # Negating ≤ makes NaN count as diverged. β₀ is NaN for a spectral start, that is, one made from
    # the observed matrix's top eigenvector. fmax then ignores β₀.
    return np.logical_not(size <= DIVERGENCE_FACTOR * np.fmax(np.sqrt(lam), beta0))
