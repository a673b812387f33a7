"""The tables of the proof stage, from the papers' declarations, the ledger and the errata."""

import math
from collections.abc import Sequence

import pandas as pd

from lowrank_audit.proofs import Statement, consequences
from lowrank_audit.proofs.columns import COLUMNS
from lowrank_audit.proofs.logarithms import Logarithm
from lowrank_audit.proofs.step_table import Proof, Row, decisions

TYPES = {"holds": "boolean", "depth": "int64", "unreadable": "int64"}
TYPES |= dict.fromkeys(("any_constant", "main", "reaches_main"), "bool")
TYPES |= dict.fromkeys(("spare_logs", "needs_power", "printed", "least", "next"), "float64")


def tables(
    proofs: Sequence[Proof],
    claims: pd.DataFrame,
    errata: pd.DataFrame,
    decided: dict[str, list[Row]] | None = None,
) -> dict[str, pd.DataFrame]:
    """The tables steps, statements, errata and powers. `glossary.COLUMNS` explains each column.

    `decided` has each paper's `decisions`, if they have been made already.
    """
    decided = decided or {proof.paper: decisions(proof) for proof in proofs}
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    ledger = claims.to_dict("records")
    for proof in proofs:
        graph, logarithm = proof.graph, proof.logarithm
        own = [row for row in errata.to_dict("records") if row["paper"] == proof.paper]
        steps: list[Row] = [
            row | {"errata": " ".join(e["id"] for e in own if consequences.concerns(e, row))}
            for row in decided[proof.paper]
        ]
        reach = [consequences.of_erratum(row, graph, proof.theorem, steps, ledger) for row in own]
        rows["steps"] += steps
        rows["errata"] += reach
        rows["statements"] += consequences.statements(graph, proof.theorem, steps, ledger, reach)
        if logarithm and any(not math.isnan(row["needs_power"]) for row in steps):
            rows["powers"].append(_power_row(proof, logarithm, steps))
    return {
        name: pd.DataFrame(rows[name], columns=list(columns)).astype(
            {column: TYPES.get(column, "str") for column in columns}
        )
        for name, columns in COLUMNS.items()
    }


def _power_row(proof: Proof, logarithm: Logarithm, steps: list[Row]) -> Row:
    needs = sorted({0.0, *(row["needs_power"] for row in steps if row["needs_power"] > 0)})
    least, printed = needs[-1], float(logarithm.printed)
    binding = [row for row in steps if least and row["needs_power"] == least]
    unreadable = sum(row["kind"] == "not-checked" for row in steps)
    sentence = f"{Statement(proof.theorem).title} asks for log n to the power {printed:g}."
    if least == printed and all(row["kind"] in ("exponents", "repeat") for row in binding):
        least, needs, binding = math.nan, [], []
        sentence += (
            " We cannot say how much of that its proof needs: the only steps that ask for it all"
            " compare it with another printed power, whose reason is not checked."
        )
    else:
        repaired = ", with our repairs," * any(row["restates"] for row in steps)
        sentence += (
            " If that is lowered, also in each lemma that only repeats it, and every other power"
            f" stays as printed, the steps that we can read{repaired} need at least {least:g}"
        )
        for row in binding[:1]:
            place = f" ({row['place']})" if row["place"] else ""
            sentence += f"; the one that binds is {row['step_text']}{place}"
        sentence += f". The next highest need is {needs[-2]:g}" if len(needs) > 2 else ""
        sentence += ". This is a lower bound for the proof as written, not for the theorem"
        more = f": what we cannot check ({unreadable} of {len(steps)} steps) may need more"
        sentence += more * bool(unreadable) + "."
    return {
        "paper": proof.paper,
        "statement": proof.theorem,
        "condition": logarithm.requirement.text,
        "printed": printed,
        "least": least,
        "binds": " ".join(row["id"] for row in binding),
        "next": needs[-2] if len(needs) > 1 else math.nan,
        "unreadable": unreadable,
        "sentence": sentence,
    }
