"""What-if lists: lists that a config gives for settings that take a single value.

With `eta: [0.1, 0.05]`, an experiment runs once for each step size. Each combination of values
from its what-if lists is a variant of the experiment. `config/settings.py` uses this module to
validate the papers' sections and find their variants.
"""

import copy
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import Grid, Section
from lowrank_audit.config.sections import LABELLED, Keys, set_at

MAX_VARIANTS = 12

Lists = dict[Keys, list[Any]]  # What-if lists, each under its path in the config.


class Variant(NamedTuple):
    """An experiment's settings, with one value taken from each of its what-if lists."""

    values: dict[str, Any]  # The values taken, by the setting's name.
    grid: Grid  # All the settings.


def validate_with_variants(
    model: type[BaseModel], sections: Mapping[str, Any]
) -> tuple[BaseModel, dict[Keys, list[Variant]]]:
    """Validate the papers' sections, which may hold what-if lists.

    `model` is a pydantic class with a field for each paper.

    Returns the sections with the first value of each list, and the variants of every experiment
    that has several, under (paper, experiment).
    """
    first_values = {paper: copy.deepcopy(section) for paper, section in sections.items()}
    lists_by_experiment: dict[Keys, Lists] = defaultdict(dict)
    for keys, values in list(_find_lists(model, first_values)):
        # The first two keys of a path are the paper and the experiment.
        lists_by_experiment[keys[:2]][keys] = values
        set_at(first_values, keys, values[0])
    validated = model.model_validate(first_values)

    variants = {}
    for experiment, lists in lists_by_experiment.items():
        distinct = {}  # Two spellings of a value, such as 0.05 and "5e-2", are one variant.
        for choice in _combinations(experiment, lists):
            variant = _variant(model, first_values, experiment, choice)
            distinct[str(variant.values)] = variant
        if len(distinct) > 1:
            variants[experiment] = list(distinct.values())
    return validated, variants


def restore_lists(dumped: dict[str, Any], experiment: Keys, variants: list[Variant]) -> None:
    """Write an experiment's what-if lists back into a dumped config, in place of single values."""
    for name in variants[0].values:
        distinct = {str(variant.values[name]): variant.values[name] for variant in variants}
        set_at(dumped, (*experiment, *name.split(".")), list(distinct.values()))


def _find_lists(
    model: type[BaseModel], section: Any, above: Keys = ()
) -> Iterator[tuple[Keys, list[Any]]]:
    """Each what-if list in a section that is not validated yet, with its path."""
    if not isinstance(section, Mapping):
        return
    for key, field in model.model_fields.items():
        value = section.get(key)
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from _find_lists(field.annotation, value, (*above, key))
        elif key != "trials" and _is_what_if_list(value, field):
            yield (*above, key), list(section[key])


def _is_what_if_list(value: Any, field: FieldInfo) -> bool:
    """Whether the config's value asks for variants.

    It does if it is a list and the field takes one value, or if it is a list of lists and the field
    takes one list.
    """
    if not isinstance(value, list | tuple) or not value:
        return False
    if get_origin(field.annotation) not in (list, tuple):
        return True
    # config/sections.py gives this title to a setting whose values JSON cannot hold, such as
    # vectors. There an inner list is one value of the setting, and does not ask for a variant.
    if field.title == LABELLED:
        return False
    return all(isinstance(item, list | tuple) for item in value)


def _combinations(experiment: Keys, lists: Lists) -> list[dict[Keys, Any]]:
    """Every way to take one value from each list."""
    count = math.prod(map(len, lists.values()))
    if count > MAX_VARIANTS:
        settings = ", ".join(keys[-1] for keys in lists)
        raise InputError(
            f"{'.'.join(experiment)}: the lists for {settings} make {count} panels of each figure,"
            f" over the limit of {MAX_VARIANTS}"
        )
    return [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]


def _variant(
    model: type[BaseModel], sections: dict[str, Any], experiment: Keys, choice: dict[Keys, Any]
) -> Variant:
    """Validate the sections with the chosen values, and take this experiment's part of them."""
    changed = copy.deepcopy(sections)
    for keys, value in choice.items():
        set_at(changed, keys, value)
    validated = model.model_validate(changed)
    values = {".".join(keys[len(experiment) :]): _attribute_at(validated, keys) for keys in choice}
    return Variant(values, _attribute_at(validated, experiment))


def _attribute_at(section: Any, keys: Keys) -> Any:
    for key in keys:
        section = getattr(section, key)
    return section
