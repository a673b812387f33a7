"""Seeding, for each trial, every generator that its code may draw from without asking `trial`."""

import gc
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from lowrank_audit.base.seeds import words
from lowrank_audit.paper import file_tracking

KINDS = {np.random.Generator, np.random.RandomState, random.Random}
# Seeding takes longer than a cheap trial. After so many it stops, until a trial is seen to draw.
ALWAYS_SEEDED = 200


class Generators:
    """Those of `random` and `np.random`, and each that the user's code has made and kept."""

    def __init__(self) -> None:
        self.names: dict[Any, Any] = {np.random.mtrand._rand: "numpy", random._inst: "random"}
        self.before = {one: _state(one) for one in self.names}
        self._find(_state)  # by its state, since it has no other name
        self.twins: list[Any] = []
        self.count = 0

    def run(self, trial: Callable[[], Any], *names: Any) -> Any:
        """`trial()`, with draws that depend on `names` alone."""
        self.count += 1
        if self.twins:
            try:
                result = trial()
                if self._untouched():
                    return result
            except (Exception, SystemExit):
                if self._untouched():
                    raise
        imported = len(file_tracking.SOURCES)
        self._seed(names)
        result = trial()
        # The trial may have imported a module that seeds, or made a generator for later trials.
        if (new := len(file_tracking.SOURCES) > imported) | (
            (new or self.count == 1) and self._find(None)
        ):
            self._seed(names)
            result = trial()
        if self.count == ALWAYS_SEEDED and not sys.modules.keys() & {"numba", "torch"}:
            self._seed(names)
            self.twins = deepcopy(list(self.names))
        return result

    def _untouched(self) -> bool:
        if [one.random() for one in self.names] != [twin.random() for twin in self.twins]:
            self.twins = []
        return bool(self.twins)

    def _find(self, name: Callable[[Any], Any] | None) -> bool:
        """Whether there are new ones. Our own papers draw only from `trial`."""
        count = len(self.names)
        if file_tracking.SOURCES and not self.names.keys() >= {*_alive()}:
            gc.collect(1)
            for one in (one for one in _alive() if one not in self.names):
                if name or type(one) is not random.Random:  # libraries make those as they load
                    self.before[one] = _state(one)
                    self.names[one] = words(0, name(one) if name else len(self.names) - count)[0]
        return len(self.names) > count

    def _seed(self, names: tuple[Any, ...]) -> None:
        key = words(*names)
        for one, name in self.names.items():
            own = key if isinstance(name, str) else np.append(key, name)
            if isinstance(one, random.Random):
                one.seed(own.tobytes())
            elif isinstance(one, np.random.Generator):
                one.bit_generator.state = type(one.bit_generator)(own).state
            else:
                one.seed(own)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(int(key[:2].view(np.uint64)[0]))
        if "numba" in sys.modules and file_tracking.SOURCES:
            _numba_seeder()(*key[2:4])


@contextmanager
def borrowed() -> Iterator[Generators]:
    """Afterwards each is as it was, so a notebook's own draws go on undisturbed."""
    generators = Generators()
    try:
        yield generators
    finally:
        for one, state in generators.before.items():
            if isinstance(one, np.random.Generator):
                one.bit_generator.state = state
            else:
                (one.setstate if isinstance(one, random.Random) else one.set_state)(state)


def seed_imports(seed: int) -> None:
    """What a module draws as it is imported is then the same in every job."""
    np.random.seed(words(seed))  # noqa: NPY002
    random.seed(seed)


def _alive() -> list[Any]:
    every = gc.get_objects()
    return list(compress(every, map(KINDS.__contains__, map(type, every))))


def _state(one: Any) -> Any:
    if isinstance(one, np.random.Generator):
        return one.bit_generator.state
    return one.getstate() if isinstance(one, random.Random) else one.get_state(legacy=False)


def _seed_numba(first: int, second: int) -> None:
    np.random.seed(first)  # noqa: NPY002
    random.seed(second)


@cache
def _numba_seeder() -> Any:
    """Compiled code has generators of its own, which only compiled code can seed."""
    from lowrank_audit.base.compiled import jit

    return jit(_seed_numba)
