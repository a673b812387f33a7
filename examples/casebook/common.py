"""Helpers for the *_cases.py modules, each of which holds the claims from one field."""

from lowrank_audit.paper import Claim, Cost


def case(name, truth: bool, statement, table, check, source, why="", where=True):
    """A claim whose id ends in its truth. `why` is the reason for that label."""
    label = "true" if truth else "false"
    reason = f"Known to be {label} (model-labelled)."
    return Claim(
        id=f"casebook.{name}.{label}",
        statement=statement,
        source="stated",
        table=table,
        where=where,
        check=check,
        note=" ".join(part for part in (reason, why, f"Source: {source}.") if part),
    )


def about(seconds):
    """The cost of a trial whose time hardly depends on its settings."""
    return lambda **cell: Cost(seconds)
