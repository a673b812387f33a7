"""Readable labels for settings that are not numbers, such as tuples, vectors and functions.

A label stands for the value in configs and tables (see `paper/choices.py`). It also enters the
seeds of random streams, so a change to this format changes users' results (see `seeds.py`).
"""

import re
from functools import partial
from typing import Any


def label(value: Any, opaque: list[Any] | None = None) -> str:
    """A text for the value, without quote marks.

    A function or an arbitrary object is *opaque*: its label only names it, and stays the same when
    its code changes. If a list is given as `opaque`, each such part of the value is appended to it,
    so that the caller can track their source.

    >>> label([(64, 32), {"rule": "l1", "f": abs}, None, (0.5,)])
    '[(64, 32), {rule: l1, f: abs}, None, (0.5,)]'
    """
    if _is_numpy_data(value):
        value = value.tolist()
    if isinstance(value, str | int | float | complex | range | None):
        return str(value)
    if isinstance(value, dict):
        pairs = [f"{label(key, opaque)}: {label(item, opaque)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(label(item, opaque) for item in value)) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(label(item, opaque) for item in value)
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, partial):
        return _call_label(label(value.func, opaque), value.args, value.keywords, opaque)
    if opaque is not None:
        opaque.append(value)
    return _object_label(value, opaque)


def _is_numpy_data(value: Any) -> bool:
    """Whether it is a NumPy array or scalar. This avoids importing NumPy."""
    return type(value).__module__ == "numpy" and hasattr(value, "tolist") and not callable(value)


def _object_label(value: Any, opaque: list[Any] | None) -> str:
    if hasattr(value, "dist") and hasattr(value, "kwds"):  # A frozen scipy.stats distribution.
        return _call_label(value.dist.name, value.args, value.kwds, opaque)
    name = getattr(value, "__name__", None)
    if isinstance(name, str):
        return name.strip("<>")  # An anonymous function is named "<lambda>".
    text = " ".join(repr(value).split())
    if " at 0x" in text:  # A memory address would differ from run to run.
        return type(value).__name__
    return re.sub("['\"]", "", text)


def _call_label(
    name: str, args: tuple[Any, ...], keywords: dict[str, Any], opaque: list[Any] | None
) -> str:
    arguments = [label(value, opaque) for value in args]
    arguments += [f"{keyword}={label(value, opaque)}" for keyword, value in keywords.items()]
    return f"{name}({', '.join(arguments)})"
