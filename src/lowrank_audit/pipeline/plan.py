"""What a config asks of its papers: the trials, within the limits, and the tables' names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import Cell, Once
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import catalogue, layout_errors
from lowrank_audit.paper.catalogue import Folder
from lowrank_audit.paper.experiments import Cost, Experiment
from lowrank_audit.paper.tables_and_figures import SETTINGS, Plot
from lowrank_audit.pipeline.cache import trials
from lowrank_audit.pipeline.cache.hashing import digest, file_digest
from lowrank_audit.pipeline.cache.trials import Batch, Wanted

BASE_MEGABYTES = 400  # an interpreter with the libraries loaded


@dataclass
class Plan:
    config: Config
    wanted: dict[str, Wanted]  # by experiment's id
    archived: bool = False  # the trials are an archive's, and none may be simulated
    asked_for: set[str] = field(default_factory=set)  # papers outside the main job that are targets
    known_batches: dict[str, list[Batch]] = field(default_factory=dict)

    @cached_property
    def folders(self) -> list[Folder]:
        return catalogue.find(self.config.papers)

    @cached_property
    def default(self) -> Config:
        """The config that these papers would have if nothing else were given."""
        return self.config.load({"papers": self.config.papers})

    @cached_property
    def dumped(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The config and the default one, as JSON values."""
        return self.config.model_dump(mode="json"), self.default.model_dump(mode="json")

    def wanted_of(self, folders: Iterable[Folder]) -> list[Wanted]:
        return [self.wanted[one.id] for folder in folders for one in folder.experiments]

    def batches(self, experiment: str) -> list[Batch]:
        if experiment not in self.known_batches:
            self.known_batches[experiment] = trials.batches(self.wanted[experiment])
        return self.known_batches[experiment]

    def raw_files(self, experiments: Iterable[str]) -> list[str]:
        """The files that hold these experiments' trials, or that will."""
        return sorted(str(batch.path) for name in experiments for batch in self.batches(name))

    def missing(self) -> dict[str, Batch]:
        """By the name of its file, each batch that the cache lacks."""
        every = (batch for name in self.wanted for batch in self.batches(name))
        return {batch.path.stem: batch for batch in every if not batch.cached}

    def lacking(self, folders: Iterable[Folder]) -> list[str]:
        """The experiments of these papers whose trials the cache does not all hold."""
        ids = (one.experiment.id for one in self.wanted_of(folders))
        return [i for i in ids if not all(batch.cached for batch in self.batches(i))]

    def main(self) -> list[Folder]:
        """The papers of the main job."""
        return [folder for folder in self.folders if folder.paper.main_job]

    def studies(self) -> list[Folder]:
        """The papers outside the main job."""
        return [folder for folder in self.folders if not folder.paper.main_job]

    def shown(self) -> list[Folder]:
        """Those of the main job, and each other that was asked for or needs no simulation."""
        return [
            folder
            for folder in self.folders
            if folder.paper.main_job or folder.key in self.asked_for or not self.lacking([folder])
        ]

    def ask_for(self, study: Folder) -> list[str]:
        """Note that a study is a target, so that the report waits for it. Returns its tables."""
        self.asked_for.add(study.key)
        return table_ids(study)

    def figures(self, folders: Iterable[Folder]) -> list[Plot]:
        known = [name for folder in self.folders for name in table_ids(folder)]
        found = [plot for folder in folders for plot in folder.figures]
        for plot in found:
            if unknown := [name for name in plot.table_ids if name not in known]:
                own = (name.partition("/")[2] for name in known if name.startswith(plot.paper))
                raise plot.mistake(f"reads {unknown[0]}, but the tables are {', '.join(own)}")
        return found

    def deterministic(self) -> list[str]:
        """The ids of the tables made of settings alone, or of an experiment that draws nothing."""
        found = []
        for folder in self.folders:
            grids = getattr(self.config, folder.key)
            once = [name for name, grid in grids if isinstance(grid, Once)]
            found += [table for name in [*once, SETTINGS] for table in table_ids(folder, name)]
        return found

    def ledger_key(self) -> str:
        """A hash of the trials, thresholds and plugins that the ledger should come from."""
        config, wanted = self.dumped[0], self.wanted_of(self.main())
        trials = [[one.key, one.cells, one.trials, one.variants] for one in wanted]
        for plugin in map(Path, config["plugins"]):
            if not plugin.is_file():
                raise InputError(f"bad config:\n  plugins: there is no file {plugin.resolve()}")
        return digest([trials, config["audit"], list(map(file_digest, config["plugins"]))])

    def record(self) -> dict[str, Any]:
        """What the commands that come after a run must know of it."""
        return {
            "config": self.dumped[0],
            "code": {name: one.code for name, one in self.wanted.items()},
            "trials": self.raw_files(self.wanted),
            "figures": {one.key: [plot.name for plot in one.figures] for one in self.folders},
            "ledger": self.ledger_key(),
            "from_archive": self.archived,
        }

    def style_file(self) -> list[str]:
        """The config's `style`, if that is a file."""
        chosen = self.config.style
        is_file = isinstance(chosen, str) and Path(chosen).is_file()
        return [str(Path(str(chosen)).resolve())] if is_file else []

    def room(self, experiment: str) -> tuple[float, int, int]:
        """The gigabytes that an experiment's table may take, its cells, and the trials in each."""
        wanted = self.wanted[experiment]
        return self.config.limits.job_memory_gb, len(wanted.cells), wanted.trials

    def check(self, folders: list[Folder]) -> None:
        """Refuse papers that would cost too much, or that would simulate in spite of an archive."""
        if not self.archived:
            self.check_limits(self.wanted_of(folders))
        elif lacking := self.lacking(folders):
            raise InputError(
                f"refusing to simulate: the archive lacks trials of {', '.join(lacking)}"
            )

    def check_limits(self, wanted: Iterable[Wanted]) -> None:
        limits, hours = self.config.limits, {}
        for one in wanted:
            key, costs = one.experiment.id.replace("/", "."), [Cost(0)]
            if one.experiment.cost:
                costs += map(one.cost, one.work())
            elif one.measured:  # only what is left to do counts
                costs += (b.cost for b in self.batches(one.experiment.id) if not b.cached)
            hours[key] = sum(cost.seconds for cost in costs) / 3600
            table = trials.table_megabytes(len(one.cells) * one.trials, len(one.cells[0]) + 3)
            gigabytes = (BASE_MEGABYTES + max(table, *(c.megabytes for c in costs))) / 1000
            if gigabytes > limits.job_memory_gb:
                raise InputError(
                    f"{key} would need about {gigabytes:,.1f} GB for one job and {hours[key]:,.1f}"
                    f" CPU hours, over limits.job_memory_gb = {limits.job_memory_gb:g}. Shrink it"
                    " or raise the limit."
                )
        if sum(hours.values()) > limits.cpu_hours:
            largest = max(hours, key=hours.__getitem__)
            raise InputError(
                f"this config would need about {sum(hours.values()):,.1f} CPU hours,"
                f" {hours[largest]:,.1f} of them for {largest}, over limits.cpu_hours ="
                f" {limits.cpu_hours:g}. Shrink it or raise the limit."
            )


def table_ids(folder: Folder, of: str | None = None) -> list[str]:
    """The ids of a paper's tables, or of those made from one experiment or from SETTINGS."""
    made = {f"{one.id}_trials": one.name for one in folder.experiments if not one.of}
    made |= {table.id: table.of for table in folder.tables}
    if folder.listed("conditions", "CONDITIONS"):
        made.setdefault(f"{folder.key}/conditions", SETTINGS)
    return [name for name, source in made.items() if of in (None, source)]


def wanted_by(config: Config, frozen: dict[str, Any] | None = None) -> list[Wanted]:
    """Every experiment at this config.

    `frozen` gives the code of stored trials by experiment, and under "trials" their files.
    """
    wanted, folders = [], catalogue.find(config.papers)
    for folder in folders:
        layout_errors.check(folder)
    for one in (one for folder in folders for one in folder.experiments):
        variants = config.variants(one.paper, one.of or one.name)
        parts = [(v.values, [_held(one, cell) for cell in v.grid.cells()]) for v in variants]
        cells = [cell for _, own in parts for cell in own]
        one.check_takes(cells[0])
        code, count = (frozen := frozen or {}).get(one.id, {}), variants[0].grid.trials
        if not code and (lost := [file for file in one.data_files if not file.is_file()]):
            raise one.mistake(f"reads {lost[0]}, and there is no such file")
        files = {*frozen.get("trials", ())} if code else None
        wanted.append(Wanted(one, config.seed, cells, count, code, parts * (len(parts) > 1), files))
    return wanted


def _held(experiment: Experiment, cell: Cell) -> Cell:
    return cell | {name: one.in_cell(cell[name]) for name, one in experiment.choices.items()}


def make_plan(config: Config, frozen: dict[str, Any] | None = None) -> Plan:
    return Plan(config, {one.experiment.id: one for one in wanted_by(config, frozen)})
