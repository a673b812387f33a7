"""Finding trials that repeat one another's draws, although each was seeded."""

import math
import re

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError

BY_CHANCE = 1e-9  # at most, that independent trials of one cell are taken for repeats
CLOCK = re.compile(r"time|second|elapsed|duration", re.IGNORECASE)


def refuse(experiment: str, rows: pd.DataFrame, measured: list[str], seeded: list[str]) -> None:
    """`rows` are in the order of cell and trial. `seeded` are the lines that seed a generator."""
    starts = np.flatnonzero((rows.trial.diff() != 0) | (rows.cell.diff() != 0))
    hashes = np.zeros(len(starts), np.uint64)
    for name in [name for name in measured if not CLOCK.search(name)] or measured:
        own = pd.util.hash_array(rows[name].to_numpy())
        hashes = hashes * np.uint64(31) + np.add.reduceat(own, starts)
    cells = [
        pd.factorize(own)[0] for _, own in pd.Series(hashes).groupby(rows.cell.to_numpy()[starts])
    ]
    all_alike = seeded and all(len(codes) > 1 and not codes.any() for codes in cells)
    if all_alike or any(map(_has_a_long_repeat, cells)):
        cause = (
            " or ".join(f"the seed in {line}" for line in seeded[:3])
            or "a generator outside Python, which starts alike in each job"
        )
        raise InputError(
            f"the trials of {experiment} repeat one another, so they are not independent."
            f" The likely cause is {cause}. Take the seed from the trial, as"
            " `trial.rng().integers(2**32)`. If nothing is random, set `trials` to 1."
        )


def _has_a_long_repeat(codes: np.ndarray) -> bool:
    """Whether a run of outcomes comes twice that is too long to do so by chance."""
    count, commonest = len(codes), np.bincount(codes).max() / len(codes)
    if commonest == 1:
        return False
    length, width = math.ceil(math.log(BY_CHANCE / count**2) / math.log(commonest)), 1
    while width < length < count:  # each code then stands for `width` outcomes
        step = min(width, length - width)
        codes, width = pd.factorize(codes[:-step] * count + codes[step:])[0], width + step
    return length < count and codes.max() + 1 < len(codes)
