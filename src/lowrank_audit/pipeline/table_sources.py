"""What each table is made from, in a form that Snakemake can hand to the aggregate stage.

The rules in workflow/rules/aggregate.smk are built from `by_rule`, and `in_process.py` uses the
same descriptions without Snakemake.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypedDict

from lowrank_audit.base.fields import Cell
from lowrank_audit.paper.catalogue import Folder, address
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.paper.tables_and_figures import SETTINGS
from lowrank_audit.pipeline.cache import migrations, setting_columns
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.cache.trials import Wanted
from lowrank_audit.pipeline.plan import Plan, table_ids


class Source(TypedDict):
    """An experiment's trials, or the list of all a paper's cells, with the tables made from it."""

    experiment: str  # PAPER/NAME, or PAPER/settings for the list of cells
    makes: list[str]  # the ids of its tables
    functions: dict[str, str]  # the address of each declared table's function
    papers: list[str]  # the config's entries for the paper and its additions
    seed: int | None  # None for the list of cells, which needs no trials
    code: dict[str, Any]
    cells: list[Cell]  # as the tables show them
    cell_hashes: list[str]  # by which raw files know those cells
    trials: int
    added: Cell  # the settings that older trials lack
    skipped: str  # the column that marks a skipped trial
    variants: list[tuple[dict[str, Any], list[int]]]  # each one's values, and its cells' numbers
    quantities: dict[str, dict[str, Any]]  # the code of each quantity that is added to it
    compared: dict[str, list[str]]  # see `_compared`


def of_paper(plan: Plan, folder: Folder) -> Iterator[Source]:
    experiments = plan.wanted_of([folder])
    all_cells = []
    for wanted in experiments:
        if wanted.experiment.of:
            continue
        name = wanted.experiment.name
        quantities = [other for other in experiments if other.experiment.of == name and other.cells]
        source = _of_experiment(folder, wanted, quantities)
        all_cells += [{"experiment": name, **source["added"], **cell} for cell in source["cells"]]
        yield source
    yield _of_cells(folder, SETTINGS, all_cells)


def _of_cells(folder: Folder, name: str, cells: list[Cell]) -> Source:
    return Source(
        experiment=f"{folder.key}/{name}",
        makes=table_ids(folder, name),
        functions={
            table.id: address(table.function) for table in folder.tables if table.of == name
        },
        papers=[part.entry for part in [folder, *folder.additions]] if name == SETTINGS else [],
        seed=None,
        code={},
        cells=cells,
        cell_hashes=[],
        trials=1,
        added={},
        skipped="",
        variants=[],
        quantities={},
        compared={},
    )


def _of_experiment(folder: Folder, wanted: Wanted, quantities: list[Wanted]) -> Source:
    numbers = {digest(cell): number for number, cell in enumerate(wanted.cells)}
    cells = [setting_columns.as_shown(cell, wanted.experiment) for cell in wanted.cells]
    source = _of_cells(folder, wanted.experiment.name, cells)
    source["cell_hashes"] = list(numbers)
    source["seed"] = wanted.seed
    source["code"] = wanted.code
    source["trials"] = wanted.trials
    source["added"] = migrations.added_settings(wanted.experiment)
    source["skipped"] = wanted.experiment.skipped
    source["variants"] = [
        (values, [numbers[digest(cell)] for cell in cells]) for values, cells in wanted.variants
    ]
    source["quantities"] = {quantity.experiment.id: quantity.code for quantity in quantities}
    source["compared"] = _compared([part.experiment for part in [wanted, *quantities]])
    return source


def _compared(experiments: list[Experiment]) -> dict[str, list[str]]:
    """Those whose trials must not repeat one another, each with the columns to leave out."""
    return {
        experiment.id: list(experiment.unrepeatable)
        for experiment in experiments
        if not experiment.discrete
    }


def by_rule(plan: Plan) -> dict[str, list[Source]]:
    """One rule for each experiment that a figure shows, and one a paper for all the others."""
    shown = {table for plot in plan.figures(plan.folders) for table in plot.table_ids}
    rules = defaultdict(list)
    for folder in plan.folders:
        for source in of_paper(plan, folder):
            if not source["makes"]:
                continue
            has_own_rule = not folder.paper.main_job or shown.intersection(source["makes"])
            name = source["experiment"].partition("/")[2] if has_own_rule else "evidence"
            rules[f"aggregate_{folder.key}_{name}"].append(source)
    return rules


def experiments_of(source: Source) -> list[str]:
    """The ids of the experiments whose trials it needs."""
    if source["seed"] is None:
        return []
    return [source["experiment"], *source["quantities"]]


def raw_files(plan: Plan, sources: list[Source]) -> list[str]:
    """The files that a rule reads. A study counts towards the limits only once it is needed."""
    for study in plan.studies():
        if sources[0]["experiment"].startswith(f"{study.key}/"):
            plan.check([*plan.main(), study])
    return plan.raw_files(name for source in sources for name in experiments_of(source))
