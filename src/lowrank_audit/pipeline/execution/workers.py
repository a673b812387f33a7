"""Running trials: their rows come in chunks, so that a failure loses none that has finished."""

import faulthandler
import json
import multiprocessing
import os
import shlex
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, MutableSequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from itertools import pairwise
from multiprocessing.connection import wait
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import Cell
from lowrank_audit.config.variants import described
from lowrank_audit.paper import loading
from lowrank_audit.paper.experiments import Experiment, Trial
from lowrank_audit.pipeline.cache import provenance
from lowrank_audit.pipeline.cache.trials import Work
from lowrank_audit.pipeline.execution import rows, seeding

CHUNK_SECONDS = 0.5


class Chunk(NamedTuple):
    work: Work
    cells: list[rows.Block]  # the rows of each
    seconds: float
    origin: provenance.Origin | None


def chunks(
    experiment: Experiment,
    seed: int,
    work: list[Work],
    traced: bool = False,
    done: MutableSequence[int] | None = None,
) -> Iterator[Chunk]:
    """The trials, in this process. If `traced`, each chunk says what it was made from.

    `done[0]` counts the finished trials for another process, which sets `done[1]` to stop them.
    """
    done, tracer = done or [0, 0], provenance.Tracer(experiment) if traced else None
    roots: set[provenance.Root] = set()
    with seeding.borrowed() as drawn, np.errstate(all="ignore"):  # divergence is a result
        for cells, start, stop in work:
            for name, choices in experiment.choices.items():
                roots.update(*(choices.roots(cell[name]) for cell in cells))
            run = trials_of(experiment, seed, cells, drawn)
            results, failure, began = [], None, time.monotonic()
            for number in range(start, stop):
                try:
                    results.append(run(number))
                    done[0] += 1
                except (Exception, SystemExit) as error:
                    failure, number = error, number - 1
                seconds = time.monotonic() - began
                is_last = failure or done[1] or number == stop - 1
                if results and (is_last or seconds > CHUNK_SECONDS or done[0] == 1):
                    origin = tracer.now(roots) if tracer else None
                    part = Work(cells, number + 1 - len(results), number + 1)
                    yield Chunk(part, rows.blocks(experiment, cells, results), seconds, origin)
                    results, began = [], time.monotonic()
                if failure:
                    raise _failed(experiment, seed, cells, number + 1, _told(failure)) from None
                if done[1]:
                    return


def trials_of(
    experiment: Experiment, seed: int, cells: list[Cell], drawn: seeding.Generators
) -> Callable[[int], rows.Result]:
    """A function from a trial's number to what it returns at these cells."""
    streams = experiment.streams
    problem = {name: value for name, value in cells[0].items() if name != experiment.side_by_side}

    def once(number: int) -> rows.Result:
        trial = Trial(seed, streams, number)
        return rows.kept(experiment, experiment.measure(trial, **experiment.arguments(cells)))

    return lambda number: drawn.run(partial(once, number), seed, streams, "global", problem, number)


def in_workers(experiment: Experiment, seed: int, work: list[Work], count: int) -> Iterator[Chunk]:
    """The same in `count` other processes, so that a trial which crashes one can be named."""
    context = multiprocessing.get_context("fork")
    workers: dict[Any, Any] = {}
    failure: Any = None
    for share in filter(None, _shares(work, count)):
        (ours, theirs), done = context.Pipe(duplex=False), context.RawArray("q", 2)
        process = context.Process(target=_work, args=(experiment, seed, share, done, ours, theirs))
        process.start()
        theirs.close()
        workers[ours] = process, share, done, [0]
    try:
        while workers:
            ready = wait(list(workers), timeout=1)
            for pipe, (process, share, done, received) in list(workers.items()):
                # The processes of a trial's pool may hold the pipe open after a crash.
                if pipe not in ready and (process.is_alive() or pipe.poll()):
                    continue
                try:
                    message = pipe.recv() if pipe.poll() else False
                except EOFError:
                    message = False
                if isinstance(message, Chunk):
                    received[0] += message.work.stop - message.work.start
                    yield message
                    continue
                process.join()
                del workers[pipe]
                if message is False:
                    if (unsent := _cut(share, received[0], done[0])) not in ([], share):
                        yield from in_workers(experiment, seed, unsent, 1)
                    ((cells, number, _),) = _cut(share, done[0], done[0] + 1) or share[-1:]
                    code = process.exitcode or 0
                    how = signal.strsignal(-code) if code < 0 else f"status {code}"
                    message = _failed(experiment, seed, cells, number, f"Its process died ({how})")
                failure = failure or message
                for _, _, other, _ in workers.values() if failure else ():
                    other[1] = 1
    finally:
        for process, *_ in workers.values():
            process.kill()
    if failure:
        raise failure


def _work(experiment: Experiment, seed: int, work: list[Work], done: Any, *pipe: Any) -> None:
    pipe[0].close()
    faulthandler.enable()
    try:
        for chunk in chunks(experiment, seed, work, traced=True, done=done):
            pipe[1].send(chunk)
        pipe[1].send(None)
    except Exception as error:
        pipe[1].send(error if isinstance(error, InputError) else InputError(traceback.format_exc()))
    finally:
        for child in multiprocessing.active_children():  # of a pool that a trial left open
            child.terminate()
        sys.stdout.flush()
        os._exit(0)


def keep_within(threads: int) -> None:
    """Limit the libraries' threads. A pool gets one worker, and so draws the same at any -j."""
    if os.environ.get("OMP_NUM_THREADS") != str(threads):
        threadpool_limits(threads)
    libraries = ("OMP", "OPENBLAS", "MKL", "NUMBA")
    os.environ |= {f"{name}_NUM_THREADS": str(threads) for name in libraries}
    os.environ |= {"LOKY_MAX_CPU_COUNT": "1", "NUMBA_THREADING_LAYER": "workqueue"}  # it can fork
    for backend in import_module("joblib.parallel").BACKENDS.values() if loading.LOADED else ():
        backend.effective_n_jobs = lambda self, n_jobs: 1
    for pool, size in ((Pool, "processes"), (ProcessPoolExecutor, "max_workers")):
        pool.__init__ = _with_one_worker(pool.__init__, size)  # type: ignore[method-assign]


def _with_one_worker(start: Any, size: str) -> Any:
    return lambda self, _=None, *more, **named: start(
        self, 1, *more, **{name: value for name, value in named.items() if name != size}
    )


def _shares(work: list[Work], count: int) -> list[list[Work]]:
    """Each has a slice of every item, so they take about as long."""
    shares: list[list[Work]] = [[] for _ in range(count)]
    turn = 0
    for cells, start, stop in work:
        edges = sorted({start + (stop - start) * index // count for index in range(count + 1)})
        for low, high in pairwise(edges):
            shares[turn % count].append(Work(cells, low, high))
            turn += 1
    return shares


def _cut(work: list[Work], first: int, last: int) -> list[Work]:
    """The trials from the `first` to just before the `last`, counted across the items."""
    found = []
    for cells, start, stop in work:
        if (low := start + max(first, 0)) < (high := min(stop, start + last)):
            found.append(Work(cells, low, high))
        first, last = first - (stop - start), last - (stop - start)
    return found


def _told(error: BaseException) -> str:
    if multiprocessing.parent_process():
        traceback.print_exception(error)  # into the job's log
    return loading.placed(error) or loading.plainly(error)


def _failed(
    experiment: Experiment, seed: int, cells: list[Cell], number: int, why: str
) -> InputError:
    keys = dict.fromkeys([experiment.paper, experiment.function.__module__.split(".")[1]])
    papers = [word for key in keys for word in ("--paper", str(loading.LOADED.get(key, key)))]
    replay = ["lowrank-audit", "replay", experiment.id, json.dumps(cells), str(number)]
    replay += ["--seed", str(seed), *papers, "--directory", str(Path.cwd())]
    return InputError(
        f"{experiment.id} failed in trial {number} at {described(cells[0]) or 'its only setting'}:"
        f"\n  {why}\nTo replay it under a debugger:\n  {shlex.join(replay)}"
    )
