"""The simulate stage: trials to a raw parquet file."""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.catalogue import resolve
from lowrank_audit.pipeline.experiment import Experiment
from lowrank_audit.pipeline.fingerprint import digest, installed
from lowrank_audit.pipeline.step import Step
from lowrank_audit.pipeline.trials import Work


def simulate(experiment: Experiment, seed: int, work: Iterable[Work]) -> pd.DataFrame:
    """The rows of these trials, each with its cell's digest and parameters and its trial number."""
    work, frames = list(work), []
    # Jobs share one terminal, so a long one prints a line now and then in place of a moving bar.
    progress = tqdm(
        total=sum(item.stop - item.start for item in work),
        bar_format=f"{experiment.id}: {{n}}/{{total}} trials, {{remaining}} left\n",
        mininterval=10,
        maxinterval=60,
        delay=10,
        file=sys.stderr,
    )
    with progress:
        for cells, start, stop in work:
            results = []
            for trial in range(start, stop):
                results.append(list(experiment.run(seed, cells, trial)))
                progress.update()
            for cell, trials in zip(cells, zip(*results, strict=True), strict=True):
                sizes = [len(next(iter(rows.values()))) for rows in trials]
                columns = {
                    name: np.concatenate([rows[name] for rows in trials]) for name in trials[0]
                }
                settings = {name: _as_column(value) for name, value in sorted(cell.items())}
                numbers = np.repeat(np.arange(start, stop), sizes)
                frames.append(
                    pd.DataFrame({"cell": digest(cell), **settings, "trial": numbers, **columns})
                )
    if len({tuple(frame.dtypes.items()) for frame in frames}) > 1:
        # Otherwise a table's types would depend on which cells had shared a file.
        raise ValueError(f"the cells of {experiment.id} differ in their columns or in their types")
    return pd.concat(frames, ignore_index=True)


def _as_column(value: object) -> object:
    """A parameter as one value of a column: a list becomes text, and None a gap."""
    if isinstance(value, list):
        return " ".join(map(str, value))
    return np.nan if value is None else value


def run(step: Step) -> None:
    args = step.args
    rows = simulate(resolve(args["function"]), args["seed"], (Work(*item) for item in args["work"]))
    versions = {name: installed(name) for name in ("numpy", "scipy", "numba", "pandas", "pyarrow")}
    made = {**args, "libraries": versions | args["code"]["libraries"]}
    store.write(rows, Path(step.outputs[0]), made)
