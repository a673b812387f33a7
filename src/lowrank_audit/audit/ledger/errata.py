"""The table of errata, the mistakes found in the papers, which the `audit` stage writes.

An erratum *stands* if its counterexample, computed afresh in this run, still shows the mistake.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import pandas as pd

from lowrank_audit import glossary
from lowrank_audit.audit.claim import Erratum


def examine_errata(errata: Sequence[Erratum]) -> pd.DataFrame:
    """Run each counterexample, and return a row for each erratum."""
    table = pd.DataFrame([_row(erratum) for erratum in errata], columns=list(glossary.ERRATA))
    return table.astype({"stands": bool, "one_symbol": bool})


def _row(erratum: Erratum) -> dict[str, Any]:
    counterexample = erratum.examine()
    # A list of ids is stored as one string, with spaces between them.
    declared = {
        name: " ".join(value) if isinstance(value, tuple | list) else value
        for name, value in vars(erratum).items()
    }
    return declared | {
        "paper": erratum.id.partition(".")[0],
        "stands": counterexample.stands,
        "counterexample": counterexample.numbers,
        "script": inspect.getsource(erratum.script) if erratum.script else "",
    }


def standing_errata(claim_ids: Sequence[str], errata: pd.DataFrame) -> list[str]:
    """The ledger's column `errata`: for each claim, the ids of standing errata that name it."""
    standing = list(errata[errata.stands].itertuples())
    return [
        " ".join(erratum.id for erratum in standing if claim_id in erratum.claims.split())
        for claim_id in claim_ids
    ]
