"""The headline findings. Each number comes from a table, and each sentence holds at any config."""

import math
from dataclasses import dataclass, field

import pandas as pd

from lowrank_audit.audit.verdict import PASSING
from lowrank_audit.report.sources import PAPERS, Audit, Paper, Row, tally
from lowrank_audit.report.wording import counted, name, number, span

WELL_ABOVE = 2  # times the information limit


@dataclass(frozen=True)
class Finding:
    heading: str
    text: str
    links: dict[str, str] = field(default_factory=dict)  # from an anchor in the report to its words
    links_are: str = ""


@dataclass(frozen=True)
class Summary:
    paper: Paper
    counts: dict[str, int]  # by verdict
    findings: list[Finding]
    numbers: dict[str, float]  # what the findings quote, by a name fit for a LaTeX macro


def summarise(audit: Audit) -> list[Summary]:
    return [_summary(audit, paper) for paper in PAPERS if paper.key in audit.groups]


def _summary(audit: Audit, paper: Paper) -> Summary:
    claims, errata = audit.groups[paper.key], audit.errata_of(paper)
    counts = tally(claims)
    measured, quoted = {"completion": _descent, "sbm": _recovery}[paper.key](audit)
    distance, margins = _distance(paper, audit.conditions(paper))
    numbers: dict[str, float] = {"Claims": len(claims), "Checked": _checked(counts)}
    numbers |= {"Held": _held(counts), "Errata": len(errata)}
    numbers |= {verdict.title().replace("-", ""): count for verdict, count in counts.items()}
    findings = [
        Finding("Reproduced", f"{_reproduced(paper, claims)} {measured}".strip()),
        _not_reproduced(claims),
        _errata(errata),
        Finding("Distance from the theorem", distance + _empty_phases(audit, paper)),
    ]
    return Summary(paper, counts, findings, numbers | quoted | margins)


def _held(counts: dict[str, int]) -> int:
    return sum(counts[verdict] for verdict in PASSING)


def _checked(counts: dict[str, int]) -> int:
    return sum(counts.values()) - counts["not-checked"]


def _reproduced(paper: Paper, claims: list[Row]) -> str:
    counts = tally(claims)
    main = tally([c for c in claims if f"{c['id']}.".startswith(f"{paper.key}.{paper.theorem}.")])
    unsettled = f" ({main['inconclusive']} inconclusive)" if main["inconclusive"] else ""
    return (
        f"{_held(counts)} of {counted(_checked(counts), 'checked claim')} held, among them"
        f" {_held(main)} of the {_checked(main)} on {name(paper.theorem)}{unsettled}."
    )


def _descent(audit: Audit) -> tuple[str, dict[str, float]]:
    """What the smallest start of Figure 3c gains over the largest, at the middle p."""
    cells = audit.tables["completion/fig3c"]
    p = cells.p.drop_duplicates().quantile(0.5, interpolation="lower")
    line = cells[cells.p == p].sort_values("beta0")
    if len(line) < 2:
        return "", {}
    small, large = line.iloc[0], line.iloc[-1]
    text = (
        f"In Figure 3c, at p = {number(p)}, the mean error is {number(large.mean_error, 2)} from"
        f" β₀ = {number(large.beta0)} and {number(small.mean_error, 2)} from"
        f" β₀ = {number(small.beta0)}."
    )
    numbers = {"Rate": p, "LargeStart": large.beta0, "SmallStart": small.beta0}
    return text, numbers | {
        "LargeStartError": large.mean_error,
        "SmallStartError": small.mean_error,
    }


def _recovery(audit: Audit) -> tuple[str, dict[str, float]]:
    """How often the paper's own method is exact, on each side of the information limit."""
    cells = audit.tables["sbm/recovery"].drop_duplicates(["n", "k", "p", "q", "method"])
    cells = cells[cells.method == "mst"]
    sides = {
        "Above": (cells.information_ratio >= WELL_ABOVE, f"at {WELL_ABOVE} or more times"),
        "Below": (cells.information_ratio < 1, "below"),
    }
    parts: list[str] = []
    numbers: dict[str, float] = {}
    for side, (chosen, where) in sides.items():
        trials, successes = (int(cells[column][chosen].sum()) for column in ("trials", "successes"))
        numbers |= {f"Trials{side}Limit": float(trials), f"Exact{side}Limit": float(successes)}
        if trials:
            limit = "it" if parts else "the information limit"
            parts.append(f"{successes:,} of {counted(trials, 'graph')} {where} {limit}")
    text = f"The algorithm recovered every cluster in {', and in '.join(parts)}."
    return text if parts else "", numbers


def _not_reproduced(claims: list[Row]) -> Finding:
    counts, sentences = tally(claims), []
    refuted = [claim for claim in claims if claim["verdict"] == "refuted"]
    if refuted:
        repaired = sum(bool(claim["errata"]) for claim in refuted)
        each = "it" if len(refuted) == 1 else "each"
        repairs = f"; the errata repair {each if repaired == len(refuted) else repaired}"
        sentences.append(
            f"{counted(len(refuted), 'claim is', 'claims are')} refuted as printed"
            f"{repairs if repaired else ''}."
        )
    else:
        sentences.append("No claim is refuted.")
    if count := counts["not-observed"]:
        sentences.append(
            f"{counted(count, 'was', 'were')} not observed, which says nothing against the paper."
        )
    if count := counts["inconclusive"]:
        sentences.append(f"These trials cannot settle {count}.")
    return Finding(
        "Not reproduced", " ".join(sentences), {c["id"]: c["name"] for c in refuted}, "Refuted"
    )


def _errata(errata: list[Row]) -> Finding:
    if not errata:
        return Finding("Errata", "None stands.")
    text = (
        f"{counted(len(errata), 'stands, with', 'stand, each with')} a counterexample and a repair."
    )
    if all(erratum["main_result"].startswith("It survives") for erratum in errata):
        text += " The main result survives."
    return Finding("Errata", text, {f"erratum-{e['id']}": e["title"] for e in errata})


def _empty_phases(audit: Audit, paper: Paper) -> str:
    lengths = audit.tables.get(f"{paper.key}/phase_lengths")
    if lengths is None:
        return ""
    timed = lengths[lengths.trials > 0]
    empty = (timed.T1 >= timed.T2).sum()
    return (
        f" By Lemma 5.1’s own T1, Phase II is empty at {empty} of the"
        f" {counted(len(timed), 'setting')} that we timed."
        if empty
        else ""
    )


def _distance(paper: Paper, conditions: pd.DataFrame) -> tuple[str, dict[str, float]]:
    """The main theorem's hardest condition, at the settings most in its favour."""
    rows = conditions[conditions.statement == paper.theorem]
    met = rows.groupby("setting").met.all()
    hardest = rows[rows.condition == rows.groupby("condition").margin.max().idxmin()]
    margin, from_n = hardest.margin.max(), hardest.smallest_n.min()
    text = (
        f"{name(paper.theorem)} applies at {met.sum() or 'none'} of the"
        f" {counted(len(met), 'simulated setting')} (n = {span(rows.n)}), with hidden constants"
        " at 1."
    )
    if margin < 1:
        shortfall = number(1 / margin if margin else math.inf, 2)
        text += (
            f" Its condition {hardest.condition.iloc[0]} is missed by a factor of {shortfall} at"
            " best, and "
        )
        text += "no larger n meets it." if math.isinf(from_n) else f"needs n ≥ {number(from_n, 2)}."
    numbers = {"Settings": len(met), "SettingsInRegime": met.sum(), "LargestN": rows.n.max()}
    return text, numbers | {"BestMargin": margin, "NeededN": from_n}
