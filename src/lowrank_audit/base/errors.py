"""The exception for a user's mistake. Every layer raises it; commands and jobs print it."""


class InputError(ValueError):
    """A mistake in a setting or a file. Commands print its message with no traceback.

    Parameters
    ----------
    message : what is wrong, and what would be right.

    Examples
    --------
    >>> str(InputError("k must be at most n"))
    'k must be at most n'
    """
