"""Quoting the user's text in error messages, for the readers of data files and of LaTeX."""

import reprlib
from collections.abc import Collection
from itertools import islice

_SHORT = reprlib.Repr()
_SHORT.maxstring = 60


def quoted(text: object) -> str:
    """The text in quotes, shortened, and with its control characters escaped."""
    return _SHORT.repr(str(text))


def listed(names: Collection[object], most: int = 5) -> str:
    """The first `most` names, quoted, and the number of those left out.

    >>> listed("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    shown = ", ".join(quoted(name) for name in islice(names, most))
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"
