"""Words for what a row of the ledger speaks of: its settings, and any filter on its trials."""

import pandas as pd

from lowrank_audit.audit.claim import Claim, Finding
from lowrank_audit.audit.statistics import design
from lowrank_audit.audit.values import spoken
from lowrank_audit.base.numerals import in_report


def of(claim: Claim, table: pd.DataFrame, kept: pd.DataFrame, found: Finding) -> str:
    """`kept` are the rows of the table that the claim's `where` chooses.

    >>> table = pd.DataFrame({"n": [10, 10, 90, 90], "trial": [0, 1] * 2, "gap": [1, 0, 1, 1]})
    >>> claim = Claim(id="a.b", statement="", source="stated", where="gap > 0")
    >>> of(claim, table, table[table.gap > 0], Finding(True, ""))
    'n = 10 to 90; only the 3 of 4 trials with `gap > 0`'
    """
    size = design.size_of(table)
    judged = kept
    if (along := getattr(claim.check, "along", None) or size) in kept and found.holds_from_n > 0:
        judged = kept[design.position(kept, along) >= found.holds_from_n]
    numbers = table[design.settings_of(table)].select_dtypes("number")
    names = [name for name in numbers if name == size or numbers[name].nunique() > 1]
    ranges = [
        f"{spoken(name)} = "
        + " to ".join(dict.fromkeys(map(in_report, (judged[name].min(), judged[name].max()))))
        for name in names
    ]
    parts = [", ".join(ranges)]
    if len(kept) < len(table):
        trials = design.trial_of(table)
        some, every = trials[kept.index].nunique(), trials.nunique()
        unit = "trials" if "trial" in table else "rows"
        which = f"{some:,} of {every:,} {unit}" if some < every else "rows"
        how = f"with `{claim.where}`" if isinstance(claim.where, str) else "that the claim selects"
        parts.append(f"only the {which} {how}")
    return "; ".join(filter(None, parts))
