"""Trials without a value: those that returned NaN or None, and those that were skipped.

Such a trial is neither a pass nor a counterexample. A row decides only what holds whichever way
they would have gone.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import Finding
from lowrank_audit.audit.statistics import design
from lowrank_audit.audit.values import Value, evaluate, names_in
from lowrank_audit.base.numerals import counted

SKIPPED = "_skipped"  # true in a row that stands for a skipped trial
REMEDY = "a value in every trial, or a `where` that leaves those trials out of the claim"


def measured(value: Value, table: pd.DataFrame) -> pd.Series:
    """As `evaluate`, but NaN wherever the trial has no value, even inside a comparison."""
    values = evaluate(value, table).astype(float)
    named = [name for name in names_in(value) if name in table]
    return values.mask(table[named].isna().any(axis=1) | table.get(SKIPPED, False))


def with_skipped(rows: pd.DataFrame, skipped: pd.DataFrame, where: Value) -> pd.DataFrame:
    """`rows`, and one for each skipped trial that `where` may cover. Its measurements are fill."""
    if skipped.empty:
        return rows
    fill = rows.iloc[np.zeros(len(skipped), int)].reset_index(drop=True)
    fill = fill.assign(**skipped[skipped.columns.intersection(rows.columns)], **{SKIPPED: True})
    if isinstance(where, str) and {*names_in(where)} & {*rows} <= {*skipped}:
        fill = fill[evaluate(where, fill).astype(bool)]
    whole = pd.concat([rows.assign(**{SKIPPED: False}), fill], ignore_index=True)
    whole.attrs = rows.attrs
    return whole


def told(missing: pd.Series, table: pd.DataFrame) -> str:
    """A sentence that counts the trials in which a row is `missing`, if there are any."""
    trial = design.trial_of(table)
    count, skipped = trial[missing].nunique(), int(np.sum(table.get(SKIPPED, 0)))
    sentence = f" Without a value: {count:,} of {counted(trial.nunique(), 'trial')}"
    return f"{sentence}{f', {skipped:,} of them skipped' * (skipped > 0)}." if count else ""


def undecided(found: Finding, missing: pd.Series, table: pd.DataFrame) -> Finding:
    """`found`, from the other trials, for a check whose outcome the missing ones could change."""
    if not missing.any():
        return found
    outcome = {True: "it holds", False: "it fails", None: "it cannot be told"}[found.held]
    return replace(
        found,
        held=None,
        summary=f"{found.summary}{told(missing, table)} On the others {outcome}.",
        decided_by="the trials without a value",
        remedy=REMEDY,
        widen="",
    )
