"""How settings are shown: as columns of raw files and tables, and in a published config.

No absolute path of the user's machine may reach a table, the report or an archive, so such a
setting is shown by a short name. The trial itself still gets the whole path.

A setting whose value JSON cannot hold, such as a function or a `Path`, appears in a cell as a dict
with the key "label". The *label* is a text that names the value (see `paper/choices.py`).

The code that writes raw files and gathers them into tables calls `of_cells` and `as_shown`. The
report and the archives call `publishable_config`.
"""

import os
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from lowrank_audit.base.fields import Cell
from lowrank_audit.base.labels import label
from lowrank_audit.config.variants import as_text
from lowrank_audit.paper import loading
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.pipeline.cache.hashing import digest
from lowrank_audit.pipeline.execution import rows

# The three alternatives match an absolute path that is the whole text; one in the label
# PosixPath(...), which may have been cut short before its closing bracket; and one that follows a
# space or an opening bracket, as in a list.
ABSOLUTE_PATH = re.compile(
    r"^(/[^/\s].*/.+)$|PosixPath\((/[^)]*)\)?|(?<=[\s(\[])(/[^\s,()\[\]{}/]+/[^\s,()\[\]{}]+)"
)


def of_cells(cells: Sequence[Cell]) -> dict[str, np.ndarray]:
    """Return a column for each setting, with a row for each cell.

    If a setting's values cannot all be stored as numbers, its column holds them as text.
    """
    columns = {}
    for name in dict.fromkeys(name for cell in cells for name in cell):
        values = [cell.get(name, np.nan) for cell in cells]
        if _needs_text(values):
            columns[name] = np.array([_label(value) for value in values], dtype=object)
        else:
            columns[name] = rows.joined([np.array(values)])
    return columns


def _needs_text(values: list[Any]) -> bool:
    types = {type(value) for value in values if not rows.is_missing(value)}
    if types & {str, list, dict} or (bool in types and len(types) > 1):
        return True
    # A whole number beyond int64 becomes a float, unless the float would print as another number.
    huge = (value for value in values if type(value) is int and abs(value) >= 2**63)
    return any(value != Decimal(str(float(value))) for value in huge)


def _label(value: Any) -> str | None:
    if isinstance(value, dict):
        return without_absolute_paths(as_text(value))
    if isinstance(value, list):
        return without_absolute_paths(" ".join(map(str, value)))
    if value is not None and rows.is_missing(value):
        return None
    return without_absolute_paths(str(value))


def as_shown(cell: Cell, experiment: Experiment) -> Cell:
    """The cell as tables and archives have it, which is the same on every machine."""
    shown = dict(cell)
    for name, choices in experiment.choices.items():
        value = cell.get(name)
        if isinstance(value, dict) and value["label"] in choices.labelled:
            # The stored label may have been cut short in the middle of a path.
            whole_label = label(choices.labelled[value["label"]])
            if ABSOLUTE_PATH.search(whole_label):
                shown[name] = {"label": whole_label}
    return without_absolute_paths(shown)


def without_absolute_paths(value: Any) -> Any:
    """A JSON value in which each absolute path is shortened, so that it can be published.

    A path in or beside a paper's folder becomes relative to that folder. Of any other, the file's
    name remains, with a hash that tells it from others of that name.

    >>> without_absolute_paths({"file": ["/home/ada/data.csv", "a/b/c"], "n": 3})
    {'file': ['data.csv#0d1c', 'a/b/c'], 'n': 3}
    """
    if isinstance(value, str):
        return ABSOLUTE_PATH.sub(lambda match: _shortened(Path(match[match.lastindex or 0])), value)
    if isinstance(value, list):
        return [without_absolute_paths(item) for item in value]
    if isinstance(value, dict):
        return {key: without_absolute_paths(item) for key, item in value.items()}
    return value


def publishable_config(config: dict[str, Any], default: Any) -> dict[str, Any]:
    """Return a copy of the config in which absolute paths are shortened.

    A value that holds such a path and equals its value in `default` is left out instead. Whoever
    loads the copy then gets the paper's own default, which is valid on their machine.
    """
    public = {}
    for key, value in config.items():
        default_value = default.get(key) if isinstance(default, dict) else None
        if isinstance(value, dict):
            public[key] = publishable_config(value, default_value)
        elif without_absolute_paths(value) == value or value != default_value:
            public[key] = without_absolute_paths(value)
    return public


def _shortened(path: Path) -> str:
    # Try the folders of the loaded papers, first those that hold the path. Skip a folder directly
    # under /, since every absolute path would count as being beside it.
    for root in sorted(loading.LOADED.values(), key=lambda root: not path.is_relative_to(root)):
        if path.is_relative_to(root.parent) and len(root.parents) > 1:
            return os.path.relpath(path, root)
    return f"{path.name}#{digest(str(path))[:4]}"
