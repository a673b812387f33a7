"""The text of the findings on a paper's statements, proof steps, conditions and logarithms.

`findings` calls these functions, and gives each text its heading. A function returns "" if it has
nothing to say. It also adds the numbers that it quotes to `numbers`, from which `latex` makes
macros for authors to use in their own text.

`audit` holds the finished run's tables: its claims, statements, proof steps and conditions. A
*check* here is a row of the ledger that was tested.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from lowrank_audit.audit.verdict import LEAST_FAVOURABLE_FIRST, PASSING
from lowrank_audit.base import numerals
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted, in_report
from lowrank_audit.paper import loading
from lowrank_audit.report.papers import PaperTables, ReportedPaper
from lowrank_audit.report.results import Audit, Row
from lowrank_audit.report.wording import listed, span, statement_of, without_paper

Numbers = dict[str, float]  # each by a name that is fit for a LaTeX macro

# The report itself uses these names in `Numbers`, so a paper's findings may not.
RESERVED_NAMES = {
    "Claims", "Checked", "Held", "Errata", "StepsDecided", "StepsHeld", "Settings", "BestMargin",
    "SettingsInRegime", "LargestN", "NeededN", "PrintedPower", "LeastPower", "Confirmed",
    "Supported", "Refuted", "NotObserved", "Inconclusive", "NotChecked", "Statements",
    "StatementsHeld",
}  # fmt: skip
MOST_NAMED = 6  # a sentence names up to this many statements, and beyond that only counts them
# A proof step's `kind` is "test" if deciding it fully tests the paper's line. These other kinds are
# weaker evidence. Each has a phrase for one step and a phrase for several.
WEAKER_STEPS = {
    "exponents": ("only compares printed exponents", "only compare printed exponents"),
    "reconstructed": ("rests on our reconstruction", "rest on our reconstruction"),
}


def theorem_name(audit: Audit, paper: ReportedPaper) -> str:
    """Return the main theorem's printed name, or its id in quotes if it has no other."""
    if not paper.theorem:
        return "the main result"
    title = audit.title(paper.key, paper.theorem)
    return f"“{title}”" if title == paper.theorem else title


def on_statements(audit: Audit, paper: ReportedPaper, numbers: Numbers) -> str:
    """Say how many statements held. Each counts once, by the least favourable of its checks."""
    checks = [claim for claim in audit.claims_of(paper) if claim["verdict"] != "not-checked"]
    checks_of = _group_by_statement(checks, audit, paper)
    by_verdict = defaultdict(list)
    for statement, its_checks in checks_of.items():
        worst = min((check["verdict"] for check in its_checks), key=LEAST_FAVOURABLE_FIRST.index)
        by_verdict[worst].append(statement)
    passed = [statement for verdict in PASSING for statement in by_verdict[verdict]]
    numbers.update(Statements=len(checks_of), StatementsHeld=len(passed))
    if not checks_of:
        return "None is checked."

    text = (
        f"We checked {counted(len(checks_of), 'statement')}, counting each theorem, lemma or"
        f" section once. {len(passed)} held in every check"
    )
    reconstructed = {
        statement
        for statement in passed
        if any(check["source"] == "reconstructed" for check in checks_of[statement])
    }
    if reconstructed:
        text += f", {len(reconstructed)} of them in a form that we reconstructed"
    text += "."

    fails = "or a line of proof that fails as printed"
    if all(check["errata"] for check in checks if check["verdict"] == "refuted"):
        fails += " (see Errata)"
    edited = [
        statement
        for statement, its_checks in checks_of.items()
        if any(check["text_changed"] for check in its_checks)
    ]
    remarks = [
        (by_verdict["refuted"], fails),
        (
            by_verdict["not-observed"],
            "that we did not observe, which says nothing against the paper",
        ),
        (by_verdict["inconclusive"], "that our trials cannot settle"),
        (edited, "whose text has changed since its check, so that verdict may be stale"),
    ]
    for statements, remark in remarks:
        if statements:
            titles = [audit.title(paper.key, statement) for statement in statements]
            subject = listed(titles) if len(titles) <= MOST_NAMED else len(titles)
            verb = "has" if len(titles) == 1 else "have"
            text += f" {subject} {verb} a part {remark}."
    return text


def _group_by_statement(
    checks: list[Row], audit: Audit, paper: ReportedPaper
) -> dict[str, list[Row]]:
    """Return the checks of each statement, by the statement's id.

    A paper may print a statement again under another number, which a claim gives as `restated_as`
    and a statement on the proof map as `also`. Its checks are grouped with the original's.
    """
    original_of = {
        without_paper(check["restated_as"]): statement_of(check["id"]) for check in checks
    }
    for row in audit.statements:
        if row["paper"] == paper.key:
            original_of |= dict.fromkeys(row["also"], row["id"])
    groups: dict[str, list[Row]] = {}
    for check in checks:
        statement = statement_of(check["id"])
        if not check["restated_as"]:
            statement = original_of.get(statement, statement)
        groups.setdefault(statement, []).append(check)
    return groups


def on_proof_steps(audit: Audit, paper: ReportedPaper, numbers: Numbers) -> str:
    """Say how many steps of the paper's proofs were decided, and how many follow."""
    steps = [row for row in audit.steps if row["paper"] == paper.key and row["about"] == "paper"]
    if not steps:
        return ""
    decided = [step for step in steps if step["kind"] in ("test", *WEAKER_STEPS)]
    failing = [step for step in decided if step["verdict"] != "holds"]
    holding = len(decided) - len(failing)
    numbers.update(StepsDecided=len(decided), StepsHeld=holding)
    text = (
        f"We decided {counted(len(decided), 'step')} of the proof for all large n, and"
        f" {counted(holding, 'follows', 'follow')} as written."
    )
    if failing and all(step["errata"] for step in failing):
        text += " The errata cover the rest."
    kinds = Counter(step["kind"] for step in steps)
    weaker = [counted(kinds[kind], *words) for kind, words in WEAKER_STEPS.items() if kinds[kind]]
    if weaker:
        text += f" Of those decided, {listed(weaker)}."
    if kinds["not-checked"]:
        text += f" {kinds['not-checked']} more we could not read or decide."
    return text


def on_conditions(audit: Audit, paper: ReportedPaper, numbers: Numbers) -> str:
    """Say in how many simulated cells the main theorem applies, and how far off the rest are.

    The table has a row for each condition in each cell, and its column `setting` names the cell. A
    condition's margin is the factor by which it holds, so below 1 it is missed. The hardest
    condition is the one whose best margin over all cells is the least.
    """
    conditions = audit.conditions(paper)
    if conditions.empty:
        return ""
    rows = conditions[conditions.statement == paper.theorem]
    if rows.empty:
        return ""
    all_met = rows.groupby("setting").met.all()
    hardest = rows.groupby("condition").margin.max().idxmin()
    hardest_rows = rows[rows.condition == hardest]
    best_margin = hardest_rows.margin.max()
    needed_n = hardest_rows.smallest_n.min()
    numbers.update(Settings=len(all_met), SettingsInRegime=all_met.sum(), BestMargin=best_margin)
    text = (
        f"The conditions of {theorem_name(audit, paper)} are met at {all_met.sum() or 'none'} of"
        f" the {counted(len(all_met), 'simulated setting')}"
    )
    if "n" in rows:
        text += f" (n = {span(rows.n)})"
        numbers.update(LargestN=rows.n.max(), NeededN=numerals.round_up(needed_n))
    if rows.hidden_constant.any():
        text += ", with hidden constants at 1"
    text += "."
    if best_margin < 1:
        text += f" {_shortfall(hardest, best_margin, needed_n)}"
    return text


def _shortfall(condition: str, margin: float, needed_n: float) -> str:
    """Say by what factor a condition is missed, and from which n it would hold.

    `needed_n` is NaN if that is not known, and infinite if no n that we tried is enough.
    """
    factor = numerals.round_nearest(1 / margin, 2) if margin else math.inf
    text = f"The condition {condition} is missed by a factor of {in_report(factor, 2)} at best"
    if math.isnan(needed_n):
        return f"{text}."
    if math.isinf(needed_n):
        return f"{text}, and no n up to {numerals.LARGEST_SIZE} meets it."
    return f"{text}, and needs n ≥ {numerals.size_in_report(needed_n)}."


def on_power_of_log(audit: Audit, paper: ReportedPaper, numbers: Numbers) -> str:
    """Give the power of log n in the theorem's condition: as printed, as needed, as measured.

    The needed power is the least with which the proof's readable steps still hold. The measured one
    comes from simulations, in sentences that the paper's folder supplies as MEASURED_POWER.
    """
    power = next((row for row in audit.powers if row["paper"] == paper.key), None)
    if power is None:
        return ""
    numbers["PrintedPower"] = power["printed"]
    text = f"In all, the theorem’s condition has the power {in_report(power['printed'])}. "
    if math.isnan(power["least"]):
        text += "The steps that we can read do not show how much of it the proof needs."
    else:
        numbers["LeastPower"] = power["least"]
        text += f"The proof as written needs at least {in_report(power['least'])}."
    measured = from_paper(audit, paper, "MEASURED_POWER", numbers)
    return f"{text} {measured}".strip()


def from_paper(audit: Audit, paper: ReportedPaper, list_name: str, numbers: Numbers) -> str:
    """Join the sentences of the functions that the paper lists under a name such as FINDINGS."""
    texts = [
        _call_finding(finding, audit.tables_of(paper), numbers)
        for finding in paper.declared("findings", list_name)
    ]
    return " ".join(text for text in texts if text)


def _call_finding(finding: Callable[..., Any], tables: PaperTables, numbers: Numbers) -> str:
    """Call one of the paper's own functions on its tables, and return the text.

    The function returns a sentence, or None, or a pair: a sentence with {Name} fields, and a dict
    of the numbers that fill them.
    """
    with loading.users_code():
        text = finding(tables) or ""
        if not isinstance(text, str):
            template, values = text
            _refuse_reserved_names(finding, values)
            numbers.update(values)
            text = template.format_map({name: in_report(value) for name, value in values.items()})
    variants = "; ".join(dict.fromkeys(tables.variants_used))
    if text and variants:
        text += f" (This is for {variants}.)"
    return text


def _refuse_reserved_names(finding: Callable[..., Any], values: Numbers) -> None:
    for name in values:
        if name[:1].upper() + name[1:] in RESERVED_NAMES:
            raise InputError(
                f"the finding {finding.__name__} calls a number {name}, which is one"
                " of the report's own macros; use another name"
            )
