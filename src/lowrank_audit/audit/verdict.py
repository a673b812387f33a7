"""The one function that gives a verdict."""

from lowrank_audit.audit.claim import Finding, Source

MEANINGS = {
    "confirmed": (
        "The formula is the paper's and hides no constant, the hypotheses were met, and it "
        "held at the level claimed."
    ),
    "supported": (
        "The conclusion held, but the test lacks the regime, a known constant, the exact "
        "formula or the resolution."
    ),
    "refuted": (
        "The formula is the paper's, the hypotheses were met, and a counterexample or an "
        "interval excludes it."
    ),
    "not-observed": (
        "The conclusion failed, but outside the hypotheses or for a formula that we "
        "reconstructed: nothing against the paper."
    ),
    "inconclusive": "These trials cannot tell. The note says what would settle it.",
    "not-checked": "A textbook tool, or a formula that we cannot read.",
}
PASSING = ("confirmed", "supported")


def verdict(finding: Finding | None, kind: str, source: Source, in_regime: str) -> str:
    if finding is None:
        return "not-checked"
    if finding.held is None:
        return "inconclusive"
    firm = source in ("stated", "derived") and in_regime == "yes" and kind != "observation"
    if finding.held:
        return "confirmed" if firm and finding.at_claimed_level else "supported"
    return "refuted" if firm else "not-observed"
