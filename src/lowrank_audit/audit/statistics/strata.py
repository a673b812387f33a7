"""Judging a claim apart at each setting, so that an easy one cannot hide one that fails."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import design
from lowrank_audit.audit.values import evaluate, spoken

RANK = {False: 0, None: 1, True: 2}  # of `held`, the least favourable first


def beside(
    table: pd.DataFrame, axes: Sequence[str], settings: Sequence[str] | None = None
) -> pd.DataFrame:
    """A label in each row for each setting that is neither one of the axes nor tied to them.

    A setting that moves with an axis and also takes several values at each of its levels, such as
    σ = c/n for three c, is labelled by the order of those values.
    """
    cell = design.cell_of(table)
    along = [design.rounded(evaluate(axis, table)) for axis in axes]
    known = [values for values in along if values.groupby(cell).nunique().max() <= 1]
    labels = {}
    for name in design.settings_of(table) if settings is None else settings:
        own = pd.Series(pd.factorize(table[name], use_na_sentinel=False)[0], table.index)
        groups = own.groupby(known or (0 * own), dropna=False)
        if (most := groups.nunique().max()) > 1:
            in_order = most < own.nunique()
            labels[name] = groups.transform(lambda v: pd.factorize(v)[0]) if in_order else own
            known.append(labels[name])
    return pd.DataFrame(labels, table.index)


def least_favourable(
    table: pd.DataFrame,
    axes: Sequence[str],
    alpha: float,
    judge: Callable[[pd.DataFrame, float], Finding],
    settings: Sequence[str] | None = None,
) -> Finding:
    """`judge(rows, alpha)` on each stratum, which share the chance of a false failure."""
    labels = beside(table, axes, settings)
    if labels.columns.empty:
        return judge(table, alpha)
    parts = [table.loc[own.index] for _, own in labels.groupby(list(labels))]
    found = [judge(part, alpha / len(parts)) for part in parts]
    index = min(range(len(found)), key=lambda i: (RANK[found[i].held], found[i].room))
    first, worst = parts[index].iloc[0], found[index]
    place = ", ".join(
        f"{spoken(name)} {'=' if parts[index][name].nunique() < 2 else 'from'}"
        f" {design.shown(first[name])}"
        for name in labels
    )
    return replace(
        worst,
        summary=f"At {place}, the least favourable of {len(parts)} settings: {worst.summary}",
        trials=sum(one.trials for one in found),
        at_claimed_level=all(one.at_claimed_level for one in found),
    )
