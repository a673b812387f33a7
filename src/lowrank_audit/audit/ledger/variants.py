"""Splitting the table of a what-if run into the parts that are judged apart."""

from collections.abc import Iterable

import pandas as pd

from lowrank_audit.audit.statistics import design
from lowrank_audit.audit.values import names_in


def apart(table: pd.DataFrame, axes: Iterable[str] = ()) -> dict[str, pd.DataFrame]:
    """The table of each variant, by name.

    If one of a rate's `axes` varies only from variant to variant, its exponent needs them all, so
    the table stays whole.

    >>> table = pd.DataFrame({"variant": ["mu = 1", "mu = 2"], "mu": [1, 2]})
    >>> list(apart(table)), list(apart(table, ["mu"]))
    (['mu = 1', 'mu = 2'], [''])
    """
    if "variant" not in table:
        return {"": table}
    parts = {str(name): part for name, part in table.groupby("variant", sort=False, dropna=False)}
    for axis in axes:
        named = [name for name in names_in(axis) if name in table]
        values = table[named].apply(design.rounded).assign(variant=table.variant).drop_duplicates()
        if len(values) == len(parts) and (values[named].nunique() > 1).any():
            if "cell" in table:
                table = table.assign(cell=table.groupby(["variant", "cell"]).ngroup())
            return {"": table.reset_index(drop=True)}
    return parts
