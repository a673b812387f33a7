"""`Printed`, with which a reader replaces a claim's formula by the one that the paper prints.

Some formulas of the built-in papers are reconstructed from incomplete copies. A reader who has the
paper lists a `Printed` among their `CLAIMS`, and paper/claims.py applies it to the claim.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from lowrank_audit.audit.claim import Claim
from lowrank_audit.base.errors import InputError


class Printed:
    """A formula as the paper prints it. Among `CLAIMS`, it replaces that of an existing claim.

    The claim keeps its id, table and hypotheses, and its `source` becomes "stated", which means
    that the formula is the paper's own and not a reconstruction.

    Parameters
    ----------
    id
        The claim.
    place
        Where you read it, for the row's note.
    **parts
        The fields of its check to replace: `bound` or `growth` for a rate, and `rhs` or `allowed`
        for an exact or a probability claim.

    Examples
    --------
    >>> Printed("completion.lemma-a.5", place="v2, page 17", bound="mu * sqrt(log(n) / np)").parts
    {'bound': 'mu * sqrt(log(n) / np)'}
    """

    def __init__(self, id: str, place: str = "", **parts: Any) -> None:
        self.id = id
        self.place = place
        self.parts = parts

    def apply(self, claims: Mapping[str, Claim]) -> Claim:
        """Find the claim with this id among `claims`, and return it with the printed formula."""
        claim = claims.get(self.id)
        if claim is None or claim.check is None:
            raise InputError(f"there is no checked claim {self.id} whose formula to replace")
        check: Any = claim.check
        field_names = [field.name for field in fields(check)]
        for name in self.parts:
            if name not in field_names:
                raise InputError(
                    f"the check of {self.id} has no {name}; it has {', '.join(field_names)}"
                )
        citation = f" ({self.place})" if self.place else ""
        return replace(
            claim,
            source="stated",
            # The old LaTeX formula no longer fits a changed check. Left empty, it is typeset from
            # the check.
            formula="" if self.parts else claim.formula,
            check=replace(check, **self.parts),
            note=f"The formula is the printed one, as a reader gave it{citation}.",
        )
