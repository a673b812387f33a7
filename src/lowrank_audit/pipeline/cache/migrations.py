"""All handling of what earlier releases stored: their trials, archives, records and ledgers.

The rest of the package sees only today's formats. tests/integration/released holds files from each
release, and runs them against today's code.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from lowrank_audit.base.fields import Cell
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.pipeline.cache import setting_columns, trials
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.cache.trials import Wanted

if TYPE_CHECKING:
    import pandas as pd

# Settings that our experiments have gained, with the values at which earlier releases ran. A user
# gives the same for their own with `@experiment(added=…)`.
ADDED_SETTINGS: dict[str, dict[str, Any]] = {
    "completion/trajectory": {"mu": None},
    "completion/fig3c": {"mu": None},
    "completion/phase_one": {"mu": 1.0},
    "completion/phase_two": {"mu": 1.0},
    "sbm/recovery": {"first_trials": None},
}
# Measurements that they have gained, which are missing values in earlier trials.
ADDED_MEASUREMENTS = {"sbm/recovery": {"inside": None, "across": None}}

# Columns that the ledger and the errata have gained, with what stands in for them.
ADDED_LEDGER_COLUMNS = {"about": "unknown", "deterministic": False, "text_changed": False}
ADDED_LEDGER_COLUMNS |= dict.fromkeys(
    [
        "formula", "measures", "note", "errata", "table", "restated_as", "widen", "witness", "name",
        "place", "resolution", "decided_by", "settled_by", "scope",
    ],
    "",
)  # fmt: skip
ADDED_ERRATA_COLUMNS = {"one_symbol": False} | dict.fromkeys(
    ["claims", "main_result", "severity", "within", "shown_by", "repaired_by"], ""
)

# Keys of a raw file's metadata that name the user's files. `origins`, which commit 745624b wrote,
# also quotes the start of each top-level statement.
PRIVATE_METADATA = ("dependencies", "source_hashes", "origins")


def added_settings(experiment: Experiment) -> dict[str, Any]:
    return ADDED_SETTINGS.get(experiment.id, {}) | dict(experiment.added)


def current_trials(experiment: str, table: "pd.DataFrame", added: Cell) -> "pd.DataFrame":
    """A table of trials with a column for each setting and measurement that it is too old for."""
    later = added | ADDED_MEASUREMENTS.get(experiment, {})
    for name, (value,) in setting_columns.of_cells([later]).items():
        if name not in table:
            table[name] = value
    return table


def current_ledger(ledger: "pd.DataFrame") -> "pd.DataFrame":
    return _with_columns(ledger, ADDED_LEDGER_COLUMNS)


def current_errata(errata: "pd.DataFrame") -> "pd.DataFrame":
    return _with_columns(errata, ADDED_ERRATA_COLUMNS)


def _with_columns(table: "pd.DataFrame", defaults: dict[str, Any]) -> "pd.DataFrame":
    """This also fills their empty cells, which pandas reads from a CSV as NaN."""
    widened = table.reindex(columns=table.columns.union(list(defaults), sort=False))
    return widened.astype(dict.fromkeys(defaults, object)).fillna(defaults)


def current_record(record: dict[str, Any]) -> dict[str, Any]:
    """The record of a run, with the keys that earlier releases did not write.

    `cells_may_differ` says that its config need not name the very cells that were run. That is so
    for a rebuilt archive, and for a release that did not yet record `from_archive`.
    """
    defaults: dict[str, Any] = {"trials": [], "ledger": None, "from_archive": False}
    return defaults | record | {"cells_may_differ": record.get("from_archive", True)}


def current_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    return {"folders": {}} | manifest


def current_raw_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """A raw file's metadata. None says that the release did not look at the matter."""
    return {"types": {}, "settings": [], "replay": None, "drew_afresh": None} | metadata


def current_table_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    return {"replays": {}} | metadata


def is_from_before_replays(raw_metadata: dict[str, Any]) -> bool:
    """Such trials are used only through `rebuild`. `prune` leaves them for the user to remove."""
    return "replay" not in raw_metadata


def as_stored(wanted: Wanted) -> Wanted:
    """Only the cells that the cache holds, in the form in which it holds them.

    An earlier version lacked some settings, cells and experiments, and its config cannot say so.
    An archive also has absolute paths shortened.
    """
    work = (item for file in trials.stored(wanted) if file.is_usable for item in file.work)
    stored_cells = {digest(cell) for item in work for cell in item.cells}
    added = added_settings(wanted.experiment)

    def without_added(cell: Cell) -> Cell:
        return {name: value for name, value in cell.items() if name not in added}

    def stored_among(cells: list[Cell], form: Callable[[Cell], Cell]) -> list[Cell]:
        return [cell for cell in map(form, cells) if digest(cell) in stored_cells]

    as_shown = partial(setting_columns.as_shown, experiment=wanted.experiment)
    forms: list[Any] = [dict, as_shown, without_added]
    form = max(forms, key=lambda form: len(stored_among(wanted.cells, form)))
    variants = [(values, stored_among(cells, form)) for values, cells in wanted.variants]
    return replace(wanted, cells=stored_among(wanted.cells, form), variants=variants)
