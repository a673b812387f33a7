"""The loop that runs trials in the current process, and hands them on in chunks.

A chunk holds the results of about half a second of trials, so that a crash loses little finished
work. Worker processes run this loop. So does `in_process.py` when nothing is cached.

A `Work` is a range of trial numbers and the cells to run them in. That is one cell, unless the
experiment takes all values of one setting in a single call (its `side_by_side` setting).
"""

import time
from collections.abc import Callable, Iterator, MutableSequence
from functools import partial
from typing import Any

import numpy as np

from lowrank_audit.paper import loading
from lowrank_audit.paper.experiments import Experiment, Trial
from lowrank_audit.pipeline.execution import rows, seeding
from lowrank_audit.pipeline.execution.messages import Chunk, Failure, Work

CHUNK_SECONDS = 0.5
# The first trials of each `Work` are *probed*: we record whether they used the random generators
# that we seeded, and drew different numbers. `cache/repeats.py` needs that to tell trials that
# agree by chance from trials that repeat one another.
PROBED_TRIALS = 2
FINISHED, STOP = 0, 1  # indices in `progress`: the count of finished trials, and a flag to stop

Guard = Callable[[Callable[[], rows.Result]], rows.Result]


class TrialError(Exception):
    """A trial raised an exception, which is this one's `__cause__`."""

    def __init__(self, work: Work, error: BaseException) -> None:
        self.failure = Failure(work, loading.describe_with_line(error) or loading.describe(error))


class TrialRunner:
    """Runs single trials of one experiment, each with its own draws."""

    def __init__(self, experiment: Experiment, seed: int, generators: seeding.Generators) -> None:
        self._experiment = experiment
        self._streams = experiment.streams
        self._seed = seed
        self._generators = generators
        self._asked_trial_for_draws = False

    def run(self, cells: list[dict[str, Any]], number: int, probe: bool = False) -> rows.Result:
        # The global generators are seeded from `names`. Cells that run in one call differ only in
        # the side-by-side setting, which is left out so that the draws do not depend on its values.
        problem = dict(cells[0])
        problem.pop(self._experiment.side_by_side or "", None)
        names = (self._seed, self._streams, "global", problem, number)
        return self._generators.run(partial(self._measure, cells, number), names, probe)

    def last_draws(self, number: int) -> Any:
        """After a probed trial, a value that differs between trials that drew differently.

        Draws taken from the `Trial` object depend on the trial's number, so that number will do.
        The value is None if the trial used neither that object nor a generator that we seeded.
        """
        return number if self._asked_trial_for_draws else self._generators.last_draws

    def _measure(self, cells: list[dict[str, Any]], number: int) -> rows.Result:
        trial = Trial(self._seed, self._streams, number)
        returned = self._experiment.measure(trial, **self._experiment.arguments(cells))
        self._asked_trial_for_draws = trial.has_drawn
        return rows.copy_result(self._experiment, returned)


def chunks(
    experiment: Experiment,
    seed: int,
    work: list[Work],
    progress: MutableSequence[int] | memoryview | None = None,
    guard: Guard = lambda trial: trial(),
) -> Iterator[Chunk]:
    """Run the trials. If one fails, yield those before it and then raise a `TrialError`.

    `progress` may be shared with another process, which reads the count of finished trials and may
    ask the loop to stop. Each trial is called through `guard`, with which a worker watches the
    files that the trial writes (`scratch.py`).
    """
    progress = progress or [0, 0]
    # A run that diverges is a result like any other, so NumPy need not warn of it.
    with seeding.borrowed(experiment.is_users) as generators, np.errstate(all="ignore"):
        runner = TrialRunner(experiment, seed, generators)
        for cells, start, stop in work:
            pending = _PendingChunk(experiment, cells, start)
            for number in range(start, stop):
                probe = number < start + PROBED_TRIALS
                try:
                    pending.results.append(guard(partial(runner.run, cells, number, probe)))
                except (Exception, SystemExit) as error:
                    if pending.results:
                        yield pending.finish(is_first=False)
                    raise TrialError(Work(cells, number, number + 1), error) from error
                if probe:
                    pending.draws.add(runner.last_draws(number))
                progress[FINISHED] += 1

                # A process's first trial gets a chunk of its own. The replay prefers a later trial,
                # since only that can show whether earlier trials affect the result.
                is_first = progress[FINISHED] == 1
                must_stop = progress[STOP]
                if is_first or must_stop or number == stop - 1 or pending.is_due():
                    yield pending.finish(is_first)
                    pending = _PendingChunk(experiment, cells, number + 1)
                if must_stop:
                    return


class _PendingChunk:
    """The finished trials that have not been yielded yet."""

    def __init__(self, experiment: Experiment, cells: list[dict[str, Any]], start: int) -> None:
        self._experiment = experiment
        self._cells = cells
        self._start = start
        self._began = time.monotonic()
        self.results: list[rows.Result] = []
        self.draws: set[Any] = set()

    def is_due(self) -> bool:
        return time.monotonic() - self._began > CHUNK_SECONDS

    def finish(self, is_first: bool) -> Chunk:
        seconds = time.monotonic() - self._began
        work = Work(self._cells, self._start, self._start + len(self.results))
        blocks = rows.blocks(self._experiment, self._cells, self.results)
        return Chunk(work, blocks, seconds, self.draws - {None}, is_first)
