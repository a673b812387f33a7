"""A paper's section of the config: its defaults, its pydantic model, and the key `all`.

A section has an entry for each of the paper's experiments. A paper declares its settings either
as a `Section` class or as plain values in a dict, and from plain values we build the class here.
`config/settings.py` calls all of this while it loads a config.

A `Folder` is a loaded paper, and its `additions` are the folders that extend it. `Choices` holds
the default values of one setting. A `Grid` is the class of one experiment's settings.
`folder.place_of(text)` gives the file and line that hold the text, to start an error message with.
"""

import copy
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, create_model

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import (
    RESERVED_COLUMNS,
    Axis,
    Count,
    Grid,
    Section,
    reserved_column_message,
)
from lowrank_audit.paper.catalogue import Folder
from lowrank_audit.paper.choices import Choices
from lowrank_audit.paper.tables_and_figures import SETTINGS

DEFAULT_TRIALS = 20
# A setting is labelled if some default of it is not a JSON scalar, so that the config stores a text
# label in its place. This mark, kept in the pydantic field's `title`, tells `config/what_if.py`
# that one value of the setting may itself be a list, such as a vector, so a list of lists makes no
# variants.
LABELLED = "labelled"

Keys = tuple[str, ...]  # The path to a value in nested dicts, such as ("completion", "fig3c", "p").


def defaults(folder: Folder) -> dict[str, dict[str, Any]]:
    """By experiment, the plain-value settings of a paper and of the folders that extend it."""
    by_experiment = {}
    for part in [folder, *folder.additions]:
        if not isinstance(part.paper.settings, Mapping):
            continue
        # An experiment with `of` only adds a measurement to the trials of the experiment that `of`
        # names. It uses that experiment's settings, and has none of its own.
        names = [
            experiment.name
            for experiment in folder.experiments
            if not experiment.of and part.declares(experiment)
        ]
        _check_declared_settings(part, part.paper.settings, names)
        for name in names:
            values: dict[str, Any] = {"trials": DEFAULT_TRIALS}
            for setting, choices in folder.settings.get(name, {}).items():
                values[setting] = choices.stored if choices.is_axis else choices.stored[0]
            by_experiment[name] = values
    return by_experiment


def _check_declared_settings(
    folder: Folder, settings: Mapping[str, Any], experiments: list[str]
) -> None:
    for name, values in settings.items():
        if name not in experiments or not isinstance(values, Mapping):
            raise InputError(
                f"{folder.place_of('settings')}settings must give a dict for each experiment's"
                f" name ({', '.join(experiments) or 'there is none'}), but has {name!r}: {values!r}"
            )


def model(folder: Folder) -> type[Section]:
    """The class that validates a paper's section.

    It is the paper's own class, if it has one, plus a `Grid` for each experiment whose settings
    are plain values.
    """
    grids: dict[str, Any] = {}
    for experiment, settings in defaults(folder).items():
        for setting in settings:
            _refuse_reserved_column(folder, setting)
        for name in (experiment, *settings):
            _refuse_reserved_name(folder, name)
        grids[experiment] = (_grid_model(folder, experiment), Field())
    if isinstance(folder.paper.settings, Mapping):
        return create_model(folder.key, __base__=Section, **grids)
    if grids:
        return create_model(folder.key, __base__=folder.paper.settings, **grids)
    return folder.paper.settings


def _refuse_reserved_column(folder: Folder, setting: str) -> None:
    """Refuse a setting whose column in the tables would clash with one that the pipeline adds."""
    if setting in RESERVED_COLUMNS or (setting == "experiment" and _has_table_of_settings(folder)):
        # Look for the name in quotes first. Without them, "trial" would also be found inside
        # "trials".
        place = folder.place_of(f'"{setting}"') or folder.place_of(f"'{setting}'")
        raise InputError(f"{place or folder.place_of(setting)}{reserved_column_message(setting)}")


def _has_table_of_settings(folder: Folder) -> bool:
    """Whether the paper makes a table of all its cells, which has a column `experiment`."""
    if folder.listed("conditions", "CONDITIONS"):
        return True
    return any(table.of == SETTINGS for table in folder.tables)


def _refuse_reserved_name(folder: Folder, name: str) -> None:
    """Refuse a name that the config or its classes use for something else."""
    if name in ("all", "cell") or hasattr(Grid, name):
        raise InputError(f"{folder.place_of(name)}the name {name} is ours; use another")


def _grid_model(folder: Folder, experiment: str) -> type[Grid]:
    fields: dict[str, Any] = {}
    for setting, choices in folder.settings.get(experiment, {}).items():
        title = LABELLED if choices.labelled else ""
        fields[setting] = (_setting_type(choices), Field(title=title))
    fields["trials"] = (Count, Field())
    return create_model(experiment, __base__=Grid, **fields)


def _setting_type(choices: Choices) -> Any:
    """The type annotation of a setting, inferred from its default values."""
    default_types = {type(value) for value in choices.stored}
    value_type: Any
    # If the defaults are all booleans or all text, pydantic checks that type. Any other setting is
    # checked by `Choices.read`.
    if not choices.labelled and default_types in ({bool}, {str}):
        (value_type,) = default_types
    else:
        value_type = Annotated[Any, BeforeValidator(choices.read)]
    return Axis[value_type] if choices.is_axis else value_type


def set_everywhere(paper: str, section: Mapping[str, Any], settings: Any) -> dict[str, Any]:
    """A copy of the section, with each of `settings` set in every experiment that has it.

    `settings` is what a config gives under the paper's key `all`.
    """
    if not isinstance(settings, Mapping):
        raise InputError(f"bad config:\n  {paper}.all: must be settings, such as {{eta: 0.05}}")
    paths = [keys for keys, _ in leaves(section)]
    known = {keys[-1] for keys in paths}
    changed = copy.deepcopy(dict(section))
    for name, value in settings.items():
        if name not in known:
            allowed = ", ".join(sorted(known))
            raise InputError(
                f"bad config:\n  {paper}.all: unknown key {name!r}; allowed: {allowed}"
            )
        for keys in paths:
            if keys[-1] == name:
                set_at(changed, keys, value)
    return changed


def leaves(section: Mapping[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each value in nested dicts, with its path. `above` is put before every path."""
    for key, value in section.items():
        if isinstance(value, Mapping):
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key), value


def set_at(section: dict[str, Any], keys: Keys, value: Any) -> None:
    """Set the value at a path in nested dicts."""
    for key in keys[:-1]:
        section = section[key]
    section[keys[-1]] = value
