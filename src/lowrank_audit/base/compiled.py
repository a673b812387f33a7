"""Compiling a hot loop with numba.

Papers import `jit` from `lowrank_audit.paper`, and the data tasks use it for their own loops.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """numba's `njit`, bare or with options, kept on disk wherever a folder is writable.

    A compiled function calls only compiled functions of its own file, because numba's cache does
    not notice edits in another.

    Parameters
    ----------
    function : what to compile.
    options : those of `numba.njit`.

    Examples
    --------
    >>> jit(lambda x: 2 * x)(21)
    42
    """
    if function is None:
        return partial(jit, **options)
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder to write to
        return njit(**options)(function)
