"""Random streams that depend on names alone, never on the order in which work is done.

Trials get their generators from here. So do the imports, tables and figures of a user's paper.
"""

import hashlib
import json
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lowrank_audit.base import patches
from lowrank_audit.base.labels import label


def _json_value(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else label(value)


as_json = json.JSONEncoder(sort_keys=True, default=_json_value).encode


def words(seed: int, *names: object) -> np.ndarray:
    """A 256-bit number that belongs to `seed` and `names`, in 32-bit words from the lowest up."""
    hashed = hashlib.sha256(as_json([seed, *names]).encode()).digest()
    return np.frombuffer(hashed[::-1], "<u4")


def stream(seed: int, *names: object) -> np.random.Generator:
    """The generator that belongs to `seed` and `names`. A NumPy number counts as a plain one.

    >>> stream(1, "a", {"n": 5, "p": 0.1}).random() == stream(1, "a", {"p": 0.1, "n": 5}).random()
    True
    """
    return np.random.Generator(np.random.PCG64(words(seed, *names)))


@contextmanager
def seeded(*names: object) -> Iterator[None]:
    """Make what the block draws from the global generators depend on `names` alone.

    Afterwards they are as they were, so that a notebook's own draws go on undisturbed.

    >>> with seeded("jitter"):
    ...     first = random.random()
    >>> with seeded("jitter"):
    ...     random.random() == first
    True
    """
    numpy_state = np.random.get_state(legacy=False)  # noqa: NPY002
    python_state = random.getstate()
    np.random.seed(words(0, "numpy", *names))  # noqa: NPY002
    random.seed(words(0, "random", *names).tobytes())
    try:
        with patches.repeatable_entropy():
            yield
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)
