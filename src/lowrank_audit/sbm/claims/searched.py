"""Claims that an inequality still holds at the worst input that a numerical search found.

Each repeats a claim that polynomial.py or tools.py tests on random inputs, with the table of a
search in experiments/searches.py. The judge stage turns each into a row of the ledger.

A search records the two sides of its inequality in the columns `left` and `right`, and the check
`Exact` asks that left ≤ right in every row, up to rounding.
"""

from lowrank_audit.paper import Claim, Exact
from lowrank_audit.sbm.claims import polynomial, tools
from lowrank_audit.sbm.claims.common import claim

_SAMPLED_CLAIMS = {sampled.id: sampled for sampled in [*polynomial.CLAIMS, *tools.CLAIMS]}
_NOTE_BY_SEARCH = {
    "worst_matrices": "Over matrices of up to eight entries.",
    "worst_blocks": "Over 2 to 6 clusters of up to 100 vertices, and all q ≤ p.",
    "worst_power": "Over every r up to 1000, and every a.",
}


def _searched(id: str, search: str, inequality: str = "") -> Claim:
    """Repeat the claim `id` on the table of the experiment `search`.

    A search may cover several inequalities. `inequality` then selects the rows for this claim.
    """
    sampled = _SAMPLED_CLAIMS[f"sbm.{id}"]
    return claim(
        f"{id}.searched",
        statement=f"{sampled.statement.removesuffix('.')}, at the worst input found.",
        table=f"{search}_trials",
        check=Exact("left", "right"),
        formula=sampled.latex,
        where=f"inequality == '{inequality}'" if inequality else True,
        about=sampled.about,
        source=sampled.source,
        note=_NOTE_BY_SEARCH[search],
    )


CLAIMS = [
    _searched("proposition-2.1.product", "worst_matrices", inequality="product"),
    _searched("proposition-2.2.symmetric", "worst_matrices", inequality="weyl"),
    _searched("proposition-c.1", "worst_matrices", inequality="shares"),
    _searched("proposition-2.5", "worst_power"),
    _searched("theorem-3.1.shifts", "worst_blocks", inequality="shifts"),
    _searched("theorem-3.1.largest", "worst_blocks", inequality="largest"),
    _searched("theorem-3.1.others", "worst_blocks", inequality="others"),
]
