"""Judging claims and errata into tables."""

import inspect
import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.audit.checks import BUILT_IN
from lowrank_audit.audit.claim import EVIDENCE_COLUMNS, Claim, Erratum, Finding, untestable
from lowrank_audit.audit.conditions import Condition
from lowrank_audit.audit.hypotheses import in_regime
from lowrank_audit.audit.ledger import columns, scope
from lowrank_audit.audit.ledger.variants import apart
from lowrank_audit.audit.statistics import design, missing_trials
from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.audit.values import evaluate
from lowrank_audit.audit.verdict import LEAST_FAVOURABLE_FIRST, NOT_THE_PAPERS, verdict
from lowrank_audit.base.errors import InputError

Tables = Callable[[str], pd.DataFrame]  # from PAPER/NAME
Judged = tuple[dict[str, Any], pd.DataFrame]  # a row of the ledger, and its evidence

MORE_TRIALS = "more trials"
_NOT_ARCHIVED = untestable(
    "The archive has no trials for it.", "a fresh run of the experiment", "the lack of trials"
)
_OUT_OF_RANGE = untestable(
    "No trial is in its range.", "adding a setting that is", "the lack of trials"
)


def judge(
    claims: Sequence[Claim],
    tables: Tables,
    rules: Rules,
    ledger_size: int | None = None,
    archived: bool = False,
    deterministic: Collection[str] = (),
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """A row for each claim, and each claim's evidence table by id.

    Parameters
    ----------
    claims : what to judge.
    tables : a function from PAPER/NAME to that table.
    rules : the config's section `audit`.
    ledger_size : the chance of any false failure is shared equally among this many claims, by
        default these.
    archived : the tables are from an archive, which may lack the trials or columns of a newer
        claim. That claim is then `inconclusive`; otherwise a missing column is an error.
    deterministic : the ids of the tables in which nothing is random.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> from lowrank_audit.paper import Exact
    >>> claim = Claim(id="mine.lemma-1", statement="The error is at most 1.", source="stated",
    ...               table="errors", check=Exact("error", 1.0))
    >>> table = pd.DataFrame({"n": [10, 20], "error": [0.5, 0.9]})
    >>> judge([claim], lambda name: table, Config.load().audit)[0].verdict.tolist()
    ['supported']
    """
    require_distinct(claims)
    alpha = (1 - rules.ledger_confidence) / (ledger_size or len(claims) or 1)
    rows, evidence = [], {}
    for claim in claims:
        check: Any = claim.check
        can_be_told = type(check) in BUILT_IN and hasattr(check, "deterministic")
        if can_be_told and claim.table_id in deterministic:
            claim = replace(claim, check=replace(check, deterministic=True))
        row, points = _judged(claim, tables, rules, alpha, archived)
        rows.append(row)
        types = dict.fromkeys(EVIDENCE_COLUMNS, float) | {"panel": str}
        evidence[claim.id] = points[EVIDENCE_COLUMNS].astype(types).reset_index(drop=True)
    ledger = pd.DataFrame(rows, columns=list(columns.LEDGER))
    return ledger.astype({"tight": "boolean", "deterministic": bool}), evidence


def require_distinct(claims: Sequence[Claim]) -> None:
    if repeated := [name for name, count in Counter(c.id for c in claims).items() if count > 1]:
        raise InputError(f"two claims have the id {repeated[0]}")


def _judged(claim: Claim, tables: Tables, rules: Rules, alpha: float, archived: bool) -> Judged:
    """The claim in its least favourable variant, at the error rates left for its table."""
    if claim.check is None:
        return _row(claim, None, [])
    table = design.as_written(tables(claim.table_id).reset_index(drop=True))
    if archived:
        table = table.dropna(axis="columns", how="all")
    if table.empty:
        return _row(claim, _NOT_ARCHIVED if archived else _OUT_OF_RANGE, [])
    # One end of an interval decides, so the first look spends only half of each error rate.
    # Later looks spend a quarter, an eighth and so on, and all together never exceed it.
    if look := rules.looks.get(claim.table_id, 0):
        alpha /= 2**look
        rules = rules.model_copy(update={"confidence": 1 - (1 - rules.confidence) / 2**look})
    variants = apart(table, getattr(claim.check, "axes", ()))
    found = {
        name: _row(claim, *_examine(claim, part, rules, alpha / len(variants), archived))
        for name, part in variants.items()
    }
    name = min(found, key=lambda name: LEAST_FAVOURABLE_FIRST.index(found[name][0]["verdict"]))
    row, points = found[name]
    if len(found) > 1:
        row["judged_variant"] = name
        row["note"] += f" This is {name}, the least favourable of {len(found)} variants."
    if look:
        row["decided_by"] += f"; error rates divided by {2**look} for look {look + 1}"
    return row, points


def _examine(
    claim: Claim, table: pd.DataFrame, rules: Rules, alpha: float, archived: bool
) -> tuple[Finding, list[Condition]]:
    assert claim.check is not None
    try:
        with np.errstate(all="ignore"):
            rows = table[evaluate(claim.where, table).astype(bool)]
            if rows.empty:
                return _NOT_ARCHIVED if archived else _OUT_OF_RANGE, []
            found = _found(claim, rows, rules, alpha)
            return replace(found, scope=scope.of(claim, table, rows, found)), claim.hypotheses(rows)
    except InputError as error:
        raise InputError(f"the claim {claim.id} failed: {error}") from error
    except (KeyError, AttributeError, NameError) as error:
        if archived:
            return _NOT_ARCHIVED, []
        reason = f"it has no column {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"the claim {claim.id} failed on the table {claim.table_id}: {reason}. "
            f"The table's columns are {', '.join(table.columns)}."
        ) from error


def _found(claim: Claim, rows: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
    assert claim.check is not None
    skipped = pd.DataFrame(
        {**cell, "trial": trial}
        for cell, trials in rows.attrs.get("skipped", ())
        for trial in trials
    )
    rows.attrs.pop("skipped", None)  # pandas copies these at every step
    whole = missing_trials.with_skipped(rows, design.as_written(skipped), claim.where)
    if isinstance(claim.check, BUILT_IN):
        return claim.check(whole, rules, alpha)
    found = claim.check(rows, rules, alpha)
    return (
        missing_trials.undecided(found, whole[missing_trials.SKIPPED], whole)
        if len(skipped)
        else found
    )


def _row(claim: Claim, finding: Finding | None, hypotheses: list[Condition]) -> Judged:
    unchecked = "unreadable" if claim.source == "unreadable" else "tool"
    kind = claim.check.kind if claim.check else unchecked
    again = claim.restated_as.replace("-", " ").title()
    found = finding or Finding(None, "")
    regime = in_regime(hypotheses) if found.trials or hypotheses else "no"
    open_question = finding is not None and found.held is None
    remedy = found.remedy if open_question else ""
    if open_question and not remedy and found.deterministic:
        remedy = "other settings"
    note = [
        NOT_THE_PAPERS.get(claim.about, ""),
        found.summary,
        f"More trials cannot help; it takes {remedy}."
        if remedy
        else "More trials may settle it." * open_question,
        claim.note,
        again and f"Restated as {again}.",
    ]
    power = [
        {key: None if value != value else value for key, value in part._asdict().items()}
        for part in found.power
    ]
    return {
        "id": claim.id,
        "paper": claim.paper,
        "statement": claim.statement,
        "formula": claim.latex,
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
        "tight": found.tight if found.held else None,
        "holds_from_n": float(found.holds_from_n),
        "regime_from_n": max((h.smallest_n for h in hypotheses), default=np.nan),
        "table": claim.table_id if claim.check else "",
        "quantity": found.quantity,
        "note": " ".join(filter(None, note)),
        "restated_as": claim.restated_as and f"{claim.paper}.{claim.restated_as}",
        "hypotheses": json.dumps([_record(h) for h in hypotheses], ensure_ascii=False),
        "exponents": json.dumps(found.exponents),
        "about": claim.about,
        "resolution": found.resolution or (_unresolved(claim) if finding else ""),
        "power": json.dumps(power),
        "decided_by": found.decided_by or ("its own check" if finding else ""),
        "settled_by": remedy or (MORE_TRIALS if open_question else ""),
        "deterministic": found.deterministic,
        "judged_variant": "",
        "widen": found.widen if remedy else "",
        "witness": found.witness,
        "scope": found.scope,
    }, found.evidence


def _unresolved(claim: Claim) -> str:
    if isinstance(claim.check, BUILT_IN):
        return "These trials would reject no stronger claim."
    return "Its own check does not say."


def _record(condition: Condition) -> dict[str, Any]:
    return {
        "condition": condition.text,
        "setting": condition.setting,
        "lhs": float(condition.lhs),
        "rhs": float(condition.rhs),
        "met": condition.met,
        "margin": condition.margin,
        "hidden_constant": condition.hidden_constant,
        "in_the_limit": condition.in_the_limit,
        "smallest_n": condition.smallest_n,
    }


def examine_errata(errata: Sequence[Erratum]) -> pd.DataFrame:
    """A row for each erratum, with its counterexample run. Lists of ids have spaces between."""
    rows = []
    for erratum in errata:
        stands, numbers = erratum.examine()
        row = {
            name: " ".join(value) if isinstance(value, tuple | list) else value
            for name, value in vars(erratum).items()
        }
        source = inspect.getsource(erratum.script) if erratum.script else ""
        paper = erratum.id.partition(".")[0]
        rows.append(
            row | {"paper": paper, "stands": stands, "counterexample": numbers, "script": source}
        )
    table = pd.DataFrame(rows, columns=list(columns.ERRATA))
    return table.astype({"stands": bool, "one_symbol": bool})
