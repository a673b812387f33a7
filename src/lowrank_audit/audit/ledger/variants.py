"""Splitting a table by its variants, which judging.py then judges apart.

A config may give several values for a parameter that usually has one, such as the step size. That
is a *what-if run*, and each value is a *variant*, named in the table's column `variant`.
"""

from collections.abc import Iterable

import pandas as pd

from lowrank_audit.audit.statistics import design
from lowrank_audit.audit.values import names_in


def split_variants(table: pd.DataFrame, axes: Iterable[str] = ()) -> dict[str, pd.DataFrame]:
    """The table of each variant, by name.

    `axes` are the variables along which the claim's check looks for a trend. If one of them varies
    only from variant to variant, the trend needs all the variants, so the table stays whole, under
    the name "".

    >>> table = pd.DataFrame({"variant": ["mu = 1", "mu = 2"], "mu": [1, 2]})
    >>> list(split_variants(table)), list(split_variants(table, ["mu"]))
    (['mu = 1', 'mu = 2'], [''])
    """
    if "variant" not in table:
        return {"": table}
    if any(_varies_only_between_variants(table, axis) for axis in axes):
        if "cell" in table:
            # Each variant numbers its cells from 0, so they need new numbers to stay distinct.
            table = table.assign(cell=table.groupby(["variant", "cell"]).ngroup())
        return {"": table.reset_index(drop=True)}
    return {str(name): rows for name, rows in table.groupby("variant", sort=False, dropna=False)}


def _varies_only_between_variants(table: pd.DataFrame, axis: str) -> bool:
    names = [name for name in names_in(axis) if name in table]
    levels = table[names].apply(design.rounded).assign(variant=table.variant).drop_duplicates()
    has_one_level_each = len(levels) == table.variant.nunique(dropna=False)
    return has_one_level_each and bool((levels[names].nunique() > 1).any())
