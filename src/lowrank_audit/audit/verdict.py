"""The rule that turns a check's finding into a verdict, and what each verdict means.

`ledger/rows.py` calls `verdict` for every claim. The command line and the report show the meanings.
"""

from lowrank_audit.audit.claim import Finding, Source

MEANINGS = {
    "confirmed": (
        "The formula is stated or derived and hides no constant, no declared hypothesis was "
        "missed, and it held at the level claimed."
    ),
    "supported": (
        "The conclusion held, but the test lacks the regime, a known constant, the exact "
        "formula, the resolution, or some of the inputs that the claim covers."
    ),
    "refuted": (
        "The formula is stated or derived, no declared hypothesis was missed, and a counterexample "
        "or an interval excludes it."
    ),
    "not-observed": (
        "The conclusion failed, but the hypotheses were not met or only assumed, the formula is "
        "our reconstruction, or the range was too narrow: nothing against the paper."
    ),
    "inconclusive": "These trials cannot tell. The note says what would settle it.",
    "not-checked": "It has no check yet, or is a textbook tool, or a formula that we cannot read.",
}
PASSING = ("confirmed", "supported")
LEAST_FAVOURABLE_FIRST = ("refuted", "not-observed", "inconclusive", "supported", "confirmed")
# A claim may be about our repair of a statement, or about our own code, instead of the paper. The
# note in its row of the ledger then starts with one of these sentences.
NOT_THE_PAPERS = {
    "repair": "This tests our repair, not the paper's statement.",
    "implementation": "This tests our own code, not the paper.",
}


def meaning(verdict: str, about: str = "paper") -> str:
    """What a verdict says of a row that is `about` the paper, a repair or our implementation.

    >>> meaning("refuted", "repair")
    'Our repair failed: nothing against the paper.'
    """
    if about not in NOT_THE_PAPERS or verdict in ("inconclusive", "not-checked"):
        return MEANINGS[verdict]
    if verdict not in PASSING:
        return f"Our {about} failed: nothing against the paper."
    level = "at the level claimed" if verdict == "confirmed" else "as far as it was tested"
    return f"Our {about} held, {level}. That does not count for the paper."


def verdict(finding: Finding | None, kind: str, source: Source, in_regime: str) -> str:
    """The verdict for a finding, which is None if the claim has no check.

    `kind` is the kind of check, such as "rate". `source` says where the claim's formula comes from:
    the paper "stated" it, we "derived" it from the paper, or it is only our reconstruction.
    `in_regime` says whether the tested cells meet the statement's hypotheses: "yes", "no", or
    "assumed" if they do only for a guess at an unknown constant.
    """
    if finding is None:
        return "not-checked"
    if finding.held is None:
        return "inconclusive"
    # Only a test of the paper's own formula, under its hypotheses, can confirm or refute it.
    decisive = source in ("stated", "derived") and in_regime == "yes" and kind != "observation"
    if finding.held:
        return "confirmed" if decisive and finding.at_claimed_level else "supported"
    return "refuted" if decisive and finding.can_refute else "not-observed"
