"""The cache of trials: which a config wants, which files hold them, and batches for the rest.

A raw file never changes. It holds ranges of trials of some cells, all made by one version of one
experiment's code from one seed. Its metadata lists them, and what they were made from.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lowrank_audit.base.fields import Cell
from lowrank_audit.config.variants import described
from lowrank_audit.paper.experiments import Cost, Experiment
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache import provenance, receipts
from lowrank_audit.pipeline.cache.hashing import digest

# A batch is long enough to pay for starting Python, and short enough to share among cores.
BATCH_SECONDS = 20
MAX_BATCHES = 200
UNTIMED = Cost(900, 2000)  # what a batch asks of a cluster when nothing is known of it

Missing = dict[str, list[tuple[int, int]]]  # by a cell's digest, its ranges of trials


class Work(NamedTuple):
    """The trials start … stop − 1 of cells that run in one call."""

    cells: list[Cell]
    start: int
    stop: int


@dataclass
class Wanted:
    """An experiment at one config."""

    experiment: Experiment
    seed: int
    cells: list[Cell]
    trials: int
    code: dict[str, Any] = field(default_factory=dict)
    variants: list[tuple[dict[str, Any], list[Cell]]] = field(default_factory=list)  # if several
    archived: Collection[str] | None = None  # the files to use, whatever has changed since
    as_of: float = math.inf  # the time after which a file does not count

    def __post_init__(self) -> None:
        self.cells = list({digest(cell): cell for cell in self.cells}.values())
        self.code = self.code or provenance.key(self.experiment)

    @property
    def key(self) -> str:
        return digest([self.experiment.id, self.seed, self.code])

    @property
    def folder(self) -> Path:
        return paths.RAW / self.experiment.id

    @cached_property
    def measured(self) -> dict[str, float]:
        """By the digest of a cell, the seconds that its trials last took, with any code or seed."""
        files = sorted(self.files("*"), key=lambda path: path.stat().st_mtime)
        every = (receipts.of(f"simulate_{path.stem}").trial_seconds for path in files)
        return {cell: seconds for found in every for cell, seconds in found.items()}

    @property
    def is_timed(self) -> bool:
        return bool(self.experiment.cost or self.measured)

    @cached_property
    def _slowest(self) -> float:
        return max(self.measured.values(), default=0)

    def files(self, key: str) -> list[Path]:
        found = sorted(self.folder.glob(f"{key}-*.parquet"))
        return [path for path in found if self.as_of == math.inf or _made_by(path, self.as_of)]

    def cost(self, work: Work) -> Cost:
        if self.experiment.cost:
            seconds, megabytes = self.experiment.cost(**self.experiment.arguments(work.cells))
        else:
            seconds, megabytes = self.measured.get(digest(work.cells[0]), self._slowest), 0
        # Each trial also leaves at least a row per cell, which takes time to collect.
        return Cost((seconds + 5e-5 * len(work.cells)) * (work.stop - work.start), megabytes)

    def work(self, missing: Missing | None = None) -> list[Work]:
        """The calls that cover `missing`, by default everything, in the order of the config."""
        problems: dict[str, list[tuple[Cell, list[tuple[int, int]]]]] = defaultdict(list)
        for cell in self.cells:
            problem = digest({k: v for k, v in cell.items() if k != self.experiment.side_by_side})
            ranges = [(0, self.trials)] if missing is None else missing[digest(cell)]
            problems[problem].append((cell, ranges))
        found = []
        for own in problems.values():
            edges = sorted({edge for _, ranges in own for ends in ranges for edge in ends})
            for start, stop in pairwise(edges):
                if cells := [c for c, ranges in own if any(a <= start < b for a, b in ranges)]:
                    found.append(Work(cells, start, stop))
        return found


def _made_by(path: Path, moment: float) -> bool:
    with suppress(FileNotFoundError):  # a job removes its checkpoints as it ends
        return path.stat().st_mtime <= moment
    return False


def table_megabytes(rows: float, columns: int) -> float:
    """What aggregation holds of a table of trials, with room to work."""
    return 12e-6 * rows * columns


@dataclass(frozen=True)
class Batch:
    """A raw file, or the job that will write it."""

    wanted: Wanted
    path: Path
    work: list[Work]
    cached: bool

    @property
    def cost(self) -> Cost:
        if not self.wanted.is_timed:
            return UNTIMED
        costs = [self.wanted.cost(item) for item in self.work]
        return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def stored(wanted: Wanted) -> Iterator[tuple[Path, list[Work] | None]]:
    """Each readable file of this key, with its trials; None if what made them has changed."""
    for path, made in _readable(wanted.files(wanted.key)):
        if wanted.archived is None:
            holds = not any(map(provenance.changes, made["origins"]))
        else:
            holds = not wanted.archived or str(path) in wanted.archived
        yield path, [Work(*item) for item in made["work"]] if holds else None


def batches(wanted: Wanted) -> list[Batch]:
    """Cached files that hold wanted trials, then new batches for every trial that they lack."""
    missing = {digest(cell): [(0, wanted.trials)] for cell in wanted.cells}
    found, outdated = [], []
    for path, work in stored(wanted):
        before = dict(missing)
        for item in work or ():
            for cell in missing.keys() & map(digest, item.cells):
                missing[cell] = _without(missing[cell], item.start, item.stop)
        if work is None:
            outdated.append(path.stem)  # so that no new file takes its name
        elif missing != before:
            found.append(Batch(wanted, path, work, cached=True))
    for work in _share_out(wanted, wanted.work(missing)):
        path = wanted.folder / f"{wanted.key}-{digest([work, outdated])}.parquet"
        found.append(Batch(wanted, path, work, cached=False))
    return found


def why_again(wanted: Wanted) -> str:
    """What keeps the latest trials from being enough; nothing if there are none."""
    files = sorted(wanted.files("*"), key=lambda path: path.stat().st_mtime)
    made = next((one for _, one in _readable(files[::-1]) if one.get("seed") == wanted.seed), None)
    if made is None:
        return "the seed is new" * bool(next(_readable(files), None))
    if made["code"].get("draws") != wanted.code["draws"]:
        return "another release made its trials"
    held = [cell for _, work in stored(wanted) for item in work or () for cell in item.cells]
    known = {described({name: value}) for cell in held for name, value in cell.items()}
    values = (described({name: value}) for cell in wanted.cells for name, value in cell.items())
    found = [change for origin in made["origins"] for change in provenance.changes(origin)]
    found += [f"{value} is new" for value in values if held and value not in known]
    return "; ".join([*dict.fromkeys(found)][:3]) or "the cache lacks some of its trials"


def _readable(files: list[Path]) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in files:
        with suppress(store.DamagedFileError):
            yield path, store.metadata(path)


def _without(ranges: list[tuple[int, int]], start: int, stop: int) -> list[tuple[int, int]]:
    pieces = (piece for a, b in ranges for piece in ((a, min(b, start)), (max(a, stop), b)))
    return [(a, b) for a, b in pieces if a < b]


def _share_out(wanted: Wanted, work: list[Work]) -> list[list[Work]]:
    """Cut the work into batches of about equal cost."""
    if not work:
        return []
    if not wanted.is_timed:
        return [work]
    total = sum(wanted.cost(item).seconds for item in wanted.work())
    count = min(MAX_BATCHES, math.ceil(total / BATCH_SECONDS))
    shares: list[list[Work]] = []
    room = 0.0
    for cells, start, stop in work:
        each = wanted.cost(Work(cells, 0, 1)).seconds
        while start < stop:
            if room <= 0:
                shares.append([])
                room = total / count * (1 + 1e-9)
            taken = min(stop - start, math.ceil(room / each))
            shares[-1].append(Work(cells, start, start + taken))
            start, room = start + taken, room - taken * each
    return shares
