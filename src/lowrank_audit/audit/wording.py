"""Phrases about a table's design, which several checks put into their findings.

A function that returns whole sentences starts them with a space, or returns an empty string, so
that the caller can append the result to a summary as it is.

A *group* is a set of rows that a check tests together, usually those of one cell, and `group`
numbers each row by it. The sentences call a group a "setting". A *level* is one of the distinct
values of a column.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lowrank_audit.audit.statistics import design
from lowrank_audit.audit.values import spoken
from lowrank_audit.base.numerals import in_ledger


def format_level(value: object) -> str:
    """One value of a setting, which may be a number or a word."""
    if isinstance(value, int | float | np.number):
        return in_ledger(float(value), 4)
    return str(value)


def widen_request(variable: str, direction: int) -> str:
    """Say which way to extend a variable's range to decide a claim, such as "larger n".

    This goes in a finding's field `widen`, which the `settle` command parses. `direction` is
    negative if the variable shrinks in the claim's limit.
    """
    return f"smaller {variable}" if direction < 0 else f"larger {variable}"


def describe_trivial_settings(kept: pd.Series, group: pd.Series) -> str:
    """A sentence that counts the groups left out because the claim says nothing new there.

    In those groups the claimed bound is no better than a trivial one, which always holds. `kept` is
    False in their rows.
    """
    dropped = group[~kept].nunique()
    if not dropped:
        return ""
    total = group.nunique()
    return f" At {dropped} of {total} settings the bound is trivial, and they do not count."


def describe_untested(table: pd.DataFrame, names: Iterable[str]) -> str:
    """Sentences that list those of the named columns which have only one or two levels."""
    levels = {name: design.count_levels(table[name]) for name in names if name in table}
    constant = ", ".join(spoken(name) for name, count in levels.items() if count == 1)
    two_levels = ", ".join(spoken(name) for name, count in levels.items() if count == 2)
    sentences = ""
    if constant:
        sentences += f" Never varied, so not tested: {constant}."
    if two_levels:
        sentences += f" Only two levels, which cannot show curvature: {two_levels}."
    return sentences


def describe_location(
    table: pd.DataFrame, selected: pd.Series, group: pd.Series, along: str
) -> str:
    """Say where the `selected` rows are, as in " at n = 500, μ = 7".

    It names the axis `along`, and each other column that helps to tell their group from the rest.
    """
    candidates = [along] if along in table else []
    candidates += design.setting_columns(table)
    if "trial" in table:
        # If a trial has several rows, the column after `trial` counts its steps.
        after_trial = list(table.columns).index("trial") + 1
        candidates += list(table.columns[after_trial : after_trial + 1])

    first_row = table[selected].iloc[0]
    matching = pd.Series(True, table.index)  # the rows that fit the description so far
    parts = []
    for name in dict.fromkeys(candidates):
        narrowed = matching & (table[name] == first_row[name])
        helps = narrowed[selected].all() and group[narrowed].nunique() < group[matching].nunique()
        if name == along or helps:
            parts.append(f"{spoken(name)} = {format_level(first_row[name])}")
            matching = narrowed
    return f" at {', '.join(parts)}" if parts else ""
