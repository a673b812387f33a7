"""Seeding, before each trial, every generator that it may use besides those of its `Trial` object.

Those are `np.random`, `random`, numba's and PyTorch's generators, and any NumPy or Python generator
that a user's code has made and kept. The loop in `trial_loop.py` runs each trial through here.
"""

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

from lowrank_audit.base import patches
from lowrank_audit.base.seeds import words
from lowrank_audit.paper.file_tracking import ACTIVITY

GENERATOR_TYPES = {np.random.Generator, np.random.RandomState, random.Random}
# Seeding takes longer than a cheap trial. So after this many trials we stop seeding, and instead
# keep copies of the generators. If a later trial leaves a generator different from its copy, it has
# drawn from it. That trial is then run again with seeding, and every later trial is seeded too.
ALWAYS_SEEDED = 200


class Generators:
    """The generators of this process. Our own papers keep none, so only a user's are searched."""

    def __init__(self, is_users: bool) -> None:
        self._is_users = is_users
        # A generator's *salt* is a number appended to its seed, so that no two draw alike. The
        # global generators of `np.random` and `random` have None.
        self._salts: dict[Any, Any] = {np.random.mtrand._rand: None, random._inst: None}
        self._original_states = {generator: _state(generator) for generator in self._salts}
        self._untouched_copies: list[Any] = []
        self._trials = 0
        self._find_new(made_by_a_trial=False)
        # After `run(…, probe=True)`: the next draws of the generators, or None if it used none.
        # Two trials that leave the same next draws have set a fixed seed of their own.
        self.last_draws: tuple[float, ...] | None = None

    def run(self, trial: Callable[[], Any], names: tuple[Any, ...], probe: bool = False) -> Any:
        """Return `trial()`, with draws that depend on `names` alone.

        `names` identifies the trial, by the config's seed, the cell and the trial's number among
        other things. With `probe`, also set `last_draws`, which helps to detect repeated trials.
        """
        self._trials += 1
        self.last_draws = None
        if self._untouched_copies:
            try:
                result = trial()
                if self._are_untouched():
                    return result
            except (Exception, SystemExit):
                if self._are_untouched():
                    raise

        loaded_before = self._loaded_modules()
        result = self._run_seeded(trial, names, probe)
        # The trial may have imported a module that seeds, or made a generator for later trials.
        # Its draws would then differ from those that it gets later in a process, so run it again.
        has_imported = self._loaded_modules() != loaded_before
        has_new = (has_imported or self._trials == 1) and self._find_new(made_by_a_trial=True)
        if has_imported or has_new:
            result = self._run_seeded(trial, names, probe)

        if self._trials == ALWAYS_SEEDED and not self._has_generators_out_of_sight():
            self._seed(names)
            self._untouched_copies = deepcopy(list(self._salts))
        return result

    def restore(self) -> None:
        for generator, state in self._original_states.items():
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = state
            elif isinstance(generator, random.Random):
                generator.setstate(state)
            else:
                generator.set_state(state)

    def _run_seeded(self, trial: Callable[[], Any], names: tuple[Any, ...], probe: bool) -> Any:
        self._seed(names)
        if not probe:
            return trial()
        draws_if_unused = self._next_draws()
        self._seed(names)
        result = trial()
        pairs = zip(self._next_draws(), draws_if_unused, strict=False)
        self.last_draws = tuple(draw for draw, if_unused in pairs if draw != if_unused) or None
        return result

    def _loaded_modules(self) -> tuple[int, bool, bool]:
        """Changes when a module is imported whose generators must be seeded."""
        return len(ACTIVITY.imported), self._seeds_numba(), "torch" in sys.modules

    def _seeds_numba(self) -> bool:
        return self._is_users and "numba" in sys.modules

    def _has_generators_out_of_sight(self) -> bool:
        """Whether a trial could draw without `_are_untouched` noticing."""
        return self._seeds_numba() or "torch" in sys.modules

    def _are_untouched(self) -> bool:
        """Whether the last trial left the generators alone. If not, all later ones are seeded."""
        for generator, twin in zip(self._salts, self._untouched_copies, strict=True):
            if generator.random() != twin.random() or _spawned(generator) != _spawned(twin):
                self._untouched_copies = []
                return False
        return True

    def _find_new(self, made_by_a_trial: bool) -> bool:
        """Look for generators that are not yet known. Return True if there were any."""
        if not self._is_users or self._salts.keys() >= set(_live_generators()):
            return False
        gc.collect(1)  # Drop those that a trial made and did not keep.
        new = [generator for generator in _live_generators() if generator not in self._salts]
        if made_by_a_trial:
            # Libraries make plain Python generators as they load, for their own use.
            new = [generator for generator in new if type(generator) is not random.Random]
        for index, generator in enumerate(new):
            self._original_states[generator] = _state(generator)
            # The salt must be the same in every process, but a generator has no name to derive it
            # from. So use its state if it was made on import, or else its position in this list.
            identity = index if made_by_a_trial else _state(generator)
            self._salts[generator] = words(0, identity)[0]
        return bool(new)

    def _seed(self, names: tuple[Any, ...]) -> None:
        key = words(*names)
        for generator, salt in self._salts.items():
            seed = key if salt is None else np.append(key, salt)
            if isinstance(generator, random.Random):
                generator.seed(seed.tobytes())
            elif isinstance(generator, np.random.Generator):
                # Setting the state would not do, since `spawn` goes by the original seed.
                type(generator.bit_generator).__init__(generator.bit_generator, seed)
            else:
                generator.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(int(key[:2].view(np.uint64)[0]))
        if self._seeds_numba():
            _compiled(_seed_in_numba)(*key[2:4])

    def _next_draws(self) -> list[float]:
        # Adding the count makes the number change if the trial only spawned from the generator.
        draws = [generator.random() + _spawned(generator) for generator in self._salts]
        if "torch" in sys.modules:
            draws.append(sys.modules["torch"].rand(1).item())
        if self._seeds_numba():
            draws.append(_compiled(_draw_in_numba)())
        return draws


@contextmanager
def borrowed(is_users: bool) -> Iterator[Generators]:
    """Yield the `Generators` with which to run trials, and restore their states afterwards.

    The caller's own draws then go on undisturbed. `is_users` says whether the experiment is from a
    user's paper, and not a built-in one.
    """
    generators = Generators(is_users)
    try:
        with patches.repeatable_entropy():
            yield generators
    finally:
        generators.restore()


def _live_generators() -> list[Any]:
    objects = gc.get_objects()
    return list(compress(objects, map(GENERATOR_TYPES.__contains__, map(type, objects))))


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    if isinstance(generator, random.Random):
        return generator.getstate()
    return generator.get_state(legacy=False)


def _spawned(generator: Any) -> int:
    """How many generators have been spawned from this one.

    Spawning does not change a generator's state, so its next draw would not reveal that use.
    """
    if isinstance(generator, np.random.Generator):
        return getattr(generator.bit_generator.seed_seq, "n_children_spawned", 0)
    return 0


def _seed_in_numba(numpy_seed: int, python_seed: int) -> None:
    np.random.seed(numpy_seed)  # noqa: NPY002
    random.seed(python_seed)


def _draw_in_numba() -> float:
    return np.random.random() + random.random()  # noqa: NPY002


@cache
def _compiled(function: Callable[..., Any]) -> Any:
    """Compiled code has generators of its own, which only compiled code can reach."""
    from lowrank_audit.base.compiled import jit

    return jit(function)
