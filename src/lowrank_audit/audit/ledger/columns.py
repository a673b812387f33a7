"""The columns of the ledger, the errata and the evidence tables, with their meanings.

`lowrank-audit tables` prints the meanings. The order of `LEDGER` and of `ERRATA` is also the order
of the columns in those tables.
"""

LEDGER = {
    "id": "PAPER.STATEMENT, with .PART where a statement has several.",
    "paper": "The paper's key.",
    "statement": "The claim in plain words.",
    "formula": "The claim in LaTeX.",
    "source": "Where the formula comes from: stated, derived, reconstructed or unreadable.",
    "kind": "The check: exact, probability, rate, mean, limit, distribution, contraction or"
    " observation; else tool, unreadable, or none for a statement that awaits one.",
    "in_regime": "Whether the settings meet the hypotheses: yes, no, or assumed if they do once an"
    " unknown constant is given a value.",
    "verdict": "confirmed, supported, refuted, not-observed, inconclusive or not-checked.",
    "measures": "What `estimate` is.",
    "estimate": "The measured value that is least in the claim's favour.",
    "ci_low": "The lower end of the interval that decided the verdict; empty if nothing is random.",
    "ci_high": "The upper end of that interval.",
    "trials": "How many trials were judged, or distinct instances if nothing is random.",
    "constant": "The worst ratio of the measured value to the bound.",
    "tight": "For a row that passes, whether the bound has little room: every exponent is within"
    " the slack of the claimed one, or half the explicit constant is too small.",
    "holds_from_n": "The size from which a statement for large n was judged.",
    "regime_from_n": "The size from which the hypotheses would hold; infinite if none to 1e300.",
    "table": "The table that was judged, as PAPER/NAME.",
    "quantity": "What the evidence table's y is.",
    "note": "What was found, and what to bear in mind.",
    "restated_as": "The statement's other number in the paper.",
    "hypotheses": "JSON: each hypothesis at its least favourable setting, with its margin.",
    "exponents": "JSON: for a rate, each variable's claimed and fitted exponent, interval, slack"
    " and number of levels.",
    "about": "paper, repair (our corrected form) or implementation (our own code). Only the first"
    " counts for or against the paper.",
    "resolution": "The least strengthening that these trials would reject 9 times in 10, and the"
    " variables that they do not test.",
    "power": "JSON: the resolution's parts, each with variable, how, by and stops_passing.",
    "decided_by": "The threshold that decided the verdict.",
    "settled_by": "For an inconclusive row, what would settle it: `more trials`, or a new design.",
    "deterministic": "Whether nothing behind the row is random.",
    "judged_variant": "The least favourable variant of a what-if run, which the row shows.",
    "widen": "If only a wider range would settle it: which way, and of which variable.",
    "witness": "Lines of Python that reproduce the counterexample which a search found.",
    "scope": "The range of each setting that varies in the table, and any filter on its trials.",
}
# The audit stage adds these to what `judge` returns.
ADDED_TO_LEDGER = {
    "origin": "paper for a claim in the paper's own folder, reader for one that a user added.",
    "errata": "The ids of the errata that stand and are recorded beside it.",
    "evidence": "The path of the row's evidence table, from the run's folder.",
    "name": "For a statement of a LaTeX source, its printed name, such as Theorem 2.1.",
    "place": "That statement's file and line.",
    "text_changed": "Whether its text has changed since the row's check was written.",
}
ERRATA = {
    "id": "PAPER.NAME.",
    "paper": "The paper's key.",
    "claims": "The ids of the ledger rows that it is recorded beside.",
    "title": "The slip in a few words.",
    "problem": "What the paper says, and what is wrong with it.",
    "stands": "Whether the counterexample, computed afresh, shows the slip.",
    "counterexample": "Its numbers, in a sentence.",
    "repair": "How to mend it.",
    "main_result": "Our reading of what it means for the main result.",
    "severity": "gap (in a proof), constant, misprint or wording.",
    "within": "The statements that it is in.",
    "shown_by": "The ids of the rows and proof steps that show it.",
    "repaired_by": "The ids of the rows and proof steps that check the repair.",
    "one_symbol": "Whether it rests on one symbol, which a text copy could have lost.",
    "script": "The source of a script that needs only NumPy and prints the counterexample.",
}
EVIDENCE = {
    "panel": "The variable on the x axis.",
    "x": "Its value.",
    "y": "The ledger's `quantity` there.",
    "low": "The lower end of y's interval; for a rate's typical value, the 10th percentile.",
    "high": "The upper end; or the 90th percentile.",
    "claimed": "What the claim allows; for a rate, the level of the claimed scaling.",
    "count": "The number of rows behind the point.",
}

# Every meaning, by TABLE.COLUMN.
COLUMNS = {
    f"{table}.{column}": meaning
    for table, meanings in {
        "claims": LEDGER | ADDED_TO_LEDGER,
        "errata": ERRATA,
        "evidence": EVIDENCE,
    }.items()
    for column, meaning in meanings.items()
}
