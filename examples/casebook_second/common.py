"""Helpers for the *_cases.py modules, each of which holds the claims from one field."""

from lowrank_audit.paper import Claim, Cost


def case(name, truth: bool, statement, table, check, source, why, where=True):
    """A claim whose id ends in its truth, with `why` as the reason for that label."""
    label = "true" if truth else "false"
    return Claim(
        id=f"casebook_second.{name}.{label}",
        statement=statement,
        source="stated",
        table=table,
        where=where,
        check=check,
        note=f"Known to be {label} (model-labelled). {why} Source: {source}.",
    )


def about(seconds):
    """The cost of a trial that takes about this long at every setting."""
    return lambda **cell: Cost(seconds)
