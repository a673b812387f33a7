"""What the selftest found, and whether that is good enough."""

from typing import Any

import pandas as pd

from lowrank_audit.audit.verdict import PASSING
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import catalogue

MOST_SURVIVORS = 0.05  # the share of the strengthened claims that may pass at any one seed
MOST_MOVES = 3  # the verdicts that may differ between seeds


def declared(config: Config | None, part: str, name: str) -> list[Any]:
    """The items of a list, such as FAULTS in planted, over the config's papers."""
    folders = catalogue.find(config.papers if config else catalogue.BUILT_IN)
    return [item for f in folders if f.paper.main_job for item in f.listed(part, name)]


def summary(
    by_seed: pd.DataFrame,
    faulty: pd.DataFrame,
    stronger: pd.DataFrame | None = None,
    config: Config | None = None,
) -> tuple[list[str], bool]:
    """Lines to print, and whether the auditor passed.

    `by_seed` and `stronger` have a column of verdicts for each seed. A claim counts as true unless
    an erratum that stands is recorded beside it.
    """
    planted = by_seed.index.isin([c.id for c in declared(config, "planted", "FALSE_CLAIMS")])
    errata = [e for e in declared(config, "errata", "ERRATA") if e.examine().stands]
    ledger, seeds = by_seed[~planted], by_seed.shape[1]
    true = ledger.drop(index=[name for e in errata for name in e.claims], errors="ignore")
    passed_false = by_seed.index[planted & by_seed.isin(PASSING).any(axis=1)]
    refuted_true = true.index[(true == "refuted").any(axis=1)]
    missed = faulty[~faulty.sound.isin(PASSING) | faulty.faulty.isin(PASSING)]
    moved = ledger[ledger.nunique(axis=1) > 1]
    lines, few_survive = ([], True) if stronger is None else _strengthened(stronger)
    lines += [
        f"Planted false claims that passed at any of {seeds} seeds: {len(passed_false)} of"
        f" {planted.sum()}",
        *(f"  {name}" for name in passed_false),
        f"Rows that a planted fault left unchanged: {len(missed)} of {len(faulty)}, under"
        f" {faulty.fault.nunique()} faults",
        *(f"  {r.fault}: {r.id} went from {r.sound} to {r.faulty}" for r in missed.itertuples()),
        f"True claims refuted at any seed: {len(refuted_true)} of {len(true)}",
        *(f"  {name}" for name in refuted_true),
        f"Verdicts that move between seeds: {len(moved)} of {len(ledger)} (at most {MOST_MOVES})",
        *(
            f"  {name}: {', '.join(f'{n} {v}' for v, n in row.value_counts().items())}"
            for name, row in moved.iterrows()
        ),
    ]
    faultless = not (len(passed_false) or len(missed) or len(refuted_true))
    return lines, faultless and few_survive and len(moved) <= MOST_MOVES


def _strengthened(stronger: pd.DataFrame) -> tuple[list[str], bool]:
    if stronger.empty:
        return ["No passing row is tight, so no claim was strengthened."], True
    passed, seeds = stronger.isin(PASSING), stronger.shape[1]
    outcomes = pd.DataFrame(
        {"passed": passed.mean(axis=1), "unsure": (stronger == "inconclusive").mean(axis=1)}
    )
    worst, times = passed.sum().max(), passed.sum(axis=1)
    lines = [
        f"Strengthened claims that pass, at the worst of {seeds} seeds: {worst} of {len(stronger)}"
        f" ({worst / len(stronger):.1%}; at most {MOST_SURVIVORS:.0%})"
    ]
    for how, own in outcomes.groupby(level="how", sort=False):
        share = own.mean()
        lines.append(
            f"  by {how}: {len(own)} claims; over all seeds {share.passed:.0%} pass,"
            f" {share.unsure:.0%} are inconclusive and {abs(1 - share.sum()):.0%} fail"
        )
    lines.append(f"Survivors at any seed: {(times > 0).sum()}")
    lines += [
        f"  {name}, stronger by {how}: passes at {count} of {seeds}"
        for (name, how), count in times[times > 0].items()
    ]
    if seeds == 1:
        lines.append("  These trials also chose what is tight; only other seeds are a fair test.")
    return lines, bool(worst <= MOST_SURVIVORS * len(stronger))
