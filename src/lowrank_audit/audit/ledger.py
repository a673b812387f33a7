"""Judging claims and errata into tables."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.audit.claim import EVIDENCE_COLUMNS, Claim, Erratum, Finding, evaluate
from lowrank_audit.audit.regime import Hypothesis, in_regime
from lowrank_audit.audit.settings import Rules
from lowrank_audit.audit.verdict import verdict
from lowrank_audit.errors import InputError

Tables = Callable[[str], pd.DataFrame]  # from PAPER/NAME


def judge(
    claims: Sequence[Claim], tables: Tables, rules: Rules, ledger_size: int | None = None
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """A row for each claim, and each claim's evidence table by id.

    The chance of any false failure is shared equally among `ledger_size` claims, by default these.
    """
    if repeated := [name for name, count in Counter(c.id for c in claims).items() if count > 1]:
        raise InputError(f"two claims have the id {repeated[0]}")
    alpha = (1 - rules.ledger_confidence) / (ledger_size or len(claims))
    rows, evidence = [], {}
    for claim in claims:
        finding, hypotheses = _examine(claim, tables, rules, alpha)
        rows.append(_row(claim, finding, hypotheses))
        points = (finding or Finding(None, "")).evidence[EVIDENCE_COLUMNS]
        evidence[claim.id] = points.astype(dict.fromkeys(EVIDENCE_COLUMNS, float) | {"panel": str})
    return pd.DataFrame(rows).astype({"tight": "boolean"}), evidence


def _examine(
    claim: Claim, tables: Tables, rules: Rules, alpha: float
) -> tuple[Finding | None, list[Hypothesis]]:
    if claim.check is None:
        return None, []
    table = tables(claim.table_id)
    try:
        with np.errstate(all="ignore"):
            rows = table[evaluate(claim.where, table).astype(bool)]
            if rows.empty:
                return Finding(None, "No trial is in its range: add a setting that is."), []
            return claim.check(rows, rules, alpha), claim.hypotheses(rows)
    except (KeyError, AttributeError, NameError) as error:
        raise InputError(
            f"the claim {claim.id} failed on the table {claim.table_id}: {error}. "
            f"The table's columns are {', '.join(table.columns)}."
        ) from error


def _row(claim: Claim, finding: Finding | None, hypotheses: list[Hypothesis]) -> dict[str, Any]:
    kind = (
        claim.check.kind
        if claim.check
        else "unreadable"
        if claim.source == "unreadable"
        else "tool"
    )
    again = claim.restated_as.replace("-", " ").title()
    found = finding or Finding(None, "")
    regime = in_regime(hypotheses) if found.trials else "no"
    return {
        "id": claim.id,
        "paper": claim.paper,
        "statement": claim.statement,
        "formula": claim.formula,
        "source": claim.source,
        "kind": kind,
        "in_regime": regime,
        "verdict": verdict(finding, kind, claim.source, regime),
        "measures": found.measures,
        "estimate": float(found.estimate),
        "ci_low": float(found.interval[0]),
        "ci_high": float(found.interval[1]),
        "trials": int(found.trials),
        "constant": float(found.constant),
        "tight": found.tight,
        "holds_from_n": float(found.holds_from_n),
        "regime_from_n": max((h.smallest_n for h in hypotheses), default=np.nan),
        "table": claim.table_id if claim.check else "",
        "quantity": found.quantity,
        "note": " ".join(
            filter(None, [found.summary, claim.note, again and f"Restated as {again}."])
        ),
        "restated_as": claim.restated_as and f"{claim.paper}.{claim.restated_as}",
        "hypotheses": json.dumps([_record(h) for h in hypotheses], ensure_ascii=False),
        "exponents": json.dumps(found.exponents),
    }


def _record(hypothesis: Hypothesis) -> dict[str, Any]:
    condition = hypothesis.condition
    return {
        "condition": condition.text,
        "setting": hypothesis.setting,
        "lhs": float(condition.lhs),
        "rhs": float(condition.rhs),
        "met": condition.met,
        "margin": condition.margin,
        "hidden_constant": condition.hidden_constant,
        "in_the_limit": hypothesis.in_the_limit,
        "smallest_n": hypothesis.smallest_n,
    }


def examine_errata(errata: Sequence[Erratum]) -> pd.DataFrame:
    """Run each counterexample. `claims` holds ids with spaces between."""
    columns = [
        "id",
        "paper",
        "claims",
        "title",
        "problem",
        "stands",
        "counterexample",
        "repair",
        "main_result",
    ]
    rows = [
        (
            e.id,
            e.id.partition(".")[0],
            " ".join(e.claims),
            e.title,
            e.problem,
            *e.counterexample(),
            e.repair,
            e.main_result,
        )
        for e in errata
    ]
    return pd.DataFrame(rows, columns=columns).astype({"stands": bool})
