"""Joining the tables of an experiment's variants, and splitting them again for a figure.

A config may give a list for a setting that takes one value, as in `eta: [0.1, 0.05]`. The
experiment then runs once for each value, and each of these runs is a variant. `stages/aggregate.py`
stacks the variants' tables into one, and `stages/plot.py` draws a panel for each variant.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

COLUMN = "variant"  # In a stacked table, this column names each row's variant.


def described(values: dict[str, Any]) -> str:
    """Settings as text, for a variant's name or for a message.

    >>> described({"mu": None, "eta": 0.05, "p": [0.1, 0.2]})
    'mu = none, eta = 0.05, p = [0.1, 0.2]'
    """
    return ", ".join(f"{name} = {as_text(value)}" for name, value in values.items())


def as_text(value: Any) -> str:
    """One setting's value as text."""
    if isinstance(value, dict) and "label" in value:  # A tuple or function; see paper/choices.py.
        return value["label"]
    if isinstance(value, list):
        return f"[{', '.join(map(as_text, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value)


def stacked(parts: Iterable[tuple[dict[str, Any], pd.DataFrame]]) -> pd.DataFrame:
    """Concatenate the variants' tables. Each comes with the settings that distinguish it.

    Every row gets its variant's name, and a column for each of those settings that is a number.
    """
    tables = []
    for settings, table in parts:
        new_columns: dict[str, Any] = {
            name: value
            for name, value in settings.items()
            if isinstance(value, int | float) and name not in table
        }
        new_columns[COLUMN] = described(settings)
        tables.append(table.assign(**new_columns))
    return pd.concat(tables, ignore_index=True)


def panels(tables: Sequence[pd.DataFrame]) -> dict[str, list[pd.DataFrame]]:
    """Split a figure's tables by variant: for each panel's title, the tables that it draws.

    If two tables have the same variants, each panel takes the same variant from both. If the tables
    have different sets of variants, there is a panel for every combination. Without variants there
    is one panel, with no title.
    """
    variants_by_table = [_variant_names(table) for table in tables]
    distinct_sets = list(dict.fromkeys(names for names in variants_by_table if names))
    tables_by_title = {}
    for combination in itertools.product(*distinct_sets):
        variant_of_set = dict(zip(distinct_sets, combination, strict=True))
        tables_by_title["; ".join(combination)] = [
            _rows_of_variant(table, variant_of_set[names]) if names else table
            for table, names in zip(tables, variants_by_table, strict=True)
        ]
    return tables_by_title


def _variant_names(table: pd.DataFrame) -> tuple[str, ...]:
    return tuple(table[COLUMN].unique()) if COLUMN in table else ()


def _rows_of_variant(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table[table[COLUMN] == name].drop(columns=COLUMN).reset_index(drop=True)
