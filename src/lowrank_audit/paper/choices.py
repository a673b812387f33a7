"""Settings whose values JSON cannot hold, such as tuples, vectors, dicts and functions.

An author may write any Python value in `Paper(settings=…)`, but configs and cells (a cell is one
combination of the settings' values) are stored as JSON. So such a value has three forms:

- in the config, its label, such as "(64, 32)";
- in a cell, {"label": …, "hash": …}, so that a changed value changes the cache key. A list or dict
  that only the config gives is {"label": …, "value": …} instead;
- in the call of the experiment, the value itself.

`Choices` converts between them. `paper/catalogue.py` makes one for each setting, and the config,
the plan and `Experiment` use it.
"""

import math
import sys
from copy import deepcopy
from decimal import Decimal
from hashlib import sha256
from types import NoneType
from typing import Any

import numpy as np

from lowrank_audit.base.labels import label

LONGEST_LABEL = 80
SHORTENED_LABEL = 60  # A label that is too long is cut to this many characters.


class Choices:
    """The default values of one setting.

    `default` is the setting as written in `PAPER`, the variable that holds the author's `Paper`.
    `module` is the name of the module that defines that variable.
    """

    def __init__(self, default: Any, module: str) -> None:
        self.module = module
        self.is_axis = _is_sequence(default)
        values = default if self.is_axis else [default]
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        # The defaults that JSON can hold, and the others by their labels.
        self.plain = [value for value in values if _is_json_scalar(value)]
        self.labelled: dict[str, Any] = {}
        # All the defaults in order, each in the form that the config stores.
        self.stored = [
            value if _is_json_scalar(value) else self._add_label(value) for value in values
        ]

    def _add_label(self, value: Any) -> str:
        """Give the value a label that no other value of this setting has, and return it."""
        name = label(value)
        if len(name) > LONGEST_LABEL:
            name = f"{name[:SHORTENED_LABEL]}…"
        if name in self.labelled or name in map(str, self.plain):
            name += f" #{len(self.labelled) + 1}"
        self.labelled[name] = value
        return name

    def read(self, value: Any) -> Any:
        """Validate a value that a user's config gives, and convert it to the stored form."""
        name = label(value)
        if name in self.labelled:
            return name
        types = {type(default) for default in self.plain}
        only_numbers = not self.labelled and types <= {int, float}
        if not only_numbers:
            # The command line gives None or True as text, so match the defaults by their text.
            for default in self.plain:
                if name == str(default):
                    return value if type(value) is type(default) else default
        # A whole number becomes an int, unless the defaults are numbers and one is a float.
        prefer_float = float in types and types <= {int, float, NoneType}
        number = _as_number(value, prefer_float)
        if number is not None:
            return number
        if only_numbers:
            raise ValueError("must be a number")
        # Refuse text that is no label, unless the setting also takes plain text. Refuse a function
        # or other object too, which a config could not store.
        is_unknown_label = isinstance(value, str) and self.labelled and str not in types
        if is_unknown_label or _opaque_parts(value):
            raise ValueError(f"must be one of {', '.join(map(str, self.stored))}")
        return value

    def in_cell(self, stored: Any) -> Any:
        """Convert a value from the config's form to a cell's form."""
        if isinstance(stored, list | dict) and self.labelled:
            return {"label": label(stored), "value": stored}
        if not (isinstance(stored, str) and stored in self.labelled):
            return stored
        value = self.labelled[stored]
        if isinstance(value, float):  # An infinity or NaN, which a cell can hold as it is.
            return value
        definitions = self.roots({"label": stored})
        if definitions:
            # The value holds functions or other objects. Their repr may have a memory address,
            # which differs between runs. So they are identified by where they are defined, and the
            # cache tracks that source.
            identity = [label(value), definitions]
        else:
            identity = [label(value), repr(value), getattr(value, "dtype", "")]
        return {"label": stored, "hash": sha256(repr(identity).encode()).hexdigest()[:16]}

    def argument(self, cell_value: Any) -> Any:
        """Convert a value from a cell's form to what the experiment receives.

        Data are copied, since a trial may change a vector in place.
        """
        if not (isinstance(cell_value, dict) and self.labelled):
            return cell_value
        if "value" not in cell_value:
            default = self.labelled[cell_value["label"]]
            # A value has `roots` if it holds a function or another object. It is then not copied.
            return default if self.roots(cell_value) else deepcopy(default)
        # A list from the config gets the type of the author's own values.
        value = deepcopy(cell_value["value"])
        first_default = next(iter(self.labelled.values()))
        if isinstance(value, list) and isinstance(first_default, tuple):
            return tuple(value)
        if isinstance(value, list) and isinstance(first_default, np.ndarray):
            return np.array(value)
        return value

    def roots(self, cell_value: Any) -> list[tuple[str, str]]:
        """The module and name of each definition whose source the cache must track for a value.

        A function or class is tracked by its own name. A lambda or any other object has no such
        name, so all of `PAPER` is tracked for it.
        """
        if not isinstance(cell_value, dict) or "value" in cell_value:
            return []
        value = self.labelled.get(cell_value.get("label", ""))
        return [self._definition_of(part) for part in _opaque_parts(value)]

    def _definition_of(self, part: Any) -> tuple[str, str]:
        module = getattr(part, "__module__", "")
        name = getattr(part, "__name__", "")
        if getattr(sys.modules.get(module), name, None) is part:
            return module, name
        return self.module, "PAPER"


def _is_sequence(value: Any) -> bool:
    is_array = getattr(value, "ndim", 0) > 0 and hasattr(value, "tolist")
    return is_array or isinstance(value, list | tuple | range)


def _is_json_scalar(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or type(value) in (bool, int, str)


def _as_number(value: Any, prefer_float: bool) -> int | float | None:
    """The finite number that a value or its text spells, or None if there is none."""
    if isinstance(value, bool):
        return None
    try:
        number = float(value)
        if not math.isfinite(number):
            return None
        if prefer_float or not number.is_integer():
            return number
        return int(Decimal(label(value)))  # Unlike the float, this keeps every digit.
    except (TypeError, ValueError, OverflowError):
        return None


def _opaque_parts(value: Any) -> list[Any]:
    """The functions and other objects in a value, which its label names but does not spell out."""
    parts: list[Any] = []
    label(value, parts)
    return parts
