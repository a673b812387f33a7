"""How the claims of a ledger share the probability of a false failure, and the order of its rows.

The stages `judge` and `audit` judge through this module. So does `ledger_of` in
cli/maintenance/verdicts.py, which works without Snakemake. A claim gets the same verdict from each.

The probability that any true claim fails, 1 − `ledger_confidence`, is divided equally among the
claims that the papers declare themselves (Bonferroni's correction). A user may add further claims,
which the code calls a *reader's*. Each of those gets 1 − `ledger_confidence` divided by the number
of all claims, and takes nothing from the papers' shares. So adding a claim never changes the
verdict of a paper's own claim.

In each function, `papers_claims` are the own claims of all the papers in the run, by id, and
`rules` is the config's section `audit`. `options` are passed on to `judging.judge`: `archived` says
that the tables come from an archive, and `deterministic` lists those in which nothing is random.
The number that is given to `judge` is how many claims share the probability. Each function returns
rows of the ledger, and the claims' evidence: the points from which their plots are drawn.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.ledger.judging import Evidence, Tables, judge, require_distinct
from lowrank_audit.audit.ledger.rows import COLUMN_TYPES
from lowrank_audit.audit.thresholds import Rules


def judge_papers_claims(
    claims: Sequence[Claim],
    papers_claims: Mapping[str, Claim],
    tables: Tables,
    rules: Rules,
    **options: Any,
) -> tuple[pd.DataFrame, Evidence]:
    """Judge some of the papers' own claims. This needs no knowledge of what readers have added."""
    return judge(claims, tables, rules, len(papers_claims), **options)


def judge_part(
    claims: Sequence[Claim],
    papers_claims: Mapping[str, Claim],
    ledger_size: int,
    tables: Tables,
    rules: Rules,
    **options: Any,
) -> tuple[pd.DataFrame, Evidence]:
    """Judge any claims as strictly as in a whole ledger of `ledger_size` rows, in their order."""
    from_papers = [claim for claim in claims if claim.id in papers_claims]
    from_readers = [claim for claim in claims if claim.id not in papers_claims]
    papers_rows, papers_evidence = judge_papers_claims(
        from_papers, papers_claims, tables, rules, **options
    )
    readers_rows, readers_evidence = judge(from_readers, tables, rules, ledger_size, **options)
    return _merge_rows(claims, [papers_rows, readers_rows]), papers_evidence | readers_evidence


def complete_ledger(
    claims: Sequence[Claim],
    papers_claims: Mapping[str, Claim],
    papers_rows: Sequence[pd.DataFrame],
    tables: Tables,
    rules: Rules,
    **options: Any,
) -> tuple[pd.DataFrame, Evidence]:
    """The ledger of all the `claims`, given the rows that `judge_papers_claims` has made.

    Only the claims that a reader has added or changed are judged here, and only their evidence is
    returned. A changed claim keeps the share of the probability that the paper's own version had.
    """
    require_distinct(claims)
    unjudged = [claim for claim in claims if claim != papers_claims.get(claim.id)]
    new_rows, evidence = judge_part(unjudged, papers_claims, len(claims), tables, rules, **options)
    return _merge_rows(claims, [*papers_rows, new_rows]), evidence


def _merge_rows(claims: Sequence[Claim], parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A row for each claim in order, taken from the last of the parts that has one."""
    rows = {row["id"]: row for part in parts for row in part.to_dict("records")}
    ledger = pd.DataFrame([rows[claim.id] for claim in claims], columns=parts[-1].columns)
    return ledger.astype(COLUMN_TYPES)
